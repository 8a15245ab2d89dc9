//! Goes back to a backup, without bringing back what was purged, refused or revoked since.

use std::collections::{HashMap, HashSet};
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
    // Wrong settings would make a sound store pass for a damaged one.
    Settings::load(home)?;
    let open = |home: &Home| Engine::open(home, models.clone(), clock);
    let read_present = |engine: Engine| {
        let refused = engine.items(&engine.cards(|card| card.status(clock.now()).is_refused()));
        Some((refused.ok(), engine.team(), engine.store.patches().ok()?))
    };
    // A store that was never used, as on a new machine, knows nothing that the backup does not.
    let present = home.store_file().exists().then(|| open(home)).and_then(Result::ok);
    let present = present.filter(|engine| engine.latest().operation > 0).and_then(read_present);
    let (ledger, mut tokens_revoked) = (ledger::read(home)?, 0);

    // It is all done in a home of its own, so that a crash leaves either the old store or the finished one.
    let folder = workshop(&home.store_file())?;
    let staging = Home { data: folder.path().into(), ..home.clone() };
    let store = Store::from_backup(&from, &staging.store_file())?;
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
    let reason = format!("of {}", from.file_name().unwrap_or_default().display());
    let operation = Operation::new(None, "backup restore", reason, clock.now());
    let (id, person) = (store.latest()?.operation + 1, Some(HOME_OWNER.into()));
    store.set_team(&team, &Operation { id, person, notice: Some(Notice::Admins), ..operation })?;
    for line in &ledger {
        if let LedgerLine::Erased(erasure) = line {
            store.erase(erasure, &Manifest::search_names())?;
        }
    }
    drop(store);
    let known = present.and_then(|(refused, ..)| refused).unwrap_or_default();
    let kept_out = refuse_again(&open(&staging)?, known, &ledger)?;
    ledger::append(home, &ledger::read(&staging)?)?;

    if home.index_folder().exists() {
        std::fs::remove_dir_all(home.index_folder())?;
    }
    let previous = home.data.join(format!("before-restore-{}.duckdb", Timestamp::now().as_millisecond()));
    Store::replace(&home.store_file(), &staging.store_file(), &previous)?;
    Ok(Restored { from, previous, kept_out, tokens_revoked })
}

/// What the person said no to after the backup was made must not come back with it.
/// `known` are those that the replaced store has whole. The ledger also has those that an earlier restore lost.
fn refuse_again(engine: &Engine, known: Vec<Item>, ledger: &[LedgerLine]) -> Result<usize> {
    let (writer, mut draft) = (engine.writer(), Draft::new(engine));
    let known_words: HashSet<_> = known.iter().map(Item::tombstone).collect();
    let whole = known.into_iter().map(|item| (item.origin(), item.status, Ok(item)));
    let hashed = refusals(ledger).into_iter().map(|(origin, (status, at, words))| (origin, status, Err((at, words))));
    let (mut erasure, mut unknown) = (Erasure::default(), 0);
    for (origin, status, whole) in whole.chain(hashed) {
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
            (None, Err((_, words))) if known_words.contains(&words) => {}
            (None, Err((at, words))) => {
                unknown += usize::from(engine.erased_at(words)?.is_none());
                erasure.at = erasure.at.max(at);
                erasure.tombstones.extend([words, origin.tombstone()]);
            }
        }
    }
    let mut operation = Operation::new(None, "backup restore", "to keep out what was refused since", draft.instant());
    draft.commit(&writer, &mut operation)?;
    engine.store.erase(&erasure, &[])?;
    Ok(operation.changes as usize + unknown)
}
