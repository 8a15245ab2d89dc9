//! Verified copies of the store.

use std::fs;
use std::path::Path;

use duckdb::Connection;

use super::{Store, engine_config, renew_identity};
use crate::error::{Doing, Error, Result};

const CONTENTS: &str = "SELECT (SELECT count(*) || ':' || coalesce(sum(length(state)), 0) FROM revisions) || ' '
    || (SELECT count(*) || ':' || coalesce(sum(length(text)), 0) FROM wordings) || ' '
    || (SELECT count(*) || ':' || coalesce(sum(length(text)), 0) FROM messages)";

/// Reads all the text, so that a damaged block shows.
fn contents(connection: &Connection) -> Result<String> {
    Ok(connection.query_row(CONTENTS, [], |row| row.get(0))?)
}

impl Store {
    /// DuckDB makes the copy itself: opening its file by other means would drop its lock.
    pub fn back_up(&self, path: &Path) -> Result<()> {
        let copied = || -> Result<()> {
            let folder = tempfile::tempdir_in(path.parent().unwrap_or(path))?;
            let copy = folder.path().join("copy.duckdb");
            let expected = {
                let writer = self.writer.lock();
                let name: String = writer.query_row("SELECT current_database()", [], |row| row.get(0))?;
                writer
                    .execute_batch(&format!("ATTACH '{}' AS duplicate", copy.to_string_lossy().replace('\'', "''")))?;
                let copied = writer.execute_batch(&format!("COPY FROM DATABASE \"{name}\" TO duplicate"));
                writer.execute_batch("DETACH duplicate")?;
                copied?;
                contents(&writer)?
            };
            if seal(&copy)? != expected {
                return Err(Error::failed("the copy differs from the store"));
            }
            Ok(fs::rename(copy, path)?)
        };
        copied().doing(format!("write the backup {}", path.display()))
    }

    /// Puts a backup in the store's place, and moves what was there to `aside`. The store must be closed.
    pub fn restore(backup: &Path, path: &Path, aside: &Path) -> Result<()> {
        let folder = tempfile::tempdir_in(path.parent().unwrap_or(path))?;
        let copy = folder.path().join("copy.duckdb");
        fs::copy(backup, &copy)
            .map_err(Error::from)
            .and_then(|_| seal(&copy))
            .doing(format!("read {}", backup.display()))?;
        for (from, to) in
            [(path.with_added_extension("wal"), aside.with_added_extension("wal")), (path.into(), aside.into())]
        {
            if from.exists() {
                fs::rename(from, to)?;
            }
        }
        Ok(fs::rename(copy, path)?)
    }
}

/// Checks a copy, and gives it an identity of its own, so that no index of the original is taken for its.
fn seal(copy: &Path) -> Result<String> {
    let connection = Connection::open_with_flags(copy, engine_config()?)?;
    let found = contents(&connection)?;
    renew_identity(&connection)?;
    connection.close().map_err(|(_, error)| error)?;
    Ok(found)
}
