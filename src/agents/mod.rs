//! The agents that Dormouse works with, a file for each: where it keeps things, what `connect` adds
//! to its settings, and how its transcripts read.

mod claude_code;
mod codex;
mod connection;
mod hook;
mod openclaw;
mod settings_files;

use std::path::{Path, PathBuf};

pub use self::connection::Connection;
use self::connection::{Commands, Setting};
pub use self::hook::briefing_for_hook;
use crate::error::Result;
use crate::files::import;
use crate::files::import::json::Json;
use crate::files::import::records::Transcript;

/// In the order in which they are asked whether a record is theirs.
pub const ALL: [&Product; 3] = [&codex::PRODUCT, &claude_code::PRODUCT, &openclaw::PRODUCT];

pub struct Product {
    pub name: &'static str,
    /// Its folder below the user's home, and the variable that moves that.
    folder: &'static str,
    folder_variable: &'static str,
    /// Below its folder.
    transcripts: &'static str,
    /// Below its folder, for an agent without hooks: where the briefing is kept as Markdown.
    workspace: Option<&'static str>,
    settings: fn(&Product, &Commands) -> Result<Vec<Setting>>,
    /// What the person must do once it is connected.
    pub next_step: &'static str,
    /// Whether a file is one of its own notes, though it may have been copied out of its folder.
    is_own_note: fn(&Path) -> bool,
    /// Whether a record is from one of its transcripts.
    pub claims: fn(&Json) -> bool,
    pub read: fn(&Json, &mut Transcript) -> import::Result,
}

impl Product {
    fn moved_folder(&self) -> Option<PathBuf> {
        std::env::var_os(self.folder_variable)
            .filter(|folder| !folder.is_empty())
            .map(PathBuf::from)
    }

    fn own_folder(&self) -> PathBuf {
        self.moved_folder()
            .unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(self.folder))
    }
}

/// Whether an agent wrote this file for itself, so that it holds guesses and not the person's word.
pub fn keeps_notes_at(file: &Path) -> bool {
    // Agents that are not connected keep notes too.
    const OTHER_FOLDERS: [&str; 5] = [".gemini", ".cursor", "opencode", ".hermes", "clawd"];
    // People do not write their notes in the hidden folders of their home, and programs do.
    let in_home = std::env::home_dir().and_then(|home| file.strip_prefix(home).ok());
    if in_home.is_some_and(|path| path.to_string_lossy().starts_with('.')) {
        return true;
    }
    let folders = || ALL.iter().map(|agent| agent.folder).chain(OTHER_FOLDERS);
    file.iter()
        .any(|part| folders().any(|folder| part == folder))
        || ALL
            .iter()
            .any(|agent| file.starts_with(agent.own_folder()) || (agent.is_own_note)(file))
}
