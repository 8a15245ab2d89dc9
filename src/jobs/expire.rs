//! Stores what the dates have already done to items, and lets ignored candidates lapse.

use super::BATCH;
use crate::error::Result;
use crate::memory::{Action, Card, Status};
use crate::plan::Shift;
use crate::settings::Expire;

pub fn run(shift: &mut Shift, limits: &Expire) -> Result<()> {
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
    Ok(())
}
