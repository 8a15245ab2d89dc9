//! Keeps the tombstones in step with the items: one is laid when an item is forgotten or rejected,
//! and lifted when it comes back, whichever command, job, undo or merge did that.

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};

use super::Draft;
use crate::error::Result;
use crate::memory::{Card, Effect, Item, ItemId, Refusal, Tombstone, nearest_valid_time};

impl Draft<'_> {
    /// The tombstones that were planned outright, and those that follow from what `actor` did to
    /// the items.
    pub(super) fn all_tombstones(&self, actor: Option<&str>) -> Result<Vec<Tombstone>> {
        let mut tombstones = self.tombstones.clone();
        let items = self.items_to_reconcile();
        if items.is_empty() {
            return Ok(tombstones);
        }
        let known = self.stored.known_tombstones()?;
        let is_planned: HashSet<_> = self
            .tombstones
            .iter()
            .map(|tombstone| tombstone.id)
            .collect();
        let mut newly_refused = Vec::new();
        for item in items
            .into_iter()
            .filter(|item| !item.uids().any(|uid| is_planned.contains(&uid)))
        {
            let refusal = Refusal::of(item.lifecycle.status);
            let own: Vec<_> = item
                .uids()
                .flat_map(|uid| known.of_uid(uid, &item.reach.person))
                .collect();
            if refusal == Refusal::Lifted {
                let in_force = own.into_iter().chain(known.of_format_1_words(item));
                let liftable = in_force.filter(|tombstone| {
                    matches!(tombstone.refusal, Refusal::Rejected | Refusal::Forgotten)
                });
                tombstones
                    .extend(liftable.map(|tombstone| self.changed(tombstone, Refusal::Lifted)));
            } else if !own
                .iter()
                .any(|tombstone| tombstone.refusal == refusal && tombstone.person.is_some())
            {
                let at = own
                    .iter()
                    .map(|tombstone| self.after(tombstone))
                    .fold(self.instant(), Timestamp::max);
                newly_refused.push((item.clone(), refusal, at));
            }
        }
        for tombstone in self.tombstones_for(newly_refused)? {
            // Whoever forgets a teammate's shared item has no say over that teammate's
            // conversations.
            let is_teammates = actor.is_some() && actor != tombstone.person.as_deref();
            tombstones.push(if is_teammates {
                tombstone.without_messages()
            } else {
                tombstone
            });
        }
        Ok(tombstones)
    }

    /// A merge can bring a tombstone that is at odds with an item that it leaves as it was.
    fn items_to_reconcile(&self) -> Vec<&Item> {
        let is_at_issue = |item: &&Item| {
            let before = self.read.get(&item.id()).map_or(Refusal::Lifted, |old| {
                Refusal::of(old.item.lifecycle.status)
            });
            before != Refusal::of(item.lifecycle.status) || self.stamps.contains_key(&item.id())
        };
        let planned = self
            .planned
            .values()
            .filter(|planned| planned.exists)
            .map(|planned| &planned.item);
        let merged = self
            .stamps
            .keys()
            .filter(|id| !self.planned.contains_key(id));
        planned
            .chain(merged.filter_map(|id| Some(&self.read.get(id)?.item)))
            .filter(is_at_issue)
            .collect()
    }

    /// The tombstones for some items, each with its refusal and its time. An item gets one for each
    /// of its uids.
    pub fn tombstones_for(
        &self,
        refused: Vec<(Item, Refusal, Timestamp)>,
    ) -> Result<Vec<Tombstone>> {
        if refused.is_empty() {
            return Ok(Vec::new());
        }
        let ids: Vec<_> = refused.iter().map(|(item, ..)| item.id()).collect();
        let mut histories = self.stored.histories(&ids)?;
        let mut laid = Vec::new();
        for (item, refusal, at) in &refused {
            let history = histories.remove(&item.id()).unwrap_or_default();
            let earlier: Vec<_> = history.into_iter().map(|revision| revision.item).collect();
            laid.push(Tombstone::of_item(
                item,
                &earlier,
                *refusal,
                *at,
                &self.projects.projects,
            ));
        }

        let mut namesakes = self.namesakes(&laid);
        let ids: HashSet<_> = ids.into_iter().collect();
        namesakes
            .values_mut()
            .for_each(|cards| cards.retain(|card| !ids.contains(&card.id())));
        let mut tombstones = Vec::new();
        for (mut tombstone, (item, ..)) in laid.into_iter().zip(&refused) {
            tombstone.spare(&namesakes);
            tombstones.extend(item.uids().map(|id| Tombstone {
                id,
                ..tombstone.clone()
            }));
        }
        Ok(tombstones)
    }

    /// The stored items whose text is one of the tombstones' phrases, by its hash.
    pub fn namesakes(&self, tombstones: &[Tombstone]) -> HashMap<u64, Vec<Card>> {
        let phrases: HashSet<_> = tombstones
            .iter()
            .flat_map(|tombstone| &tombstone.phrases)
            .map(|phrase| phrase.hash)
            .collect();
        let mut namesakes = HashMap::<_, Vec<Card>>::new();
        for card in self
            .stored
            .cards_where(&|card| phrases.contains(&card.phrase))
        {
            namesakes.entry(card.phrase).or_default().push(card);
        }
        namesakes
    }

    /// A time that counts as later than the tombstone's, even if the clock has been set back.
    fn after(&self, tombstone: &Tombstone) -> Timestamp {
        self.instant().max(nearest_valid_time(
            tombstone.at + SignedDuration::from_micros(1),
        ))
    }

    pub(super) fn changed(&self, tombstone: &Tombstone, refusal: Refusal) -> Tombstone {
        Tombstone {
            refusal,
            at: self.after(tombstone),
            ..tombstone.clone()
        }
    }

    /// Gives an item the status that a tombstone from elsewhere calls for.
    pub fn refuse(&mut self, id: ItemId, refusal: Refusal, reason: &str) -> Result<()> {
        let Some((mut item, status)) = self.find(id)?.zip(refusal.status()) else {
            return Ok(());
        };
        if item.lifecycle.status.is_refused() {
            return Ok(());
        }
        item.set_status(status, reason);
        self.follow_stand_in(&item)?;
        let effect = match refusal {
            Refusal::Rejected => Effect::Rejected,
            Refusal::Purged => Effect::Purged,
            _ => Effect::Forgotten,
        };
        self.put(item, effect).map(drop)
    }
}
