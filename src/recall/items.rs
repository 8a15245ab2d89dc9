//! Searches notes and memories by meaning and by keyword.

use std::collections::HashSet;

use super::{Query, matcher};
use crate::access::Caller;
use crate::engine::{Engine, Searchable};
use crate::error::Result;
use crate::index::best;
use crate::memory::{Card, Filter, Item, ItemId, Kind, Status};

/// Without an active item this good, recall turns to those archived for want of use.
const GOOD: f32 = 0.55;
/// An item is dropped if the best one matches this many times better.
const OUTSHONE: f32 = 3.0;
const OWN_DEPARTMENT: f32 = 1.25;

pub struct Found {
    pub item: Item,
    /// From 0 to 100.
    pub percent: u8,
}

/// Below this an item is left out even if nothing else is found. The more there are, the closer one
/// comes by chance.
fn least_relevance(passages: usize) -> f32 {
    0.07 + 0.02 * (passages as f32 / 100.0).max(1.0).ln()
}

/// Either kind of evidence is enough alone. A small share of the query's words counts for little.
fn relevance(meaning: f32, words: f32) -> f32 {
    let words = words.min(1.0);
    1.0 - (1.0 - meaning.clamp(0.0, 1.0)) * (1.0 - 0.8 * words * words.sqrt())
}

/// Orders relevant items: the used, important and recent come first, and the disputed or archived
/// last.
fn rank_lift(card: &Card, uses: u32, now: i64) -> f32 {
    let days = (now - card.said_at).max(0) as f32 / 86_400.0;
    let lift = 0.03 * (1.0 + uses as f32).ln().min(4.0)
        + 0.015 * f32::from(card.importance)
        + 0.08 / (1.0 + days / 30.0);
    (1.0 + lift + 0.04 * f32::from(card.pinned))
        * if card.disputed || card.dormant {
            0.7
        } else {
            1.0
        }
}

/// With `candidates`, items that no person has confirmed may be found too, which only a reviewer
/// should ask for.
pub fn search(
    engine: &Engine,
    caller: &Caller,
    query: &str,
    filter: &Filter,
    limit: usize,
    candidates: bool,
) -> Result<Vec<Found>> {
    let wanted = matcher(engine, caller, filter)?;
    let archived = Filter {
        statuses: vec![Status::Archived],
        ..filter.clone()
    };
    let archived = matcher(engine, caller, &archived)?;
    let query = Query::new(engine, query)?;
    let corpus = engine.corpus(Searchable::Items)?;
    let catalog = engine.catalog();
    let least = least_relevance(corpus.size());
    let instant = engine.now().timestamp();
    let reader = caller.reader();
    let sees_all = engine.team().is_alone() && caller.agent.is_none();
    let is_visible = |passage| {
        catalog
            .latest(ItemId(corpus.place(passage).item))
            .is_some_and(|card| reader.sees(card))
    };
    let likeness = query.likeness(engine, &corpus, |passage| sees_all || is_visible(passage));
    let find = |wanted: &dyn Fn(&Card) -> bool| -> Vec<(Card, f32)> {
        let card = |passage| {
            let place = corpus.place(passage);
            let card = catalog
                .card(ItemId(place.item))
                .filter(|card| card.keys.wording == place.document)?;
            let is_allowed = candidates || card.is_recallable();
            (wanted(card) && is_allowed).then_some(*card)
        };
        let score = |passage: usize| relevance(likeness.meaning[passage], likeness.words[passage]);
        // A long item has many passages, and the final order is not by relevance alone.
        let pool = limit.saturating_mul(3).saturating_add(100);
        let found = best((0..corpus.size()).map(score), pool, |passage| {
            score(passage) >= least && card(passage).is_some()
        });
        let mut met = HashSet::new();
        found
            .into_iter()
            .filter_map(|(passage, score)| Some((card(passage)?, score)))
            .filter(|(card, _)| met.insert(card.id()))
            .collect()
    };
    let mut found = find(&wanted);
    let is_good = |(card, score): &(Card, f32)| *score >= GOOD && card.kind != Kind::Digest;
    if filter.statuses.is_empty() && !found.iter().any(is_good) {
        found.extend(find(&|card| card.dormant && archived(card)));
    }
    drop((catalog, corpus));

    let usage = engine.usage()?;
    let now = instant.as_second();
    let top = found.iter().map(|&(_, score)| score).fold(0.0, f32::max);
    let affinity = |card: &Card| {
        if reader.is_of_their_department(card) {
            OWN_DEPARTMENT
        } else {
            1.0
        }
    };
    let rank = |(card, score): &(Card, f32)| {
        score
            * affinity(card)
            * rank_lift(
                card,
                usage.get(&card.id()).map_or(0, |usage| usage.times),
                now,
            )
    };
    found.retain(|&(_, score)| score * OUTSHONE >= top);
    found.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    found.truncate(limit);
    drop(usage);
    let items = engine.items(found.iter().map(|(card, _)| card))?;
    Ok(items
        .into_iter()
        .zip(found)
        .map(|(item, (_, score))| Found {
            item,
            percent: (score * 100.0).round() as u8,
        })
        .collect())
}

/// The items that clearly match a topic, in any status but forgotten.
pub fn items_about(engine: &Engine, caller: &Caller, topic: &str) -> Result<Vec<Found>> {
    const CLEAR_MATCH: u8 = 40;
    let filter = Filter {
        statuses: Status::REMEMBERED.to_vec(),
        ..Filter::default()
    };
    let mut found = search(engine, caller, topic, &filter, u32::MAX as usize, true)?;
    // A digest sheds the words of its forgotten originals by itself.
    found.retain(|one| one.percent >= CLEAR_MATCH && one.item.kind != Kind::Digest);
    Ok(found)
}
