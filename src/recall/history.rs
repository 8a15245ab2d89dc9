//! Searches past conversations. An answer often lies beside the message that names the topic, so a message is
//! scored with its neighbours, its speaker and its date, and the best are then reread by a cross-encoder.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Query;
use crate::engine::{Engine, Searchable};
use crate::error::Result;
use crate::index::{Corpus, Place, best};
use crate::memory::{Caller, Name, Said, Source, Status};
use crate::text::dates::days_mentioned;
use crate::text::passages::passages;
use crate::text::words::{looks_english, terms, words};

const WORDS_WEIGHT: f32 = 1.0;
/// The share of its score that a message gives to those one and two places after it, and before it.
const FORWARDS: [f32; 2] = [0.45, 0.25];
const BACKWARDS: [f32; 2] = [0.25, 0.15];
const SPEAKER_LIFT: f32 = 0.5;
const DATE_LIFT: f32 = 0.6;
/// People tell of an event in the days after it.
const TOLD_WITHIN_DAYS: i64 = 7;
const REREAD: usize = 40;
const REREAD_WEIGHT: f32 = 0.1;
/// A message is relevant only if it or a neighbour scores this much by meaning and words alone.
const RELEVANT: f32 = 0.15;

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

struct Candidate {
    key: u64,
    /// Which of its message's passages matched.
    passage: usize,
    previous: Option<u64>,
    score: f32,
}

/// What a query says about who spoke and when.
struct Hints {
    speakers: HashSet<Name>,
    periods: Vec<std::ops::Range<i64>>,
}

impl Hints {
    fn new(engine: &Engine, query: &str) -> Self {
        let now = engine.now();
        let second =
            |day: jiff::civil::Date| Some(day.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp().as_second());
        let period = |(first, last)| Some(second(first)?..second(last)? + (1 + TOLD_WITHIN_DAYS) * 86_400);
        let name = |word: String| match word.trim_end_matches("'s") {
            "i" | "my" | "i'm" | "i've" => Name::of("you"),
            "you" => Name::of("assistant"),
            name => Name::of(name),
        };
        Self {
            speakers: words(query).map(name).collect(),
            periods: days_mentioned(query, &now).into_iter().filter_map(period).collect(),
        }
    }

    fn lift(&self, place: &Place) -> f32 {
        let is_then = self.periods.iter().any(|period| period.contains(&place.at));
        SPEAKER_LIFT * f32::from(self.speakers.contains(&place.speaker)) + DATE_LIFT * f32::from(is_then)
    }
}

fn candidates(
    corpus: &Corpus,
    own: &[f32],
    hints: &Hints,
    visible: impl Fn(&Place) -> bool,
    count: usize,
) -> Vec<Candidate> {
    let beside = |passage: usize, offset: isize| {
        let (here, other) =
            (corpus.place(passage), passage.checked_add_signed(offset).filter(|&other| other < own.len())?);
        (corpus.place(other).conversation == here.conversation && corpus.place(other).person == here.person)
            .then_some(other)
    };
    let with_neighbours = |passage: usize| {
        let shares = [(-1, FORWARDS[0]), (-2, FORWARDS[1]), (1, BACKWARDS[0]), (2, BACKWARDS[1])];
        own[passage]
            + shares.iter().filter_map(|&(offset, share)| Some(share * own[beside(passage, offset)?])).sum::<f32>()
    };
    let is_relevant = |passage| {
        own[passage] >= RELEVANT
            || (own[passage] > 0.0 && beside(passage, -1).is_some_and(|other| own[other] >= 2.0 * RELEVANT))
    };
    let scores = corpus.places().enumerate().map(|(passage, place)| with_neighbours(passage) + hints.lift(place));
    let mut met = HashSet::new();
    let candidate = |(passage, score): (usize, f32)| {
        let key = corpus.place(passage).document;
        let first =
            (0..=passage).rev().take_while(|&earlier| corpus.place(earlier).document == key).last().unwrap_or(passage);
        let previous = beside(first, -1).map(|other| corpus.place(other).document);
        met.insert(key).then_some(Candidate { key, passage: passage - first, previous, score })
    };
    let found = best(scores, count.saturating_mul(2), |passage| is_relevant(passage) && visible(corpus.place(passage)));
    found.into_iter().filter_map(candidate).take(count).collect()
}

