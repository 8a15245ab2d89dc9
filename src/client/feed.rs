//! Reads files on the client's side, and sends what they hold in bounded batches.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;

use serde::Serialize;

use super::Client;
use crate::error::{Error, Result};
use crate::ingest::{self, Event, Options};
use crate::memory::{Change, Item, ItemId, Message, Record, Role, Usage};
use crate::service::{ClaimIds, Import, Ingest, MOST_MESSAGES_A_REQUEST, RestoreItems, RestoredItems};
use crate::settings::Settings;

const ITEMS_A_BATCH: usize = 500;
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
    /// What Markdown files did to items.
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

#[derive(Debug, Serialize)]
pub struct Skipped {
    pub place: String,
    pub why: String,
}

pub struct Feed<'a> {
    client: &'a Client,
    options: Options,
    batch: Vec<Message>,
    batch_bytes: usize,
    /// Whether the batch holds messages that an export marks as read.
    batch_is_reflected: bool,
    /// An export's items wait for its end, since they refer to each other.
    exported: Vec<(Item, Usage)>,
    /// False for files that turn up in a followed folder, where an agent may have written them.
    pub vouched: bool,
    pub tally: Tally,
}

impl<'a> Feed<'a> {
    /// `me` adds to the config's names for the person.
    pub fn new(client: &'a Client, me: &[String], dry_run: bool) -> Result<Self> {
        let settings = Settings::load(&client.home)?;
        let options = Options { zone: settings.zone, me: [&settings.me, me].concat() };
        Ok(Self {
            client,
            options,
            batch: Vec::new(),
            batch_bytes: 0,
            batch_is_reflected: false,
            exported: Vec::new(),
            vouched: true,
            tally: Tally { dry_run, ..Tally::default() },
        })
    }

    /// Returns why the file could not be read, if so. An error is the service's.
    pub fn file(&mut self, path: &Path, progress: &dyn Fn(u64)) -> Result<Option<String>> {
        let (options, mut failure) = (self.options.clone(), None::<Error>);
        let read = ingest::read(path, &options, &mut |event| {
            self.take(event, progress).map_err(|error| io::Error::other(failure.insert(error).to_string()))
        });
        failure.map_or(Ok(()), Err)?;
        self.restore_items()?;
        match &read {
            Ok(()) => self.tally.files += 1,
            Err(cause) => self.skip(path.display().to_string(), cause.to_string()),
        }
        Ok(read.err().map(|cause| cause.to_string()))
    }

    pub fn skip(&mut self, place: String, why: String) {
        self.tally.unreadable += 1;
        if self.tally.skipped.len() < MOST_PLACES {
            let why = why.strip_prefix(&format!("{place}: ")).unwrap_or(&why).into();
            self.tally.skipped.push(Skipped { place, why });
        }
    }

    fn take(&mut self, event: Event, progress: &dyn Fn(u64)) -> Result<()> {
        match event {
            Event::Message(message) => {
                if let Some(speaker) = message.speaker.clone().filter(|_| message.role == Role::User) {
                    *self.tally.others.entry(speaker).or_default() += 1;
                }
                self.hold(message, false)?;
            }
            Event::Exported(_) if !self.vouched => *self.tally.ignored.entry("lines of exports").or_default() += 1,
            Event::Exported(Record::Message { message, reflected }) => {
                // Only a user's messages are reflected on, so the others fit into either kind of batch.
                let reflected = if message.role == Role::User { reflected } else { self.batch_is_reflected };
                self.hold(message, reflected)?;
            }
            Event::Exported(Record::Item { item, uses }) => self.exported.push((*item, uses)),
            Event::Exported(Record::Export { .. }) => {}
            Event::Document { file, curated, entries } => {
                let imported = self.client.call(Import {
                    file,
                    curated,
                    vouched: self.vouched,
                    entries,
                    dry_run: self.tally.dry_run,
                })?;
                self.tally.known += imported.known;
                self.tally.changes.extend(imported.changes);
            }
            Event::Ignored { why } => *self.tally.ignored.entry(why).or_default() += 1,
            Event::Broken { place, why } => self.skip(place, why),
            Event::Read { bytes } => progress(bytes),
        }
        Ok(())
    }

    fn hold(&mut self, message: Message, reflected: bool) -> Result<()> {
        if self.batch.len() == MOST_MESSAGES_A_REQUEST
            || self.batch_bytes > BATCH_BYTES
            || reflected != self.batch_is_reflected
        {
            self.flush()?;
        }
        (self.batch_bytes, self.batch_is_reflected) = (self.batch_bytes + message.text.len(), reflected);
        self.batch.push(message);
        Ok(())
    }

    fn restore_items(&mut self) -> Result<()> {
        let (mut exported, mut ids) = (std::mem::take(&mut self.exported), HashMap::new());
        exported.sort_by_key(|(item, _)| item.id);
        exported.dedup_by_key(|(item, _)| item.id);
        for batch in exported.chunks(100 * ITEMS_A_BATCH) {
            let items = batch.iter().map(|(item, _)| (item.id, item.created_at)).collect();
            ids.extend(
                batch
                    .iter()
                    .map(|(item, _)| item.id)
                    .zip(self.client.call(ClaimIds { items, dry_run: self.tally.dry_run })?),
            );
        }
        exported.retain(|(item, _)| ids[&item.id].1);
        (self.tally.restored, self.tally.known) =
            (self.tally.restored + exported.len(), self.tally.known + ids.len() - exported.len());
        let (mut count, mut bytes) = (0, 0);
        let fits = |_: &_, (next, _): &(Item, Usage)| {
            (count, bytes) = (count + 1, bytes + next.text.len() + 200 * next.sources.len());
            let has_room = count < ITEMS_A_BATCH && bytes < BATCH_BYTES;
            if !has_room {
                (count, bytes) = (0, 0);
            }
            has_room
        };
        for batch in exported.chunk_by(fits).filter(|_| !self.tally.dry_run) {
            let renumbered = |(mut item, uses): (Item, Usage)| {
                let old = item.id;
                item.renumber(|id| Some(ids.get(&id)?.0).filter(|&id| id != ItemId(0)));
                item.disputed &= !item.disputed_by.is_empty();
                (old, item, uses)
            };
            let RestoredItems { made_personal, erased } =
                self.client.call(RestoreItems { items: batch.iter().cloned().map(renumbered).collect() })?;
            (self.tally.restored, self.tally.known) = (self.tally.restored - erased, self.tally.known + erased);
            if made_personal > 0 {
                *self
                    .tally
                    .ignored
                    .entry("the scope of items that you may not share here, which are now personal")
                    .or_default() += made_personal;
            }
        }
        Ok(())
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
        }
        Ok(())
    }
}
