//! Every write that someone asks for, with what keeps the index and the counters in step with it.

use std::sync::Arc;

use parking_lot::MutexGuard;

use super::Engine;
use crate::access::Team;
use crate::error::{Doing, Error, ErrorKind, Result};
use crate::memory::{Operation, Patch, ProjectChanges, Revision, Tombstone, Tombstones};
use crate::plan::Draft;
use crate::store::{Commit, NewMessages, StoredWording, WritableStore, ledger};

/// The right to write. Whatever is read while it is held stays true until the commit.
pub struct Writer<'a> {
    pub engine: &'a Engine,
    _turn: MutexGuard<'a, ()>,
}

impl Engine {
    pub fn writer(&self) -> Writer<'_> {
        Writer {
            engine: self,
            _turn: self.writing.lock(),
        }
    }

    /// For a write that can as well be left for another time.
    pub fn writer_if_free(&self) -> Option<Writer<'_>> {
        Some(Writer {
            engine: self,
            _turn: self.writing.try_lock()?,
        })
    }
}

impl Writer<'_> {
    /// Stores a draft as part of `operation`, or nothing if an item that it changes has changed
    /// meanwhile.
    pub fn commit(&self, draft: &mut Draft, operation: &mut Operation) -> Result<()> {
        let engine = self.engine;
        let mut latest = engine.latest();
        let is_first_batch = operation.id == 0;
        let id = if is_first_batch {
            latest.operation + 1
        } else {
            operation.id
        };
        let plan = draft.plan(id, operation.person.as_deref(), latest.revision + 1)?;
        if plan.is_empty() && operation.notice.is_none() {
            return Ok(());
        }
        for Revision { item, previous, .. } in &plan.revisions {
            item.check().doing(format!("store {}", item.id()))?;
            if *previous
                != engine
                    .catalog()
                    .latest(item.id())
                    .map(|card| card.keys.revision)
            {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    format!("{} changed meanwhile", item.id()),
                )
                .hint("try again"));
            }
        }
        let logged = Operation {
            id,
            changes: operation.changes + plan.revisions.len() as u64,
            ..operation.clone()
        };
        engine.store.commit(&Commit {
            operation: &logged,
            is_first_batch,
            revisions: &plan.revisions,
            stamps: &plan.stamps,
            projects: &plan.projects,
            tombstones: &plan.tombstones,
            reflected: &draft.reflected,
            lines: &draft.lines,
        })?;
        *operation = logged;

        self.note_projects(&draft.projects);
        self.note_tombstones(&plan.tombstones);
        engine.corpora.note_written(
            latest.wording,
            StoredWording::written_by(&plan.revisions).collect(),
        );
        latest.operation = latest.operation.max(id);
        let mut catalog = engine.catalog.write();
        for revision in &plan.revisions {
            catalog.apply(revision);
            latest.revision = revision.keys.revision;
            latest.wording = latest.wording.max(revision.keys.wording);
        }
        *engine.latest.lock() = latest;
        drop(catalog);
        engine.announce();
        draft.mark_stored(plan);
        Ok(())
    }

    /// The changes must have been planned while this writer was held.
    fn note_projects(&self, changes: &ProjectChanges) {
        if !changes.records().is_empty() {
            *self.engine.projects.write() = changes.projects.clone();
        }
    }

    /// The commit stands whether or not the ledger can be written. The next start fills in what it
    /// lacks.
    fn note_tombstones(&self, new: &[Tombstone]) {
        if new.is_empty() {
            return;
        }
        if let Some(known) = &mut *self.engine.tombstones.lock() {
            *known = Arc::new(Tombstones::new(known.all().iter().chain(new).cloned()));
        }
        if let Err(error) = ledger::append(&self.engine.home, new) {
            tracing::warn!(%error);
        }
    }

    /// Keeps the ids up to this one from being handed out.
    pub fn reserve_ids(&self, highest: u32) -> Result<()> {
        self.engine.store.reserve_ids(highest)?;
        self.engine.next_id.fetch_max(
            highest.saturating_add(1),
            std::sync::atomic::Ordering::Relaxed,
        );
        Ok(())
    }

    pub fn save_projects(&self, changes: &ProjectChanges) -> Result<()> {
        self.engine.store.save_projects(&changes.records())?;
        self.note_projects(changes);
        Ok(())
    }

    /// Numbers the messages and stores them.
    pub fn add_messages(&self, new: &mut NewMessages, projects: &ProjectChanges) -> Result<()> {
        let engine = self.engine;
        let last = engine.latest().message;
        for (message, key) in new.messages.iter_mut().zip(last + 1..) {
            message.key = key;
        }
        engine.store.add_messages(new, &projects.records())?;
        self.note_projects(projects);
        engine.latest.lock().message = last + new.messages.len() as u64;
        engine.announce();
        Ok(())
    }

    pub fn set_team(&self, team: Team, operation: Operation) -> Result<()> {
        self.logged(operation, |operation| {
            self.engine.store.set_team(&team, Some(operation))
        })?;
        *self.engine.team.write() = Arc::new(team);
        Ok(())
    }

    pub fn set_patches(&self, patches: &[Patch], operation: Operation) -> Result<()> {
        self.logged(operation, |operation| {
            self.engine.store.set_patches(patches, Some(operation))
        })
    }

    pub fn log(&self, operation: Operation) -> Result<()> {
        self.logged(operation, |operation| self.engine.store.log(operation))
    }

    /// Numbers an operation that has no revisions, for `store` to commit.
    fn logged(
        &self,
        operation: Operation,
        store: impl FnOnce(&Operation) -> Result<()>,
    ) -> Result<()> {
        let id = self.engine.latest().operation + 1;
        store(&Operation { id, ..operation })?;
        self.engine.latest.lock().operation = id;
        self.engine.announce();
        Ok(())
    }

    /// For bookkeeping that nothing in memory repeats, such as runs and settings, and for copying
    /// the file.
    pub fn store(&self) -> &WritableStore {
        &self.engine.store
    }
}
