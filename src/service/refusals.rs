//! What the person said no to after a backup was made must not come back with it.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use crate::engine::Engine;
use crate::error::Result;
use crate::memory::{LedgerLine, Operation, Origin, Status};
use crate::plan::Draft;

/// The items that the ledger leaves refused: their status, since when, and the tombstone of their words.
fn in_ledger(ledger: &[LedgerLine]) -> HashMap<Origin, (Status, Timestamp, u64)> {
    let mut refused = HashMap::new();
    for line in ledger {
        if let &LedgerLine::Status { item, status, at, tombstone } = line {
            refused.insert(item, (status, at, tombstone));
        }
    }
    refused.retain(|_, (status, ..)| status.is_refused());
    refused
}

/// Returns whether the store has that item.
fn refuse(draft: &mut Draft, origin: Origin, status: Status) -> Result<bool> {
    let Some(mut older) = draft.find(origin.0)?.filter(|older| older.origin() == origin) else { return Ok(false) };
    if !older.status.is_refused() {
        older.pinned = false;
        older.set_status(status, format!("{status} after the backup was made"));
        draft.put(older, status.name())?;
    }
    Ok(true)
}

/// Returns how many items it kept out of `restored`. The ledger has them without their words, for when the replaced
/// store cannot be read or lost them in an earlier restore.
pub fn refuse_again(restored: &Engine, replaced: Option<&Engine>, ledger: &[LedgerLine]) -> Result<usize> {
    let (writer, mut draft) = (restored.writer(), Draft::new(restored));
    let (now, mut known_words) = (draft.instant(), HashSet::new());
    if let Some(replaced) = replaced {
        for mut item in replaced.items(&replaced.cards(|card| card.status(now).is_refused())).unwrap_or_default() {
            known_words.insert(item.tombstone());
            if refuse(&mut draft, item.origin(), item.status)? {
                continue;
            }
            let lost = restored.store.items_lost_from(&replaced.store, &item.bare_text())?;
            for twin in lost.iter().filter_map(|wordings| wordings.last()).filter(|other| other.is_twin_of(&item)) {
                refuse(&mut draft, twin.origin(), item.status)?;
            }
            // Its message may be in the backup, unread, and would be proposed again.
            let own = Some(item.id).filter(|&id| restored.is_unused(id) && draft.card(id).is_none());
            item.renumber(|id| own.filter(|&own| own == id));
            let what = item.status.name();
            draft.put(item, what)?;
        }
    }
    let (mut tombstones, mut unknown) = (Vec::new(), 0);
    for (origin, (status, at, words)) in in_ledger(ledger) {
        if !refuse(&mut draft, origin, status)? && !known_words.contains(&words) {
            unknown += usize::from(restored.erased_at(words)?.is_none());
            tombstones.extend([(words, at), (origin.tombstone(), at)]);
        }
    }
    let mut operation = Operation::new(None, "backup restore", "to keep out what was refused since", now);
    draft.commit(&writer, &mut operation)?;
    restored.store.lay_tombstones(&tombstones)?;
    Ok(operation.changes as usize + unknown)
}
