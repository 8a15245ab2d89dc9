//! The `ingest` and `source` commands.

use std::path::PathBuf;

use super::args::Source;
use super::{Cli, render};
use crate::client::feed::Feed;
use crate::client::sources;
use crate::error::{Doing, Error, Result};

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
