//! Reads the messages that it has not read, and turns what is worth keeping into candidates and
//! notes.

mod findings;
mod spans;

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use self::findings::{Finding, Moment};
use super::ReportProgress;
use crate::engine::Engine;
use crate::erasure::hidden_by_choice;
use crate::error::Result;
use crate::index::Vector;
use crate::jobs::Batches;
use crate::memory::{Action, Card, Effect, Kind, NewItem};
use crate::plan::{Admission, Draft};
use crate::settings::Reflect;
use crate::store::Unread;
use crate::text::display::counted;
use crate::text::words::terms;

const MESSAGES_A_BATCH: usize = 256;
/// How many earlier messages are looked at for role-play and for what "that" means.
const LOOK_BACK: usize = 14;

/// When the message's conversation will count as quiet. What an undo has made unread waits for a
/// full run.
pub fn quiet_at(unread: &Unread, limits: &Reflect) -> Timestamp {
    let at = unread
        .quiet_since
        .checked_add(SignedDuration::from_mins(limits.quiet_minutes.into()));
    at.ok()
        .filter(|_| !unread.was_read)
        .unwrap_or(Timestamp::MAX)
}

pub fn run(
    batches: &mut Batches,
    limits: &Reflect,
    quiet_only: bool,
    progress: ReportProgress,
) -> Result<String> {
    let engine = batches.engine;
    let is_ready = |unread: &Unread| {
        Some(unread.person) == batches.draft.person
            && (!quiet_only || quiet_at(unread, limits) <= engine.now().timestamp())
    };
    let unread: Vec<_> = engine
        .store()
        .unread(0, engine.latest().message)?
        .into_iter()
        .filter(is_ready)
        .map(|unread| unread.key)
        .collect();
    let earlier = engine.store().earlier_keys(&unread, LOOK_BACK)?;
    for (number, keys) in unread.chunks(MESSAGES_A_BATCH).enumerate() {
        progress(number * MESSAGES_A_BATCH, unread.len());
        let mut wanted: Vec<_> = keys
            .iter()
            .flat_map(|key| &earlier[key])
            .chain(keys)
            .copied()
            .collect();
        wanted.sort_unstable();
        wanted.dedup();
        let messages: HashMap<_, _> = engine
            .store()
            .messages(&wanted)?
            .into_iter()
            .map(|said| (said.key, said))
            .collect();
        let moment = |key| Moment {
            said: &messages[key],
            earlier: earlier[key].iter().map(|key| &messages[key]).collect(),
        };
        let tombstones = engine.tombstones()?;
        let open = keys
            .iter()
            .filter(|&key| !hidden_by_choice(&tombstones, &messages[key]));
        let found = findings::read(
            engine,
            &open.map(moment).collect::<Vec<_>>(),
            limits.keep_above,
        )?;
        let vectors = engine.vectors(
            found
                .iter()
                .map(|finding| finding.item().wording.text.as_str()),
        )?;
        batches.run(|draft| {
            for (finding, vector) in found.iter().zip(&vectors) {
                engine.keep_going()?;
                match finding {
                    Finding::Statement(item) => {
                        let admission =
                            Admission::of_inferred(item.layer, engine.settings().review);
                        draft.take_in(item.clone(), vector, admission)?;
                    }
                    Finding::Forget(about) => propose_forgetting(engine, draft, about, vector)?,
                }
            }
            draft.reflected.extend(keys);
            Ok(())
        })?;
    }
    Ok(format!("read {}", counted(unread.len(), "message")))
}

/// `about` holds the words that describe what is to be forgotten.
fn propose_forgetting(
    engine: &Engine,
    draft: &mut Draft,
    about: &NewItem,
    vector: &Vector,
) -> Result<()> {
    const CLEAR_MATCH: f32 = 0.6;
    const MATCH_WITH_ALL_WORDS: f32 = 0.35;
    // "Forget about the tests" waves a task away.
    if terms(&about.wording.text).len() < 2 && about.wording.text.to_lowercase().starts_with("the ")
    {
        return Ok(());
    }
    let team = engine.team();
    let reader = team
        .author(&about.reach.person, &about.reach.workspace)
        .reader();
    let now = draft.instant();
    let asked_at = about.said_at().as_second();
    let is_open = |card: &Card| {
        // The request is cited on the item, where only its author may see it.
        // On an item that teammates read, the proposal would show them a guess.
        reader.is_author(card)
            && (team.is_alone() || !card.scope.is_shared() || card.is_overheard)
            && reader.may_write(card)
            && card.stands(now)
            && card.kind != Kind::Digest
            && card.first_said_at <= asked_at
    };
    for (card, cosine) in draft.nearest(vector, MATCH_WITH_ALL_WORDS, 3, is_open)? {
        let mut item = draft.get(card.id())?;
        let known = terms(&item.wording.text);
        if cosine < CLEAR_MATCH
            && !terms(&about.wording.text)
                .iter()
                .all(|term| known.contains(term))
        {
            continue;
        }
        let day = crate::memory::day_of(about.said_at(), draft.now.time_zone());
        item.propose(Action::Forget, format!("you asked on {day} to forget it"));
        item.add_context(about.cited().cloned());
        draft.put(item, Effect::ProposedToForget)?;
        draft.accept_if_unreviewed(card.id())?;
        break;
    }
    Ok(())
}
