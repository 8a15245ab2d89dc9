//! An item, which is a daily note or a long-term memory, in its parts.

use std::collections::{BTreeSet, HashSet};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::{
    Action, Cause, Edit, Evidence, ItemId, Kind, Layer, ProjectId, Scope, Source, Status, Uid,
    WordedBy, last_day_before,
};
use crate::text::display::clipped;

const TITLE_COLUMNS: usize = 60;
pub const CORE_IMPORTANCE: u8 = 9;
/// A change that is dated further ahead than this was made under a wrong clock.
pub(super) const CLOCK_SLACK_SECONDS: i64 = 86_400;

#[derive(Clone, Debug, PartialEq)]
pub struct Item<I = Identity> {
    pub identity: I,
    pub layer: Layer,
    pub kind: Kind,
    pub wording: Wording,
    /// Oldest first.
    pub evidence: Vec<Evidence>,
    /// Messages that explain it, such as what it corrected. They are never evidence.
    pub context: Vec<Source>,
    pub lifecycle: Lifecycle,
    pub reach: Reach,
    pub links: Links,
    pub assessment: Assessment,
    pub created_at: Timestamp,
    /// When it last entered its status, or was edited or said again.
    pub updated_at: Timestamp,
}

/// A statement that has no identity yet, since it may turn out to repeat a known item.
pub type NewItem = Item<()>;

#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub id: ItemId,
    pub uid: Uid,
    /// The uids under which other homes made the same item, sorted.
    pub aliases: Vec<Uid>,
    pub version: u32,
}

/// What is shown, searched and briefed.
#[derive(Clone, Debug, PartialEq)]
pub struct Wording {
    /// `None` where it is derived from the text.
    pub title: Option<String>,
    pub text: String,
    pub tags: Vec<String>,
    pub worded_by: WordedBy,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lifecycle {
    pub status: Status,
    pub cause: Option<Cause>,
    pub reason: String,
    /// It has been active, so it is more than a guess.
    pub confirmed: bool,
    pub pinned: bool,
    pub expires_at: Option<Timestamp>,
    /// When a suspended item comes back.
    pub returns_at: Option<Timestamp>,
    pub proposal: Option<Proposal>,
    /// It is a candidate that a later one would replace for good, so only that one is reviewed.
    pub overtaken: bool,
    /// It was made core for being said often, which is not done twice.
    pub made_core: bool,
    /// Promotion has been proposed, and is not proposed twice.
    pub nominated: bool,
}

/// Whose it is, who may read it, and where it applies.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    pub scope: Scope,
    pub person: String,
    pub workspace: String,
    pub agent: Option<String>,
    /// Only in the scope `department`.
    pub department: Option<String>,
    pub project: Option<ProjectId>,
    /// It applies to any conversation, whatever the topic.
    pub standing: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Links {
    /// What it supersedes, or would if accepted.
    pub replaces: Vec<ItemId>,
    pub replaced_by: Option<ItemId>,
    /// The items that wait for a yes to replace it.
    pub disputed_by: Vec<ItemId>,
    /// The originals behind a digest.
    pub folds: Vec<ItemId>,
    /// The digest that it is archived behind.
    pub digest: Option<ItemId>,
    /// The item that it is the shared copy of.
    pub shared_from: Option<ItemId>,
}

/// How much it matters, and how sure that is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    pub importance: u8,
    pub confidence: f32,
    /// The person asked for it to be remembered.
    pub explicit: bool,
    /// The person corrected the assistant in words that leave no doubt.
    #[serde(default)]
    pub plain_correction: bool,
    /// What the models and rules saw in it.
    pub signals: Vec<String>,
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
    pub fn to(action: Action, reason: impl Into<String>) -> Self {
        Self {
            action,
            reason: reason.into(),
            edit: None,
        }
    }

    /// The text that a proposed change would give its item.
    pub fn text(&self) -> Option<&str> {
        self.edit.as_ref()?.text.as_deref()
    }
}

impl Wording {
    pub fn derived_title(text: &str) -> String {
        let first_line = text.lines().next().unwrap_or_default();
        clipped(
            &first_line[..first_line.floor_char_boundary(8 * TITLE_COLUMNS)],
            TITLE_COLUMNS,
        )
    }

    pub fn shown_title(&self) -> String {
        self.title
            .clone()
            .unwrap_or_else(|| Self::derived_title(&self.text))
    }

    /// A title that is empty, or is what would be derived anyway, goes on following the text.
    pub fn set_title(&mut self, title: String) {
        self.title = Some(title)
            .filter(|title| !title.is_empty() && *title != Self::derived_title(&self.text));
    }
}

impl Reach {
    pub fn personal(person: &str, workspace: &str) -> Self {
        Self {
            scope: Scope::Personal,
            person: person.into(),
            workspace: workspace.into(),
            agent: None,
            department: None,
            project: None,
            standing: false,
        }
    }
}

