//! Whether an agent or a folder is the person's alone.

use serde::{Deserialize, Serialize};

use crate::memory::Scope;

/// Who can read what a connection or an export is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Audience {
    /// Only you: it gets everything
    Private,
    /// Other people too: it gets no personal items and no history
    Shared,
}

/// An agent as it introduces itself: its name, and whether it also talks to other people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub name: String,
    pub public: bool,
}

impl TryFrom<String> for Audience {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        clap::ValueEnum::from_str(name.trim(), true)
            .map_err(|_| "the audience is `private` or `shared`")
    }
}

impl Audience {
    /// OpenClaw answers in group chats too.
    pub fn usual_for(agent: &str) -> Self {
        if agent.to_lowercase().contains("openclaw") {
            Self::Shared
        } else {
            Self::Private
        }
    }

    /// The agent with the chosen audience, or else its usual one.
    pub fn agent(name: String, chosen: Option<Self>) -> Agent {
        Agent {
            public: chosen.unwrap_or_else(|| Self::usual_for(&name)) == Self::Shared,
            name,
        }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Private {
            "private"
        } else {
            "shared"
        }
    }

    /// Whether a folder with this audience may hold an item of that scope.
    pub fn may_read(self, scope: Scope) -> bool {
        self == Self::Private || (scope.is_shared() && scope != Scope::Agent)
    }
}
