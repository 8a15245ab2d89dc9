//! Takes in a statement: as a repeat of something known, as its replacement, or as something new.

use super::Draft;
use crate::error::Result;
use crate::index::Vector;
use crate::memory::{
    Action, Card, Cause, Effect, Evidence, Item, ItemId, Kind, Layer, Name, NewItem, Policy, Status,
};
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
pub enum Admission {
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

impl Admission {
    /// For what a job or a file yields, and nobody has vouched for.
    pub fn of_inferred(layer: Layer, review: Policy) -> Self {
        if layer == Layer::Note && review != Policy::All {
            Self::Saved
        } else {
            Self::Proposed
        }
    }
}

impl Draft<'_> {
    /// Returns the item that now stands for the statement, or `None` if the person has refused it
    /// before.
    pub fn take_in(
        &mut self,
        statement: NewItem,
        vector: &Vector,
        admission: Admission,
    ) -> Result<Option<ItemId>> {
        let Relations {
            mut same,
            mut rival,
        } = self.relations(&statement, vector)?;
        let is_live = |item: &Item| item.lifecycle.status.is_live();
        if !same.as_ref().is_some_and(is_live) && self.is_refused(&statement, admission)? {
            return Ok(None);
        }
        // Until someone says yes, a guess changes nothing that teammates see.
        let is_shared_guess =
            self.is_team && admission == Admission::Proposed && statement.reach.scope.is_shared();
        let is_off_limits = |item: &Item| is_shared_guess && !item.is_overheard();
        if let Some(known) = same.take_if(|known| is_off_limits(known))
            && (is_live(&known) || !self.reopens(&known, &statement))
        {
            return Ok(Some(known.id()).filter(|_| !known.lifecycle.status.is_refused()));
        }
        if let Some(known) = same
            .as_mut()
            .filter(|known| known.is_disputed() && is_live(known))
            && let Some(latest) = self.reassert(known, &statement)?
        {
            *known = self.get(known.id())?;
            rival = Some((latest, 1.0));
        }

        let is_new = same.is_none();
        let (mut item, effect) = match same {
            None if admission == Admission::Proposed => (
                admitted(self.identify(statement)?, admission),
                Effect::Proposed,
            ),
            None => (
                admitted(self.identify(statement)?, admission),
                Effect::Added,
            ),
            Some(known)
                if admission != Admission::Ordered && self.is_echo(&known, &statement)? =>
            {
                return Ok(Some(known.id()));
            }
            Some(known) if is_live(&known) || admission == Admission::Ordered => (
                self.repeated(known, &statement, admission),
                Effect::SaidAgain,
            ),
            // Said before it was put away, so it is more evidence, but nothing new.
            Some(known) if !self.reopens(&known, &statement) => {
                if known.lifecycle.status.is_refused() {
                    return Ok(None);
                }
                return self
                    .put(
                        self.repeated(known, &statement, Admission::Proposed),
                        Effect::SaidAgain,
                    )
                    .map(Some);
            }
            Some(known) => {
                let mut item = self.repeated(known, &statement, admission);
                item.lifecycle.expires_at = statement.lifecycle.expires_at;
                item.lifecycle.reason = "said anew".into();
                item.links.replaces.clear();
                (admitted(item, admission), Effect::Reopened)
            }
        };

        let mut overtaken_by = None;
        match rival {
            Some((later, _))
                if later.said_at() > item.said_at() && admission != Admission::Ordered =>
            {
                overtaken_by = Some(later).filter(|later| !is_off_limits(later));
            }
            Some((older, certainty)) => propose_replacing(&mut item, &older, certainty),
            None => {}
        }
        let item = item.as_of(&self.now);
        let has_ended = is_new && item.lifecycle.cause == Some(Cause::Expired);
        let id = self.put(
            item,
            if has_ended {
                Effect::EndedAlready
            } else {
                effect
            },
        )?;
        if let Some(planned) = self.planned.get_mut(&id).filter(|_| is_new) {
            planned.vector = Some(*vector);
        }
        if let Some(later) = overtaken_by {
            self.file_as_history(id, later)?;
        }
        self.accept_if_unreviewed(id)?;
        Ok(Some(id))
    }

    /// Whether these words were purged, forgotten or rejected, and have not been asked for since.
    fn is_refused(&self, statement: &NewItem, admission: Admission) -> Result<bool> {
        if admission == Admission::Ordered {
            return Ok(false);
        }
        let refused_at = self
            .stored
            .known_tombstones()?
            .refused_at(statement, &self.projects.projects);
        Ok(
            refused_at
                .is_some_and(|at| !statement.assessment.explicit || statement.said_at() <= at),
        )
    }

    /// The known item, if any, that says the same as this statement.
    pub fn repeat_of(&mut self, statement: &NewItem, vector: &Vector) -> Result<Option<Item>> {
        Ok(self.relations(statement, vector)?.same)
    }

