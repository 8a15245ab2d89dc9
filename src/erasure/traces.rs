//! Finds what some tombstones cover in a store: their items, the messages that hold their words,
//! and the assistant's echoes of those.

use std::collections::{BTreeMap, HashSet};

use crate::error::Result;
use crate::memory::{Cover, ItemId, Message, PURGED, Revision, Role, Tombstone, Tombstones};
use crate::store::{Doomed, Store};
use crate::text::words::terms;

const MESSAGES_A_PAGE: u64 = 20_000;

/// What gives refused words away in a later message.
pub struct Giveaway {
    terms: HashSet<String>,
    /// Names, codes and rare long words, of which one is enough.
    distinctive: HashSet<String>,
}

impl Giveaway {
    pub fn of(words: &str) -> Self {
        const RARE_LENGTH: usize = 11;
        let is_distinctive = |&(place, word): &(usize, &str)| {
            let is_name = place > 0 && word.len() > 2 && word.starts_with(char::is_uppercase);
            is_name
                || word.len() >= RARE_LENGTH
                || (word.len() > 3 && word.contains(char::is_numeric))
        };
        let distinctive = words.split_whitespace().enumerate().filter(is_distinctive);
        Self {
            terms: terms(words).into_iter().collect(),
            distinctive: distinctive.flat_map(|(_, word)| terms(word)).collect(),
        }
    }

    pub fn release(&mut self, said_openly: &HashSet<String>) {
        self.terms.retain(|term| !said_openly.contains(term));
        self.distinctive.retain(|term| !said_openly.contains(term));
    }

    pub fn is_in(&self, reply: &HashSet<String>) -> bool {
        let shared = self.terms.intersection(reply).count();
        !self.distinctive.is_disjoint(reply) || (shared >= 2 && 3 * shared >= 2 * self.terms.len())
    }
}

/// The messages of one conversation that the `wanted` tombstones cover. Until the person speaks
/// again, a reply that repeats any of the words is an echo. After that, it must clearly repeat
/// them.
pub fn in_thread<'a>(
    thread: impl IntoIterator<Item = &'a Message>,
    tombstones: &Tombstones,
    wanted: &dyn Fn(&Tombstone) -> bool,
) -> Vec<&'a Message> {
    let mut found = Vec::new();
    let mut in_this_exchange = HashSet::new();
    let mut earlier = Vec::new();
    for message in thread {
        let cover = tombstones.cover(message, wanted);
        if message.role == Role::User {
            in_this_exchange = match &cover {
                Some(Cover::Words(quotes)) => {
                    earlier.extend(quotes.iter().map(|words| Giveaway::of(words)));
                    quotes.iter().flat_map(|words| terms(words)).collect()
                }
                Some(Cover::Whole) => terms(&message.text).into_iter().collect(),
                None => HashSet::new(),
            };
        }
        let may_echo =
            message.role == Role::Assistant && !(in_this_exchange.is_empty() && earlier.is_empty());
        let is_echo = || {
            let reply: HashSet<_> = terms(&message.text).into_iter().collect();
            !in_this_exchange.is_disjoint(&reply)
                || earlier.iter().any(|giveaway| giveaway.is_in(&reply))
        };
        if cover.is_some() || (may_echo && is_echo()) {
            found.push(message);
        }
    }
    found
}

pub fn messages(store: &Store, tombstones: &Tombstones) -> Result<Vec<Message>> {
    if !tombstones.covers_any_message() {
        return Ok(Vec::new());
    }
    let mut conversations = HashSet::new();
    for after in (0..store.latest()?.message).step_by(MESSAGES_A_PAGE as usize) {
        let page = store.messages_between(after, after + MESSAGES_A_PAGE)?;
        let covered = page
            .iter()
            .filter(|message| tombstones.cover(message, &|_| true).is_some());
        conversations.extend(covered.map(Message::conversation_id));
    }
    let threads = store.threads(&Vec::from_iter(conversations), None)?;
    Ok(threads
        .values()
        .flat_map(|thread| in_thread(thread, tombstones, &|_| true))
        .cloned()
        .collect())
}

/// The items that the tombstones were laid for, and their twins, each with all its revisions.
pub fn items(store: &Store, tombstones: &Tombstones) -> Result<BTreeMap<ItemId, Vec<Revision>>> {
    let uids: Vec<_> = tombstones
        .all()
        .iter()
        .map(|tombstone| tombstone.id)
        .collect();
    let mut suspects = store.items_with_uids(&uids)?;
    suspects.extend(
        tombstones
            .all()
            .iter()
            .filter_map(|tombstone| tombstone.item),
    );
    if tombstones
        .all()
        .iter()
        .any(|tombstone| !tombstone.phrases.is_empty())
    {
        suspects.extend(store.items_worded(|text| tombstones.has_phrase(text))?);
    }
    let projects = store.projects()?;
    let mut histories = store.histories(&suspects)?;
    let is_covered =
        |latest: &Revision| tombstones.covering_item(&latest.item, &projects).is_some();
    histories.retain(|_, history| history.last().is_some_and(is_covered));
    Ok(histories)
}

/// All that a store has to lose to some purges.
pub fn doomed(store: &Store, purges: &Tombstones) -> Result<Doomed> {
    let named: HashSet<_> = purges
        .all()
        .iter()
        .flat_map(|purge| &purge.patches)
        .collect();
    let patches = store
        .patches()?
        .into_iter()
        .filter(|patch| named.contains(&patch.added.at) && patch.text != PURGED);
    Ok(Doomed {
        items: items(store, purges)?,
        messages: messages(store, purges)?,
        patches: patches.map(|patch| patch.added.at).collect(),
    })
}
