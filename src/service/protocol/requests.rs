//! Every request with its reply. The same types travel in-process and over the socket.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::*;
use crate::access::{OpenTo, Team, TeamChange};
use crate::erasure::Purged;
use crate::error::{Error, ErrorKind, Result};
use crate::jobs::{JobStatus, Report};
use crate::memory::{
    Change, Edit, Entry, ExportedItem, Filter, IncomingMessage, ItemId, Layer, Operation, Patch,
    ProjectRef, Scope, SourceView, Tombstone, Uid,
};
use crate::plan::{Verb, Verdict};
use crate::recall::{BriefingFor, Quote};
use crate::service::handlers::{Serve, Session};

/// A request that knows its reply's type.
pub trait Call: Into<Request> {
    type Reply: DeserializeOwned;

    fn reply(reply: Reply) -> Option<Self::Reply>;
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

            pub(in crate::service) fn open_to(&self) -> OpenTo {
                match self { $(Self::$name(_) => OpenTo::$who),+ }
            }

            pub(in crate::service) fn serve(self, session: &Session) -> Result<Reply> {
                match self { $(Self::$name(request) => Ok(Reply::$name(Box::new(request.serve(session)?)))),+ }
            }
        }
    };
}

impl Request {
    /// Whether it can take away or change words that an agent has been given.
    pub fn can_withdraw(&self) -> bool {
        match self {
            Self::Purge(request) => !request.dry_run,
            Self::ForgetConversations(request) => !request.dry_run,
            Self::LayTombstones(request) => !request.dry_run,
            Self::Amend(_)
            | Self::Apply(_)
            | Self::Decide(_)
            | Self::Undo(_)
            | Self::ForgetFound(_) => true,
            _ => false,
        }
    }
}

/// Which of the caller's messages are meant. All the fields that are given must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    /// Conversations, each by the name that its input gave or by its short id.
    pub ids: Vec<String>,
    pub project: Option<ProjectRef>,
    pub since: Option<String>,
    pub until: Option<String>,
}

/// What an exported item is recognised by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemKey {
    pub id: ItemId,
    pub uids: Vec<Uid>,
    /// It is from format 1, which had none.
    #[serde(default)]
    pub is_uid_guessed: bool,
    /// The hashes of its text and of those that it had before.
    pub phrase: u64,
    pub earlier_texts: Vec<u64>,
    pub layer: Layer,
    pub scope: Scope,
    pub project: Option<ProjectRef>,
    pub first_said_at: Timestamp,
    pub end: Option<Timestamp>,
    pub is_refused: bool,
}

/// An exported item, with the ids that it and the items that it links to have here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claimed {
    pub record: ExportedItem,
    pub id: ItemId,
    pub links: Vec<(ItemId, ItemId)>,
    #[serde(default)]
    pub is_namesake: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Which {
    These(Vec<ItemId>),
    All,
}

impl Ingest {
    pub const MOST_MESSAGES: usize = 1000;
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
        project: Option<ProjectRef>,
        #[serde(default)] pin: bool,
        #[serde(default)] asked: bool
    } -> ItemView;
    Anyone: Amend {
        id: ItemId,
        #[serde(default)] edit: Edit,
        project: Option<ProjectRef>,
        if_version: Option<u32>,
        #[serde(default)] asked: bool
    } -> ItemView;
    Anyone: Apply { verb: Verb, ids: Vec<ItemId>, #[serde(default)] asked: bool } -> Vec<ItemView>;
    People: Purge {
        #[serde(default)] ids: Vec<ItemId>,
        conversations: Option<Selection>,
        #[serde(default)] dry_run: bool
    } -> Purged;
    /// The items and messages that clearly match a topic.
    People: FindTopic { topic: String } -> Topic;
    People: ForgetFound { ids: Vec<ItemId>, messages: Vec<SourceView> } -> Forgotten;
    /// With `all`, also those that are forgotten whole.
    People: ListConversations {
        #[serde(default)] selection: Selection,
        #[serde(default)] all: bool,
        limit: Option<usize>
    } -> Vec<ConversationView>;
    People: ShowConversation { id: String } -> Transcript;
    People: ForgetConversations { selection: Selection, #[serde(default)] dry_run: bool } -> Forgotten;
    People: Share { id: ItemId, scope: Scope, agent: Option<String> } -> ItemView;

    Anyone: Ingest {
        messages: Vec<IncomingMessage>,
        #[serde(default)] dry_run: bool,
        #[serde(default)] reflected: bool
    } -> Ingested;
    /// The whole of a Markdown file. `file` only names it. `vouched` says that the person has just
    /// named the file, and that it is not where an agent keeps its own notes.
    People: Import {
        file: String,
        curated: bool,
        vouched: bool,
        entries: Vec<Entry>,
        project: Option<ProjectRef>,
        dry_run: bool
    } -> Imported;
    People: ExportTombstones { after: u64 } -> Page;
    People: ExportMessages { after: u64 } -> Page;
    People: ExportItems { after: u64 } -> Page;
    People: LayTombstones { tombstones: Vec<Tombstone>, dry_run: bool } -> Laid;
    /// What each item of an export is here.
    People: ClaimIds { items: Vec<ItemKey>, dry_run: bool } -> Vec<Claim>;
    People: MergeItems { items: Vec<Claimed>, #[serde(default)] dry_run: bool } -> MergedItems;

    /// Fails if a name that someone typed could be several repositories.
    People: CheckProject { project: ProjectRef } -> ();

    /// Most recently said first.
    Anyone: List { #[serde(default)] filter: Filter, limit: Option<usize> } -> Listing;
    Anyone: Recall { query: String, #[serde(default)] filter: Filter, #[serde(default = "ten")] limit: usize } -> Vec<Hit>;
    /// A search for the console, which finds candidates too and does not count as a use of its
    /// hits.
    People: Browse { query: String, filter: Filter, limit: usize } -> Vec<Hit>;
    Anyone: History { query: String, #[serde(default = "ten")] limit: usize } -> Vec<Quote>;
    Anyone: Context { #[serde(default)] wish: BriefingFor } -> Briefing;
    People: Show { id: ItemId } -> Detail;
    /// The notes of one day, or else of the latest `days` that have any.
    People: Journal { day: Option<String>, days: usize } -> Vec<Day>;
    People: Learnings { limit: Option<usize> } -> Vec<Learning>;
    /// Soonest first.
    People: Ending { within_days: u32, limit: usize } -> Vec<ItemView>;

    People: Waiting { limit: Option<usize> } -> Queue;
    /// Starts the time after which ignored candidates lapse.
    People: Shown { ids: Vec<ItemId> } -> ();
    People: Decide { which: Which, verdict: Verdict, edit: Option<Edit>, project: Option<ProjectRef>, if_version: Option<u32> } -> Vec<ItemView>;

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
    People: CreateToken { name: String, person: Option<String>, #[serde(default)] replace: bool } -> NewToken;
    /// Exchanges the request's own token, if someone else made it, for one that only its person
    /// has.
    Invited: Redeem {} -> Option<NewToken>;

    People: GetIdentity { agent: Option<String> } -> IdentityState;
    People: PatchDiff { number: usize } -> String;
    Admins: PatchIdentity { id: ItemId, reason: String, agent: Option<String> } -> Patch;
    Admins: RevertPatch { number: usize, reason: String } -> Patch;
}
