//! What a caller may ask for and write, and which of their writes wait for review.

use super::{Caller, Team, checked_name};
use crate::error::{Error, Result};
use crate::memory::{
    Card, Item, Notice, Operation, Policy, Rank, Reach, Refusal, Scope, Tombstone,
};

/// Who may make a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OpenTo {
    /// Anyone with a token, even one that is only an invitation.
    Invited,
    /// People and their agents.
    Anyone,
    People,
    /// And owners.
    Admins,
}

impl Caller {
    pub fn must_be(&self, open_to: OpenTo) -> Result<()> {
        match open_to {
            OpenTo::Invited => Ok(()),
            _ if self.is_invited => Err(Error::forbidden(
                "that token is an invitation, which can only be redeemed",
            )
            .hint("run `dormouse login URL` with it")),
            OpenTo::Anyone => Ok(()),
            OpenTo::People => self.must_be_a_person("do that"),
            OpenTo::Admins => self
                .must_be_a_person("do that")
                .and_then(|()| self.must_manage()),
        }
    }

    pub fn must_be_a_person(&self, action: &str) -> Result<()> {
        if self.agent.is_some() {
            return Err(Error::forbidden(format!("only a person may {action}"))
                .hint("ask them to do it in `dormouse console`"));
        }
        Ok(())
    }

    pub fn must_manage(&self) -> Result<()> {
        if !self.rank.manages() {
            return Err(Error::forbidden("only an owner or an admin may do that")
                .hint("`dormouse user list` shows who is"));
        }
        Ok(())
    }

    pub fn may_write_in(&self, scope: Scope) -> bool {
        self.must_write_in(scope).is_ok()
    }

    pub fn must_write_in(&self, scope: Scope) -> Result<()> {
        match scope {
            Scope::Personal | Scope::Relationship if self.public => Err(Error::usage(
                "this agent also talks to other people, so it has no personal memory",
            )
            .hint("leave out the scope")),
            Scope::Personal | Scope::Relationship => Ok(()),
            Scope::Workspace if !self.workspaces.contains(&self.workspace) => Err(
                Error::forbidden(format!("{} is not a member of this workspace", self.person))
                    .hint("ask an admin for `dormouse workspace join`"),
            ),
            _ if self.rank == Rank::Viewer => {
                Err(Error::forbidden("a viewer cannot change shared memory")
                    .hint("ask an admin for another role"))
            }
            _ => Ok(()),
        }
    }

    pub fn must_be_able_to_purge(&self, card: &Card) -> Result<()> {
        self.must_write_in(card.scope)?;
        if !self.reader().is_author(card) && !self.rank.manages() {
            let id = card.id();
            return Err(
                Error::forbidden(format!("only its author or an admin may purge {id}"))
                    .hint(format!("`dormouse forget {id}` hides it")),
            );
        }
        Ok(())
    }

    /// Whether their write to this item has to wait for a person.
    pub fn must_wait<I>(&self, item: &Item<I>, asked: bool, policy: Policy) -> bool {
        match policy {
            _ if self.agent.is_none() => false,
            Policy::None => false,
            Policy::All => true,
            // Whoever talks to a public agent may not be the person.
            Policy::Inferred => {
                !asked || self.public || item.reach.scope.is_shared() || item.lifecycle.pinned
            }
        }
    }

    /// Whether they are shown an operation, of whose changes they may see so many.
    pub fn sees_operation(&self, operation: &Operation, visible_changes: u64) -> bool {
        let is_theirs = operation.person.as_ref() == Some(&self.person);
        match operation.notice {
            None => visible_changes > 0,
            Some(Notice::Author) => is_theirs,
            Some(Notice::Admins) => is_theirs || self.rank.manages(),
            Some(Notice::Everyone) => true,
        }
    }

    /// The tombstone as it goes into their export, if it does.
    pub fn exported(&self, tombstone: &Tombstone) -> Option<Tombstone> {
        let mut exported = Tombstone {
            item: None,
            patches: Vec::new(),
            ..tombstone.clone()
        };
        match &tombstone.person {
            Some(person) if *person == self.person => {}
            // Format 1 did not say whose it was.
            None if self.at_home => {}
            // That a shared item is gone belongs in the organisation's export. Its hashes could
            // give away a conversation.
            Some(_)
                if self.rank.manages()
                    && tombstone.refusal == Refusal::Purged
                    && tombstone.scope?.is_shared() =>
            {
                exported.phrases.clear();
                exported.messages.clear();
            }
            _ => return None,
        }
        Some(exported)
    }
}

impl Team {
    /// The reach of a new item. A person can name the agent that a `relationship` or `agent` item
    /// is for.
    pub fn reach_for(&self, caller: &Caller, scope: Scope, agent: Option<&str>) -> Result<Reach> {
        caller.must_write_in(scope)?;
        let mut reach = caller.reach(scope);
        if let Some(agent) = agent {
            if caller.agent.is_some() || !matches!(scope, Scope::Relationship | Scope::Agent) {
                return Err(Error::usage(
                    "only a person names an agent, in the scopes relationship and agent",
                )
                .hint("leave out the agent, or add --scope"));
            }
            reach.agent = Some(checked_name(agent)?);
        } else if reach.agent.is_none() && scope == Scope::Agent && !self.is_alone() {
            return Err(
                Error::usage("no agent is named, so nobody else would see it")
                    .hint("name one of your own with --agent"),
            );
        }
        Ok(reach)
    }

    /// The reach of an item from the caller's export. It may reach neither more people than it did
    /// nor more than the caller may write for, and else becomes personal.
    pub fn imported_reach(&self, caller: &Caller, mut reach: Reach) -> Reach {
        let may_stay = match reach.scope {
            Scope::Workspace if caller.at_home => self.workspaces.contains(&reach.workspace),
            Scope::Workspace => self
                .author(&caller.person, &reach.workspace)
                .may_write_in(reach.scope),
            scope => caller.may_write_in(scope),
        };
        if !may_stay {
            reach.scope = Scope::Personal;
            reach.department = None;
        }
        reach.person = self.imported_author(caller, &reach.person, reach.scope);
        reach
    }

    /// Only the home's owner can bring things in under a teammate's name, and only shared ones.
    fn imported_author(&self, caller: &Caller, author: &str, scope: Scope) -> String {
        let keeps_author = caller.at_home && scope.is_shared() && self.user(author).is_ok();
        if keeps_author {
            author.into()
        } else {
            caller.person.clone()
        }
    }

    /// A tombstone from the caller's export, if they may lay it here.
    pub fn imported_tombstone(&self, caller: &Caller, tombstone: Tombstone) -> Option<Tombstone> {
        let scope = tombstone.scope.unwrap_or(Scope::Personal);
        let person = match &tombstone.person {
            Some(author) => Some(self.imported_author(caller, author, scope)),
            None if caller.at_home => None,
            None => return None,
        };
        Some(Tombstone {
            person,
            item: None,
            patches: Vec::new(),
            ..tombstone
        })
    }
}
