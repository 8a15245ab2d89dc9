//! Tells which repository a working folder belongs to, by its remote, its first commit and its
//! `.git` folder.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use parking_lot::Mutex;

use crate::memory::{ProjectRef, Repository};
use crate::settings::Ignore;
use crate::text::words::hash;

/// A working copy on this disk.
struct Checkout {
    /// The main repository's, also for a worktree.
    git: PathBuf,
    name: String,
}

/// The project of a folder, which may be on another machine. A home, root or temporary folder has
/// none.
pub fn project_of(folder: &Path) -> Option<ProjectRef> {
    repository_at(folder).or_else(|| by_name(folder))
}

/// As `project_of`, but for a hook, which must not wait for git to walk a long history if a remote
/// will do.
pub fn project_at_a_glance(folder: &Path) -> Option<ProjectRef> {
    let Some(checkout) = Checkout::holding(folder) else {
        return by_name(folder);
    };
    let mut repository = checkout.marks();
    if repository.remotes.is_empty() {
        repository.first_commits = checkout.first_commit();
    }
    Some(ProjectRef::Folder {
        name: checkout.name,
        repository,
    })
}

pub fn repository_at(folder: &Path) -> Option<ProjectRef> {
    let checkout = Checkout::holding(folder)?;
    let repository = Repository {
        first_commits: checkout.first_commit(),
        ..checkout.marks()
    };
    Some(ProjectRef::Folder {
        name: checkout.name,
        repository,
    })
}

/// A project as someone typed it: a folder's path, or a name, which means the repository at hand if
/// that has it.
pub fn typed(text: String) -> ProjectRef {
    let is_path = text.starts_with(['.', '/']) && Path::new(&text).is_dir();
    let found = if is_path {
        project_of(&std::fs::canonicalize(&text).unwrap_or_default())
    } else {
        project_at_a_glance(".".as_ref()).filter(|here| here.is_called(text.trim()))
    };
    found.unwrap_or(ProjectRef::Name(text))
}

/// A worktree is ignored with its repository, wherever it lies.
pub fn is_ignored(folder: &Path, ignore: &Ignore) -> bool {
    ignore.covers_path(folder)
        || Checkout::holding(folder).is_some_and(|checkout| ignore.covers_path(&checkout.git))
}

/// A repository that a transcript names by its remote.
pub fn with_remote(url: &str) -> Option<ProjectRef> {
    let repository = Repository {
        remotes: vec![plain_remote(url)?],
        ..Repository::default()
    };
    Some(ProjectRef::Folder {
        name: last_name(url)?,
        repository,
    })
}

/// A folder that is here is known to be no repository. One that is not here may well be.
fn by_name(folder: &Path) -> Option<ProjectRef> {
    let name = by_shape(&folder.to_string_lossy()).filter(|_| !is_home(folder))?;
    Some(ProjectRef::new(
        name,
        folder.is_dir().then(Repository::default),
    ))
}

impl Checkout {
    /// A repository of dotfiles in a home folder does not count.
    fn holding(folder: &Path) -> Option<Self> {
        let folder = folder.canonicalize().ok()?;
        let root = folder
            .ancestors()
            .take_while(|folder| !is_home(folder))
            .find(|folder| folder.join(".git").exists())?;
        let mut git = root.join(".git");
        let mut named = root.to_owned();
        // In a worktree or a submodule, `.git` is a file that points at the real folder.
        if git.is_file() {
            let mut pointer = String::new();
            File::open(&git)
                .ok()?
                .take(4096)
                .read_to_string(&mut pointer)
                .ok()?;
            let target = pointer.strip_prefix("gitdir:").unwrap_or_default().trim();
            let main = target.rsplit_once("/worktrees/").map(|(main, _)| main);
            git = root.join(main.unwrap_or(target));
            git = git.canonicalize().unwrap_or(git);
            if main.is_some() {
                named = git.clone();
            }
        }
        let name = named
            .iter()
            .rfind(|name| *name != ".git" && *name != ".bare")?;
        Some(Self {
            name: last_name(name.to_str()?)?,
            git,
        })
    }

    /// All but its first commit.
    fn marks(&self) -> Repository {
        Repository {
            remotes: Vec::from_iter(self.remote()),
            first_commits: Vec::new(),
            clones: Vec::from_iter(self.clone_mark()),
        }
    }

    /// Without git, or where it refuses, a repository goes by its other marks.
    fn ask_git(&self, arguments: &[&str]) -> Option<String> {
        let mut git = Command::new("git");
        git.arg("--git-dir")
            .arg(&self.git)
            .args(arguments)
            .current_dir(&self.git);
        let output = git
            .env("GIT_NO_LAZY_FETCH", "1")
            .stdin(Stdio::null())
            .stderr(Stdio::null())
            .output()
            .ok()?;
        String::from_utf8(output.stdout)
            .ok()
            .filter(|_| output.status.success())
    }

    /// Only one, since two projects can both have a template or a library as a further remote.
    fn remote(&self) -> Option<String> {
        let listed = self.ask_git(&[
            "config",
            "--file",
            "config",
            "--get-regexp",
            r"^remote\..*\.url$",
        ])?;
        let remotes = listed.lines().filter_map(|line| line.split_once(' '));
        plain_remote(
            remotes
                .min_by_key(|(key, _)| *key != "remote.origin.url")?
                .1,
        )
    }

    /// The birth time keeps a new repository apart from a deleted one whose inode it was given.
    fn clone_mark(&self) -> Option<String> {
        let folder = self.git.metadata().ok()?;
        Some(format!(
            "{:016x}",
            hash(&format!("{} {:?}", folder.ino(), folder.created().ok()?))
        ))
    }

