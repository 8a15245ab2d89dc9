//! Changes that are planned but not yet stored, laid over the store so that later steps see earlier
//! ones.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use jiff::{Timestamp, ZonedDateTime};

use super::{Circumstances, Stored};
use crate::error::{Error, Result};
use crate::index::Vector;
use crate::memory::{
    Card, Change, Effect, Item, ItemId, Keys, Name, NewItem, Policy, Project, ProjectChanges,
    Revision, Shelf, Stamps, Status, Tombstone,
};
use crate::store::LineChanges;

pub(super) struct Planned {
    pub item: Item,
    pub card: Card,
    pub exists: bool,
    /// The vector of a new item, which the index has yet to see.
    pub vector: Option<Vector>,
    effect: Effect,
    is_reported: bool,
}

pub struct Draft<'a> {
    pub(super) stored: &'a dyn Stored,
    pub now: ZonedDateTime,
    pub policy: Policy,
    pub(super) is_team: bool,
    /// The stored revisions that the plan has read. One that is no longer the latest makes a
    /// conflict.
    pub(super) read: HashMap<ItemId, Revision>,
    pub(super) planned: BTreeMap<ItemId, Planned>,
    /// The stamps that a merge leaves on each item.
    pub(super) stamps: BTreeMap<ItemId, Stamps>,
    pub projects: ProjectChanges,
    /// Beside those that follow from the items' statuses.
    pub tombstones: Vec<Tombstone>,
    /// Messages that reflection is done with.
    pub reflected: Vec<u64>,
    pub lines: LineChanges,
    /// A job works for one person at a time, and `cards` then lists only what they wrote.
    pub person: Option<Name>,
}

/// A draft as it is to be stored.
pub struct Plan {
    pub revisions: Vec<Revision>,
    /// By item and revision.
    pub stamps: Vec<(ItemId, u64, Stamps)>,
    pub projects: Vec<(usize, Project)>,
    pub tombstones: Vec<Tombstone>,
    has_progress: bool,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        let has_changes =
            !self.revisions.is_empty() || !self.stamps.is_empty() || !self.tombstones.is_empty();
        !has_changes && !self.has_progress
    }
}

impl<'a> Draft<'a> {
    pub fn new(stored: &'a dyn Stored) -> Self {
        let Circumstances {
            now,
            policy,
            is_team,
            projects,
        } = stored.circumstances();
        Self {
            stored,
            now,
            policy,
            is_team,
            read: HashMap::new(),
            planned: BTreeMap::new(),
            stamps: BTreeMap::new(),
            projects: ProjectChanges::new(projects),
            tombstones: Vec::new(),
            reflected: Vec::new(),
            lines: LineChanges::default(),
            person: None,
        }
    }

    pub fn instant(&self) -> Timestamp {
        self.now.timestamp()
    }

    pub fn card(&self, id: ItemId) -> Option<Card> {
        match self.planned.get(&id) {
            Some(planned) => planned.exists.then_some(planned.card),
            None => self.stored.latest_card(id).filter(|card| card.exists),
        }
    }

    pub fn cards(&self, wanted: impl Fn(&Card) -> bool) -> Vec<Card> {
        let wanted =
            |card: &Card| self.person.is_none_or(|person| person == card.person) && wanted(card);
        let mut cards = self
            .stored
            .cards_where(&|card| wanted(card) && !self.planned.contains_key(&card.id()));
        let planned = self
            .planned
            .values()
            .filter(|planned| planned.exists && wanted(&planned.card));
        cards.extend(planned.map(|planned| planned.card));
        cards
    }

    /// Up to `count` wanted items with a cosine above `floor`, nearest first.
    pub fn nearest(
        &self,
        vector: &Vector,
        floor: f32,
        count: usize,
        wanted: impl Fn(&Card) -> bool,
    ) -> Result<Vec<(Card, f32)>> {
        let is_wanted = |id, wording| {
            self.card(id)
                .is_some_and(|card| card.keys.wording == wording && wanted(&card))
        };
        let stored = self.stored.nearest(vector, floor, count, &is_wanted)?;
        let stored = stored
            .into_iter()
            .filter_map(|(id, cosine)| Some((self.card(id)?, cosine)));
        let planned = self
            .planned
            .values()
            .filter(|planned| planned.exists && wanted(&planned.card));
        let planned =
            planned.filter_map(|planned| Some((planned.card, planned.vector?.cosine(vector))));
        let mut found: Vec<_> = stored
            .chain(planned)
            .filter(|&(_, cosine)| cosine > floor)
            .collect();
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut met = HashSet::new();
        found.retain(|(card, _)| met.insert(card.id()));
        found.truncate(count);
        Ok(found)
    }

