//! The team and the identity's patches. Both are small, so each is written whole.

use duckdb::{Connection, params};

use super::values::{Columns, texts, time};
use super::{Store, WritableStore, append, log};
use crate::access::{KnownAgent, Team, Token, User};
use crate::error::{Error, Result};
use crate::memory::{ItemId, Operation, Patch, Scope, Signature};

/// Rows are read in the order in which they were written.
const IN_ORDER: &str = "ORDER BY rowid";

fn signature(row: &mut Columns) -> Result<Option<Signature>> {
    let Some(person) = row.get()? else {
        return Ok(None);
    };
    Ok(Some(Signature {
        person,
        at: row.time()?,
        reason: row.get()?,
        operation: row.get()?,
    }))
}

impl Store {
    pub fn team(&self) -> Result<Team> {
        let users = self.rows(&format!("SELECT * FROM users {IN_ORDER}"), [], |row| {
            Ok(User {
                name: row.get()?,
                role: row.word()?,
                department: row.get()?,
                workspaces: row.texts()?,
                has_had_access: row.get()?,
                removed: row.get()?,
            })
        })?;
        if users.is_empty() {
            return Ok(Team::default());
        }
        let agents = self.rows(&format!("SELECT * FROM agents {IN_ORDER}"), [], |row| {
            Ok(KnownAgent {
                name: row.get()?,
                person: row.get()?,
                workspace: row.get()?,
                department: row.get()?,
                scope: row.optional_word()?,
                public: row.get()?,
            })
        })?;
        let tokens = self.rows(&format!("SELECT * FROM tokens {IN_ORDER}"), [], |row| {
            Ok(Token {
                id: row.get()?,
                hash: row.get()?,
                person: row.get()?,
                agent: row.get()?,
                created_by: row.get()?,
                created_at: row.time()?,
                invitation: row.get()?,
            })
        })?;
        let workspaces = self.rows(&format!("SELECT * FROM workspaces {IN_ORDER}"), [], |row| {
            row.get()
        })?;
        Ok(Team {
            users,
            agents,
            workspaces,
            tokens,
        })
    }

    pub fn patches(&self) -> Result<Vec<Patch>> {
        self.rows("SELECT * FROM patches ORDER BY number", [], |row| {
            Ok(Patch {
                number: row.get()?,
                agent: row.get()?,
                item: ItemId(row.get()?),
                text: row.get()?,
                added: signature(row)?.ok_or_else(|| Error::failed("a patch has no author"))?,
                reverted: signature(row)?,
            })
        })
    }
}

impl WritableStore {
    /// Runs `work` in one transaction with the operation that logs it, if there is one.
    fn write_logged(
        &self,
        operation: Option<&Operation>,
        work: impl FnOnce(&Connection) -> Result<()>,
    ) -> Result<()> {
        self.write(|connection| {
            if let Some(operation) = operation {
                log::record(connection, operation, true)?;
            }
            work(connection)
        })
    }

    pub fn set_team(&self, team: &Team, operation: Option<&Operation>) -> Result<()> {
        self.write_logged(operation, |connection| {
            connection.execute_batch(
                "DELETE FROM users; DELETE FROM agents; DELETE FROM tokens; DELETE FROM workspaces",
            )?;
            append(connection, "users", &team.users, |table, user| {
                let User {
                    name,
                    role,
                    department,
                    workspaces,
                    has_had_access,
                    removed,
                } = user;
                table.append_row(params![
                    name,
                    role.name(),
                    department,
                    texts(workspaces),
                    has_had_access,
                    removed
                ])
            })?;
            append(connection, "agents", &team.agents, |table, agent| {
                let KnownAgent {
                    name,
                    person,
                    workspace,
                    department,
                    scope,
                    public,
                } = agent;
                table.append_row(params![
                    name,
                    person,
                    workspace,
                    department,
                    scope.map(Scope::name),
                    public
                ])
            })?;
            append(connection, "tokens", &team.tokens, |table, token| {
                let Token {
                    id,
                    hash,
                    person,
                    agent,
                    created_by,
                    created_at,
                    invitation,
                } = token;
                table.append_row(params![
                    id,
                    hash,
                    person,
                    agent,
                    created_by,
                    time(*created_at),
                    invitation
                ])
            })?;
            append(connection, "workspaces", &team.workspaces, |table, name| {
                table.append_row([name])
            })
        })
    }

    pub fn set_patches(&self, patches: &[Patch], operation: Option<&Operation>) -> Result<()> {
        self.write_logged(operation, |connection| {
            connection.execute_batch("DELETE FROM patches")?;
            append(
                connection,
                "patches",
                patches,
                |table,
                 Patch {
                     number,
                     agent,
                     item,
                     text,
                     added,
                     reverted,
                 }| {
                    let reverted = reverted.as_ref();
                    table.append_row(params![
                        number,
                        agent,
                        item.0,
                        text,
                        added.person,
                        time(added.at),
                        added.reason,
                        added.operation,
                        reverted.map(|signature| &signature.person),
                        reverted.map(|signature| time(signature.at)),
                        reverted.map(|signature| &signature.reason),
                        reverted.map(|signature| signature.operation),
                    ])
                },
            )
        })
    }
}
