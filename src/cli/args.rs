//! The command line, as clap declares it.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use super::team_args::TeamCommand;
use crate::access::Audience;
use crate::agents::{self, Product};
use crate::files::repository;
use crate::memory::{Edit, Filter, Kind, Layer, Scope, Status};
use crate::recall::BriefingFor;
use crate::service::Selection;

/// Keeps AI agents' memory good: takes in conversations by day, reflects on them at night, and asks
/// you in the morning.
#[derive(Parser)]
#[command(
    version,
    after_help = "Without a command, the console opens. To see it all work, try `dormouse demo`."
)]
pub struct Arguments {
    /// Keep config, data and socket in this directory
    #[arg(
        long,
        global = true,
        env = "DORMOUSE_HOME",
        value_name = "DIR",
        help_heading = "Global options"
    )]
    pub home: Option<std::ffi::OsString>,
    /// Print exactly one JSON value
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    /// Print nothing on success
    #[arg(long, short, global = true, help_heading = "Global options")]
    pub quiet: bool,
    /// Teams: work in this workspace, and not your current one
    #[arg(
        long,
        global = true,
        env = "DORMOUSE_WORKSPACE",
        value_name = "NAME",
        help_heading = "Global options",
        hide_short_help = true
    )]
    pub workspace: Option<String>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Save a long-term memory
    Remember(New),
    /// Add a note to today's journal
    Note(New),
    /// Take in transcripts, chat exports and Markdown
    Ingest {
        /// Files, folders or archives; - is standard input
        #[arg(required_unless_present = "follow", value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Your name in a chat among several people
        #[arg(long, value_name = "NAME")]
        me: Vec<String>,
        /// The project of all that is taken in, by its name or its folder
        #[arg(long, value_parser = project)]
        project: Option<String>,
        /// Keep running, and take in what changes; without a path, in what `source` lists
        #[arg(long, conflicts_with = "dry_run")]
        follow: bool,
        /// Say what would be taken in, and store nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Run the whole night, or some of its jobs
    Run {
        /// reflect, promote, expire, compress or backup
        #[arg(value_name = "JOB")]
        jobs: Vec<String>,
        /// Say what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Decide what waits for your yes
    Review {
        #[command(subcommand)]
        command: Option<Review>,
    },
    /// List items, most recently said first
    List(Filters),
    /// Search by meaning and by keyword
    Recall {
        #[arg(required = true)]
        query: Vec<String>,
        /// The most results
        #[arg(long, default_value_t = 10, value_name = "N")]
        limit: usize,
        /// Search archived items too
        #[arg(long)]
        archived: bool,
        /// Search past conversations instead
        #[arg(long, conflicts_with_all = ["archived", "Filters"])]
        history: bool,
        #[command(flatten)]
        filters: Filters,
    },
    /// Print the briefing for an agent
    Context {
        query: Vec<String>,
        /// The most that the briefing may take
        #[arg(long, default_value_t = BriefingFor::USUAL_BUDGET, value_name = "TOKENS")]
        budget: usize,
        /// Add a summary of this conversation
        #[arg(long, value_name = "ID")]
        conversation: Option<String>,
        /// Leave out other projects' items
        #[arg(long, value_parser = project)]
        project: Option<String>,
    },
    /// Explain an item: its sources, signals and history
    Show { id: String },
    /// Change an item
    #[command(group = clap::ArgGroup::new("changes").required(true).multiple(true).args(["text", "title", "tag", "kind", "importance", "expires", "project"]))]
    Edit {
        id: String,
        /// The new text
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
        #[command(flatten)]
        details: Details,
        /// The repository that it is about, by its name or its folder; an empty one means
        /// everywhere
        #[arg(long, value_parser = project)]
        project: Option<String>,
        /// Refuse if the item is at another version
        #[arg(long, value_name = "N")]
        if_version: Option<u32>,
    },
    /// Put items in every briefing, and keep them from being archived or expiring
    Pin(Ids),
    /// Take the pin off items
    Unpin(Ids),
    /// Put items away
    Archive(Ids),
    /// Make items active again; a digest's id restores its originals
    Restore(Ids),
    /// Hide items and their source messages; `undo` or `restore` brings them back
    Forget {
        #[arg(
            value_name = "ID",
            required_unless_present = "about",
            conflicts_with = "about"
        )]
        ids: Vec<String>,
        /// Forget the items and messages that match this, after showing it
        #[arg(long, value_name = "TOPIC")]
        about: Option<String>,
        /// Do not ask first
        #[arg(long)]
        yes: bool,
    },
    /// Erase items for good, with their source messages, from the store and its backups
    Purge {
        #[command(flatten)]
        chosen: Ids,
        /// Do not ask first
        #[arg(long)]
        yes: bool,
    },
    /// List, read, forget or erase conversations
    Conversations {
        #[command(subcommand)]
        command: Option<Conversations>,
    },
    /// Show the notes of a day, or of the latest days
    Journal {
        /// 2027-03-20, today or yesterday
        day: Option<String>,
    },
    /// List corrections, with what they corrected
    Learnings,
    /// List who changed what, or the changes of one operation
    Log {
        operation: Option<u64>,
        /// The most operations
        #[arg(long, default_value_t = 30, value_name = "N")]
        limit: usize,
    },
    /// Reverse your latest command or job run, or an operation from `log`
    Undo { operation: Option<u64> },
    /// Show each job's schedule and last run
    Jobs {
        #[command(subcommand)]
        command: Option<Jobs>,
    },
    /// Show what is stored, and whether the daemon and the jobs are well
    Status {
        /// Exit with 1 if a job is failing or overdue
        #[arg(long)]
        check: bool,
    },
    /// Follow files and folders, so that they are taken in as they change
    Source {
        #[command(subcommand)]
        command: Option<Source>,
    },
    /// Write Markdown into a folder, or everything as JSON Lines that `ingest` restores
    Export(Export),
    /// Print, or install, what connects an agent
    Connect {
        #[arg(value_parser = product())]
        agent: &'static Product,
        /// Who talks to it; shared for OpenClaw, else private
        #[arg(long)]
        audience: Option<Audience>,
        /// Install it, leaving the agent's other settings as they are
        #[arg(long)]
        write: bool,
    },
    /// Serve an agent over MCP on standard input and output
    Mcp {
        /// The agent's name; by default, the one that it gives
        #[arg(long)]
        agent: Option<String>,
        /// Who talks to it; shared for OpenClaw, else private
        #[arg(long)]
        audience: Option<Audience>,
    },
    /// Answer an agent's hook with a briefing; `connect` installs this
    Hook {
        /// The agent's name
        #[arg(long)]
        agent: String,
        /// Who can read what the agent is told
        #[arg(long)]
        audience: Option<Audience>,
    },
    /// List the backups, or go back to one
    Backup {
        #[command(subcommand)]
        command: Option<Backup>,
    },
    /// Run the jobs on schedule and serve clients, in the foreground
    Daemon {
        /// Also serve a team over HTTP: a port on loopback, or an address such as 127.0.0.1:7411
        #[arg(long, value_name = "ADDRESS")]
        listen: Option<String>,
    },
    /// Have systemd run the daemon
    Service {
        #[command(subcommand)]
        command: Service,
    },
    /// Check the config, models, store, schedule, index, socket and disk, and say how to mend what
    /// is wrong
    Doctor {
        /// First download the models that are missing
        #[arg(long)]
        download: bool,
    },
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
    /// Review candidates, browse memories and watch the jobs
    Console,
    /// Take three sample weeks through the nights, in a scratch home
    Demo,
    #[command(flatten)]
    Team(TeamCommand),
}

