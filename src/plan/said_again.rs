//! Takes in a statement: as a repeat of something known, as its replacement, or as something new.

use super::Draft;
use crate::error::Result;
use crate::index::Vector;
use crate::memory::{Action, Card, Cause, Item, ItemId, Kind, Layer, Proposal, Source, Status};
use crate::models::Relation;
use crate::text::dates::without_anchors;
use crate::text::display::counted;
use crate::text::words::normalized;

/// Statements further apart than this are not compared.
const NEIGHBOUR_COSINE: f32 = 0.38;
/// Only a close paraphrase can be a repeat, so notes and past items are compared from here up.
const REPEAT_COSINE: f32 = 0.55;
const LIVE_NEIGHBOURS: usize = 4;
const PAST_NEIGHBOURS: usize = 2;

/// On whose authority a statement comes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The person's own word, given just now. It is saved, and overrides whatever they said before.
    Ordered,
    /// Saved without review, as notes are.
    Saved,
    Proposed,
}

#[derive(Default)]
struct Relations {
    same: Option<Item>,
    /// A live item that it contradicts, whichever of them was said first.
    rival: Option<(Item, f32)>,
}

impl Draft<'_> {
    /// Returns the item that now stands for the statement, or `None` if the person has refused it before.
    pub fn take_in(&mut self, statement: Item, vector: &Vector, standing: Standing) -> Result<Option<ItemId>> {
        let is_asked_anew =
            |erased_at| standing == Standing::Ordered || (statement.explicit && statement.said_at() > erased_at);
        if !self.engine.erased_at(statement.tombstone())?.is_none_or(is_asked_anew) {
            return Ok(None);
        }
        let Relations { mut same, mut rival } = self.relations(&statement, vector)?;
        if let Some(known) = same.as_mut().filter(|known| known.disputed && known.status.is_live())
            && let Some(latest) = self.reassert(known, &statement)?
        {
            (*known, rival) = (self.get(known.id)?, Some((latest, 1.0)));
        }
        let (mut item, what) = match same {
            None => (self.admitted(statement, standing), "added"),
            Some(known) if standing != Standing::Ordered && self.is_echo(&known, &statement)? => {
                return Ok(Some(known.id));
            }
            Some(known) if known.status.is_live() || standing == Standing::Ordered => {
                (self.repeated(known, &statement, standing), "said again")
            }
            // Said before it was put away, so it is more evidence, but nothing new.
            Some(known) if !self.reopens(&known, &statement) => {
                if known.status.is_refused() {
                    return Ok(None);
                }
                return self.put(self.repeated(known, &statement, Standing::Proposed), "said again").map(Some);
            }
            Some(known) => {
                let mut item = self.repeated(known, &statement, standing);
                (item.expires_at, item.reason) = (statement.expires_at, "said anew".into());
                item.replaces.clear();
                (self.admitted(item, standing), "reopened")
            }
        };
        let what = if what == "added" && item.status == Status::Pending { "proposed" } else { what };
        let mut overtaken_by = None;
        match rival {
            Some((later, _)) if later.said_at() > item.said_at() && standing != Standing::Ordered => {
                overtaken_by = Some(later).filter(|_| item.status == Status::Pending);
            }
            Some((older, certainty))
                if !item.replaces.contains(&older.id)
                    && !item.proposes(Action::Forget)
                    && !item.disputed_by.contains(&older.id) =>
            {
                item.signals.push(format!("replaces {} ({:.0}% sure)", older.id, certainty * 100.0));
                item.replaces.push(older.id);
                item.proposal = Proposal::to(Action::Replace, format!("would replace {}", older.id));
                // It is the same matter, put right once more.
                item.context.extend(
                    older.context.iter().filter(|_| item.kind == older.kind && item.person == older.person).cloned(),
                );
            }
            _ => {}
        }
        let is_new = item.id == ItemId(0);
        let item = item.as_of(&self.now);
        let what = if is_new && item.cause == Some(Cause::Expired) { "ended already" } else { what };
        let id = self.put(item, what)?;
        if let Some(planned) = self.planned.get_mut(&id).filter(|_| is_new) {
            planned.vector = Some(*vector);
        }
        if let Some(later) = overtaken_by {
            self.file_as_history(id, later)?;
        }
        self.accept_if_unreviewed(id)?;
        Ok(Some(id))
    }

    /// The known item, if any, that says the same as this one.
    pub fn repeat_of(&mut self, item: &Item, vector: &Vector) -> Result<Option<Item>> {
        Ok(self.relations(item, vector)?.same)
    }

    fn relations(&mut self, statement: &Item, vector: &Vector) -> Result<Relations> {
        let (now, ours) = (self.instant(), Card::of(statement, 0, 0));
        let comparable = |card: &Card| {
            // What the person refused stays out of both layers.
            let same_layer = card.layer == ours.layer || card.status(now).is_refused();
            let is_hidden = card.is_overheard && card.person != ours.person;
            !is_hidden
                && card.shelf() == ours.shelf()
                && same_layer
                && card.id() != ours.id()
                && card.kind != Kind::Digest
        };
        let floor = if ours.layer == Layer::LongTerm { NEIGHBOUR_COSINE } else { REPEAT_COSINE };
        let near = self.nearest(vector, floor, 8 * LIVE_NEIGHBOURS, comparable)?;
        let live = near.iter().filter(|(card, _)| card.stands(now)).take(LIVE_NEIGHBOURS);
        let past = near.iter().filter(|(card, cosine)| !card.stands(now) && *cosine > REPEAT_COSINE);
        let cards: Vec<_> = live.chain(past.take(PAST_NEIGHBOURS)).map(|&(card, _)| card).collect();
        let mut known = self.items(&cards)?;
        known.retain(|item| item.speaker == statement.speaker);

        let said = without_anchors(&statement.text);
        let texts: Vec<_> = known.iter().map(|item| without_anchors(&item.text)).collect();
        let is_verbatim: Vec<_> = texts.iter().map(|text| normalized(text) == normalized(&said)).collect();
        // "Bins go out tomorrow", said a week later, is another occasion.
        let same_occasion = |item: &Item| item.expires_at.zip(statement.expires_at).is_none_or(|(a, b)| a == b);
        let verbatim = known.iter().zip(&is_verbatim).find(|(item, is_verbatim)| **is_verbatim && same_occasion(item));
        let mut found = Relations { same: verbatim.map(|(item, _)| item.clone()), rival: None };
        if found.same.as_ref().is_some_and(|same| same.status.is_live()) {
            return Ok(found);
        }

        let others: Vec<_> = (0..known.len()).filter(|&place| !is_verbatim[place]).collect();
        let in_order = |&place: &usize| {
            let is_later = known[place].said_at() > statement.said_at();
            if is_later { (&*said, &*texts[place]) } else { (&*texts[place], &*said) }
        };
        let relations = self.engine.models.relate(&others.iter().map(in_order).collect::<Vec<_>>())?;
        for (item, (relation, certainty)) in others.iter().map(|&place| &known[place]).zip(relations) {
            let may_retire = item.stands() && ours.layer == Layer::LongTerm;
            match relation {
                Relation::Same if found.same.is_none() && item.expires_at == statement.expires_at => {
                    found.same = Some(item.clone())
                }
                Relation::Replaces
                    if may_retire
                        && found.rival.as_ref().is_none_or(|rival| outranks(item, certainty, rival, statement)) =>
                {
                    found.rival = Some((item.clone(), certainty));
                }
                _ => {}
            }
        }
        Ok(found)
    }

    /// The person has gone back to `known`. Ends the disputes that were raised against it before that, and returns
    /// the latest of the statements that had overtaken it.
    fn reassert(&mut self, known: &Item, statement: &Item) -> Result<Option<Item>> {
        let (mut latest, card) = (None, Card::of(known, 0, 0));
        for &id in known.disputed_by.iter().filter(|_| statement.sources.iter().any(Source::is_the_persons)) {
            let Some(mut rival) = self.linked(&card, id)? else { continue };
            let is_hidden = Card::of(&rival, 0, 0).is_overheard && rival.person != statement.person;
            if is_hidden || rival.said_at() > statement.said_at() || !rival.proposes(Action::Replace) {
                continue;
            }
            rival.replaces.retain(|&older| older != known.id);
            if rival.replaces.is_empty() {
                rival.proposal = Proposal::to(Action::Add, &rival.reason).filter(|_| rival.status == Status::Pending);
            }
            self.put(rival.clone(), "taken back")?;
            let mut met = vec![known.id, id];
            while let Some(&next) = rival.disputed_by.iter().find(|next| !met.contains(next)) {
                met.push(next);
                rival = self.linked(&card, next)?.unwrap_or(rival);
            }
            latest = Some(rival);
        }
        Ok(latest)
    }

    /// An agent that writes down what it has just recalled is no further evidence.
    fn is_echo(&self, known: &Item, statement: &Item) -> Result<bool> {
        if statement.sources.iter().all(Source::is_the_persons) || known.status.is_refused() {
            return Ok(false);
        }
        let usage = self.engine.usage()?.get(&known.id).copied().unwrap_or_default();
        // A line of a day's file is dated at noon, which can be before the recall that it copies.
        let is_just_before = |at| (-12..24).contains(&statement.said_at().duration_since(at).as_hours());
        Ok(usage.last.into_iter().chain(usage.briefed).any(is_just_before))
    }

    /// Whether a statement is news to an item that has been put away.
    fn reopens(&self, known: &Item, statement: &Item) -> bool {
        let said_at = statement.said_at();
        match known.status {
            Status::Rejected | Status::Forgotten => statement.explicit && said_at > known.updated_at,
            _ if known.cause == Some(Cause::ByHand) => said_at > known.updated_at,
            Status::Superseded => {
                let successor = known.replaced_by.and_then(|id| self.linked_card(&Card::of(known, 0, 0), id));
                said_at > known.said_at() && successor.is_none_or(|card| card.said_at <= said_at.as_second())
            }
            _ => said_at > known.said_at(),
        }
    }

    fn admitted(&self, mut item: Item, standing: Standing) -> Item {
        let reason = std::mem::take(&mut item.reason);
        if standing == Standing::Proposed {
            item.proposal = Proposal::to(Action::Add, &reason);
            item.set_status(Status::Pending, reason);
            item.confirmed = false;
        } else {
            item.set_status(Status::Active, reason);
        }
        item
    }

    fn repeated(&self, mut item: Item, statement: &Item, standing: Standing) -> Item {
        // An item's sources are shown to its author, who is not to learn of a teammate's conversations.
        let is_author = item.person == statement.person;
        let cited = |source: &Source| if is_author { source.clone() } else { source.without_place(&statement.person) };
        let is_new = |source: &_| !item.sources.iter().any(|known| known.is_same_occasion(source));
        let sources: Vec<_> = statement.sources.iter().map(cited).filter(is_new).collect();
        if sources.is_empty() && standing != Standing::Ordered {
            return item;
        }
        item.sources.extend(sources);
        item.sources.sort_by_key(|source| source.at());
        item.context.extend(statement.context.iter().filter(|_| is_author).cloned());
        if statement.sources.iter().all(Source::is_command) && normalized(&statement.text) != normalized(&item.text) {
            // No message holds these words, and they must not be lost if the model was wrong.
            item.signals.push(format!("said again as: {}", statement.text));
        }
        item.explicit |= statement.explicit;
        item.confidence = item.confidence.max(statement.confidence);
        let days = item.days_said(self.now.time_zone()).len();
        if days > 1 && item.expires_at.is_none() && item.layer == Layer::Note {
            // "Ran 5 km today" no longer belongs to one day.
            item.set_text(without_anchors(&item.text).into_owned());
        }
        if standing == Standing::Ordered && item.status != Status::Active {
            if !item.status.is_live() {
                (item.expires_at, item.layer) = (statement.expires_at, statement.layer);
                item.replaces.clear();
            }
            item.set_status(Status::Active, &statement.reason);
            item.proposal = item.proposal.filter(|proposal| proposal.action == Action::Replace);
        } else if item.status.is_live() {
            let times = counted(item.sources.len(), "time");
            item.reason = if days > 1 { format!("said on {days} days") } else { format!("said {times}") };
        }
        item
    }

    /// An old statement, imported after the one that replaced it, takes its place behind that one.
    fn file_as_history(&mut self, id: ItemId, mut later: Item) -> Result<()> {
        let older = self.get(id)?;
        if older.status != Status::Pending || later.replaces.contains(&id) || later.proposes(Action::Forget) {
            return Ok(());
        }
        later.replaces.push(id);
        if later.status == Status::Pending || later.suspends(&older) {
            later.proposal = Proposal::to(Action::Replace, format!("would replace {id}"));
        } else {
            self.supersede(id, &later)?;
        }
        self.put(later, "replaces an older statement").map(drop)
    }
}

/// Of two contradicted items, the one to attach to: the end of a chain, and else the surer.
fn outranks(item: &Item, certainty: f32, (best, best_certainty): &(Item, f32), statement: &Item) -> bool {
    let (earlier, later) = if item.said_at() <= best.said_at() { (item, best) } else { (best, item) };
    if later.disputes().contains(&earlier.id) {
        // A statement from before both belongs at the chain's start.
        let wanted = if statement.said_at() < later.said_at() { earlier } else { later };
        return wanted.id == item.id;
    }
    certainty > *best_certainty
}
