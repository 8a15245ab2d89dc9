//! Sends the tombstones and the items of an export to the service.

use std::collections::{HashMap, HashSet};

use super::feed::Tally;
use crate::client::Client;
use crate::error::Result;
use crate::memory::{ExportedItem, Kind, Tombstone, Uid};
use crate::service::{
    Claim, ClaimIds, Claimed, ItemKey, Laid, LayTombstones, MergeItems, MergedItems,
};
use crate::text::phrases::Phrase;
use crate::text::words::short_fingerprint;

const TOMBSTONES_A_BATCH: usize = 5000;
const KEYS_A_BATCH: usize = 20_000;
const ITEMS_A_BATCH: usize = 500;
const BATCH_BYTES: usize = 2 << 20;

/// Cuts a list into runs of at most `count` entries, and of about `bytes`.
fn batches<T>(
    all: Vec<T>,
    count: usize,
    bytes: usize,
    size: impl Fn(&T) -> usize,
) -> impl Iterator<Item = Vec<T>> {
    let mut rest = all.into_iter();
    std::iter::from_fn(move || {
        let mut batch = Vec::new();
        let mut used = 0;
        while batch.len() < count && used < bytes {
            let Some(next) = rest.next() else { break };
            used += size(&next);
            batch.push(next);
        }
        Some(batch).filter(|batch| !batch.is_empty())
    })
}

pub fn send_tombstones(
    client: &Client,
    tombstones: Vec<Tombstone>,
    tally: &mut Tally,
) -> Result<()> {
    let size = |tombstone: &Tombstone| 20 * tombstone.messages.len() + 80 * tombstone.phrases.len();
    for tombstones in batches(tombstones, TOMBSTONES_A_BATCH, 4 * BATCH_BYTES, size) {
        let Laid { purged, changes } = client.call(LayTombstones {
            tombstones,
            dry_run: tally.dry_run,
        })?;
        tally.purged += purged.purged.len() + purged.messages;
        tally.remains.extend(purged.remains);
        tally.changes.extend(changes);
    }
    Ok(())
}

fn key_of(record: &ExportedItem) -> ItemKey {
    let item = record.unchecked();
    ItemKey {
        id: item.id(),
        uids: item.uids().collect(),
        is_uid_guessed: record.parts.is_none(),
        phrase: Phrase::of(&item.wording.text).hash,
        earlier_texts: record.stamps(&item).earlier_texts.into_iter().collect(),
        layer: item.layer,
        scope: item.reach.scope,
        project: record.project(),
        first_said_at: item.first_said_at(),
        end: item.end(),
        is_refused: item.lifecycle.status.is_refused(),
    }
}

/// A line that was copied by hand and given another id is meant as another item.
fn tell_copies_apart(records: &mut [ExportedItem]) {
    let mut met = HashSet::new();
    for ExportedItem { item, parts, .. } in records {
        if let Some(parts) = parts.as_mut().filter(|parts| !met.insert(parts.uid)) {
            parts.uid = Uid(short_fingerprint(&[
                &String::from(parts.uid),
                &item.id.to_string(),
            ]));
            parts.aliases.clear();
        }
    }
}

pub fn send_items(
    client: &Client,
    mut records: Vec<ExportedItem>,
    tally: &mut Tally,
) -> Result<()> {
    records.sort_by_key(|record| record.item.id);
    records.dedup_by_key(|record| record.item.id);
    tell_copies_apart(&mut records);
    let mut ids = HashMap::new();
    let mut namesakes = HashSet::new();
    for batch in records.chunks(KEYS_A_BATCH) {
        let claims = client.call(ClaimIds {
            items: batch.iter().map(key_of).collect(),
            dry_run: tally.dry_run,
        })?;
        for (record, claim) in batch.iter().zip(claims) {
            match claim {
                Claim::Known(id) | Claim::New(id) => drop(ids.insert(record.item.id, id)),
                Claim::Namesake(id) => {
                    ids.insert(record.item.id, id);
                    namesakes.insert(record.item.id);
                }
                Claim::Purged => tally.known += 1,
            }
        }
    }

    // A digest is made again from its originals, so they go first.
    records.sort_by_key(|record| record.item.kind == Kind::Digest);
    let size = |record: &ExportedItem| 2 * record.item.text.len() + 500 * record.item.sources.len();
    for batch in batches(records, ITEMS_A_BATCH, BATCH_BYTES, size) {
        let claimed = |record: ExportedItem| {
            let links = record
                .item
                .links
                .all()
                .filter_map(|old| Some((old, *ids.get(&old)?)))
                .collect();
            Some(Claimed {
                id: *ids.get(&record.item.id)?,
                links,
                is_namesake: namesakes.contains(&record.item.id),
                record,
            })
        };
        let items = batch.into_iter().filter_map(claimed).collect();
        let MergedItems {
            added,
            known,
            changes,
            made_personal,
        } = client.call(MergeItems {
            items,
            dry_run: tally.dry_run,
        })?;
        tally.restored += added;
        tally.known += known;
        tally.changes.extend(changes);
        tally.ignore(
            "the scope of items that you may not share here, which are now personal",
            made_personal,
        );
    }
    Ok(())
}
