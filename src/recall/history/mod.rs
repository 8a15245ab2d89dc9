//! Searches past conversations: a shortlist from the index, reread by a cross-encoder.

mod shortlist;

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use self::shortlist::{Candidate, Hints, shortlist};
use super::Query;
use crate::access::Caller;
use crate::engine::{Engine, Searchable};
use crate::erasure::without_hidden;
use crate::error::Result;
use crate::index::Place;
use crate::memory::Message;
use crate::text::passages::passages;
use crate::text::words::{looks_english, terms};

const REREAD: usize = 30;
const REREAD_WEIGHT: f32 = 0.12;
/// How much of the message before is reread with each.
const CONTEXT_BYTES: usize = 90;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub conversation: String,
    pub message: String,
    pub speaker: String,
    pub at: Timestamp,
    pub channel: Option<String>,
    pub text: String,
    /// From 0 to 100.
    #[serde(rename = "match")]
    pub percent: u8,
}

pub fn history(engine: &Engine, caller: &Caller, text: &str, limit: usize) -> Result<Vec<Quote>> {
    let corpus = engine.corpus(Searchable::Messages)?;
    let reader = caller.reader();
    let visible = |place: &Place| reader.sees_conversations_of(place.person);
    let hints = Hints::new(
        text,
        corpus.places().filter(|place| visible(place)),
        &engine.now(),
    );
    // A query that is only a name asks for where it is mentioned.
    let query = Query::new(
        engine,
        if terms(&hints.as_spoken).is_empty() {
            text
        } else {
            &hints.as_spoken
        },
    )?;
    let likeness = query.likeness(engine, &corpus, |passage| visible(corpus.place(passage)));
    let mut found = shortlist(
        &corpus,
        &likeness,
        &query.terms,
        &hints,
        visible,
        limit.saturating_add(10).max(REREAD),
    );
    drop(corpus);

    let keys: Vec<_> = found
        .iter()
        .flat_map(|one| [Some(one.key), one.previous])
        .flatten()
        .collect();
    let shown = without_hidden(engine, engine.store().messages(&keys)?)?;
    let messages: HashMap<_, _> = shown
        .into_iter()
        .map(|message| (message.key, message))
        .collect();
    found.retain(|one| messages.contains_key(&one.key));

    if looks_english(text) {
        let in_context = |one: &Candidate| {
            let said = &messages[&one.key];
            let before = one
                .previous
                .and_then(|key| messages.get(&key))
                .map_or("", |before| &before.text);
            let before =
                &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES))..];
            format!(
                "{before} {}: {}",
                said.voice(),
                passages(&said.text)
                    .get(one.passage)
                    .copied()
                    .unwrap_or_default()
            )
        };
        let texts: Vec<_> = found.iter().take(REREAD).map(in_context).collect();
        let logits = engine
            .models
            .rerank(text, &texts.iter().map(String::as_str).collect::<Vec<_>>())?;
        let lowest = logits.iter().copied().fold(f32::INFINITY, f32::min);
        for (place, one) in found.iter_mut().enumerate() {
            one.score += REREAD_WEIGHT * logits.get(place).unwrap_or(&lowest);
        }
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
    }
    let quote = |one: Candidate| {
        let said = &messages[&one.key];
        let Message {
            conversation,
            id: message,
            at,
            channel,
            text,
            ..
        } = said.clone();
        let percent = (100.0 / (1.0 + (1.0 - one.score).exp())).round() as u8;
        Quote {
            conversation,
            message,
            speaker: said.voice().into(),
            at,
            channel,
            text,
            percent,
        }
    };
    Ok(found.into_iter().take(limit).map(quote).collect())
}

/// The caller's messages that have all the words of a topic, or clearly mean it, in the order in
/// which they were said.
pub fn messages_about(engine: &Engine, caller: &Caller, topic: &str) -> Result<Vec<Message>> {
    const CLEAR_MEANING: f32 = 0.6;
    let reader = caller.reader();
    let query = Query::new(engine, topic)?;
    let corpus = engine.corpus(Searchable::Messages)?;
    let is_visible = |passage: usize| reader.sees_conversations_of(corpus.place(passage).person);
    let meaning = query.likeness(engine, &corpus, is_visible).meaning;
    let share_of_words = corpus.words_nearby(&query.terms, 0, is_visible);
    let matching = (0..corpus.size())
        .filter(|&passage| share_of_words[passage] > 0.999 || meaning[passage] >= CLEAR_MEANING);
    let keys: Vec<_> = matching
        .filter(|&passage| is_visible(passage))
        .map(|passage| corpus.place(passage).document)
        .collect();
    drop(corpus);
    let mut messages = without_hidden(engine, engine.store().messages(&keys)?)?;
    messages.sort_by_key(|message| (message.at, message.key));
    Ok(messages)
}
