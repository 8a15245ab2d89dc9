//! The changes that can be made to a team, and who may make each.
//! No rank may come to act as someone else, or steer their agents, since that would reach their
//! private memory.

use serde::{Deserialize, Serialize};

use super::{Audience, Caller, KnownAgent, Team, User};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{HOME_OWNER, Rank, Scope};

const LONGEST_NAME: usize = 64;
/// Of users, agents, workspaces and tokens each.
const MOST: usize = 10_000;

/// Where a `person` is optional, it is the caller.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum TeamChange {
    AddUser {
        name: String,
        role: Rank,
        department: Option<String>,
        #[serde(default)]
        returning: bool,
    },
    /// An empty department is none.
    SetUser {
        name: String,
        role: Option<Rank>,
        department: Option<String>,
    },
    RemoveUser {
        name: String,
    },
    /// Replaces the settings of an agent that is known already, but for an audience that is left
    /// out.
    AddAgent {
        name: String,
        person: Option<String>,
        department: Option<String>,
        scope: Option<Scope>,
        public: Option<bool>,
    },
    RemoveAgent {
        name: String,
        person: Option<String>,
    },
    AddWorkspace {
        name: String,
    },
    Join {
        workspace: String,
        person: Option<String>,
    },
    Leave {
        workspace: String,
        person: Option<String>,
    },
    Use {
        workspace: String,
    },
    RevokeToken {
        id: String,
    },
}

/// A name in lower case. It may become part of a path or a header.
pub fn checked_name(name: &str) -> Result<String> {
    let name = name.trim().to_lowercase();
    let is_plain = name
        .chars()
        .all(|c| c.is_alphanumeric() || "-_.@".contains(c));
    if !is_plain || !name.starts_with(char::is_alphanumeric) || name.chars().count() > LONGEST_NAME
    {
        return Err(Error::usage(format!(
            "`{}` cannot be a name",
            crate::text::display::clipped(&name, 80)
        ))
        .hint(format!(
            "use up to {LONGEST_NAME} letters, digits and - _ . @, starting with a letter or digit"
        )));
    }
    Ok(name)
}

fn checked_department(name: Option<String>) -> Result<Option<String>> {
    name.filter(|name| !name.is_empty())
        .map(|name| checked_name(&name))
        .transpose()
}

fn missing(what: &str, name: &str) -> Error {
    Error::new(ErrorKind::NotFound, format!("there is no {what} `{name}`"))
        .hint(format!("`dormouse {what} list` shows them"))
}

pub(super) fn only_at_home(what: &str) -> Error {
    Error::forbidden(format!("{what} would reach their private memory")).hint(
        "they can do it themselves, and so can whoever runs the server, there and without a token",
    )
}

impl Caller {
    /// An admin has a say over members and viewers, and an owner over everyone.
    fn must_outrank(&self, rank: Rank) -> Result<()> {
        self.must_manage()?;
        if self.rank != Rank::Owner && rank.manages() {
            return Err(
                Error::forbidden("only an owner may do that to an owner or an admin")
                    .hint("ask an owner"),
            );
        }
        Ok(())
    }
}

impl Team {
    fn named(&self, caller: &Caller, person: Option<String>) -> Result<User> {
        self.user(&person.map_or(Ok(caller.person.clone()), |name| checked_name(&name))?)
            .cloned()
    }

    /// The user, who must be the caller or someone whom the caller outranks.
    pub(super) fn in_charge_of(&self, caller: &Caller, person: Option<String>) -> Result<User> {
        let user = self.named(caller, person)?;
        if user.name == caller.person {
            Ok(user)
        } else {
            caller.must_outrank(user.role).map(|()| user)
        }
    }

    pub(super) fn put_user(&mut self, user: User) {
        match self.users.iter_mut().find(|known| known.name == user.name) {
            Some(known) => *known = user,
            None => self.users.push(user),
        }
    }

    pub(super) fn within_limits(&self) -> Result<()> {
        let largest = self
            .users
            .len()
            .max(self.agents.len())
            .max(self.workspaces.len())
            .max(self.tokens.len());
        if largest > MOST {
            return Err(Error::usage(format!(
                "a team has at most {MOST} users, agents, workspaces and tokens each"
            ))
            .hint("remove some"));
        }
        Ok(())
    }

