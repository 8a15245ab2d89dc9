//! The commands that run jobs and report on them.

use super::{Cli, args, render};
use crate::error::{Error, Result};
use crate::files::night::{self, Night};
use crate::jobs::Progress;
use crate::service::{Check, Jobs, Pause};

impl Cli {
    pub fn run_jobs(&self, names: Vec<String>, dry_run: bool) -> Result<()> {
        let bar = self.out.bar("{pos}/{len}");
        let watch = |Progress { job, done, total }| {
            if total > 0 {
                bar.set_message(job);
                bar.set_length(total);
                bar.set_position(done);
            }
        };
        let Night {
            followed,
            reports,
            problem,
        } = night::run(&self.client, names, dry_run, &watch)?;
        bar.finish_and_clear();
        self.out.show(&reports, || {
            let tally = followed
                .iter()
                .filter(|tally| tally.files + tally.unreadable > 0)
                .map(render::tally);
            let ending = if dry_run {
                "That was a dry run: nothing has changed.\n"
            } else {
                ""
            };
            tally
                .chain([render::reports(&reports), ending.into()])
                .collect()
        })?;
        let failures: Vec<_> = reports
            .iter()
            .filter_map(|report| Some(format!("{} failed: {}", report.job, report.error.as_ref()?)))
            .collect();
        if failures.is_empty() {
            problem.map_or(Ok(()), Err)
        } else {
            Err(Error::failed(failures.join("\n")))
        }
    }

    pub fn jobs(&self, command: Option<args::Jobs>) -> Result<()> {
        match command {
            Some(args::Jobs::Pause { job }) => self.client.call(Pause {
                name: job,
                paused: true,
            })?,
            Some(args::Jobs::Resume { job }) => self.client.call(Pause {
                name: job,
                paused: false,
            })?,
            None => {}
        }
        let jobs = self.client.call(Jobs {})?;
        self.out.show(&jobs, || render::jobs(&jobs, &self.zone))
    }

    pub fn status(&self, check: bool) -> Result<()> {
        let health = self.client.call(Check {})?;
        self.out
            .show(&health, || render::status(&health, &self.zone))?;
        match health
            .jobs
            .iter()
            .filter(|_| check)
            .find_map(|job| Some((job, job.trouble()?)))
        {
            Some((job, trouble)) => Err(Error::failed(format!("{} is {trouble}", job.name))
                .hint("`dormouse jobs` says more")),
            None => Ok(()),
        }
    }
}
