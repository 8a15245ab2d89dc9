//! OpenClaw. Its gateway wraps each incoming message in an envelope that names its channel and
//! sender.

use std::sync::LazyLock;

use regex::Regex;

use super::{Commands, Product, Setting};
use crate::error::Result;
use crate::files::import;
use crate::files::import::content::{Words, role_named};
use crate::files::import::json::Json;
use crate::files::import::out::{RawMessage, Thread};
use crate::files::import::records::Transcript;
use crate::memory::Role;

const CHANNELS: &str = "telegram whatsapp discord slack signal imessage bluebubbles matrix teams msteams googlechat \
    mattermost feishu line zalo irc webchat";

pub const PRODUCT: Product = Product {
    name: "openclaw",
    folder: ".openclaw",
    folder_variable: "OPENCLAW_STATE_DIR",
    transcripts: "agents/main/sessions",
    workspace: Some("workspace"),
    settings,
    next_step: "Restart the agent to use it.",
    is_own_note: |file| {
        ["SOUL.md", "HEARTBEAT.md"]
            .iter()
            .any(|name| file.with_file_name(name).exists())
    },
    claims,
    read,
};

fn settings(product: &Product, commands: &Commands) -> Result<Vec<Setting>> {
    Ok(vec![commands.server_in_json(
        product.own_folder().join("openclaw.json"),
        &["mcp", "servers"],
    )?])
}

fn claims(record: &Json) -> bool {
    match record["type"].str() {
        "session" => record["id"].exists(),
        "message" => record["message"]["role"].exists(),
        _ => false,
    }
}

fn read(record: &Json, reader: &mut Transcript) -> import::Result {
    let message = &record["message"];
    let id = record["id"].name();
    if !message.exists() {
        // No project: the header's folder is the agent's own workspace, whatever the talk is about.
        reader.thread = Thread {
            conversation: id.unwrap_or_default().into(),
            channel: Some("openclaw".into()),
            ..Thread::default()
        };
        return reader.out.ignore("bookkeeping records");
    }
    reader
        .thread
        .channel
        .get_or_insert_with(|| "openclaw".into());
    let role = match role_named(message["role"].str()).unwrap_or(Err("notices")) {
        Ok(_) if message["provider"].str() == "openclaw" => return reader.out.ignore("notices"),
        Ok(_) if !matches!(message["provenance"]["kind"].str(), "" | "external_user") => {
            return reader.out.ignore("sub-agent messages");
        }
        Ok(role) => role,
        Err(why) => return reader.out.ignore(why),
    };
    let at = if record["timestamp"].exists() {
        &record["timestamp"]
    } else {
        &message["timestamp"]
    };
    let text = match Words::of(&message["content"], &role) {
        Words::Text(text) if role == Role::User => text,
        words => {
            return reader.out.say(
                reader.thread.clone(),
                RawMessage {
                    id,
                    role,
                    names: &[],
                    at,
                    words,
                },
            );
        }
    };
    for (index, text) in queued(&text).into_iter().enumerate() {
        let mut envelope = Envelope::default();
        let words = Words::of_text(&envelope.open(text), &Role::User);
        reader.thread.channel = envelope.channel.or(reader.thread.channel.take());
        let mut names: Vec<&str> = envelope.names.iter().map(String::as_str).collect();
        if envelope.group {
            names.push("someone");
        } else if reader.out.options.me.is_empty() {
            // A direct message to a personal agent is its owner's, unless we were told who the
            // owner is.
            names.clear();
        }
        let id = id.map(|id| {
            if index == 0 {
                id.to_owned()
            } else {
                format!("{id}-{}", index + 1)
            }
        });
        reader.out.say(
            reader.thread.clone(),
            RawMessage {
                id: id.as_deref(),
                role: Role::User,
                names: &names,
                at,
                words,
            },
        )?;
    }
    Ok(())
}

/// Messages that arrive while the agent is busy are delivered as one.
fn queued(text: &str) -> Vec<&str> {
    if !text.contains("[Queued messages while agent was busy]") {
        return vec![text];
    }
    text.split("---\nQueued #")
        .skip(1)
        .map(|part| part.split_once('\n').map_or("", |(_, body)| body))
        .collect()
}

#[derive(Default)]
struct Envelope {
    channel: Option<String>,
    group: bool,
    names: Vec<String>,
}