    /// Reads many items at once, so that `get` need not.
    pub fn load(&mut self, ids: impl IntoIterator<Item = ItemId>) -> Result<()> {
        let is_unread = |id: &ItemId| !self.read.contains_key(id) && !self.planned.contains_key(id);
        let unread: BTreeSet<_> = ids.into_iter().filter(is_unread).collect();
        let cards: Vec<_> = unread
            .into_iter()
            .filter_map(|id| self.stored.latest_card(id))
            .collect();
        for revision in self.stored.latest_revisions(&cards)? {
            self.read.insert(revision.item.id(), revision);
        }
        Ok(())
    }

    /// The item as last planned or stored, before any date has taken effect.
    pub(super) fn raw(&mut self, id: ItemId) -> Result<Option<&Item>> {
        self.load([id])?;
        Ok(match self.planned.get(&id) {
            Some(planned) => planned.exists.then_some(&planned.item),
            None => self
                .read
                .get(&id)
                .filter(|revision| revision.exists)
                .map(|revision| &revision.item),
        })
    }

    pub fn find(&mut self, id: ItemId) -> Result<Option<Item>> {
        Ok(self.raw(id)?.cloned().map(|item| item.as_of(&self.now)))
    }

    /// An item that one on this shelf links to. A link can come from an export, so none is followed
    /// off its shelf.
    pub fn linked_card(&self, shelf: Shelf, id: ItemId) -> Option<Card> {
        self.card(id).filter(|card| card.shelf() == shelf)
    }

    pub fn linked(&mut self, shelf: Shelf, id: ItemId) -> Result<Option<Item>> {
        self.linked_card(shelf, id)
            .map_or(Ok(None), |_| self.find(id))
    }

    pub fn get(&mut self, id: ItemId) -> Result<Item> {
        self.find(id)?.ok_or_else(|| Error::no_item(id))
    }

    pub fn items(&mut self, cards: &[Card]) -> Result<Vec<Item>> {
        self.load(cards.iter().map(Card::id))?;
        cards.iter().map(|card| self.get(card.id())).collect()
    }

    pub fn identify(&self, item: NewItem) -> Result<Item> {
        Ok(item.with_identity(self.stored.new_identity()?))
    }

    /// Plans a new or changed item.
    pub fn put(&mut self, mut item: Item, effect: Effect) -> Result<ItemId> {
        let id = item.id();
        let now = self.instant();
        match self.raw(id)? {
            Some(old) if *old == item => return Ok(id),
            Some(old) if differs_in_substance(old, &item) || old.evidence != item.evidence => {
                item.updated_at = now
            }
            _ => {}
        }
        self.place_and_follow(item, effect)?;
        Ok(id)
    }

    /// Plans an item as given, and keeps its digest and the marks on what it disputes in step.
    pub(super) fn place_and_follow(&mut self, item: Item, effect: Effect) -> Result<()> {
        let id = item.id();
        let shelf = item.reach.shelf();
        let before = self.raw(id)?.cloned();
        let disputed = before
            .as_ref()
            .map(|old| self.open_disputes(old))
            .unwrap_or_default();
        let disputes = self.open_disputes(&item);
        let is_temporary = item.end().is_some();
        let digest = before
            .filter(|old| differs_in_substance(old, &item))
            .and_then(|old| old.links.digest);
        self.place(item, effect, true);
        if let Some(digest) = digest {
            self.refold(shelf, digest)?;
        }
        for &other in disputed.symmetric_difference(&disputes) {
            if self.linked_card(shelf, other).is_some() {
                self.mark_dispute(other, id, disputes.contains(&other), is_temporary)?;
            }
        }
        Ok(())
    }

    /// The items that are to show that this one would replace them.
    fn open_disputes(&self, item: &Item) -> BTreeSet<ItemId> {
        // Until someone says yes, a guess changes nothing that teammates see.
        let is_shared_guess =
            self.is_team && item.reach.scope.is_shared() && !item.lifecycle.confirmed;
        let is_hidden =
            |card: Card| card.is_overheard && card.person == Name::of(&item.reach.person);
        let may_mark = |&id: &ItemId| !is_shared_guess || self.card(id).is_some_and(is_hidden);
        item.disputes().iter().copied().filter(may_mark).collect()
    }

