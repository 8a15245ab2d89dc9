//! Which statements of each Markdown file have been taken in, and as which items.

use std::collections::HashMap;

use duckdb::{Connection, params};

use super::values::listed;
use super::{Store, append};
use crate::error::Result;
use crate::memory::ItemId;

/// Files and lines are named by their hashes.
#[derive(Default)]
pub struct LineChanges {
    pub file: u64,
    /// Each line with the item that it became, if any.
    pub added: Vec<(u64, Option<ItemId>)>,
    pub removed: Vec<u64>,
}

impl LineChanges {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }

    pub(super) fn apply(&self, connection: &Connection) -> Result<()> {
        if !self.removed.is_empty() {
            let sql = format!(
                "DELETE FROM file_lines WHERE file = ? AND line IN ({})",
                listed(self.removed.iter().copied())
            );
            connection.execute(&sql, [self.file])?;
        }
        append(
            connection,
            "file_lines",
            &self.added,
            |table, (line, item)| table.append_row(params![self.file, line, item.map(|id| id.0)]),
        )
    }
}

impl Store {
    pub fn file_lines(&self, file: u64) -> Result<HashMap<u64, Option<ItemId>>> {
        let sql = "SELECT line, max(item) FROM file_lines WHERE file = ? GROUP BY line";
        Ok(self
            .rows(sql, [file], |row| {
                Ok((row.get()?, row.get::<Option<u32>>()?.map(ItemId)))
            })?
            .into_iter()
            .collect())
    }
}
