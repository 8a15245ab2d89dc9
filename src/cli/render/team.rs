//! The team and the identity's patches as text.

use jiff::tz::TimeZone;
use serde::Serialize;

use super::table;
use crate::access::{KnownAgent, Token, User};
use crate::memory::{Patch, Signature, minute_of};
use crate::text::display::one_line;

#[derive(Serialize)]
pub struct Workspace<'a> {
    pub name: &'a str,
    pub current: bool,
    pub members: Vec<&'a str>,
}

fn headed<const COLUMNS: usize>(
    heading: [&str; COLUMNS],
    rows: impl Iterator<Item = [String; COLUMNS]>,
) -> String {
    table([heading.map(String::from)].into_iter().chain(rows))
}

pub fn users(users: &[User]) -> String {
    let row = |user: &User| {
        [
            user.name.clone(),
            user.role.to_string(),
            user.department.clone().unwrap_or_default(),
            user.workspaces.join(", "),
        ]
    };
    headed(
        ["user", "role", "department", "workspaces"],
        users.iter().map(row),
    )
}

pub fn agents(agents: &[KnownAgent]) -> String {
    let row = |agent: &KnownAgent| {
        let KnownAgent {
            name,
            person,
            workspace,
            department,
            scope,
            public,
        } = agent.clone();
        let scope = scope.map_or("", |scope| scope.name());
        let audience = if public { "shared" } else { "private" };
        [
            name,
            person,
            workspace,
            audience.into(),
            department.unwrap_or_default(),
            scope.into(),
        ]
    };
    headed(
        [
            "agent",
            "acts for",
            "workspace",
            "audience",
            "department",
            "writes in",
        ],
        agents.iter().map(row),
    )
}

pub fn workspaces(workspaces: &[Workspace]) -> String {
    let row = |Workspace {
                   name,
                   current,
                   members,
               }: &Workspace| {
        [
            format!("{name}{}", if *current { " (current)" } else { "" }),
            members.join(", "),
        ]
    };
    headed(["workspace", "members"], workspaces.iter().map(row))
}

pub fn tokens(tokens: &[Token], zone: &TimeZone) -> String {
    let row = |token: &Token| {
        let Token {
            id,
            person,
            agent,
            created_by,
            created_at,
            invitation,
            ..
        } = token.clone();
        [
            if invitation {
                format!("{id} (invitation)")
            } else {
                id
            },
            person,
            agent.unwrap_or_default(),
            created_by,
            minute_of(created_at, zone),
        ]
    };
    headed(
        ["token", "user", "agent", "made by", "made"],
        tokens.iter().map(row),
    )
}

pub fn patches(patches: &[Patch], zone: &TimeZone) -> String {
    table(patches.iter().flat_map(|patch| {
        let signed = |what: &str,
                      Signature {
                          person, at, reason, ..
                      }: &Signature| {
            [
                String::new(),
                format!(
                    "{what} by {person}, {}: {}",
                    minute_of(*at, zone),
                    one_line(reason)
                ),
            ]
        };
        let agent = patch
            .agent
            .as_ref()
            .map(|agent| format!("  (for {agent})"))
            .unwrap_or_default();
        let lines = [
            [patch.number.to_string(), one_line(&patch.text) + &agent],
            signed("added", &patch.added),
        ];
        lines.into_iter().chain(
            patch
                .reverted
                .as_ref()
                .map(|reverted| signed("reverted", reverted)),
        )
    }))
}
