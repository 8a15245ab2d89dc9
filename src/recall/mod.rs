//! Everything that ranks: searches of items and history, the review queue, and briefings.

mod briefing;
mod filters;
mod history;
mod items;
mod queue;

pub use self::briefing::{BriefingFor, Composed, briefing};
pub use self::filters::{
    day_named, first_moment, is_known_project, matcher, moment_after, projects_matching,
};
pub use self::history::{Quote, history, messages_about};
pub use self::items::{Found, items_about, search};
pub use self::queue::queue;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::index::Corpus;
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
            return Err(Error::usage("the query is empty")
                .hint("say what to look for, or use `dormouse list`"));
        }
        if text.chars().count() > LONGEST_QUERY {
            return Err(
                Error::usage(format!("a query has at most {LONGEST_QUERY} characters"))
                    .hint("shorten it"),
            );
        }
        // To an English model, all text in another script looks alike.
        let is_readable = !engine.search_model().cosines().english_only || looks_english(text);
        Ok(Self {
            vector: if is_readable {
                Some(engine.embed_query(text)?)
            } else {
                None
            },
            terms: terms(text),
        })
    }

    fn likeness(
        &self,
        engine: &Engine,
        corpus: &Corpus,
        visible: impl Fn(usize) -> bool,
    ) -> Likeness {
        let range = engine.search_model().cosines();
        let mut meaning = self.vector.map_or_else(
            || vec![0.0; corpus.size()],
            |vector| corpus.cosines(&vector),
        );
        meaning
            .iter_mut()
            .for_each(|cosine| *cosine = (*cosine - range.floor) / (range.ceiling - range.floor));
        Likeness {
            meaning,
            words: corpus.words(&self.terms, visible),
        }
    }
}
