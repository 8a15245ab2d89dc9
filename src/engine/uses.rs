//! Counts how often items are recalled. The counts are stored in batches, outside the log.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use super::Engine;
use crate::error::Result;
use crate::memory::{ItemId, Usage, day_of};
use crate::store::Use;

#[derive(Default)]
pub struct Uses {
    /// Loaded when first needed.
    totals: Mutex<Option<HashMap<ItemId, Usage>>>,
    unsaved: Mutex<Vec<Use>>,
}

impl Engine {
    pub fn usage(&self) -> Result<MappedMutexGuard<'_, HashMap<ItemId, Usage>>> {
        let mut totals = self.uses.totals.lock();
        if totals.is_none() {
            *totals = Some(self.store.usage()?);
        }
        Ok(MutexGuard::map(totals, Option::get_or_insert_default))
    }

    pub fn count_uses(&self, items: impl IntoIterator<Item = ItemId>) -> Result<()> {
        let now = self.clock.now();
        self.count(items.into_iter().map(|item| (item, now)))
    }

    pub fn note_briefed(&self, items: impl IntoIterator<Item = ItemId>) -> Result<()> {
        let (at, mut totals) = (self.clock.now(), self.usage()?);
        for item in items {
            totals.entry(item).or_default().briefed = Some(at);
            self.uses.unsaved.lock().push(Use { item, at, day: None });
        }
        Ok(())
    }

    /// An export holds only totals, so the uses are spread over the days before the last one.
    pub fn restore_usage(&self, totals: &[(ItemId, Usage)]) -> Result<()> {
        const MOST_TIMES: u32 = 100_000;
        self.count(totals.iter().flat_map(|&(item, Usage { times, days, last, .. })| {
            let before =
                move |earlier: u32| SignedDuration::from_hours(24 * i64::from(earlier.min(days.saturating_sub(1))));
            (0..times.min(MOST_TIMES))
                .rev()
                .filter_map(move |earlier| Some((item, last?.checked_sub(before(earlier)).ok()?)))
        }))
    }

    fn count(&self, uses: impl Iterator<Item = (ItemId, Timestamp)>) -> Result<()> {
        let (zone, mut totals) = (self.settings().zone.clone(), self.usage()?);
        for (item, at) in uses {
            let (usage, date) = (totals.entry(item).or_default(), day_of(at, &zone));
            usage.days += u32::from(usage.last.is_none_or(|last| day_of(last, &zone) != date));
            (usage.times, usage.last) = (usage.times + 1, Some(at));
            let day = i32::from(date.year()) * 10_000 + i32::from(date.month()) * 100 + i32::from(date.day());
            self.uses.unsaved.lock().push(Use { item, at, day: Some(day) });
        }
        Ok(())
    }

    pub(super) fn save_uses(&self) -> Result<()> {
        let unsaved = std::mem::take(&mut *self.uses.unsaved.lock());
        if unsaved.is_empty() { Ok(()) } else { self.store.add_uses(&unsaved) }
    }
}
