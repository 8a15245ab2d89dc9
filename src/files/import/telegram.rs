//! Telegram Desktop's `result.json`, for one chat or for a whole account.

use super::Result;
use super::content::Words;
use super::json::Json;
use super::out::{Out, RawMessage, Thread};
use crate::memory::Role;

pub const CHAT_TYPES: &[&str] = &[
    "saved_messages",
    "replies",
    "verification_codes",
    "personal_chat",
    "bot_chat",
    "private_group",
    "private_supergroup",
    "public_supergroup",
    "private_channel",
    "public_channel",
];

/// `owner` is the id of the exporting account, which only an export of the whole account gives.
pub fn message(message: &Json, chat: &Json, owner: Option<&str>, out: &mut Out) -> Result {
    if message["type"].str() != "message" || chat["type"].str() == "verification_codes" {
        return out.ignore("notices");
    }
    let from = message["from_id"].str();
    let number = from.trim_start_matches("user");
    let owner = if chat["type"].str() == "saved_messages" {
        chat["id"].name()
    } else {
        owner
    };
    let forwarded = message
        .fields()
        .iter()
        .find(|(key, _)| key == "forwarded_from");
    let names: &[&str] = match forwarded {
        // Passing words on does not make them one's own.
        Some((_, author)) => &[author.str(), "someone"],
        None if owner == Some(number) => &[],
        None => &[message["from"].str(), from, number, "someone"],
    };
    let thread = Thread {
        conversation: chat["id"].str().into(),
        channel: Some("telegram".into()),
        ..Thread::default()
    };
    let words = Words::of_text(&plain_text(&message["text"]), &Role::User);
    // `date` is in the zone of the computer that made the export.
    let at = message.any(&["date_unixtime", "date"]);
    out.say(
        thread,
        RawMessage {
            id: message["id"].name(),
            role: Role::User,
            names,
            at,
            words,
        },
    )
}

/// Formatted text is a list of strings and styled runs.
fn plain_text(text: &Json) -> String {
    match text {
        Json::Text(text) => text.to_string(),
        Json::List(runs) => runs.iter().map(plain_text).collect(),
        Json::Object(_) => plain_text(&text["text"]),
        _ => String::new(),
    }
}
