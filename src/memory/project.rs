//! Projects. A project is a repository, whatever its folder is called and wherever it is cloned.
//! Until a repository is seen for it, it is only a name.
//!
//! Each person has records of their own, so that what one teammate's machine says about a
//! repository cannot rename or join another's projects. Records of one repository are *alike*.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::repository::learn;
use super::{ProjectId, ProjectRef, Repository, checked_label};
use crate::error::{Error, Result};
use crate::text::words::{hash, short_fingerprint};

/// For each person.
const MOST_PROJECTS: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    pub id: ProjectId,
    pub person: String,
    /// The short name that replies give. It never changes.
    pub name: String,
    /// What its other folders are called.
    pub other_names: Vec<String>,
    pub repository: Repository,
}

/// Every person's projects, in the order in which they were first seen.
#[derive(Clone, Debug, Default)]
pub struct Projects {
    all: Vec<Project>,
    places: HashMap<ProjectId, usize>,
}

/// The projects as they will be once some changes are stored.
#[derive(Clone)]
pub struct ProjectChanges {
    pub projects: Arc<Projects>,
    changed: BTreeSet<ProjectId>,
    /// A batch names the same few projects again and again.
    resolved: HashMap<(String, ProjectRef), Option<ProjectId>>,
}

impl ProjectChanges {
    pub fn new(projects: Arc<Projects>) -> Self {
        Self {
            projects,
            changed: BTreeSet::new(),
            resolved: HashMap::new(),
        }
    }

    /// The project in which the person writes, which is added if it is new.
    pub fn resolve(
        &mut self,
        person: &str,
        wanted: Option<&ProjectRef>,
    ) -> Result<Option<ProjectId>> {
        let Some(wanted) = wanted else {
            return Ok(None);
        };
        let key = (person.to_owned(), wanted.clone());
        if let Some(&id) = self.resolved.get(&key) {
            return Ok(id);
        }
        let records = self.projects.on_writing(person, wanted)?;
        let id = records.first().map(|record| record.id);
        records.into_iter().for_each(|record| self.put(record));
        self.resolved.insert(key, id);
        Ok(id)
    }

    pub fn put(&mut self, record: Project) {
        if self.projects.get(record.id) != Some(&record) {
            self.changed.insert(record.id);
            Arc::make_mut(&mut self.projects).put(record);
        }
    }

    /// The records to store, each with its position among all.
    pub fn records(&self) -> Vec<(usize, Project)> {
        let places = self.changed.iter().map(|id| self.projects.places[id]);
        places
            .map(|place| (place, self.projects.all[place].clone()))
            .collect()
    }
}

impl Project {
    fn new(person: &str, name: &str, repository: Repository) -> Self {
        let Repository {
            remotes,
            first_commits,
            clones,
        } = &repository;
        let marks = remotes
            .iter()
            .chain(first_commits)
            .chain(clones)
            .map(String::as_str);
        let lowercase = name.to_lowercase();
        let parts: Vec<_> = [person, &lowercase].into_iter().chain(marks).collect();
        let id = ProjectId(short_fingerprint(&parts));
        Self {
            id,
            person: person.into(),
            name: name.into(),
            other_names: Vec::new(),
            repository,
        }
    }

    fn is_only_a_name(&self) -> bool {
        self.repository.is_unknown()
    }

    fn has_folder_called(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.other_names
            .iter()
            .chain([&self.name])
            .any(|known| known.to_lowercase() == name)
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.has_folder_called(name)
            || self.repository.has_remote_ending_in(name)
            || self.full_name() == name
    }

    /// A name that no other repository has.
    pub fn full_name(&self) -> String {
        let by_id = || format!("{}@{:.6}", self.name, String::from(self.id));
        self.repository
            .remotes
            .last()
            .cloned()
            .unwrap_or_else(by_id)
    }

    fn is_alike(&self, other: &Self) -> bool {
        // Only its own person can attach a name to a repository. For teammates, the name must do.
        let goes_by_name =
            self.person != other.person && (self.is_only_a_name() || other.is_only_a_name());
        if goes_by_name {
            return self.is_called(&other.name) || other.is_called(&self.name);
        }
        self.id == other.id || self.repository.likeness(&other.repository).is_some()
    }

    /// For an export.
    pub fn known_repository(&self) -> Option<Repository> {
        Some(self.repository.clone()).filter(|repository| !repository.is_unknown())
    }
}

