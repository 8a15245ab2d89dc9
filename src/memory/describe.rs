//! The words in which every front end describes times, sources, operations and runs.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::{Evidence, Operation, Origin, Run, Source, SourceView, day_of};
use crate::text::display::{clipped, counted};

pub fn minute_of(at: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(at).strftime("%Y-%m-%d %H:%M").to_string()
}

/// The last day of something that ends at this instant.
pub fn last_day_before(end: Timestamp, zone: &TimeZone) -> Date {
    let last_second = end
        .saturating_sub(SignedDuration::from_secs(1))
        .unwrap_or(end);
    day_of(last_second, zone)
}

impl Evidence {
    /// Its place, and its quote unless that is the `shown` text.
    pub fn in_words(&self, shown: &str) -> String {
        match self.quote.as_deref().filter(|&quote| quote != shown) {
            Some(quote) => format!("{}: “{}”", self.place(), clipped(quote, 300)),
            None => self.place(),
        }
    }
    pub fn place(&self) -> String {
        match (&self.source, self.view()) {
            (
                Source {
                    origin:
                        Origin::Message {
                            conversation,
                            message,
                        },
                    ..
                },
                _,
            ) => {
                format!("{conversation}, message {message}")
            }
            (_, SourceView::Line { file, line, .. }) => format!("{file}:{line}"),
            (_, SourceView::Message { conversation, .. }) => conversation,
        }
    }
}

impl Operation {
    pub fn summary(&self) -> String {
        if self.notice.is_some() {
            return format!("{} {}", self.action, self.reason);
        }
        let undone = self
            .undone_by
            .map(|undoer| format!(", undone by {undoer}"))
            .unwrap_or_default();
        format!(
            "{} {}: {}{undone}",
            self.action,
            self.reason,
            counted(self.changes as usize, "change")
        )
    }
}

impl Run {
    pub fn result(&self) -> String {
        self.error
            .as_ref()
            .map_or(self.summary.clone(), |error| format!("failed: {error}"))
    }
}
