//! Decides what is due from the stored runs, so that a restart forgets nothing and missed nights
//! run once.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::reflect::quiet_at;
use super::{Progress, Runner};
use crate::engine::Engine;
use crate::error::Result;
use crate::memory::{HOME_OWNER, Run, minute_of};
use crate::settings::{Job, Task};

const RUNS_SHOWN: u32 = 30;
const FIRST_RETRY: SignedDuration = SignedDuration::from_mins(5);
/// Cron and a sleeping laptop are allowed this much lateness.
const GRACE: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobStatus {
    pub name: String,
    pub schedule: Option<String>,
    pub schedule_in_words: String,
    pub paused: bool,
    /// In the past if the job is due.
    pub next_run: Option<Timestamp>,
    pub overdue: bool,
    pub failing: bool,
    pub running: Option<Progress>,
    /// Newest first.
    pub runs: Vec<Run>,
}

impl JobStatus {
    pub fn trouble(&self) -> Option<&'static str> {
        self.failing
            .then_some("failing")
            .or(self.overdue.then_some("overdue"))
    }

    pub fn next_in_words(&self, zone: &TimeZone) -> String {
        match self.next_run {
            _ if self.paused => "paused".into(),
            _ if self.overdue => "overdue".into(),
            next => next.map_or("never".into(), |next| minute_of(next, zone)),
        }
    }

    /// How the present or the last run went.
    pub fn result(&self) -> String {
        match (&self.running, self.runs.first()) {
            (Some(progress), _) if progress.total > 0 => {
                format!("running, {} of {}", progress.done, progress.total)
            }
            (Some(_), _) => "running".into(),
            (None, run) => run.map(Run::result).unwrap_or_default(),
        }
    }
}

pub enum Due {
    Scheduled(Vec<Job>),
    QuietConversations(Vec<Job>),
    NothingUntil(Timestamp),
}

/// The first scheduled time after the last run, or an earlier retry if that run failed.
fn next_run(job: &Job, runs: &[Run], since: &ZonedDateTime) -> Option<Timestamp> {
    let last = runs.first().map_or(since.timestamp(), |run| run.started_at);
    let scheduled = job
        .schedule
        .as_ref()?
        .find_next_occurrence(&last.to_zoned_datetime(since.time_zone().clone()), false)
        .ok()?;
    let failures = runs.iter().take_while(|run| run.error.is_some()).count();
    let retry = failures
        .checked_sub(1)
        .and_then(|earlier| last.checked_add(FIRST_RETRY * (1 << earlier.min(8))).ok());
    Some(retry.map_or(scheduled.timestamp(), |retry| {
        retry.min(scheduled.timestamp())
    }))
}

fn pause_setting(job: &str) -> String {
    format!("paused {job}")
}

impl Runner {
    /// The schedule, which is everyone's, with this person's own runs and progress.
    pub fn statuses(&self, engine: &Engine, person: &str) -> Result<Vec<JobStatus>> {
        let now = engine.now();
        let running = self.running.lock().clone();
        let whole = engine.store().runs(HOME_OWNER, RUNS_SHOWN)?;
        let own = if person == HOME_OWNER {
            whole.clone()
        } else {
            engine.store().runs(person, RUNS_SHOWN)?
        };
        let first_used = engine
            .first_used()?
            .to_zoned_datetime(now.time_zone().clone());
        let status = |job: &Job| {
            let running = running
                .clone()
                .filter(|(_, progress)| progress.job == job.name);
            let running = running.map(|(whose, progress)| {
                if whose == person {
                    progress
                } else {
                    Progress {
                        done: 0,
                        total: 0,
                        ..progress
                    }
                }
            });
            let [runs, own] = [&whole, if job.is_backup() { &whole } else { &own }].map(|runs| {
                let mut runs: Vec<_> = runs
                    .iter()
                    .filter(|run| run.job == job.name)
                    .cloned()
                    .collect();
                if running.is_some() && runs.first().is_some_and(|run| run.seconds.is_none()) {
                    runs.remove(0);
                }
                runs
            });
            let paused = engine
                .store()
                .setting(&pause_setting(&job.name))?
                .is_some_and(|value| value == "true");
            // Runs dated in the future, by a preview or a wrong clock, must not put the schedule
            // off.
            let past = &runs[runs
                .iter()
                .take_while(|run| run.started_at > now.timestamp())
                .count()..];
            let next_run = next_run(job, past, &first_used).filter(|_| !paused);
            Ok(JobStatus {
                name: job.name.clone(),
                schedule: job.schedule.as_ref().map(|cron| cron.as_str().to_owned()),
                schedule_in_words: job
                    .schedule
                    .as_ref()
                    .map_or("off".into(), |cron| in_words(&cron.describe())),
                overdue: running.is_none()
                    && next_run.is_some_and(|next| now.timestamp().duration_since(next) > GRACE),
                failing: runs.first().is_some_and(|run| run.error.is_some()),
                paused,
                next_run,
                running,
                runs: own,
            })
        };
        engine.settings().jobs.iter().map(status).collect()
    }

