//! Which statements of each Markdown file have been taken in, and as which items.

use std::collections::HashMap;

use duckdb::{Connection, params};

use super::{Store, append, listed};
use crate::error::Result;
use crate::memory::ItemId;

/// Files and lines are named by their hashes.
#[derive(Default)]
pub struct LineChanges {
    pub file: u64,
    pub added: Vec<(u64, ItemId)>,
    pub removed: Vec<u64>,
}

impl LineChanges {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }

    pub(super) fn apply(&self, connection: &Connection) -> Result<()> {
        if !self.removed.is_empty() {
            let sql = format!("DELETE FROM file_lines WHERE file = ? AND line IN ({})", listed(&self.removed));
            connection.execute(&sql, [self.file])?;
        }
        append(connection, "file_lines", &self.added, |table, (line, item)| {
            table.append_row(params![self.file, line, item.0])
        })
    }
}

impl Store {
    pub fn file_lines(&self, file: u64) -> Result<HashMap<u64, ItemId>> {
        let sql = "SELECT line, max(item) FROM file_lines WHERE file = ? GROUP BY line";
        Ok(self.rows(sql, [file], |row| Ok((row.get(0)?, ItemId(row.get(1)?))))?.into_iter().collect())
    }
}
