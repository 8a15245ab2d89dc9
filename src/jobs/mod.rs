//! The nightly jobs, one file each, and what runs them and records their runs.

mod backup;
mod compress;
mod expire;
mod promote;
mod reflect;
mod schedule;

use std::time::Instant;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub use self::backup::backups;
pub use self::schedule::{Due, JobStatus};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::memory::{Caller, Change, Operation};
use crate::plan::Shift;
use crate::settings::{Job, Task};
use crate::text::display::counted;

/// How many items a job changes in one batch.
const BATCH: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub job: String,
    pub dry_run: bool,
    pub summary: String,
    pub changes: Vec<Change>,
    pub error: Option<String>,
    pub seconds: f64,
    /// What to `undo` to reverse the run.
    pub operation: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub job: String,
    pub done: u64,
    pub total: u64,
}

/// Is told how much is done, and of how much.
type Tell<'a> = &'a dyn Fn(usize, usize);

pub struct Order<'a> {
    /// `None` for the schedule.
    pub author: Option<&'a Caller>,
    pub dry_run: bool,
    /// Reflect only on conversations that have gone quiet.
    pub quiet_only: bool,
}

/// Runs jobs one at a time.
#[derive(Default)]
pub struct Runner {
    turn: Mutex<()>,
    running: Mutex<Option<Progress>>,
}

/// The named jobs, or the whole night if none is named.
pub fn named(engine: &Engine, names: &[String]) -> Result<Vec<Job>> {
    let jobs = &engine.settings().jobs;
    if names.is_empty() {
        return Ok(jobs.iter().filter(|job| job.name == job.task.name()).cloned().collect());
    }
    let find = |name: &String| {
        jobs.iter().find(|job| job.name.eq_ignore_ascii_case(name)).cloned().ok_or_else(|| {
            let known: Vec<_> = jobs.iter().map(|job| job.name.as_str()).collect();
            Error::usage(format!("there is no job `{name}`")).hint(format!("the jobs are {}", known.join(", ")))
        })
    };
    names.iter().map(find).collect()
}

impl Runner {
    /// A job that fails is reported, and the others still run.
    pub fn run(&self, engine: &Engine, jobs: &[Job], order: &Order, watcher: &dyn Fn(Progress)) -> Result<Vec<Report>> {
        let _turn = self.turn.lock();
        let operation = |job: &Job| {
            let reason = if order.author.is_some() { "run by hand" } else { "run on schedule" };
            Operation::new(order.author, &job.name, reason, engine.now().timestamp())
        };
        let Some(first) = jobs.first() else { return Ok(Vec::new()) };
        let (mut shift, mut reports) = (Shift::new(engine, operation(first), order.dry_run), Vec::new());
        for job in jobs {
            engine.keep_going()?;
            shift.operation = operation(job);
            let tell = |done: usize, total: usize| {
                let progress = Progress { job: job.name.clone(), done: done as u64, total: total as u64 };
                *self.running.lock() = Some(progress.clone());
                engine.announce();
                watcher(progress);
            };
            tell(0, 0);
            let report = recorded(&mut shift, job, order, &tell);
            *self.running.lock() = None;
            engine.announce();
            reports.push(report?);
        }
        Ok(reports)
    }
}

fn recorded(shift: &mut Shift, job: &Job, order: &Order, tell: Tell) -> Result<Report> {
    let (store, started) = (&shift.draft.engine.store, Instant::now());
    let run = (!order.dry_run).then(|| store.start_run(&job.name, shift.operation.at)).transpose()?;
    let outcome = match &job.task {
        Task::Reflect(limits) => reflect::run(shift, limits, order.quiet_only, tell).map(Some),
        Task::Promote(limits) => promote::run(shift, limits).map(|()| None),
        Task::Expire(limits) => expire::run(shift, limits).map(|()| None),
        Task::Compress(limits) => compress::run(shift, limits, tell).map(|()| None),
        Task::Backup(limits) => backup::run(shift, limits).map(Some),
    };
    let changes = std::mem::take(&mut shift.changes);
    let report = Report {
        job: job.name.clone(),
        dry_run: order.dry_run,
        summary: summary(outcome.clone().ok().flatten(), &changes),
        error: outcome.err().map(|error| error.to_string()),
        seconds: started.elapsed().as_secs_f64(),
        operation: Some(shift.operation.id).filter(|_| shift.operation.changes > 0),
        changes,
    };
    if let Some(mut run) = run {
        (run.seconds, run.summary, run.error) = (Some(report.seconds), report.summary.clone(), report.error.clone());
        (run.changed, run.operation) = (report.changes.len() as u64, report.operation);
        store.finish_run(&run)?;
        tracing::info!(job = job.name, seconds = report.seconds, summary = report.summary, "ran");
    }
    Ok(report)
}

/// "read 40 messages, 3 proposed, 1 said again".
fn summary(lead: Option<String>, changes: &[Change]) -> String {
    let mut counts = Vec::<(&str, usize)>::new();
    for change in changes {
        match counts.iter_mut().find(|(what, _)| *what == change.what) {
            Some((_, count)) => *count += 1,
            None => counts.push((&change.what, 1)),
        }
    }
    let count = |(what, count)| if what == "digest" { counted(count, what) } else { format!("{count} {what}") };
    let parts: Vec<_> = lead.into_iter().chain(counts.into_iter().map(count)).collect();
    if parts.is_empty() { "nothing to do".into() } else { parts.join(", ") }
}
