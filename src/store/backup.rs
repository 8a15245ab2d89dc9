//! Verified copies of the store: backups, and the fresh file that sheds deleted bytes.

use std::fs::{self, File};
use std::path::Path;

use duckdb::Connection;
use tempfile::TempDir;

use super::connections::connect;
use super::erasing::NEEDS_REWRITE;
use super::{Store, WritableStore, renew_identity};
use crate::error::{Doing, Error, Result};
use crate::memory::Revision;
use crate::settings::files_in;

const UNFINISHED: &str = ".dormouse-unfinished-";
const TABLES: &str =
    "SELECT table_name FROM duckdb_tables() WHERE database_name = current_database() ORDER BY 1";

/// Reads every value, so that a damaged block shows.
fn contents(connection: &Connection) -> Result<String> {
    let mut tables = connection.prepare(TABLES)?;
    let summary = |table: duckdb::Result<String>| -> Result<String> {
        let name = table?.replace('"', "\"\"");
        let sql = format!(
            "SELECT count(*) || ':' || coalesce(sum(hash(one)), 0) || ' ' FROM \"{name}\" AS one"
        );
        Ok(connection.query_row(&sql, [], |row| row.get(0))?)
    };
    let tables: Vec<_> = tables.query_map([], |row| row.get(0))?.collect();
    tables.into_iter().map(summary).collect()
}

/// A folder in which to build a file before it is renamed to `path`.
pub fn workshop(path: &Path) -> Result<TempDir> {
    Ok(tempfile::Builder::new()
        .prefix(UNFINISHED)
        .tempdir_in(path.parent().unwrap_or(path))?)
}

/// Removes the copies that a killed process was making. The caller must hold the home's lock.
pub fn sweep(folder: &Path) {
    for path in files_in(folder) {
        if path
            .file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with(UNFINISHED))
        {
            let _ = fs::remove_dir_all(path);
        }
    }
}

/// A rename that survives a power cut.
pub(super) fn put_in_place(from: &Path, to: &Path) -> Result<()> {
    File::open(from)?.sync_all()?;
    fs::rename(from, to)?;
    Ok(File::open(to.parent().unwrap_or(to))?.sync_all()?)
}

/// A path as an SQL string, for `ATTACH`, which takes no parameters.
pub(super) fn quoted(path: &Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', "''"))
}

/// By a link where the disk has them, so that it takes no room.
pub(super) fn keep_as(path: &Path, aside: &Path) -> Result<()> {
    if aside.exists() {
        fs::remove_file(aside)?;
    }
    Ok(fs::hard_link(path, aside).or_else(|_| fs::copy(path, aside).map(drop))?)
}

/// DuckDB makes the copy itself: opening its file by other means would drop its lock.
/// Returns the contents that the copy should have.
fn copy_to(writer: &Connection, copy: &Path) -> Result<String> {
    let name: String = writer.query_row("SELECT current_database()", [], |row| row.get(0))?;
    writer.execute_batch(&format!("ATTACH {} AS duplicate", quoted(copy)))?;
    let copied = writer.execute_batch(&format!(
        "COPY FROM DATABASE \"{}\" TO duplicate",
        name.replace('"', "\"\"")
    ));
    let detached = writer.execute_batch("DETACH duplicate");
    copied.and(detached)?;
    contents(writer)
}

fn verify(copy: &Connection, expected: &str) -> Result<()> {
    if contents(copy)? == expected {
        Ok(())
    } else {
        Err(Error::failed("the copy differs from the store"))
    }
}

impl Store {
    /// Reads every block, and then the items, the team and the tombstones as opening a home would.
    pub fn read_everything(&self) -> Result<()> {
        self.read(contents)?;
        self.read_items()
    }

    fn read_items(&self) -> Result<()> {
        self.team()?;
        self.patches()?;
        self.projects()?;
        self.tombstones()?;
        self.replay(0, self.latest()?.revision, |Revision { item, .. }| {
            item.check().doing(format!("read {}", item.id()))
        })
    }
}

impl WritableStore {
    pub fn back_up(&self, path: &Path) -> Result<()> {
        // The job's own run is in the copy, and must not look cut short there.
        let finish_run = "UPDATE runs SET seconds = 0, summary = 'wrote the backup that was restored', error = NULL
                          WHERE id = (SELECT max(id) FROM runs) AND seconds IS NULL";
        let copied = || -> Result<_> {
            let folder = workshop(path)?;
            let file = folder.path().join("copy.duckdb");
            let expected = copy_to(&*self.connections.writer()?, &file)?;
            let copy = Self::open_copy(&file)?;
            copy.read(|connection| verify(connection, &expected))?;
            copy.read_items()?;

            copy.write(|connection| {
                // No index of the original must be taken for the copy's.
                renew_identity(connection)?;
                Ok(connection.execute_batch(finish_run)?)
            })?;
            copy.connections.writer()?.execute_batch("CHECKPOINT")?;
            drop(copy);
            put_in_place(&file, path)
        };
        copied()
            .doing(format!("write the backup {}", path.display()))
            .map_err(|error| error.hint("check the disk's space, and run `dormouse doctor`"))
    }

    /// Replaces the file with a copy of its live rows, since DuckDB leaves deleted ones in it.
    pub fn rewrite(&self) -> Result<()> {
        let path = &self.connections.path;
        let rewritten = || {
            let folder = workshop(path)?;
            let copy = folder.path().join("copy.duckdb");
            let make_copy = |writer: Option<&Connection>| {
                let writer = writer.ok_or_else(|| Error::failed("it is closed"))?;
                // With the log empty, either file is whole without it.
                writer.execute_batch("CHECKPOINT")?;
                let expected = copy_to(writer, &copy)?;
                let fresh = connect(&copy)?;
                verify(&fresh, &expected)?;
                fresh.execute("DELETE FROM settings WHERE name = ?", [NEEDS_REWRITE])?;
                Ok(fresh.execute_batch("CHECKPOINT")?)
            };
            self.connections.reopen(make_copy, || {
                let log = path.with_added_extension("wal");
                if log.exists() {
                    fs::remove_file(log)?;
                }
                put_in_place(&copy, path)
            })
        };
        rewritten().doing(format!("rewrite {}", path.display()))
    }

    /// Copies a backup to `copy`, and reads all of it.
    pub fn from_backup(backup: &Path, copy: &Path) -> Result<Self> {
        let opened = || {
            fs::copy(backup, copy)?;
            fs::set_permissions(copy, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
            let store = Self::open_copy(copy)?;
            store.read_everything().map(|()| store)
        };
        let unreadable = |error: Error| {
            error.hint("nothing was changed; `dormouse backup list` shows the others")
        };
        let store = opened()
            .doing(format!("read {}", backup.display()))
            .map_err(unreadable)?;
        store.write(renew_identity).map(|()| store)
    }

    /// Puts `copy` in the store's place, and moves what was there to `aside`. Both must be closed.
    pub fn replace(path: &Path, copy: &Path, aside: &Path) -> Result<()> {
        Self::open_copy(copy)?.rewrite()?;
        // Not by renaming, so that a crash never leaves the home without a store.
        if path.exists() {
            keep_as(path, aside)?;
        }
        let log = path.with_added_extension("wal");
        if log.exists() {
            fs::rename(log, aside.with_added_extension("wal"))?;
        }
        put_in_place(copy, path)
    }
}
