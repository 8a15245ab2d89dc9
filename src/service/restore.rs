//! Goes back to a backup.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::Lock;
use crate::engine::{Clock, Engine};
use crate::error::{Error, Result};
use crate::jobs::backups;
use crate::memory::{HOME_OWNER, Item, Operation, Status};
use crate::models::Models;
use crate::plan::Draft;
use crate::settings::Home;
use crate::store::Store;

#[derive(Serialize)]
pub struct Restored {
    pub from: PathBuf,
    pub previous: PathBuf,
    /// How many items had been forgotten or rejected since, and still are. `None` if the store could not be read.
    pub kept_out: Option<usize>,
}

pub fn restore(home: &Home, backup: Option<PathBuf>, models: Arc<Models>, clock: Clock) -> Result<Restored> {
    let from = backup.or_else(|| backups(home).pop()).ok_or_else(|| Error::failed("there is no backup to restore"))?;
    let _lock = Lock::try_take(home)?
        .ok_or_else(|| Error::failed("the store is in use").hint("stop the daemon and close the console first"))?;
    let open = || Engine::open(home, models.clone(), clock);
    let refused = open().and_then(|engine| engine.items(&engine.cards(|card| card.status(clock.now()).is_refused())));
    let previous = home.data.join(format!("before-restore-{}.duckdb", clock.now().as_millisecond()));
    Store::restore(&from, &home.store_file(), &previous)?;
    if home.index_folder().exists() {
        std::fs::remove_dir_all(home.index_folder())?;
    }
    let kept_out = refused.ok().map(|refused| refuse_again(&open()?, refused)).transpose()?;
    Ok(Restored { from, previous, kept_out })
}

/// What the person said no to after the backup was made must not come back with it.
fn refuse_again(engine: &Engine, refused: Vec<Item>) -> Result<usize> {
    let (writer, mut draft) = (engine.writer(), Draft::new(engine));
    for item in refused {
        let what = if item.status == Status::Forgotten { "forgotten" } else { "rejected" };
        match draft.find(item.id)?.filter(|older| older.created_at == item.created_at) {
            Some(older) if older.status.is_refused() => continue,
            Some(mut older) => {
                older.set_status(item.status, item.reason);
                draft.put(older, what)?
            }
            // Its message may be in the backup, unread, and would be proposed again.
            None => draft.put(
                Item { id: crate::memory::ItemId(0), replaces: Vec::new(), disputed_by: Vec::new(), ..item },
                what,
            )?,
        };
    }
    let mut operation = Operation::new(
        Some(&engine.team().member(HOME_OWNER, None)?),
        "backup restore",
        "to keep out what was refused since",
        draft.instant(),
    );
    draft.commit(&writer, &mut operation)?;
    Ok(operation.changes as usize)
}
