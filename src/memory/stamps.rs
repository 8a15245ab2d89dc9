//! When each field of an item last changed, which is what a merge of two homes compares.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::str::FromStr;

use bytemuck::{CheckedBitPattern, NoUninit};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::checks::require;
use super::{Effect, Item, Lifecycle, Revision, checked_time, nearest_valid_time};
use crate::error::Result;
use crate::text::phrases::Phrase;

super::fields::spelled!(
    /// The parts of an item that can change independently of each other.
    Field {
        Text = "text",
        Title = "title",
        Tags = "tags",
        Layer = "layer",
        Kind = "kind",
        Status = "status",
        Pinned = "pinned",
        End = "end",
        Proposal = "proposal",
        Replaces = "replaces",
        Project = "project",
        Standing = "standing",
        Importance = "importance"
    }
);

/// What a merge needs to know of an item's history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stamps {
    /// When each field last changed. One that is not listed never has.
    pub changed: BTreeMap<Field, Timestamp>,
    /// How often it was refused or taken back. The higher count wins whatever the clocks say, so a
    /// job that touches it in one home cannot undo a `forget` in another.
    pub refusals: u32,
    /// The hashes of the texts that it had before, which tell a later edit from a rival one.
    pub earlier_texts: BTreeSet<u64>,
}

pub(super) fn text_hash(item: &Item) -> u64 {
    Phrase::of(&item.wording.text).hash
}

impl Field {
    /// Any order will do that every home agrees on, so short ids play no part.
    pub(super) fn compare(self, a: &Item, b: &Item) -> Ordering {
        let status = |item: &Item| {
            let Lifecycle {
                confirmed,
                status,
                cause,
                returns_at,
                ..
            } = item.lifecycle;
            (confirmed, status, cause, returns_at)
        };
        let proposal = |item: &Item| {
            let proposal = item.lifecycle.proposal.as_ref();
            proposal.map(|proposal| (proposal.action, format!("{:?}", proposal.edit)))
        };
        match self {
            Self::Text => a.wording.text.cmp(&b.wording.text),
            Self::Title => a.wording.title.cmp(&b.wording.title),
            Self::Tags => a.wording.tags.cmp(&b.wording.tags),
            Self::Layer => a.layer.cmp(&b.layer),
            Self::Kind => a.kind.cmp(&b.kind),
            Self::Status => status(a).cmp(&status(b)),
            Self::Pinned => a.lifecycle.pinned.cmp(&b.lifecycle.pinned),
            Self::End => a.lifecycle.expires_at.cmp(&b.lifecycle.expires_at),
            Self::Proposal => proposal(a).cmp(&proposal(b)),
            Self::Replaces => a.links.replaces.len().cmp(&b.links.replaces.len()),
            Self::Project => a.reach.project.is_some().cmp(&b.reach.project.is_some()),
            Self::Standing => a.reach.standing.cmp(&b.reach.standing),
            Self::Importance => a.assessment.importance.cmp(&b.assessment.importance),
        }
    }

    pub(super) fn differs(self, a: &Item, b: &Item) -> bool {
        match self {
            Self::Replaces => a.links.replaces != b.links.replaces,
            Self::Project => a.reach.project != b.reach.project,
            _ => self.compare(a, b).is_ne(),
        }
    }

    pub(super) fn copy(self, from: &Item, to: &mut Item) {
        match self {
            Self::Text => {
                to.wording.text = from.wording.text.clone();
                to.wording.worded_by = from.wording.worded_by;
            }
            Self::Title => to.wording.title = from.wording.title.clone(),
            Self::Tags => to.wording.tags = from.wording.tags.clone(),
            Self::Layer => to.layer = from.layer,
            Self::Kind => to.kind = from.kind,
            Self::Status => {
                to.lifecycle.status = from.lifecycle.status;
                to.lifecycle.cause = from.lifecycle.cause;
                to.lifecycle.reason = from.lifecycle.reason.clone();
                to.lifecycle.confirmed = from.lifecycle.confirmed;
                to.lifecycle.returns_at = from.lifecycle.returns_at;
                to.links.replaced_by = from.links.replaced_by;
                to.links.digest = from.links.digest;
            }
            Self::Pinned => to.lifecycle.pinned = from.lifecycle.pinned,
            Self::End => to.lifecycle.expires_at = from.lifecycle.expires_at,
            Self::Proposal => to.lifecycle.proposal = from.lifecycle.proposal.clone(),
            Self::Replaces => to.links.replaces = from.links.replaces.clone(),
            Self::Project => to.reach.project = from.reach.project,
            Self::Standing => to.reach.standing = from.reach.standing,
            Self::Importance => to.assessment.importance = from.assessment.importance,
        }
    }
}

