//! Archives what has gone unused, with related items behind one digest.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::{BATCH, Batches, ReportProgress};
use crate::error::Result;
use crate::index::Vector;
use crate::memory::{Card, Cause, Effect, Item, Kind, Status};
use crate::plan::Draft;
use crate::settings::Compress;
use crate::text::words::terms;

const USUAL_IMPORTANCE: i64 = 6;
const SHARED_WORD: f32 = 0.28;
/// Stems that many unrelated memories have in common.
const EVERYDAY: &[&str] = &[
    "alway", "never", "everi", "prefer", "realli", "today", "befor", "after",
];
const LARGEST_GROUP: usize = 24;

/// For how many days an item has gone unused, if that is long enough to archive it.
fn unused_days(
    draft: &Draft,
    card: &Card,
    last_use: Option<i64>,
    limits: &Compress,
) -> Option<i64> {
    let now = draft.instant();
    let is_exempt = card.is_core()
        || matches!(card.kind, Kind::Policy | Kind::Correction | Kind::Digest)
        || card.ends_at < i64::MAX
        || card.has_proposal
        || card.disputed;
    let days = (now.as_second() - card.updated_at.max(last_use.unwrap_or(i64::MIN))) / 86_400;
    let allowed = i64::from(limits.unused_days) * i64::from(card.importance) / USUAL_IMPORTANCE;
    (card.status(now) == Status::Active && !is_exempt && days >= allowed).then_some(days)
}

/// Groups in which every member is close to an earlier one. A shared word brings two texts closer.
fn groups(items: &[Item], vectors: &[Vector], related_above: f32) -> Vec<Vec<usize>> {
    let telling = |item: &Item| {
        terms(&item.wording.text)
            .into_iter()
            .filter(|term| term.len() > 4 && !EVERYDAY.contains(&term.as_str()))
            .collect()
    };
    let terms: Vec<HashSet<_>> = items.iter().map(telling).collect();
    let mut groups = Vec::new();
    let mut taken = vec![false; vectors.len()];
    let mut cosines = vec![0.0; vectors.len()];
    while let Some(first) = taken.iter().position(|taken| !taken) {
        let mut group = vec![first];
        let mut visited = 0;
        taken[first] = true;
        while let Some(&member) = group.get(visited) {
            vectors[member].cosines(vectors, &mut cosines);
            let close = crate::index::best(
                cosines.iter().copied(),
                LARGEST_GROUP - group.len(),
                |other| {
                    let is_near = cosines[other] > related_above - SHARED_WORD && !taken[other];
                    is_near
                        && (cosines[other] > related_above
                            || !terms[member].is_disjoint(&terms[other]))
                },
            );
            for (other, _) in close {
                taken[other] = true;
                group.push(other);
            }
            visited += 1;
        }
        groups.push(group);
    }
    groups
}

pub fn run(batches: &mut Batches, limits: &Compress, progress: ReportProgress) -> Result<()> {
    let engine = batches.engine;
    let usage = engine.usage()?.clone();
    let unused = |draft: &Draft, card: &Card| {
        unused_days(
            draft,
            card,
            usage
                .get(&card.id())
                .and_then(|usage| usage.last)
                .map(|at| at.as_second()),
            limits,
        )
    };
    let shelf = |card: &Card| (card.shelf(), card.project(), card.layer);
    let mut cards = batches
        .draft
        .cards(|card| unused(&batches.draft, card).is_some());
    cards.sort_by_key(|card| (shelf(card), card.said_at));
    let mut done = 0;
    for batch in cards
        .chunk_by(|a, b| shelf(a) == shelf(b))
        .flat_map(|shelf| shelf.chunks(BATCH))
    {
        progress(done, cards.len());
        done += batch.len();
        batches.run(|draft| {
            let still = batch.iter().filter_map(|card| draft.card(card.id()));
            let (still, days): (Vec<_>, Vec<_>) = still
                .filter_map(|card| Some((card, unused(draft, &card)?)))
                .unzip();
            let items = draft.items(&still)?;
            let vectors = engine.vectors(items.iter().map(|item| item.wording.text.as_str()))?;
            for mut group in groups(&items, &vectors, limits.related_above) {
                group.sort_by_key(|&member| (Reverse(items[member].assessment.importance), member));
                let originals: Vec<_> = group.iter().map(|&member| items[member].clone()).collect();
                let digest = if group.len() > 1 {
                    Some(draft.digest(&originals, limits.digest_length)?)
                } else {
                    None
                };
                for (mut item, member) in originals.into_iter().zip(group) {
                    item.archive(Cause::Unused, format!("unused for {} days", days[member]));
                    item.links.digest = digest;
                    draft.put(item, Effect::Archived)?;
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}
