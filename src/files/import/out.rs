//! Turns what a format's reader found into events, by the rules that all formats share: who the
//! user is, what counts as their words, ids, times and limits.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::Path;
use std::{io, mem};

use sha2::{Digest, Sha256};

use super::content::Words;
use super::json::Json;
use super::split::CUT_SHORT;
use super::{Event, Options, Result, Stop, time};
use crate::memory::{IncomingMessage, ProjectRef, Role};
use crate::text::display::clipped;

/// A file that starts with this many bad records is in some other format.
const MAX_DOUBTS: usize = 1000;
/// In columns.
const LONGEST_TITLE: usize = 120;
/// Repeats are counted over at least this many different messages, which bounds memory.
const GENERATION: usize = 900_000;

/// What the messages of a conversation have in common.
#[derive(Clone, Default)]
pub struct Thread {
    pub conversation: String,
    pub title: Option<String>,
    pub channel: Option<String>,
    pub project: Option<ProjectRef>,
    /// It takes place in an ignored folder.
    pub is_ignored: bool,
}

/// A message as its format gives it.
pub struct RawMessage<'a> {
    pub id: Option<&'a str>,
    pub role: Role,
    /// Every name and id of the speaker, the one to display first. Empty ones are skipped; none
    /// means the user.
    pub names: &'a [&'a str],
    pub at: &'a Json<'a>,
    pub words: Words,
}

pub struct Out<'a> {
    pub options: &'a Options,
    /// Where the current record starts.
    pub line: usize,
    sink: &'a mut dyn FnMut(Event) -> io::Result<()>,
    file: String,
    /// Faults, by line, held back until the file proves to be in a known format.
    doubts: Option<Vec<(usize, String)>>,
    repeats: [HashMap<u64, u32>; 2],
    bytes_read: &'a Cell<u64>,
    bytes_told: u64,
    size: Option<u64>,
}

impl<'a> Out<'a> {
    pub fn new(
        options: &'a Options,
        sink: &'a mut dyn FnMut(Event) -> io::Result<()>,
        bytes_read: &'a Cell<u64>,
        size: Option<u64>,
    ) -> Self {
        let (file, repeats) = Default::default();
        Self {
            options,
            line: 1,
            sink,
            file,
            doubts: None,
            repeats,
            bytes_read,
            bytes_told: 0,
            size,
        }
    }

    /// Starts a file, or a member of an archive.
    pub fn open(&mut self, path: &Path) {
        self.file = path.display().to_string();
        self.line = 1;
        self.doubts = Some(Vec::new());
        self.repeats = Default::default();
    }

    /// Fails if the file has had nothing but faults, unless its first record is only still being
    /// written.
    pub fn close(&mut self) -> Result {
        match self.doubts.as_deref() {
            Some([(_, why)]) if why == CUT_SHORT => self.recognised(),
            Some([(line, why), ..]) => Err(Stop::Unknown(format!("line {line}: {why}"))),
            _ => Ok(()),
        }
    }

    pub fn finish(&mut self) -> Result {
        self.bytes_read.update(|bytes| self.size.unwrap_or(bytes));
        self.progress()
    }

    pub fn progress(&mut self) -> Result {
        let total = self.bytes_read.get().min(self.size.unwrap_or(u64::MAX));
        match total - mem::replace(&mut self.bytes_told, total) {
            0 => Ok(()),
            bytes => self.send(Event::Read { bytes }),
        }
    }

    pub fn send(&mut self, event: Event) -> Result {
        (self.sink)(event).map_err(Stop::Sink)
    }

    /// Notes that the file is in a known format, so that its faults are worth reporting one by one.
    pub fn recognised(&mut self) -> Result {
        self.doubts
            .take()
            .into_iter()
            .flatten()
            .try_for_each(|(line, why)| self.report(line, why))
    }

    pub fn ignore(&mut self, why: &'static str) -> Result {
        self.recognised()?;
        self.send(Event::Ignored { why })
    }

    pub fn broken(&mut self, why: impl Into<String>) -> Result {
        let Some(doubts) = &mut self.doubts else {
            return self.report(self.line, why.into());
        };
        doubts.push((self.line, why.into()));
        if doubts.len() < MAX_DOUBTS {
            Ok(())
        } else {
            self.close()
        }
    }

    fn report(&mut self, line: usize, why: String) -> Result {
        self.send(Event::Broken {
            place: format!("{}:{line}", self.file),
            why,
        })
    }

    pub fn say(&mut self, thread: Thread, said: RawMessage) -> Result {
        self.recognised()?;
        if thread.is_ignored
            || thread
                .project
                .as_ref()
                .is_some_and(|project| self.options.ignore.covers_project(project))
        {
            return self.ignore("messages in ignored folders and projects");
        }
        let text = match said.words {
            Words::Text(text) => text,
            Words::None(why) => return self.ignore(why),
            Words::Missing => return self.broken("the message has no \"text\" or \"content\""),
        };

        let at = match time::instant(said.at, &self.options.zone) {
            Ok(at) => at,
            Err(why) => return self.broken(why),
        };
        let mut names = said.names.iter().copied().filter(|name| !name.is_empty());
        let is_me = said.role == Role::User && names.clone().any(|name| self.is_me(name));
        let name = names.next();
        let id = match said.id {
            Some(id) => id.to_owned(),
            None => {
                // Neither `me` nor the zone goes into it, since a later run may have other options.
                let role = if said.role == Role::User {
                    "user"
                } else {
                    "assistant"
                };
                self.derive_id([
                    &thread.conversation,
                    role,
                    name.unwrap_or_default(),
                    said.at.str(),
                    &text,
                ])
            }
        };
        let speaker = name.filter(|_| !is_me).map(Into::into);
        let Thread {
            conversation,
            title,
            channel,
            project,
            ..
        } = thread;
        let title = title.map(|title| clipped(&title, LONGEST_TITLE));
        let message = IncomingMessage {
            conversation,
            id,
            role: said.role,
            speaker,
            at,
            text,
            channel,
            project,
            title,
        };
        match message.check() {
            Ok(()) => self.send(Event::Message(message)),
            Err(error) => self.broken(error.to_string()),
        }
    }

    fn is_me(&self, name: &str) -> bool {
        fn folded(name: &str) -> impl Iterator<Item = char> {
            name.trim()
                .trim_start_matches('@')
                .chars()
                .flat_map(char::to_lowercase)
        }
        self.options.me.iter().any(|me| folded(me).eq(folded(name)))
    }

    fn derive_id(&mut self, parts: [&str; 5]) -> String {
        let digest = parts.iter().fold(Sha256::new(), |hash, part| {
            hash.chain_update(part).chain_update([0xff])
        });
        let hash = digest
            .finalize()
            .iter()
            .take(8)
            .fold(0, |hash, &byte| hash << 8 | u64::from(byte));
        let [recent, older] = &mut self.repeats;
        if recent.len() >= GENERATION {
            mem::swap(recent, older);
            recent.clear();
        }
        let count = recent
            .entry(hash)
            .or_insert_with(|| older.get(&hash).copied().unwrap_or(0));
        *count += 1;
        if *count == 1 {
            format!("{hash:016x}")
        } else {
            format!("{hash:016x}-{count}")
        }
    }
}
