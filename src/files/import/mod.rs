//! Reads transcripts, chat exports and Markdown notes into a stream of [`Event`]s.
//!
//! `input` tells text from archives, `split` cuts JSON into records, `records` hands each to the
//! module of its format, and `out` applies the rules that all formats share. One bad record is
//! reported and the work goes on.

mod archive;
mod chats;
pub(crate) mod content;
mod export;
mod folders;
mod input;
pub(crate) mod json;
mod machine;
mod markdown;
#[cfg(test)]
mod mutations;
pub(crate) mod out;
mod plain;
pub(crate) mod records;
mod slack;
mod split;
mod telegram;
#[cfg(test)]
mod tests;
mod time;

use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::tz::TimeZone;
use walkdir::WalkDir;

use crate::memory::{Entry, IncomingMessage, Record, Role};
use crate::settings::Ignore;

#[derive(Clone, Debug)]
pub struct Options {
    /// For times without an offset.
    pub zone: TimeZone,
    /// The speaker names or ids that are the user, in any letter case.
    pub me: Vec<String>,
    pub ignore: Ignore,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Message(IncomingMessage),
    /// A whole Markdown file, by its absolute path; `curated` if it is a `MEMORY.md`.
    Document {
        file: String,
        curated: bool,
        entries: Vec<Entry>,
    },
    /// A line of an export of our own.
    Exported(Record),
    /// Something left out on purpose, with a label to count it under.
    Ignored {
        why: &'static str,
    },
    /// A bad or half-written record, at `file:line`.
    Broken {
        place: String,
        why: String,
    },
    /// Progress since the last such event. For a file they add up to its size.
    Read {
        bytes: u64,
    },
}

/// Why a file was not read to its end.
#[derive(Debug)]
pub(crate) enum Stop {
    /// The caller's own error, which is handed back unchanged.
    Sink(io::Error),
    Unreadable(io::Error),
    /// In no format that we know, with the first thing that was wrong.
    Unknown(String),
}

pub(crate) type Result<T = ()> = std::result::Result<T, Stop>;

impl Stop {
    fn refused(why: impl Into<String>) -> Self {
        Self::Unreadable(io::Error::new(io::ErrorKind::InvalidData, why.into()))
    }

    fn naming(self, path: &Path) -> io::Error {
        let (kind, why) = match self {
            Self::Sink(error) => return error,
            Self::Unknown(cause) => (
                io::ErrorKind::InvalidData,
                format!(
                    "not a transcript, chat export or Markdown file ({cause}); \
                     convert it to JSON Lines such as {{\"role\": \"user\", \"text\": \"…\"}}"
                ),
            ),
            Self::Unreadable(error) => match error.kind() {
                kind @ io::ErrorKind::NotFound => {
                    (kind, "no such file or folder; check the path".into())
                }
                kind @ io::ErrorKind::PermissionDenied => {
                    (kind, "permission denied; make it readable".into())
                }
                kind @ io::ErrorKind::IsADirectory => {
                    (kind, "is a folder; name a file in it".into())
                }
                kind => (kind, error.to_string()),
            },
        };
        io::Error::new(kind, format!("{}: {why}", path.display()))
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error)
    }
}

/// The path itself, or the files of a readable kind below a folder, sorted. Links below it are not
/// followed.
pub fn files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if path == "-"
        || !fs::metadata(path)
            .map_err(|error| Stop::from(error).naming(path))?
            .is_dir()
    {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    let walk = WalkDir::new(path).into_iter();
    for entry in
        walk.filter_entry(|entry| entry.depth() == 0 || !input::is_clutter(entry.file_name()))
    {
        let entry = entry?;
        if entry.file_type().is_file() && input::kind_of(entry.path()).is_some() {
            found.push(entry.into_path());
        }
    }
    found.sort();
    Ok(found)
}

/// A message without what machines have put into it.
pub fn own_words(text: &str, role: Role) -> String {
    machine::strip(text, &role).unwrap_or_default()
}

/// Reads one file or zip archive, or standard input for `-`. An error from `sink` ends the reading.
pub fn read(
    path: &Path,
    options: &Options,
    sink: &mut dyn FnMut(Event) -> io::Result<()>,
) -> io::Result<()> {
    input::read(path, options, sink).map_err(|stop| stop.naming(path))
}
