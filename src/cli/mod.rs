//! The command line: turns arguments into requests, and replies into text or JSON.

mod agents;
mod args;
mod backup;
mod demo;
mod identity;
mod ingest;
mod items;
mod jobs;
mod output;
mod removing;
mod render;
mod review;
mod team;
mod team_args;
mod unit;
mod upkeep;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use tracing_subscriber::EnvFilter;

use self::args::{Arguments, Command};
use self::output::{Format, Output};
use self::team_args::TeamCommand;
use crate::client::{Access, Client};
use crate::engine::Clock;
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{ItemId, Layer};
use crate::models::{Models, Precision};
use crate::plan::Verb;
use crate::settings::{Home, Settings};

/// What every command works with.
struct Cli {
    client: Client,
    models: Arc<Models>,
    clock: Clock,
    out: Output,
    zone: jiff::tz::TimeZone,
}

pub fn main() -> ExitCode {
    // Everything that Dormouse and DuckDB create is for this user alone.
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077));
    // A write past a limit on file size is then an error like a full disk's, and not the end of the
    // process.
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") {
                Output::new(Format::Json)
                    .json_error(&Error::usage(error.render().to_string().trim()));
            }
            error.exit()
        }
    };
    let format = if arguments.json {
        Format::Json
    } else if arguments.quiet {
        Format::Quiet
    } else {
        Format::Text
    };
    let out = Output::new(format);
    match run(arguments, out.clone()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            out.error(&error);
            ExitCode::from(if error.kind == ErrorKind::Usage { 2 } else { 1 })
        }
    }
}

/// `DORMOUSE_LOG` takes a level or a filter, and `DORMOUSE_LOG_FORMAT=json` gives one object a
/// line.
fn start_logging(default_level: &str) {
    let filter = EnvFilter::try_from_env("DORMOUSE_LOG")
        .unwrap_or_else(|_| EnvFilter::new(format!("dormouse={default_level}")));
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_target(false)
        .with_ansi(false);
    if std::env::var("DORMOUSE_LOG_FORMAT").is_ok_and(|format| format.eq_ignore_ascii_case("json"))
    {
        logs.json().init();
    } else if std::env::var_os("JOURNAL_STREAM").is_some() {
        logs.without_time().init();
    } else {
        logs.init();
    }
}

fn run(
    Arguments {
        home,
        workspace,
        command,
        ..
    }: Arguments,
    out: Output,
) -> Result<()> {
    let command = command.unwrap_or(Command::Console);
    match command {
        Command::Daemon { .. } | Command::Ingest { follow: true, .. } => start_logging("info"),
        Command::Console => {}
        _ => start_logging("warn"),
    }
    let home = Home::locate(home.as_deref().map(Path::new))?;
    let clock = Clock::from_environment()?;
    let models = Arc::new(Models::new(output::download_bar(), Precision::fastest()));
    // These work on the home itself, or mend the sign-in.
    let is_local = matches!(
        command,
        Command::Daemon { .. }
            | Command::Demo
            | Command::Service { .. }
            | Command::Team(TeamCommand::Login { .. } | TeamCommand::Logout)
    );
    let access = if is_local {
        Access::default()
    } else {
        Access::of(&home, workspace)?
    };
    let client = Client::new(home.clone(), models.clone(), clock).with(access)?;
    let client = client.after_withdrawal(crate::files::export::refresh_after_withdrawal);
    // These must work while the config is wrong.
    let zone = if matches!(
        command,
        Command::Doctor { .. } | Command::Completions { .. } | Command::Man
    ) {
        jiff::tz::TimeZone::UTC
    } else {
        Settings::load(&home)?.zone
    };
    let cli = Cli {
        client,
        models,
        clock,
        out,
        zone,
    };
    match command {
        Command::Remember(new) => cli.remember(new, Layer::LongTerm),
        Command::Note(new) => cli.remember(new, Layer::Note),
        Command::Ingest {
            paths,
            me,
            project,
            follow: true,
            ..
        } => cli.follow(&paths, &me, project),
        Command::Ingest {
            paths,
            me,
            project,
            dry_run,
            ..
        } => cli.ingest(&paths, &me, project, dry_run),
        Command::Run { jobs, dry_run } => cli.run_jobs(jobs, dry_run),
        Command::Review { command } => cli.review(command),
        Command::List(filters) => cli.list(filters.into()),
        Command::Recall {
            query,
            limit,
            history: true,
            ..
        } => cli.history(query.join(" "), limit),
        Command::Recall {
            query,
            limit,
            archived,
            filters,
            ..
        } => cli.recall(query.join(" "), filters.into(), limit, archived),
        Command::Context {
            query,
            budget,
            conversation,
            project,
        } => cli.context(&query, budget, conversation, project),
        Command::Show { id } => cli.show(&id),
        Command::Edit {
            id,
            text,
            details,
            project,
            if_version,
        } => cli.edit(
            &id,
            crate::memory::Edit {
                text,
                ..details.into()
            },
            project,
            if_version,
        ),
        Command::Pin(chosen) => cli.apply(Verb::Pin, ids(&chosen.ids)?),
        Command::Unpin(chosen) => cli.apply(Verb::Unpin, ids(&chosen.ids)?),
        Command::Archive(chosen) => cli.apply(Verb::Archive, ids(&chosen.ids)?),
        Command::Restore(chosen) => cli.apply(Verb::Restore, ids(&chosen.ids)?),
        Command::Forget {
            about: Some(topic),
            yes,
            ..
        } => cli.forget_about(topic, yes),
        Command::Forget { ids: chosen, .. } => cli.apply(Verb::Forget, ids(&chosen)?),
        Command::Journal { day } => cli.journal(day),
        Command::Conversations { command } => cli.conversations(command),
        Command::Learnings => cli.learnings(),
        Command::Log { operation, limit } => cli.log(operation, limit),
        Command::Undo { operation } => cli.undo(operation),
        Command::Jobs { command } => cli.jobs(command),
        Command::Status { check } => cli.status(check),
        Command::Source { command } => cli.source(command),
        Command::Export(export) => cli.export(export),
        Command::Connect {
            agent,
            audience,
            write,
        } => cli.connect(agent, audience, write),
        Command::Mcp { agent, audience } => crate::mcp::run(cli.client, agent, audience),
        Command::Hook { agent, audience } => cli.hook(agent, audience),
        Command::Backup { command } => cli.backup(command),
        Command::Daemon { listen } => {
            crate::daemon::run(&home, cli.models, clock, listen)?;
            cli.out
                .show(&serde_json::json!({ "stopped": true }), String::new)
        }
        Command::Console => crate::console::run(home, clock, cli.client.access.clone()),
        Command::Team(command) => cli.team(command),
        Command::Demo => cli.demo(),
        Command::Purge { chosen, yes } => cli.purge_items(ids(&chosen.ids)?, yes),
        Command::Service { command } => cli.service(command),
        Command::Doctor { download } => {
            upkeep::doctor(&cli.client, &cli.models, download, &cli.out)
        }
        Command::Completions { shell } => upkeep::completions(shell, &cli.out),
        Command::Man => upkeep::man(&cli.out),
    }
}

fn ids(texts: &[String]) -> Result<Vec<ItemId>> {
    texts.iter().map(|text| ItemId::typed(text)).collect()
}
