//! Reports, the log and the state of the jobs as text.

use indicatif::HumanBytes;
use jiff::tz::TimeZone;

use super::table;
use crate::doctor::Finding;
use crate::files::feed::Tally;
use crate::jobs::{JobStatus, Report};
use crate::memory::{Change, Effect, Operation, minute_of};
use crate::service::Health;
use crate::text::display::{clipped, counted, one_line};

/// More changes than this are counted and not listed.
pub const MOST_CHANGES: usize = 40;

pub fn changes(changes: &[Change], most: usize) -> String {
    let row = |change: &Change| {
        [
            format!("  {}", change.id),
            change.what.clone(),
            format!(
                "{}  ({})",
                clipped(&change.text, 110),
                one_line(&change.reason)
            ),
        ]
    };
    let rest = changes
        .len()
        .checked_sub(most)
        .filter(|&rest| rest > 0)
        .map(|rest| format!("  and {rest} more\n"));
    table(changes.iter().take(most).map(row)) + &rest.unwrap_or_default()
}

pub fn reports(reports: &[Report]) -> String {
    let report = |report: &Report| {
        let outcome = if report.error.is_some() {
            "failed"
        } else {
            &report.summary
        };
        let operation = report
            .operation
            .map(|operation| format!(" (operation {operation})"))
            .unwrap_or_default();
        format!(
            "{}: {outcome}{operation}\n{}",
            report.job,
            changes(&report.changes, MOST_CHANGES)
        )
    };
    reports.iter().map(report).collect()
}

pub fn tally(tally: &Tally) -> String {
    let verb = if tally.dry_run { "Would add" } else { "Added" };
    let is_new = |change: &&Change| {
        [Effect::Added, Effect::Proposed]
            .iter()
            .any(|effect| change.what == effect.name())
    };
    let items = tally.restored + tally.changes.iter().filter(is_new).count();
    let items = if items > 0 {
        format!(" and {}", counted(items, "item"))
    } else {
        String::new()
    };
    let mut text = format!(
        "{verb} {}{items} from {}",
        counted(tally.added, "message"),
        counted(tally.files, "file")
    );
    text += &if tally.known > 0 {
        format!("; {} known already.\n", tally.known)
    } else {
        ".\n".into()
    };
    text += &changes(&tally.changes, MOST_CHANGES);
    if tally.purged > 0 {
        let verb = if tally.dry_run {
            "Would erase"
        } else {
            "Erased"
        };
        text += &format!(
            "{verb} what was purged in the export's home: {} in all.\n",
            tally.purged
        );
        text += &super::remains(&tally.remains);
    }
    if tally.masked > 0 {
        text += &format!(
            "Masked credentials in {}.\n",
            counted(tally.masked, "message")
        );
    }
    if !tally.ignored.is_empty() {
        let reasons: Vec<_> = tally
            .ignored
            .iter()
            .map(|(why, count)| format!("{why} ({count})"))
            .collect();
        text += &format!("Left out: {}.\n", reasons.join(", "));
    }
    if !tally.others.is_empty() {
        let names: Vec<_> = tally
            .others
            .keys()
            .take(8)
            .map(|name| clipped(name, 30))
            .collect();
        text += &format!(
            "Taken as other people's words: {}. If you are one of them, pass --me NAME.\n",
            names.join(", ")
        );
    }
    text.extend(
        tally
            .skipped
            .iter()
            .map(|skipped| format!("Skipped {}: {}\n", skipped.place, one_line(&skipped.why))),
    );
    if tally.unreadable > tally.skipped.len() {
        text += &format!("Skipped {} more.\n", tally.unreadable - tally.skipped.len());
    }
    text
}

pub fn log(operations: &[Operation], zone: &TimeZone) -> String {
    table(operations.iter().map(|operation| {
        [
            operation.id.to_string(),
            minute_of(operation.at, zone),
            one_line(&operation.author()),
            one_line(&operation.summary()),
        ]
    }))
}

pub fn jobs(jobs: &[JobStatus], zone: &TimeZone) -> String {
    let row = |job: &JobStatus| {
        let last = job
            .runs
            .first()
            .map_or("never".into(), |run| minute_of(run.started_at, zone));
        [
            job.name.clone(),
            job.schedule_in_words.clone(),
            job.next_in_words(zone),
            last,
            job.result(),
        ]
    };
    table(
        [["job", "schedule", "next run", "last run", "result"].map(String::from)]
            .into_iter()
            .chain(jobs.iter().map(row)),
    )
}

pub fn findings(findings: &[Finding]) -> String {
    table(findings.iter().flat_map(
        |Finding {
             check,
             ok,
             found,
             mend,
         }| {
            let mend = mend
                .iter()
                .map(|mend| [String::new(), String::new(), format!("to mend: {mend}")]);
            [[
                if *ok { "ok" } else { "FAIL" }.into(),
                check.to_string(),
                one_line(found),
            ]]
            .into_iter()
            .chain(mend)
        },
    ))
}

pub fn status(health: &Health, zone: &TimeZone) -> String {
    let Health {
        memories,
        notes,
        archived,
        waiting,
        messages,
        ..
    } = *health;
    let daemon = if health.daemon {
        "running"
    } else {
        "not running; jobs run only with `dormouse run`"
    };
    let troubles: Vec<_> = health
        .jobs
        .iter()
        .filter_map(|job| Some(format!("{} is {}", job.name, job.trouble()?)))
        .collect();
    let last = health
        .jobs
        .iter()
        .filter_map(|job| job.runs.first())
        .map(|run| run.started_at)
        .max();
    let well = last.map_or("none has run yet".into(), |last| {
        format!("well; the last ran {}", minute_of(last, zone))
    });
    let you = health.you.iter().map(|you| {
        [
            "you".into(),
            format!("{}, {} in {}", you.name, you.role, you.workspace),
        ]
    });
    let files = health.files.iter().flat_map(|files| {
        [
            [
                "store".into(),
                format!(
                    "{} ({})",
                    files.store.display(),
                    HumanBytes(files.store_bytes)
                ),
            ],
            ["config".into(), files.config.display().to_string()],
        ]
    });
    table(
        you.chain([
            ["daemon".into(), daemon.into()],
            [
                "stored".into(),
                format!(
                    "{}, {}, {archived} archived, {}",
                    counted(memories, "memory"),
                    counted(notes, "note"),
                    counted(messages as usize, "message")
                ),
            ],
            ["review".into(), format!("{waiting} waiting")],
            [
                "jobs".into(),
                if troubles.is_empty() {
                    well
                } else {
                    troubles.join(", ")
                },
            ],
            [
                "time".into(),
                format!(
                    "{} {}",
                    minute_of(health.now, zone),
                    health.time_zone.as_deref().unwrap_or_default()
                ),
            ],
        ])
        .chain(files),
    )
}
