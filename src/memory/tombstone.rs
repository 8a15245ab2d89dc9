//! What a person has purged, forgotten or rejected, named without any of its words. The same record
//! goes into the store, the ledger and every export, so that whatever arrives later by any route
//! can be checked against it.

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::checks::require;
use super::message::identifying_name;
use super::{
    Card, Item, ItemId, Kind, Message, Name, Origin, Project, Projects, Reach, Refusal, Scope,
    Source, Uid, checked_time,
};
use crate::error::Result;
use crate::text::phrases::Phrase;
use crate::text::words::{hash, short_fingerprint};

/// What stands for erased words where something must.
pub const PURGED: &str = "(purged)";
/// Between two machines that keep time.
const CLOCKS_DIFFER_BY: SignedDuration = SignedDuration::from_secs(60);
/// In bytes. A shorter message could be said again by chance.
const SHORTEST_TELLING_MESSAGE: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tombstone {
    /// Its item's uid, or an id of its own if it covers no item.
    pub id: Uid,
    /// `None` in one from format 1, whose hashes have the person in them.
    pub person: Option<String>,
    pub refusal: Refusal,
    /// Words that are said anew after this are not covered.
    pub at: Timestamp,
    /// Its item's scope, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    /// The hash of the name of its item's project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<u64>,
    /// A mark of that project's repository, if one was known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<u64>,
    /// Its item's id in this home, which must never come to name another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<ItemId>,
    /// Every wording and quote that its item had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub phrases: Vec<Phrase>,
    /// Whether a message that holds one of the phrases is covered too.
    #[serde(default)]
    pub covers_quotes: bool,
    /// Marks of messages, as `Message::marks` gives them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<u64>,
    /// Items that had the same words, and were not named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spared: Vec<Uid>,
    /// Patches of the identity, each by when it was added.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub patches: Vec<Timestamp>,
}

fn join<T: Ord + Copy>(ours: &mut Vec<T>, theirs: &[T]) {
    ours.extend(theirs);
    ours.sort_unstable();
    ours.dedup();
}

impl Tombstone {
    pub fn new(id: Uid, person: Option<String>, refusal: Refusal, at: Timestamp) -> Self {
        Self {
            id,
            person,
            refusal,
            at,
            scope: None,
            project: None,
            repository: None,
            item: None,
            phrases: Vec::new(),
            covers_quotes: false,
            messages: Vec::new(),
            spared: Vec::new(),
            patches: Vec::new(),
        }
    }

    /// `earlier` holds the states that the item has had.
    pub fn of_item(
        item: &Item,
        earlier: &[Item],
        refusal: Refusal,
        at: Timestamp,
        projects: &Projects,
    ) -> Self {
        let project = item.reach.project.and_then(|id| projects.get(id));
        let mut tombstone = Self {
            scope: Some(item.reach.scope),
            project: project.map(name_mark),
            repository: project.and_then(|project| project.repository.marks().next()),
            item: Some(item.id()),
            covers_quotes: refusal != Refusal::Rejected,
            ..Self::new(
                item.identity.uid,
                Some(item.reach.person.clone()),
                refusal,
                at,
            )
        };
        // A digest's words and sources are those of its originals, which have tombstones of their
        // own.
        if item.kind == Kind::Digest {
            return tombstone;
        }
        let mut texts = HashSet::new();
        let mut marks = Vec::new();
        for state in earlier.iter().chain([item]) {
            texts.insert(state.wording.text.as_str());
            texts.extend(
                state
                    .evidence
                    .iter()
                    .filter_map(|evidence| evidence.quote.as_deref()),
            );
            marks.extend(state.cited().filter_map(Source::mark));
        }
        let phrases: Vec<_> = texts
            .into_iter()
            .map(Phrase::of)
            .filter(|phrase| phrase.length > 0)
            .collect();
        join(&mut tombstone.phrases, &phrases);
        if tombstone.covers_quotes {
            join(&mut tombstone.messages, &marks);
        }
        tombstone
    }

