//! Running jobs, and the state of the whole.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Serve, Session};
use crate::error::{Error, Result};
use crate::jobs::{JobStatus, Order, Report, named};
use crate::memory::{Layer, Name, Status};
use crate::service::{Check, Examine, Files, Health, Jobs, Pause, RunJobs, Watch, You};

impl Serve for RunJobs {
    fn serve(self, session: &Session) -> Result<Vec<Report>> {
        let order = Order {
            author: Some(&session.caller),
            dry_run: self.dry_run,
            quiet_only: false,
        };
        let jobs = named(session.engine, &self.names)?;
        if !self.names.is_empty() && jobs.iter().any(|job| job.is_backup()) {
            session.caller.must_manage()?;
        }
        session
            .service
            .runner
            .run(session.engine, &jobs, &order, session.progress)
    }
}

impl Serve for Jobs {
    fn serve(self, session: &Session) -> Result<Vec<JobStatus>> {
        session
            .service
            .runner
            .statuses(session.engine, &session.caller.person)
    }
}

impl Serve for Pause {
    fn serve(
        self,
        Session {
            service, engine, ..
        }: &Session,
    ) -> Result<()> {
        named(engine, &[self.name])?
            .iter()
            .try_for_each(|job| service.runner.pause(engine, job, self.paused))
    }
}

impl Serve for Check {
    fn serve(self, session: &Session) -> Result<Health> {
        let Session { engine, caller, .. } = session;
        let reader = caller.reader();
        let now = engine.now();
        let store = engine.home.store_file();
        let [mut memories, mut notes, mut archived, mut waiting] = [0; 4];
        let mut by_agent = BTreeMap::new();
        for card in engine.catalog().cards().filter(|card| reader.sees(card)) {
            match (card.status(now.timestamp()), card.layer) {
                (Status::Active, Layer::LongTerm) => memories += 1,
                (Status::Active, Layer::Note) => notes += 1,
                (Status::Archived, _) => archived += 1,
                _ => {}
            }
            if card.agent != Name::NONE {
                by_agent.entry(card.agent).or_insert(*card);
            }
            waiting += usize::from(card.is_in_queue(now.timestamp()) && reader.may_write(card));
        }
        let size = |path: &std::path::Path| path.metadata().map_or(0, |file| file.len());
        Ok(Health {
            daemon: session.service.is_daemon,
            version: env!("CARGO_PKG_VERSION").into(),
            now: now.timestamp(),
            time_zone: now.time_zone().iana_name().map(String::from),
            files: caller.at_home.then(|| Files {
                store_bytes: size(&store) + size(&store.with_added_extension("wal")),
                store,
                config: engine.home.config_file(),
            }),
            you: (!engine.team().is_alone()).then(|| You {
                name: caller.person.clone(),
                role: caller.rank,
                workspace: caller.workspace.clone(),
            }),
            search_model: engine.search_model().name.clone(),
            memories,
            notes,
            archived,
            waiting,
            messages: engine.store().message_count(&caller.person)?,
            agents: engine
                .items(by_agent.values())?
                .into_iter()
                .filter_map(|item| item.reach.agent)
                .collect(),
            jobs: Jobs {}.serve(session)?,
        })
    }
}

impl Serve for Examine {
    fn serve(self, Session { engine, .. }: &Session) -> Result<()> {
        engine.store().read_everything()?;
        if let Some(copy) = engine.store().unclean_copies()?.first() {
            return Err(
                Error::failed(format!("{} still holds what was erased", copy.display()))
                    .hint("delete it"),
            );
        }
        if engine.store().needs_rewrite()? || !engine.store().unfinished_purges()?.is_empty() {
            return Err(Error::failed("a purge has not yet rewritten every file")
                .hint("free some disk space, and restart the daemon"));
        }
        Ok(())
    }
}

impl Serve for Watch {
    fn serve(self, session: &Session) -> Result<u64> {
        Ok(session.engine.news(self.seen, Duration::from_secs(60)))
    }
}
