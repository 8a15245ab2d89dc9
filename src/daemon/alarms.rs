//! Wakes the daemon at each job's scheduled time. An alarm only prompts a look at the stored runs,
//! which decide what is due, because the scheduler forgets missed runs and daylight saving.

use std::sync::mpsc::SyncSender;

use chrono::FixedOffset;
use tokio_cron_scheduler::{Job, JobScheduler};

use crate::engine::Engine;
use crate::error::{Error, Result};

pub struct Alarms {
    scheduler: JobScheduler,
    wake: SyncSender<WakeUp>,
    /// The schedules that are registered, and the zone's offset in seconds when they were.
    set_for: (Vec<String>, i32),
    registered: Vec<Job>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WakeUp {
    Look,
    Stop,
}

impl Alarms {
    pub async fn start(wake: SyncSender<WakeUp>) -> Result<Self> {
        let scheduler = JobScheduler::new().await?;
        scheduler.start().await?;
        Ok(Self {
            scheduler,
            wake,
            set_for: Default::default(),
            registered: Vec::new(),
        })
    }

    /// Registers the schedules anew if they have changed, or the zone's offset has.
    pub async fn set(&mut self, engine: &Engine) -> Result<()> {
        let settings = engine.settings();
        let schedules = settings
            .jobs
            .iter()
            .filter_map(|job| Some(job.schedule.as_ref()?.as_str().to_owned()));
        let wanted = (schedules.collect(), engine.now().offset().seconds());
        if wanted == self.set_for {
            return Ok(());
        }
        self.set_for = wanted;
        for job in std::mem::take(&mut self.registered) {
            self.scheduler.remove(&job.guid()).await?;
        }
        let (schedules, seconds) = &self.set_for;
        let offset = FixedOffset::east_opt(*seconds)
            .ok_or_else(|| Error::failed("the zone's offset is over a day"))?;
        for schedule in schedules {
            // The scheduler wants the seconds too.
            let pattern = if schedule.starts_with('@') {
                schedule.clone()
            } else {
                format!("0 {schedule}")
            };
            let wake = self.wake.clone();
            match Job::new_tz(pattern, offset, move |_, _| _ = wake.try_send(WakeUp::Look)) {
                Ok(job) => {
                    self.scheduler.add(job.clone()).await?;
                    self.registered.push(job);
                }
                Err(_) => tracing::debug!(schedule, "only the steady pulse wakes this job"),
            }
        }
        tracing::debug!(alarms = self.registered.len(), "set the alarms");
        Ok(())
    }

    pub async fn stop(mut self) -> Result<()> {
        Ok(self.scheduler.shutdown().await?)
    }
}
