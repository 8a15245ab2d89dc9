//! The replies that are more than an item or a list of them.

use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::jobs::JobStatus;
use crate::memory::{Change, Item, ItemId, Layer, Operation, Patch, Rank, Said, Token, Usage, day_of};
use crate::text::display::{clipped, counted};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ingested {
    pub added: usize,
    pub known: usize,
    /// How many of the added messages had a credential masked.
    pub masked: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    pub changes: Vec<Change>,
    pub known: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub items: Vec<Item>,
    /// How many match, whatever the limit.
    pub total: usize,
}

/// An item with everything that explains it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    #[serde(flatten)]
    pub item: Item,
    pub uses: Usage,
    /// The conversation around each of its latest sources, and the messages of its context.
    pub excerpts: Vec<Vec<Said>>,
    pub predecessors: Vec<Item>,
    /// Oldest first.
    pub history: Vec<Step>,
}

impl Detail {
    /// What there is to know beside the text, as names and values.
    pub fn facts(&self, zone: &TimeZone) -> Vec<(&'static str, String)> {
        let item = &self.item;
        let ids = |ids: &[ItemId]| ids.iter().map(ItemId::to_string).collect::<Vec<_>>().join(" ");
        let layer = if item.layer == Layer::Note { "daily note" } else { "long-term" };
        let core = if item.pinned {
            ", pinned"
        } else if item.is_core() {
            ", core"
        } else {
            ""
        };
        let used = |last| format!("{}, last on {}", counted(self.uses.times as usize, "time"), day_of(last, zone));
        let facts = [
            ("status", format!("{}: {}", item.status, item.reason)),
            (
                "proposal",
                item.proposal.iter().map(|proposal| format!("{}: {}", proposal.action, proposal.reason)).collect(),
            ),
            ("new text", item.proposed_text().unwrap_or_default().into()),
            ("kind", format!("{}, {layer}", item.kind)),
            (
                "scope",
                format!(
                    "{}, {}",
                    item.scope,
                    item.project.as_ref().map_or("everywhere".into(), |name| format!("in {name}"))
                ),
            ),
            ("weight", format!("importance {}{core}, confidence {:.0}%", item.importance, item.confidence * 100.0)),
            ("last day", item.last_day(zone).map(|day| day.to_string()).unwrap_or_default()),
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
        facts.into_iter().filter(|(_, value)| !value.is_empty()).collect()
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
        let old =
            self.text.as_ref().filter(|text| *text != present).map(|text| format!(", reading: {}", clipped(text, 300)));
        let Operation { id, action, .. } = &self.operation;
        format!("{} by {} ({action}, operation {id}){}", self.what, self.operation.author(), old.unwrap_or_default())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Day {
    pub day: Date,
    pub notes: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learning {
    #[serde(flatten)]
    pub item: Item,
    /// What the assistant had said.
    pub corrected: Option<Said>,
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Purged {
    pub purged: Vec<ItemId>,
    /// How many went with them.
    pub messages: usize,
    /// What still holds their words, each with what to do about it.
    pub remains: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RestoredItems {
    pub made_personal: usize,
    /// Left out, since their words were purged.
    pub erased: usize,
}
