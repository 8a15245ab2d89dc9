//! Who is asking, and the one rule for what they may read and write.

use bytemuck::{Pod, Zeroable};

use super::{Card, Item, Rank, Scope};
use crate::text::words::hash;

/// The person whose home it is, who is whoever can reach its socket or its files.
pub const HOME_OWNER: &str = "owner";
pub const FIRST_WORKSPACE: &str = "main";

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
        }
    }

    pub fn may_write_in(&self, scope: Scope) -> bool {
        match scope {
            Scope::Personal | Scope::Relationship => !self.public,
            Scope::Workspace if !self.workspaces.contains(&self.workspace) => false,
            _ => self.rank != Rank::Viewer,
        }
    }

    pub fn reader(&self) -> Reader {
        self.reader_in(self.workspaces.iter().filter(|&workspace| *workspace == self.workspace))
    }

    /// For what spans a person's workspaces, such as their night.
    pub fn reader_everywhere(&self) -> Reader {
        self.reader_in(self.workspaces.iter())
    }

    /// For an export. That of an owner or an admin is the organisation's, with all that is shared.
    pub fn exporter(&self) -> Reader {
        Reader { sees_all_shared: self.rank.manages(), ..self.reader_everywhere() }
    }

    fn reader_in<'a>(&self, workspaces: impl Iterator<Item = &'a String>) -> Reader {
        Reader {
            person: Name::of(&self.person),
            workspaces: workspaces.map(|workspace| Name::of(workspace)).collect(),
            agent: Name::maybe(self.agent.as_deref()),
            public: self.public,
            writes_shared: self.rank != Rank::Viewer,
            department: Name::maybe(self.department.as_deref()),
            department_agents: self.department_agents.clone(),
            sees_all_shared: false,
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

#[derive(Clone, Debug)]
pub struct Reader {
    person: Name,
    workspaces: Vec<Name>,
    agent: Name,
    public: bool,
    writes_shared: bool,
    department: Name,
    department_agents: Vec<[Name; 2]>,
    sees_all_shared: bool,
}

impl Reader {
    pub fn sees(&self, card: &Card) -> bool {
        let is_theirs = card.person == self.person;
        let in_scope = match card.scope {
            Scope::Personal => return self.is_author(card),
            Scope::Relationship => {
                return self.is_author(card) && (self.agent == Name::NONE || self.agent == card.agent);
            }
            Scope::Agent if self.agent != Name::NONE => is_theirs && self.agent == card.agent,
            Scope::Agent => is_theirs || self.department_agents.contains(&[card.person, card.agent]),
            Scope::Workspace => self.workspaces.contains(&card.workspace),
            Scope::Department | Scope::Organization => true,
        };
        // Until someone has said yes, a shared item is only for those who may review it.
        // That a conversation asked for it to be shared is a job's guess, which only the speaker may confirm.
        let may_review = !self.public && (is_theirs || (self.writes_shared && !card.is_overheard));
        (in_scope || self.sees_all_shared) && (card.confirmed || may_review)
    }

    pub fn may_write(&self, card: &Card) -> bool {
        self.sees(card) && (self.writes_shared || !card.scope.is_shared())
    }

    pub fn is_author(&self, card: &Card) -> bool {
        self.sees_conversations_of(card.person)
    }

    pub fn sees_conversations_of(&self, person: Name) -> bool {
        person == self.person && !self.public
    }

    pub fn is_of_their_department(&self, card: &Card) -> bool {
        self.department != Name::NONE && self.department == card.department
    }

    /// Sharing an item does not share the conversations, files or private item behind it.
    pub fn hide_origins(&self, item: &mut Item) {
        if item.scope.is_shared() && !self.sees_conversations_of(Name::of(&item.person)) {
            item.sources = item.sources.iter().map(|source| source.without_place(&item.person)).collect();
            (item.context, item.shared_from) = (Vec::new(), None);
        }
    }
}
