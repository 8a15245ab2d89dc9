//! Stores one batch of changes, whole or not at all.

use duckdb::params;

use super::{LineChanges, WritableStore, log, projects, revisions, stamps, tombstones};
use crate::error::Result;
use crate::memory::{ItemId, Operation, Project, Revision, Stamps, Tombstone};

pub struct Commit<'a> {
    pub operation: &'a Operation,
    pub is_first_batch: bool,
    pub revisions: &'a [Revision],
    /// By item and revision.
    pub stamps: &'a [(ItemId, u64, Stamps)],
    pub projects: &'a [(usize, Project)],
    /// A purge among them is noted as unfinished, so that it is carried out even after a crash.
    pub tombstones: &'a [Tombstone],
    /// The keys of the messages that reflection is done with.
    pub reflected: &'a [u64],
    pub lines: &'a LineChanges,
}

impl WritableStore {
    pub fn commit(&self, commit: &Commit) -> Result<()> {
        let operation = commit.operation.id;
        self.write(|connection| {
            log::record(connection, commit.operation, commit.is_first_batch)?;
            revisions::insert(connection, commit.revisions)?;
            stamps::insert(connection, commit.stamps)?;
            projects::save(connection, commit.projects)?;
            tombstones::insert(connection, commit.tombstones, Some(operation))?;
            super::append(
                connection,
                "reflected",
                commit.reflected,
                |table, message| table.append_row(params![message, operation]),
            )?;
            commit.lines.apply(connection)
        })
    }
}
