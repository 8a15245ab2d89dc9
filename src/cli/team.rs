//! The commands that manage a team, sign in to one, and share with it.

use super::team_args::{self as args, TeamCommand};
use super::{Cli, render};
use crate::access::{Audience, Team, TeamChange, checked_name};
use crate::client::{Access, Client};
use crate::error::{Error, Result};
use crate::memory::ItemId;
use crate::service::{Check, CreateToken, Manage, Roster, Share};

const NO_INVITATION: &str = "That token was no invitation. Unless you made it yourself, whoever gave it to you can \
    read your memory: ask for `dormouse token create NAME --replace` on the server.\n";

impl Cli {
    pub fn team(&self, command: TeamCommand) -> Result<()> {
        match command {
            TeamCommand::Identity { command } => self.identity(command),
            TeamCommand::Share { id, scope, agent } => {
                let copy = self.client.call(Share {
                    id: ItemId::typed(&id)?,
                    scope,
                    agent,
                })?;
                self.out.show(&copy, || render::saved(&copy, &self.zone))
            }
            TeamCommand::User { command } => self.user(command.unwrap_or(args::User::List)),
            TeamCommand::Agent { command } => self.agent(command.unwrap_or(args::Agent::List)),
            TeamCommand::Workspace { command } => {
                self.workspace(command.unwrap_or(args::Workspace::List))
            }
            TeamCommand::Token { command } => self.token(command.unwrap_or(args::Token::List)),
            TeamCommand::Login { url } => self.login(url),
            TeamCommand::Logout => {
                let file = Access::file(&self.client.home);
                if file.exists() {
                    std::fs::remove_file(&file)?;
                }
                self.out.show(&serde_json::json!({ "url": null }), || {
                    "Your own home is in use again.\n".into()
                })
            }
        }
    }

    fn roster(&self, change: Option<TeamChange>) -> Result<Team> {
        change.map_or_else(
            || self.client.call(Roster {}),
            |change| self.client.call(Manage { change }),
        )
    }

    fn user(&self, command: args::User) -> Result<()> {
        let (one, change) = match command {
            args::User::List => (None, None),
            args::User::Add {
                name,
                role,
                department,
                returning,
            } => (
                Some(name.clone()),
                Some(TeamChange::AddUser {
                    name,
                    role,
                    department,
                    returning,
                }),
            ),
            args::User::Set {
                name,
                role,
                department,
            } => (
                Some(name.clone()),
                Some(TeamChange::SetUser {
                    name,
                    role,
                    department,
                }),
            ),
            args::User::Remove { name } => (None, Some(TeamChange::RemoveUser { name })),
        };
        let team = self.roster(change)?;
        let Some(name) = one else {
            return self.out.show(&team.users, || render::users(&team.users));
        };
        let user = team.user(&checked_name(&name)?)?;
        let next = (!user.has_had_access)
            .then(|| format!("`dormouse token create {}` lets them sign in.\n", user.name));
        self.out.show(user, || {
            render::users(std::slice::from_ref(user)) + &next.unwrap_or_default()
        })
    }

    fn agent(&self, command: args::Agent) -> Result<()> {
        let change = match command {
            args::Agent::List => None,
            args::Agent::Add {
                name,
                whose,
                department,
                scope,
                audience,
            } => {
                let public = audience.map(|audience| audience == Audience::Shared);
                Some(TeamChange::AddAgent {
                    name,
                    person: whose.person,
                    department,
                    scope,
                    public,
                })
            }
            args::Agent::Remove { name, whose } => Some(TeamChange::RemoveAgent {
                name,
                person: whose.person,
            }),
        };
        let agents = self.roster(change)?.agents;
        self.out.show(&agents, || render::agents(&agents))
    }

    fn workspace(&self, command: args::Workspace) -> Result<()> {
        let team = self.roster(match command {
            args::Workspace::List => None,
            args::Workspace::Add { name } => Some(TeamChange::AddWorkspace { name }),
            args::Workspace::Join { name, user } => Some(TeamChange::Join {
                workspace: name,
                person: user,
            }),
            args::Workspace::Leave { name, user } => Some(TeamChange::Leave {
                workspace: name,
                person: user,
            }),
            args::Workspace::Use { name } => Some(TeamChange::Use { workspace: name }),
        })?;
        let you = self.client.call(Check {}).ok().map(|health| health.you);
        let workspaces = team.workspaces.iter().map(|name| render::Workspace {
            name,
            current: you
                .as_ref()
                .is_some_and(|you| you.as_ref().is_none_or(|you| you.workspace == *name)),
            members: team
                .users
                .iter()
                .filter(|user| user.workspaces.contains(name))
                .map(|user| user.name.as_str())
                .collect(),
        });
        let workspaces: Vec<_> = workspaces.collect();
        self.out
            .show(&workspaces, || render::workspaces(&workspaces))
    }

    fn token(&self, command: args::Token) -> Result<()> {
        let change = match command {
            args::Token::List => None,
            args::Token::Revoke { id } => Some(TeamChange::RevokeToken { id }),
            args::Token::Create {
                name,
                whose,
                replace,
            } => {
                let new = self.client.call(CreateToken {
                    name,
                    person: whose.person,
                    replace,
                })?;
                // The token stands alone on standard output, for `$(dormouse token create ana)`.
                return self.out.show(&new, || format!("{}\n", new.token));
            }
        };
        let tokens = self.roster(change)?.tokens;
        self.out
            .show(&tokens, || render::tokens(&tokens, &self.zone))
    }

    fn login(&self, url: String) -> Result<()> {
        let typed = || {
            if self.out.is_interactive() {
                eprint!("Token: ");
            }
            Ok::<_, Error>(
                std::io::stdin()
                    .lines()
                    .next()
                    .transpose()?
                    .map(|line| line.trim().to_owned()),
            )
        };
        let token = Access::from_environment()
            .token
            .map_or_else(typed, |token| Ok(Some(token)))?;
        let access = Access {
            url: Some(url.clone()),
            token: token.filter(|token| !token.is_empty()),
            workspace: None,
        };
        let client =
            Client::new(self.client.home.clone(), self.models.clone(), self.clock).with(access)?;
        let exchanged = client.sign_in()?;
        self.out.show(&serde_json::json!({ "url": url, "exchanged": exchanged }), || {
            let exchange = if exchanged {
                "The token that you were given is revoked, and a new one saved that only you have.\n"
            } else {
                NO_INVITATION
            };
            format!("Signed in to {url}. `dormouse logout` ends that.\n{exchange}")
        })
    }
}
