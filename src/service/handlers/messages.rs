//! Takes in batches of messages.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{Serve, Session};
use crate::access::Caller;
use crate::engine::{Searchable, Writer};
use crate::erasure::{ChosenMessages, Screen, forget_messages};
use crate::error::{Error, Result};
use crate::memory::{
    ConversationId, IncomingMessage, Message, Notice, Operation, ProjectChanges, ProjectId, Role,
    nearest_valid_time,
};
use crate::plan::Draft;
use crate::recall::projects_matching;
use crate::service::{CheckProject, Ingest, Ingested};
use crate::store::NewMessages;
use crate::text::privacy::without_private_spans;
use crate::text::secrets;
use crate::text::words::terms;

/// A message on its way in.
struct Arrival {
    message: Message,
    /// The fingerprint that it had in a version that masked less.
    unmasked_fingerprint: Option<i128>,
    /// The words that were cut from it as private.
    private_words: String,
}

/// The words of `whole` that are nowhere in `rest`, as they were written.
fn words_cut(whole: &str, rest: &str) -> String {
    let kept: HashSet<_> = terms(rest).into_iter().collect();
    let words = whole.split(|character: char| !character.is_alphanumeric());
    let cut = words.filter(|word| terms(word).iter().any(|term| !kept.contains(term)));
    // A text's first word is never taken for a name.
    cut.fold("…".to_owned(), |text, word| text + " " + word)
}

impl Session<'_> {
    fn arrival(
        &self,
        incoming: IncomingMessage,
        project: Option<ProjectId>,
        now: Timestamp,
    ) -> Arrival {
        let Caller {
            person,
            workspace,
            agent,
            public,
            ..
        } = self.caller.clone();
        let IncomingMessage {
            conversation,
            id,
            role,
            mut speaker,
            at,
            text,
            channel,
            ..
        } = incoming;
        if public && role == Role::User {
            speaker.get_or_insert_with(|| "someone".into());
        }
        let is_dated = at.is_some();
        let at = at.map_or(now, nearest_valid_time);
        let mut message = Message {
            key: 0,
            person,
            workspace,
            agent,
            conversation,
            id,
            role,
            speaker,
            at,
            is_dated,
            text,
            channel,
            project,
        };

        let public_part = without_private_spans(&message.text);
        let mut private_words = String::new();
        if public_part != message.text {
            private_words = words_cut(&message.text, &public_part);
        }
        let masked = secrets::mask(&public_part);
        let mut unmasked_fingerprint = None;
        if masked != message.text {
            let masked = masked.into_owned();
            unmasked_fingerprint = Some(message.fingerprint());
            message.text = masked;
        }
        Arrival {
            message,
            unmasked_fingerprint,
            private_words,
        }
    }

    /// Hides the stored turns that a new message asks not to be remembered.
    fn forget_taken_back(&self, writer: &Writer, chosen: &ChosenMessages) -> Result<()> {
        if chosen.messages.is_empty() {
            return Ok(());
        }
        let mut draft = Draft::new(self.engine);
        forget_messages(self.engine, &mut draft, &self.caller.person, chosen)?;
        let mut operation = self.notice(
            Operation::FORGET,
            "of a turn that you asked not to remember",
            Notice::Author,
        );
        writer.commit(&mut draft, &mut operation)
    }
}

impl Serve for Ingest {
    fn serve(mut self, session: &Session) -> Result<Ingested> {
        let Session { engine, caller, .. } = session;
        if self.messages.len() > Self::MOST_MESSAGES {
            return Err(Error::usage(format!(
                "a batch holds at most {} messages",
                Self::MOST_MESSAGES
            ))
            .hint("send less at a time"));
        }
        self.messages.iter().try_for_each(IncomingMessage::check)?;
        let count = self.messages.len();
        let ignore = &engine.settings().ignore;
        self.messages.retain(|message| {
            !message
                .project
                .as_ref()
                .is_some_and(|project| ignore.covers_project(project))
        });

        let writer = engine.writer();
        let now = engine.now().timestamp();
        let mut projects = ProjectChanges::new(engine.projects());
        let mut new = NewMessages {
            reflected: self.reflected,
            ..NewMessages::default()
        };
        let mut arrivals = Vec::new();
        for mut incoming in self.messages {
            let project = projects.resolve(&caller.person, incoming.project.as_ref())?;
            if let Some(title) = incoming.title.take() {
                new.titles.insert(
                    ConversationId::of(&caller.person, &incoming.conversation),
                    secrets::mask(&title).into_owned(),
                );
            }
            arrivals.push(session.arrival(incoming, project, now));
        }

        let marks = |arrival: &Arrival| {
            [
                arrival.message.fingerprint(),
                arrival.message.dated_fingerprint(),
            ]
        };
        let marks: Vec<_> = arrivals.iter().map(marks).collect();
        let mut asked: Vec<_> = marks.iter().flatten().copied().collect();
        asked.dedup();
        asked.extend(
            arrivals
                .iter()
                .filter_map(|arrival| arrival.unmasked_fingerprint),
        );
        let mut seen = engine.store().seen(&asked)?;
        let conversations: Vec<_> = arrivals
            .iter()
            .map(|arrival| arrival.message.conversation_id())
            .collect();
        let mut screen = Screen::new(engine, &conversations)?;
        let mut known = 0;
        for (
            Arrival {
                message,
                unmasked_fingerprint,
                private_words,
            },
            marks,
        ) in arrivals.into_iter().zip(marks)
        {
            let is_new = !seen.contains(&marks[0])
                && !unmasked_fingerprint.is_some_and(|mark| seen.contains(&mark));
            if is_new {
                new.fingerprints
                    .extend(marks.into_iter().filter(|&mark| seen.insert(mark)));
            } else {
                known += 1;
            }
            screen.pass(message, &private_words, is_new);
        }
        new.withholdings = screen.changes();
        // A title is often made from the very words that are withheld.
        new.titles.retain(|id, _| !screen.has_withheld_from(*id));
        let taken_back = screen.taken_back(engine)?;
        new.messages = screen.kept;

        let added = new.messages.len();
        let masked = new
            .messages
            .iter()
            .filter(|message| message.text.contains(secrets::MASK))
            .count();
        if !self.dry_run {
            session.forget_taken_back(&writer, &taken_back)?;
            if !new.fingerprints.is_empty() || !projects.records().is_empty() {
                writer.add_messages(&mut new, &projects)?;
            }
            drop(writer);
            drop(engine.corpus(Searchable::Messages)?);
        }
        Ok(Ingested {
            added,
            known,
            masked,
            withheld: count - added - known,
        })
    }
}

impl Serve for CheckProject {
    fn serve(self, session: &Session) -> Result<()> {
        projects_matching(session.engine, &session.caller, &self.project).map(drop)
    }
}
