//! What a caller may read, as a test that is cheap enough for every card in the index.

use super::Caller;
use crate::memory::{Card, Item, Name, Rank, Scope};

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

impl Caller {
    pub fn reader(&self) -> Reader {
        self.reader_in(
            self.workspaces
                .iter()
                .filter(|&workspace| *workspace == self.workspace),
        )
    }

    /// For what spans a person's workspaces, such as their night.
    pub fn reader_everywhere(&self) -> Reader {
        self.reader_in(self.workspaces.iter())
    }

    /// For an export. That of an owner or an admin is the organisation's, with all that is shared.
    pub fn exporter(&self) -> Reader {
        Reader {
            sees_all_shared: self.rank.manages(),
            ..self.reader_everywhere()
        }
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

impl Reader {
    pub fn sees(&self, card: &Card) -> bool {
        let is_theirs = card.person == self.person;
        let in_scope = match card.scope {
            Scope::Personal => return self.is_author(card),
            Scope::Relationship => {
                return self.is_author(card) && (!self.is_agent() || self.agent == card.agent);
            }
            Scope::Agent if self.is_agent() => is_theirs && self.agent == card.agent,
            Scope::Agent => {
                is_theirs || self.department_agents.contains(&[card.person, card.agent])
            }
            Scope::Workspace => self.workspaces.contains(&card.workspace),
            Scope::Department | Scope::Organization => true,
        };
        // Until someone has said yes, a shared item is only for those who may review it.
        // That a conversation asked for it to be shared is a job's guess, which only the speaker
        // may confirm.
        let may_review = !self.public && (is_theirs || (self.writes_shared && !card.is_overheard));
        (in_scope || self.sees_all_shared) && (card.confirmed || may_review)
    }

    /// Whether it may be listed for them or named by them. An agent gets only what a person stands
    /// by.
    pub fn may_open(&self, card: &Card) -> bool {
        self.sees(card) && (!self.is_agent() || card.is_recallable())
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

    fn is_agent(&self) -> bool {
        self.agent != Name::NONE
    }

    /// Sharing an item does not share the conversations, files or private item behind it.
    pub fn hide_origins(&self, item: &mut Item) {
        let author = &item.reach.person;
        if item.reach.scope.is_shared() && !self.sees_conversations_of(Name::of(author)) {
            item.evidence = item
                .evidence
                .iter()
                .map(|evidence| evidence.withheld(author))
                .collect();
            item.context.clear();
            item.links.shared_from = None;
        }
    }
}