#[derive(Subcommand)]
pub enum Review {
    /// List what waits, most valuable first
    List {
        /// List it all, and not only the day's share
        #[arg(long)]
        all: bool,
    },
    /// Say yes
    Accept {
        #[command(flatten)]
        chosen: Chosen,
        /// Let what it would replace stand too
        #[arg(long)]
        keep_both: bool,
    },
    /// Say no; it is not proposed again
    Reject(Chosen),
    /// Reword a candidate and accept it
    Edit {
        id: String,
        /// The text to accept instead
        #[arg(long, allow_hyphen_values = true)]
        text: String,
    },
}

#[derive(Subcommand)]
pub enum Conversations {
    /// List them, the latest first
    List {
        #[command(flatten)]
        within: Within,
        /// Also the forgotten ones, which can still be purged
        #[arg(long)]
        all: bool,
        /// The most conversations
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Print one
    Show { id: String },
    /// Hide their messages, with the candidates and notes made from them; `undo` brings them back
    Forget {
        #[command(flatten)]
        chosen: ChosenConversations,
    },
    /// Erase their messages for good, with the candidates and notes made from them
    Purge {
        #[command(flatten)]
        chosen: ChosenConversations,
    },
}

#[derive(Args, Default)]
pub struct Within {
    /// Only this project's messages
    #[arg(long, value_parser = project)]
    project: Option<String>,
    /// Only what was said within this span or since this day: 12h, 3d, 1w, 2mo, 2027-03-20
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Only what was said until this long ago, or until the end of this day
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
}

#[derive(Args)]
pub struct ChosenConversations {
    /// As the input named it, or a short id from `conversations list`
    #[arg(value_name = "ID", required_unless_present_any = ["project", "since", "until"])]
    pub ids: Vec<String>,
    #[command(flatten)]
    pub within: Within,
    /// Do not ask first
    #[arg(long)]
    pub yes: bool,
}

impl Within {
    pub fn selection(self, ids: Vec<String>) -> Selection {
        Selection {
            ids,
            project: self.project.map(repository::typed),
            since: self.since,
            until: self.until,
        }
    }
}

/// A mistyped folder must not become a project's name.
fn project(text: &str) -> Result<String, String> {
    let is_path = text.starts_with("./") || text.starts_with("../");
    if is_path && !std::path::Path::new(text).is_dir() {
        return Err("there is no such folder; name a repository's folder, or a project".into());
    }
    Ok(text.into())
}

fn product() -> impl TypedValueParser<Value = &'static Product> {
    let named = |name: String| {
        agents::ALL
            .into_iter()
            .find(|product| product.name == name)
            .ok_or("there is no such agent")
    };
    PossibleValuesParser::new(agents::ALL.map(|product| product.name)).try_map(named)
}

