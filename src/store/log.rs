//! The log of operations.

use duckdb::{Connection, params};

use super::values::{Columns, time};
use super::{Store, WritableStore, append};
use crate::error::Result;
use crate::memory::{ItemId, Operation};

const SELECT: &str = "SELECT id, done_at, person, agent, action, reason, changes, undoes, undone_by, notice FROM operations";

fn operation(row: &mut Columns) -> Result<Operation> {
    Ok(Operation {
        id: row.get()?,
        at: row.time()?,
        person: row.get()?,
        agent: row.get()?,
        action: row.get()?,
        reason: row.get()?,
        changes: row.get()?,
        undoes: row.get()?,
        undone_by: row.get()?,
        notice: row.optional_word()?,
        request: None,
    })
}

pub(super) fn record(connection: &Connection, operation: &Operation, is_new: bool) -> Result<()> {
    let Operation {
        id,
        at,
        person,
        agent,
        action,
        reason,
        changes,
        undoes,
        undone_by,
        notice,
        request,
    } = operation;
    let notice = notice.map(|notice| notice.name());
    if !is_new {
        connection.execute(
            "UPDATE operations SET changes = ? WHERE id = ?",
            [changes, id],
        )?;
        return Ok(());
    }
    append(connection, "operations", [time(*at)], |table, at| {
        table.append_row(params![
            id, at, person, agent, action, reason, changes, undoes, undone_by, request, notice
        ])
    })?;
    // Undoing an undo brings back what that undid, and so on down the chain.
    let mut target = *undoes;
    let mut is_undone = true;
    while let Some(earlier) = target {
        connection.execute(
            "UPDATE operations SET undone_by = ? WHERE id = ?",
            params![is_undone.then_some(id), earlier],
        )?;
        target = connection.query_row(
            "SELECT undoes FROM operations WHERE id = ?",
            [earlier],
            |row| row.get(0),
        )?;
        is_undone = !is_undone;
    }
    Ok(())
}

impl WritableStore {
    pub fn log(&self, operation: &Operation) -> Result<()> {
        self.write(|connection| record(connection, operation, true))
    }
}

impl Store {
    /// Oldest first.
    pub fn operations_by_id(&self, ids: &[u64]) -> Result<Vec<Operation>> {
        let mut found = self.where_in(SELECT, "id", ids, operation)?;
        found.sort_unstable_by_key(|operation| operation.id);
        Ok(found)
    }

    /// The latest operations before one that are worth showing, newest first.
    pub fn operations(&self, before: u64, limit: usize) -> Result<Vec<Operation>> {
        let sql = format!(
            "{SELECT} WHERE id < ? AND (changes > 0 OR notice IS NOT NULL) ORDER BY id DESC LIMIT ?"
        );
        self.rows(&sql, [before, limit as u64], operation)
    }

    pub fn operation_of_request(&self, person: &str, request: &str) -> Result<Option<Operation>> {
        Ok(self
            .rows(
                &format!("{SELECT} WHERE request = ? AND person = ?"),
                [request, person],
                operation,
            )?
            .pop())
    }

    /// An operation and an item for each change.
    pub fn items_changed_by(&self, operations: &[u64]) -> Result<Vec<(u64, ItemId)>> {
        self.where_in(
            "SELECT operation, item FROM revisions",
            "operation",
            operations,
            |row| Ok((row.get()?, ItemId(row.get()?))),
        )
    }
}
