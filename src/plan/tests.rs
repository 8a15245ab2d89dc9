//! The rules of a draft, over items that are held in memory.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use super::*;
use crate::error::Result;
use crate::index::Vector;
use crate::memory::*;
use crate::models::Relation;

/// Every statement is a neighbour of every other, and replaces one that starts with the same word.
#[derive(Default)]
struct Memory {
    revisions: RefCell<Vec<Revision>>,
    tombstones: RefCell<Vec<Tombstone>>,
    last_id: Cell<u32>,
    is_team: bool,
}

impl Memory {
    fn change(&self, plan: impl FnOnce(&mut Draft)) {
        let mut draft = Draft::new(self);
        plan(&mut draft);
        let next = self.revisions.borrow().len() as u64 + 1;
        let plan = draft.plan(next, None, next).unwrap();
        self.revisions.borrow_mut().extend(plan.revisions);
        self.tombstones.borrow_mut().extend(plan.tombstones);
    }

    fn latest(&self, id: ItemId) -> Option<Revision> {
        self.revisions
            .borrow()
            .iter()
            .rfind(|revision| revision.item.id() == id)
            .cloned()
    }

    fn item(&self, id: ItemId) -> Item {
        self.latest(id).unwrap().item
    }

    fn say(&self, person: &str, scope: Scope, text: &str, admission: Admission) -> Option<ItemId> {
        let at = self.circumstances().now.timestamp();
        let reach = Reach {
            scope,
            ..Reach::personal(person, "main")
        };
        let mut statement = NewItem::new(reach, text.into(), Layer::LongTerm, Kind::Fact, at);
        let origin = Origin::Message {
            conversation: "c".into(),
            message: at.to_string(),
        };
        statement.evidence.push(Evidence {
            source: Source { origin, at },
            speaker: Speaker::Person,
            quote: Some(text.into()),
        });
        let mut id = None;
        self.change(|draft| {
            id = draft
                .take_in(statement, &Vector::new(&[1.0]), admission)
                .unwrap()
        });
        id
    }
}

impl Stored for Memory {
    fn circumstances(&self) -> Circumstances {
        // Each revision takes a minute.
        let now = jiff::Timestamp::from_second(60 * self.revisions.borrow().len() as i64).unwrap();
        let now = now.to_zoned_datetime(jiff::tz::TimeZone::UTC);
        Circumstances {
            now,
            policy: Policy::Inferred,
            is_team: self.is_team,
            projects: Arc::default(),
        }
    }

    fn latest_card(&self, id: ItemId) -> Option<Card> {
        self.latest(id).as_ref().map(Card::of_revision)
    }

    fn cards_where(&self, wanted: &dyn Fn(&Card) -> bool) -> Vec<Card> {
        (1..=self.last_id.get())
            .filter_map(|id| self.latest_card(ItemId(id)))
            .filter(wanted)
            .collect()
    }

    fn latest_revisions(&self, cards: &[Card]) -> Result<Vec<Revision>> {
        Ok(cards
            .iter()
            .filter_map(|card| self.latest(card.id()))
            .collect())
    }

    fn histories(&self, ids: &[ItemId]) -> Result<BTreeMap<ItemId, Vec<Revision>>> {
        let of = |id| {
            self.revisions
                .borrow()
                .iter()
                .filter(|revision| revision.item.id() == id)
                .cloned()
                .collect()
        };
        Ok(ids.iter().map(|&id| (id, of(id))).collect())
    }

    fn known_tombstones(&self) -> Result<Arc<Tombstones>> {
        Ok(Arc::new(Tombstones::new(self.tombstones.borrow().clone())))
    }

    fn new_identity(&self) -> Result<Identity> {
        self.last_id.update(|id| id + 1);
        Ok(Identity::new(
            ItemId(self.last_id.get()),
            Uid(self.last_id.get().into()),
        ))
    }

    fn nearest(
        &self,
        _: &Vector,
        _: f32,
        _: usize,
        wanted: &dyn Fn(ItemId, u64) -> bool,
    ) -> Result<Vec<(ItemId, f32)>> {
        Ok(self
            .cards_where(&|card| wanted(card.id(), card.keys.wording))
            .iter()
            .map(|card| (card.id(), 1.0))
            .collect())
    }

    fn relate(&self, pairs: &[(&str, &str)]) -> Result<Vec<(Relation, f32)>> {
        let same_topic = |(a, b): &(&str, &str)| a.split(' ').next() == b.split(' ').next();
        Ok(pairs
            .iter()
            .map(|pair| {
                (
                    if same_topic(pair) {
                        Relation::Replaces
                    } else {
                        Relation::Distinct
                    },
                    0.9,
                )
            })
            .collect())
    }

    fn usage_of(&self, _: ItemId) -> Result<Usage> {
        Ok(Usage::default())
    }
}

#[test]
fn every_wording_of_a_forgotten_item_stays_out_until_it_is_restored() {
    let memory = Memory::default();
    let say = || {
        memory.say(
            "ana",
            Scope::Personal,
            "Peanuts make me ill",
            Admission::Proposed,
        )
    };
    let id = say().unwrap();
    memory.change(|draft| {
        let mut item = draft.get(id).unwrap();
        item.wording.text = "A food allergy".into();
        draft.put(item, Effect::Edited).unwrap();
    });
    memory.change(|draft| draft.apply(Verb::Forget, id, String::new()).unwrap());
    assert_eq!(say(), None);
    memory.change(|draft| draft.apply(Verb::Restore, id, String::new()).unwrap());
    assert!(say().is_some());
}

#[test]
fn a_guess_changes_nothing_that_a_teammate_sees() {
    let memory = Memory {
        is_team: true,
        ..Memory::default()
    };
    let say = |person, text, admission| {
        memory
            .say(person, Scope::Workspace, text, admission)
            .unwrap()
    };
    let live = say("ana", "Deploys are on Tuesdays", Admission::Ordered);
    let archived = say("ana", "Lunch is at noon", Admission::Ordered);
    memory.change(|draft| draft.apply(Verb::Archive, archived, String::new()).unwrap());
    let before = [live, archived].map(|id| memory.item(id));

    assert_eq!(
        say("bo", "Deploys are on Tuesdays", Admission::Proposed),
        live
    );
    let rival = say("bo", "Deploys are on Fridays", Admission::Proposed);
    assert_ne!(say("bo", "Lunch is at noon", Admission::Proposed), archived);
    assert_eq!([live, archived].map(|id| memory.item(id)), before);

    memory.change(|draft| draft.decide(rival, Verdict::Accept, "").unwrap());
    assert_eq!(memory.item(live).links.replaced_by, Some(rival));
}