    /// Returns the command and what it did, for the log.
    pub fn change(
        &mut self,
        caller: &Caller,
        change: TeamChange,
    ) -> Result<(&'static str, String)> {
        let done = match change {
            TeamChange::AddUser {
                name,
                role,
                department,
                returning,
            } => {
                caller.must_outrank(role)?;
                let name = checked_name(&name)?;
                let department = checked_department(department)?;
                let earlier = self.users.iter().find(|user| user.name == name);
                if earlier.is_some_and(|user| !user.removed) {
                    return Err(Error::failed(format!("{name} is a user already"))
                        .hint(format!("`dormouse user set {name}` changes their role")));
                }
                if earlier.is_some() && !returning {
                    return Err(Error::failed(format!(
                        "{name} is the name of someone who was removed, whose private memory is still here"
                    ))
                    .hint("choose another name, or add --returning if it is the same person"));
                }
                let has_had_access = earlier.is_some_and(|user| user.has_had_access);
                let workspaces = caller
                    .workspaces
                    .iter()
                    .filter(|&one| *one == caller.workspace)
                    .cloned()
                    .collect();
                let done = format!("{name} as {role}");
                self.put_user(User {
                    name,
                    role,
                    department,
                    workspaces,
                    has_had_access,
                    removed: false,
                });
                ("user add", done)
            }
            TeamChange::SetUser {
                name,
                role,
                department,
            } => {
                caller.must_manage()?;
                let mut user = self.in_charge_of(caller, Some(name))?;
                if let Some(role) = role.filter(|&role| role != user.role) {
                    caller.must_outrank(role)?;
                    user.role = role;
                }
                if user.name == HOME_OWNER && user.role != Rank::Owner {
                    return Err(Error::failed("the home's own user stays an owner")
                        .hint("add another user instead"));
                }
                user.department = if department.is_some() {
                    checked_department(department)?
                } else {
                    user.department
                };
                let place = user
                    .department
                    .as_ref()
                    .map(|name| format!(" in {name}"))
                    .unwrap_or_default();
                let done = format!("{} to {}{place}", user.name, user.role);
                self.put_user(user);
                ("user set", done)
            }
            TeamChange::RemoveUser { name } => {
                caller.must_manage()?;
                let user = self.in_charge_of(caller, Some(name))?;
                if user.name == HOME_OWNER {
                    return Err(Error::failed("the home's own user cannot be removed")
                        .hint("revoke its tokens instead"));
                }
                self.tokens.retain(|token| token.person != user.name);
                self.agents.retain(|agent| agent.person != user.name);
                let done = format!("{}, with their agents and tokens", user.name);
                self.put_user(User {
                    removed: true,
                    workspaces: Vec::new(),
                    ..user
                });
                ("user remove", done)
            }
            TeamChange::AddAgent {
                name,
                person,
                department,
                scope,
                public,
            } => {
                let name = checked_name(&name)?;
                let user = self.named(caller, person)?;
                if user.name != caller.person && !caller.at_home {
                    return Err(only_at_home("setting up someone else's agent"));
                }
                let department = checked_department(department)?;
                if department.is_some() && department != user.department {
                    caller.must_manage()?;
                }
                let was_public = self
                    .agent(&user.name, &name)
                    .is_some_and(|known| known.public);
                let public =
                    public.unwrap_or(was_public || Audience::usual_for(&name) == Audience::Shared);
                let here = Some(caller.workspace.as_str())
                    .filter(|here| user.workspaces.iter().any(|one| one == here));
                let theirs = Caller {
                    public,
                    ..self.member(&user.name, here)?
                };
                if let Some(scope) = scope.filter(|&scope| !theirs.may_write_in(scope)) {
                    return Err(Error::forbidden(format!("{name} may not write in the scope {scope}")).hint(
                        "a viewer's agent has only private scopes, and one with a shared audience only shared ones",
                    ));
                }
                self.agents
                    .retain(|agent| agent.person != user.name || agent.name != name);
                let done = format!("{name} for {}", user.name);
                let person = user.name;
                let workspace = theirs.workspace;
                self.agents.push(KnownAgent {
                    name,
                    person,
                    workspace,
                    department,
                    scope,
                    public,
                });
                ("agent add", done)
            }
            TeamChange::RemoveAgent { name, person } => {
                let person = self.named(caller, person)?.name;
                // Once unknown, an agent with a shared audience would pass for a private one.
                if person != caller.person && !caller.at_home {
                    return Err(only_at_home("removing someone else's agent"));
                }
                let agent = self
                    .agent(&person, &name)
                    .ok_or_else(|| missing("agent", &name))?
                    .clone();
                self.agents.retain(|other| *other != agent);
                self.tokens.retain(|token| {
                    token.person != person || token.agent.as_ref() != Some(&agent.name)
                });
                (
                    "agent remove",
                    format!("{} of {person}, with its tokens", agent.name),
                )
            }
            TeamChange::AddWorkspace { name } => {
                caller.must_manage()?;
                let name = checked_name(&name)?;
                let mut user = self.named(caller, None)?;
                if self.workspaces.contains(&name) {
                    return Err(
                        Error::failed(format!("there is a workspace {name} already"))
                            .hint("choose another name"),
                    );
                }
                self.workspaces.push(name.clone());
                user.workspaces.push(name.clone());
                self.put_user(user);
                ("workspace add", name)
            }
            TeamChange::Join { workspace, person } => {
                caller.must_manage()?;
                let workspace = checked_name(&workspace)?;
                let mut user = self.named(caller, person)?;
                if !self.workspaces.contains(&workspace) {
                    return Err(missing("workspace", &workspace));
                }
                let done = format!("{} to {workspace}", user.name);
                if !user.workspaces.contains(&workspace) {
                    user.workspaces.push(workspace);
                }
                self.put_user(user);
                ("workspace join", done)
            }
            TeamChange::Leave { workspace, person } => {
                let mut user = self.in_charge_of(caller, person)?;
                let workspace = self.member(&user.name, Some(&workspace))?.workspace;
                user.workspaces.retain(|one| *one != workspace);
                let done = format!("{} from {workspace}", user.name);
                self.put_user(user);
                ("workspace leave", done)
            }
            TeamChange::Use { workspace } => {
                let workspace = self.member(&caller.person, Some(&workspace))?.workspace;
                let mut user = self.named(caller, None)?;
                user.workspaces.sort_by_key(|one| *one != workspace);
                self.put_user(user);
                ("workspace use", workspace)
            }
            TeamChange::RevokeToken { id } => {
                let known = self
                    .as_seen_by(caller)
                    .tokens
                    .into_iter()
                    .find(|token| token.id == id.to_lowercase());
                let token = known.ok_or_else(|| missing("token", &id))?;
                self.in_charge_of(caller, Some(token.person.clone()))?;
                self.tokens.retain(|other| other.id != token.id);
                ("token revoke", format!("{} of {}", token.id, token.person))
            }
        };
        self.within_limits().map(|()| done)
    }
}
