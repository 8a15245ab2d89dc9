//! Takes erased words out of every file: the store, the index and the copies of the store.
//! The store notes an erasure as unfinished, so whoever opens it after a crash finishes the work.

use std::path::PathBuf;

use jiff::Timestamp;

use super::{Engine, Searchable, Writer, ledger};
use crate::error::Result;
use crate::memory::LedgerLine;
use crate::models::manifest::Manifest;
use crate::store::Store;

impl Engine {
    /// When words or an item with this tombstone were last erased.
    pub fn erased_at(&self, tombstone: u64) -> Result<Option<Timestamp>> {
        let mut known = self.tombstones.lock();
        let known = match &mut *known {
            Some(known) => known,
            empty => empty.insert(self.store.tombstones()?),
        };
        Ok(known.get(&tombstone).copied())
    }

    /// DuckDB refuses all work after some failures, such as a checkpoint on a full disk, until it is opened again.
    pub fn mend(&self) -> Result<()> {
        if self.store.is_usable() {
            return Ok(());
        }
        tracing::warn!("opening the store again after a failure");
        self.writer().reindexing(&[], || self.store.reopen())
    }
}

impl Writer<'_> {
    pub fn erase_messages(&self, keys: &[u64]) -> Result<()> {
        let engine = self.engine;
        self.reindexing(&[Searchable::Messages], || {
            engine.save_embeddings()?;
            engine.store.erase_messages(keys, &Manifest::search_names())
        })?;
        self.finish_erasures().map(drop)
    }

    /// Returns the copies of the store that could not be cleaned.
    pub fn finish_erasures(&self) -> Result<Vec<PathBuf>> {
        let engine @ Engine { home, store, .. } = self.engine;
        let Some(erasures) = store.unfinished_erasures()? else { return Ok(Vec::new()) };
        let erase_in =
            |store: &Store| erasures.iter().try_for_each(|erasure| store.erase(erasure, &Manifest::search_names()));
        let finished = || -> Result<_> {
            if !erasures.is_empty() {
                self.reindexing(&Searchable::ALL, || {
                    engine.save_embeddings()?;
                    engine.save_uses()?;
                    erase_in(store)
                })?;
            }
            ledger::append(home, &erasures.iter().cloned().map(LedgerLine::Erased).collect::<Vec<_>>())?;
            store.rewrite()?;
            let stays_unclean = |path: &PathBuf| {
                let cleaned =
                    Store::open_unchanged(path).and_then(|copy| erase_in(&copy).and_then(|()| copy.rewrite()));
                let path = path.display();
                cleaned.inspect_err(|error| tracing::warn!(%path, cause = error.message, "cannot erase")).is_err()
            };
            let unclean: Vec<_> =
                home.copies_of_store().into_iter().filter(|path| !erasures.is_empty() && stays_unclean(path)).collect();
            store.add_unclean_copies(&unclean)?;
            store.finish_erasures().map(|()| unclean)
        };
        finished().map_err(|error| error.hint("its bytes remain; free some disk space, and the next start erases them"))
    }

    /// Runs work that changes the store behind the index's back. The named corpora and their files are dropped first.
    fn reindexing(&self, stale: &[Searchable], work: impl FnOnce() -> Result<()>) -> Result<()> {
        let engine = self.engine;
        let _paused = engine.drop_corpora(stale)?;
        let mut catalog = engine.catalog.write();
        if stale.contains(&Searchable::Items) {
            catalog.discard()?;
        }
        let outcome = work();
        let latest = engine.store.latest()?;
        engine.store.replay(catalog.stamp, latest.revision, |revision| catalog.apply(revision))?;
        engine.next_id.fetch_max(catalog.next_id(), std::sync::atomic::Ordering::Relaxed);
        (*engine.latest.lock(), *engine.tombstones.lock()) = (latest, None);
        *engine.team.write() = engine.store.team()?.into();
        engine.announce();
        outcome
    }
}
