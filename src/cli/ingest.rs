//! The `ingest` and `source` commands.

use std::path::PathBuf;
use std::time::Duration;

use super::args::Source;
use super::{Cli, render};
use crate::client::Client;
use crate::error::{Doing, Error, ErrorKind, Result};
use crate::files::feed::Feed;
use crate::files::{export, following, repository};
use crate::memory::ProjectRef;
use crate::service::CheckProject;

impl Cli {
    /// A message's own project may stay a bare name, but one that someone typed must be clear.
    fn checked_project(&self, typed: Option<String>) -> Result<Option<ProjectRef>> {
        let Some(project) = typed.map(repository::typed) else {
            return Ok(None);
        };
        self.client.call(CheckProject {
            project: project.clone(),
        })?;
        Ok(Some(project))
    }

    pub fn ingest(
        &self,
        paths: &[PathBuf],
        me: &[String],
        project: Option<String>,
        dry_run: bool,
    ) -> Result<()> {
        let mut files = Vec::new();
        for path in paths {
            let found =
                crate::files::import::files(path).doing(format!("read {}", path.display()))?;
            files.extend(found.into_iter().map(|file| (file == *path, file)));
        }
        let bar = self
            .out
            .bar("{bytes}/{total_bytes}")
            .with_message("Reading");
        bar.set_length(
            files
                .iter()
                .filter_map(|(_, file)| file.metadata().ok())
                .map(|file| file.len())
                .sum(),
        );
        let mut feed = Feed::new(&self.client, me, dry_run)?;
        let mut failures = Vec::new();
        feed.project = self.checked_project(project)?;
        self.client.hosting(|| {
            for (is_named, file) in &files {
                // A folder may hold all sorts of things, but a file that was named has to be read.
                failures.extend(
                    feed.file(file, &|bytes| bar.inc(bytes))?
                        .filter(|_| *is_named),
                );
            }
            feed.flush()
        })?;
        bar.finish_and_clear();
        let tally = feed.tally;
        self.out.show(&tally, || render::tally(&tally))?;
        if !tally.changes.is_empty() && !dry_run {
            export::refresh_after_withdrawal(&self.client)?;
        }
        if failures.is_empty() && !tally.has_results() {
            failures.extend(tally.skipped.first().map(|skipped| {
                format!("nothing could be read: {}: {}", skipped.place, skipped.why)
            }));
        }
        if failures.is_empty() {
            Ok(())
        } else {
            Err(Error::failed(failures.join("\n")))
        }
    }

    /// Goes on through a server's outage, and then sends what it missed.
    pub fn follow(&self, paths: &[PathBuf], me: &[String], project: Option<String>) -> Result<()> {
        const PAUSE: Duration = Duration::from_secs(2);
        let absolute = |path: &PathBuf| {
            path.canonicalize()
                .doing(format!("follow {}", path.display()))
        };
        let named = paths.iter().map(absolute).collect::<Result<Vec<_>>>()?;
        let client = Client::new(self.client.home.clone(), self.models.clone(), self.clock)
            .with(self.client.access.clone())?
            .long_lived();
        let project = project.map(repository::typed);
        let mut known = following::Stamps::new();
        let mut problem = None;
        loop {
            let followed = if named.is_empty() {
                following::list(&client.home)?
            } else {
                named.clone()
            };
            if followed.is_empty() {
                return Err(Error::usage("there is nothing to follow")
                    .hint("name a path, or run `dormouse source add PATH`"));
            }
            match following::take_changed(&client, &followed, me, project.clone(), &known) {
                Ok((tally, stamps)) => {
                    if tally.files > 0 {
                        tracing::info!(
                            files = tally.files,
                            added = tally.added,
                            unreadable = tally.unreadable,
                            "followed"
                        );
                    }
                    known = stamps;
                    problem = None;
                }
                Err(error)
                    if matches!(error.kind, ErrorKind::Unauthorized | ErrorKind::Forbidden) =>
                {
                    return Err(error);
                }
                Err(error) if problem.as_ref() == Some(&error) => {}
                Err(error) => tracing::error!(error = %problem.insert(error), "will try again"),
            }
            std::thread::sleep(PAUSE);
        }
    }

    pub fn source(&self, command: Option<Source>) -> Result<()> {
        let home = &self.client.home;
        let paths = match command {
            Some(Source::Add { path }) => {
                let paths = following::add(home, &path)?;
                following::import_curated(&self.client, &path.canonicalize()?)?;
                paths
            }
            Some(Source::Remove { path }) => following::remove(home, &path)?,
            Some(Source::List) | None => following::list(home)?,
        };
        let lines = || {
            paths
                .iter()
                .map(|path| format!("Following {}\n", path.display()))
                .collect()
        };
        self.out.show(&paths, || {
            render::or_else(
                lines(),
                "Nothing is followed. `dormouse source add PATH` follows a folder.",
            )
        })
    }
}
