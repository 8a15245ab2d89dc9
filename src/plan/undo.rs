//! Puts every item that an operation changed back as it was.

use std::collections::BTreeMap;

use super::Draft;
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{Item, Operation, Revision};

impl Draft<'_> {
    /// Refuses if any of those items has changed since, unless that change was itself undone.
    pub fn reverse(&mut self, operation: &Operation) -> Result<()> {
        if let Some(undoer) = operation.undone_by {
            return Err(Error::failed(format!("operation {} is already undone", operation.id))
                .hint(format!("`dormouse undo {undoer}` brings it back")));
        }
        let store = &self.engine.store;
        if let Some(run) = operation.undoes
            && store.is_reread(run)?
        {
            return Err(Error::failed(format!("the messages of operation {run} have been reflected on again since"))
                .hint("undo that later run first"));
        }
        // A job's batches can change one item several times, with someone else's change in between.
        let mut steps = BTreeMap::<_, Vec<Revision>>::new();
        for revision in store.revisions_of_operation(operation.id)? {
            steps.entry(revision.item.id).or_default().push(revision);
        }
        self.load(steps.keys().copied())?;
        let numbers: Vec<_> = steps.values().map(|steps| steps[0].previous).filter(|&number| number > 0).collect();
        let mut before: BTreeMap<_, _> = store.revisions(&numbers)?.into_iter().map(|old| (old.item.id, old)).collect();
        for (id, steps) in steps {
            let last = &steps[steps.len() - 1];
            let unchanged = match self.raw(id)? {
                Some(item) => last.exists && last.item == Item { version: last.item.version, ..item.clone() },
                None => !last.exists,
            };
            if !unchanged || steps.windows(2).any(|pair| pair[1].previous != pair[0].number) {
                return Err(self.blocked(operation, &steps[0])?);
            }
            match before.remove(&id) {
                Some(old) => self.place(old.item, "put back", old.exists),
                None => self.place(last.item.clone(), "taken out", false),
            }
        }
        Ok(())
    }

    fn blocked(&self, operation: &Operation, step: &Revision) -> Result<Error> {
        let (store, id) = (&self.engine.store, step.item.id);
        let history = store.revisions_of_item(id)?;
        let later: Vec<_> =
            history.iter().filter(|later| later.number > step.number).map(|later| later.operation).collect();
        let mut later = store.operations_by_id(&later)?;
        later.retain(|other| other.id != operation.id && other.undone_by.is_none());
        let blocker = later.iter().rfind(|other| other.undoes.is_none()).or(later.last());
        let error = Error::new(
            ErrorKind::Conflict,
            format!("operation {} cannot be undone: {id} has changed since", operation.id),
        );
        Ok(error.hint(match blocker {
            Some(other) => format!("first undo operation {0} ({1}) with `dormouse undo {0}`", other.id, other.action),
            None => format!("`dormouse show {id}` gives its history"),
        }))
    }
}
