//! The commands for teams, as clap declares them.

use clap::{Args, Subcommand};

use crate::access::Audience;
use crate::memory::{Rank, Scope};

#[derive(Subcommand)]
pub enum TeamCommand {
    /// Add the memories that every briefing starts with, and see their history
    Identity {
        #[command(subcommand)]
        command: Option<Identity>,
    },
    /// Teams: make a shared copy of an item
    Share {
        id: String,
        /// workspace, department, organization or agent
        #[arg(long, default_value = "workspace")]
        scope: Scope,
        /// The agent that it is for, in the scope agent
        #[arg(long)]
        agent: Option<String>,
    },
    /// Teams: manage people
    User {
        #[command(subcommand)]
        command: Option<User>,
    },
    /// Teams: manage the agents that act for people
    Agent {
        #[command(subcommand)]
        command: Option<Agent>,
    },
    /// Teams: manage workspaces, or change to another
    Workspace {
        #[command(subcommand)]
        command: Option<Workspace>,
    },
    /// Teams: manage the tokens with which people and agents sign in
    Token {
        #[command(subcommand)]
        command: Option<Token>,
    },
    /// Teams: use a server from now on; the token comes from DORMOUSE_TOKEN or standard input
    Login { url: String },
    /// Teams: go back to your own home
    Logout,
}

#[derive(Args)]
pub struct Whose {
    /// The person, if not you
    #[arg(long = "for", visible_alias = "user", value_name = "USER")]
    pub person: Option<String>,
}

#[derive(Subcommand)]
pub enum Identity {
    /// Print the identity
    Show {
        /// With this agent's own
        #[arg(long)]
        agent: Option<String>,
    },
    /// Add a memory as a numbered patch, which everyone can then read
    Promote {
        id: String,
        /// Why, for the log
        #[arg(long)]
        reason: String,
        /// Add it to this agent's identity, and not the organisation's
        #[arg(long)]
        agent: Option<String>,
    },
    /// List the patches
    History,
    /// Show what a patch changes; by default, the latest
    Diff { patch: Option<usize> },
    /// Take a patch out again
    Revert {
        patch: usize,
        /// Why, for the log
        #[arg(long, default_value = "reverted by hand")]
        reason: String,
    },
}

#[derive(Subcommand)]
pub enum User {
    /// List the people
    List,
    /// Add a person, who joins your current workspace
    Add {
        name: String,
        /// owner, admin, member or viewer
        #[arg(long, default_value = "member")]
        role: Rank,
        /// Its shared items rank higher for them
        #[arg(long)]
        department: Option<String>,
        /// It is someone who was removed, who gets their private memory back
        #[arg(long)]
        returning: bool,
    },
    /// Change a person's role or department
    #[command(group = clap::ArgGroup::new("changes").required(true).multiple(true).args(["role", "department"]))]
    Set {
        name: String,
        /// owner, admin, member or viewer
        #[arg(long)]
        role: Option<Rank>,
        /// An empty name means none
        #[arg(long)]
        department: Option<String>,
    },
    /// Remove a person, and revoke their tokens and their agents'
    Remove { name: String },
}

#[derive(Subcommand)]
pub enum Agent {
    /// List the agents
    List,
    /// Add an agent in your current workspace, or replace its settings
    Add {
        name: String,
        #[command(flatten)]
        whose: Whose,
        /// By default, its person's
        #[arg(long)]
        department: Option<String>,
        /// Where it writes unless it says otherwise
        #[arg(long)]
        scope: Option<Scope>,
        /// Who talks to it; by default as before, and at first shared for OpenClaw, else private
        #[arg(long)]
        audience: Option<Audience>,
    },
    /// Remove an agent, and revoke its tokens
    Remove {
        name: String,
        #[command(flatten)]
        whose: Whose,
    },
}

#[derive(Subcommand)]
pub enum Workspace {
    /// List the workspaces and their members
    List,
    /// Add a workspace, with you in it
    Add { name: String },
    /// Make a person, or yourself, a member
    Join { name: String, user: Option<String> },
    /// End a person's membership, or your own
    Leave { name: String, user: Option<String> },
    /// Make it your current workspace
    Use { name: String },
}

#[derive(Subcommand)]
pub enum Token {
    /// List the tokens, without their secrets
    List,
    /// Make a token for a person or an agent; it is shown only once
    Create {
        name: String,
        #[command(flatten)]
        whose: Whose,
        /// Revoke its holder's other tokens, and for a person those of their agents
        #[arg(long)]
        replace: bool,
    },
    /// Revoke a token at once
    Revoke { id: String },
}
