//! The details of a job, and the changes of a run or an operation.

use std::collections::BTreeMap;

use jiff::ToSpan;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;

use super::ACCENT;
use super::text::{cell, fact, labelled};
use crate::console::app::App;
use crate::jobs::JobStatus;
use crate::memory::{Change, day_of, minute_of};
use crate::text::display::{clipped, counted};

const MOST_CHANGES: usize = 300;
const CHART_ROWS: u64 = 2;

pub fn changes(changes: &[Change], width: usize) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for change in changes.iter().take(MOST_CHANGES) {
        lines.extend(labelled(
            cell(&change.what, 12).fg(ACCENT),
            &clipped(&change.text, 300),
            Style::new(),
            width,
        ));
        lines.extend(labelled(
            cell(&change.id.to_string(), 12).dim(),
            &change.reason,
            Style::new().dim(),
            width,
        ));
    }
    if changes.len() > MOST_CHANGES {
        lines.push(format!("and {} more", changes.len() - MOST_CHANGES).into());
    }
    lines
}

/// A bar for each recent day's changes, with a line for a quiet night, a dot for none and a mark
/// for a failure.
fn chart(job: &JobStatus, app: &App, width: usize) -> Vec<Line<'static>> {
    let Some(today) = app
        .health
        .as_ref()
        .map(|health| day_of(health.now, &app.zone))
    else {
        return Vec::new();
    };
    let mut nights = BTreeMap::<_, (u64, bool)>::new();
    for run in &job.runs {
        let night = nights.entry(day_of(run.started_at, &app.zone)).or_default();
        *night = (night.0 + run.changed, night.1 || run.error.is_some());
    }
    let days = (width.saturating_sub(12) / 2).min(30) as i64;
    let shown: Vec<_> = (0..days)
        .rev()
        .map(|ago| nights.get(&today.saturating_sub(ago.days())).copied())
        .collect();
    let highest = shown
        .iter()
        .flatten()
        .map(|night| night.0)
        .max()
        .unwrap_or(0);
    let row = |row: u64| {
        let bar = |night: &Option<(u64, bool)>| match *night {
            Some((_, true)) if row == 0 => "! ".red().bold(),
            Some((0, _)) if row == 0 => "_ ".fg(ACCENT),
            None if row == 0 => "· ".dim(),
            night => {
                let eighths = (night.map_or(0, |night| night.0) * 8 * CHART_ROWS)
                    .div_ceil(highest.max(1))
                    .saturating_sub(8 * row);
                format!(
                    "{} ",
                    [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][eighths.min(8) as usize]
                )
                .fg(ACCENT)
            }
        };
        let label = if row == 0 {
            counted(days as usize, "day")
        } else {
            counted(highest as usize, "change")
        };
        [cell(&label, 12).dim()]
            .into_iter()
            .chain(shown.iter().map(bar))
            .collect()
    };
    (0..CHART_ROWS).rev().map(row).collect()
}

pub fn details(job: &JobStatus, app: &App, width: usize) -> Vec<Line<'static>> {
    let has_daemon = app.health.as_ref().is_some_and(|health| health.daemon);
    let cron = job
        .schedule
        .as_ref()
        .map(|cron| format!(" ({cron})"))
        .unwrap_or_default();
    let waits = if has_daemon || job.next_run.is_none() {
        ""
    } else {
        ", but only if a daemon or cron runs it"
    };
    let mut lines = [
        fact(
            "schedule",
            &format!("{}{cron}", job.schedule_in_words),
            width,
        ),
        fact(
            "next run",
            &format!("{}{waits}", job.next_in_words(&app.zone)),
            width,
        ),
    ]
    .concat();
    if let Some(run) = job.runs.first() {
        let took = run
            .seconds
            .map(|seconds| format!(", took {seconds:.1} s"))
            .unwrap_or_default();
        lines.extend(fact(
            "last run",
            &format!("{}{took}", minute_of(run.started_at, &app.zone)),
            width,
        ));
        lines.extend(labelled(
            cell("result", 12).dim(),
            &run.result(),
            if run.error.is_some() {
                Style::new().red()
            } else {
                Style::new()
            },
            width,
        ));
    }
    if let Some(progress) = app
        .running
        .as_ref()
        .filter(|progress| progress.job == job.name)
        .or(job.running.as_ref())
    {
        let filled = (30 * progress.done / progress.total.max(1)) as usize;
        let bar = [
            "█".repeat(filled).fg(ACCENT),
            "░".repeat(30 - filled.min(30)).dim(),
            format!(" {} of {}", progress.done, progress.total).into(),
        ];
        lines.push([cell("running", 12).dim()].into_iter().chain(bar).collect());
    }
    lines.push(Line::default());
    lines.extend(chart(job, app, width));
    lines
}
