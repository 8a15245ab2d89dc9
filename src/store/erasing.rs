//! Finds and deletes the rows that hold erased words. The bytes go once the file is rewritten.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use duckdb::{Connection, params};
use jiff::Timestamp;

use super::values::{listed, time};
use super::{
    MOST_LOOKUPS, Store, WritableStore, delete_where, set_setting, tombstones, vector_key,
};
use crate::error::Result;
use crate::memory::{ConversationId, ItemId, Kind, Message, PURGED, Revision, Tombstone, Uid};
use crate::models::manifest::Manifest;
use crate::text::clauses::digest_line;
use crate::text::passages::passages;

/// Rows have been deleted since the file was last rewritten.
pub(super) const NEEDS_REWRITE: &str = "needs rewrite";
const UNCLEAN: &str = "unclean copies";
const LAST_PURGE: &str = "last purge";
const HIGHEST_ID: &str = "highest erased id";
const TABLES_OF_ITEMS: [&str; 9] = [
    "revisions",
    "wordings",
    "evidence",
    "links",
    "proposals",
    "stamps",
    "uses",
    "imported_uses",
    "shown",
];

/// What one store has to lose.
#[derive(Default)]
pub struct Doomed {
    /// With all their revisions.
    pub items: BTreeMap<ItemId, Vec<Revision>>,
    pub messages: Vec<Message>,
    /// By when they were added.
    pub patches: Vec<Timestamp>,
}

impl Doomed {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.messages.is_empty() && self.patches.is_empty()
    }
}

impl Store {
    pub fn needs_rewrite(&self) -> Result<bool> {
        self.document(NEEDS_REWRITE)
    }

    /// The copies of the store that an erasure could not clean, and that are still there.
    pub fn unclean_copies(&self) -> Result<Vec<PathBuf>> {
        Ok(self
            .document::<Vec<PathBuf>>(UNCLEAN)?
            .into_iter()
            .filter(|path| path.exists())
            .collect())
    }

    pub fn purge_remarks(&self, request: &str) -> Result<Vec<String>> {
        let (last, remarks): (String, _) = self.document(LAST_PURGE)?;
        Ok(if last == request { remarks } else { Vec::new() })
    }

    /// Of the items that were erased, or lost in a restore. No id up to it may come to name another
    /// item.
    pub fn highest_erased_id(&self) -> Result<u32> {
        self.document(HIGHEST_ID)
    }

    /// The items that have one of these as their uid or as an alias.
    pub fn items_with_uids(&self, uids: &[Uid]) -> Result<Vec<ItemId>> {
        let uids: Vec<_> = uids.iter().map(|uid| uid.0).collect();
        let select = "SELECT DISTINCT item FROM
                      (SELECT item, uid FROM revisions UNION ALL SELECT item, target FROM links WHERE relation = 'alias')";
        self.where_in(select, "uid", &uids, |row| row.get().map(ItemId))
    }

