//! Serves typed requests, the same way in-process, behind the socket and over HTTP.

mod handlers;
mod protocol;
pub mod transport;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use self::handlers::Session;
pub use self::protocol::*;
pub use self::transport::{Owner, Server};
use crate::access::Agent;
use crate::engine::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::jobs::{Progress, Runner};

#[derive(Clone, Serialize, Deserialize)]
pub struct Envelope {
    /// Stays the same when the request is sent again.
    pub id: String,
    /// An earlier attempt may have been carried out.
    pub retry: bool,
    /// Without one, the request is from the home's owner.
    pub token: Option<String>,
    pub workspace: Option<String>,
    pub agent: Option<Agent>,
    pub request: Request,
}

impl Envelope {
    /// A first attempt by the home's owner.
    pub fn new(request: impl Into<Request>) -> Self {
        let id = format!("{:016x}", fastrand::u64(..));
        Self {
            id,
            retry: false,
            token: None,
            workspace: None,
            agent: None,
            request: request.into(),
        }
    }
}

pub struct Service {
    pub engine: Engine,
    pub runner: Runner,
    is_daemon: bool,
    /// How many ids each person has claimed for an export, and not yet used.
    claimed: Mutex<HashMap<String, usize>>,
}

impl Service {
    pub fn serve(&self, envelope: Envelope, progress: &dyn Fn(Progress)) -> Result<Reply> {
        let Envelope {
            id,
            retry,
            token,
            workspace,
            agent,
            request,
        } = envelope;
        self.engine.keep_going()?;
        check_length(&id)?;
        if let Some(agent) = &agent {
            check_length(&agent.name)?;
        }
        let caller = self
            .engine
            .team()
            .caller(token.as_deref(), workspace.as_deref(), agent)?;
        caller.must_be(request.open_to())?;
        // A watcher only waits.
        let _model =
            (!matches!(request, Request::Watch(_))).then(|| self.engine.hold_search_model());
        let session = Session {
            service: self,
            engine: &self.engine,
            caller,
            token,
            request: id,
            retry,
            progress,
        };
        let bug = |_| {
            Err(Error::failed("the request ran into a bug")
                .hint("the daemon's log has the details"))
        };
        catch_unwind(AssertUnwindSafe(|| request.serve(&session)))
            .unwrap_or_else(bug)
            .inspect_err(|error| {
                if error.kind == ErrorKind::Failed
                    && let Err(error) = self.engine.mend()
                {
                    tracing::error!(%error);
                }
            })
    }
}

fn check_length(name: &str) -> Result<()> {
    const LONGEST: usize = 200;
    if name.len() > LONGEST {
        return Err(Error::usage(format!(
            "a request's id and an agent's name have at most {LONGEST} bytes"
        ))
        .hint("shorten it"));
    }
    Ok(())
}
