//! Turns passages into vectors, each at most once.

use std::collections::HashMap;

use parking_lot::Mutex;

use super::Engine;
use crate::error::Result;
use crate::index::Vector;
use crate::text::words::short_fingerprint;

const MOST_UNSAVED: usize = 8192;

/// Vectors that wait to be stored together. Losing them in a crash costs only their computation.
#[derive(Default)]
pub struct Unsaved(Mutex<HashMap<u64, Vector>>);

impl Engine {
    /// A query's vector, which is not kept.
    pub fn embed_query(&self, query: &str) -> Result<Vector> {
        Ok(Vector::new(&self.models.embed(self.settings().search_model, &[query])?[0]))
    }

    /// The passages' keys, and the vectors that have been computed for them before.
    fn known(&self, passages: &[&str]) -> Result<(Vec<u64>, HashMap<u64, Vector>)> {
        let model = self.settings().search_model;
        let keys: Vec<_> = passages.iter().map(|passage| short_fingerprint(&[&model.name, passage])).collect();
        let unsaved = self.embeddings.0.lock();
        let mut known: HashMap<_, _> = keys.iter().filter_map(|key| Some((*key, *unsaved.get(key)?))).collect();
        drop(unsaved);
        let stored =
            self.store.vectors(&keys.iter().copied().filter(|key| !known.contains_key(key)).collect::<Vec<_>>())?;
        known.extend(stored.into_iter().filter_map(|(key, bytes)| Some((key, Vector::from_bytes(&bytes)?))));
        Ok((keys, known))
    }

    /// The vectors that can be had without loading a model.
    pub fn embedded_already(&self, passages: &[&str]) -> Result<Vec<Option<Vector>>> {
        let (keys, known) = self.known(passages)?;
        Ok(keys.iter().map(|key| known.get(key).copied()).collect())
    }

    pub fn embed(&self, passages: &[&str]) -> Result<Vec<Vector>> {
        let (model, (keys, mut known)) = (self.settings().search_model, self.known(passages)?);
        let missing = keys.iter().copied().zip(passages.iter().copied()).filter(|(key, _)| !known.contains_key(key));
        let missing: HashMap<_, _> = missing.collect();
        if !missing.is_empty() {
            let (new_keys, texts): (Vec<_>, Vec<_>) = missing.into_iter().unzip();
            let vectors = self.models.embed(model, &texts)?;
            let new: Vec<_> = new_keys.into_iter().zip(vectors.iter().map(|vector| Vector::new(vector))).collect();
            known.extend(new.iter().copied());
            let mut unsaved = self.embeddings.0.lock();
            unsaved.extend(new);
            if unsaved.len() > MOST_UNSAVED {
                drop(unsaved);
                self.save_embeddings()?;
            }
        }
        Ok(keys.iter().map(|key| known[key]).collect())
    }

    pub(super) fn save_embeddings(&self) -> Result<()> {
        let model = self.settings().search_model;
        let mut unsaved = self.embeddings.0.lock();
        // Two threads may have computed the same vector, and one saved it first.
        for (key, _) in self.store.vectors(&unsaved.keys().copied().collect::<Vec<_>>())? {
            unsaved.remove(&key);
        }
        if !unsaved.is_empty() {
            let rows: Vec<_> =
                unsaved.iter().map(|(key, vector)| (*key, model.name.as_str(), vector.to_bytes())).collect();
            self.store.add_vectors(&rows)?;
        }
        *unsaved = HashMap::new();
        Ok(())
    }
}
