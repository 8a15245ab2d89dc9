//! All the tombstones of a store, indexed so that a statement or a message is checked against them
//! at once.

use std::collections::HashMap;

use jiff::Timestamp;

use super::tombstone::conversation_mark;
use super::{Item, Message, NewItem, Projects, Refusal, Scope, Tombstone, Uid};
use crate::text::dates::without_anchors;
use crate::text::phrases::{Phrase, PhraseFinder};
use crate::text::words::{normalized, short_fingerprint};

#[derive(Default)]
pub struct Tombstones {
    all: Vec<Tombstone>,
    by_id: HashMap<Uid, Vec<usize>>,
    by_phrase: HashMap<u64, Vec<usize>>,
    by_mark: HashMap<u64, Vec<usize>>,
    quotes: PhraseFinder<usize>,
}

/// Why a message is covered.
pub enum Cover<'a> {
    /// A tombstone names it.
    Whole,
    /// It holds these refused words.
    Words(Vec<&'a str>),
}

impl Tombstones {
    /// Later records of one thing are joined to its earlier ones.
    pub fn new(records: impl IntoIterator<Item = Tombstone>) -> Self {
        let mut set = Self::default();
        for record in records {
            match set.place_of(&record) {
                Some(place) => set.all[place] = set.all[place].joined(&record),
                None => {
                    set.by_id.entry(record.id).or_default().push(set.all.len());
                    set.all.push(record);
                }
            }
        }
        for (place, tombstone) in set
            .all
            .iter()
            .enumerate()
            .filter(|(_, one)| one.refusal != Refusal::Lifted)
        {
            for &phrase in &tombstone.phrases {
                set.by_phrase.entry(phrase.hash).or_default().push(place);
                if tombstone.covers_quotes {
                    set.quotes.add(phrase, place);
                }
            }
            for &mark in &tombstone.messages {
                set.by_mark.entry(mark).or_default().push(place);
            }
        }
        set
    }

    pub fn all(&self) -> &[Tombstone] {
        &self.all
    }

    fn place_of(&self, record: &Tombstone) -> Option<usize> {
        self.by_id
            .get(&record.id)?
            .iter()
            .copied()
            .find(|&place| self.all[place].person == record.person)
    }

    /// What is known of the thing that a record is about.
    pub fn get(&self, record: &Tombstone) -> Option<&Tombstone> {
        self.place_of(record).map(|place| &self.all[place])
    }

    /// Whether the record says anything that is not known.
    pub fn is_news(&self, record: &Tombstone) -> bool {
        // Joining a record to itself only puts its lists in order.
        self.get(record)
            .is_none_or(|known| known.joined(record) != known.joined(known))
    }

    fn at<'a>(&'a self, places: Option<&'a Vec<usize>>) -> impl Iterator<Item = &'a Tombstone> {
        places.into_iter().flatten().map(|&place| &self.all[place])
    }

    /// Those that were laid for this uid of this person's, lifted or not.
    pub fn of_uid<'a>(&'a self, uid: Uid, person: &'a str) -> impl Iterator<Item = &'a Tombstone> {
        self.at(self.by_id.get(&uid))
            .filter(move |tombstone| tombstone.is_of(person))
    }

    /// Whether this person's item with that uid was purged, or anyone's shared one.
    pub fn is_purged(&self, uid: Uid, person: &str) -> bool {
        self.at(self.by_id.get(&uid)).any(|tombstone| {
            let is_shared = tombstone.scope.is_some_and(Scope::is_shared);
            tombstone.refusal == Refusal::Purged && (is_shared || tombstone.is_of(person))
        })
    }

    pub fn has_phrase(&self, text: &str) -> bool {
        self.by_phrase.contains_key(&Phrase::of(text).hash)
    }

    /// Format 1 laid one for an item's words, with their hash as its id.
    pub fn of_format_1_words<I>(&self, item: &Item<I>) -> impl Iterator<Item = &Tombstone> {
        let words = normalized(&without_anchors(&item.wording.text));
        let id = Uid(short_fingerprint(&[&item.reach.person, &words]));
        self.at(self.by_id.get(&id))
            .filter(|tombstone| tombstone.person.is_none() && tombstone.refusal != Refusal::Lifted)
    }

