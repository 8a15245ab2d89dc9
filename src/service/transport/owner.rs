//! The one process that has the store open.

use std::sync::Arc;
use std::time::Duration;

use crate::engine::{Clock, Engine};
use crate::error::Result;
use crate::jobs::Runner;
use crate::models::Models;
use crate::service::Service;
use crate::settings::Home;
use crate::store::Lock;

pub struct Owner {
    pub service: Service,
    first_news: u64,
    // Dropped after the service has closed the store.
    lock: Lock,
}

impl Owner {
    pub fn open(
        home: &Home,
        lock: Lock,
        models: Arc<Models>,
        clock: Clock,
        is_daemon: bool,
    ) -> Result<Self> {
        home.check_store_is_not_lost()?;
        let engine = Engine::open(home, models, clock)?;
        // A full disk must not keep anyone from reading. `doctor` reports what is left undone.
        if let Err(error) = crate::erasure::catch_up(&engine) {
            tracing::warn!(%error, "cannot finish an erasure");
        }
        if is_daemon {
            engine.resume_search_model()?;
        }
        let first_news = engine.news(0, Duration::ZERO);
        let service = Service {
            engine,
            runner: Runner::default(),
            is_daemon,
            claimed: Default::default(),
        };
        Ok(Self {
            service,
            first_news,
            lock,
        })
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        let news = self.service.engine.news(0, Duration::ZERO);
        if news != self.first_news {
            self.lock.leave_news(news);
        }
    }
}
