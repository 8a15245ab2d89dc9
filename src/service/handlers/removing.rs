//! Purging, and forgetting by conversation or topic. `erasure` does the work.

use std::collections::{BTreeSet, HashSet};

use super::{Serve, Session};
use crate::engine::Writer;
use crate::erasure::{ChosenMessages, Purged, forget_messages, purge};
use crate::error::Result;
use crate::memory::{ConversationId, Effect, ItemId, Notice, Operation, SourceView, Status};
use crate::plan::{Draft, Verb};
use crate::recall::{items_about, messages_about};
use crate::service::{
    FindTopic, ForgetConversations, ForgetFound, Forgotten, ItemView, Purge, Topic,
};
use crate::text::display::counted;

/// For the log, where a conversation's own name could give its subject away.
fn in_words(chosen: &ChosenMessages) -> String {
    const MOST_NAMED: usize = 5;
    let ids: BTreeSet<_> = chosen
        .messages
        .iter()
        .map(|message| message.conversation_id().short())
        .collect();
    let messages = counted(chosen.messages.len(), "message");
    if ids.len() > MOST_NAMED {
        return format!("{messages} in {}", counted(ids.len(), "conversation"));
    }
    format!("{messages} in {}", Vec::from_iter(ids).join(", "))
}

impl Serve for Purge {
    fn serve(mut self, session: &Session) -> Result<Purged> {
        let engine = session.engine;
        // A job must not write what it had read before.
        let _no_job = (!self.dry_run).then(|| session.service.runner.wait_for_turn());
        let writer = engine.writer();
        self.ids.sort_unstable();
        self.ids.dedup();
        // Whoever opened the store since that attempt has finished it.
        if session
            .earlier_attempt()?
            .is_some_and(|done| done.action == Operation::PURGE)
        {
            return Ok(Purged {
                purged: self.ids,
                messages: 0,
                remains: engine.store().purge_remarks(&session.request)?,
            });
        }
        let mut subjects: Vec<_> = self.ids.iter().map(ItemId::to_string).collect();
        let mut chosen = ChosenMessages::default();
        if let Some(selection) = &self.conversations {
            chosen = session.chosen_messages(selection)?;
            subjects.push(in_words(&chosen));
        }
        let operation = session.operation(Operation::PURGE, format!("of {}", subjects.join(", ")));
        purge(
            &writer,
            &session.caller,
            &self.ids,
            &chosen,
            Some(operation).filter(|_| !self.dry_run),
        )
    }
}

impl Session<'_> {
    /// Forgets some items and messages in one operation, so that one undo brings all of it back.
    fn forget(
        &self,
        writer: &Writer,
        ids: &[ItemId],
        chosen: &ChosenMessages,
        dry_run: bool,
    ) -> Result<Forgotten> {
        let mut draft = Draft::new(self.engine);
        draft.load(ids.iter().copied())?;
        for &id in ids {
            self.writable(&mut draft, id)?;
            draft.apply(Verb::Forget, id, self.did(Effect::Forgotten.name(), true))?;
        }
        let (guesses, staying) =
            forget_messages(self.engine, &mut draft, &self.caller.person, chosen)?;
        if !dry_run && self.earlier_attempt()?.is_none() {
            let mut operation = self.operation(Operation::FORGET, "by hand");
            if !chosen.messages.is_empty() {
                operation = self.notice(
                    Operation::FORGET,
                    format!("of {}", in_words(chosen)),
                    Notice::Author,
                );
            }
            writer.commit(&mut draft, &mut operation)?;
        }
        let mut views = |ids: BTreeSet<ItemId>| -> Result<Vec<ItemView>> {
            Ok(self.views(
                ids.into_iter()
                    .map(|id| draft.get(id))
                    .collect::<Result<_>>()?,
            ))
        };
        let items = views(ids.iter().copied().chain(guesses).collect())?;
        let mut remains = views(staying.into_iter().collect())?;
        remains.retain(|item| item.status != Status::Forgotten);
        Ok(Forgotten {
            items,
            messages: chosen.messages.len(),
            remains,
        })
    }
}

impl Serve for ForgetConversations {
    fn serve(self, session: &Session) -> Result<Forgotten> {
        // A run of `reflect` that has read these messages must not propose from them afterwards.
        let _no_job = (!self.dry_run).then(|| session.service.runner.wait_for_turn());
        let writer = session.engine.writer();
        session.forget(
            &writer,
            &[],
            &session.chosen_messages(&self.selection)?,
            self.dry_run,
        )
    }
}

impl Serve for FindTopic {
    fn serve(self, session: &Session) -> Result<Topic> {
        let Session { engine, caller, .. } = session;
        let hits = session.hits(items_about(engine, caller, &self.topic)?);
        Ok(Topic {
            hits,
            messages: session.message_views(messages_about(engine, caller, &self.topic)?),
        })
    }
}

impl Serve for ForgetFound {
    fn serve(self, session: &Session) -> Result<Forgotten> {
        let _no_job = session.service.runner.wait_for_turn();
        let writer = session.engine.writer();
        let named = |source: &SourceView| match source {
            SourceView::Message { conversation, .. } => {
                Some(ConversationId::of(&session.caller.person, conversation))
            }
            SourceView::Line { .. } => None,
        };
        let conversations: Vec<_> = self.messages.iter().filter_map(named).collect();
        let wanted: HashSet<_> = self.messages.iter().collect();
        let threads = session.engine.store().threads(&conversations, None)?;
        let messages = threads
            .into_values()
            .flatten()
            .filter(|message| wanted.contains(&message.source().view()));
        session.forget(
            &writer,
            &self.ids,
            &ChosenMessages {
                messages: messages.collect(),
                ..ChosenMessages::default()
            },
            false,
        )
    }
}
