//! Every request with its reply. The same types travel in-process and over the socket.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Session;
use super::origins::HideOrigins;
use super::replies::*;
use super::transfer::Page;
use crate::error::{Error, ErrorKind, Result};
use crate::jobs::{JobStatus, Report};
use crate::memory::{
    Change, Edit, Entry, Filter, Item, ItemId, Layer, Message, Operation, Patch, Scope, Team, TeamChange, Usage,
};
use crate::plan::Verdict;
use crate::recall::{Briefing, BriefingFor, Hit, Queue, Quote};

/// A request that knows its reply's type.
pub trait Call: Into<Request> {
    type Reply: DeserializeOwned;

    fn reply(reply: Reply) -> Option<Self::Reply>;
}

pub(super) trait Serve: Call {
    fn serve(self, session: &Session) -> Result<Self::Reply>;
}

/// Who may make a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum For {
    Anyone,
    /// Not their agents.
    People,
    /// And owners.
    Admins,
}

macro_rules! requests {
    ($($(#[$doc:meta])* $who:ident: $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty),* } -> $reply:ty;)+) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
            #[serde(deny_unknown_fields)]
            pub struct $name { $($(#[$field_doc])* pub $field: $type),* }

            impl From<$name> for Request {
                fn from(request: $name) -> Self {
                    Self::$name(Box::new(request))
                }
            }

            impl Call for $name {
                type Reply = $reply;

                fn reply(reply: Reply) -> Option<$reply> {
                    if let Reply::$name(reply) = reply { Some(*reply) } else { None }
                }
            }
        )+

        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub enum Request { $($name(Box<$name>)),+ }

        #[derive(Serialize, Deserialize)]
        pub enum Reply { $($name(Box<$reply>)),+ }

        impl Reply {
            /// Without the request's name around it.
            pub fn to_json(&self) -> serde_json::Result<Vec<u8>> {
                match self { $(Self::$name(reply) => serde_json::to_vec(reply)),+ }
            }
        }

        impl Request {
            pub const NAMES: &[&str] = &[$(stringify!($name)),+];

            /// Reads the fields of the request of that name, which may be in snake case.
            pub fn from_json(name: &str, fields: &[u8]) -> Result<Self> {
                let wrong = |cause| Error::usage(format!("cannot read the request: {cause}")).hint("docs/http.md lists the fields");
                let name = name.replace('_', "");
                $(if name.eq_ignore_ascii_case(stringify!($name)) {
                    return serde_json::from_slice(fields).map(Self::$name).map_err(wrong);
                })+
                Err(Error::new(ErrorKind::NotFound, "there is no such request").hint("docs/http.md lists them"))
            }

            pub fn to_json(&self) -> (&'static str, serde_json::Result<Vec<u8>>) {
                match self { $(Self::$name(request) => (stringify!($name), serde_json::to_vec(request))),+ }
            }

            pub(super) fn is_for(&self) -> For {
                match self { $(Self::$name(_) => For::$who),+ }
            }

            pub(super) fn serve(self, session: &Session) -> Result<Reply> {
                match self { $(Self::$name(request) => {
                        let mut reply = request.serve(session)?;
                        reply.hide_origins(&session.caller.reader());
                        Ok(Reply::$name(Box::new(reply)))
                    })+ }
            }
        }
    };
}

/// What can be done to an item by its id alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    Pin,
    Unpin,
    Archive,
    Restore,
    Forget,
    Promote,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Which {
    These(Vec<ItemId>),
    All,
}

fn long_term() -> Layer {
    Layer::LongTerm
}

fn ten() -> usize {
    10
}

// In the writes that agents may make, `asked` says that the person asked for it.
requests! {
    Anyone: Remember {
        text: String,
        #[serde(default = "long_term")] layer: Layer,
        #[serde(default)] details: Edit,
        scope: Option<Scope>,
        agent: Option<String>,
        project: Option<String>,
        #[serde(default)] pin: bool,
        #[serde(default)] asked: bool
    } -> Item;
    Anyone: Amend { id: ItemId, edit: Edit, if_version: Option<u32>, #[serde(default)] asked: bool } -> Item;
    Anyone: Apply { verb: Verb, ids: Vec<ItemId>, #[serde(default)] asked: bool } -> Vec<Item>;
    People: Purge { ids: Vec<ItemId>, #[serde(default)] dry_run: bool } -> Purged;
    People: Share { id: ItemId, scope: Scope, agent: Option<String> } -> Item;

    Anyone: Ingest { messages: Vec<Message>, #[serde(default)] dry_run: bool, #[serde(default)] reflected: bool } -> Ingested;
    /// The whole of a Markdown file. `file` only names it. `vouched` says that the person has just named the file.
    People: Import { file: String, curated: bool, vouched: bool, entries: Vec<Entry>, dry_run: bool } -> Imported;

    People: ExportMessages { after: u64 } -> Page;
    People: ExportItems { after: u64 } -> Page;
    /// For each id and creation time in an export: its id here, and whether it has yet to be restored.
    People: ClaimIds { items: Vec<(ItemId, Timestamp)>, dry_run: bool } -> Vec<(ItemId, bool)>;
    /// Each item under its claimed id, beside its id in the export.
    People: RestoreItems { items: Vec<(ItemId, Item, Usage)> } -> RestoredItems;

    /// Most recently said first.
    Anyone: List { #[serde(default)] filter: Filter, limit: Option<usize> } -> Listing;
    Anyone: Recall { query: String, #[serde(default)] filter: Filter, #[serde(default = "ten")] limit: usize } -> Vec<Hit>;
    /// A search that is no use, and can find candidates.
    People: Browse { query: String, filter: Filter, limit: usize } -> Vec<Hit>;
    Anyone: History { query: String, #[serde(default = "ten")] limit: usize } -> Vec<Quote>;
    Anyone: Context { #[serde(default)] wish: BriefingFor } -> Briefing;
    People: Show { id: ItemId } -> Detail;
    /// The latest `days` that have notes, up to `last`.
    People: Journal { last: Option<Date>, days: usize } -> Vec<Day>;
    People: Learnings { limit: Option<usize> } -> Vec<Learning>;
    /// Soonest first.
    People: Ending { within_days: u32, limit: usize } -> Vec<Item>;

    People: Waiting { limit: Option<usize> } -> Queue;
    /// Starts the time after which ignored candidates lapse.
    People: Shown { ids: Vec<ItemId> } -> ();
    People: Decide { which: Which, verdict: Verdict, edit: Option<Edit>, if_version: Option<u32> } -> Vec<Item>;

    People: Log { #[serde(default = "ten")] limit: usize } -> Vec<Operation>;
    People: Changes { operation: u64 } -> Vec<Change>;
    People: Undo { operation: Option<u64> } -> Undone;

    People: RunJobs { names: Vec<String>, dry_run: bool } -> Vec<Report>;
    People: Jobs {} -> Vec<JobStatus>;
    Admins: Pause { name: String, paused: bool } -> ();
    People: Check {} -> Health;
    /// Reads the whole store.
    Admins: Examine {} -> ();
    /// Answers once the news is no longer `seen`, or after a while.
    People: Watch { seen: u64 } -> u64;

    People: Roster {} -> Team;
    People: Manage { change: TeamChange } -> Team;
    /// `name` is a user's or an agent's.
    People: CreateToken { name: String, person: Option<String> } -> NewToken;

    People: Identity { agent: Option<String> } -> IdentityState;
    People: PatchDiff { number: usize } -> String;
    Admins: PatchIdentity { id: ItemId, reason: String, agent: Option<String> } -> Patch;
    Admins: RevertPatch { number: usize, reason: String } -> Patch;
}
