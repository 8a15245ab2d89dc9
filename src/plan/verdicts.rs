//! What a reviewer's yes or no does.

use serde::{Deserialize, Serialize};

use super::Draft;
use crate::error::{Error, Result};
use crate::memory::{Action, Card, Cause, Item, ItemId, Layer, Policy, Proposal, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Accept,
    /// Accepts a replacement, and lets what it would replace stand too.
    KeepBoth,
    Reject,
}

impl Draft<'_> {
    pub fn decide(&mut self, id: ItemId, verdict: Verdict, reason: &str) -> Result<()> {
        let mut item = self.get(id)?;
        let Some(proposal) = item.proposal.take() else {
            return Err(Error::failed(format!("nothing is proposed for {id}, which is {}", item.status))
                .hint("`dormouse review list` shows what waits"));
        };
        if proposal.action == Action::Replace && verdict != Verdict::Accept {
            // Those of its predecessors that are already superseded stay its history.
            let card = Card::of(&item, 0, 0);
            item.replaces
                .retain(|&older| self.linked_card(&card, older).is_some_and(|card| !card.stands(self.instant())));
        }
        if verdict == Verdict::Reject {
            match (item.status, proposal.action) {
                (Status::Pending, Action::Add | Action::Replace) => item.set_status(Status::Rejected, reason),
                (Status::Pending, _) => item.proposal = Proposal::to(Action::Add, &item.reason),
                _ => {}
            }
            return self.put(item, "rejected").map(drop);
        }
        match proposal.action {
            Action::Add | Action::Replace => item.set_status(Status::Active, reason),
            Action::Promote => {
                (item.layer, item.reason, item.updated_at) = (Layer::LongTerm, proposal.reason, self.instant());
            }
            Action::Change => item.apply(&proposal.edit.unwrap_or_default(), &self.now)?,
            Action::Archive if item.pinned => {}
            Action::Archive => item.archive(Cause::ByHand, proposal.reason),
            Action::Forget => item.set_status(Status::Forgotten, proposal.reason),
        }
        self.follow_stand_in(&item)?;
        self.put(item.clone(), "accepted")?;
        if proposal.action == Action::Replace && verdict == Verdict::Accept {
            item.replaces.iter().try_for_each(|&older| self.supersede(older, &item))?;
        }
        Ok(())
    }

    /// Accepts the item's proposal at once if the settings say that nothing waits.
    pub fn accept_if_unreviewed(&mut self, id: ItemId) -> Result<()> {
        if self.engine.settings().review == Policy::None && self.get(id)?.proposal.is_some() {
            self.decide(id, Verdict::Accept, "accepted without review")?;
        }
        Ok(())
    }

    /// Retires an item in favour of `successor`, with whatever waited behind it or was suspended by it.
    pub(super) fn supersede(&mut self, id: ItemId, successor: &Item) -> Result<()> {
        let (mut chain, card) = (vec![id], Card::of(successor, 0, 0));
        while let Some(id) = chain.pop() {
            let Some(mut item) = self.linked(&card, id)? else { continue };
            let is_done = item.replaced_by == Some(successor.id) || id == successor.id;
            if is_done || !(item.stands() || item.returns_at.is_some()) {
                continue;
            }
            chain.extend(&item.replaces);
            let returns_at = successor.end().filter(|_| successor.suspends(&item));
            let reason = match successor.last_day(self.now.time_zone()).filter(|_| returns_at.is_some()) {
                Some(day) => format!("{} stands in for it through {day}", successor.id),
                None => format!("replaced by {}", successor.id),
            };
            item.set_status(Status::Superseded, reason);
            (item.replaced_by, item.returns_at) = (Some(successor.id), returns_at);
            self.put(item, if returns_at.is_some() { "suspended" } else { "superseded" })?;
        }
        Ok(())
    }

    /// After a stand-in's end or status has changed, moves the return of what it suspended to match.
    pub fn follow_stand_in(&mut self, stand_in: &Item) -> Result<()> {
        for &id in &stand_in.replaces {
            let Some(mut older) = self.linked(&Card::of(stand_in, 0, 0), id)? else { continue };
            if older.replaced_by == Some(stand_in.id) && older.returns_at.is_some() {
                older.returns_at =
                    if stand_in.status == Status::Active { stand_in.end() } else { Some(self.instant()) };
                self.put(older.as_of(&self.now), "return moved")?;
            }
        }
        Ok(())
    }
}
