//! The user's config and job files, laid over the built-in ones.

mod home;
mod ignore;
mod jobs;

use std::fs::File;
use std::io::Write;
use std::path::Path;

use jiff::tz::TimeZone;
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use self::home::{Home, files_in};
pub use self::ignore::Ignore;
pub use self::jobs::{Backup, Compress, Expire, Job, Promote, Reflect, Task};
use crate::error::{Doing, Error, Result};
use crate::memory::Policy;
use crate::models::manifest::Manifest;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConfigFile {
    review: String,
    review_batch: usize,
    time_zone: String,
    me: Vec<String>,
    ignore: Vec<String>,
    search_model: String,
    listen: String,
    hosts: Vec<String>,
    requests_a_minute: u32,
}

pub struct Settings {
    pub review: Policy,
    pub review_batch: usize,
    pub zone: TimeZone,
    pub me: Vec<String>,
    pub ignore: Ignore,
    /// The one that is wanted. `Engine::search_model` is the one in use.
    pub search_model: &'static Manifest,
    pub listen: Option<String>,
    pub hosts: Vec<String>,
    pub requests_a_minute: u32,
    /// In the order of a night.
    pub jobs: Vec<Job>,
}

impl Settings {
    pub fn load(home: &Home) -> Result<Self> {
        let path = home.config_file();
        let file: ConfigFile =
            overlaid(&path, &read_text(&path)?, include_str!("../../config.toml"))?;
        let search_model = Manifest::for_search(&file.search_model)?;
        let wrong_policy = |hint| {
            Error::failed(format!(
                "{}: `review` cannot be `{}`",
                path.display(),
                file.review
            ))
            .hint(hint)
        };
        Ok(Self {
            review: file.review.parse().map_err(wrong_policy)?,
            review_batch: file.review_batch.max(1),
            zone: zone(&file.time_zone)?,
            me: file.me,
            ignore: Ignore::new(&file.ignore).doing(format!("read {}", path.display()))?,
            search_model,
            listen: Some(file.listen).filter(|address| !address.is_empty()),
            hosts: file.hosts,
            requests_a_minute: file.requests_a_minute.max(1),
            jobs: jobs::load(&home.jobs_folder())?,
        })
    }
}

fn zone(configured: &str) -> Result<TimeZone> {
    let unknown = |name: &str| {
        Error::failed(format!("`{name}` is not a time zone"))
            .hint("use a name such as Europe/Lisbon")
    };
    match std::env::var("TZ") {
        Ok(name) if !name.is_empty() => {
            TimeZone::try_system().map_err(|_| unknown(&format!("TZ={name}")))
        }
        _ if configured.is_empty() => Ok(TimeZone::try_system().unwrap_or(TimeZone::UTC)),
        _ => TimeZone::get(configured).map_err(|_| unknown(configured)),
    }
}

/// A file that does not exist reads as empty.
pub fn read_text(path: &Path) -> Result<String> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
        Err(error) => {
            let is_denied = error.kind() == std::io::ErrorKind::PermissionDenied;
            let hint = if is_denied {
                "run this as the user who owns it"
            } else {
                "it must be a file of UTF-8 text"
            };
            Err(Error::from(error).hint(hint)).doing(format!("read {}", path.display()))
        }
        Ok(text) => Ok(text.trim_start_matches('\u{feff}').to_owned()),
    }
}

pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    replace_file(path, |file| Ok(file.write_all(contents.as_ref())?))
}

/// Readers see the old file or the new one, never a part. A link is followed, and the file keeps
/// its mode.
pub fn replace_file<T>(path: &Path, write: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
    let written = || -> Result<T> {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        let result = write(file.as_file_mut())?;
        if let Ok(existing) = path.metadata() {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(|_| result)?)
    };
    written().doing(format!("write {}", path.display()))
}

pub fn parsed<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = error.span().map_or(1, |span| {
            1 + text
                .bytes()
                .take(span.start)
                .filter(|&byte| byte == b'\n')
                .count()
        });
        Error::failed(format!("{}:{line}: {}", path.display(), error.message()))
            .hint("correct or remove that line")
    })
}

/// The defaults that the user left out go after their text, so that errors keep their line numbers.
fn overlaid<T: DeserializeOwned>(path: &Path, text: &str, defaults: &str) -> Result<T> {
    let given: toml::Table = parsed(path, text)?;
    let mut missing: toml::Table = toml::from_str(defaults)?;
    missing.retain(|key, _| !given.contains_key(key));
    parsed(path, &format!("{text}\n{missing}"))
}
