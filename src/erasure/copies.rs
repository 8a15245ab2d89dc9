//! Carries an erasure through every file: the store, its backups, and the copies that restores and
//! upgrades leave. The store notes a purge as unfinished, so whoever opens it after a crash goes
//! on.

use std::path::PathBuf;

use super::traces;
use crate::engine::Writer;
use crate::error::{Error, Result};
use crate::memory::Tombstones;
use crate::store::WritableStore;

/// A copy that still holds what was to be erased, and why.
pub struct Unclean {
    pub path: PathBuf,
    pub cause: String,
}

/// Erases from the store what its unfinished purges cover, and then from `copies`.
pub fn finish_purges(writer: &Writer, copies: &[PathBuf]) -> Result<Vec<Unclean>> {
    let finished = || -> Result<_> {
        let store = writer.store();
        let purges = Tombstones::new(store.unfinished_purges()?);
        if purges.all().is_empty() {
            return shed_deleted_bytes(store).map(|()| Vec::new());
        }
        let doomed = traces::doomed(store, &purges)?;
        if !doomed.is_empty() {
            writer.erase(&doomed)?;
        }
        shed_deleted_bytes(store)?;
        let unclean = clean_each(writer, copies, |copy| purge_copy(copy, &purges))?;
        store.finish_purges()?;
        Ok(unclean)
    };
    finished().map_err(|error| {
        error.hint("its bytes remain; free some disk space, and the next start erases them")
    })
}

fn purge_copy(copy: &WritableStore, purges: &Tombstones) -> Result<()> {
    let doomed = traces::doomed(copy, purges)?;
    if !doomed.is_empty() {
        copy.erase(&doomed, purges.all())?;
    }
    Ok(())
}

pub fn shed_deleted_bytes(store: &WritableStore) -> Result<()> {
    if store.needs_rewrite()? {
        store.rewrite()
    } else {
        Ok(())
    }
}

/// One that cannot be cleaned does not stop the others. It is returned, and `doctor` names it until
/// it is gone.
pub fn clean_each(
    writer: &Writer,
    copies: &[PathBuf],
    clean: impl Fn(&WritableStore) -> Result<()>,
) -> Result<Vec<Unclean>> {
    let mut unclean = Vec::new();
    for path in copies {
        let cleaned = || {
            if !path.is_file() {
                return Err(Error::failed("it cannot be read"));
            }
            let copy = WritableStore::open_copy(path)?;
            clean(&copy)?;
            shed_deleted_bytes(&copy)
        };
        if let Err(error) = cleaned() {
            tracing::warn!(path = %path.display(), cause = error.message, "cannot erase from a copy of the store");
            unclean.push(Unclean {
                path: path.clone(),
                cause: error.message,
            });
        }
    }
    if !unclean.is_empty() {
        let paths: Vec<_> = unclean.iter().map(|copy| copy.path.clone()).collect();
        writer.store().add_unclean_copies(&paths)?;
    }
    Ok(unclean)
}