    pub fn is_running(&self, job: &str) -> bool {
        self.running
            .lock()
            .as_ref()
            .is_some_and(|(_, progress)| progress.job == job)
    }

    pub fn pause(&self, engine: &Engine, job: &Job, paused: bool) -> Result<()> {
        engine
            .writer()
            .store()
            .set_setting(&pause_setting(&job.name), &paused.to_string())?;
        engine.announce();
        Ok(())
    }

    pub fn due(&self, engine: &Engine) -> Result<Due> {
        let now = engine.now().timestamp();
        let settings = engine.settings();
        let statuses = self.statuses(engine, HOME_OWNER)?;
        let jobs = || {
            statuses.iter().filter_map(|status| {
                Some((
                    settings.jobs.iter().find(|job| job.name == status.name)?,
                    status,
                ))
            })
        };
        let due = jobs().filter(|(_, status)| {
            status.running.is_none() && status.next_run.is_some_and(|next| next <= now)
        });
        let due: Vec<_> = due.map(|(job, _)| job.clone()).collect();
        if !due.is_empty() {
            return Ok(Due::Scheduled(due));
        }
        let mut until = statuses
            .iter()
            .filter_map(|status| status.next_run)
            .min()
            .unwrap_or(Timestamp::MAX);
        for (job, _) in jobs().filter(|(job, status)| {
            job.name == job.task.name() && !status.paused && !status.failing
        }) {
            if let Task::Reflect(limits) = &job.task
                && limits.quiet_minutes > 0
                && let Some(quiet_at) = engine
                    .store()
                    .unread(0, engine.latest().message)?
                    .iter()
                    .map(|unread| quiet_at(unread, limits))
                    .min()
            {
                if quiet_at <= now {
                    return Ok(Due::QuietConversations(vec![job.clone()]));
                }
                until = until.min(quiet_at);
            }
        }
        Ok(Due::NothingUntil(until))
    }
}

/// croner's "At 03:00." as a phrase.
fn in_words(description: &str) -> String {
    let phrase = description.trim_end_matches('.');
    match phrase.strip_prefix("At ") {
        Some(time) if time.len() == "03:00".len() => format!("daily at {time}"),
        Some(rest) => format!("at {rest}"),
        None => phrase.to_lowercase(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::{Home, Settings};

    /// The local times at which a job runs when it is checked every ten minutes.
    fn runs_between(schedule: &str, start: &str, hours: i64, error: Option<&str>) -> Vec<String> {
        let empty = tempfile::tempdir().unwrap();
        let mut job = Settings::load(&Home::locate(Some(empty.path())).unwrap())
            .unwrap()
            .jobs
            .remove(0);
        job.schedule = Some(schedule.parse().unwrap());
        let start: ZonedDateTime = start.parse().unwrap();
        let mut runs: Vec<Run> = Vec::new();
        for now in
            (0..hours * 6).map(|step| start.timestamp() + SignedDuration::from_mins(10 * step))
        {
            if next_run(&job, &runs, &start).unwrap() <= now {
                let job = String::new();
                let summary = String::new();
                let error = error.map(String::from);
                runs.insert(
                    0,
                    Run {
                        id: 0,
                        job,
                        started_at: now,
                        seconds: None,
                        summary,
                        error,
                        changed: 0,
                        operation: None,
                    },
                );
            }
        }
        let local = |run: &Run| {
            run.started_at
                .to_zoned_datetime(start.time_zone().clone())
                .strftime("%d %H:%M")
                .to_string()
        };
        runs.iter().rev().map(local).collect()
    }

    #[test]
    fn a_job_runs_once_across_each_daylight_saving_change() {
        assert_eq!(
            runs_between("30 2 * * *", "2027-03-27T12:00[Europe/Berlin]", 48, None),
            ["28 03:00", "29 02:30"]
        );
        assert_eq!(
            runs_between("30 2 * * *", "2027-10-30T12:00[Europe/Berlin]", 48, None),
            ["31 02:30", "01 02:30"]
        );
    }

    #[test]
    fn a_failing_job_is_retried_ever_less_often() {
        let times = runs_between("0 3 * * *", "2027-01-05T02:00[UTC]", 3, Some("disk full"));
        assert_eq!(
            times,
            ["05 03:00", "05 03:10", "05 03:20", "05 03:40", "05 04:20"]
        );
    }
}
