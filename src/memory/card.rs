//! The fixed-size summary of an item that is enough to filter and rank it.

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::item::CLOCK_SLACK_SECONDS;
use super::{
    Action, CORE_IMPORTANCE, Cause, Item, ItemId, Keys, Kind, Layer, ProjectId, ProjectRef, Reach,
    Revision, Scope, Status, Uid,
};
use crate::text::phrases::Phrase;
use crate::text::words::hash;

const NEVER: i64 = i64::MAX;

/// A name, as the index holds it. Letter case makes no difference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Name(u64);

impl Name {
    pub const NONE: Self = Self(0);

    pub fn of(name: &str) -> Self {
        Self(hash(&name.to_lowercase()))
    }

    pub fn maybe(name: Option<&str>) -> Self {
        name.map_or(Self::NONE, Self::of)
    }
}

/// The same for items that the same people read. No link is followed from one shelf to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shelf(Scope, Name, Name);

impl Shelf {
    fn new(scope: Scope, [person, workspace, agent, department]: [Name; 4]) -> Self {
        match scope {
            Scope::Personal => Self(scope, person, Name::NONE),
            Scope::Relationship | Scope::Agent => Self(scope, person, agent),
            Scope::Workspace => Self(scope, workspace, Name::NONE),
            Scope::Department => Self(scope, department, Name::NONE),
            Scope::Organization => Self(scope, Name::NONE, Name::NONE),
        }
    }
}

impl Reach {
    fn names(&self) -> [Name; 4] {
        [
            Some(&*self.person),
            Some(&*self.workspace),
            self.agent.as_deref(),
            self.department.as_deref(),
        ]
        .map(Name::maybe)
    }

    pub fn shelf(&self) -> Shelf {
        Shelf::new(self.scope, self.names())
    }
}

/// Times are in seconds.
#[derive(Clone, Copy, Debug, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub struct Card {
    /// Where the store has it. All are zero while it is only planned.
    pub keys: Keys,
    pub uid: Uid,
    /// The hash of its text as a phrase.
    pub phrase: u64,
    pub person: Name,
    pub workspace: Name,
    pub agent: Name,
    pub department: Name,
    /// Zero for none.
    project: ProjectId,
    pub ends_at: i64,
    returns_at: i64,
    pub first_said_at: i64,
    pub said_at: i64,
    pub updated_at: i64,
    id: u32,
    pub times_said: u16,
    pub layer: Layer,
    pub kind: Kind,
    stored_status: Status,
    pub scope: Scope,
    pub importance: u8,
    pub pinned: bool,
    pub standing: bool,
    pub disputed: bool,
    pub confirmed: bool,
    pub explicit: bool,
    pub plain_correction: bool,
    pub nominated: bool,
    pub made_core: bool,
    pub has_predecessor: bool,
    pub has_proposal: bool,
    pub has_aliases: bool,
    /// It has been changed since this store first had it.
    pub has_history: bool,
    /// Archived for want of use, so recall may still turn to it.
    pub dormant: bool,
    /// The person said it, not someone else, an agent or a file.
    pub is_own_word: bool,
    /// Forgetting it has been proposed.
    pub is_leaving: bool,
    /// False once its creation has been undone, and for an id that was never used.
    pub exists: bool,
    is_overtaken: bool,
    is_aged_out: bool,
    pub is_overheard: bool,
    padding: [u8; 2],
}

impl Card {
    pub fn of(item: &Item) -> Self {
        let Item {
            lifecycle,
            assessment,
            reach,
            ..
        } = item;
        let second = |at: Option<Timestamp>| at.map_or(NEVER, Timestamp::as_second);
        let [person, workspace, agent, department] = reach.names();
        let is_spoken = item
            .evidence
            .iter()
            .any(|evidence| evidence.speaker.is_human());
        Self {
            keys: Keys::default(),
            uid: item.identity.uid,
            phrase: Phrase::of(&item.wording.text).hash,
            person,
            workspace,
            agent,
            department,
            project: reach.project.unwrap_or(ProjectId(0)),
            ends_at: second(item.end()),
            returns_at: second(lifecycle.returns_at),
            first_said_at: item.first_said_at().as_second(),
            said_at: item.said_at().as_second(),
            updated_at: item.updated_at.as_second(),
            id: item.id().0,
            times_said: item.evidence.len().try_into().unwrap_or(u16::MAX),
            layer: item.layer,
            kind: item.kind,
            stored_status: lifecycle.status,
            scope: reach.scope,
            importance: assessment.importance,
            pinned: lifecycle.pinned,
            standing: reach.standing,
            disputed: item.is_disputed(),
            confirmed: lifecycle.confirmed,
            explicit: assessment.explicit,
            plain_correction: assessment.plain_correction,
            nominated: lifecycle.nominated,
            made_core: lifecycle.made_core,
            has_predecessor: !item.links.replaces.is_empty(),
            has_proposal: lifecycle.proposal.is_some(),
            has_aliases: !item.identity.aliases.is_empty(),
            has_history: false,
            dormant: lifecycle.cause == Some(Cause::Unused),
            is_own_word: is_spoken && item.speaker().is_none(),
            is_leaving: item.proposes(Action::Forget),
            exists: true,
            is_overtaken: lifecycle.overtaken,
            is_aged_out: item.is_aged_out(),
            is_overheard: item.is_overheard(),
            padding: [0; 2],
        }
    }

