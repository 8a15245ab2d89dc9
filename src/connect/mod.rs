//! Connects an agent: its MCP entry, its hooks, and the folder of its transcripts.

mod edits;
mod hook;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub use self::hook::briefing_for_hook;
use crate::client::export::{self, Audience, Target};
use crate::client::sources;
use crate::error::{Doing, Result};
use crate::settings::{Home, read_text, write_atomically};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Product {
    ClaudeCode,
    Codex,
    Openclaw,
}

/// One of the agent's files, and what goes into it.
#[derive(Serialize)]
pub struct Setting {
    pub file: PathBuf,
    pub purpose: &'static str,
    /// What is added, as it would stand in an empty file.
    pub text: String,
    /// The whole file afterwards.
    #[serde(skip)]
    merged: Result<String>,
}

#[derive(Serialize)]
pub struct Connection {
    pub agent: &'static str,
    pub audience: Audience,
    pub settings: Vec<Setting>,
    pub transcripts: PathBuf,
    /// Where the briefing is kept as Markdown, for an agent without hooks.
    pub workspace: Option<PathBuf>,
    pub written: bool,
}

impl Setting {
    fn new(file: PathBuf, purpose: &'static str, edit: impl Fn(&str) -> Result<String>) -> Result<Self> {
        let merged = read_text(&file).and_then(|text| edit(&text)).doing(format!("update {}", file.display()));
        let merged = merged.map_err(|error| error.hint("nothing was written; mend the file, or add the entry by hand"));
        Ok(Self { text: edit("")?, file, purpose, merged })
    }
}

impl Connection {
    /// `chosen_home` is passed on to the commands, if the user named one.
    pub fn plan(product: Product, audience: Option<Audience>, chosen_home: Option<&Path>) -> Result<Self> {
        let (agent, variable, usual) = match product {
            Product::ClaudeCode => ("claude-code", "CLAUDE_CONFIG_DIR", ".claude"),
            Product::Codex => ("codex", "CODEX_HOME", ".codex"),
            Product::Openclaw => ("openclaw", "OPENCLAW_STATE_DIR", ".openclaw"),
        };
        let (user_home, audience) =
            (std::env::home_dir().unwrap_or_default(), audience.unwrap_or(Audience::usual_for(agent)));
        let moved = std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = moved.clone().unwrap_or(user_home.join(usual));
        let program = std::env::current_exe()?.to_string_lossy().into_owned();
        let command = |verb: &str| -> Vec<String> {
            let home = chosen_home.into_iter().flat_map(|home| ["--home".into(), home.to_string_lossy().into_owned()]);
            [&program, verb, "--agent", agent, "--audience", audience.name()]
                .map(String::from)
                .into_iter()
                .chain(home)
                .collect()
        };
        const SERVER: &str = "the MCP server";
        let server = |file, parents: &[&str]| {
            Setting::new(file, SERVER, |text| edits::json_server(text, parents, &command("mcp")))
        };
        let hooks =
            |name| Setting::new(folder.join(name), "the hooks", |text| edits::json_hooks(text, &command("hook")));
        let (settings, transcripts, workspace) = match product {
            Product::ClaudeCode => {
                let state = moved.unwrap_or(user_home).join(".claude.json");
                (vec![server(state, &["mcpServers"])?, hooks("settings.json")?], "projects", None)
            }
            Product::Codex => {
                let server =
                    Setting::new(folder.join("config.toml"), SERVER, |text| edits::toml_server(text, &command("mcp")))?;
                (vec![server, hooks("hooks.json")?], "sessions", None)
            }
            Product::Openclaw => (
                vec![server(folder.join("openclaw.json"), &["mcp", "servers"])?],
                "agents/main/sessions",
                Some(folder.join("workspace")),
            ),
        };
        Ok(Self { agent, audience, settings, transcripts: folder.join(transcripts), workspace, written: false })
    }

    /// Writes nothing unless every file can be updated.
    pub fn write(&mut self, home: &Home) -> Result<()> {
        let merged = self.settings.iter().map(|setting| setting.merged.clone()).collect::<Result<Vec<_>>>()?;
        Home::create(&self.transcripts)?;
        for (Setting { file, .. }, text) in self.settings.iter().zip(merged) {
            write_atomically(file, text)?;
        }
        sources::add(home, &self.transcripts)?;
        if let Some(folder) = self.workspace.clone() {
            export::keep(home, Target { folder, audience: Some(self.audience) })?;
        }
        self.written = true;
        Ok(())
    }
}
