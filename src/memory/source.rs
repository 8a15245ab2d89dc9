//! Where an item's words were said or written.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Caller;

const COMMAND: &str = "saved by hand";
const SAID_BY: &str = "said by ";
const ASKED_OF: &str = "asked of ";
const WRITTEN_BY: &str = "written by ";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Source {
    Message { conversation: String, message: String, at: Timestamp },
    Line { file: String, line: u32, at: Timestamp },
}

impl Source {
    pub fn at(&self) -> Timestamp {
        let (Self::Message { at, .. } | Self::Line { at, .. }) = self;
        *at
    }

    /// The source of an item that was saved by a command, not found in a conversation.
    pub fn command(caller: &Caller, asked: bool, request: &str, at: Timestamp) -> Self {
        let conversation = match &caller.agent {
            None => COMMAND.into(),
            Some(agent) if asked => format!("{ASKED_OF}{agent}"),
            Some(agent) => format!("{WRITTEN_BY}{agent}"),
        };
        Self::Message { conversation, message: request.into(), at }
    }

    /// What other people get to know of it: who and when, and not where.
    pub fn without_place(&self, person: &str) -> Self {
        let conversation = match self {
            Self::Message { message, .. } if message.is_empty() && self.is_command() => return self.clone(),
            _ if self.is_the_persons() => format!("{SAID_BY}{person}"),
            _ => format!("{WRITTEN_BY}an agent or a file of {person}"),
        };
        Self::Message { conversation, message: String::new(), at: self.at() }
    }

    pub fn is_command(&self) -> bool {
        let is_ours = |name: &str| [COMMAND, SAID_BY, ASKED_OF, WRITTEN_BY].iter().any(|start| name.starts_with(start));
        matches!(self, Self::Message { conversation, .. } if is_ours(conversation))
    }

    /// Files and agents can repeat a thing without the person ever saying it again.
    pub fn is_the_persons(&self) -> bool {
        matches!(self, Self::Message { conversation, .. } if !conversation.starts_with(WRITTEN_BY))
    }

    /// A resumed session repeats earlier messages under a new conversation id.
    pub fn is_same_occasion(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Message { message, at, .. }, Self::Message { message: other, at: then, .. }) => {
                message == other && at == then
            }
            _ => self == other,
        }
    }
}
