//! Merges what two homes have made of one item. Each field goes to the home that changed it later,
//! so the result is the same in either order, and merging again changes nothing.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::str::FromStr;

use bytemuck::{CheckedBitPattern, NoUninit};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::checks::require;
use super::{
    Action, Effect, Item, Layer, Lifecycle, Revision, Status, Wording, checked_time,
    nearest_valid_time,
};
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

pub struct Merged {
    pub item: Item,
    pub stamps: Stamps,
    /// The earlier of two edits that were made without knowing of each other.
    pub rival: Option<Wording>,
}

fn text_hash(item: &Item) -> u64 {
    Phrase::of(&item.wording.text).hash
}

impl Field {
    /// Any order will do that every home agrees on, so short ids play no part.
    fn compare(self, a: &Item, b: &Item) -> Ordering {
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

    fn differs(self, a: &Item, b: &Item) -> bool {
        match self {
            Self::Replaces => a.links.replaces != b.links.replaces,
            Self::Project => a.reach.project != b.reach.project,
            _ => self.compare(a, b).is_ne(),
        }
    }

    fn copy(self, from: &Item, to: &mut Item) {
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

    fn join(&self, other: &Self) -> Self {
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
    fn descends_from(&self, other: &Item, others: &Self) -> bool {
        // Format 1 kept no earlier texts, but any edit descends from a text that was never edited.
        let is_unedited = !others.changed.contains_key(&Field::Text);
        self.earlier_texts.contains(&text_hash(other))
            || (is_unedited && self.changed.contains_key(&Field::Text))
    }
}

/// `theirs` must have this home's ids. Whose it is and who may read it stay as they are here.
pub fn merged(ours: &Item, our_stamps: &Stamps, theirs: &Item, their_stamps: &Stamps) -> Merged {
    let mut item = ours.clone();
    let mut stamps = our_stamps.join(their_stamps);
    let theirs_descends = their_stamps.descends_from(ours, our_stamps);
    let ours_descends = our_stamps.descends_from(theirs, their_stamps);
    for &field in Field::ALL {
        let first = match field {
            Field::Status => their_stamps.refusals.cmp(&our_stamps.refusals),
            Field::Text => theirs_descends.cmp(&ours_descends),
            _ => Ordering::Equal,
        };
        let by_time = their_stamps
            .changed
            .get(&field)
            .cmp(&our_stamps.changed.get(&field));
        let order = first
            .then(by_time)
            .then_with(|| field.compare(theirs, ours));
        if order.is_gt() && field.differs(ours, theirs) {
            field.copy(theirs, &mut item);
        }
    }

    let loser = if item.wording.text == ours.wording.text {
        theirs
    } else {
        ours
    };
    let mut rival = None;
    if text_hash(loser) != text_hash(&item) {
        stamps.earlier_texts.insert(text_hash(loser));
        if !theirs_descends && !ours_descends {
            rival = Some(loser.wording.clone());
        }
    }
    gather(&mut item, theirs);
    settle(&mut item);
    Merged {
        item,
        stamps,
        rival,
    }
}

/// Adds the parts that only ever grow.
fn gather(item: &mut Item, theirs: &Item) {
    let uids: BTreeSet<_> = item.uids().chain(theirs.uids()).collect();
    item.identity.aliases = uids
        .into_iter()
        .filter(|&uid| uid != item.identity.uid)
        .collect();
    item.add_evidence(theirs.evidence.iter().cloned());
    item.add_context(theirs.context.iter().cloned());
    item.lifecycle.made_core |= theirs.lifecycle.made_core;
    item.lifecycle.nominated |= theirs.lifecycle.nominated;
    item.assessment.explicit |= theirs.assessment.explicit;
    item.assessment.confidence = item.assessment.confidence.max(theirs.assessment.confidence);
    item.updated_at = item.updated_at.max(theirs.updated_at);
}

/// Fields that come from different homes can contradict each other.
fn settle(item: &mut Item) {
    if item.lifecycle.status.is_refused() {
        item.lifecycle.pinned = false;
    }
    if item.lifecycle.pinned
        && item.lifecycle.status == Status::Archived
        && item.lifecycle.confirmed
    {
        item.set_status(Status::Active, "pinned in another home");
    }
    let is_candidate = item.lifecycle.status == Status::Pending;
    let fits = match item
        .lifecycle
        .proposal
        .as_ref()
        .map(|proposal| proposal.action)
    {
        None => !is_candidate,
        Some(Action::Add) => is_candidate,
        Some(Action::Replace) => item.stands() && !item.links.replaces.is_empty(),
        Some(Action::Promote) => item.stands() && item.layer == Layer::Note,
        Some(_) => item.stands(),
    };
    if !fits {
        item.withdraw_proposal();
    }
    item.lifecycle.overtaken &= is_candidate;
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;
    use crate::memory::{Cause, Identity, ItemId, Kind, NewItem, Reach, Uid};

    #[derive(Clone)]
    struct Home(Item, Stamps);

    impl Home {
        fn new() -> Self {
            let reach = Reach::personal("ana", "main");
            let mut item = NewItem::new(
                reach,
                "first".into(),
                Layer::LongTerm,
                Kind::Fact,
                Timestamp::UNIX_EPOCH,
            );
            item.set_status(Status::Active, "");
            let item = item.with_identity(Identity::new(ItemId(1), Uid(1)));
            let stamps = Stamps::initial(&item);
            Self(item, stamps)
        }

        fn change(&mut self, second: i64, change: impl FnOnce(&mut Item)) {
            let old = self.0.clone();
            change(&mut self.0);
            self.1
                .record(&old, &self.0, Timestamp::from_second(second).unwrap());
        }

        fn take_in(&mut self, other: &Self) -> Option<String> {
            let Merged {
                item,
                stamps,
                rival,
            } = merged(&self.0, &self.1, &other.0, &other.1);
            *self = Self(item, stamps);
            rival.map(|rival| rival.text)
        }

        fn differs(&self, other: &Self) -> Vec<Field> {
            Field::ALL
                .iter()
                .copied()
                .filter(|field| field.differs(&self.0, &other.0))
                .collect()
        }
    }

    #[test]
    fn a_later_edit_wins_and_two_rival_edits_keep_both_texts() {
        let [mut a, mut b] = [Home::new(), Home::new()];
        a.change(9, |item| item.wording.text = "second".into());
        assert_eq!(b.take_in(&a), None);
        // Its clock is behind.
        b.change(1, |item| item.wording.text = "third".into());
        assert_eq!((a.take_in(&b), a.0.wording.text.as_str()), (None, "third"));
        a.change(20, |item| item.wording.text = "ours".into());
        b.change(30, |item| item.wording.text = "theirs".into());
        assert_eq!(
            (a.take_in(&b), a.0.wording.text.as_str()),
            (Some("ours".into()), "theirs")
        );
        assert_eq!(b.take_in(&a), None);
    }

    #[test]
    fn age_never_outweighs_a_person() {
        let [mut a, mut b, mut c] = [Home::new(), Home::new(), Home::new()];
        a.change(1, |item| item.set_status(Status::Forgotten, ""));
        b.change(2, |item| item.set_status(Status::Superseded, ""));
        c.change(3, |item| item.archive(Cause::Unused, ""));
        c.take_in(&b);
        assert_eq!(c.0.lifecycle.status, Status::Superseded);
        c.take_in(&a);
        assert_eq!(c.0.lifecycle.status, Status::Forgotten);
    }

    #[test]
    fn two_homes_agree_after_an_exchange_in_either_order() {
        crate::testing::check(vec((0..2usize, 0..9u8, 0..20i64), 0..24), |steps| {
            let mut homes = [Home::new(), Home::new()];
            for (which, step, second) in steps {
                let other = homes[1 - which].clone();
                let home = &mut homes[which];
                match step {
                    0 | 1 => home.change(second, |item| {
                        item.wording.text = format!("text {}", second % 4)
                    }),
                    2 => home.change(second, |item| {
                        item.lifecycle.pinned ^= item.lifecycle.status == Status::Active
                    }),
                    3 => home.change(second, |item| item.set_status(Status::Forgotten, "")),
                    4 => home.change(second, |item| item.set_status(Status::Active, "")),
                    5 if !home.0.lifecycle.pinned => {
                        home.change(second, |item| item.archive(Cause::Unused, ""))
                    }
                    6 if home.0.stands() => {
                        home.change(second, |item| item.propose(Action::Forget, ""))
                    }
                    _ => drop(home.take_in(&other)),
                }
            }
            let [mut a, mut b] = homes.clone();
            a.take_in(&homes[1]);
            b.take_in(&homes[0]);
            assert_eq!(a.differs(&b), []);
            let mut again = homes[1].clone();
            assert_eq!((again.take_in(&a), again.differs(&a)), (None, Vec::new()));
        });
    }
}
