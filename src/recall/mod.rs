//! Everything that ranks: searches of items and history, the review queue, and briefings.

mod briefing;
mod history;
mod items;
mod queue;

use jiff::Span;

pub use self::briefing::{Briefing, BriefingFor, briefing};
pub use self::history::{Quote, history};
pub use self::items::{Hit, search};
pub use self::queue::{Queue, queue};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::index::Corpus;
use crate::memory::{Caller, Card, Filter, Said, Status, day_of};
use crate::text::words::{looks_english, terms};

/// In characters. The models read only a query's start anyway.
pub const LONGEST_QUERY: usize = 20_000;

/// How well each passage matches a query, from 0 to 1.
struct Likeness {
    meaning: Vec<f32>,
    words: Vec<f32>,
}

struct Query {
    vector: Option<crate::index::Vector>,
    terms: Vec<String>,
}

impl Query {
    fn new(engine: &Engine, text: &str) -> Result<Self> {
        if text.trim().is_empty() {
            return Err(Error::usage("the query is empty").hint("say what to look for, or use `dormouse list`"));
        }
        if text.chars().count() > LONGEST_QUERY {
            return Err(Error::usage(format!("a query has at most {LONGEST_QUERY} characters")).hint("shorten it"));
        }
        // To an English model, all text in another script looks alike.
        let is_readable = !engine.search_model().cosines().english_only || looks_english(text);
        Ok(Self { vector: is_readable.then(|| engine.embed_query(text)).transpose()?, terms: terms(text) })
    }

    fn likeness(&self, engine: &Engine, corpus: &Corpus, visible: impl Fn(usize) -> bool) -> Likeness {
        let range = engine.search_model().cosines();
        let mut meaning = self.vector.map_or_else(|| vec![0.0; corpus.size()], |vector| corpus.cosines(&vector));
        meaning.iter_mut().for_each(|cosine| *cosine = (*cosine - range.floor) / (range.ceiling - range.floor));
        Likeness { meaning, words: corpus.words(&self.terms, visible) }
    }
}

/// The test that a message is not behind something that the person has asked to forget.
fn not_forgotten(engine: &Engine, caller: &Caller) -> Result<impl Fn(&Said) -> bool + use<>> {
    let (now, reader) = (engine.now().timestamp(), caller.reader());
    let forgotten =
        engine.items(&engine.cards(|card| card.status(now) == Status::Forgotten && reader.is_author(card)))?;
    let hidden: Vec<_> = forgotten.into_iter().flat_map(|item| item.sources.into_iter().chain(item.context)).collect();
    Ok(move |said: &Said| {
        !hidden.iter().any(|source| source.at() == said.at && source.is_same_occasion(&said.source()))
    })
}

/// The test of a card against a filter and the caller's rights.
pub fn matcher<'a>(engine: &Engine, caller: &Caller, filter: &'a Filter) -> Result<impl Fn(&Card) -> bool + use<'a>> {
    let now = engine.now();
    let since = filter.since.as_deref().map(|since| {
        let spelled = if matches!(since, "day" | "week" | "month" | "year") {
            format!("1 {since}")
        } else {
            since.to_lowercase()
        };
        let ago = spelled.parse::<Span>().ok().and_then(|span| now.checked_sub(span.abs()).ok());
        let day = || since.parse::<jiff::civil::Date>().ok()?.to_zoned_datetime(now.time_zone().clone()).ok();
        since.parse().ok().or_else(|| ago.or_else(day).map(|start| start.timestamp())).ok_or_else(|| {
            let example = day_of(now.timestamp(), now.time_zone());
            Error::usage(format!("cannot read `{since}` as a time"))
                .hint(format!("write it as 12h, 3d, 1w, 2mo, 1y or {example}"))
        })
    });
    let (since, test) =
        (since.transpose()?.map_or(i64::MIN, |at| at.as_second()), filter.test(caller.reader(), now.timestamp()));
    Ok(move |card: &Card| card.said_at >= since && test(card))
}
