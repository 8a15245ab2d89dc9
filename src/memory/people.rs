//! Who is asking, and the one rule for what they may read.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{Card, Scope};
use crate::text::words::hash;

/// A person, or an agent acting for them, in one workspace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    pub person: String,
    pub workspace: String,
    pub agent: Option<String>,
    /// An agent that also talks to other people, and so gets nothing personal.
    pub public: bool,
}

impl Caller {
    /// The person whose home this is.
    pub fn owner() -> Self {
        Self { person: "owner".into(), workspace: "main".into(), agent: None, public: false }
    }

    pub fn reader(&self) -> Reader {
        Reader {
            person: Name::of(&self.person),
            workspace: Name::of(&self.workspace),
            agent: Name::maybe(self.agent.as_deref()),
            public: self.public,
        }
    }
}

/// A name, as the index holds it. Letter case makes no difference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Name(u64);

impl Name {
    pub const NONE: Self = Self(0);

    pub fn of(name: &str) -> Self {
        Self(hash(&name.to_lowercase()))
    }

    pub fn maybe(name: Option<&str>) -> Self {
        name.map_or(Self::NONE, Self::of)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Reader {
    person: Name,
    workspace: Name,
    agent: Name,
    public: bool,
}

impl Reader {
    pub fn sees(&self, card: &Card) -> bool {
        let is_theirs = card.person == self.person;
        let right_agent = self.agent == Name::NONE || self.agent == card.agent;
        let in_scope = match card.scope {
            Scope::Personal => is_theirs && !self.public,
            Scope::Relationship => is_theirs && right_agent && !self.public,
            Scope::Agent => card.workspace == self.workspace && right_agent,
            Scope::Workspace => card.workspace == self.workspace,
            Scope::Department | Scope::Organization => true,
        };
        // Until someone has said yes, a shared item is only a guess from a private conversation.
        in_scope && (card.confirmed || !self.public)
    }

    pub fn sees_conversations_of(&self, person: Name) -> bool {
        person == self.person && !self.public
    }
}
