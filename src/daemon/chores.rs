//! What the daemon does at each wake-up. While nothing happens, that is a few comparisons.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::client::Client;
use crate::engine::Searchable;
use crate::error::{ErrorKind, Result};
use crate::files::{export, following};
use crate::jobs::{Due, Order};
use crate::service::Owner;

const TIDY_EVERY: Duration = Duration::from_secs(5);
const FOLLOW_EVERY: Duration = Duration::from_secs(20);
const UNLOAD_AFTER: Duration = Duration::from_secs(60);
/// An import in progress is left to finish, so that it is reflected on in the order in which it was
/// said.
const ARRIVALS_SETTLE: Duration = Duration::from_secs(30);
const AFTER_FAILURE: Duration = Duration::from_secs(60);

pub struct Chores {
    owner: Arc<Owner>,
    client: Client,
    /// The schedule is looked at again at this time, or when there is news.
    next_look: Timestamp,
    news: u64,
    /// The state of the store and the day that the kept Markdown shows.
    exported: Option<([u64; 2], jiff::civil::Date)>,
    last_message: u64,
    settled_at: Instant,
    tidy_at: Instant,
    follow_at: Instant,
    resume_at: Instant,
    /// When there was last news, until memory has been given back since.
    busy_at: Option<Instant>,
}

impl Chores {
    pub fn new(owner: Arc<Owner>) -> Self {
        let now = Instant::now();
        let last_message = owner.service.engine.latest().message;
        let client = Client::within(owner.clone());
        Self {
            owner,
            client,
            next_look: Timestamp::MIN,
            news: 0,
            exported: None,
            last_message,
            settled_at: now,
            tidy_at: now,
            follow_at: now,
            resume_at: now,
            busy_at: None,
        }
    }

    pub fn step(&mut self) {
        if Instant::now() < self.resume_at {
            return;
        }
        for chore in [Self::follow, Self::run_due, Self::tidy, Self::change_model] {
            match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| chore(self))) {
                Ok(Ok(())) => continue,
                Ok(Err(error)) if error.kind == ErrorKind::Stopping => return,
                Ok(Err(error)) => tracing::error!(%error),
                Err(_) => tracing::error!("a chore ran into a bug"),
            }
            let _ = self.owner.service.engine.mend();
            self.resume_at = Instant::now() + AFTER_FAILURE;
        }
    }

    fn follow(&mut self) -> Result<()> {
        if Instant::now() >= self.follow_at {
            self.follow_at = Instant::now() + FOLLOW_EVERY;
            let latest = self.owner.service.engine.latest();
            let today = self.owner.service.engine.now().date();
            let state = Some(([latest.operation, latest.revision], today));
            if self.exported != state {
                self.exported = export::refresh(&self.client)
                    .inspect_err(|error| tracing::error!(%error))
                    .ok()
                    .and(state);
            }
            if let Some(tally) = following::catch_up(&self.client)?.filter(|tally| tally.files > 0)
            {
                tracing::info!(
                    files = tally.files,
                    added = tally.added,
                    unreadable = tally.unreadable,
                    "followed the sources"
                );
            }
        }
        Ok(())
    }

    fn run_due(&mut self) -> Result<()> {
        let engine = &self.owner.service.engine;
        let runner = &self.owner.service.runner;
        if self.last_message != engine.latest().message {
            self.last_message = engine.latest().message;
            self.settled_at = Instant::now() + ARRIVALS_SETTLE;
        }
        if engine.now().timestamp() < self.next_look {
            return Ok(());
        }
        let (jobs, quiet_only) = match runner.due(engine)? {
            Due::Scheduled(jobs) => (jobs, false),
            Due::QuietConversations(jobs) if Instant::now() >= self.settled_at => (jobs, true),
            Due::QuietConversations(_) => (Vec::new(), true),
            Due::NothingUntil(time) => {
                self.next_look = time;
                return Ok(());
            }
        };
        self.next_look = engine.now().timestamp()
            + if jobs.is_empty() {
                TIDY_EVERY
            } else {
                Duration::ZERO
            };
        runner
            .run(
                engine,
                &jobs,
                &Order {
                    author: None,
                    dry_run: false,
                    quiet_only,
                },
                &|_| (),
            )
            .map(drop)
    }

    fn tidy(&mut self) -> Result<()> {
        let engine = &self.owner.service.engine;
        if Instant::now() < self.tidy_at {
            return Ok(());
        }
        self.tidy_at = Instant::now() + TIDY_EVERY;
        let news = engine.news(0, Duration::ZERO);
        let has_news = std::mem::replace(&mut self.news, news) != news;
        if has_news {
            self.next_look = Timestamp::MIN;
            // This embeds in the background what a search would wait for.
            engine.learn_stored_vectors()?;
            Searchable::ALL
                .into_iter()
                .try_for_each(|which| engine.corpus(which).map(drop))?;
        }
        engine.tidy();
        self.busy_at = has_news.then(Instant::now).or(self.busy_at);
        let has_calmed = self
            .busy_at
            .take_if(|at| at.elapsed() > UNLOAD_AFTER)
            .is_some();
        if has_calmed {
            engine.models.shrink();
            engine.shrink()?;
        }
        if engine
            .models
            .unload_idle(UNLOAD_AFTER, Some(engine.search_model()))
            || has_news
            || has_calmed
        {
            crate::models::release_unused_memory();
        }
        Ok(())
    }

    fn change_model(&mut self) -> Result<()> {
        self.owner.service.engine.approach_search_model(TIDY_EVERY)
    }
}
