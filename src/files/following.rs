//! The files and folders that the user has asked Dormouse to follow.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::feed::{Feed, Tally};
use super::import;
use crate::client::Client;
use crate::error::{Doing, Error, Result};
use crate::memory::ProjectRef;
use crate::settings::{Home, Settings, read_text, write_atomically};

fn list_file(home: &Home) -> PathBuf {
    home.config.join("sources")
}

pub fn list(home: &Home) -> Result<Vec<PathBuf>> {
    let text = read_text(&list_file(home))?;
    Ok(text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(PathBuf::from)
        .collect())
}

fn save(home: &Home, paths: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    Home::create(&home.config)?;
    write_atomically(
        &list_file(home),
        paths
            .iter()
            .map(|path| format!("{}\n", path.display()))
            .collect::<String>(),
    )?;
    Ok(paths)
}

pub fn add(home: &Home, path: &Path) -> Result<Vec<PathBuf>> {
    let path = path
        .canonicalize()
        .doing(format!("follow {}", path.display()))?;
    if Settings::load(home)?.ignore.covers_path(&path) {
        return Err(Error::failed(format!("{} is never read", path.display()))
            .hint("take it out of `ignore` in config.toml first"));
    }
    let mut paths = list(home)?;
    if !paths.contains(&path) {
        paths.push(path);
    }
    save(home, paths)
}

/// Takes in the `MEMORY.md` files that are there now as the person's own. Later ones are only
/// proposed.
pub fn import_curated(client: &Client, path: &Path) -> Result<()> {
    let mut feed = Feed::new(client, &[], false)?;
    let files = import::files(path)?;
    let mut curated = files.iter().filter(|file| {
        file.file_name()
            .is_some_and(|name| name.eq_ignore_ascii_case("MEMORY.md"))
    });
    curated.try_for_each(|file| feed.file(file, &|_| ()).map(drop))
}

pub fn remove(home: &Home, path: &Path) -> Result<Vec<PathBuf>> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut paths = list(home)?;
    let unknown = || {
        Error::failed(format!("{} is not followed", path.display()))
            .hint("`dormouse source list` shows what is")
    };
    paths.remove(
        paths
            .iter()
            .position(|known| *known == path)
            .ok_or_else(unknown)?,
    );
    save(home, paths)
}

/// Each file's size and time when it was last read.
pub type Stamps = HashMap<String, (u64, SystemTime)>;

/// Takes in the followed files that have changed since the last time.
pub fn catch_up(client: &Client) -> Result<Option<Tally>> {
    let sources = list(&client.home)?;
    if sources.is_empty() {
        return Ok(None);
    }
    // In the index folder, because it only saves work and must go when the store is restored.
    // A server's store can be restored without this side knowing, so nothing is kept for one.
    let file =
        Some(client.home.index_folder().join("followed.json")).filter(|_| client.is_at_home());
    let known: Stamps = file
        .as_ref()
        .and_then(|file| serde_json::from_slice(&fs::read(file).ok()?).ok())
        .unwrap_or_default();
    let (tally, stamps) = take_changed(client, &sources, &[], None, &known)?;
    if let Some(file) = file.filter(|_| stamps != known) {
        Home::create(&client.home.index_folder())?;
        write_atomically(&file, serde_json::to_vec(&stamps)?)?;
    }
    Ok(Some(tally))
}

pub fn take_changed(
    client: &Client,
    sources: &[PathBuf],
    me: &[String],
    project: Option<ProjectRef>,
    known: &Stamps,
) -> Result<(Tally, Stamps)> {
    let mut feed = Feed::new(client, me, false)?;
    let mut stamps = Stamps::new();
    feed.vouched = false;
    feed.project = project;
    for source in sources {
        let files = import::files(source)
            .inspect_err(|cause| feed.skip(source.display().to_string(), cause.to_string()));
        for file in files.unwrap_or_default() {
            let Ok(stamp) = file
                .metadata()
                .and_then(|metadata| Ok((metadata.len(), metadata.modified()?)))
            else {
                continue;
            };
            let name = file.to_string_lossy().into_owned();
            if known.get(&name) != Some(&stamp) {
                // Mending a file's permissions changes neither its size nor its time.
                if feed.file(&file, &|_| ())?.is_some() && fs::File::open(&file).is_err() {
                    continue;
                }
            }
            stamps.insert(name, stamp);
        }
    }
    feed.flush()?;
    Ok((feed.tally, stamps))
}
