//! Stores what the dates have already done to items, lets ignored candidates lapse, and starts
//! retention.

use jiff::SignedDuration;

use super::{BATCH, Batches};
use crate::error::Result;
use crate::memory::{Action, Card, Effect, HOME_OWNER, Item, Name, Status};
use crate::plan::Draft;
use crate::settings::Expire;

pub fn run(batches: &mut Batches, limits: &Expire) -> Result<Option<String>> {
    let now = batches.draft.instant();
    for cards in batches
        .draft
        .cards(|card| card.is_overdue(now))
        .chunks(BATCH)
    {
        batches.run(|draft| {
            for item in draft.items(cards)? {
                if item.lifecycle.status == Status::Archived {
                    draft.put(item, Effect::Archived)?;
                } else {
                    draft.put(item.clone(), Effect::BroughtBack)?;
                    suspend_again(draft, &item)?;
                }
            }
            Ok(())
        })?;
    }

    let shown = batches.engine.store().shown()?;
    let is_ignored = |card: &Card| {
        let since = shown
            .get(&card.id())
            .filter(|at| at.as_second() >= card.updated_at);
        let is_old = since.is_some_and(|&at| {
            now.duration_since(at).as_hours() >= 24 * i64::from(limits.lapse_days)
        });
        is_old && card.status(now) == Status::Pending && !card.explicit
    };
    for cards in batches.draft.cards(is_ignored).chunks(BATCH) {
        batches.run(|draft| {
            for mut item in draft
                .items(cards)?
                .into_iter()
                .filter(|item| item.proposes(Action::Add) && !item.is_disputed())
            {
                item.set_status(
                    Status::Lapsed,
                    format!("shown, then ignored for {} days", limits.lapse_days),
                );
                draft.put(item, Effect::Lapsed)?;
            }
            Ok(())
        })?;
    }
    erase_old_messages(batches, limits.keep_conversations_days)
}

/// A stand-in that ended under a wrong clock let back what it stands in for.
fn suspend_again(draft: &mut Draft, stand_in: &Item) -> Result<()> {
    let Some(end) = stand_in
        .end()
        .filter(|_| stand_in.lifecycle.status == Status::Active)
    else {
        return Ok(());
    };
    for &older in &stand_in.links.replaces {
        if draft
            .card(older)
            .is_some_and(|card| card.updated_at >= end.as_second())
        {
            draft.supersede(older, stand_in)?;
        }
    }
    Ok(())
}

/// In the turn of the home's owner, for everyone.
fn erase_old_messages(batches: &Batches, days: u32) -> Result<Option<String>> {
    const LONGEST_BELIEVABLE_GAP: SignedDuration = SignedDuration::from_hours(24 * 365);
    let now = &batches.draft.now;
    if days == 0 || batches.draft.person != Some(Name::of(HOME_OWNER)) {
        return Ok(None);
    }
    // What is erased cannot come back, so a clock that has leapt is given a night to be put right.
    let runs = batches.engine.store().runs(HOME_OWNER, 2)?;
    let last_run = runs
        .iter()
        .find(|run| run.job == batches.operation.action && run.seconds.is_some());
    if last_run.is_some_and(|last| {
        now.timestamp().duration_since(last.started_at) > LONGEST_BELIEVABLE_GAP
    }) {
        return Ok(Some(
            "left old messages for the next run, since the clock has leapt".into(),
        ));
    }
    let first_kept = now
        .checked_sub(SignedDuration::from_hours(24 * i64::from(days)))
        .and_then(|day| day.start_of_day());
    let Ok(first_kept) = first_kept else {
        return Ok(None);
    };
    crate::erasure::erase_old_messages(
        batches.engine,
        &first_kept,
        &batches.operation,
        batches.dry_run,
    )
}