    fn relations(&mut self, statement: &NewItem, vector: &Vector) -> Result<Relations> {
        let now = self.instant();
        let shelf = statement.reach.shelf();
        let author = Name::of(&statement.reach.person);
        let projects = self.projects.projects.alike(statement.reach.project);
        let comparable = |card: &Card| {
            // What the person refused stays out of both layers.
            let same_layer = card.layer == statement.layer || card.is_refused();
            let is_hidden = card.is_overheard && card.person != author;
            let same_place = card.shelf() == shelf && projects.contains(&card.project());
            same_place && same_layer && !is_hidden && card.kind != Kind::Digest
        };
        let floor = if statement.layer == Layer::LongTerm {
            NEIGHBOUR_COSINE
        } else {
            REPEAT_COSINE
        };
        let near = self.nearest(vector, floor, 8 * LIVE_NEIGHBOURS, comparable)?;
        let live = near
            .iter()
            .filter(|(card, _)| card.stands(now))
            .take(LIVE_NEIGHBOURS);
        let past = near
            .iter()
            .filter(|(card, cosine)| !card.stands(now) && *cosine > REPEAT_COSINE);
        let cards: Vec<_> = live
            .chain(past.take(PAST_NEIGHBOURS))
            .map(|&(card, _)| card)
            .collect();
        let mut known = self.items(&cards)?;
        known.retain(|item| item.speaker() == statement.speaker());

        let said = without_anchors(&statement.wording.text);
        let texts: Vec<_> = known
            .iter()
            .map(|item| without_anchors(&item.wording.text))
            .collect();
        let is_verbatim: Vec<_> = texts
            .iter()
            .map(|text| normalized(text) == normalized(&said))
            .collect();
        // "Bins go out tomorrow", said a week later, is another occasion.
        let same_occasion = |item: &Item| {
            item.lifecycle
                .expires_at
                .zip(statement.lifecycle.expires_at)
                .is_none_or(|(a, b)| a == b)
        };
        let verbatim = known
            .iter()
            .zip(&is_verbatim)
            .find(|(item, is_verbatim)| **is_verbatim && same_occasion(item));
        let mut found = Relations {
            same: verbatim.map(|(item, _)| item.clone()),
            rival: None,
        };
        if found
            .same
            .as_ref()
            .is_some_and(|same| same.lifecycle.status.is_live())
        {
            return Ok(found);
        }

        let others: Vec<_> = (0..known.len())
            .filter(|&place| !is_verbatim[place])
            .collect();
        let in_order = |&place: &usize| {
            let is_later = known[place].said_at() > statement.said_at();
            if is_later {
                (&*said, &*texts[place])
            } else {
                (&*texts[place], &*said)
            }
        };
        let relations = self
            .stored
            .relate(&others.iter().map(in_order).collect::<Vec<_>>())?;
        for (item, (relation, certainty)) in
            others.iter().map(|&place| &known[place]).zip(relations)
        {
            let may_retire = item.stands() && statement.layer == Layer::LongTerm;
            match relation {
                Relation::Same
                    if found.same.is_none()
                        && item.lifecycle.expires_at == statement.lifecycle.expires_at =>
                {
                    found.same = Some(item.clone())
                }
                Relation::Replaces
                    if may_retire
                        && found
                            .rival
                            .as_ref()
                            .is_none_or(|rival| outranks(item, certainty, rival, statement)) =>
                {
                    found.rival = Some((item.clone(), certainty));
                }
                _ => {}
            }
        }
        Ok(found)
    }

    /// The person has gone back to `known`. Ends the disputes that were raised against it before
    /// that, and returns the latest of the statements that had overtaken it.
    fn reassert(&mut self, known: &Item, statement: &NewItem) -> Result<Option<Item>> {
        let mut latest = None;
        let shelf = known.reach.shelf();
        if !statement
            .evidence
            .iter()
            .any(|evidence| evidence.speaker.is_human())
        {
            return Ok(None);
        }
        for &id in &known.links.disputed_by {
            let Some(mut rival) = self.linked(shelf, id)? else {
                continue;
            };
            let is_hidden = rival.is_overheard() && rival.reach.person != statement.reach.person;
            if is_hidden
                || rival.said_at() > statement.said_at()
                || !rival.proposes(Action::Replace)
            {
                continue;
            }
            rival.links.replaces.retain(|&older| older != known.id());
            if rival.links.replaces.is_empty() {
                rival.withdraw_proposal();
            }
            self.put(rival.clone(), Effect::TakenBack)?;
            let mut met = vec![known.id(), id];
            while let Some(&next) = rival
                .links
                .disputed_by
                .iter()
                .find(|next| !met.contains(next))
            {
                met.push(next);
                rival = self.linked(shelf, next)?.unwrap_or(rival);
            }
            latest = Some(rival);
        }
        Ok(latest)
    }

    /// An agent that writes down what it has just recalled is no further evidence.
    fn is_echo(&self, known: &Item, statement: &NewItem) -> Result<bool> {
        if statement
            .evidence
            .iter()
            .all(|evidence| evidence.speaker.is_human())
            || known.lifecycle.status.is_refused()
        {
            return Ok(false);
        }
        let usage = self.stored.usage_of(known.id())?;
        // A line of a day's file is dated at noon, which can be before the recall that it copies.
        let is_just_before =
            |at| (-12..24).contains(&statement.said_at().duration_since(at).as_hours());
        Ok(usage
            .last
            .into_iter()
            .chain(usage.briefed)
            .any(is_just_before))
    }