impl Stamps {
    /// Those of an item as it was first stored.
    pub fn initial(item: &Item) -> Self {
        let mut stamps = Self {
            refusals: item.lifecycle.status.is_refused().into(),
            ..Self::default()
        };
        // What was saved on purpose outweighs another home's candidate with the same words.
        if item.lifecycle.confirmed {
            stamps.changed.insert(Field::Status, item.created_at);
        }
        stamps
    }

    /// An export of format 1 says only when the item as a whole last changed.
    pub(super) fn guessed(item: &Item) -> Self {
        let mut stamps = Self::initial(item);
        if item.identity.version > 1 {
            stamps.changed = Field::ALL
                .iter()
                .copied()
                .map(|field| (field, item.updated_at))
                .collect();
        }
        stamps
    }

    pub(super) fn check(&self) -> Result<()> {
        let are_hashes = self.earlier_texts.len() <= 100_000
            && self.earlier_texts.iter().all(|hash| hash >> 63 == 0);
        require(
            are_hashes && self.refusals < 1 << 30,
            "an item's stamps are out of range",
        )?;
        self.changed
            .values()
            .try_for_each(|&at| checked_time(at).map(drop))
    }

    /// Works them out from one item's revisions, oldest first. `adopted` holds, by revision, those
    /// that a merge left.
    pub fn of_history(history: &[Revision], adopted: &HashMap<u64, Self>) -> Self {
        let mut stamps = Self::default();
        let mut before_last = Self::default();
        for (place, revision) in history.iter().enumerate() {
            let before = stamps.clone();
            match place.checked_sub(1).map(|place| &history[place]) {
                None => stamps = Self::initial(&revision.item),
                // An undone merge is no edit: taking the export in again must bring it back.
                Some(last)
                    if last.effect == Effect::Merged && revision.effect == Effect::PutBack =>
                {
                    stamps = before_last
                }
                Some(last) => stamps.record(&last.item, &revision.item, revision.written_at),
            }
            if let Some(adopted) = adopted.get(&revision.keys.revision) {
                stamps = adopted.clone();
            }
            before_last = before;
        }
        stamps
    }

    pub fn record(&mut self, old: &Item, new: &Item, at: Timestamp) {
        for field in Field::ALL
            .iter()
            .copied()
            .filter(|field| field.differs(old, new))
        {
            let last = self
                .changed
                .get(&field)
                .copied()
                .unwrap_or(Timestamp::UNIX_EPOCH);
            // A change follows the one that it saw, even where the clock is behind.
            let next = nearest_valid_time(last + SignedDuration::from_micros(1));
            // What only age did must lose against anything that a person did elsewhere.
            let is_automatic =
                new.is_aged_out() && matches!(field, Field::Status | Field::Proposal);
            self.changed
                .insert(field, if is_automatic { next } else { next.max(at) });
        }
        if old.lifecycle.status.is_refused() != new.lifecycle.status.is_refused() {
            self.refusals += 1;
        }
        if text_hash(old) != text_hash(new) {
            self.earlier_texts.insert(text_hash(old));
        }
    }

    pub(super) fn join(&self, other: &Self) -> Self {
        let mut joined = self.clone();
        for (&field, &at) in &other.changed {
            let known = joined.changed.entry(field).or_insert(at);
            *known = at.max(*known);
        }
        joined.refusals = self.refusals.max(other.refusals);
        joined.earlier_texts.extend(&other.earlier_texts);
        joined
    }

    /// Whether an item with these stamps came to its text by way of the other's text.
    pub(super) fn descends_from(&self, other: &Item, others: &Self) -> bool {
        // Format 1 kept no earlier texts, but any edit descends from a text that was never edited.
        let is_unedited = !others.changed.contains_key(&Field::Text);
        self.earlier_texts.contains(&text_hash(other))
            || (is_unedited && self.changed.contains_key(&Field::Text))
    }
}
