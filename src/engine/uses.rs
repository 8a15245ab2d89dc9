//! Counts how often items are recalled. The counts are stored in batches, outside the log.

use std::collections::HashMap;

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use super::Engine;
use crate::error::Result;
use crate::memory::{ItemId, day_of};
use crate::store::{Usage, Use};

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
        let now = self.now();
        let day = i32::from(now.year()) * 10_000 + i32::from(now.month()) * 100 + i32::from(now.day());
        let mut totals = self.usage()?;
        for item in items {
            let usage = totals.entry(item).or_default();
            usage.days += u32::from(usage.last.is_none_or(|last| day_of(last, now.time_zone()) != now.date()));
            (usage.times, usage.last) = (usage.times + 1, Some(now.timestamp()));
            self.uses.unsaved.lock().push(Use { item, at: now.timestamp(), day });
        }
        Ok(())
    }

    pub(super) fn save_uses(&self) -> Result<()> {
        let unsaved = std::mem::take(&mut *self.uses.unsaved.lock());
        if unsaved.is_empty() { Ok(()) } else { self.store.add_uses(&unsaved) }
    }
}
