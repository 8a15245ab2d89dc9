//! Scores every message. An answer often lies beside the message that names the topic, so a message
//! is scored with its neighbours and its sitting, and with what the query says about who spoke and
//! when.

use std::collections::HashSet;
use std::ops::Range;

use jiff::ZonedDateTime;
use jiff::civil::Date;

use crate::index::{Corpus, Place, best};
use crate::memory::Name;
use crate::recall::Likeness;
use crate::text::dates::days_mentioned;
use crate::text::words::words;

/// The share of a message's score that goes to those at these distances from it.
const NEIGHBOURS: [(isize, f32); 4] = [(1, 0.15), (2, 0.25), (-1, 0.25), (-2, 0.15)];
/// The further share that a question gives to the message after it.
const ANSWER: f32 = 0.35;
/// For the query's words that stand anywhere among the neighbours.
const NEARBY_WORDS: f32 = 0.6;
/// The share of a sitting's best score that all its messages get.
const SITTING: f32 = 0.3;
const LONGEST_PAUSE_SECONDS: i64 = 2 * 3600;
const NAMED_SPEAKER: f32 = 0.8;
const NAMED_DATE: f32 = 1.0;
/// People tell of an event in the days after it.
const TOLD_WITHIN_DAYS: i64 = 7;
/// For a message that says when something happened: always, and if the query asks when.
const DATED: [f32; 2] = [0.1, 0.5];
/// What a message must score with its neighbours to count as relevant at all.
const RELEVANT: f32 = 0.2;

pub struct Candidate {
    pub key: u64,
    /// Which of its message's passages matched.
    pub passage: usize,
    pub previous: Option<u64>,
    pub score: f32,
}

/// What a query says about who spoke and when.
pub struct Hints {
    /// The query with speakers' names turned into the first person, since people do not name
    /// themselves.
    pub as_spoken: String,
    speakers: Vec<Name>,
    periods: Vec<Range<i64>>,
    asks_when: bool,
}

impl Hints {
    pub fn new<'a>(
        query: &str,
        places: impl Iterator<Item = &'a Place>,
        now: &ZonedDateTime,
    ) -> Self {
        let mut known = Vec::new();
        for place in places {
            if !known
                .iter()
                .rev()
                .take(4)
                .any(|name| *name == place.speaker)
            {
                known.push(place.speaker);
            }
        }
        let known: HashSet<_> = known.into_iter().collect();
        let mut speakers = Vec::new();
        let mut spoken = |word| {
            let bare = words(word).next().unwrap_or_default();
            let name = Name::of(bare.trim_end_matches("'s"));
            if matches!(bare.as_str(), "i" | "my" | "i'm" | "i've") {
                speakers.push(Name::of("you"));
            } else if bare != "you" && known.contains(&name) {
                speakers.push(name);
                return if bare.ends_with("'s") { "my" } else { "I" };
            }
            word
        };
        let as_spoken = query
            .split_whitespace()
            .map(&mut spoken)
            .collect::<Vec<_>>()
            .join(" ");
        let second = |day: Date| {
            Some(
                day.to_zoned_datetime(now.time_zone().clone())
                    .ok()?
                    .timestamp()
                    .as_second(),
            )
        };
        let period =
            |(first, last)| Some(second(first)?..second(last)? + (1 + TOLD_WITHIN_DAYS) * 86_400);
        let asks_when = ["when", "how long", "what date", "what day"]
            .iter()
            .any(|start| query.to_lowercase().starts_with(start));
        Self {
            as_spoken,
            speakers,
            periods: days_mentioned(query, now)
                .into_iter()
                .filter_map(period)
                .collect(),
            asks_when,
        }
    }

    fn is_then(&self, place: &Place) -> bool {
        self.periods.iter().any(|period| period.contains(&place.at))
    }

    fn lift(&self, place: &Place) -> f32 {
        NAMED_SPEAKER * f32::from(self.speakers.contains(&place.speaker))
            + NAMED_DATE * f32::from(self.is_then(place))
            + DATED[usize::from(self.asks_when)] * f32::from(place.is_dated)
    }
}

fn same_sitting(a: &Place, b: &Place) -> bool {
    a.conversation == b.conversation
        && a.person == b.person
        && (a.at - b.at).abs() < LONGEST_PAUSE_SECONDS
}

pub fn shortlist(
    corpus: &Corpus,
    likeness: &Likeness,
    terms: &[String],
    hints: &Hints,
    visible: impl Fn(&Place) -> bool,
    count: usize,
) -> Vec<Candidate> {
    let own: Vec<_> = likeness
        .meaning
        .iter()
        .zip(&likeness.words)
        .map(|(meaning, words)| meaning.max(0.0) + words)
        .collect();
    let mut scores = corpus.words_nearby(terms, 2, |passage| visible(corpus.place(passage)));
    let mut start = 0;
    for end in (1..=own.len())
        .filter(|&end| end == own.len() || !same_sitting(corpus.place(end - 1), corpus.place(end)))
    {
        let sitting = std::mem::replace(&mut start, end)..end;
        let highest = own[sitting.clone()].iter().copied().fold(0.0, f32::max);
        for passage in sitting.clone() {
            let from = |distance: isize| {
                passage
                    .checked_add_signed(-distance)
                    .filter(|other| sitting.contains(other))
            };
            let shared = NEIGHBOURS
                .iter()
                .filter_map(|&(distance, share)| Some(share * own[from(distance)?]))
                .sum::<f32>();
            let asked = from(1).map_or(0.0, |before| {
                ANSWER * own[before] * f32::from(corpus.place(before).asks)
            });
            let place = corpus.place(passage);
            let content = own[passage] + shared + asked;
            let whole =
                content + NEARBY_WORDS * scores[passage] + SITTING * highest + hints.lift(place);
            scores[passage] = if content >= RELEVANT || hints.is_then(place) {
                whole
            } else {
                f32::NEG_INFINITY
            };
        }
    }
    let mut met = HashSet::new();
    let candidate = |(passage, score): (usize, f32)| {
        let place = corpus.place(passage);
        let first = (0..=passage)
            .rev()
            .take_while(|&earlier| corpus.place(earlier).document == place.document)
            .last()?;
        let previous = first
            .checked_sub(1)
            .map(|before| corpus.place(before))
            .filter(|before| same_sitting(before, place));
        let candidate = Candidate {
            key: place.document,
            passage: passage - first,
            previous: previous.map(|before| before.document),
            score,
        };
        met.insert(candidate.key).then_some(candidate)
    };
    let found = best(scores.into_iter(), count.saturating_mul(2), |passage| {
        visible(corpus.place(passage))
    });
    found
        .into_iter()
        .filter_map(candidate)
        .take(count)
        .collect()
}
