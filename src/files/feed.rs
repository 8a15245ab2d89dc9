//! Reads files on the client's side, and sends what they hold in bounded batches.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde::Serialize;

use super::import::{self, Event, Options};
use super::merging;
use crate::client::Client;
use crate::error::{Error, Result};
use crate::memory::{Change, ExportedItem, IncomingMessage, ProjectRef, Record, Role, Tombstone};
use crate::service::{Import, Ingest};
use crate::settings::Settings;
const BATCH_BYTES: usize = 2 << 20;
/// Beyond this many, broken places are only counted.
const MOST_PLACES: usize = 100;

#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub dry_run: bool,
    pub files: usize,
    /// New messages.
    pub added: usize,
    /// Messages and Markdown statements that had been taken in before.
    pub known: usize,
    /// New messages in which a credential was masked.
    pub masked: usize,
    /// Items from an export.
    pub restored: usize,
    /// Items and messages that an export's purges erased here.
    pub purged: usize,
    /// What still holds their words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remains: Vec<String>,
    /// What Markdown files and exports did to the items that were here.
    pub changes: Vec<Change>,
    /// How much was left out on purpose, by reason.
    pub ignored: BTreeMap<&'static str, usize>,
    pub skipped: Vec<Skipped>,
    /// How many lines, records and files could not be read, listed in `skipped` or not.
    pub unreadable: usize,
    /// The speakers whose words were not taken as the person's own.
    #[serde(skip)]
    pub others: BTreeMap<String, usize>,
}

impl Tally {
    pub(super) fn ignore(&mut self, why: &'static str, count: usize) {
        if count > 0 {
            *self.ignored.entry(why).or_default() += count;
        }
    }

    /// Whether anything at all could be read.
    pub fn has_results(&self) -> bool {
        self.added + self.known + self.restored + self.purged + self.changes.len() > 0
    }
}

#[derive(Debug, Serialize)]
pub struct Skipped {
    pub place: String,
    pub why: String,
}

pub struct Feed<'a> {
    client: &'a Client,
    options: Options,
    batch: Vec<IncomingMessage>,
    batch_bytes: usize,
    /// Whether the batch holds messages that an export marks as read.
    batch_is_reflected: bool,
    /// An export's items wait for its end, since they refer to each other.
    exported: Vec<ExportedItem>,
    /// An export's tombstones go before its messages and items, which they may keep out.
    tombstones: Vec<Tombstone>,
    /// The project of all that is read, whatever its file says.
    pub project: Option<ProjectRef>,
    /// False for files that turn up in a followed folder, where an agent may have written them.
    pub vouched: bool,
    pub tally: Tally,
}

impl<'a> Feed<'a> {
    /// `me` adds to the config's names for the person.
    pub fn new(client: &'a Client, me: &[String], dry_run: bool) -> Result<Self> {
        let settings = Settings::load(&client.home)?;
        let options = Options {
            zone: settings.zone,
            me: [&settings.me, me].concat(),
            ignore: settings.ignore,
        };
        Ok(Self {
            client,
            options,
            batch: Vec::new(),
            batch_bytes: 0,
            batch_is_reflected: false,
            exported: Vec::new(),
            tombstones: Vec::new(),
            project: None,
            vouched: true,
            tally: Tally {
                dry_run,
                ..Tally::default()
            },
        })
    }

    /// Returns why the file could not be read, if so. An error is the service's.
    pub fn file(&mut self, path: &Path, progress: &dyn Fn(u64)) -> Result<Option<String>> {
        if self.options.ignore.covers_path(path) {
            self.tally.ignore("files in ignored folders", 1);
            return Ok(None);
        }
        let options = self.options.clone();
        let mut failure = None::<Error>;
        let read = import::read(path, &options, &mut |event| {
            self.take(event, progress)
                .map_err(|error| io::Error::other(failure.insert(error).to_string()))
        });
        failure.map_or(Ok(()), Err)?;
        self.finish_export()?;
        match &read {
            Ok(()) => self.tally.files += 1,
            Err(cause) => self.skip(path.display().to_string(), cause.to_string()),
        }
        Ok(read.err().map(|cause| cause.to_string()))
    }

