//! Lists, searches and explanations.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Serve, Session};
use crate::erasure::hidden_among;
use crate::error::{Error, Result};
use crate::memory::{
    Card, Filter, Item, ItemId, Kind, Layer, Message, Revision, Role, Source, Status, day_of,
};
use crate::plan::{Draft, Stored};
use crate::recall::{Composed, Quote, briefing, day_named, history, matcher, search};
use crate::service::{
    Briefing, Browse, Context, Day, Detail, Ending, History, Hit, ItemView, Journal, Learning,
    Learnings, List, Listing, MessageView, Recall, Show, Step,
};

/// How many of an item's latest sources, and of its context, `show` quotes.
const QUOTED: usize = 3;

impl Session<'_> {
    /// Sharing an item does not share the conversation behind it.
    fn around(&self, item: &Item, source: &Source, reach: u32) -> Result<Vec<Message>> {
        if item.reach.person != self.caller.person {
            return Ok(Vec::new());
        }
        let messages = self
            .engine
            .store()
            .around(&item.reach.person, source, reach)?;
        // Whoever opens a forgotten item by its id still sees what it rested on.
        let hidden = hidden_among(self.engine, &messages)?;
        let is_its_own = |message: &Message| {
            item.lifecycle.status == Status::Forgotten && message.source() == *source
        };
        Ok(messages
            .into_iter()
            .filter(|message| !hidden.contains(&message.key) || is_its_own(message))
            .collect())
    }

    /// Most recently said first, and how many there are whatever the limit.
    fn listed(&self, filter: &Filter, limit: Option<usize>) -> Result<(Vec<Item>, usize)> {
        let reader = self.caller.reader();
        let wanted = matcher(self.engine, &self.caller, filter)?;
        let mut cards = self
            .engine
            .cards(|card| wanted(card) && reader.may_open(card));
        let total = cards.len();
        let newest = |card: &Card| Reverse((card.said_at, card.id()));
        if let Some(limit) = limit.filter(|&limit| limit < total) {
            cards.select_nth_unstable_by_key(limit, newest);
            cards.truncate(limit);
        }
        cards.sort_unstable_by_key(newest);
        Ok((self.engine.items(&cards)?, total))
    }

    /// The conversation around each of an item's latest sources, and the messages of its context.
    fn excerpts(&self, item: &Item) -> Result<Vec<Vec<MessageView>>> {
        let sources = item
            .evidence
            .iter()
            .rev()
            .take(QUOTED)
            .map(|evidence| (&evidence.source, 2));
        let context = item
            .context
            .iter()
            .rev()
            .take(QUOTED)
            .map(|source| (source, 0));
        let mut excerpts = Vec::<Vec<Message>>::new();
        for (source, reach) in sources.chain(context) {
            if !excerpts
                .iter()
                .flatten()
                .any(|message| message.source() == *source)
            {
                excerpts.push(self.around(item, source, reach)?);
            }
        }
        excerpts.retain(|excerpt| !excerpt.is_empty());
        Ok(excerpts
            .into_iter()
            .map(|excerpt| self.message_views(excerpt))
            .collect())
    }

    fn steps(&self, id: ItemId) -> Result<Vec<Step>> {
        let reader = self.caller.reader();
        let mut revisions = self
            .engine
            .store()
            .histories(&[id])?
            .remove(&id)
            .unwrap_or_default();
        revisions.retain(|revision| reader.sees(&Card::of(&revision.item)));
        let numbers: Vec<_> = revisions
            .iter()
            .map(|revision| revision.operation)
            .collect();
        let operations =
            self.visible_operations(self.engine.store().operations_by_id(&numbers)?)?;
        let latest_wording = revisions.last().map(|latest| latest.keys.wording);
        let step = |Revision {
                        keys,
                        operation,
                        effect,
                        item,
                        ..
                    }| {
            let place = operations
                .binary_search_by_key(&operation, |operation| operation.id)
                .ok()?;
            // A digest's earlier texts quote items that may have been forgotten since.
            let is_outdated = item.kind == Kind::Digest && Some(keys.wording) != latest_wording;
            let is_shown = keys.wording == keys.revision && !is_outdated;
            let text = Some(item.wording.text).filter(|_| is_shown);
            Some(Step {
                what: effect.to_string(),
                reason: item.lifecycle.reason,
                text,
                operation: operations[place].clone(),
            })
        };
        Ok(revisions.into_iter().filter_map(step).collect())
    }
}

impl Serve for List {
    fn serve(self, session: &Session) -> Result<Listing> {
        session.learn_of(self.filter.project.as_ref())?;
        let (items, total) = session.listed(&self.filter, self.limit)?;
        Ok(Listing {
            items: session.views(items),
            total,
        })
    }
}

impl Serve for Recall {
    fn serve(self, session: &Session) -> Result<Vec<Hit>> {
        session.learn_of(self.filter.project.as_ref())?;
        let found = search(
            session.engine,
            &session.caller,
            &self.query,
            &self.filter,
            self.limit,
            false,
        )?;
        session
            .engine
            .count_uses(found.iter().map(|one| one.item.id()))?;
        Ok(session.hits(found))
    }
}

