//! The log of operations.

use duckdb::{Connection, Row, params};

use super::{Store, append, instant, listed};
use crate::error::{Error, Result};
use crate::memory::{ItemId, Operation};

const SELECT: &str =
    "SELECT id, done_at, person, agent, action, reason, changes, undoes, undone_by, notice FROM operations";

fn operation(row: &Row) -> Result<Operation> {
    Ok(Operation {
        id: row.get(0)?,
        at: instant(row, 1)?,
        person: row.get(2)?,
        agent: row.get(3)?,
        action: row.get(4)?,
        reason: row.get(5)?,
        changes: row.get(6)?,
        undoes: row.get(7)?,
        undone_by: row.get(8)?,
        notice: row.get::<_, Option<String>>(9)?.map(|notice| notice.parse().map_err(Error::failed)).transpose()?,
        request: None,
    })
}

pub(super) fn record(connection: &Connection, operation: &Operation, is_new: bool) -> Result<()> {
    let Operation { id, at, person, agent, action, reason, changes, undoes, undone_by, notice, request } = operation;
    let notice = notice.map(|notice| notice.name());
    if !is_new {
        connection.execute("UPDATE operations SET changes = ? WHERE id = ?", [changes, id])?;
        return Ok(());
    }
    append(connection, "operations", [at.as_microsecond()], |table, at| {
        table.append_row(params![id, at, person, agent, action, reason, changes, undoes, undone_by, request, notice])
    })?;
    // Undoing an undo brings back what that undid, and so on down the chain.
    let (mut target, mut is_undone) = (*undoes, true);
    while let Some(earlier) = target {
        connection
            .execute("UPDATE operations SET undone_by = ? WHERE id = ?", params![is_undone.then_some(id), earlier])?;
        target = connection.query_row("SELECT undoes FROM operations WHERE id = ?", [earlier], |row| row.get(0))?;
        is_undone = !is_undone;
    }
    Ok(())
}

impl Store {
    pub fn log(&self, operation: &Operation) -> Result<()> {
        self.write(|connection| record(connection, operation, true))
    }

    pub fn operations_by_id(&self, ids: &[u64]) -> Result<Vec<Operation>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        self.rows(&format!("{SELECT} WHERE id IN ({}) ORDER BY id", listed(ids)), [], operation)
    }

    /// The latest operations before one that are worth showing, newest first.
    pub fn operations(&self, before: u64, limit: usize) -> Result<Vec<Operation>> {
        let sql = format!("{SELECT} WHERE id < ? AND (changes > 0 OR notice IS NOT NULL) ORDER BY id DESC LIMIT ?");
        self.rows(&sql, [before, limit as u64], operation)
    }

    pub fn operation_of_request(&self, person: &str, request: &str) -> Result<Option<Operation>> {
        Ok(self.rows(&format!("{SELECT} WHERE request = ? AND person = ?"), [request, person], operation)?.pop())
    }

    /// An operation and an item for each change.
    pub fn items_changed_by(&self, operations: &[u64]) -> Result<Vec<(u64, ItemId)>> {
        if operations.is_empty() {
            return Ok(Vec::new());
        }
        let sql = format!("SELECT operation, item FROM revisions WHERE operation IN ({})", listed(operations));
        self.rows(&sql, [], |row| Ok((row.get(0)?, ItemId(row.get(1)?))))
    }
}
