//! What a reviewer's yes or no does.

use serde::{Deserialize, Serialize};

use super::Draft;
use crate::error::{Error, Result};
use crate::memory::{Action, Cause, Effect, Item, ItemId, Layer, Policy, Status, WordedBy};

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
        let Some(proposal) = item.lifecycle.proposal.take() else {
            return Err(Error::failed(format!(
                "nothing is proposed for {id}, which is {}",
                item.lifecycle.status
            ))
            .hint("`dormouse review list` shows what waits"));
        };
        if proposal.action == Action::Replace && verdict != Verdict::Accept {
            // Those of its predecessors that are already superseded stay its history.
            let shelf = item.reach.shelf();
            item.links.replaces.retain(|&older| {
                self.linked_card(shelf, older)
                    .is_some_and(|card| !card.stands(self.instant()))
            });
        }
        if verdict == Verdict::Reject {
            match (item.lifecycle.status, proposal.action) {
                (Status::Pending, Action::Add | Action::Replace) => {
                    item.set_status(Status::Rejected, reason)
                }
                (Status::Pending, _) => item.withdraw_proposal(),
                _ => {}
            }
            return self.put(item, Effect::Rejected).map(drop);
        }
        match proposal.action {
            Action::Add | Action::Replace => item.set_status(Status::Active, reason),
            Action::Promote => {
                item.layer = Layer::LongTerm;
                item.lifecycle.reason = proposal.reason;
                item.updated_at = self.instant();
            }
            Action::Change => item.apply(
                &proposal.edit.unwrap_or_default(),
                WordedBy::Agent,
                &self.now,
            )?,
            Action::Archive if item.lifecycle.pinned => {}
            Action::Archive => item.archive(Cause::ByHand, proposal.reason),
            Action::Forget => item.set_status(Status::Forgotten, proposal.reason),
        }
        self.follow_stand_in(&item)?;
        self.put(item.clone(), Effect::Accepted)?;
        if proposal.action == Action::Replace && verdict == Verdict::Accept {
            item.links
                .replaces
                .iter()
                .try_for_each(|&older| self.supersede(older, &item))?;
        }
        Ok(())
    }

    /// Accepts the item's proposal at once if the settings say that nothing waits.
    pub fn accept_if_unreviewed(&mut self, id: ItemId) -> Result<()> {
        if self.policy == Policy::None && self.get(id)?.lifecycle.proposal.is_some() {
            self.decide(id, Verdict::Accept, "accepted without review")?;
        }
        Ok(())
    }

    /// Retires an item in favour of `successor`, with whatever waited behind it or was suspended by
    /// it.
    pub fn supersede(&mut self, id: ItemId, successor: &Item) -> Result<()> {
        let mut chain = vec![id];
        let shelf = successor.reach.shelf();
        while let Some(id) = chain.pop() {
            let Some(mut item) = self.linked(shelf, id)? else {
                continue;
            };
            let is_done = item.links.replaced_by == Some(successor.id()) || id == successor.id();
            if is_done || !(item.stands() || item.lifecycle.returns_at.is_some()) {
                continue;
            }
            chain.extend(&item.links.replaces);
            let returns_at = successor.end().filter(|_| successor.suspends(&item));
            let reason = match successor
                .last_day(self.now.time_zone())
                .filter(|_| returns_at.is_some())
            {
                Some(day) => format!("{} stands in for it through {day}", successor.id()),
                None => format!("replaced by {}", successor.id()),
            };
            item.set_status(Status::Superseded, reason);
            item.links.replaced_by = Some(successor.id());
            item.lifecycle.returns_at = returns_at;
            self.put(
                item,
                if returns_at.is_some() {
                    Effect::Suspended
                } else {
                    Effect::Superseded
                },
            )?;
        }
        Ok(())
    }

    /// After a stand-in's end or status has changed, moves the return of what it suspended to
    /// match.
    pub fn follow_stand_in(&mut self, stand_in: &Item) -> Result<()> {
        for &id in &stand_in.links.replaces {
            let Some(mut older) = self.linked(stand_in.reach.shelf(), id)? else {
                continue;
            };
            if older.links.replaced_by == Some(stand_in.id())
                && older.lifecycle.returns_at.is_some()
            {
                older.lifecycle.returns_at = if stand_in.lifecycle.status == Status::Active {
                    stand_in.end()
                } else {
                    Some(self.instant())
                };
                self.put(older.as_of(&self.now), Effect::ReturnMoved)?;
            }
        }
        Ok(())
    }
}