    pub fn of_revision(revision: &Revision) -> Self {
        Self {
            keys: revision.keys,
            exists: revision.exists,
            has_history: revision.previous.is_some(),
            ..Self::of(&revision.item)
        }
    }

    pub fn absent() -> Self {
        bytemuck::checked::cast([0u64; size_of::<Self>() / 8])
    }

    pub fn id(&self) -> ItemId {
        ItemId(self.id)
    }

    pub fn project(&self) -> Option<ProjectId> {
        Some(self.project).filter(|project| project.0 != 0)
    }

    /// The status that `Item::as_of` would give.
    pub fn status(&self, now: Timestamp) -> Status {
        let now = now.as_second();
        let has_ended = self.ends_at <= now;
        let is_premature =
            self.is_aged_out && self.updated_at > now + CLOCK_SLACK_SECONDS && !has_ended;
        let is_back = self.returns_at <= now || is_premature;
        let status = match (is_back, self.confirmed) {
            (true, true) => Status::Active,
            (true, false) => Status::Pending,
            (false, _) => self.stored_status,
        };
        if status.is_live() && has_ended {
            Status::Archived
        } else {
            status
        }
    }

    /// As `Item::stands`.
    pub fn stands(&self, now: Timestamp) -> bool {
        self.status(now).is_live() || self.dormant
    }

    pub fn is_refused(&self) -> bool {
        self.stored_status.is_refused()
    }

    /// A person has said yes to it, and not since said no.
    pub fn is_recallable(&self) -> bool {
        self.confirmed && !self.is_refused()
    }

    /// It has a proposal, and is not a candidate that waits behind its replacement.
    pub fn is_in_queue(&self, now: Timestamp) -> bool {
        self.has_proposal && self.stands(now) && !self.is_overtaken
    }

    /// A date has taken effect, and the store does not say so yet.
    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.status(now) != self.stored_status
    }

    pub fn is_core(&self) -> bool {
        self.pinned || self.importance >= CORE_IMPORTANCE
    }

    pub fn shelf(&self) -> Shelf {
        Shelf::new(
            self.scope,
            [self.person, self.workspace, self.agent, self.department],
        )
    }
}

/// Which items to list or search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    /// Empty means active.
    pub statuses: Vec<Status>,
    pub layer: Option<Layer>,
    pub kind: Option<Kind>,
    pub scope: Option<Scope>,
    pub project: Option<ProjectRef>,
    /// Lets through what holds everywhere, beside the project's own items.
    pub or_everywhere: bool,
    pub agent: Option<String>,
    /// When it was last said, each as a day, a time or a span before now.
    pub since: Option<String>,
    pub until: Option<String>,
}

#[cfg(test)]
mod tests {
    use proptest::{bool, option, sample};

    use super::*;
    use crate::memory::{Identity, NewItem};

    #[test]
    fn a_card_and_its_item_agree_on_the_status_at_any_time() {
        let day = || option::of(0..9i64);
        let cases = (
            sample::select(Status::ALL),
            day(),
            day(),
            bool::ANY,
            bool::ANY,
            0..9i64,
            0..9i64,
        );
        crate::testing::check(
            cases,
            |(status, expires, returns, pinned, confirmed, updated, now)| {
                let at = |day| Timestamp::from_second(day * 86_400).unwrap();
                let item = NewItem::new(
                    Reach::personal("ana", "main"),
                    "x".into(),
                    Layer::Note,
                    Kind::Fact,
                    at(updated),
                );
                let mut item = item.with_identity(Identity::new(ItemId(1), Uid(1)));
                item.lifecycle.status = status;
                item.lifecycle.cause = Some(Cause::Expired).filter(|_| status == Status::Archived);
                item.lifecycle.pinned = pinned;
                item.lifecycle.confirmed = confirmed;
                item.lifecycle.expires_at = expires.map(at);
                item.lifecycle.returns_at = returns.map(at);
                let expected = item
                    .clone()
                    .as_of(&at(now).to_zoned_datetime(jiff::tz::TimeZone::UTC));
                assert_eq!(Card::of(&item).status(at(now)), expected.lifecycle.status);
            },
        );
    }
}
