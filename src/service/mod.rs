//! Serves typed requests, the same way in-process and behind the socket, and decides who may do what.

mod importing;
mod ingesting;
mod jobs;
mod log;
mod owner;
mod reading;
mod replies;
mod requests;
mod restore;
mod review;
mod server;
mod transfer;
pub mod wire;
mod writing;

use serde::{Deserialize, Serialize};

pub use self::ingesting::MOST_MESSAGES_A_REQUEST;
pub use self::owner::{Lock, Owner};
pub use self::replies::*;
pub use self::requests::*;
pub use self::restore::restore;
pub use self::server::Server;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::jobs::{Progress, Runner};
use crate::memory::{Caller, Card, Item, ItemId, Operation};
use crate::plan::Draft;

/// An agent's name, and whether it also talks to other people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub name: String,
    pub public: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Envelope {
    /// Stays the same when the request is sent again.
    pub id: String,
    /// An earlier attempt may have been carried out.
    pub retry: bool,
    pub agent: Option<Agent>,
    pub request: Request,
}

pub struct Service {
    pub engine: Engine,
    pub runner: Runner,
    is_daemon: bool,
}

/// One request's view of the service.
struct Session<'a> {
    service: &'a Service,
    engine: &'a Engine,
    caller: Caller,
    request: String,
    retry: bool,
    progress: &'a dyn Fn(Progress),
}

impl Service {
    pub fn serve(
        &self,
        Envelope { id, retry, agent, request }: Envelope,
        progress: &dyn Fn(Progress),
    ) -> Result<Reply> {
        self.engine.keep_going()?;
        if agent.is_some() && request.is_for() == For::People {
            return Err(Error::failed("only a person may do that").hint("ask them to do it in `dormouse console`"));
        }
        // A watcher only waits.
        let _model = (!matches!(request, Request::Watch(_))).then(|| self.engine.hold_search_model());
        let public = agent.as_ref().is_some_and(|agent| agent.public);
        let caller = Caller { agent: agent.map(|agent| agent.name), public, ..Caller::owner() };
        request.serve(&Session { service: self, engine: &self.engine, caller, request: id, retry, progress })
    }
}

impl Session<'_> {
    fn operation(&self, action: &str, reason: impl Into<String>) -> Operation {
        let operation = Operation::new(Some(&self.caller), action, reason, self.engine.now().timestamp());
        Operation { request: Some(self.request.clone()), ..operation }
    }

    /// The operation that an earlier attempt at this request committed.
    fn earlier_attempt(&self) -> Result<Option<Operation>> {
        if self.retry { self.engine.store.operation_of_request(&self.request) } else { Ok(None) }
    }

    /// Plans and commits one command, and returns the items that `plan` names as they then are.
    fn command(
        &self,
        action: &str,
        reason: &str,
        plan: impl FnOnce(&mut Draft) -> Result<Vec<ItemId>>,
    ) -> Result<Vec<Item>> {
        let writer = self.engine.writer();
        let mut draft = Draft::new(self.engine);
        let ids = match self.earlier_attempt()? {
            Some(done) => {
                let revisions = self.engine.store.revisions_of_operation(done.id)?.into_iter();
                revisions
                    .filter(|revision| !Draft::is_side_effect(&revision.what))
                    .map(|revision| revision.item.id)
                    .collect()
            }
            None => plan(&mut draft)?,
        };
        draft.commit(&writer, &mut self.operation(action, reason))?;
        ids.into_iter().map(|id| draft.get(id)).collect()
    }

    /// An item that the caller may not see is one that does not exist.
    fn visible(&self, draft: &mut Draft, id: ItemId) -> Result<Item> {
        let is_open = |card: &Card| self.caller.agent.is_none() || card.is_recallable(draft.instant());
        draft
            .card(id)
            .filter(|card| self.caller.reader().sees(card) && is_open(card))
            .ok_or_else(|| Error::no_item(id))?;
        draft.get(id)
    }
}
