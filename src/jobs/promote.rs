//! Proposes notes that have proved themselves for long-term memory, and makes often stated memories core.

use std::collections::{BTreeMap, BTreeSet};

use super::BATCH;
use crate::error::Result;
use crate::memory::{Action, CORE_IMPORTANCE, Card, Item, ItemId, Kind, Layer, Proposal, Status};
use crate::plan::{Draft, Shift};
use crate::settings::Promote;
use crate::text::phrasing::{is_status_line, names};
use crate::text::words::words;

fn is_open_note(draft: &Draft, card: &Card) -> bool {
    let is_note = card.layer == Layer::Note && card.kind != Kind::Digest;
    is_note && card.status(draft.instant()) == Status::Active && !card.nominated && !card.has_proposal
}

pub fn run(shift: &mut Shift, limits: &Promote) -> Result<()> {
    let usage = shift.draft.engine.usage()?.clone();
    let days_recalled = |id: ItemId| usage.get(&id).map_or(0, |usage| usage.days);
    let may_qualify = |card: &Card| {
        u32::from(card.times_said) >= limits.days_said || days_recalled(card.id()) >= limits.days_recalled
    };
    for cards in shift.draft.cards(|card| is_open_note(&shift.draft, card) && may_qualify(card)).chunks(BATCH) {
        shift.batch(|draft| {
            for note in draft.items(cards)? {
                let (said, recalled) = (note.days_said(draft.now.time_zone()).len() as u32, days_recalled(note.id));
                if said >= limits.days_said {
                    nominate(draft, note, format!("said on {said} days"))?;
                } else if recalled >= limits.days_recalled {
                    nominate(draft, note, format!("recalled on {recalled} days"))?;
                }
            }
            Ok(())
        })?;
    }
    shift.batch(|draft| recurring_names(draft, limits))?;
    shift.batch(|draft| core_memories(draft, limits))
}

fn nominate(draft: &mut Draft, mut note: Item, reason: String) -> Result<()> {
    if !draft.card(note.id).is_some_and(|card| is_open_note(draft, &card)) || is_status_line(&note.text) {
        return Ok(());
    }
    note.nominated = true;
    let vector = draft.vectors([note.text.as_str()])?[0];
    let known = draft.repeat_of(&Item { layer: Layer::LongTerm, ..note.clone() }, &vector)?;
    if let Some(known) = known.filter(|known| known.stands() || known.status.is_refused()) {
        note.reason = format!("{reason}, but {} says the same", known.id);
        return draft.put(note, "already known").map(drop);
    }
    note.proposal = Proposal::to(Action::Promote, &reason);
    note.reason = reason;
    let id = draft.put(note, "proposed")?;
    draft.accept_if_unreviewed(id)
}

/// Proposes the latest note about each name that keeps coming up and that long-term memory does not know.
fn recurring_names(draft: &mut Draft, limits: &Promote) -> Result<()> {
    let since = draft.instant().as_second() - 86_400 * i64::from(limits.name_window_days);
    let mut cards = draft.cards(|card| is_open_note(draft, card) && card.said_at >= since);
    cards.sort_by_key(|card| (card.shelf(), card.said_at));
    for shelf in cards.chunk_by(|a, b| a.shelf() == b.shelf()) {
        let notes = draft.items(shelf)?;
        // A name is recognised inside a sentence, and then counted wherever it stands.
        let names: BTreeMap<_, _> =
            notes.iter().flat_map(|note| names(&note.text)).map(|name| (name.to_lowercase(), name)).collect();
        let mut mentions = BTreeMap::<&str, (BTreeSet<_>, &Item)>::new();
        for note in &notes {
            for name in words(&note.text).filter_map(|word| names.get(word.trim_end_matches("'s"))) {
                let (days, latest) = mentions.entry(name).or_insert((BTreeSet::new(), note));
                days.extend(note.days_said(draft.now.time_zone()));
                *latest = note;
            }
        }
        for (name, (days, latest)) in
            mentions.into_iter().filter(|(_, (days, _))| days.len() as u32 >= limits.days_named)
        {
            let is_known =
                |card: &Card| card.shelf() == shelf[0].shelf() && (card.layer == Layer::LongTerm || card.nominated);
            if !draft.mentions(name, is_known)? {
                nominate(draft, latest.clone(), format!("{name} came up on {} days", days.len()))?;
            }
        }
    }
    Ok(())
}

fn core_memories(draft: &mut Draft, limits: &Promote) -> Result<()> {
    let may_qualify = |card: &Card| {
        let is_repeated = u32::from(card.times_said) >= limits.times_for_core
            || (card.kind == Kind::Correction && card.has_predecessor);
        let is_lasting =
            card.layer == Layer::LongTerm && !matches!(card.kind, Kind::Event | Kind::Digest | Kind::Reminder);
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
            let verb = if item.kind == Kind::Correction { "corrected" } else { "stated" };
            (item.importance, item.made_core, item.reason) = (CORE_IMPORTANCE, true, format!("{verb} {times} times"));
            draft.put(item, "made core")?;
        }
    }
    Ok(())
}

/// The person's own statements of a memory, and for a correction those of the corrections that it replaced.
fn times_stated(draft: &mut Draft, item: &Item) -> Result<usize> {
    let (mut times, mut chain, mut met) = (0, vec![item.id], BTreeSet::new());
    while let Some(id) = chain.pop() {
        let Some(link) =
            draft.linked(&Card::of(item, 0, 0), id)?.filter(|link| link.kind == item.kind && met.insert(id))
        else {
            continue;
        };
        times += link.sources.iter().filter(|source| source.is_the_persons()).count();
        chain.extend(link.replaces.iter().filter(|_| item.kind == Kind::Correction));
    }
    Ok(times)
}
