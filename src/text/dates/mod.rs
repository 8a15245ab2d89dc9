//! Dates in running English text, and when a note ends. `docs/expiry.md` gives the rules.
//!
//! A text becomes `tokens`; the `grammar` finds date expressions in them; a `reading` places those
//! on the calendar by the tense of their clause; and `ending` decides what they mean for the note.
//! There are no tables to build and no clock: every function is told when the words were said.

mod anchors;
mod calendar;
mod changes;
mod clauses;
mod cues;
mod cursor;
mod ending;
mod expr;
mod grammar;
mod habits;
mod label;
mod reading;
mod resolve;
mod signs;
#[cfg(test)]
mod tests;
mod tokens;
mod verbs;
mod when;
mod words;

pub use anchors::{anchor, without_anchors};
use jiff::civil::Date;
use jiff::{Timestamp, ZonedDateTime};
pub use when::parse_when;

use self::ending::Judged;
use self::expr::Expr;
use self::reading::Reading;

/// The instant from which a note no longer matters, normally the local midnight after its last day.
///
/// `None` if it never ends, or if that is in doubt. The instant is always later than `said`.
pub fn expiry(text: &str, said: &ZonedDateTime) -> Option<Timestamp> {
    Judged::new(&Reading::new(text, said), said).expiry(said)
}

/// The first and last day of each date in the text, past or future, in the order written. A range
/// counts as one.
pub fn days_mentioned(text: &str, said: &ZonedDateTime) -> Vec<(Date, Date)> {
    let mut ranges: Vec<(Date, Date)> = Vec::new();
    for mention in Reading::new(text, said).mentions {
        let first = mention.days.first;
        let last = mention.days.last;
        match ranges.last_mut() {
            _ if matches!(mention.expr, Expr::Length(..)) => {}
            Some(range) if mention.closes_range => *range = (range.0.min(first), range.1.max(last)),
            _ => ranges.push((first, last)),
        }
    }
    ranges
}
