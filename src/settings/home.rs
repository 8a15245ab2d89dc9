//! Where Dormouse keeps its files.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use crate::error::{Doing, Result};
use crate::memory::{Patch, checked_name};

#[derive(Clone, Debug)]
pub struct Home {
    pub config: PathBuf,
    pub data: PathBuf,
}

/// None if the folder cannot be read.
pub fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

impl Home {
    /// One directory for everything, or else the XDG ones.
    pub fn locate(chosen: Option<&Path>) -> Result<Self> {
        if let Some(folder) = chosen.filter(|folder| !folder.as_os_str().is_empty()) {
            let folder = std::path::absolute(folder)?;
            return Ok(Self { config: folder.clone(), data: folder });
        }
        let xdg = |variable, usual| Self::xdg(variable, usual).join("dormouse");
        Ok(Self { config: xdg("XDG_CONFIG_HOME", ".config"), data: xdg("XDG_DATA_HOME", ".local/share") })
    }

    pub fn xdg(variable: &str, usual: &str) -> PathBuf {
        let set = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
        set.unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(usual))
    }

    /// The one directory, if the user named one.
    pub fn chosen(&self) -> Option<&Path> {
        (self.config == self.data).then_some(&self.data)
    }

    /// Makes the folder if need be, for its user alone.
    pub fn create(folder: &Path) -> Result<()> {
        let made = DirBuilder::new().recursive(true).mode(0o700).create(folder);
        made.doing(format!("create {}", folder.display()))
            .map_err(|error| error.hint("choose another place with --home"))
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub fn jobs_folder(&self) -> PathBuf {
        self.config.join("jobs")
    }

    /// The agent's name must have been checked.
    pub fn identity_file(&self, agent: Option<&str>) -> PathBuf {
        agent.map_or(self.config.clone(), |agent| self.config.join("agents").join(agent)).join("IDENTITY.md")
    }

    /// The personality and rules that every briefing starts with: the organisation's, then the agent's own.
    pub fn identity(&self, agent: Option<&str>) -> Result<String> {
        let own = agent.and_then(|agent| checked_name(agent).ok()).map(|agent| self.identity_file(Some(&agent)));
        let mut identity = String::new();
        for file in [self.identity_file(None)].into_iter().chain(own) {
            let text = super::read_text(&file)?;
            identity.extend(text.trim().lines().flat_map(|line| [Patch::unmarked(line), "\n"]));
        }
        Ok(identity)
    }

    pub fn store_file(&self) -> PathBuf {
        self.data.join("dormouse.duckdb")
    }

    pub fn index_folder(&self) -> PathBuf {
        self.data.join("index")
    }

    pub fn backups_folder(&self) -> PathBuf {
        self.data.join("backups")
    }

    pub fn backup_number(backup: &Path) -> Option<u64> {
        backup
            .file_name()?
            .to_str()?
            .strip_suffix(".duckdb")?
            .split_once("-of-")?
            .0
            .strip_prefix("backup-")?
            .parse()
            .ok()
    }

    /// Oldest first.
    pub fn backups(&self) -> Vec<PathBuf> {
        let mut paths: Vec<_> =
            files_in(&self.backups_folder()).filter(|path| Self::backup_number(path).is_some()).collect();
        paths.sort_by_key(|path| Self::backup_number(path));
        paths
    }

    /// The backups, and the copies that restoring and upgrading leave.
    pub fn copies_of_store(&self) -> Vec<PathBuf> {
        let is_copy = |name: &str| {
            name.ends_with(".duckdb")
                && ["before-restore-", "dormouse.format-"].iter().any(|start| name.starts_with(start))
        };
        let left =
            files_in(&self.data).filter(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_copy));
        left.chain(self.backups()).collect()
    }

    pub fn ledger_file(&self) -> PathBuf {
        self.data.join("kept-out.jsonl")
    }

    /// Beside the data rather than in XDG_RUNTIME_DIR, which cron does not set.
    pub fn socket(&self) -> PathBuf {
        self.data.join("dormouse.sock")
    }
}
