//! Migrates a store of format 1. The new file is built beside the old one and then takes its place
//! in one rename, so a kill at any moment leaves a whole store.

mod items;
mod ledger;

use std::path::Path;
use std::sync::Arc;

use self::ledger::Erasure;
pub(super) use self::ledger::LedgerLine;
use super::backup::{keep_as, quoted};
use super::{Store, WritableStore, build};
use crate::access::Team;
use crate::error::Result;
use crate::memory::{
    Message, Patch, ProjectChanges, ProjectId, Refusal, Repository, Tombstone, Uid,
    nearest_valid_time,
};
use crate::store::NewMessages;

const MESSAGES_A_PAGE: u64 = 20_000;

/// The tables whose rows change only in the type of their times.
const PLAIN_TABLES: &str = "
    INSERT INTO settings SELECT * FROM old.settings
        WHERE name NOT IN ('format', 'identity', 'team', 'patches', 'unfinished erasures');
    INSERT INTO seen SELECT * FROM old.seen;
    INSERT INTO reflected SELECT * FROM old.reflected;
    INSERT INTO vectors SELECT * FROM old.vectors;
    INSERT INTO file_lines SELECT file, line, nullif(item, 0) FROM old.file_lines;
    INSERT INTO operations SELECT * REPLACE (make_timestamp(done_at) AS done_at) FROM old.operations;
    INSERT INTO runs SELECT * REPLACE (make_timestamp(started_at) AS started_at) FROM old.runs;
    INSERT INTO uses SELECT * REPLACE (make_timestamp(used_at) AS used_at) FROM old.uses;
    INSERT INTO shown SELECT * REPLACE (make_timestamp(shown_at) AS shown_at) FROM old.shown;";

pub(super) fn migrate(old: Store, keep_old_at: Option<&Path>) -> Result<()> {
    let path = old.connections.path.clone();
    // With its log empty, the old file is whole by itself, and no log is left for the new one to
    // find.
    old.connections.writer()?.execute_batch("CHECKPOINT")?;
    build(&path, |new| {
        let mut projects = ProjectChanges::new(Arc::default());
        copy_messages(&old, new, &mut projects)?;
        items::copy(&old, new, &mut projects)?;
        new.save_projects(&projects.records())?;
        copy_team(&old, new)?;
        copy_tombstones(&old, new)?;
        drop(old);

        let attached = format!(
            "ATTACH {} AS old (READ_ONLY); {PLAIN_TABLES} DETACH old",
            quoted(&path)
        );
        new.connections.writer()?.execute_batch(&attached)?;
        keep_old_at.map_or(Ok(()), |aside| keep_as(&path, aside))
    })
}

/// A project was a name, and stays one until its repository is seen.
fn project_named(
    projects: &mut ProjectChanges,
    person: &str,
    name: Option<String>,
) -> Option<ProjectId> {
    let record = projects
        .projects
        .on_seeing(
            person,
            name.as_deref().filter(|name| !name.is_empty())?,
            &Repository::default(),
        )
        .pop()?;
    let id = record.id;
    projects.put(record);
    Some(id)
}

fn copy_messages(old: &Store, new: &WritableStore, projects: &mut ProjectChanges) -> Result<()> {
    let sql = "SELECT * FROM messages WHERE key > ? AND key <= ? ORDER BY key";
    for after in (0..old.latest()?.message).step_by(MESSAGES_A_PAGE as usize) {
        let mut batch = NewMessages::default();
        old.each(sql, [after, after + MESSAGES_A_PAGE], |row| {
            let mut message = Message {
                key: row.get()?,
                person: row.get()?,
                workspace: row.get()?,
                agent: row.get()?,
                conversation: row.get()?,
                id: row.get()?,
                role: row.word()?,
                speaker: row.get()?,
                at: nearest_valid_time(row.time()?),
                // Format 1 did not say, and both its fingerprints are kept either way.
                is_dated: true,
                text: row.get()?,
                channel: row.get()?,
                project: None,
            };
            message.project = project_named(projects, &message.person, row.get()?);
            batch.messages.push(message);
            Ok(())
        })?;
        new.add_messages(&batch, &[])?;
    }
    Ok(())
}

fn copy_team(old: &Store, new: &WritableStore) -> Result<()> {
    if let Some(team) = old.document::<Option<Team>>("team")? {
        new.set_team(&team, None)?;
    }
    new.set_patches(&old.document::<Vec<Patch>>("patches")?, None)
}

fn copy_tombstones(old: &Store, new: &WritableStore) -> Result<()> {
    let finished = old.rows(
        "SELECT hash, max(laid_at) FROM tombstones GROUP BY hash ORDER BY hash",
        [],
        |row| {
            Ok(Tombstone::new(
                Uid(row.get()?),
                None,
                Refusal::Purged,
                row.time()?,
            ))
        },
    )?;
    new.write(|connection| super::tombstones::append_all(connection, &finished, None))?;
    let unfinished = old
        .document::<Option<Vec<Erasure>>>("unfinished erasures")?
        .unwrap_or_default();
    new.add_tombstones(
        &unfinished
            .into_iter()
            .flat_map(Erasure::tombstones)
            .collect::<Vec<_>>(),
    )
}
