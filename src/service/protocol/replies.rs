//! The replies that are more than an item or a list of them.

use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::access::Token;
use crate::erasure::Purged;
use crate::jobs::JobStatus;
use crate::memory::{Change, Evidence, ItemId, Layer, Operation, Patch, Rank, Usage, day_of};
use crate::service::{ItemView, MessageView};
use crate::text::display::{clipped, counted};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ingested {
    pub added: usize,
    pub known: usize,
    /// How many of the added messages had a credential masked.
    pub masked: usize,
    /// How many were left out: as off the record, as purged before, or as part of an ignored
    /// project.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub withheld: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    #[serde(flatten)]
    pub item: ItemView,
    /// From 0 to 100.
    #[serde(rename = "match")]
    pub percent: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Briefing {
    pub text: String,
    pub items: Vec<ItemView>,
    /// How many items did not fit the budget.
    pub omitted: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Queue {
    pub items: Vec<ItemView>,
    /// How many wait in all.
    pub total: usize,
    /// How many to offer at first.
    pub batch: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    pub changes: Vec<Change>,
    pub known: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub items: Vec<ItemView>,
    /// How many match, whatever the limit.
    pub total: usize,
}

/// An item with everything that explains it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    #[serde(flatten)]
    pub item: ItemView,
    pub uses: Usage,
    pub evidence: Vec<Evidence>,
    /// The conversation around each of its latest sources, and the messages of its context.
    pub excerpts: Vec<Vec<MessageView>>,
    pub predecessors: Vec<ItemView>,
    /// Oldest first.
    pub history: Vec<Step>,
}

impl Detail {
    /// What there is to know beside the text, as names and values.
    pub fn facts(&self, zone: &TimeZone) -> Vec<(&'static str, String)> {
        let item = &self.item;
        let ids = |ids: &[ItemId]| {
            ids.iter()
                .map(ItemId::to_string)
                .collect::<Vec<_>>()
                .join(" ")
        };
        let layer = if item.layer == Layer::Note {
            "daily note"
        } else {
            "long-term"
        };
        let core = if item.pinned {
            ", pinned"
        } else if item.core {
            ", core"
        } else {
            ""
        };
        let used = |last| {
            format!(
                "{}, last on {}",
                counted(self.uses.times as usize, "time"),
                day_of(last, zone)
            )
        };
        let facts = [
            ("status", format!("{}: {}", item.status, item.reason)),
            (
                "proposal",
                item.proposal
                    .iter()
                    .map(|proposal| format!("{}: {}", proposal.action, proposal.reason))
                    .collect(),
            ),
            ("new text", item.proposed_text().unwrap_or_default().into()),
            ("kind", format!("{}, {layer}", item.kind)),
            (
                "scope",
                format!(
                    "{}, {}",
                    item.scope,
                    item.project
                        .as_ref()
                        .map_or("everywhere".into(), |name| format!("in {name}"))
                ),
            ),
            (
                "weight",
                format!(
                    "importance {}{core}, confidence {:.0}%",
                    item.importance,
                    item.confidence * 100.0
                ),
            ),
            (
                "last day",
                item.last_day(zone)
                    .map(|day| day.to_string())
                    .unwrap_or_default(),
            ),
            ("tags", item.tags.join(", ")),
            ("department", item.department.clone().unwrap_or_default()),
            (
                "author",
                Some(item.person.clone())
                    .filter(|person| item.scope.is_shared() && person != crate::memory::HOME_OWNER)
                    .unwrap_or_default(),
            ),
            ("copy of", ids(item.shared_from.as_slice())),
            ("agent", item.agent.clone().unwrap_or_default()),
            ("disputed by", ids(&item.disputed_by)),
            ("stands for", ids(&item.folds)),
            ("digest", ids(item.digest.as_slice())),
            ("signals", item.signals.join("; ")),
            ("used", self.uses.last.map_or("never".into(), used)),
            ("version", item.version.to_string()),
        ];
        facts
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub what: String,
    pub reason: String,
    /// The text, where this step wrote it.
    pub text: Option<String>,
    pub operation: Operation,
}

impl Step {
    /// Quotes the text that it wrote, unless that is still the `present` one.
    pub fn in_words(&self, present: &str) -> String {
        let old = self
            .text
            .as_ref()
            .filter(|text| *text != present)
            .map(|text| format!(", reading: {}", clipped(text, 300)));
        let Operation { id, action, .. } = &self.operation;
        format!(
            "{} by {} ({action}, operation {id}){}",
            self.what,
            self.operation.author(),
            old.unwrap_or_default()
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Day {
    pub day: Date,
    pub notes: Vec<ItemView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learning {
    #[serde(flatten)]
    pub item: ItemView,
    /// What the assistant had said.
    pub corrected: Option<MessageView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Undone {
    /// The undo's own operation, which can be undone in turn.
    pub operation: u64,
    pub undid: Operation,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health {
    pub daemon: bool,
    pub version: String,
    pub now: Timestamp,
    /// `None` for a zone that has no name.
    pub time_zone: Option<String>,
    /// Only for the home's owner.
    #[serde(flatten)]
    pub files: Option<Files>,
    /// Only once there is a team.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub you: Option<You>,
    pub search_model: String,
    pub memories: usize,
    pub notes: usize,
    pub archived: usize,
    /// Proposals that wait for review.
    pub waiting: usize,
    pub messages: u64,
    /// The agents that have written items.
    pub agents: Vec<String>,
    pub jobs: Vec<JobStatus>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Files {
    pub store: PathBuf,
    pub store_bytes: u64,
    pub config: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct You {
    pub name: String,
    pub role: Rank,
    pub workspace: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct NewToken {
    /// The secret, which is not stored.
    pub token: String,
    #[serde(flatten)]
    pub details: Token,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IdentityState {
    pub text: String,
    pub patches: Vec<Patch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Topic {
    pub hits: Vec<Hit>,
    pub messages: Vec<MessageView>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Forgotten {
    pub items: Vec<ItemView>,
    pub messages: usize,
    /// The items that quote those messages, and stay.
    pub remains: Vec<ItemView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConversationView {
    /// The short one.
    pub id: String,
    /// What the input called it.
    pub conversation: String,
    /// The input's, or else the start of its first request.
    pub title: String,
    pub project: Option<String>,
    pub agent: Option<String>,
    pub channel: Option<String>,
    pub started_at: Timestamp,
    pub ended_at: Timestamp,
    pub message_count: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    #[serde(flatten)]
    pub conversation: ConversationView,
    pub messages: Vec<MessageView>,
}

/// Some lines of an export.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Page {
    pub lines: Vec<String>,
    /// Where the next page starts, if there is one.
    pub next: Option<u64>,
}

/// What an export's tombstones did here.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Laid {
    pub purged: Purged,
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    Known(ItemId),
    /// The id is set aside for it.
    New(ItemId),
    /// The same, for an item of format 1 whose uid is another's here.
    Namesake(ItemId),
    Purged,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MergedItems {
    pub added: usize,
    /// Known already as they are, or purged.
    pub known: usize,
    /// To the items that were here, with the proposals that rival edits made.
    pub changes: Vec<Change>,
    pub made_personal: usize,
}