impl Envelope {
    /// Takes in what the envelope says, and returns the text inside it.
    fn open(&mut self, text: &str) -> String {
        static EXTRAS: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?mx)
                ^(?<title>.*\((?:untrusted|context)[^)\n]*\)):\n```json\n(?<json>(?s:.*?))\n```
                | ^\[from:\ (?<from>.*)\]$
                | ^\[Replying\ to\ (?s:.*?)\[/Replying\]
                | ^Untrusted\ context\ \(metadata(?s:.*)
                | ^(?:System(?:\ \(untrusted\))?:\ \[|To\ send\ an\ image\ back,).*
                | \[(?:message_id:|media\ attached|slack\ message\ id:)[^\]\n]*\]";
            Regex::new(pattern).expect("a valid pattern")
        });
        // What others said before, quoted for context, is not the sender's.
        let history = text.rsplit_once("[Current message - respond to this]");
        self.group = history.is_some();
        let text = EXTRAS.replace_all(
            history.map_or(text, |(_, current)| current),
            |extra: &regex::Captures| {
                if let Some(json) = extra
                    .name("json")
                    .and_then(|json| Json::parse(json.as_str()).ok())
                {
                    self.metadata(&extra["title"], &json);
                } else if let Some(from) = extra.name("from") {
                    self.group = true;
                    self.sender(from.as_str());
                }
                ""
            },
        );
        let body = self.header(text.trim());
        match body.split_once(": ") {
            Some((label, rest)) if self.group && self.is_sender(label) => {
                self.sender(label);
                rest.to_owned()
            }
            _ => body.to_owned(),
        }
    }

    fn metadata(&mut self, title: &str, json: &Json) {
        let names = |keys: &[&str]| {
            keys.iter()
                .filter_map(|&key| json[key].name())
                .map(String::from)
                .collect::<Vec<_>>()
        };
        if title.starts_with("Conversation info") {
            self.group |= json["is_group_chat"].is_true()
                || json.any(&["group_subject", "group_channel"]).exists();
            let by_chat = || channel_named(json["chat_id"].str().split(':').next()?);
            self.channel = json["channel"]
                .name()
                .map(str::to_lowercase)
                .or_else(by_chat);
            self.names.extend(names(&["sender", "sender_id"]));
        } else if title.starts_with("Sender") && !json["id"].str().starts_with("openclaw-") {
            self.names
                .splice(..0, names(&["name", "label", "username", "id", "e164"]));
        }
    }

    /// Strips `[Telegram Kim (@kim) id:7 +1m 2027-03-10 09:00 CET]`, or a bare `[Wed 2027-03-10
    /// 09:00 CET]`.
    fn header<'a>(&mut self, text: &'a str) -> &'a str {
        static HEADER: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"^\[([A-Za-z]+) (.*?) ?(?:\+[0-9]+[smhd] )?(?:[A-Z][a-z]{2} )?[0-9]{4}-[0-9-]{5}[ T][0-9]{2}:[^\]\n]*\]";
            Regex::new(pattern).expect("a valid pattern")
        });
        let Some(header) = HEADER.captures(text) else {
            return text;
        };
        let (all, [channel, from]) = header.extract();
        if let Some(channel) = channel_named(channel) {
            self.channel = Some(channel);
            let marks = [
                "id:-",
                "@g.us",
                " #",
                " group ",
                " group:",
                " guild ",
                " channel ",
            ];
            self.group |= marks
                .iter()
                .any(|mark| format!(" {} ", from.to_lowercase()).contains(mark));
            if !self.group {
                self.sender(from);
            }
        } else if !from.is_empty() {
            return text;
        }
        text[all.len()..].trim_start()
    }

    /// Whether the words before a colon name the sender, as they do in a group.
    fn is_sender(&self, label: &str) -> bool {
        match self.names.first() {
            Some(name) => name.starts_with(label) || label.starts_with(name),
            None => label.len() <= 80 && !label.contains('\n'),
        }
    }

    /// Takes apart a label such as `Kim Lee (@kim) id:7`.
    fn sender(&mut self, label: &str) {
        let parts = label
            .split(['(', ')'])
            .flat_map(|part| part.split("id:"))
            .map(str::trim);
        self.names
            .extend(parts.filter(|part| !part.is_empty()).map(String::from));
    }
}

fn channel_named(name: &str) -> Option<String> {
    CHANNELS
        .split(' ')
        .find(|channel| channel.eq_ignore_ascii_case(name))
        .map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn envelopes_give_channel_group_and_sender() {
        let metadata = "Conversation info (untrusted metadata):\n```json\n{\"chat_id\": \"signal:9\", \"is_group_chat\": true}\n```\n\n\
            Sender (untrusted metadata):\n```json\n{\"name\": \"Ana\"}\n```\n\n[Wed 2027-03-10 09:00 CET] Note: hi";
        let history = "[Chat messages since your last reply - for context]\nBo: no\n\n[Current message - respond to this]\n\
            [WhatsApp 12@g.us 2027-03-10T09:00Z] Ana: hi\n[from: Ana Ruiz (+3412)]";
        for (text, expected) in [
            (
                "[Telegram Kim (@kim) id:7 +1m 2027-03-10 09:00 CET] Note: hi\n[message_id: 3]",
                "telegram false Kim|Note: hi",
            ),
            (
                "[Telegram Family id:-100 2027-03-10 09:00 CET] Ana (8): hi",
                "telegram true Ana|hi",
            ),
            (
                "System: [2027-03-10 09:00:00 CET] Gateway connected.\n\nhi",
                " false |hi",
            ),
            (
                "[Draft for 2027-03-10 09:00] hi",
                " false |[Draft for 2027-03-10 09:00] hi",
            ),
            (metadata, "signal true Ana|Note: hi"),
            (history, "whatsapp true Ana Ruiz|hi"),
        ] {
            let mut envelope = Envelope::default();
            let body = envelope.open(text);
            let channel = envelope.channel.unwrap_or_default();
            let name = envelope.names.first().map_or("", |name| name);
            assert_eq!(
                format!("{channel} {} {name}|{body}", envelope.group),
                expected
            );
        }
    }
}
