//! What comes in from conversations and Markdown files.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::checks::require;
use super::{
    ConversationId, Evidence, Origin, ProjectId, ProjectRef, Role, Source, Speaker, checked_time,
};
use crate::error::{Error, Result};
use crate::text::words::fingerprint;

/// In characters.
pub const LONGEST_MESSAGE: usize = 200_000;
/// In bytes, for ids, speakers, channels and titles.
const LONGEST_NAME: usize = 2000;

/// A message as a reader found it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IncomingMessage {
    pub conversation: String,
    pub id: String,
    pub role: Role,
    /// `None` for the person's own words.
    pub speaker: Option<String>,
    pub at: Option<Timestamp>,
    pub text: String,
    pub channel: Option<String>,
    pub project: Option<ProjectRef>,
    /// Its conversation's, where the input gives one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

/// One statement of a Markdown file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub line: u32,
    pub text: String,
    pub day: Option<Date>,
}

/// A message as it is stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    /// Its place in the order of arrival.
    pub key: u64,
    pub person: String,
    pub workspace: String,
    pub agent: Option<String>,
    pub conversation: String,
    pub id: String,
    pub role: Role,
    pub speaker: Option<String>,
    pub at: Timestamp,
    /// False if the input gave no time, so that `at` is when it arrived.
    pub is_dated: bool,
    pub text: String,
    pub channel: Option<String>,
    pub project: Option<ProjectId>,
}

/// What is known of a conversation as a whole.
#[derive(Clone, Debug, PartialEq)]
pub struct Conversation {
    pub id: ConversationId,
    pub person: String,
    /// What the input called it.
    pub name: String,
    pub title: Option<String>,
    pub agent: Option<String>,
    pub channel: Option<String>,
    /// Where it began.
    pub project: Option<ProjectId>,
    pub started_at: Timestamp,
    pub ended_at: Timestamp,
}

/// A stretch of a conversation that is off the record, and still goes on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Withholding {
    pub since: Timestamp,
    /// It lasts until the person ends it, and not only until their next turn.
    pub is_open_ended: bool,
}

impl Conversation {
    pub fn starting_with(message: &Message) -> Self {
        Self {
            id: message.conversation_id(),
            person: message.person.clone(),
            name: message.conversation.clone(),
            title: None,
            agent: message.agent.clone(),
            channel: message.channel.clone(),
            project: message.project,
            started_at: message.at,
            ended_at: message.at,
        }
    }

    pub fn extend_to(&mut self, message: &Message) {
        self.started_at = self.started_at.min(message.at);
        self.ended_at = self.ended_at.max(message.at);
        self.project = self.project.or(message.project);
    }
}

impl IncomingMessage {
    pub fn check(&self) -> Result<()> {
        if self.text.len() > LONGEST_MESSAGE && self.text.chars().count() > LONGEST_MESSAGE {
            return Err(
                Error::usage("the message is longer than 200,000 characters").hint("split it"),
            );
        }
        let names = [&self.speaker, &self.channel, &self.title]
            .into_iter()
            .flatten();
        let is_within_limit = names
            .chain([&self.conversation, &self.id])
            .all(|name| name.len() <= LONGEST_NAME);
        require(
            is_within_limit,
            "a message's id, conversation, speaker, channel and title have at most 2,000 bytes",
        )?;
        if let Some(at) = self.at {
            checked_time(at)?;
        }
        self.project.iter().try_for_each(ProjectRef::check)
    }
}

/// A resumed conversation repeats earlier messages, with their UUIDs, under a new name.
pub(super) fn identifying_name<'a>(conversation: &'a str, id: &str) -> &'a str {
    const UUID_LENGTH: usize = 36;
    if id.len() >= UUID_LENGTH {
        ""
    } else {
        conversation
    }
}

impl Message {
    /// What tells it from every other message, with the time that its input gave. Ids repeat
    /// between files.
    pub fn fingerprint(&self) -> i128 {
        if self.is_dated {
            return self.dated_fingerprint();
        }
        (fingerprint(&[&self.person, &self.conversation, &self.id, "", &self.text]) >> 1) as i128
    }

    /// A message that came without a time is also known by the one that it got, which its export
    /// has.
    pub fn dated_fingerprint(&self) -> i128 {
        let conversation = identifying_name(&self.conversation, &self.id);
        let at = self.at.as_second().to_string();
        (fingerprint(&[&self.person, conversation, &self.id, &at, &self.text]) >> 1) as i128
    }

    pub fn conversation_id(&self) -> ConversationId {
        ConversationId::of(&self.person, &self.conversation)
    }

    pub fn source(&self) -> Source {
        Source {
            origin: Origin::Message {
                conversation: self.conversation.clone(),
                message: self.id.clone(),
            },
            at: self.at,
        }
    }

    /// These words of it, as evidence.
    pub fn quoted(&self, quote: &str) -> Evidence {
        let speaker = self.speaker.clone().map_or(Speaker::Person, Speaker::Other);
        Evidence {
            source: self.source(),
            speaker,
            quote: Some(quote.into()),
        }
    }

    /// What to call its speaker when showing it to the person.
    pub fn voice(&self) -> &str {
        self.role.voice(self.speaker.as_deref())
    }
}

impl Role {
    pub fn voice(self, speaker: Option<&str>) -> &str {
        speaker.unwrap_or(if self == Self::User {
            "you"
        } else {
            "assistant"
        })
    }
}
