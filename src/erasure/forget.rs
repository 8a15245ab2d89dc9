//! Forgetting hides messages and erases nothing. Whether one is hidden is worked out when it is
//! read, so it holds for copies that arrive later, and ends as soon as its tombstone is lifted.

use std::collections::{HashMap, HashSet};

use super::traces;
use crate::engine::Engine;
use crate::error::Result;
use crate::memory::{
    Evidence, Item, ItemId, Kind, Layer, Message, Refusal, Role, Tombstone, Tombstones,
};
use crate::plan::{Draft, Verb};

/// Messages that a person has named, by conversation, project, dates or topic.
#[derive(Default)]
pub struct ChosenMessages {
    pub messages: Vec<Message>,
    /// The names of the conversations that were chosen whole.
    pub whole_conversations: Vec<String>,
}

impl ChosenMessages {
    pub(super) fn tombstone(
        &self,
        engine: &Engine,
        person: &str,
        refusal: Refusal,
    ) -> Result<Tombstone> {
        let mut tombstone = Tombstone::new(
            engine.new_uid()?,
            Some(person.into()),
            refusal,
            engine.now().timestamp(),
        );
        tombstone.add_messages(&self.messages);
        self.whole_conversations
            .iter()
            .for_each(|name| tombstone.add_conversation(name));
        Ok(tombstone)
    }

    /// The person's items that quote these messages: those that go with them, and those that stay.
    /// A memory stays once they have accepted it, and any item if it also rests on something else.
    pub(super) fn items(
        &self,
        engine: &Engine,
        draft: &mut Draft,
        person: &str,
    ) -> Result<(Vec<Item>, Vec<Item>)> {
        let conversations: Vec<_> = self.messages.iter().map(Message::conversation_id).collect();
        let occasions: HashSet<_> = self
            .messages
            .iter()
            .map(|message| message.source().occasion())
            .collect();
        let is_chosen = |evidence: &Evidence| occasions.contains(&evidence.source.occasion());
        let ids = engine.store().items_citing(&conversations)?;
        let cards: Vec<_> = ids
            .into_iter()
            .filter_map(|id| engine.catalog().latest(id).copied())
            .collect();
        // One whose creation was undone still has its words in the log.
        let mut items: Vec<_> = engine
            .revisions(&cards)?
            .into_iter()
            .map(|revision| revision.item)
            .collect();
        items.retain(|item| {
            item.reach.person == person
                && item.kind != Kind::Digest
                && item.evidence.iter().any(is_chosen)
        });
        draft.load(items.iter().map(Item::id))?;
        Ok(items.into_iter().partition(|item| {
            let is_accepted = item.lifecycle.confirmed
                && (item.layer == Layer::LongTerm || item.lifecycle.pinned);
            let is_kept = is_accepted && !item.lifecycle.status.is_refused();
            draft.card(item.id()).is_none() || (!is_kept && item.evidence.iter().all(is_chosen))
        }))
    }
}

/// Plans to hide the messages, with the candidates and notes that rest on them alone.
/// Returns the ids of those, and of the items that quote the messages and stay.
pub fn forget_messages(
    engine: &Engine,
    draft: &mut Draft,
    person: &str,
    chosen: &ChosenMessages,
) -> Result<(Vec<ItemId>, Vec<ItemId>)> {
    if chosen.messages.is_empty() {
        return Ok(Default::default());
    }
    draft
        .tombstones
        .push(chosen.tombstone(engine, person, Refusal::Forgotten)?);
    // They count as read for as long as this operation stands.
    let turns = chosen
        .messages
        .iter()
        .filter(|message| message.role == Role::User);
    draft.reflected.extend(turns.map(|message| message.key));
    let (going, staying) = chosen.items(engine, draft, person)?;
    let going: Vec<_> = going
        .iter()
        .map(Item::id)
        .filter(|&id| draft.card(id).is_some())
        .collect();
    for &id in &going {
        draft.apply(Verb::Forget, id, "its conversation was forgotten".into())?;
    }
    Ok((going, staying.iter().map(Item::id).collect()))
}

fn hides(tombstone: &Tombstone) -> bool {
    tombstone.refusal == Refusal::Forgotten
}

/// The keys of those of these messages that no reply may show.
pub fn hidden_among(engine: &Engine, messages: &[Message]) -> Result<HashSet<u64>> {
    let tombstones = engine.tombstones()?;
    if !tombstones.all().iter().any(hides) {
        return Ok(HashSet::new());
    }
    // To know an echo takes the person's turns before it.
    let replies = messages
        .iter()
        .filter(|message| message.role == Role::Assistant);
    let conversations: Vec<_> = replies.map(Message::conversation_id).collect();
    let turns = engine.store().threads(&conversations, Some(Role::User))?;
    let mut threads = HashMap::<_, Vec<&Message>>::new();
    for message in turns.values().flatten().chain(messages) {
        threads
            .entry(message.conversation_id())
            .or_default()
            .push(message);
    }
    let mut hidden = HashSet::new();
    for mut thread in threads.into_values() {
        thread.sort_by_key(|message| (message.at, message.key));
        thread.dedup_by_key(|message| message.key);
        hidden.extend(
            traces::in_thread(thread, &tombstones, &hides)
                .iter()
                .map(|message| message.key),
        );
    }
    Ok(hidden)
}

pub fn without_hidden(engine: &Engine, mut messages: Vec<Message>) -> Result<Vec<Message>> {
    let hidden = hidden_among(engine, &messages)?;
    messages.retain(|message| !hidden.contains(&message.key));
    Ok(messages)
}

/// Whether the person forgot the message itself, and not only an item in it. Reflection leaves such
/// a one alone.
pub fn hidden_by_choice(tombstones: &Tombstones, message: &Message) -> bool {
    tombstones
        .cover(message, &|tombstone| {
            hides(tombstone) && tombstone.is_for_messages()
        })
        .is_some()
}
