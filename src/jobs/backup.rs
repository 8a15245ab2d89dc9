//! Keeps a few verified copies of the store.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use jiff::civil::Date;

use super::batches::Batches;
use crate::engine::Engine;
use crate::error::{Doing, Result};
use crate::settings::{Backup, Home, Job, Task};
use crate::store::{Store, WritableStore};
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
    engine.back_up(&home.backups_folder().join(&name))?;
    engine
        .writer()
        .store()
        .set_setting(BACKED_UP, &reach(last + 1))?;
    let Spared { fuller, unreadable } = rotate(engine, limits)?;
    let mut summary = format!("wrote {name}");
    if fuller > 0 {
        summary += &format!(
            ", and kept {} with what this store lacks",
            counted(fuller, "older one")
        );
    }
    if unreadable > 0 {
        summary += &format!(
            ", and kept {} that could not be read",
            counted(unreadable, "older one")
        );
    }
    Ok(summary)
}

/// How many backups stayed though their turn had come.
#[derive(Default)]
struct Spared {
    fuller: usize,
    unreadable: usize,
}

/// Deletes the backups that are not wanted. One stays if it is the last to hold some item or
/// conversation, as after a restore, or if that cannot be told.
fn rotate(engine: &Engine, limits: &Backup) -> Result<Spared> {
    let backups = engine.home.backups();
    let days: Vec<_> = backups
        .iter()
        .map(|backup| Home::backup_day(backup))
        .collect();
    let wanted = wanted(&days, limits);
    let mut spared = Spared::default();
    if wanted.len() == backups.len() {
        return Ok(spared);
    }
    // Under retention, the store is meant to lose conversations.
    let erases_conversations =
        |job: &Job| matches!(&job.task, Task::Expire(expire) if expire.keep_conversations_days > 0);
    let with_conversations = !engine.settings().jobs.iter().any(erases_conversations);
    let held_in = |backup: &Path| contents(&*WritableStore::open_copy(backup)?, with_conversations);

    let mut known = contents(engine.store(), with_conversations)?;
    for place in (0..backups.len())
        .rev()
        .filter(|place| !wanted.contains(place))
    {
        let backup = &backups[place];
        let Ok(held) = held_in(backup) else {
            spared.unreadable += 1;
            continue;
        };
        if !held.is_subset(&known) {
            let newer = wanted
                .range(place..)
                .filter_map(|&newer| held_in(&backups[newer]).ok());
            known.extend(newer.flatten());
        }
        if held.is_subset(&known) {
            std::fs::remove_file(backup).doing(format!("delete {}", backup.display()))?;
        } else {
            known.extend(held);
            spared.fuller += 1;
        }
    }
    Ok(spared)
}

/// The uids of a store's items, and perhaps the ids of its conversations.
fn contents(store: &Store, with_conversations: bool) -> Result<HashSet<u64>> {
    let mut contents: HashSet<_> = store.uids()?.into_iter().map(|uid| uid.0).collect();
    if with_conversations {
        contents.extend(store.conversation_ids()?.into_iter().map(|id| id.0));
    }
    Ok(contents)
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
