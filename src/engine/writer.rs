//! Every write, with what keeps the index and the counters in step with it.

use std::sync::Arc;

use parking_lot::MutexGuard;

use super::{Engine, ledger};
use crate::error::Result;
use crate::memory::{Item, LedgerLine, Operation, Patch, Said, Team};
use crate::store::Commit;

/// The right to write. Whatever is read while it is held stays true until the commit.
pub struct Writer<'a> {
    pub(super) engine: &'a Engine,
    _turn: MutexGuard<'a, ()>,
}

impl Engine {
    pub fn writer(&self) -> Writer<'_> {
        Writer { engine: self, _turn: self.writing.lock() }
    }
}

impl Writer<'_> {
    pub fn commit(&self, commit: &Commit) -> Result<()> {
        let engine = self.engine;
        engine.store.commit(commit)?;
        self.note_refusals(commit);
        let mut latest = engine.latest();
        engine.corpora.note_written(latest.wording, commit.wordings().collect());
        latest.operation = latest.operation.max(commit.operation.id);
        let mut catalog = engine.catalog.write();
        for revision in commit.revisions {
            catalog.apply(revision);
            (latest.revision, latest.wording) = (revision.number, latest.wording.max(revision.wording));
        }
        *engine.latest.lock() = latest;
        drop(catalog);
        engine.announce();
        Ok(())
    }

    /// The commit stands whether or not the ledger can be written.
    fn note_refusals(&self, commit: &Commit) {
        let (at, catalog) = (commit.operation.at, self.engine.catalog());
        let was_refused = |item: &Item| catalog.card(item.id).is_some_and(|card| card.status(at).is_refused());
        let changed = commit
            .revisions
            .iter()
            .map(|revision| &revision.item)
            .filter(|item| item.status.is_refused() != was_refused(item));
        let line = |item: &Item| LedgerLine::Status {
            item: item.origin(),
            status: item.status,
            at,
            tombstone: item.tombstone(),
        };
        if let Err(error) = ledger::append(&self.engine.home, &changed.map(line).collect::<Vec<_>>()) {
            tracing::warn!(%error);
        }
    }

    /// Numbers the messages and stores them.
    pub fn add_messages(&self, messages: &mut [Said], fingerprints: &[i128], reflected: bool) -> Result<()> {
        let engine = self.engine;
        let last = engine.latest().message;
        messages.iter_mut().zip(last + 1..).for_each(|(message, key)| message.key = key);
        engine.store.add_messages(messages, fingerprints, reflected)?;
        engine.latest.lock().message = last + messages.len() as u64;
        engine.announce();
        Ok(())
    }

    pub fn set_team(&self, team: Team, operation: Operation) -> Result<()> {
        self.logged(operation, |operation| self.engine.store.set_team(&team, operation))?;
        *self.engine.team.write() = Arc::new(team);
        Ok(())
    }

    pub fn set_patches(&self, patches: &[Patch], operation: Operation) -> Result<()> {
        self.logged(operation, |operation| self.engine.store.set_patches(patches, Some(operation)))
    }

    pub fn log(&self, operation: Operation) -> Result<()> {
        self.logged(operation, |operation| self.engine.store.log(operation))
    }

    /// Numbers an operation that has no revisions, for `store` to commit.
    fn logged(&self, operation: Operation, store: impl FnOnce(&Operation) -> Result<()>) -> Result<()> {
        let id = self.engine.latest().operation + 1;
        store(&Operation { id, ..operation })?;
        self.engine.latest.lock().operation = id;
        self.engine.announce();
        Ok(())
    }
}
