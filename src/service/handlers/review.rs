//! The review queue, and deciding what is in it.

use super::{Serve, Session, check_version};
use crate::error::Result;
use crate::memory::{Action, Effect, Status, WordedBy};
use crate::plan::Verdict;
use crate::recall::queue;
use crate::service::{Decide, ItemView, Queue, Shown, Waiting, Which};

impl Serve for Waiting {
    fn serve(self, session: &Session) -> Result<Queue> {
        let (items, total) = queue(session.engine, &session.caller, self.limit)?;
        Ok(Queue {
            items: session.views(items),
            total,
            batch: session.engine.settings().review_batch,
        })
    }
}

impl Serve for Shown {
    fn serve(mut self, Session { engine, caller, .. }: &Session) -> Result<()> {
        let shown = engine.store().shown()?;
        let reader = caller.reader();
        self.ids.retain(|id| {
            let changed_at = engine
                .catalog()
                .card(*id)
                .filter(|card| reader.may_write(card))
                .map(|card| card.updated_at);
            changed_at.is_some_and(|changed_at| {
                shown.get(id).is_none_or(|at| at.as_second() < changed_at)
            })
        });
        if self.ids.is_empty() {
            Ok(())
        } else {
            engine
                .writer()
                .store()
                .add_shown(&self.ids, engine.now().timestamp())
        }
    }
}

impl Serve for Decide {
    fn serve(self, session: &Session) -> Result<Vec<ItemView>> {
        let (action, reason) = match self.verdict {
            Verdict::Accept => ("accept", "accepted in review"),
            Verdict::KeepBoth => ("keep both", "accepted in review, beside what it resembles"),
            Verdict::Reject => ("reject", "rejected in review"),
        };
        let decided = session.command(action, "in review", |draft| {
            let mut items = match &self.which {
                Which::These(ids) => {
                    draft.load(ids.iter().copied())?;
                    ids.iter()
                        .map(|&id| session.writable(draft, id))
                        .collect::<Result<Vec<_>>>()?
                }
                Which::All => {
                    let reader = session.caller.reader();
                    let now = draft.instant();
                    draft.items(&draft.cards(|card| {
                        card.has_proposal && card.stands(now) && reader.may_write(card)
                    }))?
                }
            };
            // In the order in which they were said, so that a replacement finds its predecessor
            // decided.
            items.sort_by_key(|item| (item.said_at(), item.id()));
            items.dedup_by_key(|item| item.id());
            for before in &items {
                check_version(before, self.if_version)?;
                let mut item = draft.get(before.id())?;
                let outcome = if self.verdict == Verdict::Reject {
                    Status::Rejected
                } else {
                    Status::Active
                };
                let is_settled = item.lifecycle.proposal.is_none()
                    && (before.lifecycle.proposal.is_some() || item.lifecycle.status == outcome);
                if let Some(edit) = &self.edit {
                    // The reviewer's wording wins over a proposed one.
                    item.apply(edit, WordedBy::Person, &draft.now)?;
                    if self.project.is_some() {
                        item.reach.project =
                            session.chosen_project(draft, self.project.as_ref())?;
                    }
                    let proposed = item
                        .lifecycle
                        .proposal
                        .iter_mut()
                        .filter(|proposal| proposal.action == Action::Change);
                    proposed
                        .flat_map(|proposal| &mut proposal.edit)
                        .filter(|_| edit.text.is_some())
                        .for_each(|edit| edit.text = None);
                    draft.put(item, Effect::Edited)?;
                }
                if !is_settled {
                    draft.decide(before.id(), self.verdict, reason)?;
                }
            }
            Ok(items.iter().map(|item| item.id()).collect())
        })?;
        Ok(session.views(decided))
    }
}
