//! Conversations, and which of their messages reflection has read.

use std::collections::{HashMap, HashSet};

use duckdb::{Row, params};
use jiff::Timestamp;

use super::{MOST_LOOKUPS, Store, append, instant, listed};
use crate::error::{Error, Result};
use crate::memory::{Name, Said, Source};

const COLUMNS: &str =
    "key, person, workspace, agent, conversation, message, role, speaker, said_at, text, channel, project";

const READ: &str =
    "SELECT message FROM reflected WHERE operation NOT IN (SELECT id FROM operations WHERE undone_by IS NOT NULL)";

/// A user's message that reflection has yet to read.
pub struct Unread {
    pub key: u64,
    pub person: Name,
    /// When its conversation was last spoken in.
    pub quiet_since: Timestamp,
    /// By a run that was undone.
    pub was_read: bool,
}

fn said(row: &Row) -> Result<Said> {
    Ok(Said {
        key: row.get(0)?,
        person: row.get(1)?,
        workspace: row.get(2)?,
        agent: row.get(3)?,
        conversation: row.get(4)?,
        message: row.get(5)?,
        role: row.get_ref(6)?.as_str()?.parse().map_err(Error::failed)?,
        speaker: row.get(7)?,
        at: instant(row, 8)?,
        text: row.get(9)?,
        channel: row.get(10)?,
        project: row.get(11)?,
    })
}

impl Store {
    /// Those of the fingerprints that have been taken in before.
    pub fn seen(&self, fingerprints: &[i128]) -> Result<HashSet<i128>> {
        let mut seen = HashSet::new();
        for chunk in fingerprints.chunks(MOST_LOOKUPS) {
            let sql = format!("SELECT fingerprint FROM seen WHERE fingerprint IN ({})", listed(chunk));
            seen.extend(self.rows(&sql, [], |row| Ok(row.get::<_, i128>(0)?))?);
        }
        Ok(seen)
    }

    /// `reflected` says that they have been read already, in the store that they were exported from.
    pub fn add_messages(&self, messages: &[Said], fingerprints: &[i128], reflected: bool) -> Result<()> {
        self.write(|connection| {
            append(connection, "messages", messages, |table, said| {
                let Said {
                    key, person, workspace, agent, conversation, message, speaker, text, channel, project, ..
                } = said;
                let (role, at) = (said.role.name(), said.at.as_microsecond());
                table.append_row(params![
                    key,
                    person,
                    workspace,
                    agent,
                    conversation,
                    message,
                    role,
                    speaker,
                    at,
                    text,
                    channel,
                    project
                ])
            })?;
            let read = messages.iter().filter(|_| reflected);
            append(connection, "reflected", read, |table, said| table.append_row([said.key, 0]))?;
            append(connection, "seen", fingerprints, |table, fingerprint| table.append_row([fingerprint]))
        })
    }

    /// The messages with these keys, in any order.
    pub fn messages(&self, keys: &[u64]) -> Result<Vec<Said>> {
        self.by_key(&format!("SELECT {COLUMNS} FROM messages"), keys, said)
    }

    /// The messages with keys after `after`, up to `last`.
    pub fn messages_between(&self, after: u64, last: u64) -> Result<Vec<Said>> {
        self.rows(
            &format!("SELECT {COLUMNS} FROM messages WHERE key > ? AND key <= ? ORDER BY key"),
            [after, last],
            said,
        )
    }