impl Links {
    pub fn all(&self) -> impl Iterator<Item = ItemId> {
        let lists = [&self.replaces, &self.disputed_by, &self.folds]
            .into_iter()
            .flatten();
        lists
            .chain(&self.replaced_by)
            .chain(&self.digest)
            .chain(&self.shared_from)
            .copied()
    }

    /// Points each link at its new target, and drops those that have none.
    pub fn retarget(&mut self, new: impl Fn(ItemId) -> Option<ItemId>) {
        for list in [&mut self.replaces, &mut self.disputed_by, &mut self.folds] {
            let mut met = HashSet::new();
            *list = list
                .iter()
                .copied()
                .filter_map(&new)
                .filter(|id| met.insert(*id))
                .collect();
        }
        for link in [
            &mut self.replaced_by,
            &mut self.digest,
            &mut self.shared_from,
        ] {
            *link = link.and_then(&new);
        }
    }
}

impl NewItem {
    /// A candidate without evidence.
    pub fn new(reach: Reach, text: String, layer: Layer, kind: Kind, now: Timestamp) -> Self {
        let worded_by = if reach.agent.is_some() {
            WordedBy::Agent
        } else {
            WordedBy::Person
        };
        Self {
            identity: (),
            layer,
            kind,
            wording: Wording {
                title: None,
                text,
                tags: Vec::new(),
                worded_by,
            },
            evidence: Vec::new(),
            context: Vec::new(),
            lifecycle: Lifecycle {
                status: Status::Pending,
                cause: None,
                reason: String::new(),
                confirmed: false,
                pinned: false,
                expires_at: None,
                returns_at: None,
                proposal: None,
                overtaken: false,
                made_core: false,
                nominated: false,
            },
            reach,
            links: Links::default(),
            assessment: Assessment {
                importance: kind.usual_importance(),
                confidence: 1.0,
                explicit: false,
                plain_correction: false,
                signals: Vec::new(),
            },
            created_at: now,
            updated_at: now,
        }
    }
}

impl Identity {
    pub fn new(id: ItemId, uid: Uid) -> Self {
        Self {
            id,
            uid,
            aliases: Vec::new(),
            version: 1,
        }
    }
}

impl Item {
    pub fn id(&self) -> ItemId {
        self.identity.id
    }

    /// Its own uid, then its aliases.
    pub fn uids(&self) -> impl Iterator<Item = Uid> {
        [self.identity.uid]
            .into_iter()
            .chain(self.identity.aliases.iter().copied())
    }

    /// Drops its links to items that are gone.
    pub fn unlink(&mut self, is_gone: impl Fn(ItemId) -> bool) {
        self.links
            .retarget(|id| Some(id).filter(|&id| !is_gone(id)));
        self.lifecycle.overtaken &= self.is_disputed();
    }
}

impl<I> Item<I> {
    pub fn with_identity<J>(self, identity: J) -> Item<J> {
        Item {
            identity,
            layer: self.layer,
            kind: self.kind,
            wording: self.wording,
            evidence: self.evidence,
            context: self.context,
            lifecycle: self.lifecycle,
            reach: self.reach,
            links: self.links,
            assessment: self.assessment,
            created_at: self.created_at,
            updated_at: self.updated_at,
        }
    }

    pub fn set_status(&mut self, status: Status, reason: impl Into<String>) {
        let lifecycle = &mut self.lifecycle;
        lifecycle.status = status;
        lifecycle.reason = reason.into();
        lifecycle.cause = None;
        lifecycle.returns_at = None;
        lifecycle.overtaken &= status == Status::Pending;
        lifecycle.confirmed |= status == Status::Active;
        if !status.is_live() {
            lifecycle.proposal = None;
        }
        if status.is_refused() {
            lifecycle.pinned = false;
        }
        self.links.replaced_by = None;
        self.links.digest = None;
    }

    pub fn archive(&mut self, cause: Cause, reason: impl Into<String>) {
        self.set_status(Status::Archived, reason);
        self.lifecycle.cause = Some(cause);
    }

    pub fn propose(&mut self, action: Action, reason: impl Into<String>) {
        self.lifecycle.proposal = Some(Proposal::to(action, reason));
    }

    /// Drops its proposal. A candidate goes back to waiting to be added.
    pub fn withdraw_proposal(&mut self) {
        self.lifecycle.proposal = None;
        if self.lifecycle.status == Status::Pending {
            self.propose(Action::Add, self.lifecycle.reason.clone());
        }
    }

    /// When it ends, which a pinned item never does.
    pub fn end(&self) -> Option<Timestamp> {
        self.lifecycle.expires_at.filter(|_| !self.lifecycle.pinned)
    }

