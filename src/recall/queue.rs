//! Orders the review queue: the most valuable first, related candidates together, and a chain as
//! its latest link.

use std::cmp::Reverse;

use crate::access::Caller;
use crate::engine::Engine;
use crate::error::Result;
use crate::index::Vector;
use crate::memory::{Action, Card, Item, Layer, Status};
use crate::text::passages::passages;

/// How many of the reviewer's latest acceptances, and of their rejections, are learnt from.
const REMEMBERED_VERDICTS: usize = 200;
/// The head of the queue that is compared with those and grouped. The rest is ordered by value
/// alone.
const COMPARED: usize = 1000;
const RESEMBLES_ABOVE: f32 = 0.3;
const RELATED_ABOVE: f32 = 0.5;

fn value(item: &Item, now: i64) -> f32 {
    let months = (now - item.said_at().as_second()).max(0) as f32 / (30.0 * 86_400.0);
    // Until these are decided, agents are told something that is wrong or unwanted.
    let is_urgent = item.proposes(Action::Replace) || item.proposes(Action::Forget);
    let ends_soon = item
        .end()
        .is_some_and(|end| end.as_second() - now < 7 * 86_400);
    item.assessment.confidence
        + 0.06 * f32::from(item.assessment.importance)
        + 0.15 * (item.evidence.len() as f32).ln_1p()
        + 0.2 / (1.0 + months)
        + 0.3 * (f32::from(item.assessment.explicit) + f32::from(is_urgent) + f32::from(ends_soon))
        - 0.2 * f32::from(item.speaker().is_some())
}

/// Only stored vectors are used, so that reviewing never loads a model.
fn vectors(engine: &Engine, items: &[Item]) -> Result<Vec<Option<Vector>>> {
    engine.embedded_already(
        &items
            .iter()
            .map(|item| passages(&item.wording.text)[0])
            .collect::<Vec<_>>(),
    )
}

fn latest_vectors(engine: &Engine, wanted: impl Fn(&Card) -> bool) -> Result<Vec<Vector>> {
    let mut cards = engine.cards(wanted);
    cards.sort_unstable_by_key(|card| Reverse(card.keys.revision));
    cards.truncate(REMEMBERED_VERDICTS);
    Ok(vectors(engine, &engine.items(&cards)?)?
        .into_iter()
        .flatten()
        .collect())
}

/// Also returns how many wait in all. `limit` bounds the work as well as the answer.
pub fn queue(engine: &Engine, caller: &Caller, limit: Option<usize>) -> Result<(Vec<Item>, usize)> {
    let reader = caller.reader();
    let now = engine.now().timestamp();
    let mut cards = engine.cards(|card| card.is_in_queue(now) && reader.may_write(card));
    let total = cards.len();
    if let Some(limit) = limit {
        cards.sort_unstable_by_key(|card| {
            Reverse((
                card.explicit || card.has_predecessor,
                card.importance,
                card.said_at,
            ))
        });
        cards.truncate(limit.max(COMPARED));
    }
    let mut items = engine.items(&cards)?;
    items.sort_by(|a, b| {
        value(b, now.as_second())
            .total_cmp(&value(a, now.as_second()))
            .then(a.id().cmp(&b.id()))
    });

    let rest = items.split_off(items.len().min(COMPARED));
    if items.len() > 1 {
        let rejected = latest_vectors(engine, |card| {
            card.status(now) == Status::Rejected && reader.sees(card)
        })?;
        let was_accepted = |card: &Card| {
            card.confirmed && !card.explicit && card.layer == Layer::LongTerm && card.stands(now)
        };
        let accepted = latest_vectors(engine, |card| was_accepted(card) && reader.sees(card))?;
        let resemblance = |vector: &Vector, others: &[Vector]| {
            others
                .iter()
                .map(|other| vector.cosine(other) - RESEMBLES_ABOVE)
                .fold(0.0, f32::max)
        };
        let score = |(item, vector): (Item, Option<Vector>)| {
            let taste = vector.map_or(0.0, |vector| {
                resemblance(&vector, &accepted) - 2.0 * resemblance(&vector, &rejected)
            });
            (value(&item, now.as_second()) + taste, item, vector)
        };
        let vectors = vectors(engine, &items)?;
        let mut scored: Vec<_> = items.into_iter().zip(vectors).map(score).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        items = grouped(
            scored
                .into_iter()
                .map(|(_, item, vector)| (item, vector))
                .collect(),
        );
    }
    items.extend(rest);
    items.truncate(limit.unwrap_or(usize::MAX));
    Ok((items, total))
}

/// Moves each candidate's closest relatives up behind it.
fn grouped(ranked: Vec<(Item, Option<Vector>)>) -> Vec<Item> {
    const MOST_RELATIVES: usize = 3;
    let (items, vectors): (Vec<_>, Vec<_>) = ranked.into_iter().unzip();
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    let mut ordered = Vec::new();
    for leader in 0..items.len() {
        let Some(item) = items[leader].take() else {
            continue;
        };
        ordered.push(item);
        let is_related = |other: &Option<Vector>| {
            vectors[leader]
                .zip(*other)
                .is_some_and(|(a, b)| a.cosine(&b) > RELATED_ABOVE)
        };
        let relatives = items
            .iter_mut()
            .zip(&vectors)
            .filter(|(item, vector)| item.is_some() && is_related(vector));
        ordered.extend(
            relatives
                .take(MOST_RELATIVES)
                .filter_map(|(item, _)| item.take()),
        );
    }
    ordered
}
