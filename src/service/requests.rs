//! Every request with its reply. The same types travel in-process and over the socket.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::Session;
use super::replies::{Day, Detail, Health, Imported, Ingested, Learning, Listing, Undone};
use super::transfer::Page;
use crate::error::Result;
use crate::jobs::{JobStatus, Report};
use crate::memory::{Change, Edit, Entry, Filter, Item, ItemId, Layer, Message, Operation, Scope, Usage};
use crate::plan::Verdict;
use crate::recall::{Briefing, BriefingFor, Hit, Queue, Quote};

/// A request that knows its reply's type.
pub trait Call: Into<Request> {
    type Reply;

    fn reply(reply: Reply) -> Option<Self::Reply>;
}

pub(super) trait Serve: Call {
    fn serve(self, session: &Session) -> Result<Self::Reply>;
}

/// Who may make a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum For {
    Anyone,
    People,
}

macro_rules! requests {
    ($($(#[$doc:meta])* $who:ident: $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty),* } -> $reply:ty;)+) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

        #[derive(Debug, Serialize, Deserialize)]
        pub enum Reply { $($name(Box<$reply>)),+ }

        impl Request {
            pub(super) fn is_for(&self) -> For {
                match self { $(Self::$name(_) => For::$who),+ }
            }

            pub(super) fn serve(self, session: &Session) -> Result<Reply> {
                match self { $(Self::$name(request) => Ok(Reply::$name(Box::new(request.serve(session)?)))),+ }
            }
        }
    };
}

/// What can be done to an item by its id alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verb {
    Pin,
    Unpin,
    Archive,
    Restore,
    Forget,
    Promote,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Which {
    These(Vec<ItemId>),
    All,
}

// In the writes that agents may make, `asked` says that the person asked for it.
requests! {
    Anyone: Remember { text: String, layer: Layer, details: Edit, scope: Option<Scope>, project: Option<String>, pin: bool, asked: bool } -> Item;
    Anyone: Amend { id: ItemId, edit: Edit, if_version: Option<u32>, asked: bool } -> Item;
    Anyone: Apply { verb: Verb, ids: Vec<ItemId>, asked: bool } -> Vec<Item>;

    Anyone: Ingest { messages: Vec<Message>, dry_run: bool, reflected: bool } -> Ingested;
    /// The whole of a Markdown file. `file` only names it. `vouched` says that the person has just named the file.
    People: Import { file: String, curated: bool, vouched: bool, entries: Vec<Entry>, dry_run: bool } -> Imported;

    People: ExportMessages { after: u64 } -> Page;
    People: ExportItems { after: u64 } -> Page;
    /// For each id and creation time in an export: its id here, and whether it has yet to be restored.
    People: ClaimIds { items: Vec<(ItemId, Timestamp)>, dry_run: bool } -> Vec<(ItemId, bool)>;
    /// Each item under its claimed id, beside its id in the export.
    People: RestoreItems { items: Vec<(ItemId, Item, Usage)> } -> ();

    /// Most recently said first.
    Anyone: List { filter: Filter, limit: Option<usize> } -> Listing;
    Anyone: Recall { query: String, filter: Filter, limit: usize } -> Vec<Hit>;
    /// A search that is no use, and can find candidates.
    People: Browse { query: String, filter: Filter, limit: usize } -> Vec<Hit>;
    Anyone: History { query: String, limit: usize } -> Vec<Quote>;
    Anyone: Context { wish: BriefingFor } -> Briefing;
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

    People: Log { limit: usize } -> Vec<Operation>;
    People: Changes { operation: u64 } -> Vec<Change>;
    People: Undo { operation: Option<u64> } -> Undone;

    People: RunJobs { names: Vec<String>, dry_run: bool } -> Vec<Report>;
    People: Jobs {} -> Vec<JobStatus>;
    People: Pause { name: String, paused: bool } -> ();
    People: Check {} -> Health;
    /// Answers once the news is no longer `seen`, or after a while.
    People: Watch { seen: u64 } -> u64;
}
