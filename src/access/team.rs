//! The people, agents, workspaces and tokens of one organisation, and who a request comes from.

use serde::{Deserialize, Serialize};

use super::{Agent, Caller, Token};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{HOME_OWNER, Name, Rank, Scope};

pub const FIRST_WORKSPACE: &str = "main";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Team {
    pub users: Vec<User>,
    pub agents: Vec<KnownAgent>,
    pub workspaces: Vec<String>,
    pub tokens: Vec<Token>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct User {
    pub name: String,
    pub role: Rank,
    pub department: Option<String>,
    /// The current one first.
    pub workspaces: Vec<String>,
    /// Someone may have acted as them, so they may have private memory.
    pub has_had_access: bool,
    /// Their name stays taken, since their items bear it.
    pub removed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnownAgent {
    pub name: String,
    pub person: String,
    /// Fixed, so that an agent does not start to write elsewhere when its person changes workspace.
    pub workspace: String,
    /// `None` follows its person's.
    pub department: Option<String>,
    pub scope: Option<Scope>,
    pub public: bool,
}

impl Default for Team {
    fn default() -> Self {
        let workspaces = vec![FIRST_WORKSPACE.to_owned()];
        let owner = User {
            name: HOME_OWNER.into(),
            role: Rank::Owner,
            department: None,
            workspaces: workspaces.clone(),
            has_had_access: true,
            removed: false,
        };
        Self {
            users: vec![owner],
            agents: Vec::new(),
            workspaces,
            tokens: Vec::new(),
        }
    }
}

impl Team {
    /// Nobody has asked for a team, so the home's owner sees everything.
    pub fn is_alone(&self) -> bool {
        self.users.len() == 1
            && self.workspaces == [FIRST_WORKSPACE]
            && self.users[0].workspaces == self.workspaces
    }

    pub fn user(&self, name: &str) -> Result<&User> {
        self.users
            .iter()
            .find(|user| !user.removed && user.name == name)
            .ok_or_else(|| {
                Error::new(ErrorKind::NotFound, format!("there is no user `{name}`"))
                    .hint("`dormouse user list` shows them")
            })
    }

    pub fn agent(&self, person: &str, name: &str) -> Option<&KnownAgent> {
        self.agents
            .iter()
            .find(|agent| agent.person == person && agent.name == name.to_lowercase())
    }

    /// A person in the named workspace, or else in their current one.
    pub fn member(&self, person: &str, workspace: Option<&str>) -> Result<Caller> {
        let User {
            role,
            department,
            workspaces,
            ..
        } = self.user(person)?.clone();
        let workspace = match workspace.map(str::to_lowercase) {
            Some(named) if !workspaces.contains(&named) => {
                return Err(
                    Error::forbidden(format!("{person} is in no workspace `{named}`"))
                        .hint("`dormouse workspace list` shows theirs"),
                );
            }
            named => named
                .or_else(|| workspaces.first().cloned())
                .unwrap_or_default(),
        };
        let is_colleague =
            |agent: &&KnownAgent| department.is_some() && self.department_of(agent) == department;
        let names = |agent: &KnownAgent| [Name::of(&agent.person), Name::of(&agent.name)];
        let department_agents = self.agents.iter().filter(is_colleague).map(names).collect();
        Ok(Caller {
            rank: role,
            department,
            workspaces,
            department_agents,
            ..Caller::outsider(person, &workspace)
        })
    }

    /// The rights with which a job acts on what someone once said in a workspace, which they may
    /// have left since.
    pub fn author(&self, person: &str, workspace: &str) -> Caller {
        self.member(person, Some(workspace))
            .unwrap_or_else(|_| Caller::outsider(person, workspace))
    }

    fn department_of(&self, agent: &KnownAgent) -> Option<String> {
        agent
            .department
            .clone()
            .or_else(|| self.user(&agent.person).ok()?.department.clone())
    }

    /// Who a request is from. Without a token it is the home's owner. An agent's token decides the
    /// agent's name.
    pub fn caller(
        &self,
        token: Option<&str>,
        workspace: Option<&str>,
        agent: Option<Agent>,
    ) -> Result<Caller> {
        let token = token.map(|secret| self.token(secret)).transpose()?;
        let person = token.map_or(HOME_OWNER, |token| &token.person);
        let says_public = agent.as_ref().is_some_and(|agent| agent.public);
        let name = token
            .and_then(|token| token.agent.clone())
            .or(agent.map(|agent| agent.name));
        let known = name.as_ref().and_then(|name| self.agent(person, name));
        if let Some((known, named)) = known
            .zip(workspace)
            .filter(|(known, named)| known.workspace != named.to_lowercase())
        {
            return Err(Error::forbidden(format!(
                "{} works in {}, not in {named}",
                known.name, known.workspace
            ))
            .hint("add another agent in that workspace"));
        }
        let mut caller = self.member(person, workspace.filter(|_| known.is_none()))?;
        // If its person has left that workspace, it keeps only the other scopes.
        caller.workspace = known.map_or(caller.workspace, |known| known.workspace.clone());
        caller.public = says_public || known.is_some_and(|known| known.public);
        caller.department = known.map_or(caller.department, |known| self.department_of(known));
        let usual_scope = if caller.public {
            Scope::Agent
        } else {
            Scope::Personal
        };
        let usual_scope = known.and_then(|known| known.scope).unwrap_or(usual_scope);
        Ok(Caller {
            agent: name,
            usual_scope,
            at_home: token.is_none(),
            is_invited: token.is_some_and(|token| token.invitation),
            ..caller
        })
    }

    /// What the caller may know of the team. Those who manage it see all but the hashes.
    pub fn as_seen_by(&self, caller: &Caller) -> Self {
        let mut seen = self.clone();
        let manages = caller.rank.manages();
        let is_known = |workspace: &String| manages || caller.workspaces.contains(workspace);
        seen.users.retain(|user| !user.removed);
        seen.users
            .iter_mut()
            .for_each(|user| user.workspaces.retain(is_known));
        seen.workspaces.retain(is_known);
        seen.agents
            .retain(|agent| manages || agent.person == caller.person);
        seen.tokens
            .retain(|token| manages || token.person == caller.person);
        seen.tokens.iter_mut().for_each(|token| token.hash.clear());
        seen
    }
}
