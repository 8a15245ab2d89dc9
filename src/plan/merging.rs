//! Takes in the items of an export: new ones as they stand, and known ones merged with what is
//! here.

use jiff::Timestamp;

use super::Draft;
use crate::error::{Error, Result};
use crate::memory::{
    Action, Effect, Evidence, Field, Item, Kind, Merged, NewItem, Origin, Refusal, Source, Speaker,
    Stamps, Uid, Wording, merged,
};
use crate::text::words::short_fingerprint;

/// What became of one exported item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Added,
    Changed,
    Unchanged,
    /// It was purged here.
    KeptOut,
}

impl Draft<'_> {
    /// Plans an item that this home lacks, under an id that was claimed for it.
    pub fn adopt(&mut self, mut item: Item, mut stamps: Stamps) -> Result<Outcome> {
        let tombstones = self.stored.known_tombstones()?;
        let refusal = tombstones
            .covering_item(&item, &self.projects.projects)
            .map(|tombstone| tombstone.refusal);
        if refusal == Some(Refusal::Purged) {
            return Ok(Outcome::KeptOut);
        }
        if let Some(status) = refusal
            .and_then(Refusal::status)
            .filter(|_| !item.lifecycle.status.is_refused())
        {
            let exported = item.clone();
            item.set_status(status, format!("{status} after the export was made"));
            stamps.record(&exported, &item, self.instant());
        }
        if stamps != Stamps::initial(&item) {
            self.stamps.insert(item.id(), stamps);
        }
        self.take_over(item, Effect::Restored)?;
        Ok(Outcome::Added)
    }

    /// Merges another home's state of an item into this home's.
    pub fn merge(
        &mut self,
        theirs: &Item,
        their_stamps: &Stamps,
        stored_stamps: &Stamps,
    ) -> Result<Outcome> {
        let id = theirs.id();
        let ours = self.raw(id)?.cloned().ok_or_else(|| Error::no_item(id))?;
        let our_stamps = self.stamps.get(&id).unwrap_or(stored_stamps).clone();
        let Merged {
            item,
            stamps,
            rival,
        } = merged(&ours, &our_stamps, theirs, their_stamps);
        let is_wanted = !item.lifecycle.status.is_refused() && item.kind != Kind::Digest;
        if let Some(wording) = rival.filter(|_| is_wanted) {
            let edited_at = stamps
                .changed
                .get(&Field::Text)
                .copied()
                .unwrap_or(item.created_at);
            let candidate = self.rival_edit(&item, wording, edited_at)?;
            self.take_over(item, Effect::Merged)?;
            self.put(candidate, Effect::Proposed)?;
        } else if item != ours {
            self.take_over(item, Effect::Merged)?;
        }
        // Refolding a digest can put back what the merge took from the other home.
        let is_changed = self.raw(id)?.is_some_and(|now| {
            Item {
                identity: ours.identity.clone(),
                ..now.clone()
            } != ours
        });
        if stamps != our_stamps || is_changed {
            self.stamps.insert(id, stamps);
        }
        Ok(if is_changed {
            Outcome::Changed
        } else {
            Outcome::Unchanged
        })
    }

    fn take_over(&mut self, item: Item, effect: Effect) -> Result<()> {
        let digest = (item.kind == Kind::Digest).then(|| (item.reach.shelf(), item.id()));
        self.place_and_follow(item, effect)?;
        // It may quote originals that have been purged, forgotten or restored here.
        digest.map_or(Ok(()), |(shelf, id)| self.refold(shelf, id))
    }

    /// The losing one of two edits, as a candidate that would replace the winner. Both homes make
    /// the same one.
    fn rival_edit(&self, winner: &Item, wording: Wording, edited_at: Timestamp) -> Result<Item> {
        let mut candidate = NewItem::new(
            winner.reach.clone(),
            String::new(),
            winner.layer,
            winner.kind,
            edited_at,
        );
        let origin = Origin::Command {
            request: "an edit in another home".into(),
            agent: None,
        };
        let quote = Some(wording.text.clone());
        candidate.evidence.push(Evidence {
            source: Source {
                origin,
                at: edited_at,
            },
            speaker: Speaker::Person,
            quote,
        });
        candidate.wording = wording;
        candidate.assessment.importance = winner.assessment.importance;
        candidate.lifecycle.pinned = winner.lifecycle.pinned;
        candidate.lifecycle.expires_at = winner.lifecycle.expires_at;
        candidate.lifecycle.reason =
            "two homes edited one item, and this was the earlier edit".into();
        candidate.links.replaces.push(winner.id());
        candidate.propose(
            Action::Replace,
            format!("edited in two homes, so it would replace {}", winner.id()),
        );
        let mut candidate = self.identify(candidate)?;
        let family = String::from(winner.uids().fold(winner.identity.uid, Uid::min));
        candidate.identity.uid = Uid(short_fingerprint(&[
            &family,
            &candidate.wording.text,
            &edited_at.to_string(),
        ]));
        Ok(candidate)
    }
}
