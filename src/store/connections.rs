//! The connections to the file. One writes; readers take their own from a pool. All can be closed
//! and opened again.

use std::path::{Path, PathBuf};

use duckdb::{Config, Connection};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard, RwLock};

use crate::error::{Error, Result};

const MOST_MEMORY: &str = "1GB";

pub struct Connections {
    pub path: PathBuf,
    writer: Mutex<Option<Connection>>,
    /// The first is never queried, so a new reader can be cloned from it during a write.
    readers: RwLock<Mutex<Vec<Connection>>>,
}

pub fn connect(path: &Path) -> Result<Connection> {
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(4));
    let config = Config::default()
        .enable_autoload_extension(false)?
        .max_memory(MOST_MEMORY)?
        .threads(threads as i64)?;
    Ok(Connection::open_with_flags(path, config)?)
}

fn closed() -> Error {
    Error::failed("it could not be opened again").hint("`dormouse doctor` says why")
}

impl Connections {
    pub fn open(path: &Path) -> Result<Self> {
        let writer = connect(path)?;
        let readers = RwLock::new(Mutex::new(vec![writer.try_clone()?]));
        Ok(Self {
            path: path.into(),
            writer: Mutex::new(Some(writer)),
            readers,
        })
    }

    pub fn writer(&self) -> Result<MappedMutexGuard<'_, Connection>> {
        MutexGuard::try_map(self.writer.lock(), Option::as_mut).map_err(|_| closed())
    }

    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let pool = self.readers.read();
        let connection = match &mut *pool.lock() {
            idle if idle.len() > 1 => idle.remove(idle.len() - 1),
            idle => idle.first().ok_or_else(closed)?.try_clone()?,
        };
        let result = work(&connection);
        pool.lock().push(connection);
        result
    }

    /// Runs `last` as the last writer, closes the file, runs `meanwhile`, and opens the file again.
    pub fn reopen(
        &self,
        last: impl FnOnce(Option<&Connection>) -> Result<()>,
        meanwhile: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let mut writer = self.writer.lock();
        last(writer.as_ref())?;
        let mut readers = self.readers.write();
        readers.get_mut().clear();
        *writer = None;
        let outcome = meanwhile();
        readers
            .get_mut()
            .push(writer.insert(connect(&self.path)?).try_clone()?);
        outcome
    }

    /// Makes DuckDB give up the blocks that it has cached, which it otherwise keeps up to its
    /// limit.
    pub fn shrink(&self) -> Result<()> {
        let writer = self.writer()?;
        writer.execute_batch("CHECKPOINT")?;
        // A query that ran under the lowered limit would fail.
        let Some(_no_readers) = self.readers.try_write() else {
            return Ok(());
        };
        // It refuses a limit below what it cannot give up, but only after giving up the rest.
        let _ = writer.execute_batch("SET max_memory = '0B'");
        Ok(writer.execute_batch(&format!("SET max_memory = '{MOST_MEMORY}'"))?)
    }
}
