//! When each field of an item last changed. That follows from its revisions, so only what a merge
//! has brought from another home is stored.

use std::collections::HashMap;

use duckdb::{Connection, params};

use super::Store;
use super::values::{numbers, texts, times};
use crate::error::{Error, Result};
use crate::memory::{Field, ItemId, Revision, Stamps};

pub(super) fn insert(connection: &Connection, adopted: &[(ItemId, u64, Stamps)]) -> Result<()> {
    let revisions: Vec<_> = adopted.iter().map(|(_, revision, _)| *revision).collect();
    super::delete_where(connection, "stamps", "revision", &revisions)?;
    super::append(
        connection,
        "stamps",
        adopted,
        |table, (item, revision, stamps)| {
            let fields: Vec<_> = stamps.changed.keys().map(Field::to_string).collect();
            let changed_at = times(stamps.changed.values().copied());
            let earlier_texts = numbers(stamps.earlier_texts.iter().copied());
            table.append_row(params![
                revision,
                item.0,
                texts(&fields),
                changed_at,
                stamps.refusals,
                earlier_texts
            ])
        },
    )
}

impl Store {
    /// For the items that these are the latest revisions of, in the same order.
    pub fn stamps(&self, latest: &[Revision]) -> Result<Vec<Stamps>> {
        let items: Vec<_> = latest
            .iter()
            .map(|revision| revision.item.id().0.into())
            .collect();
        let rows = self.where_in(
            "SELECT * EXCLUDE (item) FROM stamps",
            "item",
            &items,
            |row| {
                let revision: u64 = row.get()?;
                let fields = row
                    .texts()?
                    .iter()
                    .map(|field| field.parse())
                    .collect::<Result<Vec<Field>, _>>();
                let changed = fields
                    .map_err(Error::failed)?
                    .into_iter()
                    .zip(row.times()?)
                    .collect();
                Ok((
                    revision,
                    Stamps {
                        changed,
                        refusals: row.get()?,
                        earlier_texts: row.numbers()?.into_iter().collect(),
                    },
                ))
            },
        )?;
        let adopted: HashMap<_, _> = rows.into_iter().collect();
        let changed = latest.iter().filter(|revision| revision.previous.is_some());
        let histories = self.histories(
            &changed
                .map(|revision| revision.item.id())
                .collect::<Vec<_>>(),
        )?;
        let stamps = |revision: &Revision| {
            let history = histories
                .get(&revision.item.id())
                .map_or(std::slice::from_ref(revision), Vec::as_slice);
            // Someone may have changed the item since `latest` was read.
            let known = history.partition_point(|one| one.keys.revision <= revision.keys.revision);
            Stamps::of_history(&history[..known], &adopted)
        };
        Ok(latest.iter().map(stamps).collect())
    }
}
