//! Deletes every row that holds an erased item's or message's words. The bytes go once the file is rewritten.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use duckdb::{Connection, params};
use jiff::Timestamp;

use super::team::PATCHES;
use super::{MOST_LOOKUPS, Store, instant, listed, set_setting, vector_key};
use crate::error::Result;
use crate::memory::{Erasure, Item, ItemId, Kind, PURGED, Revision, Said};
use crate::text::clauses::digest_line;
use crate::text::passages::passages;

/// The erasures whose words may still lie in some file.
pub(super) const UNFINISHED: &str = "unfinished erasures";
const UNCLEAN: &str = "unclean copies";
const LAST_PURGE: &str = "last purge";
const HIGHEST_ID: &str = "highest erased id";

impl Store {
    pub fn unfinished_erasures(&self) -> Result<Option<Vec<Erasure>>> {
        self.document(UNFINISHED)
    }

    pub(super) fn unfinished_with(&self, erasure: &Erasure) -> Result<String> {
        let mut unfinished = self.unfinished_erasures()?.unwrap_or_default();
        unfinished.extend((!unfinished.contains(erasure)).then(|| erasure.clone()));
        Ok(serde_json::to_string(&unfinished)?)
    }

    pub fn begin_erasure(&self, erasure: &Erasure) -> Result<()> {
        self.set_setting(UNFINISHED, &self.unfinished_with(erasure)?)
    }

    pub fn finish_erasures(&self) -> Result<()> {
        self.set_setting(UNFINISHED, "null")
    }

    pub fn add_unclean_copies(&self, more: &[PathBuf]) -> Result<()> {
        let unclean: BTreeSet<_> = self.unclean_copies()?.into_iter().chain(more.iter().cloned()).collect();
        self.set_setting(UNCLEAN, &serde_json::to_string(&unclean)?)
    }

    /// The copies of the store that an erasure could not clean, and that are still there.
    pub fn unclean_copies(&self) -> Result<Vec<PathBuf>> {
        Ok(self.document::<Vec<PathBuf>>(UNCLEAN)?.into_iter().filter(|path| path.exists()).collect())
    }

    /// Keeps what a purge has to say for a second attempt at its request, when the words to look for are gone.
    pub fn set_purge_remarks(&self, request: &str, remarks: &[String]) -> Result<()> {
        self.set_setting(LAST_PURGE, &serde_json::to_string(&(request, remarks))?)
    }

    pub fn purge_remarks(&self, request: &str) -> Result<Vec<String>> {
        let (last, remarks): (String, _) = self.document(LAST_PURGE)?;
        Ok(if last == request { remarks } else { Vec::new() })
    }

    /// Of the items that were erased or lost in a restore. No id up to it may come to name another item.
    pub fn highest_erased_id(&self) -> Result<u32> {
        self.document(HIGHEST_ID)
    }

    pub fn reserve_ids(&self, highest: u32) -> Result<()> {
        self.set_setting(HIGHEST_ID, &self.highest_erased_id()?.max(highest).to_string())
    }

    pub fn lay_tombstones(&self, tombstones: &[(u64, Timestamp)]) -> Result<()> {
        self.write(|connection| tombstones.iter().try_for_each(|&(hash, at)| lay_tombstone(connection, hash, at)))
    }

    /// When each was laid.
    pub fn tombstones(&self) -> Result<HashMap<u64, Timestamp>> {
        let sql = "SELECT hash, max(laid_at) FROM tombstones GROUP BY hash";
        Ok(self.rows(sql, [], |row| Ok((row.get(0)?, instant(row, 1)?)))?.into_iter().collect())
    }

    /// The revisions, with their words, that mention an id.
    pub fn revisions_linking_to(&self, id: ItemId) -> Result<Vec<Revision>> {
        let sql = "SELECT key FROM revisions WHERE item <> ? AND contains(state, ?) ORDER BY key";
        self.revisions(&self.rows(sql, params![id.0, format!("\"{id}\"")], |row| Ok(row.get(0)?))?)
    }

    /// The items that have ever held these words, each with its time of creation as stored.
    pub fn items_containing(&self, words: &str) -> Result<BTreeSet<(ItemId, String)>> {
        // A state holds the other wordings of what was said again, and proposed edits.
        let sql = r#"SELECT DISTINCT item, regexp_extract(state, '"created_at":"[^"]*"') FROM revisions
            WHERE item IN (SELECT item FROM wordings WHERE contains(lower(text), lower(?)))
               OR contains(lower(state), lower(?))"#;
        let quoted = serde_json::to_string(words)?;
        let found = self.rows(sql, [words, &quoted[1..quoted.len() - 1]], |row| Ok((ItemId(row.get(0)?), row.get(1)?)));
        Ok(found?.into_iter().collect())
    }

    /// Every state of each item of this copy that has held these words, and that `live` does not have.
    pub fn items_lost_from(&self, live: &Store, words: &str) -> Result<Vec<Vec<Item>>> {
        let mut lost = Vec::new();
        for &(id, _) in self.items_containing(words)?.difference(&live.items_containing(words)?) {
            // It may be there, from before it had these words.
            let (ours, theirs) = (self.states_of_item(id)?, live.states_of_item(id)?);
            lost.extend((ours.last().map(Item::origin) != theirs.last().map(Item::origin)).then_some(ours));
        }
        Ok(lost)
    }

