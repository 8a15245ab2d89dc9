//! Proposes notes that have proved themselves for long-term memory, and makes often stated memories
//! core.

use std::collections::{BTreeMap, BTreeSet};

use super::{BATCH, Batches};
use crate::engine::Engine;
use crate::error::Result;
use crate::memory::{
    Action, CORE_IMPORTANCE, Card, Effect, Item, ItemId, Kind, Layer, NewItem, Status,
};
use crate::plan::Draft;
use crate::settings::Promote;
use crate::text::phrasing::{is_status_line, names};
use crate::text::words::words;

fn is_open_note(draft: &Draft, card: &Card) -> bool {
    let is_note = card.layer == Layer::Note && card.kind != Kind::Digest;
    is_note
        && card.status(draft.instant()) == Status::Active
        && !card.nominated
        && !card.has_proposal
}

pub fn run(batches: &mut Batches, limits: &Promote) -> Result<()> {
    let engine = batches.engine;
    let usage = engine.usage()?.clone();
    let days_recalled = |id: ItemId| usage.get(&id).map_or(0, |usage| usage.days);
    let may_qualify = |card: &Card| {
        u32::from(card.times_said) >= limits.days_said
            || days_recalled(card.id()) >= limits.days_recalled
    };
    for cards in batches
        .draft
        .cards(|card| is_open_note(&batches.draft, card) && may_qualify(card))
        .chunks(BATCH)
    {
        batches.run(|draft| {
            for note in draft.items(cards)? {
                let said = note.days_said(draft.now.time_zone()).len() as u32;
                let recalled = days_recalled(note.id());
                if said >= limits.days_said {
                    nominate(engine, draft, note, format!("said on {said} days"))?;
                } else if recalled >= limits.days_recalled {
                    nominate(engine, draft, note, format!("recalled on {recalled} days"))?;
                }
            }
            Ok(())
        })?;
    }
    batches.run(|draft| recurring_names(engine, draft, limits))?;
    batches.run(|draft| core_memories(draft, limits))
}

fn nominate(engine: &Engine, draft: &mut Draft, mut note: Item, reason: String) -> Result<()> {
    if !draft
        .card(note.id())
        .is_some_and(|card| is_open_note(draft, &card))
        || is_status_line(&note.wording.text)
    {
        return Ok(());
    }
    note.lifecycle.nominated = true;
    let vector = engine.vectors([note.wording.text.as_str()])?[0];
    let known = draft.repeat_of(
        &NewItem {
            layer: Layer::LongTerm,
            ..note.clone().with_identity(())
        },
        &vector,
    )?;
    if let Some(known) = known.filter(|known| known.stands() || known.lifecycle.status.is_refused())
    {
        note.lifecycle.reason = format!("{reason}, but {} says the same", known.id());
        return draft.put(note, Effect::AlreadyKnown).map(drop);
    }
    note.propose(Action::Promote, &reason);
    note.lifecycle.reason = reason;
    let id = draft.put(note, Effect::Proposed)?;
    draft.accept_if_unreviewed(id)
}

/// Proposes the latest note about each name that keeps coming up and that long-term memory does not
/// know.
fn recurring_names(engine: &Engine, draft: &mut Draft, limits: &Promote) -> Result<()> {
    let since = draft.instant().as_second() - 86_400 * i64::from(limits.name_window_days);
    let mut cards = draft.cards(|card| is_open_note(draft, card) && card.said_at >= since);
    let place = |card: &Card| (card.shelf(), card.project());
    cards.sort_by_key(|card| (place(card), card.said_at));
    for shelf in cards.chunk_by(|a, b| place(a) == place(b)) {
        let notes = draft.items(shelf)?;
        // A name is recognised inside a sentence, and then counted wherever it stands.
        let names: BTreeMap<_, _> = notes
            .iter()
            .flat_map(|note| names(&note.wording.text))
            .map(|name| (name.to_lowercase(), name))
            .collect();
        let mut mentions = BTreeMap::<&str, (BTreeSet<_>, &Item)>::new();
        for note in &notes {
            for name in
                words(&note.wording.text).filter_map(|word| names.get(word.trim_end_matches("'s")))
            {
                let (days, latest) = mentions.entry(name).or_insert((BTreeSet::new(), note));
                days.extend(note.days_said(draft.now.time_zone()));
                *latest = note;
            }
        }
        for (name, (days, latest)) in mentions
            .into_iter()
            .filter(|(_, (days, _))| days.len() as u32 >= limits.days_named)
        {
            let is_known = |card: &Card| {
                place(card) == place(&shelf[0]) && (card.layer == Layer::LongTerm || card.nominated)
            };
            if !engine
                .items_mentioning(name)?
                .into_iter()
                .any(|id| draft.card(id).as_ref().is_some_and(is_known))
            {
                nominate(
                    engine,
                    draft,
                    latest.clone(),
                    format!("{name} came up on {} days", days.len()),
                )?;
            }
        }
    }
    Ok(())
}

fn core_memories(draft: &mut Draft, limits: &Promote) -> Result<()> {
    let may_qualify = |card: &Card| {
        let is_repeated = u32::from(card.times_said) >= limits.times_for_core
            || (card.kind == Kind::Correction && card.has_predecessor);
        let is_lasting = card.layer == Layer::LongTerm
            && !matches!(card.kind, Kind::Event | Kind::Digest | Kind::Reminder);
        is_repeated
            && is_lasting
            && !card.is_core()
            && !card.made_core
            && card.is_own_word
            && card.status(draft.instant()) == Status::Active
    };
    for mut item in draft.items(&draft.cards(may_qualify))? {
        let times = times_stated(draft, &item)?;
        if times >= limits.times_for_core as usize {
            let verb = if item.kind == Kind::Correction {
                "corrected"
            } else {
                "stated"
            };
            item.assessment.importance = CORE_IMPORTANCE;
            item.lifecycle.made_core = true;
            item.lifecycle.reason = format!("{verb} {times} times");
            draft.put(item, Effect::MadeCore)?;
        }
    }
    Ok(())
}

/// The person's own statements of a memory, and for a correction those of the corrections that it
/// replaced.
fn times_stated(draft: &mut Draft, item: &Item) -> Result<usize> {
    let mut times = 0;
    let mut chain = vec![item.id()];
    let mut met = BTreeSet::new();
    while let Some(id) = chain.pop() {
        let Some(link) = draft
            .linked(item.reach.shelf(), id)?
            .filter(|link| link.kind == item.kind && met.insert(id))
        else {
            continue;
        };
        times += link
            .evidence
            .iter()
            .filter(|evidence| evidence.speaker.is_human())
            .count();
        chain.extend(
            link.links
                .replaces
                .iter()
                .filter(|_| item.kind == Kind::Correction),
        );
    }
    Ok(times)
}
