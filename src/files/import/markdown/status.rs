//! Finds the lines that a monitor writes again and again, which would otherwise pass for a
//! well-attested fact.

use std::collections::HashMap;

use super::entries::UnfinishedEntry;

const REPEATS: usize = 3;
/// For a line with no telling word, which must also be stamped with a time, within one day.
const TIMED_REPEATS: usize = 5;
const TELLING: [&str; 19] = [
    " healthy ",
    " ok ",
    " heartbeat ",
    " nominal ",
    " normal ",
    " uptime ",
    " status ",
    " health check",
    " all clear ",
    " all good ",
    " all green ",
    " all systems ",
    " no new ",
    " no change",
    " no issues ",
    " no alerts ",
    " nothing ",
    "正常",
    "心跳",
];

/// For each draft, whether it is such a line.
pub fn repeated(drafts: &[UnfinishedEntry]) -> Vec<bool> {
    let keys = drafts.iter().map(|draft| {
        let wording = wording(&draft.text);
        let prefix = self::wording(&draft.prefix);
        let monitored = [" heartbeat ", " health check"]
            .iter()
            .any(|word| prefix.contains(word));
        if monitored || TELLING.iter().any(|word| wording.contains(word)) {
            // Without times, "healthy" under three names is three facts.
            let subject = if draft.timed { String::new() } else { prefix };
            Some((subject + &wording, None, REPEATS))
        } else {
            draft.timed.then_some((wording, draft.day, TIMED_REPEATS))
        }
    });
    let keys: Vec<_> = keys.collect();
    let mut counts = HashMap::new();
    for key in keys.iter().flatten() {
        *counts.entry(key).or_insert(0) += 1;
    }
    keys.iter()
        .map(|key| {
            key.as_ref()
                .is_some_and(|key @ (.., enough)| counts[key] >= *enough)
        })
        .collect()
}

/// The words without times and counters, each between spaces.
fn wording(text: &str) -> String {
    let text = text.to_lowercase();
    let words = text
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !matches!(*word, "" | "am" | "pm"));
    words.fold(String::from(" "), |all, word| all + word + " ")
}

pub fn has_clock(text: &str) -> bool {
    text.as_bytes()
        .windows(4)
        .any(|bytes| matches!(bytes, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_status(text: &str, times: usize) -> bool {
        let draft = |n: usize| {
            let text = text.replace('#', &n.to_string());
            UnfinishedEntry {
                line: 1,
                prefix: String::new(),
                timed: has_clock(&text),
                text,
                day: None,
            }
        };
        repeated(&(0..times).map(draft).collect::<Vec<_>>())[0]
    }

    #[test]
    fn monitors_are_told_from_habits() {
        assert!(is_status("0#:00 all healthy, # jobs", 3));
        assert!(is_status("0#:30 polled the queue: # waiting", 5));
        assert!(!is_status("0#:00 all healthy", 1));
        assert!(!is_status("Spent $# on lunch", 9));
    }
}