    /// The items that have ever had a text that passes the test.
    pub fn items_worded(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<ItemId>> {
        let mut found = Vec::new();
        self.each("SELECT item, text FROM wordings", [], |row| {
            let item = ItemId(row.get()?);
            if is_wanted(&row.get::<String>()?) {
                found.push(item);
            }
            Ok(())
        })?;
        Ok(found)
    }

    /// The items that have ever held these words: in a text, a quote, a signal or a proposed edit.
    pub fn items_containing(&self, words: &str) -> Result<Vec<ItemId>> {
        let sql = "SELECT item FROM wordings WHERE contains(lower(text), lower($1))
                   UNION SELECT item FROM evidence WHERE contains(lower(quote), lower($1))
                   UNION SELECT item FROM proposals WHERE contains(lower(text), lower($1))
                   UNION SELECT item FROM (SELECT item, unnest(signals) AS signal FROM revisions)
                         WHERE contains(lower(signal), lower($1))";
        self.rows(sql, [words], |row| row.get().map(ItemId))
    }

    /// The items that link to one of these, or once did.
    pub fn items_linking_to(&self, ids: &[ItemId]) -> Result<Vec<ItemId>> {
        let targets: Vec<_> = ids.iter().map(|id| id.0.into()).collect();
        let select = "SELECT DISTINCT item FROM (SELECT * FROM links WHERE relation NOT IN ('alias', 'about'))";
        self.where_in(select, "target", &targets, |row| row.get().map(ItemId))
    }

    /// The items that cite a message of one of the person's conversations, or once did.
    pub fn items_citing(&self, conversations: &[ConversationId]) -> Result<Vec<ItemId>> {
        let ids: Vec<_> = conversations.iter().map(|id| id.0).collect();
        let select = "SELECT DISTINCT item FROM
                      (SELECT item, id FROM evidence JOIN conversations ON place = name WHERE origin = 'message')";
        self.where_in(select, "id", &ids, |row| row.get().map(ItemId))
    }
}

impl WritableStore {
    pub fn add_unclean_copies(&self, more: &[PathBuf]) -> Result<()> {
        let unclean: BTreeSet<_> = self
            .unclean_copies()?
            .into_iter()
            .chain(more.iter().cloned())
            .collect();
        self.set_setting(UNCLEAN, &serde_json::to_string(&unclean)?)
    }

    /// Keeps what a purge has to say for a second attempt at its request, when the words to look
    /// for are gone.
    pub fn set_purge_remarks(&self, request: &str, remarks: &[String]) -> Result<()> {
        self.set_setting(LAST_PURGE, &serde_json::to_string(&(request, remarks))?)
    }

    pub fn reserve_ids(&self, highest: u32) -> Result<()> {
        self.set_setting(
            HIGHEST_ID,
            &self.highest_erased_id()?.max(highest).to_string(),
        )
    }

    /// One transaction, which works on a backup as on the store. `tombstones` are those that it
    /// lacks. Returns the other items whose rows it changed.
    pub fn erase(&self, doomed: &Doomed, tombstones: &[Tombstone]) -> Result<Vec<ItemId>> {
        let ids: Vec<_> = doomed.items.keys().copied().collect();
        let mut linking = self.histories(&self.items_linking_to(&ids)?)?;
        linking.retain(|id, _| !doomed.items.contains_key(id));
        let highest = ids
            .iter()
            .map(|id| id.0)
            .fold(self.highest_erased_id()?, u32::max);
        self.write(|connection| {
            for revision in linking.values().flatten() {
                shed_lines(connection, revision, doomed)?;
            }
            delete_items(connection, doomed)?;
            withhold_further_replies(connection, &doomed.messages)?;
            delete_messages(connection, &doomed.messages)?;
            // A title is often made from a conversation's words.
            for some in conversations_of(&doomed.messages).chunks(MOST_LOOKUPS) {
                let sql = format!(
                    "UPDATE conversations SET title = NULL WHERE id IN ({})",
                    listed(some.iter().copied())
                );
                connection.execute_batch(&sql)?;
            }
            for &added_at in &doomed.patches {
                connection.execute(
                    "UPDATE patches SET text = ? WHERE added_at = ?",
                    params![PURGED, time(added_at)],
                )?;
            }
            tombstones::append_all(connection, tombstones, None)?;
            set_setting(connection, HIGHEST_ID, &highest.to_string())?;
            set_setting(connection, NEEDS_REWRITE, "true")
        })?;
        Ok(linking.into_keys().collect())
    }