    pub fn skip(&mut self, place: String, why: String) {
        self.tally.unreadable += 1;
        if self.tally.skipped.len() < MOST_PLACES {
            let why = why
                .strip_prefix(&format!("{place}: "))
                .unwrap_or(&why)
                .into();
            self.tally.skipped.push(Skipped { place, why });
        }
    }

    fn take(&mut self, event: Event, progress: &dyn Fn(u64)) -> Result<()> {
        match event {
            Event::Message(mut message) => {
                message.project = self.project.clone().or(message.project);
                if let Some(speaker) = message
                    .speaker
                    .clone()
                    .filter(|_| message.role == Role::User)
                {
                    *self.tally.others.entry(speaker).or_default() += 1;
                }
                self.hold(message, false)?;
            }
            Event::Exported(_) if !self.vouched => self.tally.ignore("lines of exports", 1),
            // Exports can be joined with `cat`.
            Event::Exported(Record::Export { .. }) => self.finish_export()?,
            Event::Exported(Record::Tombstone { tombstone }) => self.tombstones.push(tombstone),
            Event::Exported(Record::Message(exported)) => {
                self.send_tombstones()?;
                // Only a user's messages are reflected on, so the others fit into either kind of
                // batch.
                let is_turn = exported.message.role == Role::User;
                let reflected = if is_turn {
                    exported.reflected
                } else {
                    self.batch_is_reflected
                };
                self.hold(exported.incoming(), reflected)?;
            }
            Event::Exported(Record::Item(record)) => self.exported.push(*record),
            Event::Document {
                file,
                curated,
                entries,
            } => {
                let vouched = self.vouched && !crate::agents::keeps_notes_at(file.as_ref());
                let project = self.project.clone();
                let imported = self.client.call(Import {
                    file,
                    curated,
                    vouched,
                    entries,
                    project,
                    dry_run: self.tally.dry_run,
                })?;
                self.tally.known += imported.known;
                self.tally.changes.extend(imported.changes);
            }
            Event::Ignored { why } => self.tally.ignore(why, 1),
            Event::Broken { place, why } => self.skip(place, why),
            Event::Read { bytes } => progress(bytes),
        }
        Ok(())
    }

    fn hold(&mut self, message: IncomingMessage, reflected: bool) -> Result<()> {
        if self.batch.len() == Ingest::MOST_MESSAGES
            || self.batch_bytes > BATCH_BYTES
            || reflected != self.batch_is_reflected
        {
            self.flush()?;
        }
        self.batch_bytes += message.text.len();
        self.batch_is_reflected = reflected;
        self.batch.push(message);
        Ok(())
    }

    fn send_tombstones(&mut self) -> Result<()> {
        merging::send_tombstones(
            self.client,
            std::mem::take(&mut self.tombstones),
            &mut self.tally,
        )
    }

    fn finish_export(&mut self) -> Result<()> {
        self.send_tombstones()?;
        if self.exported.is_empty() {
            return Ok(());
        }
        merging::send_items(
            self.client,
            std::mem::take(&mut self.exported),
            &mut self.tally,
        )
    }

    /// Sends the messages that are still held back.
    pub fn flush(&mut self) -> Result<()> {
        if !self.batch.is_empty() {
            let sent = self.client.call(Ingest {
                messages: std::mem::take(&mut self.batch),
                dry_run: self.tally.dry_run,
                reflected: self.batch_is_reflected,
            })?;
            self.batch_bytes = 0;
            self.tally.added += sent.added;
            self.tally.known += sent.known;
            self.tally.masked += sent.masked;
            self.tally.ignore(
                "messages that are off the record, purged or ignored",
                sent.withheld,
            );
        }
        Ok(())
    }
}
