//! The log of operations as each person may see it, and undo.

use std::collections::HashMap;

use super::{Serve, Session};
use crate::engine::Writer;
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{Card, Change, ItemId, Operation, Patch};
use crate::plan::Draft;
use crate::service::{Changes, Log, Undo, Undone};

const PAGE: usize = 500;

impl Session<'_> {
    /// Those that concern the caller, in any of their workspaces, each counting
    /// only the changes that they may see.
    pub(super) fn visible_operations(
        &self,
        mut operations: Vec<Operation>,
    ) -> Result<Vec<Operation>> {
        if self.engine.team().is_alone() {
            return Ok(operations);
        }
        let ids: Vec<_> = operations.iter().map(|operation| operation.id).collect();
        let reader = self.caller.reader_everywhere();
        let mut counts = HashMap::<_, u64>::new();
        let changed = self.engine.store().items_changed_by(&ids)?;
        let catalog = self.engine.catalog();
        for (operation, _) in changed
            .iter()
            .filter(|(_, id)| catalog.latest(*id).is_some_and(|card| reader.sees(card)))
        {
            *counts.entry(operation).or_default() += 1;
        }
        operations.retain_mut(|operation| {
            operation.changes = counts.get(&operation.id).copied().unwrap_or(0);
            self.caller.sees_operation(operation, operation.changes)
        });
        Ok(operations)
    }

    /// The latest wanted ones that the caller may see, newest first.
    fn latest_operations(
        &self,
        limit: usize,
        wanted: impl Fn(&Operation) -> bool,
    ) -> Result<Vec<Operation>> {
        let mut found = Vec::new();
        let mut before = i64::MAX as u64;
        while found.len() < limit {
            let mut page = self.engine.store().operations(
                before,
                if found.is_empty() {
                    limit.clamp(50, PAGE)
                } else {
                    PAGE
                },
            )?;
            let Some(oldest) = page.last() else { break };
            before = oldest.id;
            page.retain(&wanted);
            found.extend(self.visible_operations(page)?);
        }
        found.truncate(limit);
        Ok(found)
    }

    fn logged(&self, id: u64) -> Result<Operation> {
        let unknown = || {
            Error::new(ErrorKind::NotFound, format!("there is no operation {id}"))
                .hint("`dormouse log` lists them")
        };
        let found = self
            .engine
            .store()
            .operations_by_id(&[id.min(i64::MAX as u64)])?;
        self.visible_operations(found)?.pop().ok_or_else(unknown)
    }

    /// What a bare `undo` reverses.
    fn latest_undoable(&self) -> Result<Operation> {
        let is_undoable = |operation: &Operation| {
            let is_theirs =
                operation.person.as_ref() == Some(&self.caller.person) && operation.agent.is_none();
            is_theirs
                && operation.is_reversible()
                && operation.undoes.is_none()
                && operation.undone_by.is_none()
        };
        let nothing = || {
            Error::failed("you have nothing to undo")
                .hint("`dormouse log` lists the other operations")
        };
        self.latest_operations(1, is_undoable)?
            .pop()
            .ok_or_else(nothing)
    }

    /// `changed` holds its items, and `hid_messages` says whether it hid or brought back any.
    fn check_undoable(
        &self,
        target: &Operation,
        changed: &[ItemId],
        hid_messages: bool,
    ) -> Result<()> {
        let Operation { id, action, .. } = target;
        let reader = self.caller.reader_everywhere();
        if (changed.is_empty() && !hid_messages) || !target.is_reversible() {
            return Err(Error::failed(format!(
                "operation {id} ({action}) left no item that could be put back"
            ))
            .hint("a purge is final, and the team and the identity have commands of their own"));
        }
        if let Some(undoer) = target.undone_by {
            return Err(Error::failed(format!("operation {id} is already undone"))
                .hint(format!("`dormouse undo {undoer}` brings it back")));
        }
        if let Some(run) = target.undoes.filter(|_| !hid_messages)
            && self.engine.store().is_reread(run)?
        {
            return Err(Error::failed(format!(
                "the messages of operation {run} have been reflected on again since"
            ))
            .hint("undo that later run first"));
        }
        if self.service.runner.is_running(action) {
            return Err(
                Error::failed(format!("{action} is running")).hint("undo it once it has finished")
            );
        }
        let catalog = self.engine.catalog();
        if !changed
            .iter()
            .filter_map(|id| catalog.latest(*id))
            .all(|card| reader.may_write(card))
        {
            return Err(Error::forbidden(format!(
                "operation {id} changed items that you may not change"
            ))
            .hint("ask its author, or change the items one by one"));
        }
        Ok(())
    }

    /// Returns the undo's own operation.
    fn undo(&self, writer: &Writer, target: &Operation) -> Result<u64> {
        let store = self.engine.store();
        let changed: Vec<_> = store
            .items_changed_by(&[target.id])?
            .into_iter()
            .map(|(_, id)| id)
            .collect();
        let mut laid = store.tombstones_of_operation(target.id)?;
        laid.retain(|tombstone| {
            tombstone.is_for_messages() && tombstone.person.as_ref() == Some(&self.caller.person)
        });
        self.check_undoable(target, &changed, !laid.is_empty())?;
        let mut draft = Draft::new(self.engine);
        draft.reverse(target.id, &changed, |later| store.operations_by_id(later))?;
        draft.reverse_hiding(&laid);
        let reason = format!("of operation {} ({})", target.id, target.action);
        let mut undo = Operation {
            undoes: Some(target.id),
            notice: target.notice,
            ..self.operation(Operation::UNDO, reason)
        };
        writer.commit(&mut draft, &mut undo)?;
        Ok(undo.id)
    }
}

impl Serve for Log {
    fn serve(self, session: &Session) -> Result<Vec<Operation>> {
        session.latest_operations(self.limit, |_| true)
    }
}

impl Serve for Changes {
    fn serve(self, session: &Session) -> Result<Vec<Change>> {
        let operation = session.logged(self.operation)?;
        let store = session.engine.store();
        if !operation.is_reversible() {
            let patches = store
                .patches()?
                .into_iter()
                .filter(|patch| patch.is_changed_by(operation.id));
            let change = |Patch {
                              item: id,
                              text,
                              added,
                              reverted,
                              ..
                          }| match reverted {
                Some(reverted) if reverted.operation == operation.id => Change {
                    id,
                    what: "taken from the identity".into(),
                    text,
                    reason: reverted.reason,
                },
                _ => Change {
                    id,
                    what: "added to the identity".into(),
                    text,
                    reason: added.reason,
                },
            };
            return Ok(patches.map(change).collect());
        }
        let revisions = store.revisions_of_operation(operation.id)?;
        let reader = session.caller.reader_everywhere();
        let visible = revisions
            .iter()
            .filter(|revision| reader.sees(&Card::of(&revision.item)));
        Ok(visible
            .map(|revision| Change::new(revision.effect, &revision.item))
            .collect())
    }
}

impl Serve for Undo {
    fn serve(self, session: &Session) -> Result<Undone> {
        let writer = session.engine.writer();
        let (undo, undid) = match session.earlier_attempt()? {
            Some(done) => (done.id, done.undoes.unwrap_or_default()),
            None => {
                let target = self
                    .operation
                    .map_or_else(|| session.latest_undoable(), |id| session.logged(id))?;
                (session.undo(&writer, &target)?, target.id)
            }
        };
        let changes = Changes { operation: undo }.serve(session)?;
        Ok(Undone {
            operation: undo,
            undid: session.logged(undid)?,
            changes,
        })
    }
}
