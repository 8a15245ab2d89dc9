//! Counts how often items are recalled. The counts are stored in batches, outside the log.

use std::collections::HashMap;

use jiff::Timestamp;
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
        let at = self.clock.now();
        let mut totals = self.usage()?;
        for item in items {
            totals.entry(item).or_default().briefed = Some(at);
            self.uses.unsaved.lock().push(Use {
                item,
                at,
                day: None,
            });
        }
        Ok(())
    }

    /// Raises each item's counts to those of an export, so that taking it in twice adds nothing.
    pub fn merge_usage(&self, exported: &[(ItemId, Usage)]) -> Result<()> {
        let mut totals = self.usage()?;
        let mut missing = Vec::new();
        for &(item, theirs) in exported
            .iter()
            .filter(|(_, theirs)| *theirs != Usage::default())
        {
            let ours = totals.entry(item).or_default();
            let times = theirs.times.saturating_sub(ours.times);
            let days = theirs.days.saturating_sub(ours.days);
            if times > 0 || days > 0 || theirs.last > ours.last {
                missing.push((
                    item,
                    Usage {
                        times,
                        days,
                        ..theirs
                    },
                ));
                *ours = Usage {
                    times: ours.times + times,
                    days: ours.days + days,
                    last: ours.last.max(theirs.last),
                    ..*ours
                };
            }
        }
        if missing.is_empty() {
            Ok(())
        } else {
            self.store.add_imported_uses(&missing)
        }
    }

    fn count(&self, uses: impl Iterator<Item = (ItemId, Timestamp)>) -> Result<()> {
        let zone = self.settings().zone.clone();
        let mut totals = self.usage()?;
        for (item, at) in uses {
            let usage = totals.entry(item).or_default();
            let date = day_of(at, &zone);
            if usage.last.is_none_or(|last| day_of(last, &zone) != date) {
                usage.days = usage.days.saturating_add(1);
            }
            usage.times = usage.times.saturating_add(1);
            usage.last = Some(at);
            let day = i32::from(date.year()) * 10_000
                + i32::from(date.month()) * 100
                + i32::from(date.day());
            self.uses.unsaved.lock().push(Use {
                item,
                at,
                day: Some(day),
            });
        }
        Ok(())
    }

    pub(super) fn save_uses(&self) -> Result<()> {
        let unsaved = std::mem::take(&mut *self.uses.unsaved.lock());
        if unsaved.is_empty() {
            Ok(())
        } else {
            self.store.add_uses(&unsaved)
        }
    }
}
