//! The DuckDB file, and the only SQL. A `Store` can only read. Writing takes the `WritableStore`,
//! which the engine keeps to itself.

mod backup;
mod commit;
mod connections;
mod conversations;
mod erasing;
mod format_1;
pub mod ledger;
mod lines;
mod lock;
mod log;
mod messages;
mod parts;
mod projects;
mod revisions;
mod runs;
mod stamps;
mod team;
mod tombstones;
mod usage;
mod values;
mod vectors;

use std::ops::Deref;
use std::path::Path;

use duckdb::{Connection, OptionalExt, Params, params};

pub use self::backup::{sweep, workshop};
pub use self::commit::Commit;
use self::connections::Connections;
pub use self::conversations::MessageFilter;
pub use self::erasing::Doomed;
pub use self::lines::LineChanges;
pub use self::lock::Lock;
pub use self::messages::{NewMessages, Unread};
pub use self::revisions::StoredWording;
pub use self::usage::Use;
use self::values::{Columns, listed};
pub use self::vectors::vector_key;
use crate::error::{Doing, Error, Result};

const FORMAT: u64 = 2;
/// The most keys in one statement. DuckDB scans the whole table for a much longer list.
const MOST_LOOKUPS: usize = 1000;

pub struct Store {
    connections: Connections,
    /// Tells this store's index files from another's.
    pub identity: u64,
}

pub struct WritableStore(Store);

impl Deref for WritableStore {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.0
    }
}

/// The highest numbers in use.
#[derive(Clone, Copy, Debug, Default)]
pub struct Latest {
    pub revision: u64,
    pub wording: u64,
    pub operation: u64,
    pub message: u64,
}

impl WritableStore {
    /// Creates it if need be. One of format 1 is migrated, and stays beside it as it was.
    /// The caller must hold the home's lock.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.exists() {
            build(path, |_| Ok(()))
                .doing(format!("create {}", path.display()))
                .map_err(damaged)?;
        }
        Self::open_migrating(path, Some(&path.with_extension("format-1.duckdb")))
    }

    /// Opens a backup or another copy. One of format 1 is migrated in its place.
    pub fn open_copy(path: &Path) -> Result<Self> {
        Self::open_migrating(path, None)
    }

    fn open_migrating(path: &Path, keep_old_at: Option<&Path>) -> Result<Self> {
        let (store, format) = Store::open_any(path)?;
        if format == FORMAT {
            return Ok(Self(store));
        }
        format_1::migrate(store, keep_old_at)
            .doing(format!("upgrade {}", path.display()))
            .map_err(|error| error.hint("it has not been changed; make room for a second copy, or run `dormouse backup restore`"))?;
        Ok(Self(Store::open_any(path)?.0))
    }

    pub fn reopen(&self) -> Result<()> {
        self.connections.reopen(|_| Ok(()), || Ok(()))
    }

    pub fn shrink(&self) -> Result<()> {
        self.connections.shrink()
    }

    pub fn set_setting(&self, name: &str, value: &str) -> Result<()> {
        self.write(|connection| set_setting(connection, name, value))
    }

    /// Runs `work` in one transaction, which is on disk when this returns.
    fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let committed = || -> Result<T> {
            let mut writer = self.connections.writer()?;
            let transaction = writer.transaction()?;
            let result = work(&transaction)?;
            transaction.commit()?;
            Ok(result)
        };
        committed().doing("write to the store").map_err(|error| {
            error.hint("nothing that was stored is lost; check the disk's space, and try again")
        })
    }
}

impl Store {
    /// Returns it with its format.
    fn open_any(path: &Path) -> Result<(Self, u64)> {
        let connections = Connections::open(path)
            .doing(format!("open the store {}", path.display()))
            .map_err(damaged)?;
        let store = Self {
            connections,
            identity: 0,
        };
        let number = |name| store.setting(name).ok()??.parse::<u64>().ok();
        let Some((format, identity)) = number("format").zip(number("identity")) else {
            return Err(damaged(Error::failed(format!(
                "{} is damaged, or no Dormouse store",
                path.display()
            ))));
        };
        if format > FORMAT {
            let message =
                format!("the store has format {format}, and this version reads up to {FORMAT}");
            return Err(
                Error::failed(message).hint("upgrade Dormouse; the store has not been changed")
            );
        }
        Ok((Self { identity, ..store }, format))
    }

    pub fn is_usable(&self) -> bool {
        self.read(|connection| Ok(connection.execute_batch("SELECT 1")?))
            .is_ok()
    }

    pub fn setting(&self, name: &str) -> Result<Option<String>> {
        let sql = "SELECT value FROM settings WHERE name = ?";
        self.read(|connection| {
            Ok(connection
                .query_row(sql, [name], |row| row.get(0))
                .optional()?)
        })
    }

