//! Tells the format of each JSON record from its keys, so that files joined with `cat` read as well
//! as single ones.

use std::path::Path;
use std::rc::Rc;

use super::folders::Folders;
use super::json::Json;
use super::out::{Out, Thread};
use super::split::WRAPPERS;
use super::{Result, chats, plain, slack, telegram};
use crate::memory::ProjectRef;

/// What the earlier records of a file have said about the later ones.
pub struct Transcript<'r, 'o> {
    pub out: &'r mut Out<'o>,
    /// Set by a transcript's header; until then, named after the file.
    pub thread: Thread,
    /// The transcript is between two agents, so its "user" is not a person.
    pub delegated: bool,
    pub folders: Folders,
    stem: String,
    /// The name of the file's folder, which in a Slack export is the channel.
    folder: String,
    users: Rc<slack::Users>,
    /// The id of the account that a Telegram export was made from.
    owner: Option<String>,
    lists: usize,
    chats: usize,
}

impl<'r, 'o> Transcript<'r, 'o> {
    pub fn new(path: &Path, users: Rc<slack::Users>, out: &'r mut Out<'o>) -> Self {
        let stem = if path == "-" {
            "stdin".into()
        } else {
            path.file_stem().unwrap_or_default().to_string_lossy()
        };
        let absolute = std::path::absolute(path).unwrap_or_default();
        let folder = absolute
            .parent()
            .and_then(Path::file_name)
            .unwrap_or_default();
        Self {
            out,
            thread: Thread {
                conversation: stem.to_string(),
                ..Thread::default()
            },
            delegated: false,
            folders: Folders::default(),
            stem: stem.into_owned(),
            folder: folder.to_string_lossy().into_owned(),
            users,
            owner: None,
            lists: 0,
            chats: 0,
        }
    }

    pub fn record(&mut self, record: &Json) -> Result {
        let has = |key| record[key].exists();
        let is_list = |key| matches!(record[key], Json::List(_));
        let kind = record["type"].str();
        match record {
            Json::List(items) if !items.is_empty() => {
                self.begin_list();
                items.iter().try_for_each(|item| self.record(item))
            }
            _ if has("role") => plain::message(record, &self.thread, self.out),
            _ if let Some(agent) = crate::agents::ALL
                .iter()
                .find(|agent| (agent.claims)(record)) =>
            {
                (agent.read)(record, self)
            }
            _ if kind == "message" && has("ts") => {
                slack::message(record, &self.folder, &self.users, self.out)
            }
            _ if has("mapping") => {
                chats::chatgpt(record, self.chat(record, Some("chatgpt")), self.out)
            }
            _ if is_list("chat_messages") => {
                chats::claude(record, self.chat(record, Some("claude-ai")), self.out)
            }
            _ if Self::is_telegram_chat(record) => {
                self.out.recognised()?;
                record["messages"]
                    .items()
                    .iter()
                    .try_for_each(|message| self.message_of(record, message))
            }
            _ if is_list("messages") => {
                let thread = self.chat(record, None);
                record["messages"]
                    .items()
                    .iter()
                    .try_for_each(|message| plain::message(message, &thread, self.out))
            }
            _ if Self::is_wrapper(record) && record.any(&WRAPPERS).exists() => {
                self.begin_export(record);
                WRAPPERS.iter().try_for_each(|&key| match &record[key] {
                    Json::List(chats) => chats.iter().try_for_each(|chat| self.record(chat)),
                    inner @ Json::Object(_) => self.record(inner),
                    _ => Ok(()),
                })
            }
            _ if plain::role_of(record).is_some() => plain::message(record, &self.thread, self.out),
            _ if kind.starts_with("function_") => self.out.ignore("tool calls"),
            // Agents add kinds of record with every release.
            _ if !kind.is_empty() && self.thread.channel.is_some() => {
                self.out.ignore("bookkeeping records")
            }
            _ => self
                .out
                .broken("not a message: it needs a \"role\" and a \"text\""),
        }
    }

    pub fn is_wrapper(record: &Json) -> bool {
        !record
            .any(&["role", "type", "mapping", "messages", "chat_messages"])
            .exists()
    }

    pub fn is_telegram_chat(record: &Json) -> bool {
        telegram::CHAT_TYPES.contains(&record["type"].str()) && record["id"].exists()
    }

    pub fn begin_export(&mut self, export: &Json) {
        if let Some(id) = export["personal_information"]["user_id"].name() {
            self.owner = Some(id.to_owned());
        }
    }

    pub fn message_of(&mut self, chat: &Json, message: &Json) -> Result {
        telegram::message(message, chat, self.owner.as_deref(), self.out)
    }

    /// Each array of messages is a conversation of its own.
    pub fn begin_list(&mut self) {
        self.lists += 1;
        self.thread.conversation = self.numbered(self.lists);
    }

    fn numbered(&self, number: usize) -> String {
        if number == 1 {
            self.stem.clone()
        } else {
            format!("{}#{number}", self.stem)
        }
    }

    fn chat(&mut self, chat: &Json, channel: Option<&str>) -> Thread {
        self.chats += 1;
        let id = chat
            .any(&[
                "conversation",
                "conversation_id",
                "session_id",
                "id",
                "uuid",
            ])
            .name();
        let conversation = id.map_or_else(|| self.numbered(self.chats), Into::into);
        let channel = chat["channel"].name().or(channel);
        let project = chat["project"].name();
        Thread {
            conversation,
            title: chat.any(&["title", "name"]).name().map(Into::into),
            channel: channel.map(Into::into),
            project: project.map(|name| ProjectRef::Name(name.into())),
            is_ignored: false,
        }
    }
}