/// The messages behind what the person has asked to forget.
fn forgotten_sources(engine: &Engine) -> Result<Vec<Source>> {
    let now = engine.now().timestamp();
    let forgotten = engine.items(&engine.cards(|card| card.status(now) == Status::Forgotten))?;
    Ok(forgotten.into_iter().flat_map(|item| item.sources.into_iter().chain(item.context)).collect())
}

pub fn history(engine: &Engine, caller: &Caller, text: &str, limit: usize) -> Result<Vec<Quote>> {
    let (mut query, hints, reader) = (Query::new(engine, text)?, Hints::new(engine, text), caller.reader());
    let corpus = engine.corpus(Searchable::Messages)?;
    // A speaker's name in a message is mostly the other party addressing them.
    let speakers: HashSet<_> =
        corpus.places().map(|place| place.speaker).filter(|name| hints.speakers.contains(name)).collect();
    let names: Vec<_> = words(text)
        .filter(|word| speakers.contains(&Name::of(word.trim_end_matches("'s"))))
        .flat_map(|name| terms(&name))
        .collect();
    if query.terms.iter().any(|term| !names.contains(term)) {
        query.terms.retain(|term| !names.contains(term));
    }
    let likeness = query.likeness(engine, &corpus);
    let own: Vec<_> = likeness
        .meaning
        .iter()
        .zip(&likeness.words)
        .map(|(meaning, words)| meaning.max(0.0) + WORDS_WEIGHT * words)
        .collect();
    let visible = |place: &Place| reader.sees_conversations_of(place.person);
    let mut found = candidates(&corpus, &own, &hints, visible, limit.saturating_add(10).max(REREAD));
    drop(corpus);

    let keys: Vec<_> = found.iter().flat_map(|one| [Some(one.key), one.previous]).flatten().collect();
    let hidden = forgotten_sources(engine)?;
    let is_shown =
        |said: &Said| !hidden.iter().any(|source| source.at() == said.at && source.is_same_occasion(&said.source()));
    let messages: HashMap<_, _> =
        engine.store.messages(&keys)?.into_iter().filter(is_shown).map(|said| (said.key, said)).collect();
    found.retain(|one| messages.contains_key(&one.key));

    if looks_english(text) {
        let in_context = |one: &Candidate| {
            let said = &messages[&one.key];
            let before = one.previous.and_then(|key| messages.get(&key)).map_or("", |before| &before.text);
            let before = &before[before.ceil_char_boundary(before.len().saturating_sub(120))..];
            format!("{before} {}: {}", said.voice(), passages(&said.text).get(one.passage).copied().unwrap_or_default())
        };
        let texts: Vec<_> = found.iter().take(REREAD).map(in_context).collect();
        let logits = engine.models.rerank(text, &texts.iter().map(String::as_str).collect::<Vec<_>>())?;
        let lowest = logits.iter().copied().fold(f32::INFINITY, f32::min);
        for (place, one) in found.iter_mut().enumerate() {
            one.score += REREAD_WEIGHT * logits.get(place).unwrap_or(&lowest);
        }
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
    }
    let quote = |one: Candidate| {
        let said = &messages[&one.key];
        let Said { conversation, message, at, channel, text, .. } = said.clone();
        let percent = (100.0 / (1.0 + (-2.0 * (one.score - 0.5)).exp())).round() as u8;
        Quote { conversation, message, speaker: said.voice().into(), at, channel, text, percent }
    };
    Ok(found.into_iter().take(limit).map(quote).collect())
}
