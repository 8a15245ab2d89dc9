//! The figures, days and names in a statement, which a repeat may respell but not exchange for
//! others.

use std::collections::BTreeSet;

use super::quantities::{Quantity, quantities};
use super::words::{is_stop_word, words};

const CALENDAR: &str = "monday tuesday wednesday thursday friday saturday sunday january february march april may june \
    july august september october november december";

/// How the quantities of two statements compare.
pub struct Figures {
    pub shared: bool,
    /// Whether the first, and the second, has one that the other lacks.
    pub own: [bool; 2],
}

pub fn figures(a: &str, b: &str) -> Figures {
    let a = quantities(a);
    let b = quantities(b);
    let is_in = |quantity: &Quantity, others: &[Quantity]| {
        others.iter().any(|other| quantity.equals(other))
    };
    let own = [(&a, &b), (&b, &a)]
        .map(|(ours, theirs)| ours.iter().any(|quantity| !is_in(quantity, theirs)));
    Figures {
        shared: a.iter().any(|quantity| is_in(quantity, &b)),
        own,
    }
}

fn calendar_words(text: &str) -> BTreeSet<String> {
    let day = |word: String| {
        let word = word.trim_end_matches('s');
        CALENDAR
            .split_whitespace()
            .find(|name| word.len() >= 3 && name.starts_with(word))
            .map(String::from)
    };
    words(text).filter_map(day).collect()
}

/// Whether `text` has a capitalised word that `other` lacks in any case, even as an abbreviation.
fn has_own_name(text: &str, other: &str) -> bool {
    let other: Vec<_> = words(other).collect();
    super::phrasing::names(text)
        .into_iter()
        .flat_map(words)
        .any(|name| {
            let start: String = name.chars().take(3).collect();
            !is_stop_word(&name) && !other.iter().any(|word| word.starts_with(&start))
        })
}

/// Whether each statement has a figure, a day or a name where the other has a different one.
pub fn differ_in_particulars(a: &str, b: &str) -> bool {
    let days = calendar_words(a);
    let other_days = calendar_words(b);
    figures(a, b).own == [true; 2]
        || (!days.is_subset(&other_days) && !other_days.is_subset(&days))
        || (has_own_name(a, b) && has_own_name(b, a))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_spelling_is_no_difference() {
        for (a, b) in [
            ("we open at 3pm on Tuesdays", "tues we open at 15:00"),
            ("the cap is $1,200.00", "we cap it at 1200 dollars"),
            ("six seats", "6 seats"),
            ("ask for Ines", "the one to ask for is ines"),
        ] {
            assert!(!differ_in_particulars(a, b), "{a} / {b}");
        }
    }

    #[test]
    fn another_value_is_a_difference() {
        for (a, b) in [
            ("I spent $4.10 on coffee", "I spent $4.70 on coffee"),
            ("ticket 2041 is open", "ticket 2014 is open"),
            ("bins go out on Monday", "bins go out on Friday"),
            ("it goes to Ines", "it goes to Joao"),
        ] {
            assert!(differ_in_particulars(a, b), "{a} / {b}");
        }
    }
}
