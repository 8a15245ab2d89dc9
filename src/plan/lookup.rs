//! Finds the items nearest to a text, planned ones included.

use super::Draft;
use crate::engine::Searchable;
use crate::error::Result;
use crate::index::{Vector, best};
use crate::memory::{Card, ItemId};
use crate::text::passages::passages;
use crate::text::words::terms;

impl Draft<'_> {
    /// One vector for each text: that of its first passage, which the index has or will want too.
    pub fn vectors<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> Result<Vec<Vector>> {
        self.engine
            .embed(self.engine.search_model(), &texts.into_iter().map(|text| passages(text)[0]).collect::<Vec<_>>())
    }

    /// Whether any wanted item in the store has this word.
    pub fn mentions(&self, word: &str, wanted: impl Fn(&Card) -> bool) -> Result<bool> {
        let corpus = self.engine.corpus(Searchable::Items)?;
        let mut holders = corpus.places().zip(corpus.words(&terms(word), |_| true)).filter(|&(_, score)| score > 0.0);
        Ok(holders.any(|(place, _)| {
            self.card(ItemId(place.item)).is_some_and(|card| card.wording == place.document && wanted(&card))
        }))
    }

    /// Up to `count` wanted items with a cosine above `floor`, nearest first.
    pub fn nearest(
        &self,
        vector: &Vector,
        floor: f32,
        count: usize,
        wanted: impl Fn(&Card) -> bool,
    ) -> Result<Vec<(Card, f32)>> {
        let corpus = self.engine.corpus(Searchable::Items)?;
        let cosines = corpus.cosines(vector);
        let card = |passage: usize| {
            let place = corpus.place(passage);
            self.card(ItemId(place.item)).filter(|card| card.wording == place.document && wanted(card))
        };
        let stored =
            best(cosines.iter().copied(), count, |passage| cosines[passage] > floor && card(passage).is_some());
        let stored = stored.into_iter().filter_map(|(passage, cosine)| Some((card(passage)?, cosine)));
        let planned = self.planned.values().filter(|planned| planned.exists && wanted(&planned.card));
        let planned = planned.filter_map(|planned| Some((planned.card, planned.vector?.cosine(vector))));
        let mut found: Vec<_> = stored.chain(planned).filter(|&(_, cosine)| cosine > floor).collect();
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut met = std::collections::HashSet::new();
        found.retain(|(card, _)| met.insert(card.id()));
        found.truncate(count);
        Ok(found)
    }
}
