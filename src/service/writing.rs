//! Saving and changing items, under the design's table of what waits for review.

use super::{Amend, Apply, Remember, Serve, Session, Verb};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{
    Action, Card, Cause, Edit, Item, ItemId, Kind, Layer, Policy, Proposal, Source, Status, checked_label, checked_text,
};
use crate::plan::{Draft, Standing};
use crate::text::dates::expiry;

impl Session<'_> {
    fn reason(&self, asked: bool) -> &'static str {
        match (&self.caller.agent, asked) {
            (None, _) => "by hand",
            (Some(_), true) => "because the person asked",
            (Some(_), false) => "as its own idea",
        }
    }

    /// "saved by hand", "saved by claude as its own idea".
    fn did(&self, verb: &str, asked: bool) -> String {
        let agent = self.caller.agent.as_ref().map(|agent| format!(" by {agent}")).unwrap_or_default();
        format!("{verb}{agent} {}", self.reason(asked))
    }

    /// Whether the caller's write to this item has to wait for a person.
    fn waits(&self, item: &Item, asked: bool) -> bool {
        match self.engine.settings().review {
            _ if self.caller.agent.is_none() => false,
            Policy::None => false,
            Policy::All => true,
            // Whoever talks to a public agent may not be the person.
            Policy::Inferred => !asked || self.caller.public || item.scope.is_shared() || item.pinned,
        }
    }

    fn propose(&self, draft: &mut Draft, mut item: Item, proposal: Proposal) -> Result<ItemId> {
        // On a shared item, the change that waits may be a teammate's.
        let is_in_the_way = |waiting: &Proposal| {
            waiting.action != proposal.action || (item.scope.is_shared() && waiting.edit != proposal.edit)
        };
        if !item.stands() || item.proposal.as_ref().is_some_and(is_in_the_way) {
            return Err(Error::failed(format!("{} is not active, or already waits for review", item.id))
                .hint("ask the person to look at it in `dormouse console`"));
        }
        let what = format!("proposed to {}", proposal.action);
        item.proposal = Some(proposal);
        draft.put(item, &what)
    }
}

pub(super) fn only(mut items: Vec<Item>) -> Result<Item> {
    items.pop().ok_or_else(|| {
        Error::failed("the person has rejected or forgotten this before").hint("it is saved only if they ask for it")
    })
}

pub(super) fn check_version(item: &Item, expected: Option<u32>) -> Result<()> {
    match expected.filter(|&expected| expected != item.version) {
        None => Ok(()),
        Some(expected) => {
            let message =
                format!("{} is at version {}, not {expected}, and now reads: {}", item.id, item.version, item.text);
            Err(Error::new(ErrorKind::Conflict, message)
                .hint(format!("to overwrite it, use --if-version {}", item.version)))
        }
    }
}

impl Serve for Remember {
    fn serve(self, session: &Session) -> Result<Item> {
        let Session { engine, caller, .. } = session;
        let (now, text) = (engine.now(), checked_text(&self.text)?);
        let (asked, expires_at) = (self.asked || caller.agent.is_none(), expiry(&text, &now));
        let kind = self.details.kind.unwrap_or(match (self.layer, expires_at) {
            (_, Some(_)) => Kind::Reminder,
            (Layer::Note, None) => Kind::Event,
            (Layer::LongTerm, None) => Kind::Fact,
        });
        let mut item = Item::new(caller, text, self.layer, kind, now.timestamp());
        (item.expires_at, item.explicit, item.pinned) = (expires_at, asked, self.pin);
        (item.confidence, item.reason) = (if asked { 1.0 } else { 0.7 }, session.did("saved", asked));
        session.place(&mut item, self.scope.unwrap_or(caller.usual_scope), self.agent)?;
        item.project = self.project.as_deref().map(checked_label).transpose()?.filter(|project| !project.is_empty());
        item.sources.push(Source::command(caller, asked, &session.request, now.timestamp()));
        item.apply(&self.details, &now)?;

        let is_free_note =
            self.layer == Layer::Note && !self.pin && !item.is_core() && engine.settings().review != Policy::All;
        let standing = match (session.waits(&item, asked), asked) {
            (false, true) => Standing::Ordered,
            (true, _) if !is_free_note => Standing::Proposed,
            _ => Standing::Saved,
        };
        let vector = Draft::new(engine).vectors([item.text.as_str()])?[0];

        let action = if self.layer == Layer::Note { "note" } else { "remember" };
        let saved = only(session.command(action, session.reason(asked), |draft| {
            let Some(id) = draft.take_in(item.clone(), &vector, standing)? else { return Ok(Vec::new()) };
            let mut known = draft.get(id)?;
            if known.sources.len() > 1 && standing == Standing::Ordered && !session.waits(&known, asked) {
                // It was known already, and takes on whatever was asked for this time.
                let tags = self.details.tags.as_ref().map(|tags| [known.tags.as_slice(), tags].concat());
                known.apply(&Edit { tags, ..self.details.clone() }, &now)?;
                known.pinned |= self.pin;
                draft.put(known, "said again")?;
            }
            Ok(vec![id])
        })?)?;
        // It may have joined a candidate from a conversation that the caller must not learn of.
        Ok(if caller.reader().sees(&Card::of(&saved, 0, 0)) {
            saved
        } else {
            Item { id: saved.id, proposal: Proposal::to(Action::Add, &item.reason), ..item }
        })
    }
}

