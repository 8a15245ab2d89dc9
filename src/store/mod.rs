//! The DuckDB file, and the only SQL. One connection writes; readers take their own from a pool.

mod backup;
mod lines;
mod log;
mod messages;
mod revisions;
mod runs;
mod team;
mod usage;
mod vectors;

use std::collections::HashSet;
use std::fmt::Display;
use std::path::Path;

use duckdb::{Config, Connection, OptionalExt, Params, Row, params};
use jiff::Timestamp;
use parking_lot::Mutex;

pub use self::lines::LineChanges;
pub use self::messages::Unread;
pub use self::revisions::{Commit, Wording};
pub use self::usage::Use;
pub use self::vectors::vector_key;
use crate::error::{Doing, Error, Result};

/// The steps from an empty file to the current format, which is their number.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];

/// Above this many keys, one scan is faster than a lookup of each.
const MOST_LOOKUPS: usize = 1000;

const MOST_MEMORY: &str = "1GB";

pub struct Store {
    writer: Mutex<Connection>,
    /// Never queried, so a new reader can be cloned from it during a write.
    spare: Mutex<Connection>,
    readers: Mutex<Vec<Connection>>,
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

fn engine_config() -> Result<Config> {
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(4));
    Ok(Config::default().enable_autoload_extension(false)?.max_memory(MOST_MEMORY)?.threads(threads as i64)?)
}

impl Store {
    /// The caller must hold the home's lock.
    pub fn open(path: &Path) -> Result<Self> {
        let opened = || -> Result<Self> {
            if !path.exists() {
                create(path)?;
            }
            let connection = Connection::open_with_flags(path, engine_config()?)?;
            let spare = Mutex::new(connection.try_clone()?);
            Ok(Self { writer: Mutex::new(connection), spare, readers: Mutex::default(), identity: 0 })
        };
        let damaged = |error: Error| {
            error.hint("check the disk's space and permissions; if the file is damaged, run `dormouse backup restore`")
        };
        let mut store = opened().doing(format!("open the store {}", path.display())).map_err(damaged)?;
        let number = |name| -> Result<u64> { Ok(store.setting(name)?.unwrap_or_default().parse()?) };
        let (format, identity) = (|| Ok((number("format")?, number("identity")?)))()
            .map_err(|_: Error| damaged(Error::failed(format!("{} is not a Dormouse store", path.display()))))?;
        if format as usize > MIGRATIONS.len() {
            let message = format!("the store has format {format}, and this version reads up to {}", MIGRATIONS.len());
            return Err(Error::failed(message).hint("upgrade Dormouse; the store has not been changed"));
        }
        if (format as usize) < MIGRATIONS.len() {
            store.back_up(&path.with_extension(format!("format-{format}.duckdb")))?;
            migrate(store.writer.get_mut(), format as usize)?;
        }
        store.identity = identity;
        Ok(store)
    }

    pub fn setting(&self, name: &str) -> Result<Option<String>> {
        let sql = "SELECT value FROM settings WHERE name = ?";
        self.read(|connection| Ok(connection.query_row(sql, [name], |row| row.get(0)).optional()?))
    }

    pub fn set_setting(&self, name: &str, value: &str) -> Result<()> {
        self.write(|connection| set_setting(connection, name, value))
    }

    /// Makes DuckDB give up the blocks that it has cached, which it otherwise keeps up to its limit.
    pub fn shrink(&self) -> Result<()> {
        let writer = self.writer.lock();
        writer.execute_batch("CHECKPOINT")?;
        // It refuses a limit below what it cannot give up, but only after giving up the rest.
        let _ = writer.execute_batch("SET max_memory = '0B'");
        Ok(writer.execute_batch(&format!("SET max_memory = '{MOST_MEMORY}'"))?)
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
        let idle = self.readers.lock().pop();
        let connection = idle.map_or_else(|| self.spare.lock().try_clone(), Ok)?;
        let result = work(&connection);
        self.readers.lock().push(connection);
        result.doing("read the store")
    }

    /// Runs `work` in one transaction, which is on disk when this returns.
    fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let committed = || -> Result<T> {
            let mut writer = self.writer.lock();
            let transaction = writer.transaction()?;
            let result = work(&transaction)?;
            transaction.commit()?;
            Ok(result)
        };
        committed()
            .doing("write to the store")
            .map_err(|error| error.hint("nothing was changed; check the disk's space"))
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
        let (Some(first), Some(last)) = (keys.iter().min(), keys.iter().max()) else { return Ok(Vec::new()) };
        if keys.len() <= MOST_LOOKUPS {
            return self.rows(&format!("{select} WHERE key IN ({})", listed(keys)), [], read);
        }
        let (wanted, mut found) = (keys.iter().collect::<HashSet<_>>(), Vec::new());
        self.each(&format!("{select} WHERE key BETWEEN ? AND ?"), [first, last], |row| {
            if wanted.contains(&row.get::<_, u64>(0)?) {
                found.push(read(row)?);
            }
            Ok(())
        })?;
        Ok(found)
    }
}

/// Builds the store beside its place and renames it, so that a crash never leaves half a schema.
fn create(path: &Path) -> Result<()> {
    let folder = tempfile::tempdir_in(path.parent().unwrap_or(path))?;
    let unfinished = folder.path().join("new.duckdb");
    let mut connection = Connection::open_with_flags(&unfinished, engine_config()?)?;
    migrate(&mut connection, 0)?;
    renew_identity(&connection)?;
    connection.close().map_err(|(_, error)| error)?;
    Ok(std::fs::rename(unfinished, path)?)
}

fn migrate(connection: &mut Connection, from: usize) -> Result<()> {
    let transaction = connection.transaction()?;
    MIGRATIONS[from..].iter().try_for_each(|step| transaction.execute_batch(step))?;
    set_setting(&transaction, "format", &MIGRATIONS.len().to_string())?;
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
