//! The tombstones, and which of the purges among them have yet to reach every file.

use duckdb::{Connection, params};

use super::values::{Columns, numbers, time, times};
use super::{Store, WritableStore};
use crate::error::Result;
use crate::memory::{ItemId, Refusal, Scope, Tombstone, Tombstones, Uid};
use crate::text::phrases::Phrase;

/// The key of the first tombstone whose purge may be unfinished.
const UNFINISHED_FROM: &str = "purges unfinished from";
const SELECT: &str = "SELECT * EXCLUDE (key, operation) FROM tombstones";

/// A phrase's length, sum and shortness as one number.
fn shape(phrase: &Phrase) -> u64 {
    u64::from(phrase.length) << 17 | u64::from(phrase.sum) << 1 | u64::from(phrase.is_short)
}

fn phrase((hash, shape): (u64, u64)) -> Phrase {
    Phrase {
        hash,
        length: (shape >> 17) as u32,
        sum: (shape >> 1) as u16,
        is_short: shape & 1 == 1,
    }
}

/// Returns the key of the first.
pub(super) fn append_all(
    connection: &Connection,
    tombstones: &[Tombstone],
    operation: Option<u64>,
) -> Result<u64> {
    let first: u64 =
        connection.query_row("SELECT count(*) FROM tombstones", [], |row| row.get(0))?;
    super::append(
        connection,
        "tombstones",
        tombstones.iter().zip(first..),
        |table, (tombstone, key)| {
            table.append_row(params![
                key,
                operation,
                tombstone.id.0,
                tombstone.person,
                tombstone.refusal.name(),
                time(tombstone.at),
                tombstone.scope.map(Scope::name),
                tombstone.project,
                tombstone.repository,
                tombstone.item.map(|id| id.0),
                numbers(tombstone.phrases.iter().map(|phrase| phrase.hash)),
                numbers(tombstone.phrases.iter().map(shape)),
                tombstone.covers_quotes,
                numbers(tombstone.messages.iter().copied()),
                numbers(tombstone.spared.iter().map(|uid| uid.0)),
                times(tombstone.patches.iter().copied()),
            ])
        },
    )?;
    Ok(first)
}

/// Also notes that the purges among them are unfinished.
pub(super) fn insert(
    connection: &Connection,
    tombstones: &[Tombstone],
    operation: Option<u64>,
) -> Result<()> {
    if tombstones.is_empty() {
        return Ok(());
    }
    let first = append_all(connection, tombstones, operation)?;
    if tombstones
        .iter()
        .any(|tombstone| tombstone.refusal == Refusal::Purged)
    {
        connection.execute(
            "INSERT OR IGNORE INTO settings VALUES (?, ?)",
            params![UNFINISHED_FROM, first.to_string()],
        )?;
    }
    Ok(())
}

fn tombstone(row: &mut Columns) -> Result<Tombstone> {
    Ok(Tombstone {
        id: Uid(row.get()?),
        person: row.get()?,
        refusal: row.word()?,
        at: row.time()?,
        scope: row.optional_word()?,
        project: row.get()?,
        repository: row.get()?,
        item: row.get::<Option<u32>>()?.map(ItemId),
        phrases: row
            .numbers()?
            .into_iter()
            .zip(row.numbers()?)
            .map(phrase)
            .collect(),
        covers_quotes: row.get()?,
        messages: row.numbers()?,
        spared: row.numbers()?.into_iter().map(Uid).collect(),
        patches: row.times()?,
    })
}

impl Store {
    pub fn tombstones(&self) -> Result<Tombstones> {
        Ok(Tombstones::new(self.rows(
            &format!("{SELECT} ORDER BY key"),
            [],
            tombstone,
        )?))
    }

    pub fn tombstone_count(&self) -> Result<u64> {
        Ok(self.rows("SELECT count(*) FROM tombstones", [], |row| row.get())?[0])
    }

    pub fn tombstones_of_operation(&self, operation: u64) -> Result<Vec<Tombstone>> {
        self.rows(
            &format!("{SELECT} WHERE operation = ? ORDER BY key"),
            [operation],
            tombstone,
        )
    }

    /// The purges whose words may still lie in some file.
    pub fn unfinished_purges(&self) -> Result<Vec<Tombstone>> {
        let Some(first) = self.document::<Option<u64>>(UNFINISHED_FROM)? else {
            return Ok(Vec::new());
        };
        self.rows(
            &format!("{SELECT} WHERE key >= ? AND refusal = 'purged' ORDER BY key"),
            [first],
            tombstone,
        )
    }
}

impl WritableStore {
    pub fn add_tombstones(&self, tombstones: &[Tombstone]) -> Result<()> {
        self.write(|connection| insert(connection, tombstones, None))
    }

    pub fn finish_purges(&self) -> Result<()> {
        self.write(|connection| {
            Ok(connection
                .execute("DELETE FROM settings WHERE name = ?", [UNFINISHED_FROM])
                .map(drop)?)
        })
    }
}
