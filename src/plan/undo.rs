//! Puts back what an operation changed.

use super::Draft;
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{Effect, ItemId, Operation, Refusal, Revision, Tombstone};

impl Draft<'_> {
    /// Refuses if one of its items has changed since, unless that change was itself undone.
    /// `operations` looks up the later operations that touched those items.
    pub fn reverse(
        &mut self,
        operation: u64,
        items: &[ItemId],
        operations: impl Fn(&[u64]) -> Result<Vec<Operation>>,
    ) -> Result<()> {
        self.load(items.iter().copied())?;
        for (id, history) in self.stored.histories(items)? {
            let is_own = |revision: &Revision| revision.operation == operation;
            let (Some(first), Some(last)) = (
                history.iter().position(is_own),
                history.iter().rposition(is_own),
            ) else {
                continue;
            };
            // A job's batches can change one item several times, with someone else's change in
            // between.
            let is_interrupted = !history[first..last].iter().all(is_own);
            if is_interrupted || !is_as_left(&history[last], &history[history.len() - 1]) {
                let later: Vec<_> = history[first..]
                    .iter()
                    .filter(|one| !is_own(one))
                    .map(|one| one.operation)
                    .collect();
                check_only_purges_followed(operation, id, operations(&later)?)?;
            }
            match first.checked_sub(1).map(|before| &history[before]) {
                Some(before) => self.place(before.item.clone(), Effect::PutBack, before.exists),
                None => self.place(
                    history[history.len() - 1].item.clone(),
                    Effect::TakenOut,
                    false,
                ),
            }
        }
        Ok(())
    }

    /// Shows again the messages that an operation hid, or hides again those that it brought back.
    pub fn reverse_hiding(&mut self, laid: &[Tombstone]) {
        for tombstone in laid.iter().filter(|tombstone| tombstone.is_for_messages()) {
            let opposite = if tombstone.refusal == Refusal::Lifted {
                Refusal::Forgotten
            } else {
                Refusal::Lifted
            };
            self.tombstones.push(self.changed(tombstone, opposite));
        }
    }
}

fn is_as_left(left: &Revision, present: &Revision) -> bool {
    let mut item = present.item.clone();
    item.identity.version = left.item.identity.version;
    left.exists == present.exists && (!left.exists || left.item == item)
}

/// A purge takes its words out of every earlier revision too, so going back to one is safe.
fn check_only_purges_followed(operation: u64, id: ItemId, mut later: Vec<Operation>) -> Result<()> {
    later.retain(|other| other.undone_by.is_none());
    let has_purge = later.iter().any(|other| other.action == Operation::PURGE);
    later.retain(|other| other.action != Operation::PURGE);
    let blocker = later.iter().rfind(|other| other.undoes.is_none());
    if has_purge && blocker.is_none() {
        return Ok(());
    }
    let error = Error::new(
        ErrorKind::Conflict,
        format!("operation {operation} cannot be undone: {id} has changed since"),
    );
    Err(error.hint(match blocker.or(later.last()) {
        Some(other) => format!(
            "first undo operation {0} ({1}) with `dormouse undo {0}`",
            other.id, other.action
        ),
        None => format!("`dormouse show {id}` gives its history"),
    }))
}