    pub fn messages_said_at(&self, times: &[Timestamp]) -> Result<Vec<Said>> {
        let mut times: Vec<_> = times.iter().map(|at| at.as_microsecond()).collect();
        times.sort_unstable();
        times.dedup();
        let some = |times| {
            self.rows(&format!("SELECT {COLUMNS} FROM messages WHERE said_at IN ({})", listed(times)), [], said)
        };
        Ok(times.chunks(MOST_LOOKUPS).map(some).collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn messages_containing(&self, person: &str, words: &str) -> Result<Vec<Said>> {
        let sql = format!("SELECT {COLUMNS} FROM messages WHERE person = ? AND contains(lower(text), lower(?))");
        self.rows(&sql, [person, words], said)
    }

    /// The keys of the messages from before a time, but for those in a conversation that reflection has yet to read.
    pub fn messages_before(&self, time: Timestamp) -> Result<Vec<u64>> {
        let sql = format!(
            "SELECT key FROM messages ANTI JOIN
               (SELECT person, conversation FROM messages WHERE role = 'user' AND said_at < $1 AND key NOT IN ({READ}))
             USING (person, conversation) WHERE said_at < $1 ORDER BY key"
        );
        self.rows(&sql, [time.as_microsecond()], |row| Ok(row.get(0)?))
    }

    pub fn message_count(&self, person: &str) -> Result<u64> {
        Ok(self.rows("SELECT count(*) FROM messages WHERE person = ?", [person], |row| Ok(row.get(0)?))?[0])
    }

    /// The last messages of a conversation, oldest first.
    pub fn conversation(&self, person: &str, conversation: &str, limit: u32) -> Result<Vec<Said>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM messages WHERE person = ? AND conversation = ? ORDER BY said_at DESC, key DESC LIMIT ?"
        );
        Ok(self.rows(&sql, params![person, conversation, limit], said)?.into_iter().rev().collect())
    }

    /// A cited message with up to `reach` messages on each side of it, in order.
    pub fn around(&self, person: &str, source: &Source, reach: u32) -> Result<Vec<Said>> {
        let Source::Message { conversation, message, at } = source else { return Ok(Vec::new()) };
        let sql = "WITH thread AS (SELECT key, message, said_at, row_number() OVER (ORDER BY said_at, key) AS place
                FROM messages WHERE person = ? AND conversation = ?)
            SELECT key FROM thread
            WHERE abs(place - (SELECT max(place) FROM thread WHERE message = ? AND said_at = ?)) <= ?";
        let values = params![person, conversation, message, at.as_microsecond(), reach];
        let mut found = self.messages(&self.rows(sql, values, |row| Ok(row.get(0)?))?)?;
        found.sort_by_key(|said| (said.at, said.key));
        Ok(found)
    }

    /// Those with keys after `after`, up to `last`, in the order in which they were said.
    pub fn unread(&self, after: u64, last: u64) -> Result<Vec<Unread>> {
        let sql = format!(
            "SELECT key, max(said_at) OVER (PARTITION BY person, conversation), key IN (SELECT message FROM reflected), person
            FROM messages WHERE key > ? AND key <= ? AND role = 'user' AND key NOT IN ({READ}) ORDER BY said_at, key"
        );
        self.rows(&sql, [after, last], |row| {
            let person = Name::of(row.get_ref(3)?.as_str()?);
            Ok(Unread { key: row.get(0)?, person, quiet_since: instant(row, 1)?, was_read: row.get(2)? })
        })
    }

    /// Whether messages of an undone run have been read again since.
    pub fn is_reread(&self, operation: u64) -> Result<bool> {
        let sql = format!("SELECT 1 FROM reflected WHERE operation = ? AND message IN ({READ}) LIMIT 1");
        Ok(!self.rows(&sql, [operation], |_| Ok(()))?.is_empty())
    }

    /// For each of these messages, the keys of up to `reach` messages before it in its conversation, nearest last.
    pub fn earlier_keys(&self, keys: &[u64], reach: usize) -> Result<HashMap<u64, Vec<u64>>> {
        let Some(first) = keys.iter().min() else { return Ok(HashMap::new()) };
        let sql = "SELECT key, dense_rank() OVER (ORDER BY person, conversation) AS thread FROM messages
            WHERE conversation IN (SELECT conversation FROM messages WHERE key >= ?) ORDER BY thread, said_at, key";
        let rows: Vec<(u64, u64)> = self.rows(sql, [first], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let (wanted, mut found) = (keys.iter().collect::<HashSet<_>>(), HashMap::new());
        for thread in rows.chunk_by(|a, b| a.1 == b.1) {
            for (place, (key, _)) in thread.iter().enumerate().filter(|(_, (key, _))| wanted.contains(key)) {
                found.insert(*key, thread[place.saturating_sub(reach)..place].iter().map(|row| row.0).collect());
            }
        }
        Ok(found)
    }
}
