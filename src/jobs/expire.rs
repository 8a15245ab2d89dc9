//! Stores what the dates have already done to items, and lets ignored candidates lapse, and erases old messages.

use jiff::SignedDuration;

use super::BATCH;
use crate::error::Result;
use crate::memory::{Action, Card, HOME_OWNER, Name, Notice, Operation, Status};
use crate::plan::Shift;
use crate::settings::Expire;

pub fn run(shift: &mut Shift, limits: &Expire) -> Result<Option<String>> {
    let now = shift.draft.instant();
    for cards in shift.draft.cards(|card| card.is_overdue(now)).chunks(BATCH) {
        shift.batch(|draft| {
            for item in draft.items(cards)? {
                let what = if item.status == Status::Archived { "archived" } else { "brought back" };
                draft.put(item, what)?;
            }
            Ok(())
        })?;
    }

    let shown = shift.draft.engine.store.shown()?;
    let is_ignored = |card: &Card| {
        let since = shown.get(&card.id()).filter(|at| at.as_second() >= card.updated_at);
        let is_old = since.is_some_and(|&at| now.duration_since(at).as_hours() >= 24 * i64::from(limits.lapse_days));
        is_old && card.status(now) == Status::Pending && !card.explicit
    };
    for cards in shift.draft.cards(is_ignored).chunks(BATCH) {
        shift.batch(|draft| {
            for mut item in draft.items(cards)?.into_iter().filter(|item| item.proposes(Action::Add) && !item.disputed)
            {
                item.set_status(Status::Lapsed, format!("shown, then ignored for {} days", limits.lapse_days));
                draft.put(item, "lapsed")?;
            }
            Ok(())
        })?;
    }
    erase_old_messages(shift, limits.keep_conversations_days)
}

/// Everyone's at once, in the turn of the home's owner, since it rewrites the store.
fn erase_old_messages(shift: &Shift, days: u32) -> Result<Option<String>> {
    let engine = shift.draft.engine;
    let start = shift
        .draft
        .now
        .checked_sub(SignedDuration::from_hours(24 * i64::from(days)))
        .and_then(|day| day.start_of_day());
    let Some(start) = start.ok().filter(|_| days > 0 && shift.draft.person == Some(Name::of(HOME_OWNER))) else {
        return Ok(None);
    };
    let (writer, what) = (engine.writer(), format!("the messages from before {}", start.date()));
    let keys = engine.store.messages_before(start.timestamp())?;
    if keys.is_empty() || shift.dry_run {
        return Ok((!keys.is_empty()).then(|| format!("would erase {what}")));
    }
    let reason = format!("erased {what}");
    writer.log(Operation {
        reason: reason.clone(),
        changes: 0,
        notice: Some(Notice::Everyone),
        ..shift.operation.clone()
    })?;
    writer.erase_messages(&keys).map(|()| Some(reason))
}
