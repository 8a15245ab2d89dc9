//! The exact words that an item rests on: where and when they were said, and by whom.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub source: Source,
    pub speaker: Speaker,
    /// `None` where format 1 did not keep it, in a digest, and where the reader may not know it.
    pub quote: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub origin: Origin,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Message {
        conversation: String,
        message: String,
    },
    Line {
        file: String,
        line: u32,
    },
    /// A command of the person's, or a tool call of this agent's.
    Command {
        request: String,
        agent: Option<String>,
    },
    /// Somewhere that only this teammate may know of.
    Withheld {
        person: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    Person,
    /// Someone else in a conversation.
    Other(String),
    Agent,
    /// Whoever wrote a file, which may have been an agent.
    Unknown,
}

/// A source as replies and exports have it, where all but a file's line has the shape of a message.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum SourceView {
    Message {
        conversation: String,
        message: String,
        at: Timestamp,
    },
    Line {
        file: String,
        line: u32,
        at: Timestamp,
    },
}

const SAVED_BY_HAND: &str = "saved by hand";
const SAID_BY: &str = "said by ";
const ASKED_OF: &str = "asked of ";
const WRITTEN_BY: &str = "written by ";
const WRITTEN_FOR: &str = "written by an agent or a file of ";

impl Speaker {
    pub fn name(&self) -> Option<&str> {
        if let Self::Other(name) = self {
            Some(name)
        } else {
            None
        }
    }

    /// Files and agents can repeat a thing without anybody ever saying it again.
    pub fn is_human(&self) -> bool {
        matches!(self, Self::Person | Self::Other(_))
    }
}

impl Source {
    /// It was saved on purpose, and not found in a conversation or a file.
    pub fn is_command(&self) -> bool {
        matches!(
            self.origin,
            Origin::Command { .. } | Origin::Withheld { .. }
        )
    }

    /// The same for one occasion, though a resumed conversation repeats it under a new name.
    pub fn occasion(&self) -> (Origin, Timestamp) {
        let mut origin = self.origin.clone();
        if let Origin::Message { conversation, .. } = &mut origin {
            conversation.clear();
        }
        (origin, self.at)
    }

    /// For a source that is only context.
    pub fn view(&self) -> SourceView {
        self.view_as(&Speaker::Person)
    }

    fn view_as(&self, speaker: &Speaker) -> SourceView {
        let at = self.at;
        let (conversation, message) = match self.origin.clone() {
            Origin::Line { file, line } => return SourceView::Line { file, line, at },
            Origin::Message {
                conversation,
                message,
            } => (conversation, message),
            Origin::Command {
                request,
                agent: None,
            } => (SAVED_BY_HAND.into(), request),
            Origin::Command {
                request,
                agent: Some(agent),
            } => {
                let verb = if speaker.is_human() {
                    ASKED_OF
                } else {
                    WRITTEN_BY
                };
                (format!("{verb}{agent}"), request)
            }
            Origin::Withheld { person } => {
                let verb = if speaker.is_human() {
                    SAID_BY
                } else {
                    WRITTEN_FOR
                };
                (format!("{verb}{person}"), String::new())
            }
        };
        SourceView::Message {
            conversation,
            message,
            at,
        }
    }
}

impl Evidence {
    pub fn view(&self) -> SourceView {
        self.source.view_as(&self.speaker)
    }

    /// What others get to know of `person`'s evidence: who and when, and not where.
    pub fn withheld(&self, person: &str) -> Self {
        if matches!(self.source.origin, Origin::Withheld { .. }) {
            return self.clone();
        }
        Self {
            source: Source {
                origin: Origin::Withheld {
                    person: person.into(),
                },
                at: self.source.at,
            },
            speaker: self.speaker.clone(),
            // Words that were saved into a shared item were meant for its readers.
            quote: self.quote.clone().filter(|_| self.source.is_command()),
        }
    }

    /// Format 1 told a command from a message by the start of the conversation's name.
    pub fn from_format_1(view: SourceView, speaker: Option<&str>) -> Self {
        let human = speaker.map_or(Speaker::Person, |name| Speaker::Other(name.into()));
        let (origin, speaker, at) = match view {
            SourceView::Line { file, line, at } => {
                (Origin::Line { file, line }, Speaker::Unknown, at)
            }
            SourceView::Message {
                conversation,
                message,
                at,
            } => {
                let after = |start| conversation.strip_prefix(start).map(String::from);
                let command = |agent| Origin::Command {
                    request: message.clone(),
                    agent,
                };
                if conversation == SAVED_BY_HAND {
                    (command(None), human, at)
                } else if let Some(person) = after(WRITTEN_FOR).filter(|_| message.is_empty()) {
                    (Origin::Withheld { person }, Speaker::Unknown, at)
                } else if let Some(person) = after(SAID_BY).filter(|_| message.is_empty()) {
                    (Origin::Withheld { person }, human, at)
                } else if let Some(agent) = after(ASKED_OF) {
                    (command(Some(agent)), human, at)
                } else if let Some(agent) = after(WRITTEN_BY) {
                    (command(Some(agent)), Speaker::Agent, at)
                } else {
                    (
                        Origin::Message {
                            conversation,
                            message,
                        },
                        human,
                        at,
                    )
                }
            }
        };
        Self {
            source: Source { origin, at },
            speaker,
            quote: None,
        }
    }
}
