//! Decides which new messages are never stored: turns that are off the record or were purged
//! before, and the replies to them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::ChosenMessages;
use super::traces::Giveaway;
use crate::engine::Engine;
use crate::error::Result;
use crate::memory::{
    ConversationId, Cover, Message, Refusal, Role, Tombstone, Tombstones, Withholding,
};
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
    /// Of the words that were withheld from this batch's turns, so that later echoes are too.
    giveaways: HashMap<ConversationId, Vec<Giveaway>>,
    /// The conversations in which a turn of this batch was withheld, whole or in part.
    touched: HashSet<ConversationId>,
    pub kept: Vec<Message>,
    /// New requests to take back what may be stored already.
    retractions: Vec<(Message, Privacy)>,
}

impl Screen {
    pub fn new(engine: &Engine, conversations: &[ConversationId]) -> Result<Self> {
        let stored = engine.store().withholdings(conversations)?;
        Ok(Self {
            tombstones: engine.tombstones()?,
            present: stored.clone(),
            stored,
            private_terms: HashMap::new(),
            giveaways: HashMap::new(),
            touched: HashSet::new(),
            kept: Vec::new(),
            retractions: Vec::new(),
        })
    }

    /// `private_words` are those that were cut from it.
    pub fn pass(&mut self, message: Message, private_words: &str, is_new: bool) {
        let is_withheld = match message.role {
            Role::User => self.withholds_turn(&message, private_words, is_new),
            Role::Assistant => is_new && self.withholds_reply(&message),
        };
        if is_new && !is_withheld {
            self.kept.push(message);
        }
    }

    fn purged_in<'a>(&self, message: &'a Message) -> Option<Cover<'a>> {
        let is_purge = |tombstone: &Tombstone| tombstone.refusal == Refusal::Purged;
        let as_copy = || {
            self.tombstones
                .is_copy_of_purged(message)
                .then_some(Cover::Whole)
        };
        self.tombstones.cover(message, &is_purge).or_else(as_copy)
    }

    fn echoes_withheld_words(&self, reply: &Message) -> bool {
        let giveaways = self.giveaways.get(&reply.conversation_id());
        let Some(giveaways) = giveaways.filter(|giveaways| !giveaways.is_empty()) else {
            return false;
        };
        let words = terms(&reply.text).into_iter().collect();
        giveaways.iter().any(|giveaway| giveaway.is_in(&words))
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
        let answers_withheld_turn = self.during(reply).is_some() && private.is_none_or(repeats);
        answers_withheld_turn
            || self.purged_in(reply).is_some()
            || self.echoes_withheld_words(reply)
    }

    fn withholds_turn(&mut self, turn: &Message, private_words: &str, is_new: bool) -> bool {
        let private_terms: HashSet<_> = terms(private_words).into_iter().collect();
        let conversation = turn.conversation_id();
        let during = self.during(turn);
        // Anyone may keep their own turn off the record, and only the person more than that.
        let is_own = turn.speaker.is_none();
        let request = privacy_request(&turn.text)
            .filter(|request| is_own || !matches!(request, Privacy::Resume));
        let is_open_ended = match request {
            Some(Privacy::Resume) => false,
            Some(Privacy::FromNowOn | Privacy::WholeConversation) if is_own => true,
            _ => during.is_some_and(|withholding| withholding.is_open_ended),
        };
        match request.filter(|_| is_new && is_own) {
            Some(Privacy::PreviousTurn) if during.is_none() => self.take_back_turn_before(turn),
            Some(Privacy::WholeConversation) => self.take_back_conversation(turn),
            _ => {}
        }
        let is_asked = request.is_some_and(|request| !matches!(request, Privacy::Resume));
        let purged = self.purged_in(turn);
        let is_withheld = is_open_ended || is_asked || purged.is_some();
        let withheld_words = match &purged {
            Some(Cover::Words(quotes)) => quotes.clone(),
            _ if is_withheld => vec![turn.text.as_str()],
            _ if private_words.is_empty() => Vec::new(),
            _ => vec![private_words],
        };
        self.note_giveaways(turn, &withheld_words, is_withheld);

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

    fn note_giveaways(&mut self, turn: &Message, withheld_words: &[&str], is_withheld: bool) {
        /// A reply is compared with each, and a long conversation may be off the record throughout.
        const MOST: usize = 50;
        let giveaways = self.giveaways.entry(turn.conversation_id()).or_default();
        if !is_withheld && !giveaways.is_empty() {
            // What the person goes on to say openly is no secret any more.
            let said = terms(&turn.text).into_iter().collect();
            giveaways
                .iter_mut()
                .for_each(|giveaway| giveaway.release(&said));
        }
        giveaways.extend(withheld_words.iter().map(|words| Giveaway::of(words)));
        giveaways.drain(..giveaways.len().saturating_sub(MOST));
    }

    fn take_back_conversation(&mut self, request: &Message) {
        self.kept
            .retain(|message| message.conversation != request.conversation);
        self.retractions
            .push((request.clone(), Privacy::WholeConversation));
    }

    fn take_back_turn_before(&mut self, request: &Message) {
        let is_in_thread = |message: &Message| message.conversation == request.conversation;
        let turn = self
            .kept
            .iter()
            .rposition(|message| is_in_thread(message) && message.role == Role::User);
        if turn.is_none() {
            self.retractions
                .push((request.clone(), Privacy::PreviousTurn));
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
            .map(|(request, _)| request.conversation_id())
            .collect();
        let threads = engine.store().threads(&conversations, None)?;
        let mut chosen = ChosenMessages::default();
        for (request, reach) in &self.retractions {
            let thread = threads
                .get(&request.conversation_id())
                .map_or(&[][..], Vec::as_slice);
            let is_earlier = |message: &Message| !request.is_dated || message.at <= request.at;
            let earlier = &thread[..thread.partition_point(is_earlier)];
            let first = match reach {
                Privacy::WholeConversation => Some(0),
                _ => earlier
                    .iter()
                    .rposition(|message| message.role == Role::User),
            };
            if let Some(first) = first {
                chosen.messages.extend_from_slice(&earlier[first..]);
            }
        }
        Ok(chosen)
    }
}
