//! Lists and shows the caller's conversations, and works out which messages a selection means.

use std::collections::BTreeSet;

use super::{Serve, Session};
use crate::erasure::{ChosenMessages, without_hidden};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{Conversation, ConversationId, Role};
use crate::recall::{first_moment, moment_after, projects_matching};
use crate::service::{
    ConversationView, ListConversations, Selection, ShowConversation, Transcript,
};
use crate::store::MessageFilter;
use crate::text::display::clipped;

/// Conversations read at a time.
const PAGE: usize = 100;
const TITLE_COLUMNS: usize = 70;

impl Session<'_> {
    fn conversation_ids(&self, typed: &[String]) -> Result<Vec<ConversationId>> {
        let all = self
            .engine
            .store()
            .conversations_with(&self.caller.person, &MessageFilter::default())?;
        let find = |text: &String| {
            let by_name = all.iter().find(|conversation| conversation.name == *text);
            let by_id = || {
                all.iter()
                    .find(|conversation| conversation.id.short().eq_ignore_ascii_case(text))
            };
            by_name
                .or_else(by_id)
                .map(|conversation| conversation.id)
                .ok_or_else(|| no_conversation(text))
        };
        typed.iter().map(find).collect()
    }

    fn message_filter(&self, selection: &Selection) -> Result<MessageFilter> {
        let now = self.engine.now();
        let mut filter = MessageFilter::default();
        if !selection.ids.is_empty() {
            filter.conversations = Some(self.conversation_ids(&selection.ids)?);
        }
        if let Some(project) = &selection.project {
            filter.projects = Some(projects_matching(self.engine, &self.caller, project)?);
        }
        if let Some(since) = &selection.since {
            filter.since = Some(first_moment(since, &now)?);
        }
        if let Some(until) = &selection.until {
            filter.until = Some(moment_after(until, &now)?);
        }
        Ok(filter)
    }

    /// Forgotten messages are chosen too, so that they can still be purged.
    pub(super) fn chosen_messages(&self, selection: &Selection) -> Result<ChosenMessages> {
        if *selection == Selection::default() {
            return Err(Error::usage("no conversation is named")
                .hint("give an id, or --project, --since or --until"));
        }
        let messages = self
            .engine
            .store()
            .messages_matching(&self.caller.person, &self.message_filter(selection)?)?;
        let mut whole = BTreeSet::new();
        if *selection
            == (Selection {
                ids: selection.ids.clone(),
                ..Selection::default()
            })
        {
            whole.extend(messages.iter().map(|message| message.conversation.clone()));
        }
        Ok(ChosenMessages {
            messages,
            whole_conversations: whole.into_iter().collect(),
        })
    }

    /// The conversations that have a message left to show, or else `all`.
    fn transcripts(&self, conversations: &[Conversation], all: bool) -> Result<Vec<Transcript>> {
        let ids: Vec<_> = conversations
            .iter()
            .map(|conversation| conversation.id)
            .collect();
        let mut threads = self.engine.store().threads(&ids, None)?;
        let mut transcripts = Vec::new();
        for conversation in conversations.iter().cloned() {
            let thread = threads.remove(&conversation.id).unwrap_or_default();
            let stored = thread.len();
            let messages = without_hidden(self.engine, thread)?;
            let first_turn = messages.iter().find(|message| message.role == Role::User);
            let opening = match first_turn.or(messages.first()) {
                Some(message) => clipped(&message.text, TITLE_COLUMNS),
                None if all => "(forgotten)".into(),
                None => continue,
            };
            // A title is often made from the very words that are hidden.
            let title = conversation.title.filter(|_| messages.len() == stored);
            let conversation = ConversationView {
                id: conversation.id.short(),
                conversation: conversation.name,
                title: title.unwrap_or(opening),
                project: self.engine.projects().name(conversation.project),
                agent: conversation.agent,
                channel: conversation.channel,
                started_at: conversation.started_at,
                ended_at: conversation.ended_at,
                message_count: messages.len(),
            };
            transcripts.push(Transcript {
                conversation,
                messages: self.message_views(messages),
            });
        }
        Ok(transcripts)
    }
}

fn no_conversation(id: &str) -> Error {
    Error::new(
        ErrorKind::NotFound,
        format!("there is no conversation `{id}`"),
    )
    .hint("`dormouse conversations list` shows them")
}

impl Serve for ListConversations {
    fn serve(self, session: &Session) -> Result<Vec<ConversationView>> {
        let filter = session.message_filter(&self.selection)?;
        let limit = self.limit.unwrap_or(usize::MAX);
        let mut listed = Vec::new();
        for page in session
            .engine
            .store()
            .conversations_with(&session.caller.person, &filter)?
            .chunks(PAGE)
        {
            if listed.len() >= limit {
                break;
            }
            listed.extend(
                session
                    .transcripts(page, self.all)?
                    .into_iter()
                    .map(|transcript| transcript.conversation),
            );
        }
        listed.truncate(limit);
        Ok(listed)
    }
}

impl Serve for ShowConversation {
    fn serve(self, session: &Session) -> Result<Transcript> {
        let ids = session.conversation_ids(std::slice::from_ref(&self.id))?;
        let found: Vec<_> = session
            .engine
            .store()
            .conversations(&ids)?
            .into_values()
            .collect();
        session
            .transcripts(&found, false)?
            .pop()
            .ok_or_else(|| no_conversation(&self.id))
    }
}