    /// The one in force for this item or for its twin. A purge goes before all else.
    pub fn covering_item<'a>(
        &'a self,
        item: &'a Item,
        projects: &Projects,
    ) -> Option<&'a Tombstone> {
        let uids = item
            .uids()
            .chain([Uid::in_format_1(item.id(), item.created_at)]);
        let is_own = |tombstone: &&Tombstone| match tombstone.person {
            Some(_) => tombstone.is_for(item),
            // A uid from format 1 is a guess, so another home's must be borne out by the words.
            None => {
                tombstone.named_in_format_1(item)
                    || (tombstone.is_for(item) && self.of_format_1_words(item).next().is_some())
            }
        };
        let own = uids
            .flat_map(|uid| self.of_uid(uid, &item.reach.person))
            .filter(is_own);
        let same_words = self.at(self.by_phrase.get(&Phrase::of(&item.wording.text).hash));
        let twins = same_words.filter(|tombstone| tombstone.is_for_twin(item, projects));
        own.chain(twins)
            .filter(|tombstone| tombstone.refusal != Refusal::Lifted)
            .max_by_key(|tombstone| tombstone.refusal)
    }

    /// When the words of a statement were last refused. A purge holds in every scope and project.
    pub fn refused_at(&self, statement: &NewItem, projects: &Projects) -> Option<Timestamp> {
        let quotes = statement
            .evidence
            .iter()
            .filter_map(|evidence| evidence.quote.as_deref());
        let texts = quotes.chain([statement.wording.text.as_str()]);
        let same_words = texts.flat_map(|text| self.at(self.by_phrase.get(&Phrase::of(text).hash)));
        let applies = |tombstone: &&Tombstone| {
            let is_here = tombstone.refusal == Refusal::Purged
                || tombstone.is_in_place_of(&statement.reach, projects);
            is_here && tombstone.is_of(&statement.reach.person)
        };
        same_words
            .filter(applies)
            .chain(self.of_format_1_words(statement))
            .map(|tombstone| tombstone.at)
            .max()
    }

    /// Whether a message that is only now arriving has the text of a purged one, and is older than
    /// that purge. Exports shift times, but a stored message would be erased for less than that.
    pub fn is_copy_of_purged(&self, message: &Message) -> bool {
        !self.by_mark.is_empty()
            && self
                .at(self.by_mark.get(&message.undated_mark()))
                .any(|tombstone| {
                    tombstone.refusal == Refusal::Purged
                        && tombstone.is_of(&message.person)
                        && message.at <= tombstone.at
                })
    }

    pub fn covers_any_message(&self) -> bool {
        !self.by_mark.is_empty() || !self.quotes.is_empty()
    }

    /// Whether one of the `wanted` tombstones covers the message itself, leaving echoes aside.
    pub fn cover<'m>(
        &self,
        message: &'m Message,
        wanted: &dyn Fn(&Tombstone) -> bool,
    ) -> Option<Cover<'m>> {
        let applies = |tombstone: &Tombstone| tombstone.is_of(&message.person) && wanted(tombstone);
        // A file without times may be of any age, but an agent records a turn as it happens.
        let is_of_unknown_age = !message.is_dated && message.agent.is_none();
        let is_earlier = |tombstone: &Tombstone| is_of_unknown_age || message.at <= tombstone.at;

        let mut quoted = self.quotes.find(&message.text);
        quoted.retain(|&(_, &place)| applies(&self.all[place]) && is_earlier(&self.all[place]));
        if !quoted.is_empty() {
            return Some(Cover::Words(
                quoted
                    .into_iter()
                    .map(|(bytes, _)| &message.text[bytes])
                    .collect(),
            ));
        }
        if self.by_mark.is_empty() {
            return None;
        }
        let with_mark = |mark| {
            self.at(self.by_mark.get(&mark))
                .filter(|tombstone| applies(tombstone))
        };
        let is_named = message
            .marks()
            .into_iter()
            .any(|mark| with_mark(mark).next().is_some());
        let is_copy = if message.is_dated {
            with_mark(conversation_mark(&message.conversation)).any(is_earlier)
        } else {
            with_mark(message.undated_mark()).any(is_earlier)
        };
        (is_named || is_copy).then_some(Cover::Whole)
    }
}
