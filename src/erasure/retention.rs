//! Erases the messages that are older than the person wants to keep.

use jiff::ZonedDateTime;

use super::copies::{clean_each, shed_deleted_bytes};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::memory::{Notice, Operation};
use crate::text::display::counted;

/// The latest backups are replaced within days anyway, and rewriting them each night would double
/// the work.
const BACKUPS_LEFT_TO_ROTATE: usize = 3;

/// Everyone's at once, since it rewrites the store. Returns what it did, if anything.
pub fn erase_old_messages(
    engine: &Engine,
    first_kept: &ZonedDateTime,
    operation: &Operation,
    dry_run: bool,
) -> Result<Option<String>> {
    let writer = engine.writer();
    let cutoff = first_kept.timestamp();
    let what = format!("the messages from before {}", first_kept.date());
    let keys = engine.store().read_messages_before(cutoff)?;
    if dry_run {
        return Ok(Some(format!("would erase {what}")).filter(|_| !keys.is_empty()));
    }
    let done = Some(format!("erased {what}")).filter(|_| !keys.is_empty());
    if let Some(reason) = done.clone() {
        writer.log(Operation {
            reason,
            changes: 0,
            notice: Some(Notice::Everyone),
            ..operation.clone()
        })?;
        writer.erase_messages(&keys)?;
        shed_deleted_bytes(writer.store())?;
    }

    let mut backups = engine.home.backups();
    backups.truncate(backups.len().saturating_sub(BACKUPS_LEFT_TO_ROTATE));
    let copies = [engine.home.set_aside_stores(), backups].concat();
    let unclean = clean_each(&writer, &copies, |copy| {
        copy.erase_messages(&copy.messages_before(cutoff)?)
    })?;
    if !unclean.is_empty() {
        let message = format!(
            "{} of the store could not be cleaned of {what}",
            counted(unclean.len(), "old file")
        );
        return Err(
            Error::failed(message).hint("`dormouse doctor` on the store's machine names them")
        );
    }
    Ok(done)
}
