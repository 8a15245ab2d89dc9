//! The bracket that `anchor` writes after a relative date, and how it is read back.

use std::fmt;

use jiff::civil::Date;

use super::calendar::{Days, Unit, add};
use super::words::digits;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Label(pub Days);

impl Label {
    /// `None` outside four-digit years, which could not be read back.
    pub fn new(days: Days) -> Option<Self> {
        (days.first.year() >= 1000).then_some(Self(days))
    }

    /// Reads a label, with the space before it, from the start of `text`, and gives its length.
    pub fn read(text: &str) -> Option<(Self, usize)> {
        let inside = text.strip_prefix(" (")?;
        let inside = &inside[..inside.bytes().take(25).position(|byte| byte == b')')?];
        let day = |text: &str| text.parse::<Date>().ok();
        let days = if let Some(monday) = inside.strip_prefix("week of ") {
            Days::between(day(monday)?, add(day(monday)?, 6, Unit::Day)?)
        } else if let Some((first, last)) = inside.split_once(" to ") {
            Days::between(day(first)?, day(last)?)
        } else {
            match inside.len() {
                4 => Days::months(digits(inside)?, 1, 12)?,
                7 => Days::around(day(&format!("{inside}-01"))?, Unit::Month)?,
                _ => Days::one(day(inside)?),
            }
        };
        let label = Self::new(days)?;
        let length = inside.len() + 3;
        (label.to_string() == text[..length]).then_some((label, length))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Days { first, last } = self.0;
        let is_whole = |unit| Days::around(first, unit) == Some(self.0);
        if first == last {
            write!(f, " ({first})")
        } else if is_whole(Unit::Week) {
            write!(f, " (week of {first})")
        } else if is_whole(Unit::Month) {
            write!(f, " ({}-{:02})", first.year(), first.month())
        } else if is_whole(Unit::Year) {
            write!(f, " ({})", first.year())
        } else {
            write!(f, " ({first} to {last})")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_reads_back() {
        for text in [
            " (2027-03-11)",
            " (week of 2027-03-15)",
            " (2027-04)",
            " (2028)",
            " (2027-03-13 to 2027-03-14)",
        ] {
            let (label, length) = Label::read(text).unwrap();
            assert_eq!((label.to_string().as_str(), length), (text, text.len()));
        }
    }

    #[test]
    fn other_brackets_are_not_labels() {
        for text in [
            " (2027-13)",
            " (20270311)",
            " (soon)",
            " (2027-03-11",
            "(2027-03-11)",
            " (éé)",
        ] {
            assert_eq!(Label::read(text), None, "{text}");
        }
    }
}