    /// Git walks the whole history for it, so a process asks once for each clone.
    fn first_commit(&self) -> Vec<String> {
        static KNOWN: LazyLock<Mutex<HashMap<String, String>>> = LazyLock::new(Mutex::default);
        let clone = self.clone_mark();
        if let Some(commit) = clone
            .as_ref()
            .and_then(|clone| KNOWN.lock().get(clone).cloned())
        {
            return vec![commit];
        }
        // A shallow clone's history starts anywhere.
        if self.git.join("shallow").exists() {
            return Vec::new();
        }
        let listed = self
            .ask_git(&["rev-list", "--max-parents=0", "--first-parent", "HEAD"])
            .unwrap_or_default();
        let commit = listed.lines().next().map(String::from);
        KNOWN.lock().extend(clone.zip(commit.clone()));
        Vec::from_iter(commit)
    }
}

/// A remote as `host/path`, the same over HTTPS and SSH and without its credentials. A path on a
/// disk names nothing.
fn plain_remote(url: &str) -> Option<String> {
    let url = url.trim().to_lowercase();
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest
            .rsplit_once('@')
            .map_or(rest, |(_, place)| place)
            .split_once('/')?,
        None => url
            .split_once(':')
            .filter(|(host, _)| host.len() > 1 && !host.contains('/'))?,
    };
    let host = host.rsplit('@').next()?.split(':').next()?;
    let path = path
        .split('?')
        .next()?
        .trim_matches('/')
        .trim_end_matches(".git");
    (!host.is_empty() && !path.is_empty()).then(|| format!("{host}/{path}"))
}

fn last_name(url: &str) -> Option<String> {
    let name = url
        .trim_end_matches('/')
        .rsplit(['/', ':'])
        .next()?
        .trim_end_matches(".git");
    (!name.is_empty()).then(|| name.to_owned())
}

fn is_home(folder: &Path) -> bool {
    std::env::home_dir().is_some_and(|home| home == folder)
        || below_home(&folder.to_string_lossy()).is_empty()
}

/// The names in a Unix or Windows path, without those of a home or temporary folder at its start.
fn below_home(folder: &str) -> Vec<&str> {
    let mut names: Vec<_> = folder
        .split(['/', '\\'])
        .filter(|name| !matches!(*name, "" | ".") && !name.ends_with(':'))
        .collect();
    let home = match names[..] {
        ["mnt", _, "Users", _, ..] => 4,
        ["var", "home", _, ..] => 3,
        ["home" | "Users", _, ..] | ["private" | "var", "tmp", ..] => 2,
        ["root" | "tmp" | "home" | "Users" | "~", ..] => 1,
        _ => 0,
    };
    names.split_off(home)
}

/// For a folder of another machine, or one since deleted: the places where tools put worktrees.
fn by_shape(folder: &str) -> Option<String> {
    let names = below_home(folder);
    let known = (0..names.len()).find_map(|at| match (&names[..at], &names[at..]) {
        (_, [".codex", "worktrees", _, repository, ..])
        | (
            _,
            [".cursor", "worktrees", repository, ..] | ["conductor", "workspaces", repository, ..],
        )
        | (_, [".claude-worktrees", repository, ..])
        | ([], ["worktrees" | ".worktrees", repository, ..]) => Some(*repository),
        (
            _,
            [repository, ".claude" | ".git", "worktrees", ..]
            | [repository, ".worktrees" | "worktrees", _, ..],
        ) => Some(*repository),
        (_, [holder, _, ..]) => holder
            .strip_suffix(".worktrees")
            .or(holder.strip_suffix("-worktrees")),
        _ => None,
    });
    known.or(names.last().copied()).and_then(last_name)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn folders_of_other_machines_go_by_their_shape() {
        for folder in [
            "/Users/kim/code/shop/",
            r"C:\Users\kim\shop",
            "/home/kim/shop/.claude/worktrees/fix/src",
            "/home/kim/shop/.worktrees/fix",
            "/home/kim/shop.worktrees/fix",
            "/home/kim/.codex/worktrees/1a2b/shop/src",
            "/home/kim/.cursor/worktrees/shop/1a2b",
            "/Users/kim/conductor/workspaces/shop/oslo",
        ] {
            assert_eq!(
                project_of(folder.as_ref()),
                Some(ProjectRef::Name("shop".into())),
                "{folder}"
            );
        }
        for folder in ["", "/", "/tmp", "/root", "/home/kim", r"C:\Users\kim"] {
            assert_eq!(project_of(folder.as_ref()), None, "{folder}");
        }
    }

    #[test]
    fn a_remote_is_the_same_however_it_is_reached() {
        for url in [
            "git@example.com:Acme/shop.git",
            "ssh://git@example.com:2222/acme/shop",
            "https://kim:pa/ss@Example.com/acme/shop.git/",
            "example.com:/acme/shop",
        ] {
            assert_eq!(
                plain_remote(url).as_deref(),
                Some("example.com/acme/shop"),
                "{url}"
            );
        }
        for path in [
            "/srv/git/shop.git",
            "../shop",
            "file:///srv/shop",
            r"C:\shop",
            "",
        ] {
            assert_eq!(plain_remote(path), None, "{path}");
        }
    }

    #[test]
    fn local_folders_go_by_their_repository() {
        let root = tempfile::tempdir().unwrap();
        for folder in ["shop/.git/worktrees/fix", "shop/api/src", "fix/api"] {
            fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        fs::write(
            root.path().join("fix/.git"),
            "gitdir: ../shop/.git/worktrees/fix\n",
        )
        .unwrap();
        for folder in ["shop/api/src", "fix/api"] {
            assert_eq!(
                project_of(&root.path().join(folder)).unwrap().name(),
                "shop"
            );
        }
    }
}
