//! Decides which new messages are never stored: turns that are off the record or were purged
//! before, and the replies to them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::ChosenMessages;
use crate::engine::Engine;
use crate::error::Result;
use crate::memory::{ConversationId, Message, Refusal, Role, Tombstones, Withholding};
use crate::text::privacy::{Privacy, privacy_request};
use crate::text::words::terms;

/// Follows a batch of messages in order. It is shown the known ones too, since a file that is read
/// again is often the only place where the turn before a new reply can still be seen.
pub struct Screen {
    tombstones: Arc<Tombstones>,
    stored: HashMap<ConversationId, Withholding>,
    present: HashMap<ConversationId, Withholding>,
    /// The words of the latest turn's private spans. Only a reply that repeats one is withheld.
    private_terms: HashMap<ConversationId, HashSet<String>>,
    /// The conversations in which a turn of this batch was withheld, whole or in part.
    touched: HashSet<ConversationId>,
    pub kept: Vec<Message>,
    /// New requests to take back a turn that is stored already.
    retractions: Vec<Message>,
}

impl Screen {
    pub fn new(engine: &Engine, conversations: &[ConversationId]) -> Result<Self> {
        let stored = engine.store().withholdings(conversations)?;
        Ok(Self {
            tombstones: engine.tombstones()?,
            present: stored.clone(),
            stored,
            private_terms: HashMap::new(),
            touched: HashSet::new(),
            kept: Vec::new(),
            retractions: Vec::new(),
        })
    }

    /// `private_terms` are the words that were cut from it.
    pub fn pass(&mut self, message: Message, private_terms: HashSet<String>, is_new: bool) {
        let is_withheld = match message.role {
            Role::User => self.withholds_turn(&message, private_terms, is_new),
            Role::Assistant => is_new && self.withholds_reply(&message),
        };
        if is_new && !is_withheld {
            self.kept.push(message);
        }
    }

    fn was_purged(&self, message: &Message) -> bool {
        self.tombstones
            .cover(message, &|tombstone| tombstone.refusal == Refusal::Purged)
            .is_some()
    }

    /// The withholding that was in force when the message was said.
    fn during(&self, message: &Message) -> Option<Withholding> {
        let withholding = self.present.get(&message.conversation_id()).copied();
        withholding.filter(|withholding| !message.is_dated || withholding.since <= message.at)
    }

    fn withholds_reply(&self, reply: &Message) -> bool {
        let private = self.private_terms.get(&reply.conversation_id());
        let repeats = |private: &HashSet<String>| {
            terms(&reply.text).iter().any(|term| private.contains(term))
        };
        (self.during(reply).is_some() && private.is_none_or(repeats)) || self.was_purged(reply)
    }

    fn withholds_turn(
        &mut self,
        turn: &Message,
        private_terms: HashSet<String>,
        is_new: bool,
    ) -> bool {
        let conversation = turn.conversation_id();
        let during = self.during(turn);
        // Anyone may keep their own turn off the record, and only the person more than that.
        let is_own = turn.speaker.is_none();
        let request = privacy_request(&turn.text)
            .filter(|request| is_own || !matches!(request, Privacy::Resume));
        let is_open_ended = match request {
            Some(Privacy::Resume) => false,
            Some(Privacy::FromNowOn) if is_own => true,
            _ => during.is_some_and(|withholding| withholding.is_open_ended),
        };
        if matches!(request, Some(Privacy::PreviousTurn)) && is_new && is_own && during.is_none() {
            self.take_back_turn_before(turn);
        }
        let is_asked = request.is_some_and(|request| !matches!(request, Privacy::Resume));
        let is_withheld = is_open_ended || is_asked || self.was_purged(turn);

        self.private_terms.remove(&conversation);
        if is_withheld || !private_terms.is_empty() {
            let since = during
                .filter(|earlier| earlier.is_open_ended)
                .map_or(turn.at, |earlier| earlier.since);
            self.touched.insert(conversation);
            self.present.insert(
                conversation,
                Withholding {
                    since,
                    is_open_ended,
                },
            );
        } else if during.is_some() {
            self.present.remove(&conversation);
        }
        if !is_withheld && !private_terms.is_empty() {
            self.private_terms.insert(conversation, private_terms);
        }
        is_withheld
    }

    fn take_back_turn_before(&mut self, request: &Message) {
        let is_in_thread = |message: &Message| message.conversation == request.conversation;
        let turn = self
            .kept
            .iter()
            .rposition(|message| is_in_thread(message) && message.role == Role::User);
        if turn.is_none() {
            self.retractions.push(request.clone());
        }
        self.kept
            .extract_if(turn.unwrap_or(0).., |message| is_in_thread(message))
            .for_each(drop);
    }

    pub fn has_withheld_from(&self, conversation: ConversationId) -> bool {
        self.touched.contains(&conversation)
    }

    /// The withholdings that have begun, moved or ended.
    pub fn changes(&self) -> Vec<(ConversationId, Option<Withholding>)> {
        let conversations: HashSet<_> = self.stored.keys().chain(self.present.keys()).collect();
        let changed = conversations
            .into_iter()
            .filter(|id| self.stored.get(id) != self.present.get(id));
        changed
            .map(|id| (*id, self.present.get(id).copied()))
            .collect()
    }

    /// The stored turns that the person has now taken back, with the replies to them.
    pub fn taken_back(&self, engine: &Engine) -> Result<ChosenMessages> {
        let conversations: Vec<_> = self
            .retractions
            .iter()
            .map(Message::conversation_id)
            .collect();
        let threads = engine.store().threads(&conversations, None)?;
        let mut chosen = ChosenMessages::default();
        for request in &self.retractions {
            let thread = threads
                .get(&request.conversation_id())
                .map_or(&[][..], Vec::as_slice);
            let is_earlier = |message: &Message| !request.is_dated || message.at <= request.at;
            let earlier = &thread[..thread.partition_point(is_earlier)];
            if let Some(turn) = earlier
                .iter()
                .rposition(|message| message.role == Role::User)
            {
                chosen.messages.extend_from_slice(&earlier[turn..]);
            }
        }
        Ok(chosen)
    }
}
