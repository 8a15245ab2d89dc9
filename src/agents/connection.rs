//! Connects an agent: its MCP entry, its hooks, and the folder of its transcripts.

use std::path::PathBuf;

use serde::Serialize;

use super::{Product, settings_files};
use crate::access::Audience;
use crate::client::Client;
use crate::error::{Doing, Error, Result};
use crate::files::export::{self, Target};
use crate::files::following;
use crate::settings::{Home, read_text, write_atomically};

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

/// The command lines with which an agent calls Dormouse.
pub struct Commands {
    server: Vec<String>,
    hook: Vec<String>,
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
    fn new(
        file: PathBuf,
        purpose: &'static str,
        edit: impl Fn(&str) -> Result<String>,
    ) -> Result<Self> {
        let merged = read_text(&file)
            .and_then(|text| edit(&text))
            .doing(format!("update {}", file.display()));
        let merged = merged.map_err(|error| {
            error.hint("nothing was written; mend the file, or add the entry by hand")
        });
        Ok(Self {
            text: edit("")?,
            file,
            purpose,
            merged,
        })
    }
}

impl Commands {
    /// `parents` are the keys under which the file lists its servers.
    pub fn server_in_json(&self, file: PathBuf, parents: &[&str]) -> Result<Setting> {
        Setting::new(file, "the MCP server", |text| {
            settings_files::json_server(text, parents, &self.server)
        })
    }

    pub fn server_in_toml(&self, file: PathBuf) -> Result<Setting> {
        Setting::new(file, "the MCP server", |text| {
            settings_files::toml_server(text, &self.server)
        })
    }

    pub fn hooks_in_json(&self, file: PathBuf) -> Result<Setting> {
        Setting::new(file, "the hooks", |text| {
            settings_files::json_hooks(text, &self.hook)
        })
    }
}

impl Connection {
    pub fn plan(product: &Product, audience: Option<Audience>, client: &Client) -> Result<Self> {
        if !client.access.is_saved_in(&client.home)? {
            return Err(Error::failed("an agent may not see DORMOUSE_URL and DORMOUSE_TOKEN, and would then use another store")
                .hint("run `dormouse login URL` first"));
        }
        let audience = audience.unwrap_or(Audience::usual_for(product.name));
        let program = std::env::current_exe()?.to_string_lossy().into_owned();
        let command = |verb: &str| {
            let mut words = [
                &program,
                verb,
                "--agent",
                product.name,
                "--audience",
                audience.name(),
            ]
            .map(String::from)
            .to_vec();
            if let Some(home) = client.home.chosen() {
                words.extend(["--home".into(), home.to_string_lossy().into_owned()]);
            }
            words
        };
        let folder = product.own_folder();
        Ok(Self {
            agent: product.name,
            audience,
            settings: (product.settings)(
                product,
                &Commands {
                    server: command("mcp"),
                    hook: command("hook"),
                },
            )?,
            transcripts: folder.join(product.transcripts),
            workspace: product.workspace.map(|workspace| folder.join(workspace)),
            written: false,
        })
    }

    /// Writes nothing unless every file can be updated.
    pub fn write(&mut self, client: &Client) -> Result<()> {
        let merged = self
            .settings
            .iter()
            .map(|setting| setting.merged.clone())
            .collect::<Result<Vec<_>>>()?;
        Home::create(&self.transcripts)?;
        for (Setting { file, .. }, text) in self.settings.iter().zip(merged) {
            write_atomically(file, text)?;
        }
        following::add(&client.home, &self.transcripts)?;
        if let Some(folder) = self.workspace.clone() {
            export::keep(
                &client.home,
                Target {
                    folder,
                    audience: Some(self.audience),
                },
            )?;
        }
        self.written = true;
        export::refresh(client)
    }
}