impl Projects {
    pub fn new(all: Vec<Project>) -> Self {
        let places = all
            .iter()
            .enumerate()
            .map(|(place, project)| (project.id, place))
            .collect();
        Self { all, places }
    }

    pub fn get(&self, id: ProjectId) -> Option<&Project> {
        self.places.get(&id).map(|&place| &self.all[place])
    }

    pub fn name(&self, id: Option<ProjectId>) -> Option<String> {
        Some(self.get(id?)?.name.clone())
    }

    fn put(&mut self, project: Project) {
        match self.places.get(&project.id) {
            Some(&place) => self.all[place] = project,
            None => {
                self.places.insert(project.id, self.all.len());
                self.all.push(project);
            }
        }
    }

    fn of<'a>(&'a self, person: &str) -> impl Iterator<Item = &'a Project> {
        self.all
            .iter()
            .filter(move |project| project.person == person)
    }

    fn alike_to(&self, project: &Project) -> impl Iterator<Item = ProjectId> {
        self.all
            .iter()
            .filter(|other| other.is_alike(project))
            .map(|other| other.id)
    }

    /// Everyone's records of the same project. No project is alike only to no project.
    pub fn alike(&self, id: Option<ProjectId>) -> Vec<Option<ProjectId>> {
        match id.and_then(|id| self.get(id)) {
            Some(project) => self.alike_to(project).map(Some).collect(),
            None => vec![id],
        }
    }

    /// The records to read for a project. Of those that are not `is_known`, a name tells nothing.
    pub fn matching(
        &self,
        person: &str,
        wanted: &ProjectRef,
        is_known: &dyn Fn(&Project) -> bool,
    ) -> Result<Vec<ProjectId>> {
        let records = match wanted {
            _ if wanted.name().is_empty() => Vec::new(),
            ProjectRef::Name(_) => self
                .called(wanted.name(), is_known)?
                .into_iter()
                .cloned()
                .collect(),
            ProjectRef::Folder { repository, .. } => {
                self.on_seeing(person, wanted.name(), repository)
            }
        };
        Ok(records
            .iter()
            .flat_map(|record| self.alike_to(record).chain([record.id]))
            .collect())
    }

    /// The records with a name that someone typed, which must not be two repositories.
    pub fn called(&self, name: &str, is_known: &dyn Fn(&Project) -> bool) -> Result<Vec<&Project>> {
        let called: Vec<_> = self
            .all
            .iter()
            .filter(|project| project.is_called(name) && is_known(project))
            .collect();
        let mut distinct = Vec::<&Project>::new();
        for project in called.iter().filter(|project| !project.is_only_a_name()) {
            if !distinct.iter().any(|other| other.is_alike(project)) {
                distinct.push(project);
            }
        }
        if distinct.len() > 1 {
            let names: Vec<_> = distinct.iter().map(|project| project.full_name()).collect();
            return Err(Error::usage(format!(
                "the project `{name}` is ambiguous: {} repositories have that name",
                names.len()
            ))
            .hint(format!("name its folder, or one of: {}", names.join(", "))));
        }
        Ok(called)
    }

    /// The person's records as they must be once this folder has been seen. The first is its
    /// project.
    pub fn on_seeing(&self, person: &str, name: &str, seen: &Repository) -> Vec<Project> {
        let mut unattached = self.of(person).filter(|project| project.is_only_a_name());
        if seen.is_unknown() {
            let known = unattached
                .find(|project| project.has_folder_called(name))
                .cloned();
            return vec![known.unwrap_or_else(|| self.new_record(person, name, seen))];
        }
        let alike = self
            .of(person)
            .filter_map(|project| Some((seen.likeness(&project.repository)?, project)));
        let surest = alike.min_by_key(|(likeness, _)| Reverse(*likeness));
        let known = surest.map(|(_, project)| project);

        // A name attaches to the first repository that is seen under it.
        let is_new_name = |name: &&str| known.is_none_or(|known| !known.has_folder_called(name));
        let mut names: Vec<_> = [name].into_iter().filter(is_new_name).collect();
        if known.is_none() {
            names.extend(seen.names());
        }
        let attached =
            unattached.filter(|project| names.iter().any(|name| project.has_folder_called(name)));
        let mut records: Vec<_> = known.into_iter().chain(attached).cloned().collect();
        if records.is_empty() {
            return vec![self.new_record(person, name, seen)];
        }
        for record in &mut records {
            record.repository.learn(seen);
            if !record.has_folder_called(name) {
                learn(&mut record.other_names, &[name.into()]);
            }
        }
        records
    }

    fn new_record(&self, person: &str, name: &str, repository: &Repository) -> Project {
        let mut project = Project::new(person, name, repository.clone());
        // A name that has attached to a repository keeps the id that it had as a name.
        while self.places.contains_key(&project.id) {
            project.id = ProjectId(hash(&String::from(project.id)));
        }
        project
    }

    /// The records to store so that the person can write in a project. The first is that project.
    /// A name that could mean several repositories stays a name.
    fn on_writing(&self, person: &str, wanted: &ProjectRef) -> Result<Vec<Project>> {
        wanted.check()?;
        let name = checked_label(wanted.name())?;
        let records = match wanted {
            _ if name.is_empty() => Vec::new(),
            ProjectRef::Folder { repository, .. } => self.on_seeing(person, &name, repository),
            ProjectRef::Name(_) => {
                let called = self
                    .called(&name, &|project| project.person == person)
                    .unwrap_or_default();
                match called
                    .into_iter()
                    .min_by_key(|project| !project.is_only_a_name())
                {
                    Some(project) => vec![project.clone()],
                    None => self.on_seeing(person, &name, &Repository::default()),
                }
            }
        };
        let is_new = records.iter().any(|record| self.get(record.id).is_none());
        if is_new && self.of(person).count() >= MOST_PROJECTS {
            return Err(
                Error::usage(format!("a person has at most {MOST_PROJECTS} projects"))
                    .hint("use one that exists"),
            );
        }
        Ok(records)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder(name: &str, [remote, commit, clone]: [&str; 3]) -> ProjectRef {
        let marks = |mark: &str| mark.split_whitespace().map(String::from).collect();
        let repository = Repository {
            remotes: marks(remote),
            first_commits: marks(commit),
            clones: marks(clone),
        };
        ProjectRef::Folder {
            name: name.into(),
            repository,
        }
    }

    fn named(name: &str) -> ProjectRef {
        ProjectRef::Name(name.into())
    }

    fn write(projects: &mut Projects, person: &str, wanted: &ProjectRef) -> ProjectId {
        let records = projects.on_writing(person, wanted).unwrap();
        let id = records[0].id;
        records.into_iter().for_each(|record| projects.put(record));
        id
    }

    #[test]
    fn a_repository_is_one_project_and_its_namesake_another() {
        let mut projects = Projects::default();
        let api = write(&mut projects, "ana", &folder("api", ["", "c1", "here"]));
        for same in [
            folder("renamed", ["x.org/acme/api", "", "here"]),
            folder("elsewhere", ["x.org/acme/api", "", "there"]),
            folder("copy", ["", "c1", "third"]),
            named("RENAMED"),
            named("acme/api"),
        ] {
            assert_eq!(write(&mut projects, "ana", &same), api, "{same:?}");
        }
        for other in [
            folder("api", ["x.org/globex/api", "c1", "fork"]),
            folder("api", ["", "", ""]),
        ] {
            assert_ne!(write(&mut projects, "ana", &other), api, "{other:?}");
        }
        let error = projects
            .matching("ana", &named("api"), &|_| true)
            .unwrap_err();
        assert!(
            error
                .to_string()
                .contains("x.org/acme/api, x.org/globex/api"),
            "{error}"
        );
    }

    #[test]
    fn a_name_attaches_to_the_first_repository_of_its_own_person() {
        let mut projects = Projects::default();
        let name = write(&mut projects, "ana", &named("api"));
        let teammates = write(
            &mut projects,
            "bo",
            &folder("api", ["x.org/globex/api", "", ""]),
        );
        assert!(projects.alike(Some(teammates)).contains(&Some(name)));
        assert_eq!(
            write(
                &mut projects,
                "ana",
                &folder("checkout", ["x.org/acme/api", "", ""])
            ),
            name
        );
        assert_eq!(projects.alike(Some(teammates)), [Some(teammates)]);
        assert_ne!(
            write(
                &mut projects,
                "ana",
                &folder("api", ["x.org/globex/api", "", ""])
            ),
            name
        );
        assert_ne!(
            write(&mut projects, "ana", &folder("api", ["", "", ""])),
            name
        );
    }
}
