//! Our own JSON Lines, and the OpenAI-style messages that differ from it only in the names of keys.

use super::Result;
use super::content::{Words, role_named};
use super::json::Json;
use super::out::{Out, RawMessage, Thread};
use crate::memory::{ProjectRef, Role};

pub fn role_of(message: &Json) -> Option<std::result::Result<Role, &'static str>> {
    role_named(message.any(&["role", "sender", "from", "type"]).str())
}

pub fn message(message: &Json, thread: &Thread, out: &mut Out) -> Result {
    let content = match &message["text"] {
        text if text.name().is_some() => text,
        _ => message.any(&["content", "parts", "message", "value", "text"]),
    };
    let role = match role_of(message) {
        Some(Ok(role)) => role,
        Some(Err(why)) => return out.ignore(why),
        None if message["type"].str().starts_with("function_") => return out.ignore("tool calls"),
        None => {
            let role = message["role"].str();
            return out.broken(format!(
                "the role is \"{role:.40}\"; it must be \"user\" or \"assistant\""
            ));
        }
    };
    let words = match Words::of(content, &role) {
        Words::Missing if message.any(&["tool_calls", "function_call"]).exists() => {
            Words::None("tool calls")
        }
        words => words,
    };
    let own =
        |keys, inherited: Option<&str>| message.any(keys).name().or(inherited).map(String::from);
    let thread = Thread {
        conversation: own(
            &[
                "conversation",
                "conversation_id",
                "conversationId",
                "session_id",
            ],
            Some(&thread.conversation),
        )
        .unwrap_or_default(),
        channel: own(&["channel"], thread.channel.as_deref()),
        project: own(&["project"], None)
            .map(ProjectRef::Name)
            .or_else(|| thread.project.clone()),
        title: thread.title.clone(),
        is_ignored: thread.is_ignored,
    };
    let id = message.any(&["id", "message_id", "uuid"]).name();
    let at = message.any(&[
        "at",
        "timestamp",
        "created_at",
        "createdAt",
        "time",
        "date",
        "ts",
    ]);
    out.say(
        thread,
        RawMessage {
            id,
            role,
            names: &[message.any(&["speaker", "name"]).str()],
            at,
            words,
        },
    )
}
