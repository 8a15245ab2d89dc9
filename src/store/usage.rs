//! When items were recalled, and when candidates were shown. Neither is a change to the item.

use std::collections::HashMap;

use duckdb::params;
use jiff::Timestamp;

use super::{Store, append, instant};
use crate::error::{Error, Result};
use crate::memory::{ItemId, Usage};

pub struct Use {
    pub item: ItemId,
    pub at: Timestamp,
    /// The local day, as the number yyyymmdd. `None` where the item was only part of a briefing.
    pub day: Option<i32>,
}

impl Store {
    pub fn add_uses(&self, uses: &[Use]) -> Result<()> {
        self.write(|connection| {
            append(connection, "uses", uses, |table, hit| {
                table.append_row(params![hit.item.0, hit.at.as_microsecond(), hit.day])
            })
        })
    }

    pub fn usage(&self) -> Result<HashMap<ItemId, Usage>> {
        let sql = "SELECT item, count(day), count(DISTINCT day), max(used_at) FILTER (day IS NOT NULL),
            max(used_at) FILTER (day IS NULL) FROM uses GROUP BY item";
        let found = self.rows(sql, [], |row| {
            let time = |column| {
                Ok::<_, Error>(row.get::<_, Option<i64>>(column)?.map(Timestamp::from_microsecond).transpose()?)
            };
            Ok((
                ItemId(row.get(0)?),
                Usage { times: row.get(1)?, days: row.get(2)?, last: time(3)?, briefed: time(4)? },
            ))
        })?;
        Ok(found.into_iter().collect())
    }

    pub fn add_shown(&self, items: &[ItemId], at: Timestamp) -> Result<()> {
        self.write(|connection| {
            append(connection, "shown", items, |table, item| table.append_row(params![item.0, at.as_microsecond()]))
        })
    }

    /// When each candidate was last marked as shown.
    pub fn shown(&self) -> Result<HashMap<ItemId, Timestamp>> {
        let sql = "SELECT item, max(shown_at) FROM shown GROUP BY item";
        Ok(self.rows(sql, [], |row| Ok((ItemId(row.get(0)?), instant(row, 1)?)))?.into_iter().collect())
    }
}
