//! Finds the items in a reply, so that their private origins are hidden in one place.
//! A request whose reply is not listed here does not compile.

use super::{Day, Detail, Health, IdentityState, Imported, Ingested, Learning, Listing, NewToken, Purged, Undone};
use crate::jobs::{JobStatus, Report};
use crate::memory::{Change, Item, ItemId, Operation, Patch, Reader, Record, Team};
use crate::recall::{Briefing, Hit, Queue, Quote};

pub(super) trait HideOrigins {
    fn hide_origins(&mut self, _: &Reader) {}
}

macro_rules! replies {
    (without items: $($plain:ty),+; with items: $($holder:ty { $($field:tt),+ }),+;) => {
        $(impl HideOrigins for $plain {})+
        $(impl HideOrigins for $holder {
            fn hide_origins(&mut self, reader: &Reader) {
                $(self.$field.hide_origins(reader);)+
            }
        })+
    };
}

replies! {
    without items: (), u64, String, (ItemId, bool), Change, Health, IdentityState, Imported, Ingested, JobStatus,
        NewToken, Operation, Patch, Purged, Quote, Report, super::RestoredItems, Team, Undone;
    with items: Briefing { items }, Day { notes }, Detail { item, predecessors }, Hit { item }, Learning { item },
        Listing { items }, super::transfer::Page { 0 }, Queue { items };
}

impl HideOrigins for Item {
    fn hide_origins(&mut self, reader: &Reader) {
        reader.hide_origins(self);
    }
}

impl HideOrigins for Record {
    fn hide_origins(&mut self, reader: &Reader) {
        if let Self::Item { item, .. } = self {
            reader.hide_origins(item);
        }
    }
}

impl<T: HideOrigins> HideOrigins for Vec<T> {
    fn hide_origins(&mut self, reader: &Reader) {
        self.iter_mut().for_each(|one| one.hide_origins(reader));
    }
}
