//! The `ingest` and `source` commands.

use std::path::PathBuf;
use std::time::Duration;

use super::args::Source;
use super::{Cli, render};
use crate::client::feed::Feed;
use crate::client::{Client, sources};
use crate::error::{Doing, Error, ErrorKind, Result};

impl Cli {
    pub fn ingest(&self, paths: &[PathBuf], me: &[String], dry_run: bool) -> Result<()> {
        let mut files = Vec::new();
        for path in paths {
            let found = crate::ingest::files(path).doing(format!("read {}", path.display()))?;
            files.extend(found.into_iter().map(|file| (file == *path, file)));
        }
        let bar = self.out.bar("{bytes}/{total_bytes}").with_message("Reading");
        bar.set_length(files.iter().filter_map(|(_, file)| file.metadata().ok()).map(|file| file.len()).sum());
        let (mut feed, mut failures) = (Feed::new(&self.client, me, dry_run)?, Vec::new());
        self.client.hosting(|| {
            for (is_named, file) in &files {
                // A folder may hold all sorts of things, but a file that was named has to be read.
                failures.extend(feed.file(file, &|bytes| bar.inc(bytes))?.filter(|_| *is_named));
            }
            feed.flush()
        })?;
        bar.finish_and_clear();
        let tally = feed.tally;
        self.out.show(&tally, || render::tally(&tally))?;
        if failures.is_empty() && tally.added + tally.known + tally.restored + tally.changes.len() == 0 {
            failures.extend(
                tally
                    .skipped
                    .first()
                    .map(|skipped| format!("nothing could be read: {}: {}", skipped.place, skipped.why)),
            );
        }
        if failures.is_empty() { Ok(()) } else { Err(Error::failed(failures.join("\n"))) }
    }

    /// Goes on through a server's outage, and then sends what it missed.
    pub fn follow(&self, paths: &[PathBuf], me: &[String]) -> Result<()> {
        const PAUSE: Duration = Duration::from_secs(2);
        let absolute = |path: &PathBuf| path.canonicalize().doing(format!("follow {}", path.display()));
        let named = paths.iter().map(absolute).collect::<Result<Vec<_>>>()?;
        let client = Client::new(self.client.home.clone(), self.models.clone(), self.clock)
            .with(self.client.access.clone())?
            .long_lived();
        let (mut known, mut problem) = (sources::Stamps::new(), None);
        loop {
            let followed = if named.is_empty() { sources::list(&client.home)? } else { named.clone() };
            if followed.is_empty() {
                return Err(
                    Error::usage("there is nothing to follow").hint("name a path, or run `dormouse source add PATH`")
                );
            }
            match sources::take_changed(&client, &followed, me, &known) {
                Ok((tally, stamps)) => {
                    if tally.files > 0 {
                        tracing::info!(
                            files = tally.files,
                            added = tally.added,
                            unreadable = tally.unreadable,
                            "followed"
                        );
                    }
                    (known, problem) = (stamps, None);
                }
                Err(error) if matches!(error.kind, ErrorKind::Unauthorized | ErrorKind::Forbidden) => {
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
                let paths = sources::add(home, &path)?;
                sources::import_curated(&self.client, &path.canonicalize()?)?;
                paths
            }
            Some(Source::Remove { path }) => sources::remove(home, &path)?,
            Some(Source::List) | None => sources::list(home)?,
        };
        let lines = || paths.iter().map(|path| format!("Following {}\n", path.display())).collect();
        self.out.show(&paths, || {
            render::or_else(lines(), "Nothing is followed. `dormouse source add PATH` follows a folder.")
        })
    }
}
