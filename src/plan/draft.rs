//! Changes that are planned but not yet stored, laid over the store so that later steps see earlier ones.

use std::collections::{BTreeMap, HashMap};

use jiff::{Timestamp, ZonedDateTime};

use crate::engine::{Engine, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::index::Vector;
use crate::memory::{Card, Change, Erasure, Item, ItemId, Name, Operation, Revision, Status};
use crate::store::{Commit, LineChanges};

pub(super) struct Planned {
    pub item: Item,
    pub card: Card,
    pub exists: bool,
    /// The vector of a new item, which the index has yet to see.
    pub vector: Option<Vector>,
    what: String,
    reported: bool,
}

pub struct Draft<'a> {
    pub engine: &'a Engine,
    pub now: ZonedDateTime,
    /// The stored revisions that the plan has read. One that is no longer the latest makes a conflict.
    read: HashMap<ItemId, Revision>,
    pub(super) planned: BTreeMap<ItemId, Planned>,
    /// Messages that reflection is done with.
    pub reflected: Vec<u64>,
    pub lines: LineChanges,
    pub erasure: Option<Erasure>,
    /// A job works for one person at a time, and `cards` then lists only what they wrote.
    pub person: Option<Name>,
}

impl<'a> Draft<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        let (read, planned) = (HashMap::new(), BTreeMap::new());
        Self {
            engine,
            now: engine.now(),
            read,
            planned,
            reflected: Vec::new(),
            lines: LineChanges::default(),
            erasure: None,
            person: None,
        }
    }

    /// Whether a change of this name only follows from a change to another item.
    pub fn is_side_effect(what: &str) -> bool {
        ["disputed", "no longer disputed", "digest updated", "return moved"].contains(&what)
    }

    pub fn instant(&self) -> Timestamp {
        self.now.timestamp()
    }

    pub fn card(&self, id: ItemId) -> Option<Card> {
        match self.planned.get(&id) {
            Some(planned) => planned.exists.then_some(planned.card),
            None => self.engine.catalog().card(id).copied(),
        }
    }

    pub fn cards(&self, wanted: impl Fn(&Card) -> bool) -> Vec<Card> {
        let wanted = |card: &Card| self.person.is_none_or(|person| person == card.person) && wanted(card);
        let mut cards = self.engine.cards(|card| wanted(card) && !self.planned.contains_key(&card.id()));
        let planned = self.planned.values().filter(|planned| planned.exists && wanted(&planned.card));
        cards.extend(planned.map(|planned| planned.card));
        cards
    }

    /// Reads many items at once, so that `get` need not.
    pub fn load(&mut self, ids: impl IntoIterator<Item = ItemId>) -> Result<()> {
        let catalog = self.engine.catalog();
        let unread = ids.into_iter().filter(|id| !self.read.contains_key(id) && !self.planned.contains_key(id));
        let mut cards: Vec<_> = unread.filter_map(|id| catalog.latest(id).copied()).collect();
        drop(catalog);
        cards.sort_unstable_by_key(Card::id);
        cards.dedup_by_key(|card| card.id());
        self.read.extend(
            self.engine.store.revisions_of_cards(&cards)?.into_iter().map(|revision| (revision.item.id, revision)),
        );
        Ok(())
    }

    /// The item as last planned or stored, before any date has taken effect.
    pub(super) fn raw(&mut self, id: ItemId) -> Result<Option<&Item>> {
        self.load([id])?;
        Ok(match self.planned.get(&id) {
            Some(planned) => planned.exists.then_some(&planned.item),
            None => self.read.get(&id).filter(|revision| revision.exists).map(|revision| &revision.item),
        })
    }

    pub fn find(&mut self, id: ItemId) -> Result<Option<Item>> {
        Ok(self.raw(id)?.cloned().map(|item| item.as_of(&self.now)))
    }

    /// The item that `from` links to. A link can come from an export, so none is followed to another audience.
    pub fn linked_card(&self, from: &Card, id: ItemId) -> Option<Card> {
        self.card(id).filter(|card| card.audience() == from.audience())
    }

    pub fn linked(&mut self, from: &Card, id: ItemId) -> Result<Option<Item>> {
        self.linked_card(from, id).map_or(Ok(None), |_| self.find(id))
    }

    pub fn get(&mut self, id: ItemId) -> Result<Item> {
        self.find(id)?.ok_or_else(|| Error::no_item(id))
    }

    pub fn items(&mut self, cards: &[Card]) -> Result<Vec<Item>> {
        self.load(cards.iter().map(Card::id))?;
        cards.iter().map(|card| self.get(card.id())).collect()
    }

    /// Plans a new or changed item. Its digest and the `disputed` marks of its predecessors are kept in step.
    pub fn put(&mut self, mut item: Item, what: &str) -> Result<ItemId> {
        if item.id == ItemId(0) {
            item.id = self.engine.new_id();
        }
        let (id, now) = (item.id, self.instant());
        let before = self.raw(id)?;
        if before == Some(&item) {
            return Ok(id);
        }
        if before.is_some_and(|old| old.status != item.status || old.text != item.text || old.sources != item.sources) {
            item.updated_at = now;
        }
        let (disputed, disputes) = (before.map_or(Vec::new(), |old| old.disputes().to_vec()), item.disputes().to_vec());
        let digest = before.filter(|old| old.status != item.status || old.text != item.text).and_then(|old| old.digest);
        let (is_temporary, card) = (item.end().is_some(), Card::of(&item, 0, 0));
        self.place(item, what, true);
        digest.map(|digest| self.refold(&card, digest)).transpose()?;
        for &other in
            disputed.iter().chain(&disputes).filter(|other| disputed.contains(other) != disputes.contains(other))
        {
            let is_kin = self.linked(&card, other)?.is_some();
            let Some(mut other) = self.raw(other)?.filter(|_| is_kin).cloned() else { continue };
            other.disputed_by.retain(|&rival| rival != id);
            other.disputed_by.extend(disputes.contains(&other.id).then_some(id));
            other.disputed = !other.disputed_by.is_empty();
            // What a stand-in replaces comes back, and so is still to be decided.
            other.overtaken =
                other.disputed && other.status == Status::Pending && (!is_temporary || other.end().is_some());
            let what = if other.disputed { "disputed" } else { "no longer disputed" };
            self.place(other, what, true);
        }
        Ok(id)
    }

    /// Plans an item from an export as it stands there, under an id that was claimed for it.
    pub fn adopt(&mut self, item: Item) -> Result<()> {
        if !self.engine.is_unused(item.id) {
            return Err(Error::new(ErrorKind::Conflict, format!("the id {} was taken meanwhile", item.id))
                .hint("ingest the export again"));
        }
        self.place(item, "restored", true);
        Ok(())
    }

    /// Plans an item exactly as given. It must have been loaded, unless it is new.
    pub(super) fn place(&mut self, mut item: Item, what: &str, exists: bool) {
        let stored = self.read.get(&item.id);
        item.version = stored.map_or(item.version.max(1), |stored| stored.item.version.saturating_add(1));
        let earlier = self.planned.remove(&item.id);
        let vector = earlier.as_ref().and_then(|earlier| earlier.vector);
        // The change is named after what matters most: an item's creation, and else anything over a side effect.
        let earlier_matters = stored.is_none() || Self::is_side_effect(what);
        let what = earlier
            .filter(|earlier| earlier_matters && !earlier.reported)
            .map_or_else(|| what.into(), |earlier| earlier.what);
        let card = Card::of(&item, 0, stored.map_or(0, |stored| stored.wording));
        self.planned.insert(item.id, Planned { item, card, exists, vector, what, reported: false });
    }

    /// What has been planned since this was last asked.
    pub fn new_changes(&mut self) -> Vec<Change> {
        let new = self.planned.values_mut().filter(|planned| !planned.reported);
        new.map(|planned| {
            planned.reported = true;
            Change::new(&planned.what, &planned.item)
        })
        .collect()
    }

    /// Forgets the plan, and what was read for it.
    pub fn clear(&mut self) {
        *self = Self { person: self.person, ..Self::new(self.engine) };
    }

    /// Stores the plan as part of `operation`, or nothing if an item that it changes has changed meanwhile.
    pub fn commit(&mut self, writer: &Writer, operation: &mut Operation) -> Result<()> {
        if self.planned.is_empty() && self.reflected.is_empty() && self.lines.is_empty() && operation.notice.is_none() {
            return Ok(());
        }
        let latest = self.engine.latest();
        let is_first_batch = operation.id == 0;
        let id = if is_first_batch { latest.operation + 1 } else { operation.id };
        let logged = Operation { id, changes: operation.changes + self.planned.len() as u64, ..operation.clone() };
        let mut revisions = Vec::new();
        for (Planned { item, exists, what, .. }, number) in self.planned.values().zip(latest.revision + 1..) {
            let stored = self.read.get(&item.id);
            let previous = stored.map_or(0, |stored| stored.number);
            if previous != self.engine.catalog().latest_revision(item.id) {
                return Err(Error::new(ErrorKind::Conflict, format!("{} changed meanwhile", item.id)).hint("try again"));
            }
            let same_words = |old: &Item| old.text == item.text && old.title == item.title && old.tags == item.tags;
            let wording = stored.filter(|stored| same_words(&stored.item)).map_or(number, |stored| stored.wording);
            let (what, item) = (what.clone(), item.clone());
            revisions.push(Revision { number, operation: id, previous, wording, what, exists: *exists, item });
        }
        let (reflected, lines, erasure) = (&self.reflected, &self.lines, self.erasure.as_ref());
        writer.commit(&Commit {
            operation: &logged,
            is_first_batch,
            revisions: &revisions,
            reflected,
            lines,
            erasure,
        })?;
        *operation = logged;
        self.planned.clear();
        self.reflected.clear();
        (self.lines, self.erasure) = Default::default();
        self.read.extend(revisions.into_iter().map(|revision| (revision.item.id, revision)));
        Ok(())
    }
}