    pub fn last_day(&self, zone: &TimeZone) -> Option<Date> {
        self.end().map(|end| last_day_before(end, zone))
    }

    /// Whether nothing but the passing of time put it away.
    pub fn is_aged_out(&self) -> bool {
        matches!(self.lifecycle.cause, Some(Cause::Unused | Cause::Expired))
            || self.lifecycle.status == Status::Lapsed
    }

    /// The item once the dates up to `now` have taken effect. Reads show this, and `expire` stores
    /// it.
    pub fn as_of(mut self, now: &ZonedDateTime) -> Self {
        let instant = now.timestamp();
        let is_dated_ahead =
            self.updated_at.as_second() > instant.as_second() + CLOCK_SLACK_SECONDS;
        let has_ended = self.end().is_some_and(|end| end <= instant);
        if self.lifecycle.returns_at.is_some_and(|at| at <= instant) {
            self.bring_back("the memory that stood in for it ended");
        } else if self.is_aged_out() && is_dated_ahead && !has_ended {
            self.bring_back("it was put away while the clock was ahead");
        }
        if let Some(day) = self.last_day(now.time_zone())
            && has_ended
            && self.lifecycle.status.is_live()
        {
            self.archive(Cause::Expired, format!("ended {day}"));
        }
        self
    }

    fn bring_back(&mut self, reason: &str) {
        let status = if self.lifecycle.confirmed {
            Status::Active
        } else {
            Status::Pending
        };
        self.set_status(status, reason);
        self.withdraw_proposal();
    }

    /// It is live, or archived only for want of use, and so still claims to be true.
    pub fn stands(&self) -> bool {
        self.lifecycle.status.is_live() || self.lifecycle.cause == Some(Cause::Unused)
    }

    pub fn is_core(&self) -> bool {
        self.lifecycle.pinned || self.assessment.importance >= CORE_IMPORTANCE
    }

    pub fn is_disputed(&self) -> bool {
        !self.links.disputed_by.is_empty()
    }

    /// Who said it, if not the person.
    pub fn speaker(&self) -> Option<&str> {
        let named = self
            .evidence
            .iter()
            .find_map(|evidence| evidence.speaker.name());
        named.filter(|_| self.kind != Kind::Digest)
    }

    pub fn first_said_at(&self) -> Timestamp {
        self.times_said().min().unwrap_or(self.created_at)
    }

    /// When it was last said.
    pub fn said_at(&self) -> Timestamp {
        self.times_said().max().unwrap_or(self.created_at)
    }

    pub fn times_said(&self) -> impl Iterator<Item = Timestamp> {
        self.evidence.iter().map(|evidence| evidence.source.at)
    }

    pub fn days_said(&self, zone: &TimeZone) -> BTreeSet<Date> {
        self.times_said().map(|at| day_of(at, zone)).collect()
    }

    /// Its evidence and its context.
    pub fn cited(&self) -> impl Iterator<Item = &Source> {
        self.evidence
            .iter()
            .map(|evidence| &evidence.source)
            .chain(&self.context)
    }

    /// Adds the evidence that it does not have, and returns whether there was any.
    pub fn add_evidence(&mut self, more: impl IntoIterator<Item = Evidence>) -> bool {
        let before = self.evidence.len();
        let mut known: HashSet<_> = self
            .evidence
            .iter()
            .map(|evidence| evidence.source.occasion())
            .collect();
        self.evidence.extend(
            more.into_iter()
                .filter(|evidence| known.insert(evidence.source.occasion())),
        );
        let has_grown = self.evidence.len() > before;
        if has_grown {
            self.evidence.sort_by_key(|evidence| evidence.source.at);
        }
        has_grown
    }

    pub fn add_context(&mut self, more: impl IntoIterator<Item = Source>) {
        let mut known: HashSet<_> = self.context.iter().map(Source::occasion).collect();
        self.context.extend(
            more.into_iter()
                .filter(|source| known.insert(source.occasion())),
        );
    }

    /// A job found it in a conversation or a file, and nobody has said yes to it.
    pub fn is_overheard(&self) -> bool {
        !self.lifecycle.confirmed
            && !self
                .evidence
                .iter()
                .all(|evidence| evidence.source.is_command())
    }

    pub fn proposes(&self, action: Action) -> bool {
        self.lifecycle
            .proposal
            .as_ref()
            .is_some_and(|proposal| proposal.action == action)
    }

    /// The items whose retirement waits on this one's review.
    pub fn disputes(&self) -> &[ItemId] {
        if self.proposes(Action::Replace) {
            &self.links.replaces
        } else {
            &[]
        }
    }

    /// Whether it only stands in for `older` until it ends. One date replacing another is no
    /// stand-in.
    pub fn suspends(&self, older: &Item) -> bool {
        self.end().is_some() && older.end().is_none()
    }
}
