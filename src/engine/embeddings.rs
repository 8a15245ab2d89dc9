//! Turns passages into vectors, each at most once.

use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;

use super::Engine;
use crate::error::Result;
use crate::index::Vector;
use crate::models::manifest::Manifest;
use crate::store::vector_key;

const MOST_UNSAVED: usize = 8192;

#[derive(Default)]
pub struct Embeddings(Mutex<Cache>);

#[derive(Default)]
struct Cache {
    /// Vectors that wait to be stored together. Losing them in a crash costs only their
    /// computation.
    unsaved: HashMap<u64, (&'static str, Vector)>,
    /// The low half of each stored key, if they have been read. Asking DuckDB costs half as much as
    /// embedding.
    stored: Option<HashSet<u32>>,
}

impl Cache {
    fn may_be_stored(&self, key: u64) -> bool {
        self.stored
            .as_ref()
            .is_none_or(|stored| stored.contains(&(key as u32)))
    }
}

impl Engine {
    /// Worth its time only for a process that stays.
    pub fn learn_stored_vectors(&self) -> Result<()> {
        let mut cache = self.embeddings.0.lock();
        let mut stored = HashSet::new();
        if cache.stored.is_none() {
            self.store
                .each_vector_key(|key| stored.extend([key as u32]))?;
            cache.stored = Some(stored);
        }
        Ok(())
    }

    /// A query's vector, which is not kept.
    pub fn embed_query(&self, query: &str) -> Result<Vector> {
        Ok(Vector::new(
            &self.models.embed(self.search_model(), &[query])?[0],
        ))
    }

    /// The passages' keys, and the vectors that have been computed for them before.
    fn known(
        &self,
        model: &Manifest,
        passages: &[&str],
    ) -> Result<(Vec<u64>, HashMap<u64, Vector>)> {
        let keys: Vec<_> = passages
            .iter()
            .map(|passage| vector_key(&model.name, passage))
            .collect();
        let cache = self.embeddings.0.lock();
        let mut known: HashMap<_, _> = keys
            .iter()
            .filter_map(|key| Some((*key, cache.unsaved.get(key)?.1)))
            .collect();
        let rest: Vec<_> = keys
            .iter()
            .copied()
            .filter(|key| !known.contains_key(key) && cache.may_be_stored(*key))
            .collect();
        drop(cache);
        let stored = self.store.vectors(&rest)?;
        known.extend(
            stored
                .into_iter()
                .filter_map(|(key, bytes)| Some((key, Vector::from_bytes(&bytes)?))),
        );
        Ok((keys, known))
    }

    /// The vectors that can be had without loading a model.
    pub fn embedded_already(&self, passages: &[&str]) -> Result<Vec<Option<Vector>>> {
        let (keys, known) = self.known(self.search_model(), passages)?;
        Ok(keys.iter().map(|key| known.get(key).copied()).collect())
    }

    pub fn embed(&self, model: &'static Manifest, passages: &[&str]) -> Result<Vec<Vector>> {
        let (keys, mut known) = self.known(model, passages)?;
        let missing = keys
            .iter()
            .copied()
            .zip(passages.iter().copied())
            .filter(|(key, _)| !known.contains_key(key));
        let missing: HashMap<_, _> = missing.collect();
        if !missing.is_empty() {
            let (new_keys, texts): (Vec<_>, Vec<_>) = missing.into_iter().unzip();
            let vectors = self.models.embed(model, &texts)?;
            let mut cache = self.embeddings.0.lock();
            for (key, vector) in new_keys
                .into_iter()
                .zip(vectors.iter().map(|vector| Vector::new(vector)))
            {
                known.insert(key, vector);
                cache.unsaved.insert(key, (&model.name, vector));
            }
            if cache.unsaved.len() > MOST_UNSAVED {
                drop(cache);
                self.save_embeddings()?;
            }
        }
        Ok(keys.iter().map(|key| known[key]).collect())
    }

    pub(super) fn save_embeddings(&self) -> Result<()> {
        let mut cache = self.embeddings.0.lock();
        // Two threads may have computed the same vector, and one saved it first.
        let doubtful: Vec<_> = cache
            .unsaved
            .keys()
            .copied()
            .filter(|&key| cache.may_be_stored(key))
            .collect();
        for (key, _) in self.store.vectors(&doubtful)? {
            cache.unsaved.remove(&key);
        }
        let rows: Vec<_> = cache
            .unsaved
            .iter()
            .map(|(key, (model, vector))| (*key, *model, vector.to_bytes()))
            .collect();
        if !rows.is_empty() {
            self.store.add_vectors(&rows)?;
        }
        cache
            .stored
            .iter_mut()
            .for_each(|stored| stored.extend(rows.iter().map(|row| row.0 as u32)));
        cache.unsaved = HashMap::new();
        Ok(())
    }
}
