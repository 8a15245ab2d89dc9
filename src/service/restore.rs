//! Goes back to a backup, without bringing back what was purged, refused or revoked since.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::Lock;
use crate::engine::{Clock, Engine, ledger};
use crate::error::{Error, Result};
use crate::memory::{Erasure, HOME_OWNER, Item, ItemId, LedgerLine, Notice, Operation, Origin, Status, User};
use crate::models::Models;
use crate::models::manifest::Manifest;
use crate::plan::Draft;
use crate::settings::Home;
use crate::store::Store;

#[derive(Serialize)]
pub struct Restored {
    pub from: PathBuf,
    pub previous: PathBuf,
    /// How many items had been forgotten or rejected since, and still are.
    pub kept_out: usize,
    /// The replaced store could not say which had been revoked since, so all are.
    pub tokens_revoked: usize,
}

/// The items that the ledger leaves refused: their status, since when, and the tombstone of their words.
fn refusals(ledger: &[LedgerLine]) -> HashMap<Origin, (Status, Timestamp, u64)> {
    let mut refused = HashMap::new();
    for line in ledger {
        if let &LedgerLine::Status { item, status, at, tombstone } = line {
            refused.insert(item, (status, at, tombstone));
        }
    }
    refused.retain(|_, (status, ..)| status.is_refused());
    refused
}

pub fn restore(home: &Home, backup: Option<PathBuf>, models: Arc<Models>, clock: Clock) -> Result<Restored> {
    let none = || Error::failed("there is no backup to restore").hint("name a file, or `dormouse ingest` an export");
    let from = backup.or_else(|| home.backups().pop()).ok_or_else(none)?;
    let _lock = Lock::try_take(home)?
        .ok_or_else(|| Error::failed("the store is in use").hint("stop the daemon and close the console first"))?;
    let open = || Engine::open(home, models.clone(), clock);
    let read_present = |engine: Engine| {
        let refused = engine.items(&engine.cards(|card| card.status(clock.now()).is_refused()));
        Some((refused.ok(), engine.team(), engine.store.patches().ok()?))
    };
    // A store that was never used, as on a new machine, knows nothing that the backup does not.
    let present = home.store_file().exists().then(open).and_then(Result::ok);
    let present = present.filter(|engine| engine.latest().operation > 0).and_then(read_present);
    let (ledger, mut tokens_revoked) = (ledger::read(home)?, 0);

    let previous = home.data.join(format!("before-restore-{}.duckdb", Timestamp::now().as_millisecond()));
    Store::restore(&from, &home.store_file(), &previous, |store| {
        let noted = || -> Result<Operation> {
            let name = from.file_name().unwrap_or_default().display();
            let operation = Operation::new(None, "backup restore", format!("of {name}"), clock.now());
            let (id, person) = (store.latest()?.operation + 1, Some(HOME_OWNER.into()));
            Ok(Operation { id, person, notice: Some(Notice::Admins), ..operation })
        };
        let mut team = store.team()?;
        match &present {
            Some((_, now, patches)) => {
                // Someone who is only in the backup keeps their name, so that no newcomer gets their memory.
                let older = team.users.into_iter().filter(|user| now.users.iter().all(|known| known.name != user.name));
                let older: Vec<_> = older.map(|user| User { removed: true, ..user }).collect();
                team = (**now).clone();
                team.users.extend(older);
                store.set_patches(patches, None)?;
            }
            None => tokens_revoked = std::mem::take(&mut team.tokens).len(),
        }
        store.set_team(&team, &noted()?)?;
        let erasures =
            ledger.iter().filter_map(|line| if let LedgerLine::Erased(erasure) = line { Some(erasure) } else { None });
        erasures.into_iter().try_for_each(|erasure| store.erase(erasure, &Manifest::search_names(), false))
    })?;
    if home.index_folder().exists() {
        std::fs::remove_dir_all(home.index_folder())?;
    }
    let kept_out = refuse_again(&open()?, present.and_then(|(refused, ..)| refused), &ledger)?;
    Ok(Restored { from, previous, kept_out, tokens_revoked })
}

/// What the person said no to after the backup was made must not come back with it.
/// `known` are those items whole, if the replaced store could be read.
fn refuse_again(engine: &Engine, known: Option<Vec<Item>>, ledger: &[LedgerLine]) -> Result<usize> {
    let (writer, mut draft) = (engine.writer(), Draft::new(engine));
    let refused: Vec<_> = match known {
        Some(items) => items.into_iter().map(|item| (item.origin(), item.status, Ok(item))).collect(),
        None => refusals(ledger)
            .into_iter()
            .map(|(origin, (status, at, words))| (origin, status, Err((at, words))))
            .collect(),
    };
    let mut erasure = Erasure::default();
    for (origin, status, whole) in refused {
        match (draft.find(origin.0)?.filter(|older| older.origin() == origin), whole) {
            (Some(older), _) if older.status.is_refused() => {}
            (Some(mut older), _) => {
                older.pinned = false;
                older.set_status(status, format!("{status} after the backup was made"));
                draft.put(older, status.name())?;
            }
            // Its message may be in the backup, unread, and would be proposed again.
            (None, Ok(mut item)) => {
                item.renumber(|_| None::<ItemId>);
                draft.put(item, status.name())?;
            }
            (None, Err((at, words))) => {
                erasure.at = erasure.at.max(at);
                erasure.tombstones.extend([words, origin.tombstone()]);
            }
        }
    }
    let mut operation = Operation::new(None, "backup restore", "to keep out what was refused since", draft.instant());
    draft.commit(&writer, &mut operation)?;
    engine.store.erase(&erasure, &[], false)?;
    Ok(operation.changes as usize + erasure.tombstones.len() / 2)
}
