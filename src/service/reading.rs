//! Lists, searches and explanations.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{
    Browse, Context, Day, Detail, Ending, History, Journal, Learning, Learnings, List, Listing, Recall, Serve, Session,
    Show, Step,
};
use crate::error::Result;
use crate::memory::{Card, Filter, Item, Kind, Layer, Role, Said, Source, Status, day_of};
use crate::plan::Draft;
use crate::recall::{Briefing, Hit, Quote, briefing, history, matcher, search};

/// How many of an item's latest sources, and of its context, `show` quotes.
const QUOTED: usize = 3;

impl Session<'_> {
    /// Sharing an item does not share the conversation behind it.
    fn around(&self, item: &Item, source: &Source, reach: u32) -> Result<Vec<Said>> {
        if item.person != self.caller.person || source.is_command() {
            return Ok(Vec::new());
        }
        self.engine.store.around(&item.person, source, reach)
    }
}

impl Serve for List {
    fn serve(self, Session { engine, caller, .. }: &Session) -> Result<Listing> {
        let (wanted, now) = (matcher(engine, caller, &self.filter)?, engine.now().timestamp());
        let is_allowed = |card: &Card| caller.agent.is_none() || card.is_recallable(now);
        let mut cards = engine.cards(|card| wanted(card) && is_allowed(card));
        let (total, newest) = (cards.len(), |card: &Card| Reverse((card.said_at, card.id())));
        if let Some(limit) = self.limit.filter(|&limit| limit < total) {
            cards.select_nth_unstable_by_key(limit, newest);
            cards.truncate(limit);
        }
        cards.sort_unstable_by_key(newest);
        Ok(Listing { items: engine.items(&cards)?, total })
    }
}

impl Serve for Recall {
    fn serve(self, Session { engine, caller, .. }: &Session) -> Result<Vec<Hit>> {
        let hits = search(engine, caller, &self.query, &self.filter, self.limit, false)?;
        engine.count_uses(hits.iter().map(|hit| hit.item.id))?;
        Ok(hits)
    }
}

impl Serve for Browse {
    fn serve(self, session: &Session) -> Result<Vec<Hit>> {
        search(session.engine, &session.caller, &self.query, &self.filter, self.limit, true)
    }
}

impl Serve for History {
    fn serve(self, session: &Session) -> Result<Vec<Quote>> {
        history(session.engine, &session.caller, &self.query, self.limit)
    }
}

impl Serve for Context {
    fn serve(self, session: &Session) -> Result<Briefing> {
        briefing(session.engine, &session.caller, &self.wish)
    }
}

impl Serve for Show {
    fn serve(self, session: &Session) -> Result<Detail> {
        let (engine, draft) = (session.engine, &mut Draft::new(session.engine));
        let item = session.visible(draft, self.id)?;
        let mut excerpts = Vec::<Vec<Said>>::new();
        let latest = |sources: &[Source], reach| {
            sources.iter().rev().take(QUOTED).map(|source| (source.clone(), reach)).collect::<Vec<_>>()
        };
        for (source, reach) in [latest(&item.sources, 2), latest(&item.context, 0)].concat() {
            if !excerpts.iter().flatten().any(|said| said.source() == source) {
                excerpts.extend(Some(session.around(&item, &source, reach)?).filter(|excerpt| !excerpt.is_empty()));
            }
        }
        let (mut revisions, reader) = (engine.store.revisions_of_item(self.id)?, session.caller.reader());
        revisions.retain(|revision| reader.sees(&Card::of(&revision.item, 0, 0)));
        let operations =
            engine.store.operations_by_id(&revisions.iter().map(|revision| revision.operation).collect::<Vec<_>>())?;
        let operations = session.visible_operations(operations)?;
        let step = |revision: crate::memory::Revision| {
            let operation = operations
                [operations.binary_search_by_key(&revision.operation, |operation| operation.id).ok()?]
            .clone();
            let text = (revision.wording == revision.number).then_some(revision.item.text);
            Some(Step { what: revision.what, reason: revision.item.reason, text, operation })
        };
        let uses = engine.usage()?.get(&self.id).copied().unwrap_or_default();
        let predecessors = item.replaces.iter().filter_map(|&id| session.visible(draft, id).ok()).collect();
        Ok(Detail { item, uses, excerpts, predecessors, history: revisions.into_iter().filter_map(step).collect() })
    }
}

impl Serve for Journal {
    fn serve(self, Session { engine, caller, .. }: &Session) -> Result<Vec<Day>> {
        let (reader, now) = (caller.reader(), engine.now());
        let day = |second: i64| day_of(jiff::Timestamp::from_second(second).unwrap_or_default(), now.time_zone());
        let is_entry = |card: &Card| {
            let is_note = (card.layer == Layer::Note || card.nominated) && card.kind != Kind::Digest;
            is_note && card.is_recallable(now.timestamp()) && reader.sees(card)
        };
        let mut cards = engine.cards(is_entry);
        cards.retain(|card| self.last.is_none_or(|last| day(card.first_said_at) <= last));
        cards.sort_unstable_by_key(|card| Reverse(card.said_at));
        let mut days = BTreeMap::<_, Vec<Item>>::new();
        for cards in cards.chunks(256) {
            if days.keys().rev().nth(self.days.saturating_sub(1)).is_some_and(|&oldest| day(cards[0].said_at) < oldest)
            {
                break;
            }
            for note in engine.items(cards)? {
                for said in note
                    .days_said(now.time_zone())
                    .into_iter()
                    .filter(|said| self.last.is_none_or(|last| *said <= last))
                {
                    days.entry(said).or_default().push(note.clone());
                }
            }
        }
        let day = |(day, mut notes): (_, Vec<Item>)| {
            notes.sort_by_key(|note| {
                (note.sources.iter().map(Source::at).find(|&at| day_of(at, now.time_zone()) == day), note.id)
            });
            Day { day, notes }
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
            let said = item
                .context
                .iter()
                .max_by_key(|source| source.at())
                .map(|source| session.around(&item, source, 0))
                .transpose()?;
            Ok(Learning { corrected: said.into_iter().flatten().find(|said| said.role == Role::Assistant), item })
        };
        List { filter, limit: self.limit }.serve(session)?.items.into_iter().map(learning).collect()
    }
}

impl Serve for Ending {
    fn serve(self, Session { engine, caller, .. }: &Session) -> Result<Vec<Item>> {
        let (reader, now) = (caller.reader(), engine.now().timestamp());
        let horizon = now.as_second() + 86_400 * i64::from(self.within_days);
        let mut cards =
            engine.cards(|card| card.ends_at < horizon && card.status(now) == Status::Active && reader.sees(card));
        cards.sort_unstable_by_key(|card| (card.ends_at, card.id()));
        engine.items(cards.iter().take(self.limit))
    }
}
