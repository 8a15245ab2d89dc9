//! An item: a daily note or a long-term memory.

use std::collections::BTreeSet;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::{Action, Caller, Cause, Edit, ItemId, Kind, Layer, Scope, Source, Status};
use crate::text::display;

const TITLE_COLUMNS: usize = 60;
pub const CORE_IMPORTANCE: u8 = 9;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: ItemId,
    pub version: u32,
    pub title: String,
    pub text: String,
    pub tags: Vec<String>,
    pub layer: Layer,
    pub kind: Kind,
    pub status: Status,
    pub cause: Option<Cause>,
    pub scope: Scope,
    pub project: Option<String>,
    pub person: String,
    pub workspace: String,
    pub agent: Option<String>,
    /// Whose it is, in the scope `department`.
    pub department: Option<String>,
    /// The item that it is the shared copy of.
    pub shared_from: Option<ItemId>,
    /// Who said it, if not the person.
    pub speaker: Option<String>,
    pub importance: u8,
    pub confidence: f32,
    /// The person asked for it to be remembered.
    pub explicit: bool,
    /// It has been active, so it is more than a guess.
    pub confirmed: bool,
    pub pinned: bool,
    pub disputed: bool,
    pub disputed_by: Vec<ItemId>,
    /// It is a candidate that a later one would replace for good, so only that one is put to the reviewer.
    pub overtaken: bool,
    pub expires_at: Option<Timestamp>,
    /// When a suspended item comes back.
    pub returns_at: Option<Timestamp>,
    pub sources: Vec<Source>,
    pub context: Vec<Source>,
    pub replaces: Vec<ItemId>,
    pub replaced_by: Option<ItemId>,
    /// The originals behind a digest.
    pub folds: Vec<ItemId>,
    /// The digest that it is archived behind.
    pub digest: Option<ItemId>,
    /// It was made core for being said often, which is not done twice.
    pub made_core: bool,
    /// Promotion has been proposed, and is not proposed twice.
    pub nominated: bool,
    pub proposal: Option<Proposal>,
    pub reason: String,
    /// What the models and rules saw in it.
    pub signals: Vec<String>,
    pub created_at: Timestamp,
    /// When it last entered its status, or was edited or said again.
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub action: Action,
    pub reason: String,
    /// What a `change` would do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edit: Option<Edit>,
}

pub fn day_of(at: Timestamp, zone: &TimeZone) -> Date {
    zone.to_datetime(at).date()
}

impl Proposal {
    pub fn to(action: Action, reason: impl Into<String>) -> Option<Self> {
        Some(Self { action, reason: reason.into(), edit: None })
    }
}

impl Item {
    /// A personal candidate that has no id yet.
    pub fn new(owner: &Caller, text: String, layer: Layer, kind: Kind, now: Timestamp) -> Self {
        Self {
            id: ItemId(0),
            version: 0,
            title: Self::derived_title(&text),
            text,
            tags: Vec::new(),
            layer,
            kind,
            status: Status::Pending,
            cause: None,
            scope: Scope::Personal,
            project: None,
            person: owner.person.clone(),
            workspace: owner.workspace.clone(),
            agent: owner.agent.clone(),
            department: None,
            shared_from: None,
            speaker: None,
            importance: kind.usual_importance(),
            confidence: 1.0,
            explicit: false,
            confirmed: false,
            pinned: false,
            disputed: false,
            disputed_by: Vec::new(),
            overtaken: false,
            expires_at: None,
            returns_at: None,
            sources: Vec::new(),
            context: Vec::new(),
            replaces: Vec::new(),
            replaced_by: None,
            folds: Vec::new(),
            digest: None,
            made_core: false,
            nominated: false,
            proposal: None,
            reason: String::new(),
            signals: Vec::new(),
            created_at: now,
            updated_at: now,
        }
    }

    pub fn set_scope(&mut self, scope: Scope, writer: &Caller) {
        (self.scope, self.department) = (scope, writer.department.clone().filter(|_| scope == Scope::Department));
    }

    pub fn derived_title(text: &str) -> String {
        let first_line = text.lines().next().unwrap_or_default();
        display::clipped(&first_line[..first_line.floor_char_boundary(8 * TITLE_COLUMNS)], TITLE_COLUMNS)
    }

    pub fn own_title(&self) -> Option<&str> {
        Some(self.title.as_str()).filter(|title| *title != Self::derived_title(&self.text))
    }

    pub fn set_text(&mut self, text: String) {
        if self.own_title().is_none() {
            self.title = Self::derived_title(&text);
        }
        self.text = text;
    }

    pub fn set_status(&mut self, status: Status, reason: impl Into<String>) {
        (self.status, self.reason) = (status, reason.into());
        (self.cause, self.returns_at, self.replaced_by, self.digest) = (None, None, None, None);
        self.overtaken &= status == Status::Pending;
        self.confirmed |= status == Status::Active;
        if !status.is_live() {
            self.proposal = None;
        }
    }

    pub fn archive(&mut self, cause: Cause, reason: impl Into<String>) {
        self.set_status(Status::Archived, reason);
        self.cause = Some(cause);
    }

    /// When it ends, which a pinned item never does.
    pub fn end(&self) -> Option<Timestamp> {
        self.expires_at.filter(|_| !self.pinned)
    }

    pub fn last_day(&self, zone: &TimeZone) -> Option<Date> {
        self.end().map(|end| day_of(end.saturating_sub(SignedDuration::from_secs(1)).unwrap_or(end), zone))
    }

    /// The item once the dates up to `now` have taken effect. Reads show this, and `expire` stores it.
    pub fn as_of(mut self, now: &ZonedDateTime) -> Self {
        if self.returns_at.is_some_and(|at| at <= now.timestamp()) {
            let reason = "the memory that stood in for it ended";
            self.set_status(if self.confirmed { Status::Active } else { Status::Pending }, reason);
            self.proposal = Proposal::to(Action::Add, reason).filter(|_| !self.confirmed);
        }
        if self.status.is_live() && self.end().is_some_and(|end| end <= now.timestamp()) {
            let day = self.last_day(now.time_zone()).expect("it has an end");
            self.archive(Cause::Expired, format!("ended {day}"));
        }
        self
    }

    /// It is live, or archived only for want of use, and so still claims to be true.
    pub fn stands(&self) -> bool {
        self.status.is_live() || self.cause == Some(Cause::Unused)
    }

    pub fn is_core(&self) -> bool {
        self.pinned || self.importance >= CORE_IMPORTANCE
    }

    /// When it was last said.
    pub fn said_at(&self) -> Timestamp {
        self.sources.iter().map(Source::at).max().unwrap_or(self.created_at)
    }

    pub fn days_said(&self, zone: &TimeZone) -> BTreeSet<Date> {
        self.sources.iter().map(|source| day_of(source.at(), zone)).collect()
    }

    pub fn proposes(&self, action: Action) -> bool {
        self.proposal.as_ref().is_some_and(|proposal| proposal.action == action)
    }

    /// The items whose retirement waits on this one's review.
    pub fn disputes(&self) -> &[ItemId] {
        if self.proposes(Action::Replace) { &self.replaces } else { &[] }
    }

    /// Whether the item only stands in for `older` until it ends. One date replacing another is no stand-in.
    pub fn suspends(&self, older: &Self) -> bool {
        self.end().is_some() && older.end().is_none()
    }
}