    /// Covers these messages, in this store and wherever a copy of them turns up.
    pub fn add_messages<'a>(&mut self, messages: impl IntoIterator<Item = &'a Message>) {
        let mut marks = Vec::new();
        for message in messages {
            marks.extend(message.marks());
            if message.text.len() >= SHORTEST_TELLING_MESSAGE {
                marks.push(message.undated_mark());
            }
        }
        join(&mut self.messages, &marks);
    }

    /// Covers what was said in a conversation until now, though it may arrive later.
    pub fn add_conversation(&mut self, name: &str) {
        join(&mut self.messages, &[conversation_mark(name)]);
    }

    pub fn check(&self) -> Result<()> {
        let mut hashes = self
            .phrases
            .iter()
            .map(|phrase| phrase.hash)
            .chain(self.messages.iter().copied())
            .chain(self.project)
            .chain(self.repository);
        require(
            hashes.all(|hash| hash >> 63 == 0),
            "a tombstone's hashes have 63 bits",
        )?;
        self.patches
            .iter()
            .chain([&self.at])
            .try_for_each(|&at| checked_time(at).map(drop))
    }

    /// The same, covering its item and no message.
    pub fn without_messages(self) -> Self {
        Self {
            covers_quotes: false,
            messages: Vec::new(),
            ..self
        }
    }

    /// Leaves alone those of these items that have its words.
    pub fn spare(&mut self, by_phrase: &HashMap<u64, Vec<Card>>) {
        let same_words = self
            .phrases
            .iter()
            .filter_map(|phrase| by_phrase.get(&phrase.hash))
            .flatten();
        let author = Name::maybe(self.person.as_deref());
        let uids: Vec<_> = same_words
            .filter(|card| card.person == author && card.uid != self.id)
            .map(|card| card.uid)
            .collect();
        join(&mut self.spared, &uids);
    }

    /// Whether it was laid for messages that someone chose, and not for an item.
    pub fn is_for_messages(&self) -> bool {
        self.scope.is_none() && !self.messages.is_empty()
    }

    /// Whether the item is the one that it was laid for.
    pub fn is_for(&self, item: &Item) -> bool {
        (self.is_of(&item.reach.person) && item.uids().any(|uid| uid == self.id))
            || self.named_in_format_1(item)
    }

    /// Whether format 1 laid it for this item, in this home.
    pub(super) fn named_in_format_1(&self, item: &Item) -> bool {
        self.person.is_none()
            && self.item == Some(item.id())
            && self.id == Uid::in_format_1(item.id(), item.created_at)
    }

    pub(super) fn is_of(&self, person: &str) -> bool {
        self.person.as_deref().is_none_or(|own| own == person)
    }

    /// Whether an item with these words would stand where this tombstone's stood.
    pub(super) fn is_in_place_of(&self, reach: &Reach, projects: &Projects) -> bool {
        let project = reach.project.and_then(|id| projects.get(id));
        let is_same_project = match (self.repository, project) {
            (Some(mark), Some(project)) if !project.repository.is_unknown() => {
                project.repository.marks().any(|known| known == mark)
            }
            _ => self.project == project.map(name_mark),
        };
        self.scope == Some(reach.scope) && is_same_project
    }

    /// Whether the item is a copy of this tombstone's under another uid, as in a store that lacked
    /// it.
    pub fn is_for_twin(&self, item: &Item, projects: &Projects) -> bool {
        self.is_of(&item.reach.person)
            && self.is_in_place_of(&item.reach, projects)
            && item.said_at().duration_since(self.at) < CLOCKS_DIFFER_BY
            && !item.uids().any(|uid| self.spared.contains(&uid))
            && self.phrases.contains(&Phrase::of(&item.wording.text))
    }

    /// What two records of one thing say together. The later decides, except that a purge is final.
    pub(super) fn joined(&self, other: &Self) -> Self {
        let rank = |one: &Self| (one.refusal == Refusal::Purged, one.at, one.refusal);
        let (mut later, earlier) = if rank(other) > rank(self) {
            (other.clone(), self)
        } else {
            (self.clone(), other)
        };
        join(&mut later.phrases, &earlier.phrases);
        join(&mut later.messages, &earlier.messages);
        join(&mut later.patches, &earlier.patches);
        join(&mut later.spared, &earlier.spared);
        later.item = self.item.or(other.item);
        later
    }
}

fn name_mark(project: &Project) -> u64 {
    hash(&project.name.to_lowercase())
}

pub(super) fn conversation_mark(name: &str) -> u64 {
    short_fingerprint(&["conversation", name])
}

impl Source {
    fn mark(&self) -> Option<u64> {
        let Origin::Message {
            conversation,
            message,
        } = &self.origin
        else {
            return None;
        };
        Some(short_fingerprint(&[
            "cited",
            identifying_name(conversation, message),
            message,
            &self.at.to_string(),
        ]))
    }
}

impl Message {
    /// The hashes by which it is known: as a source, as taken in, and as words said at one moment,
    /// which a renamed file still has.
    pub(super) fn marks(&self) -> Vec<u64> {
        let said = short_fingerprint(&["said", &self.at.as_second().to_string(), &self.text]);
        let taken_in =
            [self.fingerprint(), self.dated_fingerprint()].map(Self::mark_of_fingerprint);
        self.source()
            .mark()
            .into_iter()
            .chain(taken_in)
            .chain([said])
            .collect()
    }

    /// For a copy that comes without a time.
    pub(super) fn undated_mark(&self) -> u64 {
        short_fingerprint(&["text", &self.text])
    }

    pub fn mark_of_fingerprint(fingerprint: i128) -> u64 {
        fingerprint as u64 >> 1
    }
}
