//! The DuckDB file, and the only SQL.

mod backup;
mod connections;
mod erasing;
mod lines;
mod log;
mod messages;
mod revisions;
mod runs;
mod team;
mod usage;
mod vectors;

use std::fmt::Display;
use std::path::Path;

use duckdb::{Connection, OptionalExt, Params, Row, params};
use jiff::Timestamp;

pub use self::backup::{sweep, workshop};
use self::connections::{Connections, connect};
pub use self::lines::LineChanges;
pub use self::messages::Unread;
pub use self::revisions::{Commit, Wording};
pub use self::usage::Use;
pub use self::vectors::vector_key;
use crate::error::{Doing, Error, Result};

/// The steps from an empty file to the current format, which is their number.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];

/// The most keys in one statement. DuckDB scans the whole table for a much longer list.
const MOST_LOOKUPS: usize = 1000;

pub struct Store {
    connections: Connections,
    /// Tells this store's index files from another's.
    pub identity: u64,
}

/// The highest numbers in use.
#[derive(Clone, Copy, Debug, Default)]
pub struct Latest {
    pub revision: u64,
    pub wording: u64,
    pub operation: u64,
    pub message: u64,
}

impl Store {
    /// Creates or migrates it if need be. The caller must hold the home's lock.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.exists() {
            create(path).doing(format!("create {}", path.display())).map_err(damaged)?;
        }
        Self::open_as(path, MIGRATIONS)
    }

    fn open_as(path: &Path, steps: &[&str]) -> Result<Self> {
        let (store, format) = Self::open_any(path, steps)?;
        if format < steps.len() {
            store.copy(&path.with_extension(format!("format-{format}.duckdb")), |_| Ok(()))?;
            migrate(&mut *store.connections.writer()?, steps, format).doing("upgrade the store")?;
        }
        Ok(store)
    }

    /// For a copy, which must keep its format.
    pub fn open_unchanged(path: &Path) -> Result<Self> {
        let (store, format) = Self::open_any(path, MIGRATIONS)?;
        if format == MIGRATIONS.len() {
            Ok(store)
        } else {
            Err(Error::failed(format!("it has the older format {format}")))
        }
    }

    fn open_any(path: &Path, steps: &[&str]) -> Result<(Self, usize)> {
        let connections =
            Connections::open(path).doing(format!("open the store {}", path.display())).map_err(damaged)?;
        let store = Self { connections, identity: 0 };
        let number = |name| -> Result<u64> { Ok(store.setting(name)?.unwrap_or_default().parse()?) };
        let (format, identity) = (|| Ok((number("format")? as usize, number("identity")?)))().map_err(|_: Error| {
            damaged(Error::failed(format!("{} is damaged, or no Dormouse store", path.display())))
        })?;
        if format > steps.len() {
            let message = format!("the store has format {format}, and this version reads up to {}", steps.len());
            return Err(Error::failed(message).hint("upgrade Dormouse; the store has not been changed"));
        }
        Ok((Self { identity, ..store }, format))
    }

    pub fn is_usable(&self) -> bool {
        self.read(|connection| Ok(connection.execute_batch("SELECT 1")?)).is_ok()
    }

    pub fn reopen(&self) -> Result<()> {
        self.connections.reopen(|_| Ok(()), || Ok(()))
    }

    pub fn shrink(&self) -> Result<()> {
        self.connections.shrink()
    }

    pub fn setting(&self, name: &str) -> Result<Option<String>> {
        let sql = "SELECT value FROM settings WHERE name = ?";
        self.read(|connection| Ok(connection.query_row(sql, [name], |row| row.get(0)).optional()?))
    }

    pub fn set_setting(&self, name: &str, value: &str) -> Result<()> {
        self.write(|connection| set_setting(connection, name, value))
    }

    pub fn latest(&self) -> Result<Latest> {
        let sql = "SELECT (SELECT max(key) FROM revisions), (SELECT max(key) FROM wordings),
            (SELECT max(id) FROM operations), (SELECT max(key) FROM messages)";
        let found = self.rows(sql, [], |row| {
            let number = |column| Ok::<_, Error>(row.get::<_, Option<u64>>(column)?.unwrap_or(0));
            Ok(Latest { revision: number(0)?, wording: number(1)?, operation: number(2)?, message: number(3)? })
        })?;
        Ok(found[0])
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let hinted = |error: Error| if error.hint.is_some() { error } else { damaged(error) };
        self.connections.read(work).doing("read the store").map_err(hinted)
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
        committed()
            .doing("write to the store")
            .map_err(|error| error.hint("nothing that was stored is lost; check the disk's space, and try again"))
    }

    fn each(&self, sql: &str, values: impl Params, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        self.read(|connection| {
            let mut statement = connection.prepare(sql)?;
            let mut rows = statement.query(values)?;
            while let Some(row) = rows.next()? {
                visit(row)?;
            }
            Ok(())
        })
    }

    fn rows<T>(&self, sql: &str, values: impl Params, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
        let mut found = Vec::new();
        self.each(sql, values, |row| read(row).map(|value| found.push(value)))?;
        Ok(found)
    }

    /// The rows with these keys, in any order. `select` names the table, and has `key` as its first column.
    fn by_key<T>(&self, select: &str, keys: &[u64], read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
        // Keys that lie close together are scanned and the rest looked up, so no stray key makes it read the table.
        const WIDEST_GAP: u64 = 32;
        const SHORTEST_SCAN: usize = 200;
        let (mut keys, mut scattered, mut found) = (keys.to_vec(), Vec::new(), Vec::new());
        keys.sort_unstable();
        keys.dedup();
        for run in keys.chunk_by(|a, b| b - a <= WIDEST_GAP) {
            if run.len() < SHORTEST_SCAN {
                scattered.extend_from_slice(run);
                continue;
            }
            self.each(&format!("{select} WHERE key BETWEEN ? AND ?"), [run[0], run[run.len() - 1]], |row| {
                found.extend(run.binary_search(&row.get(0)?).is_ok().then(|| read(row)).transpose()?);
                Ok(())
            })?;
        }
        for keys in scattered.chunks(MOST_LOOKUPS) {
            found.extend(self.rows(&format!("{select} WHERE key IN ({})", listed(keys)), [], &read)?);
        }
        Ok(found)
    }
}

