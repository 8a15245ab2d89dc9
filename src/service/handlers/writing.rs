//! Saving and changing items, under the table of what waits for review.

use super::{Serve, Session, check_version, only};
use crate::error::{Error, Result};
use crate::memory::{
    Action, Card, Cause, Edit, Effect, Identity, Item, ItemId, Kind, Layer, NewItem, Policy,
    Proposal, Status, checked_text,
};
use crate::plan::{Admission, Draft, Verb};
use crate::service::{Amend, Apply, ItemView, Remember};
use crate::text::dates;

impl Session<'_> {
    fn reason(&self, asked: bool) -> &'static str {
        match (&self.caller.agent, asked) {
            (None, _) => "by hand",
            (Some(_), true) => "because the person asked",
            (Some(_), false) => "as its own idea",
        }
    }

    /// "saved by hand", "saved by claude as its own idea".
    pub(super) fn did(&self, verb: &str, asked: bool) -> String {
        let agent = self
            .caller
            .agent
            .as_ref()
            .map(|agent| format!(" by {agent}"))
            .unwrap_or_default();
        format!("{verb}{agent} {}", self.reason(asked))
    }
}

fn propose(
    draft: &mut Draft,
    mut item: Item,
    proposal: Proposal,
    effect: Effect,
) -> Result<ItemId> {
    // On a shared item, the change that waits may be a teammate's.
    let is_in_the_way = |waiting: &Proposal| {
        waiting.action != proposal.action
            || (item.reach.scope.is_shared() && waiting.edit != proposal.edit)
    };
    if !item.stands() || item.lifecycle.proposal.as_ref().is_some_and(is_in_the_way) {
        return Err(Error::failed(format!(
            "{} is not active, or already waits for review",
            item.id()
        ))
        .hint("ask the person to look at it in `dormouse console`"));
    }
    item.lifecycle.proposal = Some(proposal);
    draft.put(item, effect)
}

impl Remember {
    /// The statement, so far without its project.
    fn statement(&self, session: &Session, asked: bool) -> Result<NewItem> {
        let Session { engine, caller, .. } = session;
        let now = engine.now();
        let text = checked_text(&self.text)?;
        let expires_at = dates::expiry(&text, &now);
        let kind = self.details.kind.unwrap_or(match (self.layer, expires_at) {
            (_, Some(_)) => Kind::Reminder,
            (Layer::Note, None) => Kind::Event,
            (Layer::LongTerm, None) => Kind::Fact,
        });
        let reach = engine.team().reach_for(
            caller,
            self.scope.unwrap_or(caller.usual_scope),
            self.agent.as_deref(),
        )?;
        let evidence = caller.evidence(&text, asked, &session.request, now.timestamp());
        let mut item = NewItem::new(reach, text, self.layer, kind, now.timestamp());
        item.evidence.push(evidence);
        item.wording.worded_by = caller.as_editor();
        item.lifecycle.expires_at = expires_at;
        item.lifecycle.pinned = self.pin;
        item.lifecycle.reason = session.did("saved", asked);
        item.assessment.explicit = asked;
        item.assessment.confidence = if asked { 1.0 } else { 0.7 };
        item.apply(&self.details, caller.as_editor(), &now)?;
        Ok(item)
    }
}

