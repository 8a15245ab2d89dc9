//! The record of who changed what, and why.

use bytemuck::{Pod, Zeroable};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Effect, Item, ItemId, Notice};

/// One command, or one run of a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    /// 0 until it is first committed.
    pub id: u64,
    pub at: Timestamp,
    /// `None` for the schedule.
    pub person: Option<String>,
    pub agent: Option<String>,
    /// The command or job.
    pub action: String,
    pub reason: String,
    /// How many changes it made to items.
    pub changes: u64,
    pub undoes: Option<u64>,
    pub undone_by: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notice: Option<Notice>,
    /// The request's id, by which a retry is recognised.
    #[serde(skip)]
    pub request: Option<String>,
}

impl Operation {
    pub const PURGE: &str = "purge";
    pub const FORGET: &str = "forget";
    pub const UNDO: &str = "undo";

    /// Changes to the team and the identity have commands of their own, and a purge is final.
    pub fn is_reversible(&self) -> bool {
        self.notice.is_none() || [Self::FORGET, Self::UNDO].contains(&self.action.as_str())
    }

    /// An operation of the schedule's. `Caller::operation` makes a person's.
    pub fn new(action: &str, reason: impl Into<String>, at: Timestamp) -> Self {
        Self {
            id: 0,
            at,
            person: None,
            agent: None,
            action: action.into(),
            reason: reason.into(),
            changes: 0,
            undoes: None,
            undone_by: None,
            notice: None,
            request: None,
        }
    }

    pub fn author(&self) -> String {
        match (self.person.as_deref(), &self.agent) {
            (None, _) => "schedule".into(),
            (Some(person), None) => person.into(),
            (Some(super::HOME_OWNER), Some(agent)) => agent.clone(),
            (Some(person), Some(agent)) => format!("{person}'s {agent}"),
        }
    }
}

/// Where a revision's parts are stored. Each is the number of the revision that wrote that part, so
/// a part that does not change is stored once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Keys {
    pub revision: u64,
    pub wording: u64,
    pub evidence: u64,
}

/// An item as one operation left it.
#[derive(Clone, Debug, PartialEq)]
pub struct Revision {
    pub keys: Keys,
    pub operation: u64,
    pub written_at: Timestamp,
    /// The item's revision before this one.
    pub previous: Option<u64>,
    pub effect: Effect,
    /// False where it undoes the item's creation.
    pub exists: bool,
    pub item: Item,
}

/// A revision, as reports and the log show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub id: ItemId,
    pub what: String,
    pub text: String,
    pub reason: String,
}

impl Change {
    pub fn new(effect: Effect, item: &Item) -> Self {
        let reason = match (item.links.disputed_by.last(), &item.lifecycle.proposal) {
            (Some(rival), _) if effect == Effect::Disputed => format!("{rival} would replace it"),
            (_, Some(proposal)) => proposal.reason.clone(),
            (_, None) => item.lifecycle.reason.clone(),
        };
        Self {
            id: item.id(),
            what: effect.to_string(),
            text: item.wording.text.clone(),
            reason,
        }
    }
}

/// One run in a job's history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: u64,
    pub job: String,
    pub started_at: Timestamp,
    /// `None` while it runs.
    pub seconds: Option<f64>,
    pub summary: String,
    pub error: Option<String>,
    pub changed: u64,
    pub operation: Option<u64>,
}
