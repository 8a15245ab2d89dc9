//! Goes back to a backup, without bringing back what was purged, refused or revoked since.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::Lock;
use super::refusals::refuse_again;
use crate::engine::{Clock, Engine, ledger};
use crate::error::{Error, Result};
use crate::memory::{HOME_OWNER, LedgerLine, Notice, Operation, User};
use crate::models::Models;
use crate::models::manifest::Manifest;
use crate::settings::{Home, Settings};
use crate::store::{Store, workshop};

#[derive(Serialize)]
pub struct Restored {
    pub from: PathBuf,
    pub previous: PathBuf,
    /// How many items had been forgotten or rejected since, and still are.
    pub kept_out: usize,
    /// The replaced store could not say which had been revoked since, so all are.
    pub tokens_revoked: usize,
}

pub fn restore(home: &Home, backup: Option<PathBuf>, models: Arc<Models>, clock: Clock) -> Result<Restored> {
    let none = || Error::failed("there is no backup to restore").hint("name a file, or `dormouse ingest` an export");
    let from = backup.or_else(|| home.backups().pop()).ok_or_else(none)?;
    let _lock = Lock::try_take(home)?
        .ok_or_else(|| Error::failed("the store is in use").hint("stop the daemon and close the console first"))?;
    // Wrong settings would make a sound store pass for a damaged one.
    Settings::load(home)?;
    let open = |home: &Home| Engine::open(home, models.clone(), clock);
    // A store that was never used, as on a new machine, knows nothing that the backup does not.
    let present = home.store_file().exists().then(|| open(home)).and_then(Result::ok);
    let present = present.filter(|engine| engine.latest().operation > 0 && engine.store.patches().is_ok());
    let (ledger, mut tokens_revoked) = (ledger::read(home)?, 0);

    // It is all done in a home of its own, so that a crash leaves either the old store or the finished one.
    let folder = workshop(&home.store_file())?;
    let staging = Home { data: folder.path().into(), ..home.clone() };
    let store = Store::from_backup(&from, &staging.store_file())?;
    let mut team = store.team()?;
    match &present {
        Some(present) => {
            let now = present.team();
            // Someone who is only in the backup keeps their name, so that no newcomer gets their memory.
            let older = team.users.into_iter().filter(|user| now.users.iter().all(|known| known.name != user.name));
            let older: Vec<_> = older.map(|user| User { removed: true, ..user }).collect();
            team = (*now).clone();
            team.users.extend(older);
            store.set_patches(&present.store.patches()?, None)?;
            store.add_unclean_copies(&present.store.unclean_copies()?)?;
        }
        None => tokens_revoked = std::mem::take(&mut team.tokens).len(),
    }
    let reason = format!("of {}", from.file_name().unwrap_or_default().display());
    let operation = Operation::new(None, "backup restore", reason, clock.now());
    let (id, person) = (store.latest()?.operation + 1, Some(HOME_OWNER.into()));
    store.set_team(&team, &Operation { id, person, notice: Some(Notice::Admins), ..operation })?;
    // No id that was in use since is to name another item.
    let mut highest = present.as_ref().map_or(0, |present| present.new_id().0 - 1);
    for line in &ledger {
        match line {
            LedgerLine::Erased(erasure) => store.erase(erasure, &Manifest::search_names())?,
            LedgerLine::Status { item, .. } => highest = highest.max(item.0.0),
        }
    }
    store.reserve_ids(highest)?;
    drop(store);
    let kept_out = refuse_again(&open(&staging)?, present.as_ref(), &ledger)?;
    drop(present);
    ledger::append(home, &ledger::read(&staging)?)?;

    if home.index_folder().exists() {
        std::fs::remove_dir_all(home.index_folder())?;
    }
    let previous = home.data.join(format!("before-restore-{}.duckdb", Timestamp::now().as_millisecond()));
    Store::replace(&home.store_file(), &staging.store_file(), &previous)?;
    Ok(Restored { from, previous, kept_out, tokens_revoked })
}