    /// One transaction. It can be repeated, and works on a backup as on the store. `models` are all that make vectors.
    pub fn erase(&self, erasure: &Erasure, models: &[&str]) -> Result<()> {
        let mut own = Vec::new();
        for origin in &erasure.items {
            own.extend(self.revisions_of_item(origin.0)?.into_iter().filter(|one| one.item.origin() == *origin));
        }
        let ids: HashSet<_> = own.iter().map(|revision| revision.item.id).collect();
        let mut linking = HashMap::new();
        for &id in &ids {
            linking.extend(self.revisions_linking_to(id)?.into_iter().map(|revision| (revision.number, revision)));
        }
        linking.retain(|_, revision| !ids.contains(&revision.item.id));
        let (times, marks): (Vec<_>, HashSet<_>) = erasure.messages.iter().map(|mark| (mark.0, mark)).unzip();
        let mut messages = self.messages_said_at(&times)?;
        messages.retain(|said| said.erasure_marks().iter().any(|mark| marks.contains(mark)));

        let mut patches = self.patches()?;
        let erased = patches.iter_mut().filter(|patch| erasure.patches.contains(&(patch.number, patch.added.at)));
        erased.for_each(|patch| patch.text = PURGED.into());
        let highest = erasure.items.iter().map(|origin| origin.0.0).fold(self.highest_erased_id()?, u32::max);

        self.write(|connection| {
            let mut texts: Vec<_> =
                own.iter().flat_map(|one| [one.item.text.clone(), one.item.title.clone()]).collect();
            for revision in linking.into_values() {
                texts.extend(unlink(connection, revision, &own)?);
            }
            delete_vectors(connection, texts.iter().map(String::as_str), models)?;
            delete_messages(connection, &messages, models)?;
            for id in &ids {
                for table in ["revisions", "wordings", "uses", "shown"] {
                    connection.execute(&format!("DELETE FROM {table} WHERE item = ?"), [id.0])?;
                }
                connection.execute("UPDATE file_lines SET item = 0 WHERE item = ?", [id.0])?;
            }
            erasure.tombstones.iter().try_for_each(|&hash| lay_tombstone(connection, hash, erasure.at))?;
            // A backup can be from before the message was taken in, and must not take it in later.
            for print in erasure.messages.iter().filter_map(|(_, print)| i128::from_str_radix(print, 16).ok()) {
                connection.execute("INSERT OR IGNORE INTO seen VALUES (?)", [print])?;
            }
            set_setting(connection, PATCHES, &serde_json::to_string(&patches)?)?;
            set_setting(connection, HIGHEST_ID, &highest.to_string())
        })
    }

    /// For old messages, which the backups lose as they rotate.
    pub fn erase_messages(&self, keys: &[u64], models: &[&str]) -> Result<()> {
        let unfinished = serde_json::to_string(&self.unfinished_erasures()?.unwrap_or_default())?;
        keys.chunks(10 * MOST_LOOKUPS).try_for_each(|keys| {
            let messages = self.messages(keys)?;
            self.write(|connection| {
                delete_messages(connection, &messages, models)?;
                set_setting(connection, UNFINISHED, &unfinished)
            })
        })
    }
}

fn lay_tombstone(connection: &Connection, hash: u64, at: Timestamp) -> Result<()> {
    let sql = "INSERT INTO tombstones SELECT ?, ? EXCEPT SELECT * FROM tombstones";
    Ok(connection.execute(sql, params![hash, at.as_microsecond()]).map(drop)?)
}

/// Takes the erased items out of another's revision. Returns a digest's earlier text, if it quoted them.
fn unlink(connection: &Connection, revision: Revision, erased: &[Revision]) -> Result<Option<String>> {
    let (mut item, erased) = (revision.item, || erased.iter().map(|revision| &revision.item));
    let is_their_digest = item.kind == Kind::Digest && erased().any(|erased| item.folds.contains(&erased.id));
    item.renumber(|id| erased().all(|erased| erased.id != id).then_some(id));
    item.disputed = !item.disputed_by.is_empty();
    item.overtaken &= item.disputed;
    let state = Item { title: String::new(), text: String::new(), tags: Vec::new(), ..item.clone() };
    connection.execute(
        "UPDATE revisions SET state = ? WHERE key = ?",
        params![serde_json::to_string(&state)?, revision.number],
    )?;
    if !is_their_digest {
        return Ok(None);
    }
    let quotes: HashSet<_> = erased().map(|erased| digest_line(&erased.text)).collect();
    let left = item.text.lines().filter(|line| !quotes.contains(*line)).collect::<Vec<_>>().join("\n");
    let text = if left.is_empty() { PURGED } else { &left };
    connection.execute("UPDATE wordings SET text = ? WHERE key = ?", params![text, revision.wording])?;
    Ok(Some(item.text))
}

fn delete_where(connection: &Connection, table: &str, column: &str, keys: &[u64]) -> Result<()> {
    keys.chunks(MOST_LOOKUPS).try_for_each(|keys| {
        Ok(connection.execute_batch(&format!("DELETE FROM {table} WHERE {column} IN ({})", listed(keys)))?)
    })
}

/// Much of a text can be told from its vector.
fn delete_vectors<'a>(connection: &Connection, texts: impl Iterator<Item = &'a str>, models: &[&str]) -> Result<()> {
    let keys = texts.flat_map(passages).flat_map(|passage| models.iter().map(|model| vector_key(model, passage)));
    delete_where(connection, "vectors", "key", &keys.collect::<Vec<_>>())
}

/// Their fingerprints stay, which keeps them from being taken in again.
fn delete_messages(connection: &Connection, messages: &[Said], models: &[&str]) -> Result<()> {
    let keys: Vec<_> = messages.iter().map(|said| said.key).collect();
    delete_where(connection, "messages", "key", &keys)?;
    delete_where(connection, "reflected", "message", &keys)?;
    delete_vectors(connection, messages.iter().map(|said| said.text.as_str()), models)
}