    fn mark_dispute(
        &mut self,
        id: ItemId,
        rival: ItemId,
        is_disputed: bool,
        is_rival_temporary: bool,
    ) -> Result<()> {
        let Some(mut item) = self.raw(id)?.cloned() else {
            return Ok(());
        };
        if item.links.disputed_by.contains(&rival) == is_disputed {
            return Ok(());
        }
        item.links.disputed_by.retain(|&other| other != rival);
        if is_disputed {
            item.links.disputed_by.push(rival);
        }
        // What a stand-in replaces comes back, and so is still to be decided.
        let is_for_good = !is_rival_temporary || item.end().is_some();
        item.lifecycle.overtaken =
            item.is_disputed() && item.lifecycle.status == Status::Pending && is_for_good;
        let effect = if item.is_disputed() {
            Effect::Disputed
        } else {
            Effect::NoLongerDisputed
        };
        self.place(item, effect, true);
        Ok(())
    }

    /// Plans an item exactly as given. It must have been loaded, unless it is new.
    pub(super) fn place(&mut self, mut item: Item, effect: Effect, exists: bool) {
        let stored = self.read.get(&item.id());
        if let Some(stored) = stored {
            item.identity.version = stored.item.identity.version.saturating_add(1);
        }
        let earlier = self.planned.remove(&item.id());
        let vector = earlier.as_ref().and_then(|earlier| earlier.vector);
        // The change is named after what matters most: an item's creation, and else anything over a
        // side effect.
        let earlier_matters = stored.is_none() || effect.is_side_effect();
        let effect = earlier
            .filter(|earlier| earlier_matters && !earlier.is_reported)
            .map_or(effect, |earlier| earlier.effect);
        let mut card = Card::of(&item);
        card.keys.wording = stored.map_or(0, |stored| stored.keys.wording);
        self.planned.insert(
            item.id(),
            Planned {
                item,
                card,
                exists,
                vector,
                effect,
                is_reported: false,
            },
        );
    }

    /// What has been planned since this was last asked.
    pub fn new_changes(&mut self) -> Vec<Change> {
        let mut changes = Vec::new();
        for planned in self
            .planned
            .values_mut()
            .filter(|planned| !planned.is_reported)
        {
            planned.is_reported = true;
            changes.push(Change::new(planned.effect, &planned.item));
        }
        changes
    }

    /// Forgets the plan, and what was read for it.
    pub fn clear(&mut self) {
        *self = Self {
            person: self.person,
            ..Self::new(self.stored)
        };
    }

    /// What to store for an operation, with the revisions numbered from `first_revision`.
    pub fn plan(&self, operation: u64, actor: Option<&str>, first_revision: u64) -> Result<Plan> {
        let mut revisions = Vec::new();
        for (
            Planned {
                item,
                exists,
                effect,
                ..
            },
            number,
        ) in self.planned.values().zip(first_revision..)
        {
            let mut keys = Keys {
                revision: number,
                wording: number,
                evidence: number,
            };
            let stored = self.read.get(&item.id());
            if let Some(old) = stored.filter(|old| old.item.wording == item.wording) {
                keys.wording = old.keys.wording;
            }
            if let Some(old) = stored.filter(|old| {
                old.item.evidence == item.evidence && old.item.context == item.context
            }) {
                keys.evidence = old.keys.evidence;
            }
            revisions.push(Revision {
                keys,
                operation,
                written_at: self.instant(),
                previous: stored.map(|old| old.keys.revision),
                effect: *effect,
                exists: *exists,
                item: item.clone(),
            });
        }
        let latest_revision =
            |id: ItemId| match revisions.binary_search_by_key(&id, |revision| revision.item.id()) {
                Ok(place) => Some(revisions[place].keys.revision),
                Err(_) => self.read.get(&id).map(|stored| stored.keys.revision),
            };
        let stamps = self
            .stamps
            .iter()
            .filter_map(|(&id, stamps)| Some((id, latest_revision(id)?, stamps.clone())));
        Ok(Plan {
            stamps: stamps.collect(),
            revisions,
            projects: self.projects.records(),
            tombstones: self.all_tombstones(actor)?,
            has_progress: !self.reflected.is_empty() || !self.lines.is_empty(),
        })
    }

    /// Starts afresh once the plan is stored, without having to read its items back.
    pub fn mark_stored(&mut self, plan: Plan) {
        let mut read = std::mem::take(&mut self.read);
        read.extend(
            plan.revisions
                .into_iter()
                .map(|revision| (revision.item.id(), revision)),
        );
        self.clear();
        self.read = read;
    }
}

fn differs_in_substance(old: &Item, new: &Item) -> bool {
    old.lifecycle.status != new.lifecycle.status || old.wording.text != new.wording.text
}
