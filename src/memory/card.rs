//! The fixed-size summary of an item that is enough to filter and rank it, and the filters.

use bytemuck::{CheckedBitPattern, NoUninit};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::item::CORE_IMPORTANCE;
use super::{Action, Cause, Item, ItemId, Kind, Layer, Name, Reader, Scope, Source, Status};

const NEVER: i64 = i64::MAX;

/// Times are in seconds.
#[derive(Clone, Copy, Debug, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub struct Card {
    /// The item's latest revision, or 0 while it is only planned.
    pub revision: u64,
    /// The revision that wrote its words.
    pub wording: u64,
    pub person: Name,
    pub workspace: Name,
    pub agent: Name,
    pub department: Name,
    pub project: Name,
    pub ends_at: i64,
    returns_at: i64,
    pub first_said_at: i64,
    pub said_at: i64,
    pub updated_at: i64,
    id: u32,
    pub times_said: u16,
    pub made_core: bool,
    pub has_predecessor: bool,
    pub layer: Layer,
    pub kind: Kind,
    stored_status: Status,
    pub scope: Scope,
    pub importance: u8,
    pub pinned: bool,
    pub disputed: bool,
    pub confirmed: bool,
    pub explicit: bool,
    pub nominated: bool,
    pub has_proposal: bool,
    /// Archived for want of use, so recall may still turn to it.
    pub dormant: bool,
    /// The person said it, not someone else, an agent or a file.
    pub is_own_word: bool,
    /// Forgetting it has been proposed.
    pub is_leaving: bool,
    /// False once its creation has been undone, and for an id that was never used.
    pub exists: bool,
    is_overtaken: bool,
    /// A job found it in a conversation, and nobody has said yes to it.
    pub is_overheard: bool,
    unused: [u8; 7],
}

impl Card {
    pub fn of(item: &Item, revision: u64, wording: u64) -> Self {
        let second = |at: Option<Timestamp>| at.map_or(NEVER, Timestamp::as_second);
        Self {
            revision,
            wording,
            person: Name::of(&item.person),
            workspace: Name::of(&item.workspace),
            agent: Name::maybe(item.agent.as_deref()),
            department: Name::maybe(item.department.as_deref()),
            project: Name::maybe(item.project.as_deref()),
            ends_at: second(item.end()),
            returns_at: second(item.returns_at),
            first_said_at: item.sources.iter().map(|source| source.at()).min().unwrap_or(item.created_at).as_second(),
            said_at: item.said_at().as_second(),
            updated_at: item.updated_at.as_second(),
            id: item.id.0,
            times_said: item.sources.len().try_into().unwrap_or(u16::MAX),
            made_core: item.made_core,
            has_predecessor: !item.replaces.is_empty(),
            layer: item.layer,
            kind: item.kind,
            stored_status: item.status,
            scope: item.scope,
            importance: item.importance,
            pinned: item.pinned,
            disputed: item.disputed,
            confirmed: item.confirmed,
            explicit: item.explicit,
            nominated: item.nominated,
            has_proposal: item.proposal.is_some(),
            dormant: item.cause == Some(Cause::Unused),
            is_own_word: item.speaker.is_none() && item.sources.iter().any(Source::is_the_persons),
            is_leaving: item.proposes(Action::Forget),
            exists: true,
            is_overtaken: item.overtaken,
            is_overheard: !item.confirmed && !item.sources.iter().all(Source::is_command),
            unused: [0; 7],
        }
    }

    pub fn absent() -> Self {
        bytemuck::checked::cast([0u64; size_of::<Self>() / 8])
    }

    pub fn id(&self) -> ItemId {
        ItemId(self.id)
    }

    /// The status that `Item::as_of` would give.
    pub fn status(&self, now: Timestamp) -> Status {
        let returned = if self.confirmed { Status::Active } else { Status::Pending };
        let status = if self.returns_at <= now.as_second() { returned } else { self.stored_status };
        if status.is_live() && self.ends_at <= now.as_second() { Status::Archived } else { status }
    }

    /// As `Item::stands`.
    pub fn stands(&self, now: Timestamp) -> bool {
        self.status(now).is_live() || self.dormant
    }

    /// A person has said yes to it, and not since said no.
    pub fn is_recallable(&self, now: Timestamp) -> bool {
        self.confirmed && !self.status(now).is_refused()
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

    /// The same for items that the same readers see.
    pub fn audience(&self) -> (u8, [Name; 2]) {
        let names = match self.scope {
            Scope::Personal => [self.person, Name::NONE],
            Scope::Relationship | Scope::Agent => [self.person, self.agent],
            Scope::Workspace => [self.workspace, Name::NONE],
            Scope::Department => [self.department, Name::NONE],
            Scope::Organization => [Name::NONE; 2],
        };
        (self.scope as u8, names)
    }

    /// Items with the same audience and project, which alone may merge, replace each other or share a digest.
    pub fn shelf(&self) -> impl Ord + Copy + use<> {
        (self.audience(), self.project)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    /// Empty means active.
    pub statuses: Vec<Status>,
    pub layer: Option<Layer>,
    pub kind: Option<Kind>,
    pub scope: Option<Scope>,
    pub project: Option<String>,
    /// Lets through what holds everywhere, beside the project's own items.
    pub or_everywhere: bool,
    pub agent: Option<String>,
    /// How long ago, at most, it was last said.
    pub since: Option<String>,
}

impl Filter {
    /// The test of a card, apart from `since`, which needs a calendar.
    pub fn test(&self, reader: Reader, now: Timestamp) -> impl Fn(&Card) -> bool + use<'_> {
        let [project, agent] = [&self.project, &self.agent].map(|name| name.as_deref().map(Name::of));
        let statuses = if self.statuses.is_empty() { &[Status::Active] } else { self.statuses.as_slice() };
        move |card| {
            statuses.contains(&card.status(now))
                && reader.sees(card)
                && self.layer.is_none_or(|layer| layer == card.layer)
                && self.kind.is_none_or(|kind| kind == card.kind)
                && self.scope.is_none_or(|scope| scope == card.scope)
                && agent.is_none_or(|agent| agent == card.agent)
                && project.is_none_or(|name| name == card.project || (self.or_everywhere && card.project == Name::NONE))
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{bool, option, sample};

    use super::*;
    use crate::memory::Caller;

    #[test]
    fn a_card_and_its_item_agree_on_the_status_at_any_time() {
        let second = || option::of(0..9i64);
        let cases = (sample::select(Status::ALL), second(), second(), bool::ANY, bool::ANY, 0..9i64);
        crate::testing::check(cases, |(status, expires, returns, pinned, confirmed, now)| {
            let at = |second| Timestamp::from_second(second).unwrap();
            let item = Item::new(&Caller::outsider("ana", "main"), "x".into(), Layer::Note, Kind::Fact, at(0));
            let item =
                Item { status, pinned, confirmed, expires_at: expires.map(at), returns_at: returns.map(at), ..item };
            let expected = item.clone().as_of(&at(now).to_zoned_datetime(jiff::tz::TimeZone::UTC)).status;
            assert_eq!(Card::of(&item, 1, 1).status(at(now)), expected);
        });
    }
}
