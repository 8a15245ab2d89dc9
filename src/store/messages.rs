//! Messages, and which of them reflection has read.

use std::collections::{HashMap, HashSet};

use duckdb::params;
use jiff::Timestamp;

use super::values::{Columns, listed, time};
use super::{MOST_LOOKUPS, Store, WritableStore, append, conversations, projects};
use crate::error::Result;
use crate::memory::{
    Conversation, ConversationId, Message, Name, Origin, Project, ProjectId, Source, Withholding,
};

pub(super) const SELECT: &str = "SELECT * FROM messages";
const READ: &str = "SELECT message FROM reflected WHERE operation NOT IN (SELECT id FROM operations WHERE undone_by IS NOT NULL)";

/// A user's message that reflection has yet to read.
pub struct Unread {
    pub key: u64,
    pub person: Name,
    /// When its conversation was last spoken in.
    pub quiet_since: Timestamp,
    /// By a run that was undone.
    pub was_read: bool,
}

/// One batch, which is stored whole or not at all.
#[derive(Default)]
pub struct NewMessages {
    pub messages: Vec<Message>,
    /// Of these messages, and of those that were withheld.
    pub fingerprints: Vec<i128>,
    /// They have been read already, in the store that they were exported from.
    pub reflected: bool,
    pub titles: HashMap<ConversationId, String>,
    /// Those that have begun or ended.
    pub withholdings: Vec<(ConversationId, Option<Withholding>)>,
}

pub(super) fn message(row: &mut Columns) -> Result<Message> {
    Ok(Message {
        key: row.get()?,
        person: row.get()?,
        workspace: row.get()?,
        agent: row.get()?,
        conversation: row.get()?,
        id: row.get()?,
        role: row.word()?,
        speaker: row.get()?,
        at: row.time()?,
        is_dated: row.get()?,
        text: row.get()?,
        channel: row.get()?,
        project: row.get::<Option<u64>>()?.map(ProjectId),
    })
}

impl WritableStore {
    pub fn add_messages(
        &self,
        new: &NewMessages,
        changed_projects: &[(usize, Project)],
    ) -> Result<()> {
        let ids: Vec<_> = new.messages.iter().map(Message::conversation_id).collect();
        let mut records = self.conversations(&ids)?;
        for (message, &id) in new.messages.iter().zip(&ids) {
            let record = records
                .entry(id)
                .or_insert_with(|| Conversation::starting_with(message));
            record.extend_to(message);
            if let Some(title) = new.titles.get(&id) {
                record.title = Some(title.clone());
            }
        }
        self.write(|connection| {
            append(
                connection,
                "messages",
                new.messages.iter().zip(&ids),
                |table, (message, conversation_id)| {
                    table.append_row(params![
                        message.key,
                        message.person,
                        message.workspace,
                        message.agent,
                        message.conversation,
                        message.id,
                        message.role.name(),
                        message.speaker,
                        time(message.at),
                        message.is_dated,
                        message.text,
                        message.channel,
                        message.project.map(|project| project.0),
                        conversation_id.0,
                    ])
                },
            )?;
            if new.reflected {
                append(connection, "reflected", &new.messages, |table, message| {
                    table.append_row([message.key, 0])
                })?;
            }
            append(
                connection,
                "seen",
                &new.fingerprints,
                |table, fingerprint| table.append_row([fingerprint]),
            )?;
            conversations::save(connection, &records.into_values().collect::<Vec<_>>())?;
            conversations::save_withholdings(connection, &new.withholdings)?;
            projects::save(connection, changed_projects)
        })
    }
}

impl Store {
    /// Those of the fingerprints that have been taken in before.
    pub fn seen(&self, fingerprints: &[i128]) -> Result<HashSet<i128>> {
        let mut seen = HashSet::new();
        for chunk in fingerprints.chunks(MOST_LOOKUPS) {
            let sql = format!(
                "SELECT fingerprint FROM seen WHERE fingerprint IN ({})",
                listed(chunk.iter().copied())
            );
            seen.extend(self.rows(&sql, [], |row| row.get::<i128>())?);
        }
        Ok(seen)
    }

    /// The messages with these keys, in any order.
    pub fn messages(&self, keys: &[u64]) -> Result<Vec<Message>> {
        self.by_key(SELECT, keys, message)
    }

    /// The messages with keys after `after`, up to `last`.
    pub fn messages_between(&self, after: u64, last: u64) -> Result<Vec<Message>> {
        self.rows(
            &format!("{SELECT} WHERE key > ? AND key <= ? ORDER BY key"),
            [after, last],
            message,
        )
    }

