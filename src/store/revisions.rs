//! Writes and reads the revisions of items.

use std::collections::HashMap;

use duckdb::{Row, params};

use super::erasing::UNFINISHED;
use super::{LineChanges, Store, append, log, set_setting};
use crate::error::{Error, Result};
use crate::memory::{Card, Erasure, Item, ItemId, Operation, Revision};

const SELECT: &str = "SELECT key, operation, previous, wording, what, present, state FROM revisions";
const SELECT_WORDINGS: &str = "SELECT key, item, title, text, tags FROM wordings";

/// What is committed together or not at all.
pub struct Commit<'a> {
    pub operation: &'a Operation,
    pub is_first_batch: bool,
    pub revisions: &'a [Revision],
    pub reflected: &'a [u64],
    pub lines: &'a LineChanges,
    /// Is owed from this commit on, whatever happens to the process.
    pub erasure: Option<&'a Erasure>,
}

pub struct Wording {
    pub key: u64,
    pub item: ItemId,
    /// `None` where it is derived from the text.
    pub title: Option<String>,
    pub text: String,
    pub tags: Vec<String>,
}

impl Commit<'_> {
    /// The words that it writes.
    pub fn wordings(&self) -> impl Iterator<Item = Wording> {
        self.revisions.iter().filter(|revision| revision.wording == revision.number).map(
            |Revision { number, item, .. }| {
                let title = item.own_title().map(String::from);
                Wording { key: *number, item: item.id, title, text: item.text.clone(), tags: item.tags.clone() }
            },
        )
    }
}

/// The revision, with its item's words still empty.
fn revision(row: &Row) -> Result<Revision> {
    Ok(Revision {
        number: row.get(0)?,
        operation: row.get(1)?,
        previous: row.get(2)?,
        wording: row.get(3)?,
        what: row.get(4)?,
        exists: row.get(5)?,
        item: serde_json::from_str(row.get_ref(6)?.as_str()?)?,
    })
}

fn wording(row: &Row) -> Result<Wording> {
    let tags = serde_json::from_str(row.get_ref(4)?.as_str()?)?;
    Ok(Wording { key: row.get(0)?, item: ItemId(row.get(1)?), title: row.get(2)?, text: row.get(3)?, tags })
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("plain data can be written as JSON")
}

impl Store {
    pub fn commit(&self, commit: &Commit) -> Result<()> {
        let owed = commit.erasure.map(|erasure| self.unfinished_with(erasure)).transpose()?;
        self.write(|connection| {
            owed.map(|owed| set_setting(connection, UNFINISHED, &owed)).transpose()?;
            log::record(connection, commit.operation, commit.is_first_batch)?;
            append(connection, "revisions", commit.revisions, |table, revision| {
                let Revision { number, operation, previous, wording, what, exists, item } = revision;
                let state = json(&Item { title: String::new(), text: String::new(), tags: Vec::new(), ..item.clone() });
                table.append_row(params![number, item.id.0, operation, previous, wording, what, exists, state])
            })?;
            append(connection, "wordings", commit.wordings(), |table, Wording { key, item, title, text, tags }| {
                table.append_row(params![key, item.0, title, text, json(&tags)])
            })?;
            append(connection, "reflected", commit.reflected, |table, message| {
                table.append_row(params![message, commit.operation.id])
            })?;
            commit.lines.apply(connection)
        })
    }

    /// The revisions with these numbers, in the same order.
    pub fn revisions(&self, numbers: &[u64]) -> Result<Vec<Revision>> {
        in_order(numbers, self.worded(self.by_key(SELECT, numbers, revision)?)?)
    }

    /// The revisions behind some cards. A card knows its wording too, so both tables are read at once.
    pub fn revisions_of_cards<'a>(&self, cards: impl IntoIterator<Item = &'a Card>) -> Result<Vec<Revision>> {
        let (numbers, keys): (Vec<_>, Vec<_>) = cards.into_iter().map(|card| (card.revision, card.wording)).unzip();
        if numbers.is_empty() {
            return Ok(Vec::new());
        }
        let (revisions, wordings) = std::thread::scope(|scope| {
            let wordings = scope.spawn(|| self.by_key(SELECT_WORDINGS, &keys, wording));
            (self.by_key(SELECT, &numbers, revision), wordings.join().expect("reading does not panic"))
        });
        in_order(&numbers, with_words(revisions?, wordings?)?)
    }

    pub fn revisions_of_item(&self, id: ItemId) -> Result<Vec<Revision>> {
        self.worded(self.rows(&format!("{SELECT} WHERE item = ? ORDER BY key"), [id.0], revision)?)
    }

    pub fn states_of_item(&self, id: ItemId) -> Result<Vec<Item>> {
        Ok(self.revisions_of_item(id)?.into_iter().map(|revision| revision.item).collect())
    }

    pub fn revisions_of_operation(&self, operation: u64) -> Result<Vec<Revision>> {
        self.worded(self.rows(&format!("{SELECT} WHERE operation = ? ORDER BY key"), [operation], revision)?)
    }

    /// Visits the revisions from after `number` up to `last` in order, without their words.
    pub fn replay(&self, number: u64, last: u64, mut visit: impl FnMut(&Revision)) -> Result<()> {
        const PAGE: usize = 50_000;
        let sql = format!("{SELECT} WHERE key > ? AND key <= ? ORDER BY key");
        (number..last).step_by(PAGE).try_for_each(|after| {
            self.each(&sql, [after, after + PAGE as u64], |row| revision(row).map(|revision| visit(&revision)))
        })
    }

    /// The wordings with keys after `after`, up to `last`.
    pub fn wordings_between(&self, after: u64, last: u64) -> Result<Vec<Wording>> {
        self.rows(&format!("{SELECT_WORDINGS} WHERE key > ? AND key <= ? ORDER BY key"), [after, last], wording)
    }

    fn worded(&self, revisions: Vec<Revision>) -> Result<Vec<Revision>> {
        let keys: Vec<_> = revisions.iter().map(|revision| revision.wording).collect();
        with_words(revisions, self.by_key(SELECT_WORDINGS, &keys, wording)?)
    }
}

fn with_words(mut revisions: Vec<Revision>, wordings: Vec<Wording>) -> Result<Vec<Revision>> {
    let wordings: HashMap<_, _> = wordings.into_iter().map(|wording| (wording.key, wording)).collect();
    for Revision { wording, item, .. } in &mut revisions {
        let Wording { title, text, tags, .. } = wordings.get(wording).ok_or_else(|| missing(*wording))?;
        item.title = title.clone().unwrap_or_else(|| Item::derived_title(text));
        (item.text, item.tags) = (text.clone(), tags.clone());
    }
    Ok(revisions)
}

fn in_order(numbers: &[u64], revisions: Vec<Revision>) -> Result<Vec<Revision>> {
    let mut found: HashMap<_, _> = revisions.into_iter().map(|revision| (revision.number, revision)).collect();
    numbers.iter().map(|number| found.remove(number).ok_or_else(|| missing(*number))).collect()
}

fn missing(revision: u64) -> Error {
    Error::failed(format!("revision {revision} is missing from the store"))
        .hint("delete the `index` folder beside the store, which is then rebuilt")
}