#[derive(Subcommand)]
pub enum Jobs {
    /// Keep the daemon from running a job
    Pause { job: String },
    /// Put a paused job back on its schedule
    Resume { job: String },
}

#[derive(Subcommand)]
pub enum Source {
    /// Start following a file or folder
    Add { path: PathBuf },
    /// Stop following it; what was taken in stays
    Remove { path: PathBuf },
    /// List what is followed
    List,
}

#[derive(Subcommand)]
pub enum Backup {
    /// List the backups, oldest first
    List,
    /// Put a backup in the store's place, and keep the present store beside it
    Restore {
        /// The latest, unless one is named
        file: Option<PathBuf>,
    },
}

#[derive(Subcommand)]
pub enum Service {
    /// Write the unit
    Install {
        #[command(flatten)]
        unit: Unit,
        /// The user that a system unit runs as
        #[arg(
            long,
            default_value = "dormouse",
            value_name = "USER",
            requires = "system"
        )]
        account: String,
        /// Only print it
        #[arg(long)]
        print: bool,
    },
    /// Remove the unit
    Uninstall(Unit),
}

#[derive(Args)]
pub struct Unit {
    /// A unit of the whole machine, and not your own
    #[arg(long)]
    pub system: bool,
    /// Where the unit is, if not in systemd's usual folder
    #[arg(long, value_name = "DIR")]
    pub folder: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum ExportFormat {
    Markdown,
    Jsonl,
}

#[derive(Args)]
pub struct Export {
    /// A folder for Markdown, or a .jsonl file; without one, JSON Lines go to standard output
    pub path: Option<PathBuf>,
    /// By default, what the path suggests
    #[arg(long)]
    pub format: Option<ExportFormat>,
    /// Who can read the folder; shared inside a git work tree, else private
    #[arg(long)]
    pub audience: Option<Audience>,
    /// Have each night keep the folder up to date
    #[arg(long)]
    pub keep: bool,
    /// Stop keeping it up to date
    #[arg(long, conflicts_with = "keep")]
    pub stop: bool,
}

#[derive(Args)]
pub struct Ids {
    #[arg(required = true, value_name = "ID")]
    pub ids: Vec<String>,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Chosen {
    #[arg(value_name = "ID")]
    pub ids: Vec<String>,
    /// Everything that waits
    #[arg(long)]
    pub all: bool,
}

#[derive(Args)]
pub struct New {
    #[arg(required = true)]
    pub text: Vec<String>,
    #[command(flatten)]
    pub details: Details,
    /// personal (the default), relationship, agent, department, workspace or organization
    #[arg(long)]
    pub scope: Option<Scope>,
    /// The agent that it is for, in the scopes relationship and agent
    #[arg(long)]
    pub agent: Option<String>,
    /// The repository that it is about, by its name or its folder
    #[arg(long, value_parser = project)]
    pub project: Option<String>,
    /// Put it in every briefing, and never archive it
    #[arg(long)]
    pub pin: bool,
}

#[derive(Args)]
pub struct Details {
    /// By default, the start of the text
    #[arg(long)]
    title: Option<String>,
    /// May be repeated
    #[arg(long)]
    tag: Option<Vec<String>>,
    /// preference, fact, correction, decision, procedure, policy, reminder or event
    #[arg(long)]
    kind: Option<Kind>,
    /// From 1 to 10; 9 and 10 are in every briefing
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=10))]
    importance: Option<u8>,
    /// 2027-03-20, "March 20", 2w or never; by default, what the text says
    #[arg(long, value_name = "WHEN")]
    expires: Option<String>,
}

