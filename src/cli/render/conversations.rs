//! Conversations and their messages as text.

use jiff::tz::TimeZone;

use super::table;
use crate::memory::{day_of, minute_of};
use crate::service::{ConversationView, MessageView, Transcript};
use crate::text::display::{clipped, counted, one_line};

pub fn conversations(conversations: &[ConversationView], zone: &TimeZone) -> String {
    table(conversations.iter().map(|conversation| {
        [
            conversation.id.clone(),
            minute_of(conversation.ended_at, zone),
            clipped(conversation.project.as_deref().unwrap_or_default(), 20),
            counted(conversation.message_count, "message"),
            one_line(&conversation.title),
        ]
    }))
}

/// A line for each.
pub fn messages(messages: &[MessageView], zone: &TimeZone) -> String {
    table(messages.iter().map(|message| {
        let said = format!(
            "{}: {}",
            clipped(message.voice(), 30),
            clipped(&message.text, 120)
        );
        [
            day_of(message.at, zone).to_string(),
            clipped(&message.conversation, 16),
            said,
        ]
    }))
}

pub fn transcript(
    Transcript {
        conversation,
        messages,
    }: &Transcript,
    zone: &TimeZone,
) -> String {
    let mut text = format!("{}  {}\n", conversation.id, one_line(&conversation.title));
    for message in messages {
        text += &format!(
            "\n{}, {}\n",
            one_line(message.voice()),
            minute_of(message.at, zone)
        );
        text.extend(message.text.lines().map(|line| format!("  {line}\n")));
    }
    text
}

/// What a purge could not reach.
pub fn remains(remarks: &[String]) -> String {
    remarks
        .iter()
        .map(|remark| format!("But {remark}\n"))
        .collect()
}
