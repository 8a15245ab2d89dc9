//! When items were recalled, and when candidates were shown. Neither is a change to the item.

use std::collections::HashMap;

use duckdb::params;
use jiff::Timestamp;

use super::values::time;
use super::{Store, WritableStore, append};
use crate::error::Result;
use crate::memory::{ItemId, Usage};

pub struct Use {
    pub item: ItemId,
    pub at: Timestamp,
    /// The local day, as the number yyyymmdd. `None` where the item was only part of a briefing.
    pub day: Option<i32>,
}

impl WritableStore {
    pub fn add_uses(&self, uses: &[Use]) -> Result<()> {
        self.write(|connection| {
            append(connection, "uses", uses, |table, one| {
                table.append_row(params![one.item.0, time(one.at), one.day])
            })
        })
    }

    /// The counts are added to those that the items have.
    pub fn add_imported_uses(&self, counts: &[(ItemId, Usage)]) -> Result<()> {
        self.write(|connection| {
            append(
                connection,
                "imported_uses",
                counts,
                |table, (item, usage)| {
                    table.append_row(params![
                        item.0,
                        usage.times,
                        usage.days,
                        usage.last.map(time)
                    ])
                },
            )
        })
    }

    pub fn add_shown(&self, items: &[ItemId], at: Timestamp) -> Result<()> {
        self.write(|connection| {
            append(connection, "shown", items, |table, item| {
                table.append_row(params![item.0, time(at)])
            })
        })
    }
}

impl Store {
    pub fn usage(&self) -> Result<HashMap<ItemId, Usage>> {
        let sql = "SELECT item, least(sum(times), $1)::BIGINT, least(sum(days), $1)::BIGINT, max(last_at), max(briefed_at)
                   FROM (SELECT item, count(day) AS times, count(DISTINCT day) AS days,
                                max(used_at) FILTER (day IS NOT NULL) AS last_at,
                                max(used_at) FILTER (day IS NULL) AS briefed_at
                         FROM uses GROUP BY item
                         UNION ALL SELECT *, NULL FROM imported_uses)
                   GROUP BY item";
        let found = self.rows(sql, [u32::MAX], |row| {
            let item = ItemId(row.get()?);
            Ok((
                item,
                Usage {
                    times: row.get()?,
                    days: row.get()?,
                    last: row.optional_time()?,
                    briefed: row.optional_time()?,
                },
            ))
        })?;
        Ok(found.into_iter().collect())
    }

    /// When each candidate was last marked as shown.
    pub fn shown(&self) -> Result<HashMap<ItemId, Timestamp>> {
        let sql = "SELECT item, max(shown_at) FROM shown GROUP BY item";
        Ok(self
            .rows(sql, [], |row| Ok((ItemId(row.get()?), row.time()?)))?
            .into_iter()
            .collect())
    }
}