impl Serve for Amend {
    fn serve(self, session: &Session) -> Result<Item> {
        only(session.command("edit", session.reason(self.asked), |draft| {
            let before = session.writable(draft, self.id)?;
            check_version(&before, self.if_version)?;
            let mut item = before.clone();
            item.apply(&self.edit, &draft.now)?;
            if item == before {
                return Ok(vec![self.id]);
            }
            if session.waits(&before, self.asked) {
                // What waits is the checked and masked edit, with its date fixed.
                let expires = self.edit.expires.map(|_| item.expires_at.map_or("never".into(), |at| at.to_string()));
                let (title, text, tags) = (
                    self.edit.title.and(Some(item.title)),
                    self.edit.text.and(Some(item.text)),
                    self.edit.tags.and(Some(item.tags)),
                );
                let edit = Some(Edit { title, text, tags, expires, ..self.edit });
                let proposal = Proposal { action: Action::Change, reason: session.did("changed", self.asked), edit };
                return Ok(vec![session.propose(draft, before, proposal)?]);
            }
            if item.cause == Some(Cause::Expired)
                && item.confirmed
                && item.end().is_none_or(|end| end > draft.instant())
            {
                item.set_status(Status::Active, "its date was moved");
            }
            // Accepting a wording that was proposed for the old text would undo this edit unseen.
            if item.text != before.text && item.proposed_text().is_some() {
                item.proposal = None;
            }
            draft.follow_stand_in(&item)?;
            Ok(vec![draft.put(item, "edited")?])
        })?)
    }
}

impl Verb {
    /// The command, and what it did.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Pin => ("pin", "pinned"),
            Self::Unpin => ("unpin", "unpinned"),
            Self::Archive => ("archive", "archived"),
            Self::Restore => ("restore", "restored"),
            Self::Forget => ("forget", "forgotten"),
            Self::Promote => ("promote", "promoted"),
        }
    }

    fn apply(self, item: &mut Item, reason: String, now: jiff::Timestamp) -> Result<()> {
        let id = item.id;
        match (self, item.status) {
            (Self::Pin, Status::Archived) if item.confirmed => {
                item.pinned = true;
                item.set_status(Status::Active, reason);
            }
            (Self::Pin, Status::Active) => {
                item.pinned = true;
                item.proposal.take_if(|proposal| proposal.action == Action::Archive);
            }
            (Self::Unpin, _) => item.pinned = false,
            (Self::Archive, _) if item.pinned => {
                return Err(Error::failed(format!("{id} is pinned")).hint(format!("first run `dormouse unpin {id}`")));
            }
            (Self::Archive, Status::Active) => item.archive(Cause::ByHand, reason),
            (Self::Archive, Status::Archived) | (Self::Restore, Status::Active) | (Self::Forget, Status::Forgotten) => {
            }
            (Self::Forget, _) => {
                item.pinned = false;
                item.set_status(Status::Forgotten, reason);
            }
            (Self::Promote, Status::Active) => {
                (item.layer, item.nominated, item.reason, item.updated_at) = (Layer::LongTerm, true, reason, now);
                item.proposal.take_if(|proposal| proposal.action == Action::Promote);
            }
            (_, Status::Pending) => {
                return Err(Error::failed(format!("{id} is a candidate"))
                    .hint(format!("decide it with `dormouse review accept {id}`")));
            }
            (Self::Restore, _) => {
                item.expires_at.take_if(|end| *end <= now);
                item.set_status(Status::Active, reason);
            }
            (_, status) => {
                return Err(
                    Error::failed(format!("{id} is {status}")).hint(format!("first run `dormouse restore {id}`"))
                );
            }
        }
        Ok(())
    }
}

impl Serve for Apply {
    fn serve(self, session: &Session) -> Result<Vec<Item>> {
        let (action, what) = self.verb.words();
        if session.caller.agent.is_some() && self.verb != Verb::Forget {
            return Err(
                Error::forbidden(format!("only a person may {action}")).hint("ask them to do it in `dormouse console`")
            );
        }
        session.command(action, session.reason(self.asked), |draft| {
            draft.load(self.ids.iter().copied())?;
            let mut ids = Vec::new();
            for &id in &self.ids {
                let item = session.writable(draft, id)?;
                // A digest stands for its originals.
                let is_open_digest = matches!(self.verb, Verb::Restore | Verb::Forget)
                    && item.status == Status::Active
                    && !item.folds.is_empty();
                for id in if is_open_digest { item.folds } else { vec![id] } {
                    ids.push(session.writable(draft, id)?.id);
                }
            }
            for &id in &ids {
                let (mut item, reason) = (draft.get(id)?, session.did(what, self.asked));
                if session.waits(&item, self.asked) {
                    session.propose(draft, item, Proposal { action: Action::Forget, reason, edit: None })?;
                    continue;
                }
                self.verb.apply(&mut item, reason, draft.instant())?;
                draft.follow_stand_in(&item)?;
                draft.put(item, what)?;
            }
            Ok(ids)
        })
    }
}
