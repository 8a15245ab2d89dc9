//! Every vector that has been computed, so that no text is embedded twice.

use duckdb::params;

use super::{Store, WritableStore, append};
use crate::error::Result;
use crate::text::words::short_fingerprint;

pub fn vector_key(model: &str, passage: &str) -> u64 {
    short_fingerprint(&[model, passage])
}

impl Store {
    pub fn vectors(&self, keys: &[u64]) -> Result<Vec<(u64, Vec<u8>)>> {
        self.by_key("SELECT key, vector FROM vectors", keys, |row| {
            Ok((row.get()?, row.get()?))
        })
    }

    pub fn each_vector_key(&self, mut visit: impl FnMut(u64)) -> Result<()> {
        self.each("SELECT key FROM vectors", [], |row| {
            row.get().map(&mut visit)
        })
    }
}

impl WritableStore {
    /// The keys must be new.
    pub fn add_vectors(&self, vectors: &[(u64, &str, Vec<u8>)]) -> Result<()> {
        self.write(|connection| {
            append(
                connection,
                "vectors",
                vectors,
                |table, (key, model, bytes)| table.append_row(params![key, model, bytes]),
            )
        })
    }
}
