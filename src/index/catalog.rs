//! The card of every item, by id.

use std::path::PathBuf;

use super::snapshot::Snapshot;
use crate::error::Result;
use crate::memory::{Card, ItemId, Revision};

pub struct Catalog {
    cards: Vec<Card>,
    path: PathBuf,
    store: u64,
    /// The last revision applied.
    pub stamp: u64,
    saved: u64,
}

impl Catalog {
    pub fn open(path: PathBuf, store: u64, latest: u64) -> Self {
        let snapshot = Snapshot::open(&path, store, latest);
        let saved = bytemuck::checked::try_cast_slice::<u8, Card>(snapshot.section(0));
        let (cards, stamp) =
            saved.map_or((Vec::new(), 0), |cards| (cards.to_vec(), snapshot.stamp));
        Self {
            cards,
            path,
            store,
            stamp,
            saved: stamp,
        }
    }

    /// Deletes its file, before the store changes in a way that no replay would show.
    pub fn delete_file(&mut self) -> Result<()> {
        self.saved = 0;
        Snapshot::delete(&self.path)
    }

    pub fn remove(&mut self, id: ItemId) {
        if let Some(card) = self.cards.get_mut(id.0 as usize) {
            *card = Card::absent();
        }
    }

    pub fn apply(&mut self, revision: &Revision) {
        let place = revision.item.id().0 as usize;
        if self.cards.len() <= place {
            self.cards.resize(place + 1, Card::absent());
        }
        self.cards[place] = Card::of_revision(revision);
        self.stamp = self.stamp.max(revision.keys.revision);
    }

    pub fn card(&self, id: ItemId) -> Option<&Card> {
        self.cards.get(id.0 as usize).filter(|card| card.exists)
    }

    /// Also the card of an item whose creation was undone.
    pub fn latest(&self, id: ItemId) -> Option<&Card> {
        self.cards
            .get(id.0 as usize)
            .filter(|card| card.keys.revision > 0)
    }

    pub fn cards(&self) -> impl Iterator<Item = &Card> {
        self.cards.iter().filter(|card| card.exists)
    }

    pub fn next_id(&self) -> u32 {
        self.cards.len().max(1) as u32
    }

    /// Writes the file, once replaying what it lacks would cost more than that.
    pub fn save(&mut self) -> Result<()> {
        // Any replay takes several queries, in which time this many cards can be written.
        const FEW: usize = 20_000;
        let most_behind = if self.cards.len() < FEW {
            0
        } else {
            self.cards.len() as u64 / 64
        };
        if self.stamp.saturating_sub(self.saved) > most_behind {
            Snapshot::write(
                &self.path,
                self.store,
                self.stamp,
                &[&[bytemuck::cast_slice(&self.cards)]],
            )?;
            self.saved = self.stamp;
        }
        Ok(())
    }
}
