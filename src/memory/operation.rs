//! The record of who changed what, and why.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Caller, Item, ItemId, Notice};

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
    pub fn new(author: Option<&Caller>, action: &str, reason: impl Into<String>, at: Timestamp) -> Self {
        Self {
            id: 0,
            at,
            person: author.map(|author| author.person.clone()),
            agent: author.and_then(|author| author.agent.clone()),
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

/// An item as one operation left it.
#[derive(Clone, Debug, PartialEq)]
pub struct Revision {
    pub number: u64,
    pub operation: u64,
    /// The revision before it, or 0.
    pub previous: u64,
    /// The revision that wrote its words.
    pub wording: u64,
    /// What happened, in a word or two.
    pub what: String,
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
    pub fn new(what: &str, item: &Item) -> Self {
        let reason = match (item.disputed_by.last(), &item.proposal) {
            (Some(rival), _) if what == "disputed" => format!("{rival} would replace it"),
            (_, proposal) => proposal.as_ref().map_or(&item.reason, |proposal| &proposal.reason).clone(),
        };
        Self { id: item.id, what: what.into(), text: item.text.clone(), reason }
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
