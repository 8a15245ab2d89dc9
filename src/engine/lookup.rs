//! Answers what a draft asks about the stored items.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Engine, Searchable};
use crate::error::Result;
use crate::index::{Vector, best};
use crate::memory::{Card, Identity, ItemId, Revision, Tombstones, Usage};
use crate::models::Relation;
use crate::plan::{Circumstances, Stored};
use crate::text::passages::passages;
use crate::text::words::terms;

impl Engine {
    /// One vector for each text: that of its first passage, which the index has or will want too.
    pub fn vectors<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> Result<Vec<Vector>> {
        let first_passages: Vec<_> = texts.into_iter().map(|text| passages(text)[0]).collect();
        self.embed(self.search_model(), &first_passages)
    }

    /// The items whose present wording has this word.
    pub fn items_mentioning(&self, word: &str) -> Result<Vec<ItemId>> {
        let corpus = self.corpus(Searchable::Items)?;
        let catalog = self.catalog();
        let holders = corpus
            .places()
            .zip(corpus.words(&terms(word), |_| true))
            .filter(|&(_, score)| score > 0.0);
        let cards = holders.filter_map(|(place, _)| {
            catalog
                .card(ItemId(place.item))
                .filter(|card| card.keys.wording == place.document)
        });
        Ok(cards.map(Card::id).collect())
    }
}

impl Stored for Engine {
    fn circumstances(&self) -> Circumstances {
        Circumstances {
            now: self.now(),
            policy: self.settings().review,
            is_team: !self.team().is_alone(),
            projects: self.projects(),
        }
    }

    fn latest_card(&self, id: ItemId) -> Option<Card> {
        self.catalog().latest(id).copied()
    }

    fn cards_where(&self, wanted: &dyn Fn(&Card) -> bool) -> Vec<Card> {
        self.cards(wanted)
    }

    fn latest_revisions(&self, cards: &[Card]) -> Result<Vec<Revision>> {
        self.revisions(cards)
    }

    fn histories(&self, ids: &[ItemId]) -> Result<BTreeMap<ItemId, Vec<Revision>>> {
        self.store.histories(ids)
    }

    fn known_tombstones(&self) -> Result<Arc<Tombstones>> {
        self.tombstones()
    }

    fn new_identity(&self) -> Result<Identity> {
        Ok(Identity::new(self.new_id(), self.new_uid()?))
    }

    fn nearest(
        &self,
        vector: &Vector,
        floor: f32,
        count: usize,
        wanted: &dyn Fn(ItemId, u64) -> bool,
    ) -> Result<Vec<(ItemId, f32)>> {
        let corpus = self.corpus(Searchable::Items)?;
        let cosines = corpus.cosines(vector);
        let item = |passage| ItemId(corpus.place(passage).item);
        let admit = |passage: usize| {
            cosines[passage] > floor && wanted(item(passage), corpus.place(passage).document)
        };
        let found = best(cosines.iter().copied(), count, admit);
        Ok(found
            .into_iter()
            .map(|(passage, cosine)| (item(passage), cosine))
            .collect())
    }

    fn relate(&self, pairs: &[(&str, &str)]) -> Result<Vec<(Relation, f32)>> {
        self.models.relate(pairs)
    }

    fn usage_of(&self, id: ItemId) -> Result<Usage> {
        Ok(self.usage()?.get(&id).copied().unwrap_or_default())
    }
}
