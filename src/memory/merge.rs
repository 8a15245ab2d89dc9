//! Merges what two homes have made of one item. Each field goes to the home that changed it later,
//! so the result is the same in either order, and merging again changes nothing.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::stamps::text_hash;
use super::{Action, Field, Item, Layer, Stamps, Status, Wording};

pub struct Merged {
    pub item: Item,
    pub stamps: Stamps,
    /// The earlier of two edits that were made without knowing of each other.
    pub rival: Option<Wording>,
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
    use jiff::Timestamp;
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