    /// The keys of the messages from before a time, but for those in a conversation that reflection
    /// has yet to read.
    pub fn read_messages_before(&self, cutoff: Timestamp) -> Result<Vec<u64>> {
        let sql = format!(
            "SELECT key FROM messages ANTI JOIN
               (SELECT person, conversation FROM messages WHERE role = 'user' AND said_at < $1 AND key NOT IN ({READ}))
             USING (person, conversation) WHERE said_at < $1 ORDER BY key"
        );
        self.rows(&sql, [time(cutoff)], |row| row.get())
    }

    pub fn messages_before(&self, cutoff: Timestamp) -> Result<Vec<u64>> {
        self.rows(
            "SELECT key FROM messages WHERE said_at < ? ORDER BY key",
            [time(cutoff)],
            |row| row.get(),
        )
    }

    pub fn message_count(&self, person: &str) -> Result<u64> {
        Ok(self.rows(
            "SELECT count(*) FROM messages WHERE person = ?",
            [person],
            |row| row.get(),
        )?[0])
    }

    /// The last messages of a conversation, oldest first.
    pub fn conversation(
        &self,
        person: &str,
        conversation: &str,
        limit: u32,
    ) -> Result<Vec<Message>> {
        let sql = format!(
            "{SELECT} WHERE person = ? AND conversation = ? ORDER BY said_at DESC, key DESC LIMIT ?"
        );
        Ok(self
            .rows(&sql, params![person, conversation, limit], message)?
            .into_iter()
            .rev()
            .collect())
    }

    /// A cited message with up to `reach` messages on each side of it, in order.
    pub fn around(&self, person: &str, source: &Source, reach: u32) -> Result<Vec<Message>> {
        let Origin::Message {
            conversation,
            message,
        } = &source.origin
        else {
            return Ok(Vec::new());
        };
        let sql = "WITH thread AS (SELECT key, message, said_at, row_number() OVER (ORDER BY said_at, key) AS place
                FROM messages WHERE person = ? AND conversation = ?)
            SELECT key FROM thread
            WHERE abs(place - (SELECT max(place) FROM thread WHERE message = ? AND said_at = ?)) <= ?";
        let values = params![person, conversation, message, time(source.at), reach];
        let mut found = self.messages(&self.rows(sql, values, |row| row.get())?)?;
        found.sort_by_key(|message| (message.at, message.key));
        Ok(found)
    }

    /// Those with keys after `after`, up to `last`, in the order in which they were said.
    pub fn unread(&self, after: u64, last: u64) -> Result<Vec<Unread>> {
        let sql = format!(
            "SELECT key, person, max(said_at) OVER (PARTITION BY conversation_id), key IN (SELECT message FROM reflected)
            FROM messages WHERE key > ? AND key <= ? AND role = 'user' AND key NOT IN ({READ}) ORDER BY said_at, key"
        );
        self.rows(&sql, [after, last], |row| {
            Ok(Unread {
                key: row.get()?,
                person: Name::of(&row.get::<String>()?),
                quiet_since: row.time()?,
                was_read: row.get()?,
            })
        })
    }

    /// Whether messages of an undone run have been read again since.
    pub fn is_reread(&self, operation: u64) -> Result<bool> {
        let sql =
            format!("SELECT 1 FROM reflected WHERE operation = ? AND message IN ({READ}) LIMIT 1");
        Ok(!self.rows(&sql, [operation], |_| Ok(()))?.is_empty())
    }

    /// For each of these messages, the keys of up to `reach` messages before it in its
    /// conversation, nearest last.
    pub fn earlier_keys(&self, keys: &[u64], reach: usize) -> Result<HashMap<u64, Vec<u64>>> {
        let Some(first) = keys.iter().min() else {
            return Ok(HashMap::new());
        };
        let sql = "SELECT key, conversation_id FROM messages
                   WHERE conversation_id IN (SELECT conversation_id FROM messages WHERE key >= ?)
                   ORDER BY conversation_id, said_at, key";
        let rows: Vec<(u64, u64)> = self.rows(sql, [first], |row| Ok((row.get()?, row.get()?)))?;
        let wanted = keys.iter().collect::<HashSet<_>>();
        let mut found = HashMap::new();
        for thread in rows.chunk_by(|a, b| a.1 == b.1) {
            for (place, (key, _)) in thread
                .iter()
                .enumerate()
                .filter(|(_, (key, _))| wanted.contains(key))
            {
                found.insert(
                    *key,
                    thread[place.saturating_sub(reach)..place]
                        .iter()
                        .map(|row| row.0)
                        .collect(),
                );
            }
        }
        Ok(found)
    }
}
