//! Follows an agent from folder to folder through a transcript, looking at the disk only when it
//! moves.

use crate::files::repository;
use crate::memory::ProjectRef;
use crate::settings::Ignore;

#[derive(Default)]
pub struct Folders {
    current: String,
    /// The folder that gave the project its name.
    root: String,
    pub project: Option<ProjectRef>,
    pub is_ignored: bool,
}

impl Folders {
    /// An empty folder is the one before.
    pub fn enter(&mut self, folder: &str, ignore: &Ignore) {
        if folder.is_empty() || folder == self.current {
            return;
        }
        self.current = folder.to_owned();
        self.is_ignored = repository::is_ignored(folder.as_ref(), ignore);
        let is_below = folder
            .strip_prefix(&self.root)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
        // With no repository on this disk to ask, a sub-folder belongs to the folder that the work
        // began in.
        let project = match repository::repository_at(folder.as_ref()) {
            None if is_below && self.project.is_some() => return,
            None => repository::project_of(folder.as_ref()),
            found => found,
        };
        self.root = folder.to_owned();
        self.project = project;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sub_folder_keeps_the_project() {
        let mut folders = Folders::default();
        let projects = [
            "/Users/kim",
            "/Users/kim/shop",
            "/Users/kim/shop/api",
            "",
            "/Users/kim/shop2",
        ]
        .map(|folder| {
            folders.enter(folder, &Ignore::default());
            folders
                .project
                .as_ref()
                .map_or(String::new(), |project| project.name().into())
        });
        assert_eq!(projects, ["", "shop", "shop", "shop", "shop2"]);
    }
}
