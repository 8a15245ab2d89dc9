//! Ways out as files: Markdown for agents and people, and JSON Lines that `ingest` restores.

mod archive;
mod markdown;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::archive::{Counts, lines};
pub use self::markdown::write_markdown;
use crate::access::Audience;
use crate::client::Client;
use crate::error::{Error, Result};
use crate::settings::{Home, parsed, read_text, write_atomically};

/// A folder of Markdown.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub folder: PathBuf,
    /// `None` looks at each writing whether the folder is in a git work tree.
    pub audience: Option<Audience>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Kept {
    #[serde(default)]
    markdown: Vec<Target>,
}

pub fn is_in_work_tree(path: &Path) -> bool {
    path.ancestors().any(|folder| folder.join(".git").exists())
}

fn kept_file(home: &Home) -> PathBuf {
    home.config.join("exports.toml")
}

fn kept(home: &Home) -> Result<Kept> {
    parsed(&kept_file(home), &read_text(&kept_file(home))?)
}

pub fn targets(home: &Home) -> Result<Vec<Target>> {
    Ok(kept(home)?.markdown)
}

/// Returns whether the folder had been kept.
fn set_kept(home: &Home, folder: &Path, target: Option<Target>) -> Result<bool> {
    let mut kept = kept(home)?;
    let was_kept = kept
        .markdown
        .extract_if(.., |known| known.folder == folder)
        .count()
        > 0;
    kept.markdown.extend(target);
    Home::create(&home.config)?;
    write_atomically(&kept_file(home), toml::to_string(&kept)?).map(|()| was_kept)
}

/// Has the night keep a folder up to date.
pub fn keep(home: &Home, target: Target) -> Result<()> {
    Home::create(&target.folder)?;
    let folder = target.folder.canonicalize()?;
    set_kept(
        home,
        &folder,
        Some(Target {
            folder: folder.clone(),
            ..target
        }),
    )
    .map(drop)
}

pub fn stop_keeping(home: &Home, folder: &Path) -> Result<()> {
    let was_kept = set_kept(
        home,
        &folder
            .canonicalize()
            .or_else(|_| std::path::absolute(folder))?,
        None,
    )?;
    if !was_kept {
        return Err(
            Error::failed(format!("{} is not kept up to date", folder.display()))
                .hint(format!("see {}", kept_file(home).display())),
        );
    }
    Ok(())
}

/// Writes every kept folder that can be written, and then reports the first that could not.
pub fn refresh(client: &Client) -> Result<()> {
    let outcomes: Vec<_> = targets(&client.home)?
        .iter()
        .map(|target| write_markdown(client, target).map(drop))
        .collect();
    outcomes.into_iter().collect()
}

/// For a request that may have taken words away, which must not wait for the night to leave the
/// agents' files.
pub fn refresh_after_withdrawal(client: &Client) -> Result<()> {
    refresh(client).map_err(|error| Error {
        message: format!(
            "that is done, but kept Markdown is not up to date: {}",
            error.message
        ),
        ..error
    })
}
