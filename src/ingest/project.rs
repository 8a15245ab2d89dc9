//! Names the repository that a working folder belongs to, so that its worktrees and sub-folders are one project.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The repository's name, or failing that the folder's. A home, root or temporary folder is no project.
pub fn project_of(folder: &Path) -> Option<String> {
    repository_at(folder).or_else(|| by_shape(&folder.to_string_lossy()).filter(|_| !is_home(folder)))
}

/// Asks the disk. A repository of dotfiles in a home folder does not count.
pub(super) fn repository_at(folder: &Path) -> Option<String> {
    let folder = folder.canonicalize().ok()?;
    let root = folder.ancestors().take_while(|folder| !is_home(folder)).find(|folder| folder.join(".git").exists())?;
    // In a worktree, `.git` is a file that points into the main repository.
    let mut pointer = String::new();
    let git = Some(root.join(".git")).filter(|git| git.is_file());
    let read = git.and_then(|git| File::open(git).ok()?.take(4096).read_to_string(&mut pointer).ok());
    let main = read.and_then(|_| pointer.strip_prefix("gitdir:")?.trim().rsplit_once("/worktrees/"));
    let main = main.map(|(git, _)| root.join(git)).map(|git| git.canonicalize().unwrap_or(git));
    let name = main.as_deref().unwrap_or(root).iter().rfind(|name| *name != ".git" && *name != ".bare")?;
    named_by_remote(name.to_str()?)
}

pub(super) fn named_by_remote(url: &str) -> Option<String> {
    let name = url.trim_end_matches('/').rsplit(['/', ':']).next()?.trim_end_matches(".git");
    (!name.is_empty()).then(|| name.to_owned())
}

fn is_home(folder: &Path) -> bool {
    std::env::home_dir().is_some_and(|home| home == folder) || below_home(&folder.to_string_lossy()).is_empty()
}

/// The names in a Unix or Windows path, without those of a home or temporary folder at its start.
fn below_home(folder: &str) -> Vec<&str> {
    let mut names: Vec<_> =
        folder.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".") && !name.ends_with(':')).collect();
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
        | (_, [".cursor", "worktrees", repository, ..] | ["conductor", "workspaces", repository, ..])
        | (_, [".claude-worktrees", repository, ..])
        | ([], ["worktrees" | ".worktrees", repository, ..]) => Some(*repository),
        (_, [repository, ".claude" | ".git", "worktrees", ..] | [repository, ".worktrees" | "worktrees", _, ..]) => {
            Some(*repository)
        }
        (_, [holder, _, ..]) => holder.strip_suffix(".worktrees").or(holder.strip_suffix("-worktrees")),
        _ => None,
    });
    known.or(names.last().copied()).and_then(named_by_remote)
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
            assert_eq!(project_of(folder.as_ref()).as_deref(), Some("shop"), "{folder}");
        }
        for folder in ["", "/", "/tmp", "/root", "/home/kim", r"C:\Users\kim"] {
            assert_eq!(project_of(folder.as_ref()), None, "{folder}");
        }
        assert_eq!(named_by_remote("git@example.com:acme/shop.git").as_deref(), Some("shop"));
    }

    #[test]
    fn local_folders_go_by_their_repository() {
        let root = tempfile::tempdir().unwrap();
        for folder in ["shop/.git/worktrees/fix", "shop/api/src", "fix/api"] {
            fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        fs::write(root.path().join("fix/.git"), "gitdir: ../shop/.git/worktrees/fix\n").unwrap();
        for folder in ["shop/api/src", "fix/api"] {
            assert_eq!(project_of(&root.path().join(folder)).as_deref(), Some("shop"));
        }
    }
}
