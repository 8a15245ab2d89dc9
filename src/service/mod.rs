//! Serves typed requests, the same way in-process and behind the socket, and decides who may do what.

mod identity;
mod importing;
mod ingesting;
mod jobs;
mod log;
mod origins;
mod owner;
mod purging;
mod reading;
mod refusals;
mod replies;
mod requests;
mod restore;
mod review;
mod server;
mod sharing;
mod team;
mod transfer;
pub mod wire;
mod writing;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub use self::ingesting::MOST_MESSAGES_A_REQUEST;
pub use self::owner::{Lock, Owner};
pub use self::replies::*;
pub use self::requests::*;
pub use self::restore::restore;
pub use self::server::Server;
use crate::engine::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::jobs::{Progress, Runner};
use crate::memory::{Agent, Caller, Card, Item, ItemId, Notice, Operation, Scope};
use crate::plan::Draft;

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
        Self { id, retry: false, token: None, workspace: None, agent: None, request: request.into() }
    }
}

pub struct Service {
    pub engine: Engine,
    pub runner: Runner,
    is_daemon: bool,
    /// How many ids each person has claimed for an export, and not yet used.
    claimed: Mutex<HashMap<String, usize>>,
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
    pub fn serve(&self, envelope: Envelope, progress: &dyn Fn(Progress)) -> Result<Reply> {
        let Envelope { id, retry, token, workspace, agent, request } = envelope;
        self.engine.keep_going()?;
        [Some(&id), agent.as_ref().map(|agent| &agent.name)].into_iter().flatten().try_for_each(|name| short(name))?;
        let caller = self.engine.team().caller(token.as_deref(), workspace.as_deref(), agent)?;
        if caller.agent.is_some() && request.is_for() != For::Anyone {
            return Err(Error::forbidden("only a person may do that").hint("ask them to do it in `dormouse console`"));
        }
        if request.is_for() == For::Admins {
            caller.must_manage()?;
        }
        // A watcher only waits.
        let _model = (!matches!(request, Request::Watch(_))).then(|| self.engine.hold_search_model());
        let session = Session { service: self, engine: &self.engine, caller, request: id, retry, progress };
        let bug = |_| Err(Error::failed("the request ran into a bug").hint("the daemon's log has the details"));
        catch_unwind(AssertUnwindSafe(|| request.serve(&session))).unwrap_or_else(bug).inspect_err(|error| {
            if error.kind == ErrorKind::Failed
                && let Err(error) = self.engine.mend()
            {
                tracing::error!(%error);
            }
        })
    }
}

fn short(name: &str) -> Result<()> {
    const LONGEST: usize = 200;
    let refusal = || Error::usage(format!("a request's id and an agent's name have at most {LONGEST} bytes"));
    (name.len() <= LONGEST).then_some(()).ok_or_else(|| refusal().hint("shorten it"))
}

impl Session<'_> {
    fn operation(&self, action: &str, reason: impl Into<String>) -> Operation {
        let operation = Operation::new(Some(&self.caller), action, reason, self.engine.now().timestamp());
        Operation { request: Some(self.request.clone()), ..operation }
    }

    fn notice(&self, action: &str, reason: impl Into<String>, notice: Notice) -> Operation {
        Operation { notice: Some(notice), ..self.operation(action, reason) }
    }

    /// The operation that an earlier attempt at this request committed.
    fn earlier_attempt(&self) -> Result<Option<Operation>> {
        if !self.retry {
            return Ok(None);
        }
        let done = self.engine.store.operation_of_request(&self.caller.person, &self.request)?;
        Ok(done.filter(|done| done.agent == self.caller.agent))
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
        let ids = match self.earlier_attempt()?.filter(|done| done.action == action) {
            Some(done) => {
                let revisions = self.engine.store.revisions_of_operation(done.id)?.into_iter();
                let ids = revisions
                    .filter(|revision| !Draft::is_side_effect(&revision.what))
                    .map(|revision| revision.item.id);
                // The caller may have left the workspace since, and the item been changed by others.
                let reader = Caller { public: false, ..self.caller.clone() }.reader();
                let is_theirs = |card: Card| reader.sees(&card) && (card.scope.is_shared() || !self.caller.public);
                ids.filter(|&id| draft.card(id).is_some_and(is_theirs)).collect()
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

    fn writable(&self, draft: &mut Draft, id: ItemId) -> Result<Item> {
        let item = self.visible(draft, id)?;
        self.must_write_in(item.scope).map(|()| item)
    }

    fn must_write_in(&self, scope: Scope) -> Result<()> {
        match scope {
            _ if self.caller.may_write_in(scope) => Ok(()),
            Scope::Personal | Scope::Relationship => {
                Err(Error::usage("this agent also talks to other people, so it has no personal memory")
                    .hint("leave out the scope"))
            }
            Scope::Workspace if !self.caller.workspaces.contains(&self.caller.workspace) => {
                Err(Error::forbidden(format!("{} is not a member of this workspace", self.caller.person))
                    .hint("ask an admin for `dormouse workspace join`"))
            }
            _ => Err(Error::forbidden("a viewer cannot change shared memory").hint("ask an admin for another role")),
        }
    }

    /// Gives a new item its scope. A person can name the agent that a `relationship` or `agent` item is for.
    fn place(&self, item: &mut Item, scope: Scope, agent: Option<String>) -> Result<()> {
        self.must_write_in(scope)?;
        item.set_scope(scope, &self.caller);
        if let Some(agent) = agent {
            if self.caller.agent.is_some() || !matches!(scope, Scope::Relationship | Scope::Agent) {
                return Err(Error::usage("only a person names an agent, in the scopes relationship and agent")
                    .hint("leave out the agent, or add --scope"));
            }
            item.agent = Some(crate::memory::checked_name(&agent)?);
        } else if item.agent.is_none() && scope == Scope::Agent && !self.engine.team().is_alone() {
            return Err(Error::usage("no agent is named, so nobody else would see it")
                .hint("name one of your own with --agent"));
        }
        Ok(())
    }
}
