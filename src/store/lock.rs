//! DuckDB lets one process open the store. This is how a process becomes that one, and how others
//! ask for a turn.

use std::fs::{File, TryLockError};
use std::os::unix::fs::FileExt;

use crate::error::{Doing, Result};
use crate::settings::Home;

/// The right to open the store. The system takes it back when its process dies.
pub struct Lock(File);

fn open(home: &Home, name: &str) -> Result<File> {
    Home::create(&home.data)?;
    let path = home.data.join(name);
    let opened = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(&path);
    opened
        .doing(format!("open {}", path.display()))
        .map_err(|error| error.hint("the home must be writable"))
}

impl Lock {
    pub fn try_take(home: &Home) -> Result<Option<Self>> {
        let file = open(home, "lock")?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause).doing("lock the store"),
        }
    }

    /// Tells an idle owner, for as long as the file is held, that someone is waiting.
    pub fn ask(home: &Home) -> Result<File> {
        let file = open(home, "waiting")?;
        file.lock_shared()?;
        Ok(file)
    }

    pub fn is_asked_for(home: &Home) -> bool {
        open(home, "waiting").is_ok_and(|file| file.try_lock().is_err())
    }

    /// Differs after each owner that changed anything, so that a console can notice without opening
    /// the store.
    pub fn news(home: &Home) -> Vec<u8> {
        std::fs::read(home.data.join("lock")).unwrap_or_default()
    }

    pub fn leave_news(&self, news: u64) {
        let _ = self.0.write_all_at(format!("{news:020}\n").as_bytes(), 0);
    }
}