    /// For messages that are only old, and so need no tombstones.
    pub fn erase_messages(&self, keys: &[u64]) -> Result<()> {
        for some in keys.chunks(10 * MOST_LOOKUPS) {
            let messages = self.messages(some)?;
            self.write(|connection| {
                delete_messages(connection, &messages)?;
                set_setting(connection, NEEDS_REWRITE, "true")
            })?;
        }
        Ok(())
    }
}

/// Takes the doomed items' lines out of a revision of their digest.
fn shed_lines(connection: &Connection, revision: &Revision, doomed: &Doomed) -> Result<()> {
    let digest = &revision.item;
    if digest.kind != Kind::Digest {
        return Ok(());
    }
    let originals = doomed.items.values().flatten();
    let quotes: HashSet<_> = originals
        .map(|original| digest_line(&original.item.wording.text))
        .collect();
    let (shed, left): (Vec<_>, Vec<_>) = digest
        .wording
        .text
        .lines()
        .partition(|line| quotes.contains(*line));
    if shed.is_empty() {
        return Ok(());
    }
    let text = if left.is_empty() {
        PURGED.into()
    } else {
        left.join("\n")
    };
    connection.execute(
        "UPDATE wordings SET text = ? WHERE key = ?",
        params![text, revision.keys.wording],
    )?;
    delete_vectors(connection, [digest.wording.text.as_str()])
}

fn delete_items(connection: &Connection, doomed: &Doomed) -> Result<()> {
    let wordings = doomed
        .items
        .values()
        .flatten()
        .map(|revision| &revision.item.wording);
    let texts = wordings.flat_map(|wording| wording.title.iter().chain([&wording.text]));
    delete_vectors(connection, texts.map(String::as_str))?;
    let ids: Vec<_> = doomed.items.keys().map(|id| u64::from(id.0)).collect();
    for table in TABLES_OF_ITEMS {
        delete_where(connection, table, "item", &ids)?;
    }
    for some in ids.chunks(MOST_LOOKUPS) {
        let ids = listed(some.iter().copied());
        connection.execute_batch(&format!(
            "UPDATE file_lines SET item = NULL WHERE item IN ({ids});
             DELETE FROM links WHERE target IN ({ids}) AND relation NOT IN ('alias', 'about');
             UPDATE revisions SET overtaken = false
             WHERE overtaken AND key NOT IN (SELECT key FROM links WHERE relation = 'disputed_by')"
        ))?;
    }
    Ok(())
}

/// Much of a text can be told from its vector.
fn delete_vectors<'a>(
    connection: &Connection,
    texts: impl IntoIterator<Item = &'a str>,
) -> Result<()> {
    let models = Manifest::search_names();
    let keys = texts
        .into_iter()
        .flat_map(passages)
        .flat_map(|passage| models.iter().map(|model| vector_key(model, passage)));
    delete_where(connection, "vectors", "key", &keys.collect::<Vec<_>>())
}

fn conversations_of(messages: &[Message]) -> Vec<u64> {
    let ids: BTreeSet<_> = messages
        .iter()
        .map(|message| message.conversation_id().0)
        .collect();
    ids.into_iter().collect()
}

/// Where the person's last turn goes, the reply to it may have yet to arrive.
fn withhold_further_replies(connection: &Connection, messages: &[Message]) -> Result<()> {
    for some in messages.chunks(MOST_LOOKUPS) {
        connection.execute_batch(&format!(
            "INSERT INTO withholdings
             SELECT conversation_id, max(said_at), false FROM messages
             WHERE role = 'user' AND conversation_id IN ({}) AND conversation_id NOT IN (SELECT conversation_id FROM withholdings)
             GROUP BY conversation_id HAVING max(key) IN ({})",
            listed(conversations_of(some)),
            listed(some.iter().map(|message| message.key)),
        ))?;
    }
    Ok(())
}

/// Their fingerprints stay, which keeps them from being taken in again.
fn delete_messages(connection: &Connection, messages: &[Message]) -> Result<()> {
    if messages.is_empty() {
        return Ok(());
    }
    let keys: Vec<_> = messages.iter().map(|message| message.key).collect();
    delete_where(connection, "messages", "key", &keys)?;
    delete_where(connection, "reflected", "message", &keys)?;
    delete_vectors(
        connection,
        messages.iter().map(|message| message.text.as_str()),
    )?;
    Ok(connection.execute_batch(
        "DELETE FROM conversations WHERE id NOT IN (SELECT conversation_id FROM messages);
         UPDATE conversations SET started_at = first, ended_at = last
         FROM (SELECT conversation_id, min(said_at) AS first, max(said_at) AS last FROM messages GROUP BY 1)
         WHERE id = conversation_id AND (started_at <> first OR ended_at <> last)",
    )?)
}