    /// A setting that holds JSON, or its default.
    fn document<T: serde::de::DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        match self.setting(name)? {
            Some(json) => Ok(serde_json::from_str(&json)?),
            None => Ok(T::default()),
        }
    }

    pub fn latest(&self) -> Result<Latest> {
        let sql = "SELECT (SELECT max(key) FROM revisions), (SELECT max(key) FROM wordings),
            (SELECT max(id) FROM operations), (SELECT max(key) FROM messages)";
        let found = self.rows(sql, [], |row| {
            let mut number = || row.get::<Option<u64>>().map(Option::unwrap_or_default);
            Ok(Latest {
                revision: number()?,
                wording: number()?,
                operation: number()?,
                message: number()?,
            })
        })?;
        Ok(found[0])
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let hinted = |error: Error| {
            if error.hint.is_some() {
                error
            } else {
                damaged(error)
            }
        };
        self.connections
            .read(work)
            .doing("read the store")
            .map_err(hinted)
    }

    fn each(
        &self,
        sql: &str,
        values: impl Params,
        mut visit: impl FnMut(&mut Columns) -> Result<()>,
    ) -> Result<()> {
        self.read(|connection| {
            let mut statement = connection.prepare(sql)?;
            let mut rows = statement.query(values)?;
            while let Some(row) = rows.next()? {
                visit(&mut Columns::of(row))?;
            }
            Ok(())
        })
    }

    fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl Fn(&mut Columns) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut found = Vec::new();
        self.each(sql, values, |row| read(row).map(|value| found.push(value)))?;
        Ok(found)
    }

    /// The rows with these keys, in any order. `select` names the table, and has `key` as its first
    /// column. `read` starts at that column.
    fn by_key<T>(
        &self,
        select: &str,
        keys: &[u64],
        read: impl Fn(&mut Columns) -> Result<T>,
    ) -> Result<Vec<T>> {
        // Keys that lie close together are scanned and the rest looked up, so no stray key makes it
        // read the table.
        const WIDEST_GAP: u64 = 32;
        const SHORTEST_SCAN: usize = 200;
        let mut keys = keys.to_vec();
        let mut scattered = Vec::new();
        let mut found = Vec::new();
        keys.sort_unstable();
        keys.dedup();
        for run in keys.chunk_by(|a, b| b - a <= WIDEST_GAP) {
            if run.len() < SHORTEST_SCAN {
                scattered.extend_from_slice(run);
                continue;
            }
            self.each(
                &format!("{select} WHERE key BETWEEN ? AND ?"),
                [run[0], run[run.len() - 1]],
                |row| {
                    if run.binary_search(&row.first()?).is_ok() {
                        found.push(read(row)?);
                    }
                    Ok(())
                },
            )?;
        }
        for keys in scattered.chunks(MOST_LOOKUPS) {
            found.extend(self.rows(
                &format!("{select} WHERE key IN ({})", listed(keys.iter().copied())),
                [],
                &read,
            )?);
        }
        Ok(found)
    }

    /// The rows that `select` gives where a column without an index has one of these numbers.
    fn where_in<T>(
        &self,
        select: &str,
        column: &str,
        numbers: &[u64],
        read: impl Fn(&mut Columns) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut numbers = numbers.to_vec();
        numbers.sort_unstable();
        numbers.dedup();
        let mut found = Vec::new();
        for some in numbers.chunks(MOST_LOOKUPS) {
            // The bounds let DuckDB skip the parts of the table that lie outside them.
            let bounds = [some[0], some[some.len() - 1]];
            let sql = format!(
                "{select} WHERE {column} BETWEEN ? AND ? AND {column} IN ({})",
                listed(some.iter().copied())
            );
            found.extend(self.rows(&sql, bounds, &read)?);
        }
        Ok(found)
    }
}

fn damaged(error: Error) -> Error {
    error.hint("check the disk's space and permissions; if the file is damaged, run `dormouse backup restore`")
}

/// Builds a store beside its place and renames it, so that a crash never leaves half of one.
fn build(path: &Path, fill: impl FnOnce(&WritableStore) -> Result<()>) -> Result<()> {
    let folder = backup::workshop(path)?;
    let unfinished = folder.path().join("new.duckdb");
    let store = WritableStore(Store {
        connections: Connections::open(&unfinished)?,
        identity: 0,
    });
    store.write(|connection| {
        connection.execute_batch(include_str!("schema.sql"))?;
        set_setting(connection, "format", &FORMAT.to_string())?;
        renew_identity(connection)
    })?;
    fill(&store)?;
    store.connections.writer()?.execute_batch("CHECKPOINT")?;
    drop(store);
    backup::put_in_place(&unfinished, path)
}

fn renew_identity(connection: &Connection) -> Result<()> {
    set_setting(connection, "identity", &fastrand::u64(..).to_string())
}

fn set_setting(connection: &Connection, name: &str, value: &str) -> Result<()> {
    connection.execute(
        "INSERT OR REPLACE INTO settings VALUES (?, ?)",
        params![name, value],
    )?;
    Ok(())
}

/// Appends rows and flushes them, since an appender that is only dropped loses its errors.
fn append<T>(
    connection: &Connection,
    table: &str,
    rows: impl IntoIterator<Item = T>,
    mut add: impl FnMut(&mut duckdb::Appender, T) -> duckdb::Result<()>,
) -> Result<()> {
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_some() {
        let mut appender = connection.appender(table)?;
        rows.try_for_each(|row| add(&mut appender, row))?;
        appender.flush()?;
    }
    Ok(())
}

fn delete_where(connection: &Connection, table: &str, column: &str, numbers: &[u64]) -> Result<()> {
    for some in numbers.chunks(MOST_LOOKUPS) {
        connection.execute_batch(&format!(
            "DELETE FROM {table} WHERE {column} IN ({})",
            listed(some.iter().copied())
        ))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_found_by_their_keys_however_those_are_spread() {
        let folder = tempfile::tempdir().unwrap();
        let store = WritableStore::open(&folder.path().join("store.duckdb")).unwrap();
        let runs = proptest::collection::vec((0..60_000u64, 1..50usize, 0..600usize), 0..5);
        crate::testing::check(runs, |runs| {
            let mut keys: Vec<_> = runs
                .into_iter()
                .flat_map(|(first, step, count)| (first..).step_by(step).take(count))
                .collect();
            let select = "SELECT key FROM range(50000) AS numbers(key)";
            let mut found: Vec<u64> = store.by_key(select, &keys, |row| row.get()).unwrap();
            keys.retain(|&key| key < 50_000);
            keys.sort_unstable();
            keys.dedup();
            found.sort_unstable();
            assert_eq!(found, keys);
        });
    }
}
