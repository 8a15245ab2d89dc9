//! What comes in from conversations and Markdown files.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{Role, Source};
use crate::text::words::fingerprint;

/// In characters.
pub const LONGEST_MESSAGE: usize = 200_000;

/// A message as a reader found it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub conversation: String,
    pub id: String,
    pub role: Role,
    /// `None` for the person's own words.
    pub speaker: Option<String>,
    pub at: Option<Timestamp>,
    pub text: String,
    pub channel: Option<String>,
    pub project: Option<String>,
}

/// One statement of a Markdown file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub line: u32,
    pub text: String,
    pub day: Option<Date>,
}

/// A message as it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Said {
    /// Its place in the order of arrival.
    #[serde(skip)]
    pub key: u64,
    #[serde(skip)]
    pub person: String,
    #[serde(skip)]
    pub workspace: String,
    pub agent: Option<String>,
    pub conversation: String,
    pub message: String,
    pub role: Role,
    pub speaker: Option<String>,
    pub at: Timestamp,
    pub text: String,
    pub channel: Option<String>,
    pub project: Option<String>,
}

impl Said {
    /// What tells it from every other message, with the time that its input gave. Ids repeat between files.
    pub fn fingerprint(&self, at: Option<Timestamp>) -> i128 {
        const UUID_LENGTH: usize = 36;
        let at = at.map(|at| at.as_second().to_string()).unwrap_or_default();
        // A resumed session repeats earlier messages, with their UUIDs, under a new conversation id.
        let conversation = if self.message.len() >= UUID_LENGTH && !at.is_empty() { "" } else { &self.conversation };
        (fingerprint(&[&self.person, conversation, &self.message, &at, &self.text]) >> 1) as i128
    }

    pub fn source(&self) -> Source {
        Source::Message { conversation: self.conversation.clone(), message: self.message.clone(), at: self.at }
    }

    /// What to call its speaker when showing it to the person.
    pub fn voice(&self) -> &str {
        self.speaker.as_deref().unwrap_or(if self.role == Role::User { "you" } else { "assistant" })
    }
}
