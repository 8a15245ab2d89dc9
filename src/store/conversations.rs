//! Conversations as wholes: their records, their threads, and whether they are off the record.

use std::collections::HashMap;

use duckdb::{Connection, params};
use jiff::Timestamp;

use super::messages::{SELECT, message};
use super::values::{Columns, listed, time};
use super::{Store, append, delete_where};
use crate::error::Result;
use crate::memory::{Conversation, ConversationId, Message, ProjectId, Role, Withholding};

/// Which of a person's messages are meant. `None` lets everything through.
#[derive(Clone, Default)]
pub struct MessageFilter {
    pub conversations: Option<Vec<ConversationId>>,
    pub projects: Option<Vec<ProjectId>>,
    pub since: Option<Timestamp>,
    /// The first moment that is left out.
    pub until: Option<Timestamp>,
}

impl MessageFilter {
    /// It takes the person as its one parameter.
    fn condition(&self) -> String {
        let mut terms = vec!["person = ?".to_owned()];
        // No id is negative, and an SQL list may not be empty.
        let among = |column, ids: Vec<u64>| {
            format!(
                "{column} IN ({})",
                listed(ids.into_iter().map(i128::from).chain([-1]))
            )
        };
        if let Some(ids) = &self.conversations {
            terms.push(among(
                "conversation_id",
                ids.iter().map(|id| id.0).collect(),
            ));
        }
        if let Some(ids) = &self.projects {
            terms.push(among("project", ids.iter().map(|id| id.0).collect()));
        }
        if let Some(since) = self.since {
            terms.push(format!("epoch_us(said_at) >= {}", since.as_microsecond()));
        }
        if let Some(until) = self.until {
            terms.push(format!("epoch_us(said_at) < {}", until.as_microsecond()));
        }
        terms.join(" AND ")
    }
}

fn conversation(row: &mut Columns) -> Result<Conversation> {
    Ok(Conversation {
        id: ConversationId(row.get()?),
        person: row.get()?,
        name: row.get()?,
        title: row.get()?,
        agent: row.get()?,
        channel: row.get()?,
        project: row.get::<Option<u64>>()?.map(ProjectId),
        started_at: row.time()?,
        ended_at: row.time()?,
    })
}

pub(super) fn save(connection: &Connection, conversations: &[Conversation]) -> Result<()> {
    let ids: Vec<_> = conversations
        .iter()
        .map(|conversation| conversation.id.0)
        .collect();
    delete_where(connection, "conversations", "id", &ids)?;
    append(
        connection,
        "conversations",
        conversations,
        |table, conversation| {
            let Conversation {
                id,
                person,
                name,
                title,
                agent,
                channel,
                project,
                started_at,
                ended_at,
            } = conversation;
            let project = project.map(|project| project.0);
            table.append_row(params![
                id.0,
                person,
                name,
                title,
                agent,
                channel,
                project,
                time(*started_at),
                time(*ended_at)
            ])
        },
    )
}

pub(super) fn save_withholdings(
    connection: &Connection,
    changed: &[(ConversationId, Option<Withholding>)],
) -> Result<()> {
    let ids: Vec<_> = changed.iter().map(|(id, _)| id.0).collect();
    delete_where(connection, "withholdings", "conversation_id", &ids)?;
    let ongoing = changed
        .iter()
        .filter_map(|&(id, withholding)| Some((id, withholding?)));
    append(
        connection,
        "withholdings",
        ongoing,
        |table,
         (
            id,
            Withholding {
                since,
                is_open_ended,
            },
        )| { table.append_row(params![id.0, time(since), is_open_ended]) },
    )
}

fn numbers(ids: &[ConversationId]) -> Vec<u64> {
    ids.iter().map(|id| id.0).collect()
}

impl Store {
    pub fn conversations(
        &self,
        ids: &[ConversationId],
    ) -> Result<HashMap<ConversationId, Conversation>> {
        let found = self.where_in(
            "SELECT * FROM conversations",
            "id",
            &numbers(ids),
            conversation,
        )?;
        Ok(found
            .into_iter()
            .map(|conversation| (conversation.id, conversation))
            .collect())
    }

    /// The person's conversations that have such a message, the latest first.
    pub fn conversations_with(
        &self,
        person: &str,
        filter: &MessageFilter,
    ) -> Result<Vec<Conversation>> {
        let sql = format!(
            "SELECT * FROM conversations WHERE id IN (SELECT conversation_id FROM messages WHERE {}) ORDER BY ended_at DESC, name",
            filter.condition()
        );
        self.rows(&sql, [person], conversation)
    }

    /// In the order in which they were said.
    pub fn messages_matching(&self, person: &str, filter: &MessageFilter) -> Result<Vec<Message>> {
        self.rows(
            &format!(
                "{SELECT} WHERE {} ORDER BY said_at, key",
                filter.condition()
            ),
            [person],
            message,
        )
    }

    /// The messages of each conversation in order: all of them, or those of one role.
    pub fn threads(
        &self,
        ids: &[ConversationId],
        role: Option<Role>,
    ) -> Result<HashMap<ConversationId, Vec<Message>>> {
        let select = match role {
            Some(role) => format!("SELECT * FROM ({SELECT} WHERE role = '{role}')"),
            None => SELECT.into(),
        };
        let mut messages = self.where_in(&select, "conversation_id", &numbers(ids), message)?;
        messages.sort_by_key(|message| (message.at, message.key));
        let mut threads = HashMap::<_, Vec<_>>::new();
        for message in messages {
            threads
                .entry(message.conversation_id())
                .or_default()
                .push(message);
        }
        // Where no message says when it was said, the order of arrival is surer than the clock.
        for thread in threads.values_mut() {
            if thread.iter().all(|message| !message.is_dated) {
                thread.sort_by_key(|message| message.key);
            }
        }
        Ok(threads)
    }

    pub fn withholdings(
        &self,
        ids: &[ConversationId],
    ) -> Result<HashMap<ConversationId, Withholding>> {
        let found = self.where_in(
            "SELECT * FROM withholdings",
            "conversation_id",
            &numbers(ids),
            |row| {
                Ok((
                    ConversationId(row.get()?),
                    Withholding {
                        since: row.time()?,
                        is_open_ended: row.get()?,
                    },
                ))
            },
        )?;
        Ok(found.into_iter().collect())
    }
}
