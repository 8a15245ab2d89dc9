//! Where Dormouse keeps its files.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use jiff::civil::Date;

use crate::access::checked_name;
use crate::error::{Doing, Error, Result};
use crate::memory::Patch;

#[derive(Clone, Debug)]
pub struct Home {
    pub config: PathBuf,
    pub data: PathBuf,
}

/// None if the folder cannot be read.
pub fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

impl Home {
    /// One directory for everything, or else the XDG ones.
    pub fn locate(chosen: Option<&Path>) -> Result<Self> {
        if let Some(folder) = chosen.filter(|folder| !folder.as_os_str().is_empty()) {
            let folder = std::path::absolute(folder)?;
            return Ok(Self {
                config: folder.clone(),
                data: folder,
            });
        }
        let xdg = |variable, usual| Self::xdg(variable, usual).join("dormouse");
        Ok(Self {
            config: xdg("XDG_CONFIG_HOME", ".config"),
            data: xdg("XDG_DATA_HOME", ".local/share"),
        })
    }

    pub fn xdg(variable: &str, usual: &str) -> PathBuf {
        let set = std::env::var_os(variable)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute());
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
        agent
            .map_or(self.config.clone(), |agent| {
                self.config.join("agents").join(agent)
            })
            .join("IDENTITY.md")
    }

    /// The personality and rules that every briefing starts with: the organisation's, then the
    /// agent's own.
    pub fn identity(&self, agent: Option<&str>) -> Result<String> {
        let own = agent
            .and_then(|agent| checked_name(agent).ok())
            .map(|agent| self.identity_file(Some(&agent)));
        let mut identity = String::new();
        for file in [self.identity_file(None)].into_iter().chain(own) {
            let text = super::read_text(&file)?;
            identity.extend(
                text.trim()
                    .lines()
                    .flat_map(|line| [Patch::unmarked(line), "\n"]),
            );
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
        let mut paths: Vec<_> = files_in(&self.backups_folder())
            .filter(|path| Self::backup_number(path).is_some())
            .collect();
        paths.sort_by_key(|path| Self::backup_number(path));
        paths
    }

    pub fn backup_day(backup: &Path) -> Option<Date> {
        backup
            .file_stem()?
            .to_str()?
            .split_once("-of-")?
            .1
            .parse()
            .ok()
    }

    /// Oldest first.
    fn stores_named(&self, start: &str) -> Vec<PathBuf> {
        let is_store = |name: &str| name.starts_with(start) && name.ends_with(".duckdb");
        let is_wanted = |path: &PathBuf| {
            path.file_name()
                .and_then(|name| name.to_str())
                .is_some_and(is_store)
        };
        let mut paths: Vec<_> = files_in(&self.data).filter(is_wanted).collect();
        paths.sort();
        paths
    }

    /// The stores that restores have replaced, oldest first.
    pub fn replaced_stores(&self) -> Vec<PathBuf> {
        self.stores_named("before-restore-")
    }

    /// The copies that restoring and upgrading leave.
    pub fn set_aside_stores(&self) -> Vec<PathBuf> {
        [
            self.stores_named("dormouse.format-"),
            self.replaced_stores(),
        ]
        .concat()
    }

    /// If the backups' folder cannot be read, as on a disk that is not mounted, it stands for them.
    pub fn copies_of_store(&self) -> Vec<PathBuf> {
        let mut copies = [self.set_aside_stores(), self.backups()].concat();
        let folder = self.backups_folder();
        if folder.symlink_metadata().is_ok() && folder.read_dir().is_err() {
            copies.push(folder);
        }
        copies
    }

    /// An empty store must not take the place of one that has gone missing, or its backups would
    /// push out the real ones.
    pub fn check_store_is_not_lost(&self) -> Result<()> {
        let store = self.store_file();
        if store.exists() {
            return Ok(());
        }
        let missing = format!("the store {} is missing", store.display());
        if store.is_symlink() {
            return Err(Error::failed(format!("{missing}: its link leads nowhere"))
                .hint("mount its disk, or run `dormouse backup restore`"));
        }
        match self.copies_of_store().last() {
            Some(copy) => Err(Error::failed(format!("{missing}, though this home has been used")).hint(format!(
                "put it back, or run `dormouse backup restore {}`; to start afresh, move the backups and other .duckdb files out of {}",
                copy.display(),
                self.data.display()
            ))),
            None => Ok(()),
        }
    }

    pub fn ledger_file(&self) -> PathBuf {
        self.data.join("kept-out.jsonl")
    }

    /// Beside the data rather than in XDG_RUNTIME_DIR, which cron does not set.
    pub fn socket(&self) -> PathBuf {
        self.data.join("dormouse.sock")
    }
}
