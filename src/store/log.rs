//! The log of operations.

use duckdb::{Connection, Row, params};

use super::{Store, append, instant, listed};
use crate::error::Result;
use crate::memory::{Caller, Operation};

const SELECT: &str = "SELECT id, done_at, person, agent, action, reason, changes, undoes, undone_by FROM operations";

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
        request: None,
    })
}

pub(super) fn record(connection: &Connection, operation: &Operation, is_new: bool) -> Result<()> {
    let Operation { id, at, person, agent, action, reason, changes, undoes, undone_by, request } = operation;
    if !is_new {
        connection.execute("UPDATE operations SET changes = ? WHERE id = ?", [changes, id])?;
        return Ok(());
    }
    append(connection, "operations", [at.as_microsecond()], |table, at| {
        table.append_row(params![id, at, person, agent, action, reason, changes, undoes, undone_by, request])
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
    pub fn operations_by_id(&self, ids: &[u64]) -> Result<Vec<Operation>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        self.rows(&format!("{SELECT} WHERE id IN ({}) ORDER BY id", listed(ids)), [], operation)
    }

    /// The latest operations that changed items, newest first.
    pub fn operations(&self, limit: usize) -> Result<Vec<Operation>> {
        self.rows(&format!("{SELECT} WHERE changes > 0 ORDER BY id DESC LIMIT ?"), [limit as u32], operation)
    }

    pub fn operation_of_request(&self, request: &str) -> Result<Option<Operation>> {
        Ok(self.rows(&format!("{SELECT} WHERE request = ?"), [request], operation)?.pop())
    }

    /// What a bare `undo` by this caller reverses.
    pub fn latest_undoable(&self, caller: &Caller) -> Result<Option<Operation>> {
        let sql = format!(
            "{SELECT} WHERE person = ? AND agent IS NOT DISTINCT FROM ? AND changes > 0
                AND undoes IS NULL AND undone_by IS NULL ORDER BY id DESC LIMIT 1"
        );
        Ok(self.rows(&sql, params![caller.person, caller.agent], operation)?.pop())
    }
}
