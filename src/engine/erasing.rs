//! Deletes from the open store, and takes what is deleted out of the index too.

use super::{Engine, Searchable, Writer};
use crate::error::Result;
use crate::index::Catalog;
use crate::store::Doomed;

impl Engine {
    /// DuckDB refuses all work after some failures, such as a checkpoint on a full disk, until it
    /// is opened again.
    pub fn mend(&self) -> Result<()> {
        if self.store.is_usable() {
            return Ok(());
        }
        tracing::warn!("opening the store again after a failure");
        self.writer().reindexing(&[], |_| self.store.reopen())
    }
}

impl Writer<'_> {
    pub fn erase(&self, doomed: &Doomed) -> Result<()> {
        let store = &self.engine.store;
        let mut stale = Vec::new();
        if !doomed.items.is_empty() {
            stale.push(Searchable::Items);
        }
        if !doomed.messages.is_empty() {
            stale.push(Searchable::Messages);
        }
        self.reindexing(&stale, |catalog| {
            catalog.delete_file()?;
            let unlinked = store.erase(doomed, &[])?;
            doomed.items.keys().for_each(|&id| catalog.remove(id));
            for history in store.histories(&unlinked)?.values() {
                history
                    .last()
                    .into_iter()
                    .for_each(|latest| catalog.apply(latest));
            }
            Ok(())
        })
    }

    pub fn erase_messages(&self, keys: &[u64]) -> Result<()> {
        self.reindexing(&[Searchable::Messages], |_| {
            self.engine.store.erase_messages(keys)
        })
    }

    /// Runs work that changes the store behind the index's back. The named corpora and their files
    /// are dropped first.
    fn reindexing(
        &self,
        stale: &[Searchable],
        work: impl FnOnce(&mut Catalog) -> Result<()>,
    ) -> Result<()> {
        let engine = self.engine;
        let _paused = engine.drop_corpora(stale)?;
        if !stale.is_empty() {
            // What waits in memory would otherwise be stored after the erasure.
            engine.save_embeddings()?;
            engine.save_uses()?;
        }
        let mut catalog = engine.catalog.write();
        let outcome = work(&mut catalog);
        let latest = engine.store.latest()?;
        // An erasure can take the latest revisions away, and their numbers are then used again.
        catalog.stamp = catalog.stamp.min(latest.revision);
        engine
            .store
            .replay(catalog.stamp, latest.revision, |revision| {
                catalog.apply(revision);
                Ok(())
            })?;
        engine
            .next_id
            .fetch_max(catalog.next_id(), std::sync::atomic::Ordering::Relaxed);
        *engine.latest.lock() = latest;
        *engine.tombstones.lock() = None;
        *engine.team.write() = engine.store.team()?.into();
        *engine.projects.write() = engine.store.projects()?.into();
        engine.announce();
        outcome
    }
}