impl Serve for Remember {
    fn serve(self, session: &Session) -> Result<ItemView> {
        let Session { engine, caller, .. } = session;
        let asked = self.asked || caller.agent.is_none();
        let mut statement = self.statement(session, asked)?;
        let policy = engine.settings().review;
        let is_free_note =
            self.layer == Layer::Note && !statement.is_core() && policy != Policy::All;
        let admission = match (caller.must_wait(&statement, asked, policy), asked) {
            (false, true) => Admission::Ordered,
            (true, _) if !is_free_note => Admission::Proposed,
            _ => Admission::Saved,
        };
        let vector = engine.vectors([statement.wording.text.as_str()])?[0];
        let action = if self.layer == Layer::Note {
            "note"
        } else {
            "remember"
        };
        let saved = only(session.command(action, session.reason(asked), |draft| {
            statement.reach.project = session.chosen_project(draft, self.project.as_ref())?;
            let Some(id) = draft.take_in(statement.clone(), &vector, admission)? else {
                return Ok(Vec::new());
            };
            let mut known = draft.get(id)?;
            if known.evidence.len() > 1
                && admission == Admission::Ordered
                && !caller.must_wait(&known, asked, policy)
            {
                // It was known already, and takes on whatever was asked for this time.
                let tags = self
                    .details
                    .tags
                    .as_ref()
                    .map(|tags| [known.wording.tags.as_slice(), tags].concat());
                known.apply(
                    &Edit {
                        tags,
                        ..self.details.clone()
                    },
                    caller.as_editor(),
                    &draft.now,
                )?;
                known.lifecycle.pinned |= self.pin;
                draft.put(known, Effect::SaidAgain)?;
            }
            Ok(vec![id])
        })?)?;
        if caller.reader().sees(&Card::of(&saved)) {
            return Ok(session.view(saved));
        }
        // It may have joined a candidate from a conversation that the caller must not learn of.
        let mut own = statement.with_identity(Identity::new(saved.id(), saved.identity.uid));
        own.withdraw_proposal();
        Ok(session.view(own))
    }
}

impl Serve for Amend {
    fn serve(self, session: &Session) -> Result<ItemView> {
        let caller = &session.caller;
        let edited = session.command("edit", session.reason(self.asked), |draft| {
            let before = session.writable(draft, self.id)?;
            check_version(&before, self.if_version)?;
            let mut item = before.clone();
            item.apply(&self.edit, caller.as_editor(), &draft.now)?;
            if self.project.is_some() {
                caller.must_be_a_person("move an item to another project")?;
                item.reach.project = session.chosen_project(draft, self.project.as_ref())?;
            }
            if item == before {
                return Ok(vec![self.id]);
            }
            if caller.must_wait(&before, self.asked, draft.policy) {
                // Its date is fixed now, since "2w" would mean another day when it is accepted.
                let end = item
                    .lifecycle
                    .expires_at
                    .map_or("never".into(), |at| at.to_string());
                let edit = Edit {
                    expires: self.edit.expires.as_ref().and(Some(end)),
                    ..self.edit.checked()?
                };
                let proposal = Proposal {
                    action: Action::Change,
                    reason: session.did("changed", self.asked),
                    edit: Some(edit),
                };
                return Ok(vec![propose(
                    draft,
                    before,
                    proposal,
                    Effect::ProposedToChange,
                )?]);
            }
            let has_ended = item.end().is_some_and(|end| end <= draft.instant());
            if item.lifecycle.cause == Some(Cause::Expired)
                && item.lifecycle.confirmed
                && !has_ended
            {
                item.set_status(Status::Active, "its date was moved");
            }
            // Accepting a wording that was proposed for the old text would undo this edit unseen.
            if item.wording.text != before.wording.text {
                item.lifecycle
                    .proposal
                    .take_if(|proposal| proposal.text().is_some());
            }
            draft.follow_stand_in(&item)?;
            Ok(vec![draft.put(item, Effect::Edited)?])
        })?;
        Ok(session.view(only(edited)?))
    }
}

impl Serve for Apply {
    fn serve(self, session: &Session) -> Result<Vec<ItemView>> {
        let caller = &session.caller;
        if self.verb != Verb::Forget {
            caller.must_be_a_person(self.verb.command())?;
        }
        let changed =
            session.command(self.verb.command(), session.reason(self.asked), |draft| {
                draft.load(self.ids.iter().copied())?;
                let mut ids = Vec::new();
                for &id in &self.ids {
                    for target in self.verb.targets(&session.writable(draft, id)?) {
                        ids.push(session.writable(draft, target)?.id());
                    }
                }
                for &id in &ids {
                    let item = draft.get(id)?;
                    let reason = session.did(self.verb.effect().name(), self.asked);
                    if caller.must_wait(&item, self.asked, draft.policy) {
                        propose(
                            draft,
                            item,
                            Proposal::to(Action::Forget, reason),
                            Effect::ProposedToForget,
                        )?;
                    } else {
                        draft.apply(self.verb, id, reason)?;
                    }
                }
                Ok(ids)
            })?;
        Ok(session.views(changed))
    }
}
