//! Keeps a few verified copies of the store.

use crate::error::Result;
use crate::plan::Shift;
use crate::settings::{Backup, Home};

pub fn run(shift: &Shift, limits: &Backup) -> Result<String> {
    let engine = shift.draft.engine;
    let (latest, existing) = (engine.latest(), engine.home.backups());
    let last = existing.last().and_then(|last| Home::backup_number(last)).unwrap_or(0);
    // With the copy's number, so that one that has been deleted is made again.
    let reach = |number| format!("{number} {} {latest:?}", engine.store.identity);
    if latest.revision + latest.message == 0 {
        return Ok("nothing to do".into());
    }
    if engine.store.setting("backed up")? == Some(reach(last)) {
        return Ok("nothing has changed since the last copy".into());
    }
    let next = last + 1;
    let name = format!("backup-{next}-of-{}.duckdb", shift.draft.now.date());
    if shift.dry_run {
        return Ok(format!("would write {name}"));
    }
    Home::create(&engine.home.backups_folder())?;
    engine.tidy();
    // This forgets those that are gone, whose name the new copy may get.
    engine.store.add_unclean_copies(&[])?;
    engine.store.back_up(&engine.home.backups_folder().join(&name))?;
    engine.store.set_setting("backed up", &reach(next))?;
    existing.iter().rev().skip(limits.copies.saturating_sub(1)).try_for_each(std::fs::remove_file)?;
    Ok(format!("wrote {name}"))
}
