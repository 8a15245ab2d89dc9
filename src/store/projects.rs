//! The records of projects.

use duckdb::{Connection, params};

use super::values::texts;
use super::{Store, WritableStore};
use crate::error::Result;
use crate::memory::{Project, ProjectId, Projects, Repository};

/// Adds the new ones, and replaces the others.
pub(super) fn save(connection: &Connection, projects: &[(usize, Project)]) -> Result<()> {
    let ids: Vec<_> = projects.iter().map(|(_, project)| project.id.0).collect();
    super::delete_where(connection, "projects", "id", &ids)?;
    super::append(
        connection,
        "projects",
        projects,
        |table, (position, project)| {
            let Project {
                id,
                person,
                name,
                other_names,
                repository,
            } = project;
            table.append_row(params![
                id.0,
                position,
                person,
                name,
                texts(other_names),
                texts(&repository.remotes),
                texts(&repository.first_commits),
                texts(&repository.clones),
            ])
        },
    )
}

impl Store {
    pub fn projects(&self) -> Result<Projects> {
        let all = self.rows(
            "SELECT * EXCLUDE (position) FROM projects ORDER BY position",
            [],
            |row| {
                Ok(Project {
                    id: ProjectId(row.get()?),
                    person: row.get()?,
                    name: row.get()?,
                    other_names: row.texts()?,
                    repository: Repository {
                        remotes: row.texts()?,
                        first_commits: row.texts()?,
                        clones: row.texts()?,
                    },
                })
            },
        )?;
        Ok(Projects::new(all))
    }
}

impl WritableStore {
    pub fn save_projects(&self, projects: &[(usize, Project)]) -> Result<()> {
        self.write(|connection| save(connection, projects))
    }
}