impl Serve for Browse {
    fn serve(self, session: &Session) -> Result<Vec<Hit>> {
        Ok(session.hits(search(
            session.engine,
            &session.caller,
            &self.query,
            &self.filter,
            self.limit,
            true,
        )?))
    }
}

impl Serve for History {
    fn serve(self, session: &Session) -> Result<Vec<Quote>> {
        history(session.engine, &session.caller, &self.query, self.limit)
    }
}

impl Serve for Context {
    fn serve(self, session: &Session) -> Result<Briefing> {
        session.learn_of(self.wish.project.as_ref())?;
        let Composed {
            text,
            items,
            omitted,
        } = briefing(session.engine, &session.caller, &self.wish)?;
        Ok(Briefing {
            text,
            items: session.views(items),
            omitted,
        })
    }
}

impl Serve for Show {
    fn serve(self, session: &Session) -> Result<Detail> {
        let draft = &mut Draft::new(session.engine);
        let mut item = session.visible(draft, self.id)?;
        session.caller.reader().hide_origins(&mut item);
        let mut predecessors: Vec<_> = item
            .links
            .replaces
            .iter()
            .filter_map(|&id| session.visible(draft, id).ok())
            .collect();
        predecessors.retain(|older| older.lifecycle.status != Status::Forgotten);
        Ok(Detail {
            uses: session.engine.usage_of(self.id)?,
            excerpts: session.excerpts(&item)?,
            predecessors: session.views(predecessors),
            history: session.steps(self.id)?,
            evidence: item.evidence.clone(),
            item: session.view(item),
        })
    }
}

impl Serve for Journal {
    fn serve(self, session: &Session) -> Result<Vec<Day>> {
        let engine = session.engine;
        let reader = session.caller.reader();
        let now = engine.now();
        let unreadable = |day| {
            Error::usage(format!("cannot read `{day}` as a day"))
                .hint(format!("write it as {}", now.date()))
        };
        let only_day = match &self.day {
            Some(day) => Some(day_named(day, &now).ok_or_else(|| unreadable(day))?),
            None => None,
        };
        let day = |second: i64| {
            day_of(
                jiff::Timestamp::from_second(second).unwrap_or_default(),
                now.time_zone(),
            )
        };
        let is_entry = |card: &Card| {
            let is_note =
                (card.layer == Layer::Note || card.nominated) && card.kind != Kind::Digest;
            is_note && card.is_recallable() && reader.sees(card)
        };
        let mut cards = engine.cards(is_entry);
        cards.retain(|card| {
            only_day
                .is_none_or(|only| (day(card.first_said_at)..=day(card.said_at)).contains(&only))
        });
        cards.sort_unstable_by_key(|card| Reverse(card.said_at));
        let mut days = BTreeMap::<_, Vec<Item>>::new();
        for cards in cards.chunks(256) {
            if days
                .keys()
                .rev()
                .nth(self.days.saturating_sub(1))
                .is_some_and(|&oldest| day(cards[0].said_at) < oldest)
            {
                break;
            }
            for note in engine.items(cards)? {
                for said in note
                    .days_said(now.time_zone())
                    .into_iter()
                    .filter(|said| only_day.is_none_or(|only| *said == only))
                {
                    days.entry(said).or_default().push(note.clone());
                }
            }
        }
        let day = |(day, mut notes): (_, Vec<Item>)| {
            notes.sort_by_key(|note| {
                (
                    note.times_said()
                        .find(|&at| day_of(at, now.time_zone()) == day),
                    note.id(),
                )
            });
            Day {
                day,
                notes: session.views(notes),
            }
        };
        Ok(days.into_iter().rev().take(self.days).map(day).collect())
    }
}

impl Serve for Learnings {
    fn serve(self, session: &Session) -> Result<Vec<Learning>> {
        let filter = Filter {
            statuses: vec![Status::Active, Status::Pending],
            kind: Some(Kind::Correction),
            ..Filter::default()
        };
        let learning = |item: Item| {
            let mut corrected = Vec::new();
            if let Some(source) = item.context.iter().max_by_key(|source| source.at) {
                corrected = session.message_views(session.around(&item, source, 0)?);
            }
            let corrected = corrected
                .into_iter()
                .find(|message| message.role == Role::Assistant);
            Ok(Learning {
                corrected,
                item: session.view(item),
            })
        };
        session
            .listed(&filter, self.limit)?
            .0
            .into_iter()
            .map(learning)
            .collect()
    }
}

impl Serve for Ending {
    fn serve(self, session: &Session) -> Result<Vec<ItemView>> {
        let Session { engine, caller, .. } = session;
        let reader = caller.reader();
        let now = engine.now().timestamp();
        let horizon = now.as_second() + 86_400 * i64::from(self.within_days);
        let mut cards = engine.cards(|card| {
            card.ends_at < horizon && card.status(now) == Status::Active && reader.sees(card)
        });
        cards.sort_unstable_by_key(|card| (card.ends_at, card.id()));
        Ok(session.views(engine.items(cards.iter().take(self.limit))?))
    }
}
