//! Keeps a few verified copies of the store.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use jiff::civil::Date;

use super::batches::Batches;
use crate::error::{Doing, Result};
use crate::memory::Uid;
use crate::settings::{Backup, Home};
use crate::store::WritableStore;
use crate::text::display::counted;

/// What the store had reached when the last copy was made.
const BACKED_UP: &str = "backed up";

pub fn run(batches: &Batches, limits: &Backup) -> Result<String> {
    let engine = batches.engine;
    let home = &engine.home;
    let latest = engine.latest();
    let last = home
        .backups()
        .last()
        .and_then(|last| Home::backup_number(last))
        .unwrap_or(0);
    // With the copy's number, so that one that has been deleted is made again.
    let reach = |number| format!("{number} {} {latest:?}", engine.store().identity);
    if latest.revision + latest.message == 0 {
        return Ok("nothing to do".into());
    }
    if engine.store().setting(BACKED_UP)? == Some(reach(last)) {
        return Ok("nothing has changed since the last copy".into());
    }
    let name = format!("backup-{}-of-{}.duckdb", last + 1, batches.draft.now.date());
    if batches.dry_run {
        return Ok(format!("would write {name}"));
    }
    Home::create(&home.backups_folder())?;
    engine.tidy();
    let copy = engine.back_up(&home.backups_folder().join(&name))?;
    engine
        .writer()
        .store()
        .set_setting(BACKED_UP, &reach(last + 1))?;
    let fuller = rotate(&home.backups(), copy, limits)?;
    if fuller > 0 {
        return Ok(format!(
            "wrote {name}, and kept {} with items that this store lacks",
            counted(fuller, "older one")
        ));
    }
    Ok(format!("wrote {name}"))
}

/// Deletes the backups that are not wanted. One stays if it is the last to hold some item, as
/// after a restore. `known` has the items of the newest. Returns how many stayed for that reason.
fn rotate(backups: &[PathBuf], mut known: HashSet<Uid>, limits: &Backup) -> Result<usize> {
    let days: Vec<_> = backups
        .iter()
        .map(|backup| Home::backup_day(backup))
        .collect();
    let wanted = wanted(&days, limits);
    let mut fuller = 0;
    for (place, backup) in backups
        .iter()
        .enumerate()
        .rev()
        .filter(|(place, _)| !wanted.contains(place))
    {
        // One that cannot be read cannot be restored either.
        let held = uids_in(backup).unwrap_or_default();
        if !held.is_subset(&known) {
            let newer = wanted
                .range(place..)
                .filter_map(|&newer| uids_in(&backups[newer]).ok());
            known.extend(newer.flatten());
        }
        if held.is_subset(&known) {
            std::fs::remove_file(backup).doing(format!("delete {}", backup.display()))?;
        } else {
            known.extend(held);
            fuller += 1;
        }
    }
    Ok(fuller)
}

fn uids_in(backup: &Path) -> Result<HashSet<Uid>> {
    WritableStore::open_copy(backup)?.uids()
}

/// Gives the year and the number of the day, week or month that a date lies in.
type Period = fn(Date) -> (i16, i16);

/// The places of the backups to keep, given the day of each, oldest first.
fn wanted(days: &[Option<Date>], limits: &Backup) -> BTreeSet<usize> {
    let mut wanted: BTreeSet<_> = (0..days.len()).rev().take(limits.copies.max(1)).collect();
    let day = |date: Date| (date.year(), date.day_of_year());
    let week = |date: Date| {
        (
            date.iso_week_date().year(),
            date.iso_week_date().week().into(),
        )
    };
    let month = |date: Date| (date.year(), date.month().into());
    let periods: [(Period, usize); 3] = [
        (day, limits.days),
        (week, limits.weeks),
        (month, limits.months),
    ];
    for (period, count) in periods {
        let period_at = |place: usize| days[place].map(period);
        let firsts =
            (0..days.len()).filter(|&place| place == 0 || period_at(place) != period_at(place - 1));
        wanted.extend(firsts.rev().take(count));
    }
    wanted
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;

    use super::*;
    use crate::settings::{Settings, Task};

    #[test]
    fn half_a_year_of_nights_leaves_recent_weekly_and_monthly_copies() {
        let empty = tempfile::tempdir().unwrap();
        let jobs = Settings::load(&Home::locate(Some(empty.path())).unwrap())
            .unwrap()
            .jobs;
        let Task::Backup(limits) = &jobs[4].task else {
            panic!("the backup is the last job")
        };
        let mut days = Vec::new();
        for day in jiff::civil::date(2027, 1, 1).series(1.day()).take(178) {
            days.push(Some(day));
            days = wanted(&days, limits)
                .into_iter()
                .map(|place| days[place])
                .collect();
        }
        let days: Vec<_> = days
            .into_iter()
            .flatten()
            .map(|day| day.strftime("%m-%d").to_string())
            .collect();
        assert_eq!(
            days,
            [
                "04-01", "05-01", "06-01", "06-14", "06-21", "06-25", "06-26", "06-27"
            ]
        );
    }
}
