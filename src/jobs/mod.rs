//! The nightly jobs, one file each, and what runs them and records their runs.

mod backup;
mod batches;
mod compress;
mod expire;
mod promote;
mod reflect;
mod schedule;

use std::collections::HashSet;
use std::time::Instant;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub use self::batches::Batches;
pub use self::schedule::{Due, JobStatus};
use crate::access::Caller;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::memory::{Change, Effect, HOME_OWNER, Name, Operation};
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
type ReportProgress<'a> = &'a dyn Fn(usize, usize);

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
    /// With the person for whom it runs.
    running: Mutex<Option<(String, Progress)>>,
}

/// The named jobs, or the whole night if none is named.
pub fn named(engine: &Engine, names: &[String]) -> Result<Vec<Job>> {
    let jobs = &engine.settings().jobs;
    if names.is_empty() {
        return Ok(jobs
            .iter()
            .filter(|job| job.name == job.task.name())
            .cloned()
            .collect());
    }
    let find = |name: &String| {
        jobs.iter()
            .find(|job| job.name.eq_ignore_ascii_case(name))
            .cloned()
            .ok_or_else(|| {
                let known: Vec<_> = jobs.iter().map(|job| job.name.as_str()).collect();
                Error::usage(format!("there is no job `{name}`"))
                    .hint(format!("the jobs are {}", known.join(", ")))
            })
    };
    names.iter().map(find).collect()
}

impl Runner {
    /// No job runs while what is returned is held.
    pub fn wait_for_turn(&self) -> impl Sized {
        self.turn.lock()
    }

    /// Each person has a run and an operation of their own, so that reports, counts and undo keep
    /// to them. Returns the author's reports. A job that fails is reported, and the others still
    /// run.
    pub fn run(
        &self,
        engine: &Engine,
        jobs: &[Job],
        order: &Order,
        watcher: &dyn Fn(Progress),
    ) -> Result<Vec<Report>> {
        let _turn = self.turn.lock();
        let mut reports = Vec::new();
        let mut failed = HashSet::new();
        for person in order.people(engine)? {
            let author = order.author.filter(|author| author.person == person);
            let operation = |job: &str| {
                let reason = match (author, order.author) {
                    (Some(_), _) => "run by hand".into(),
                    (None, Some(other)) => format!("run for everyone by {}", other.person),
                    (None, None) => "run on schedule".into(),
                };
                let now = engine.now().timestamp();
                match author {
                    Some(author) => author.operation(job, reason, now),
                    None => Operation::new(job, reason, now),
                }
            };
            let mut batches = Batches::new(engine, operation(""), order.dry_run);
            batches.draft.person = Some(Name::of(&person));
            for job in jobs
                .iter()
                .filter(|job| person == HOME_OWNER || !job.is_backup())
            {
                engine.keep_going()?;
                batches.operation = operation(&job.name);
                let progress = |done: usize, total: usize| {
                    let progress = Progress {
                        job: job.name.clone(),
                        done: done as u64,
                        total: total as u64,
                    };
                    *self.running.lock() = Some((person.clone(), progress.clone()));
                    engine.announce();
                    author.inspect(|_| watcher(progress));
                };
                progress(0, 0);
                let turn = Turn {
                    job,
                    order,
                    person: &person,
                    failed_elsewhere: failed.contains(&job.name),
                };
                let report = recorded(&mut batches, &turn, &progress);
                *self.running.lock() = None;
                engine.announce();
                let report = report?;
                if report.error.is_some() {
                    failed.insert(job.name.clone());
                }
                if author.is_some() || job.is_backup() {
                    reports.push(report);
                }
            }
        }
        Ok(reports)
    }
}

impl Order<'_> {
    /// The home's owner comes last, because the schedule takes their runs to stand for everyone's.
    fn people(&self, engine: &Engine) -> Result<Vec<String>> {
        if let Some(author) = self
            .author
            .filter(|author| self.dry_run || !author.rank.manages())
        {
            return Ok(vec![author.person.clone()]);
        }
        let mut people: Vec<_> = engine
            .team()
            .users
            .iter()
            .rev()
            .map(|user| user.name.clone())
            .collect();
        if self.quiet_only {
            let unread = engine.store().unread(0, engine.latest().message)?;
            let speakers: HashSet<_> = unread.iter().map(|unread| unread.person).collect();
            people.retain(|person| person == HOME_OWNER || speakers.contains(&Name::of(person)));
        }
        Ok(people)
    }
}

/// One job for one person.
struct Turn<'a> {
    job: &'a Job,
    order: &'a Order<'a>,
    person: &'a str,
    failed_elsewhere: bool,
}

fn recorded(
    batches: &mut Batches,
    &Turn {
        job,
        order,
        person,
        failed_elsewhere,
    }: &Turn,
    progress: ReportProgress,
) -> Result<Report> {
    let engine = batches.engine;
    let started = Instant::now();
    let mut run = None;
    if !order.dry_run {
        run = Some(
            engine
                .writer()
                .store()
                .start_run(&job.name, person, batches.operation.at)?,
        );
    }
    let outcome = match &job.task {
        Task::Reflect(limits) => {
            reflect::run(batches, limits, order.quiet_only, progress).map(Some)
        }
        Task::Promote(limits) => promote::run(batches, limits).map(|()| None),
        Task::Expire(limits) => expire::run(batches, limits),
        Task::Compress(limits) => compress::run(batches, limits, progress).map(|()| None),
        Task::Backup(limits) => backup::run(batches, limits).map(Some),
    };
    if let Err(error) = outcome.as_ref().map_err(|error| error.to_string())
        && order.author.is_none_or(|author| author.person != person)
    {
        tracing::error!(job = job.name, error, "failed");
    }
    let elsewhere = || "it failed for someone else; the server's log says why".to_owned();
    // What someone wrote for a workspace is still looked after once they have left it.
    let reader = engine
        .team()
        .member(person, None)
        .map(|member| member.reader_everywhere());
    let mut changes = std::mem::take(&mut batches.changes);
    changes.retain(|change| {
        batches
            .draft
            .card(change.id)
            .zip(reader.as_ref().ok())
            .is_some_and(|(card, reader)| reader.sees(&card))
    });
    let report = Report {
        job: job.name.clone(),
        dry_run: order.dry_run,
        summary: summary(outcome.clone().ok().flatten(), &changes),
        error: outcome
            .err()
            .map(|error| error.to_string())
            .or_else(|| (failed_elsewhere && person == HOME_OWNER).then(elsewhere)),
        seconds: started.elapsed().as_secs_f64(),
        operation: Some(batches.operation.id)
            .filter(|_| batches.operation.changes > 0 && !changes.is_empty()),
        changes,
    };
    if let Some(mut run) = run {
        run.seconds = Some(report.seconds);
        run.summary = report.summary.clone();
        run.error = report.error.clone();
        run.changed = report.changes.len() as u64;
        run.operation = report.operation;
        engine.writer().store().finish_run(&run)?;
        tracing::info!(
            job = job.name,
            seconds = report.seconds,
            summary = report.summary,
            "ran"
        );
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
    let count = |(what, count)| {
        if what == Effect::Digest.name() {
            counted(count, what)
        } else {
            format!("{count} {what}")
        }
    };
    let parts: Vec<_> = lead
        .into_iter()
        .chain(counts.into_iter().map(count))
        .collect();
    if parts.is_empty() {
        "nothing to do".into()
    } else {
        parts.join(", ")
    }
}
