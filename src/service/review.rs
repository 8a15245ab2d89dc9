//! The review queue, and deciding what is in it.

use super::writing::check_version;
use super::{Decide, Serve, Session, Shown, Waiting, Which};
use crate::error::Result;
use crate::memory::{Action, Item, Status};
use crate::plan::Verdict;
use crate::recall::{Queue, queue};

impl Serve for Waiting {
    fn serve(self, session: &Session) -> Result<Queue> {
        queue(session.engine, &session.caller, self.limit)
    }
}

impl Serve for Shown {
    fn serve(mut self, Session { engine, caller, .. }: &Session) -> Result<()> {
        let (shown, reader) = (engine.store.shown()?, caller.reader());
        self.ids.retain(|id| {
            let changed_at =
                engine.catalog().card(*id).filter(|card| reader.may_write(card)).map(|card| card.updated_at);
            changed_at.is_some_and(|changed_at| shown.get(id).is_none_or(|at| at.as_second() < changed_at))
        });
        if self.ids.is_empty() { Ok(()) } else { engine.store.add_shown(&self.ids, engine.now().timestamp()) }
    }
}

impl Serve for Decide {
    fn serve(self, session: &Session) -> Result<Vec<Item>> {
        let (action, reason) = match self.verdict {
            Verdict::Accept => ("accept", "accepted in review"),
            Verdict::KeepBoth => ("keep both", "accepted in review, beside what it resembles"),
            Verdict::Reject => ("reject", "rejected in review"),
        };
        session.command(action, "in review", |draft| {
            let mut items = match &self.which {
                Which::These(ids) => {
                    draft.load(ids.iter().copied())?;
                    ids.iter().map(|&id| session.writable(draft, id)).collect::<Result<Vec<_>>>()?
                }
                Which::All => {
                    let (reader, now) = (session.caller.reader(), draft.instant());
                    draft.items(&draft.cards(|card| card.has_proposal && card.stands(now) && reader.may_write(card)))?
                }
            };
            // In the order in which they were said, so that a replacement finds its predecessor decided.
            items.sort_by_key(|item| (item.said_at(), item.id));
            items.dedup_by_key(|item| item.id);
            for before in &items {
                check_version(before, self.if_version)?;
                let mut item = draft.get(before.id)?;
                let outcome = if self.verdict == Verdict::Reject { Status::Rejected } else { Status::Active };
                let is_settled = item.proposal.is_none() && (before.proposal.is_some() || item.status == outcome);
                if let Some(edit) = &self.edit {
                    // The reviewer's wording wins over a proposed one.
                    item.apply(edit, &draft.now)?;
                    let proposed = item.proposal.iter_mut().filter(|proposal| proposal.action == Action::Change);
                    proposed
                        .flat_map(|proposal| &mut proposal.edit)
                        .filter(|_| edit.text.is_some())
                        .for_each(|edit| edit.text = None);
                    draft.put(item, "edited")?;
                }
                if !is_settled {
                    draft.decide(before.id, self.verdict, reason)?;
                }
            }
            Ok(items.iter().map(|item| item.id).collect())
        })
    }
}
