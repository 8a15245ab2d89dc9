//! Tests of the module through its public functions.

mod examples;
mod properties;

use jiff::ZonedDateTime;
use jiff::civil::Date;

use super::{anchor, expiry, without_anchors};

/// A Wednesday.
fn said() -> ZonedDateTime {
    "2027-03-10T09:00[Europe/London]".parse().unwrap()
}

/// When it was said, its last day or "never", and the note.
fn cases() -> Vec<(ZonedDateTime, &'static str, &'static str)> {
    let mut said = said();
    let mut cases = Vec::new();
    for line in include_str!("cases.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        match line.split_once(' ').unwrap() {
            ("said", time) => said = time.parse().unwrap(),
            (last_day, text) => cases.push((said.clone(), last_day, text)),
        }
    }
    cases
}

#[test]
fn notes_end_after_their_last_day() {
    let mut misses = Vec::new();
    for (said, last_day, text) in cases() {
        let got = expiry(text, &said).map(|end| {
            end.to_zoned_datetime(said.time_zone().clone())
                .date()
                .yesterday()
                .unwrap()
        });
        let wanted: Option<Date> = (last_day != "never").then(|| last_day.parse().unwrap());
        if got != wanted {
            let early = got.is_some_and(|got| wanted.is_none_or(|wanted| got < wanted));
            misses.push(format!(
                "{} {got:?}, not {last_day}: {text}",
                if early { "early" } else { "late" }
            ));
        }
    }
    assert!(
        misses.is_empty(),
        "{} of {} missed:\n{}",
        misses.len(),
        cases().len(),
        misses.join("\n")
    );
}

#[test]
fn anchors_change_nothing_else() {
    for (said, _, text) in cases() {
        let anchored = anchor(text, &said);
        assert_eq!(expiry(&anchored, &said), expiry(text, &said), "{anchored}");
        assert_eq!(anchor(&anchored, &said), anchored);
        assert_eq!(without_anchors(&anchored), without_anchors(text));
    }
}
