//! The figures, days and names in a statement, which a repeat may respell but not exchange for others.

use std::collections::BTreeSet;

use super::words::{is_stop_word, words};

const SMALL_NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve";
const CALENDAR: &str = "monday tuesday wednesday thursday friday saturday sunday january february march april may june \
    july august september october november december";

/// Each run of digits without its leading zeros. Afternoon hours count from one, and full hours have no minutes.
fn figures(text: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for word in words(text) {
        found.extend(SMALL_NUMBERS.split(' ').position(|name| name == word).map(|number| number.to_string()));
    }
    for run in text.split(|c: char| !c.is_ascii_digit() && !matches!(c, ':' | ',' | '.')) {
        let run = run.trim_end_matches([':', ',', '.']).replace(',', "");
        if let Some((Ok(hour), minutes)) = run.split_once(':').map(|(hour, minutes)| (hour.parse::<u8>(), minutes)) {
            let hour = (hour % 24 + 11) % 12 + 1;
            found.insert(if minutes == "00" { hour.to_string() } else { format!("{hour}.{minutes}") });
        } else if !run.is_empty() {
            found.insert(run.trim_start_matches('0').trim_end_matches(".00").to_owned());
        }
    }
    found
}

fn calendar_words(text: &str) -> BTreeSet<String> {
    let day = |word: String| {
        let word = word.trim_end_matches('s');
        CALENDAR.split_whitespace().find(|name| word.len() >= 3 && name.starts_with(word)).map(String::from)
    };
    words(text).filter_map(day).collect()
}

/// Whether `text` has a capitalised word that `other` lacks in any case, even as an abbreviation.
fn has_own_name(text: &str, other: &str) -> bool {
    let other: Vec<_> = words(other).collect();
    super::phrasing::names(text).into_iter().flat_map(words).any(|name| {
        let start: String = name.chars().take(3).collect();
        !is_stop_word(&name) && !other.iter().any(|word| word.starts_with(&start))
    })
}

/// Whether each statement has a figure, a day or a name where the other has a different one.
pub fn differ_in_particulars(a: &str, b: &str) -> bool {
    let exchanged = |of: fn(&str) -> BTreeSet<String>| {
        let (a, b) = (of(a), of(b));
        !a.is_subset(&b) && !b.is_subset(&a)
    };
    exchanged(figures) || exchanged(calendar_words) || (has_own_name(a, b) && has_own_name(b, a))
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