    /// Whether a statement is news to an item that has been put away.
    fn reopens(&self, known: &Item, statement: &NewItem) -> bool {
        let said_at = statement.said_at();
        match known.lifecycle.status {
            Status::Rejected | Status::Forgotten => {
                statement.assessment.explicit && said_at > known.updated_at
            }
            _ if known.lifecycle.cause == Some(Cause::ByHand) => said_at > known.updated_at,
            Status::Superseded => {
                let successor = known
                    .links
                    .replaced_by
                    .and_then(|id| self.linked_card(known.reach.shelf(), id));
                said_at > known.said_at()
                    && successor.is_none_or(|card| card.said_at <= said_at.as_second())
            }
            _ => said_at > known.said_at(),
        }
    }

    fn repeated(&self, mut item: Item, statement: &NewItem, admission: Admission) -> Item {
        // An item's evidence is shown to its author, who is not to learn of a teammate's
        // conversations.
        let speaker = &statement.reach.person;
        let is_author = item.reach.person == *speaker;
        let cited = |evidence: &Evidence| {
            if is_author {
                evidence.clone()
            } else {
                evidence.withheld(speaker)
            }
        };
        if !item.add_evidence(statement.evidence.iter().map(cited))
            && admission != Admission::Ordered
        {
            return item;
        }
        if is_author {
            item.add_context(statement.context.iter().cloned());
        }
        item.assessment.plain_correction |= statement.assessment.plain_correction;
        item.assessment.explicit |= statement.assessment.explicit;
        item.assessment.confidence = item
            .assessment
            .confidence
            .max(statement.assessment.confidence);
        let days = item.days_said(self.now.time_zone()).len();
        if days > 1 && item.lifecycle.expires_at.is_none() && item.layer == Layer::Note {
            // "Ran 5 km today" no longer belongs to one day.
            item.wording.text = without_anchors(&item.wording.text).into_owned();
        }
        if admission == Admission::Ordered && item.lifecycle.status != Status::Active {
            if !item.lifecycle.status.is_live() {
                item.lifecycle.expires_at = statement.lifecycle.expires_at;
                item.layer = statement.layer;
                item.links.replaces.clear();
            }
            item.set_status(Status::Active, &statement.lifecycle.reason);
            item.lifecycle.proposal = item
                .lifecycle
                .proposal
                .filter(|proposal| proposal.action == Action::Replace);
        } else if item.lifecycle.status.is_live() {
            let times = counted(item.evidence.len(), "time");
            item.lifecycle.reason = if days > 1 {
                format!("said on {days} days")
            } else {
                format!("said {times}")
            };
        }
        item
    }

    /// An old statement, imported after the one that replaced it, takes its place behind that one.
    fn file_as_history(&mut self, id: ItemId, mut later: Item) -> Result<()> {
        let older = self.get(id)?;
        if older.lifecycle.status != Status::Pending
            || later.links.replaces.contains(&id)
            || later.proposes(Action::Forget)
        {
            return Ok(());
        }
        later.links.replaces.push(id);
        if later.lifecycle.status == Status::Pending || later.suspends(&older) {
            later.propose(Action::Replace, format!("would replace {id}"));
        } else {
            self.supersede(id, &later)?;
        }
        self.put(later, Effect::ReplacesOlder).map(drop)
    }
}

fn admitted(mut item: Item, admission: Admission) -> Item {
    let reason = std::mem::take(&mut item.lifecycle.reason);
    if admission == Admission::Proposed {
        item.propose(Action::Add, &reason);
        item.set_status(Status::Pending, reason);
        item.lifecycle.confirmed = false;
    } else {
        item.set_status(Status::Active, reason);
    }
    item
}

fn propose_replacing(item: &mut Item, older: &Item, certainty: f32) {
    let id = older.id();
    if item.links.replaces.contains(&id)
        || item.links.disputed_by.contains(&id)
        || item.proposes(Action::Forget)
        || id == item.id()
    {
        return;
    }
    item.assessment
        .signals
        .push(format!("replaces {id} ({:.0}% sure)", certainty * 100.0));
    item.links.replaces.push(id);
    item.propose(Action::Replace, format!("would replace {id}"));
    // It is the same matter, put right once more.
    if item.kind == older.kind && item.reach.person == older.reach.person {
        item.add_context(older.context.iter().cloned());
    }
}

/// Of two contradicted items, the one to attach to: the end of a chain, and else the surer.
fn outranks(
    item: &Item,
    certainty: f32,
    (best, best_certainty): &(Item, f32),
    statement: &NewItem,
) -> bool {
    let (earlier, later) = if item.said_at() <= best.said_at() {
        (item, best)
    } else {
        (best, item)
    };
    if later.disputes().contains(&earlier.id()) {
        // A statement from before both belongs at the chain's start.
        let wanted = if statement.said_at() < later.said_at() {
            earlier
        } else {
            later
        };
        return wanted.id() == item.id();
    }
    certainty > *best_certainty
}