fn damaged(error: Error) -> Error {
    error.hint("check the disk's space and permissions; if the file is damaged, run `dormouse backup restore`")
}

/// Builds the store beside its place and renames it, so that a crash never leaves half a schema.
fn create(path: &Path) -> Result<()> {
    let folder = backup::workshop(path)?;
    let unfinished = folder.path().join("new.duckdb");
    let mut connection = connect(&unfinished)?;
    migrate(&mut connection, MIGRATIONS, 0)?;
    renew_identity(&connection)?;
    connection.execute_batch("CHECKPOINT")?;
    drop(connection);
    backup::put_in_place(&unfinished, path)
}

fn migrate(connection: &mut Connection, steps: &[&str], from: usize) -> Result<()> {
    let transaction = connection.transaction()?;
    steps[from..].iter().try_for_each(|step| transaction.execute_batch(step))?;
    set_setting(&transaction, "format", &steps.len().to_string())?;
    transaction.commit()?;
    Ok(connection.execute_batch("CHECKPOINT")?)
}

fn renew_identity(connection: &Connection) -> Result<()> {
    set_setting(connection, "identity", &fastrand::u64(..).to_string())
}

fn set_setting(connection: &Connection, name: &str, value: &str) -> Result<()> {
    connection.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", params![name, value])?;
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

/// Numbers as an SQL list. Text is always bound, never spliced.
fn listed<N: Into<i128> + Display>(numbers: &[N]) -> String {
    numbers.iter().map(N::to_string).collect::<Vec<_>>().join(",")
}

fn instant(row: &Row, column: usize) -> Result<Timestamp> {
    Ok(Timestamp::from_microsecond(row.get(column)?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_found_by_their_keys_however_those_are_spread() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&folder.path().join("store.duckdb")).unwrap();
        let runs = proptest::collection::vec((0..60_000u64, 1..50usize, 0..600usize), 0..5);
        crate::testing::check(runs, |runs| {
            let mut keys: Vec<_> =
                runs.into_iter().flat_map(|(first, step, count)| (first..).step_by(step).take(count)).collect();
            let select = "SELECT key FROM range(50000) AS numbers(key)";
            let mut found: Vec<u64> = store.by_key(select, &keys, |row| Ok(row.get(0)?)).unwrap();
            keys.retain(|&key| key < 50_000);
            keys.sort_unstable();
            keys.dedup();
            found.sort_unstable();
            assert_eq!(found, keys);
        });
    }

    #[test]
    fn a_migration_backs_up_first_and_one_that_fails_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("store.duckdb");
        Store::open(&path).unwrap().set_setting("kept", "yes").unwrap();
        let with =
            |step| Store::open_as(&path, &[MIGRATIONS, &["DELETE FROM settings WHERE name = 'kept'", step]].concat());
        assert!(with("nonsense").is_err());
        assert_eq!(Store::open(&path).unwrap().setting("kept").unwrap().as_deref(), Some("yes"));

        assert_eq!(with("CREATE TABLE later (number BIGINT)").unwrap().setting("kept").unwrap(), None);
        let before =
            Store::open_unchanged(&path.with_extension(format!("format-{}.duckdb", MIGRATIONS.len()))).unwrap();
        assert_eq!(before.setting("kept").unwrap().as_deref(), Some("yes"));
        assert!(Store::open(&path).err().unwrap().to_string().contains("upgrade Dormouse"));
    }
}
