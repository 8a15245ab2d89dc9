//! Takes in batches of messages.

use jiff::Timestamp;

use super::{Ingest, Ingested, Serve, Session};
use crate::engine::Searchable;
use crate::error::{Error, Result};
use crate::memory::{Caller, LONGEST_MESSAGE, Message, Role, Said};
use crate::text::secrets;

pub const MOST_MESSAGES_A_REQUEST: usize = 1000;

impl Serve for Ingest {
    fn serve(self, Session { engine, caller, .. }: &Session) -> Result<Ingested> {
        let is_too_long =
            |message: &Message| message.text.len() > LONGEST_MESSAGE && message.text.chars().count() > LONGEST_MESSAGE;
        if self.messages.len() > MOST_MESSAGES_A_REQUEST || self.messages.iter().any(is_too_long) {
            let limit =
                format!("a batch holds at most {MOST_MESSAGES_A_REQUEST} messages of {LONGEST_MESSAGE} characters");
            return Err(Error::usage(limit).hint("send less at a time"));
        }
        let (now, count) = (engine.now().timestamp(), self.messages.len());
        let stored = |Message { conversation, id: message, role, speaker, at: given, text, channel, project }| {
            let (masked, Caller { person, workspace, agent, public, .. }) =
                (secrets::mask(&text).into_owned(), caller.clone());
            let at = given.and_then(|at| Timestamp::from_microsecond(at.as_microsecond()).ok()).unwrap_or(now);
            let speaker = speaker.or_else(|| (public && role == Role::User).then(|| "someone".into()));
            let is_masked = masked != text;
            let said = Said {
                key: 0,
                person,
                workspace,
                agent,
                conversation,
                message,
                role,
                speaker,
                at,
                text: masked,
                channel,
                project,
            };
            (said.fingerprint(given), is_masked, said)
        };
        let mut messages: Vec<_> = self.messages.into_iter().map(stored).collect();

        let writer = engine.writer();
        // A message that came without a time is also known by the one that it got, which its export will have.
        let both = |(first, _, said): &(i128, bool, Said)| [*first, said.fingerprint(Some(said.at))];
        let mut prints: Vec<_> = messages.iter().flat_map(both).collect();
        prints.dedup();
        let mut seen = engine.store.seen(&prints)?;
        prints.clear();
        messages.retain(|message| {
            let is_new = !seen.contains(&message.0);
            prints.extend(both(message).into_iter().filter(|&print| is_new && seen.insert(print)));
            is_new
        });
        let masked = messages.iter().filter(|message| message.1).count();
        let mut messages: Vec<_> = messages.into_iter().map(|(.., said)| said).collect();
        if !self.dry_run && !messages.is_empty() {
            writer.add_messages(&mut messages, &prints, self.reflected)?;
        }
        drop(writer);
        if !self.dry_run {
            drop(engine.corpus(Searchable::Messages)?);
        }
        Ok(Ingested { added: messages.len(), known: count - messages.len(), masked })
    }
}
