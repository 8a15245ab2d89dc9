//! Goes back to a backup, without bringing back what was purged, refused or revoked since.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::catch_up;
use crate::access::{Team, User};
use crate::engine::{Clock, Engine};
use crate::error::{Doing, Error, Result};
use crate::memory::{Effect, HOME_OWNER, Notice, Operation, ProjectRef, Status};
use crate::models::Models;
use crate::plan::Draft;
use crate::settings::{Home, Settings};
use crate::store::{Lock, WritableStore, ledger, workshop};

/// How many of the stores that restores have replaced are kept.
const REPLACED_STORES_KEPT: usize = 3;

#[derive(Serialize)]
pub struct Restored {
    pub from: PathBuf,
    pub previous: PathBuf,
    /// How many items had been forgotten or rejected since, and still are.
    pub kept_out: usize,
    /// The replaced store could not say which had been revoked since, so all are.
    pub tokens_revoked: usize,
    /// Why the replaced store could not be read, if it could not.
    pub unreadable: Option<String>,
}

pub fn restore(
    home: &Home,
    backup: Option<PathBuf>,
    models: Arc<Models>,
    clock: Clock,
) -> Result<Restored> {
    let none = || {
        Error::failed("there is no backup to restore")
            .hint("name a file, or `dormouse ingest` an export")
    };
    let from = backup.or_else(|| home.backups().pop()).ok_or_else(none)?;
    let _lock = Lock::try_take(home)?.ok_or_else(|| {
        Error::failed("the store is in use").hint("stop the daemon and close the console first")
    })?;
    // Wrong settings would make a sound store pass for a damaged one.
    Settings::load(home)?;
    let (present, unreadable) = match present_store(home, &models, clock) {
        Ok(present) => (present, None),
        Err(error) => (None, Some(error.message)),
    };

    // It is all done in a home of its own, so that a crash leaves either the old store or the
    // finished one.
    let folder = workshop(&home.store_file())?;
    let staging = Home {
        data: folder.path().into(),
        ..home.clone()
    };
    let store = WritableStore::from_backup(&from, &staging.store_file())?;
    let tokens_revoked = carry_team(&store, present.as_ref(), &from, clock)?;
    if let Some(present) = &present {
        store.set_patches(&present.store().patches()?, None)?;
        store.add_unclean_copies(&present.store().unclean_copies()?)?;
        // No id that was in use since is to name another item.
        store.reserve_ids(present.new_id().0 - 1)?;
        ledger::append(&staging, present.tombstones()?.all())?;
    }
    drop(store);
    ledger::append(&staging, &ledger::read(home)?)?;
    let restored = Engine::open(&staging, models, clock)?;
    let kept_out = catch_up(&restored)?;
    if let Some(present) = present {
        carry_refused_items(&restored, &present)?;
    }
    drop(restored);

    if home.index_folder().exists() {
        std::fs::remove_dir_all(home.index_folder())?;
    }
    let previous = home.data.join(format!(
        "before-restore-{}.duckdb",
        Timestamp::now().as_millisecond()
    ));
    WritableStore::replace(&home.store_file(), &staging.store_file(), &previous)?;
    for old in home
        .replaced_stores()
        .iter()
        .rev()
        .skip(REPLACED_STORES_KEPT)
    {
        let files = [old.with_added_extension("wal"), old.clone()]
            .into_iter()
            .filter(|file| file.exists());
        files
            .into_iter()
            .try_for_each(std::fs::remove_file)
            .doing(format!("delete {}", old.display()))?;
    }
    Ok(Restored {
        from,
        previous,
        kept_out,
        tokens_revoked,
        unreadable,
    })
}

/// The store that is about to be replaced, if it can say anything that the backup does not.
fn present_store(home: &Home, models: &Arc<Models>, clock: Clock) -> Result<Option<Engine>> {
    if !home.store_file().exists() {
        return Ok(None);
    }
    let engine = Engine::open(home, models.clone(), clock)?;
    // It is about to become a copy, in which nobody would finish a purge.
    catch_up(&engine)?;
    engine.store().patches()?;
    let was_used = !engine.store().operations(i64::MAX as u64, 1)?.is_empty();
    Ok(was_used.then_some(engine))
}

/// Keeps the team as it is now. Returns how many tokens had to be revoked, because that is not
/// known.
fn carry_team(
    store: &WritableStore,
    present: Option<&Engine>,
    from: &Path,
    clock: Clock,
) -> Result<usize> {
    let mut team = store.team()?;
    let mut tokens_revoked = 0;
    match present {
        Some(present) => {
            let backed_up = std::mem::replace(&mut team, Team::clone(&present.team()));
            // Someone who is only in the backup keeps their name, so that no newcomer gets their
            // memory.
            for user in backed_up.users {
                if team.users.iter().all(|known| known.name != user.name) {
                    team.users.push(User {
                        removed: true,
                        ..user
                    });
                }
            }
        }
        None => tokens_revoked = std::mem::take(&mut team.tokens).len(),
    }
    let reason = format!("of {}", from.file_name().unwrap_or_default().display());
    let operation = Operation {
        id: store.latest()?.operation + 1,
        person: Some(HOME_OWNER.into()),
        notice: Some(Notice::Admins),
        ..Operation::new("backup restore", reason, clock.now())
    };
    store.set_team(&team, Some(&operation))?;
    Ok(tokens_revoked)
}

/// A tombstone knows only exact words. The items themselves also keep out paraphrases, and can be
/// restored.
fn carry_refused_items(restored: &Engine, replaced: &Engine) -> Result<()> {
    let writer = restored.writer();
    let mut draft = Draft::new(restored);
    let known = restored.store().uids()?;
    let projects = replaced.projects();
    let lacking = replaced.cards(|card| card.is_refused() && !known.contains(&card.uid));
    // A damaged store must not stop its own restore, and the tombstones keep out the exact words
    // anyway.
    let items = replaced.items(&lacking).unwrap_or_else(|error| {
        tracing::warn!(%error, "cannot read the forgotten and rejected items of the replaced store");
        Vec::new()
    });
    for mut item in items {
        let project = item.reach.project.and_then(|id| projects.get(id));
        let project = project
            .map(|project| ProjectRef::new(project.name.clone(), project.known_repository()));
        item.reach.project = draft
            .projects
            .resolve(&item.reach.person, project.as_ref())?;
        let is_free = restored.is_unused(item.id()) && draft.card(item.id()).is_none();
        item.renumber(
            if is_free {
                item.id()
            } else {
                restored.new_id()
            },
            |_| None,
        );
        let effect = if item.lifecycle.status == Status::Rejected {
            Effect::Rejected
        } else {
            Effect::Forgotten
        };
        draft.put(item, effect)?;
    }
    let mut operation = Operation::new(
        "backup restore",
        "to keep out what was refused since",
        draft.instant(),
    );
    writer.commit(&mut draft, &mut operation)
}