#[derive(Args)]
pub struct Filters {
    /// Every status but forgotten
    #[arg(long, conflicts_with = "status")]
    all: bool,
    /// active (the default), pending, archived, superseded, rejected, lapsed or forgotten. A search
    /// never finds what you have not confirmed
    #[arg(long, value_delimiter = ',')]
    status: Vec<Status>,
    /// note or long_term
    #[arg(long)]
    layer: Option<Layer>,
    /// Only this kind
    #[arg(long)]
    kind: Option<Kind>,
    /// Only this scope
    #[arg(long)]
    scope: Option<Scope>,
    /// Only this project's
    #[arg(long, value_parser = project)]
    project: Option<String>,
    /// Only this agent's
    #[arg(long)]
    agent: Option<String>,
    /// Only what was said within this span or since this day: 12h, 3d, 1w, 2mo, 2027-03-20
    #[arg(long, value_name = "SPAN")]
    since: Option<String>,
    /// Only what was said until this long ago, or until the end of this day
    #[arg(long, value_name = "SPAN")]
    until: Option<String>,
}

impl From<Details> for Edit {
    fn from(
        Details {
            title,
            tag,
            kind,
            importance,
            expires,
        }: Details,
    ) -> Self {
        Self {
            title,
            text: None,
            tags: tag,
            kind,
            importance,
            expires,
        }
    }
}

impl From<Filters> for Filter {
    fn from(
        Filters {
            all,
            status,
            layer,
            kind,
            scope,
            project,
            agent,
            since,
            until,
        }: Filters,
    ) -> Self {
        let statuses = if all {
            Status::REMEMBERED.to_vec()
        } else {
            status
        };
        let project = project.map(repository::typed);
        Self {
            statuses,
            layer,
            kind,
            scope,
            project,
            or_everywhere: false,
            agent,
            since,
            until,
        }
    }
}
