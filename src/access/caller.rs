//! Who is asking.

use jiff::Timestamp;

use crate::memory::{
    Evidence, Name, Operation, Origin, Rank, Reach, Scope, Source, Speaker, WordedBy,
};

/// A person, or an agent acting for them, in one workspace. `Team` makes these.
#[derive(Clone, Debug, PartialEq)]
pub struct Caller {
    pub person: String,
    pub workspace: String,
    pub agent: Option<String>,
    /// An agent that also talks to other people, and so gets nothing personal.
    pub public: bool,
    pub rank: Rank,
    pub department: Option<String>,
    /// Where they write unless they say otherwise.
    pub usual_scope: Scope,
    /// All that the person is a member of.
    pub workspaces: Vec<String>,
    /// The agents of the person's department, each as its person and its name.
    pub department_agents: Vec<[Name; 2]>,
    /// They came without a token, so they can read the store's file anyway.
    pub at_home: bool,
    /// They came with an invitation, which is good only for being redeemed.
    pub is_invited: bool,
}

impl Caller {
    /// A person with no right to anything shared.
    pub fn outsider(person: &str, workspace: &str) -> Self {
        Self {
            person: person.into(),
            workspace: workspace.into(),
            agent: None,
            public: false,
            rank: Rank::Viewer,
            department: None,
            usual_scope: Scope::Personal,
            workspaces: Vec::new(),
            department_agents: Vec::new(),
            at_home: false,
            is_invited: false,
        }
    }

    pub fn operation(&self, action: &str, reason: impl Into<String>, at: Timestamp) -> Operation {
        Operation {
            person: Some(self.person.clone()),
            agent: self.agent.clone(),
            ..Operation::new(action, reason, at)
        }
    }

    /// That of what they write in a scope. The caller checks that they may.
    pub fn reach(&self, scope: Scope) -> Reach {
        Reach {
            scope,
            agent: self.agent.clone(),
            department: self
                .department
                .clone()
                .filter(|_| scope == Scope::Department),
            ..Reach::personal(&self.person, &self.workspace)
        }
    }

    pub fn as_editor(&self) -> WordedBy {
        if self.agent.is_some() {
            WordedBy::Agent
        } else {
            WordedBy::Person
        }
    }

    /// The evidence for words that they save by a command. `asked` is an agent's word that the
    /// person asked.
    pub fn evidence(&self, quote: &str, asked: bool, request: &str, at: Timestamp) -> Evidence {
        let origin = Origin::Command {
            request: request.into(),
            agent: self.agent.clone(),
        };
        let speaker = if asked || self.agent.is_none() {
            Speaker::Person
        } else {
            Speaker::Agent
        };
        Evidence {
            source: Source { origin, at },
            speaker,
            quote: Some(quote.into()),
        }
    }
}
