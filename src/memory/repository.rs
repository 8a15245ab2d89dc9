//! How a repository is recognised, and how a request names a project.

use serde::{Deserialize, Serialize};

use super::checked_label;
use super::checks::require;
use crate::error::Result;
use crate::text::words::hash;

/// Of each kind of mark. The oldest go first, as the clones of a build machine would pile up.
const MOST_MARKS: usize = 32;

const LONGEST_MARK: usize = 1000;

/// What a repository is recognised by. All are empty for a folder that is no repository.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Repository {
    /// As `example.org/acme/api`.
    pub remotes: Vec<String>,
    pub first_commits: Vec<String>,
    /// Hashes that tell one `.git` folder from all others, wherever it is moved on its disk.
    pub clones: Vec<String>,
}

/// A project as a request names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ProjectRef {
    /// A short name, or the end of a remote, as in `acme/api`. Empty means no project.
    Name(String),
    /// A folder that was looked at.
    Folder {
        name: String,
        repository: Repository,
    },
}

fn overlap(ours: &[String], theirs: &[String]) -> bool {
    ours.iter().any(|mark| theirs.contains(mark))
}

pub(super) fn learn(known: &mut Vec<String>, seen: &[String]) {
    for mark in seen {
        if !known.contains(mark) {
            known.push(mark.clone());
        }
    }
    known.drain(..known.len().saturating_sub(MOST_MARKS));
}

impl Repository {
    pub fn is_unknown(&self) -> bool {
        *self == Self::default()
    }

    /// How surely two are one repository, where more is surer, or `None` if they are two.
    pub(super) fn likeness(&self, other: &Self) -> Option<u8> {
        // Forks and copies of a template start with the same commit, and only their remotes differ.
        let both_have_remotes = !self.remotes.is_empty() && !other.remotes.is_empty();
        if overlap(&self.clones, &other.clones) {
            Some(3)
        } else if overlap(&self.remotes, &other.remotes) {
            Some(2)
        } else if overlap(&self.first_commits, &other.first_commits) && !both_have_remotes {
            Some(1)
        } else {
            None
        }
    }

    pub(super) fn learn(&mut self, seen: &Self) {
        learn(&mut self.remotes, &seen.remotes);
        learn(&mut self.first_commits, &seen.first_commits);
        learn(&mut self.clones, &seen.clones);
    }

    /// The hashes of all that it is recognised by, the surest across machines first.
    pub(super) fn marks(&self) -> impl Iterator<Item = u64> {
        let marks = self
            .remotes
            .iter()
            .chain(&self.first_commits)
            .chain(&self.clones);
        marks.map(|mark| hash(mark))
    }

    /// The names that its remotes end in.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.remotes
            .iter()
            .filter_map(|remote| remote.rsplit('/').next())
    }

    pub(super) fn has_remote_ending_in(&self, name: &str) -> bool {
        let ending = format!("/{}", name.to_lowercase());
        self.remotes
            .iter()
            .any(|remote| remote.ends_with(&ending) || *remote == ending[1..])
    }
}

impl ProjectRef {
    pub fn new(name: String, repository: Option<Repository>) -> Self {
        match repository {
            Some(repository) => Self::Folder { name, repository },
            None => Self::Name(name),
        }
    }

    pub fn name(&self) -> &str {
        let (Self::Name(name) | Self::Folder { name, .. }) = self;
        name.trim()
    }

    pub fn is_called(&self, name: &str) -> bool {
        let by_remote = matches!(self, Self::Folder { repository, .. } if repository.has_remote_ending_in(name));
        by_remote || self.name().to_lowercase() == name.to_lowercase()
    }

    pub fn check(&self) -> Result<()> {
        checked_label(self.name())?;
        let Self::Folder { repository, .. } = self else {
            return Ok(());
        };
        let is_valid = |marks: &Vec<String>| {
            marks.len() <= MOST_MARKS && marks.iter().all(|mark| mark.len() <= LONGEST_MARK)
        };
        let marks = [
            &repository.remotes,
            &repository.first_commits,
            &repository.clones,
        ];
        require(
            marks.into_iter().all(is_valid),
            "a repository has at most 32 remotes, commits and clones of 1,000 bytes",
        )
    }
}
