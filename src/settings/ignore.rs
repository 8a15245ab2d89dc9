//! The folders and projects that are never read.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::memory::ProjectRef;

#[derive(Clone, Debug, Default)]
pub struct Ignore {
    /// Each as it was written, and with its links resolved.
    folders: Vec<PathBuf>,
    /// Of projects, or of folders wherever they are.
    names: Vec<String>,
}

/// Folders of other machines are compared too, so neither letter case nor the kind of slash counts.
fn folded(path: &Path) -> String {
    let path = path.to_string_lossy().to_lowercase().replace('\\', "/");
    format!("/{}/", path.trim_matches('/'))
}

/// As Claude Code names a project's folder after its path.
fn slug(path: &str) -> String {
    path.trim_end_matches('/')
        .replace(|character: char| !character.is_alphanumeric(), "-")
}

impl Ignore {
    pub fn new(entries: &[String]) -> Result<Self> {
        let mut ignore = Self::default();
        for written in entries {
            let entry = written
                .trim()
                .trim_end_matches(['*'])
                .trim_end_matches(['/', '\\']);
            let has_pattern = entry.contains(['*', '?'])
                || (written.trim().ends_with('*') && !written.contains("/*"));
            if entry.is_empty()
                || has_pattern
                || entry.starts_with("./")
                || entry.starts_with("../")
            {
                return Err(Error::failed(format!("`ignore` cannot hold `{written}`"))
                    .hint("write a whole path such as ~/clients, or a name such as acme; patterns are not read"));
            }
            let folder = match entry.strip_prefix('~') {
                Some(rest) => std::env::home_dir()
                    .unwrap_or_default()
                    .join(rest.trim_start_matches('/')),
                None => entry.into(),
            };
            if folder.is_absolute() || entry.get(1..2) == Some(":") {
                ignore.folders.extend(folder.canonicalize());
                ignore.folders.push(folder);
            } else {
                ignore.names.push(entry.into());
            }
        }
        Ok(ignore)
    }

    pub fn covers_project(&self, project: &ProjectRef) -> bool {
        self.names.iter().any(|name| project.is_called(name))
    }

    /// Whether a file or a working folder lies in an ignored folder.
    pub fn covers_path(&self, path: &Path) -> bool {
        if self.folders.is_empty() && self.names.is_empty() {
            return false;
        }
        let covers = |path: &Path| {
            let path = folded(path);
            let is_below = |folder: &PathBuf| {
                let folder = folded(folder);
                path.starts_with(&folder)
                    || path.contains(&format!("/{}/", slug(&folder)))
                    || is_agents_note_on(&path, &folder)
            };
            self.folders.iter().any(is_below)
                || self
                    .names
                    .iter()
                    .any(|name| path.contains(&folded(name.as_ref())))
        };
        covers(path) || path.canonicalize().is_ok_and(|real| covers(&real))
    }
}

/// A slug cannot tell a folder below from a neighbour with a longer name. Transcripts say where
/// they ran, and notes do not.
fn is_agents_note_on(path: &str, folder: &str) -> bool {
    path.ends_with(".md/") && path.contains(&format!("/{}-", slug(folder)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_and_names_cover_what_lies_in_them_and_no_neighbour() {
        let ignore =
            Ignore::new(&["/code/clients/**", "Globex", r"C:\Work"].map(String::from)).unwrap();
        for path in [
            "/code/clients",
            "/code/Clients/acme/src",
            "/srv/globex/api",
            r"c:\work\x",
            "/p/-code-clients-acme/memory/MEMORY.md",
        ] {
            assert!(ignore.covers_path(path.as_ref()), "{path}");
        }
        for path in [
            "/code/clients-old",
            "/code",
            "/srv/globex2",
            "/p/-code-clients-old/a.jsonl",
        ] {
            assert!(!ignore.covers_path(path.as_ref()), "{path}");
        }
        assert!(ignore.covers_project(&ProjectRef::Name("globex".into())));
        assert!(Ignore::new(&["client-*".into()]).is_err());
    }
}
