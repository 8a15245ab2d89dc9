//! Trims a clause so that it stands alone, using only words that were said.

use std::sync::LazyLock;

use regex::Regex;

use super::words::{is_stop_word, words};

/// Compiles one of our own patterns, ignoring ASCII case. `\b` is made ASCII-only, which compiles
/// and runs faster.
pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?i){}", source.replace(r"\b", r"(?-u:\b)")))
        .expect("a built-in pattern is valid")
}

static LEAD_IN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:[-–—*•] +|(?:and|but|also|oh|ok|okay|yeah|yep|nope|nah|btw|fyi|anyway|actually|because|cos|coz|cuz|bc|",
        r"by the way|just so you know|for your info(?:rmation)?|for (?:future reference|the record)|heads up|",
        r"unrelated(?: but)?|one more thing|to be clear|note that|bear in mind(?: that)?)(?:[,:;.!]+ *| +)|",
        r"(?:no|yes|well|right|plus|so|hey|ha|sorry|honestly|note|look|you know|wait)[,:;.!]+ +|",
        r"speaking of [^,.]{1,60}, *)+|^so (?P<rest>(?:i|we|my|our|the)\b)"
    ))
});
static TAIL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:[ ,;:–—-]+(?:btw|by the way|fyi|don['’]t let me forget|lol|haha|thanks|thx|tho|though))*[ ,;:–—-]*[.!]?$",
    )
});

/// The clause without its lead-in ("oh and by the way,") and its trailing filler or punctuation.
pub fn trimmed(clause: &str) -> &str {
    let clause = clause.trim();
    let start = LEAD_IN.captures(clause).map_or(0, |lead| {
        lead.name("rest").map_or(lead[0].len(), |rest| rest.start())
    });
    let rest = &clause[start..];
    rest[..TAIL.find(rest).map_or(rest.len(), |tail| tail.start())].trim()
}

/// Whether the clause leans on something said before it: "she runs payroll", "that's our usual
/// supplier".
pub fn leans_back(clause: &str) -> bool {
    const POINTERS: &[&str] = &[
        "he", "he's", "hes", "his", "she", "she's", "shes", "her", "they", "they're", "they've",
        "their", "it", "it's", "its", "that", "that's", "thats", "those", "these", "which", "who",
        "who's", "both",
    ];
    words(trimmed(clause))
        .next()
        .is_some_and(|word| POINTERS.contains(&word.as_str()))
}

/// Whether a pronoun early in the clause may refer to the sentence before: "I just love that
/// genre".
pub fn may_lean_back(clause: &str) -> bool {
    const POINTERS: [&str; 7] = ["that", "those", "his", "her", "their", "them", "it"];
    leans_back(clause)
        || words(clause)
            .take(6)
            .any(|word| POINTERS.contains(&word.as_str()))
}

/// Whether a statement says that it is about the repository at hand, or that it holds in all of
/// them.
pub fn says_project(text: &str) -> Option<bool> {
    static REACH: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"\b(?:(?P<here>this (?:repo|repository|project|code ?base|service|app|crate|package|monorepo)|here)|",
            r"(?:all|any|every|across)(?: of)?(?: my| our| the)? (?:repo|repositor(?:y|ie)|project|code ?base|code)s?|",
            r"everywhere|in general|as a general|company-wide|org-wide)\b"
        ))
    });
    REACH
        .captures_iter(text)
        .map(|found| found.name("here").is_some())
        .min()
}

/// Whether a clause says in so many words that it is meant to last. `before` is the clause before
/// it.
pub fn says_standing(before: &str, clause: &str) -> bool {
    static CUE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"^(?:please |pls )?(?:always|never) [a-z]|\b(?:(?:new|house|team|standing|our) (?:rule|policy)|from now on|",
            r"going forward|in (?:the )?future|for good|permanently|as a rule|no exceptions)\b"
        ))
    });
    let is_heading = words(before).count() <= 4 && CUE.is_match(before);
    (is_heading || CUE.is_match(trimmed(clause))) && !clause.ends_with('?')
}

/// A machine's routine report that nothing is wrong.
pub fn is_status_line(text: &str) -> bool {
    static STATUS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"\b(?:heartbeat_ok|heartbeat(?: check)?\W+ok|all (?:systems |services |checks )?(?:healthy|ok|green|clear|quiet|nominal|normal)|",
            r"nothing (?:new|to report|needs attention)|no (?:new )?(?:issues|alerts|changes|errors)(?: found| detected)?)\W*$"
        ))
    });
    text.len() < 120 && STATUS.is_match(text)
}

/// The sentence in which an assistant proposes something, or else its last.
pub fn proposal_in(reply: &str) -> Option<&str> {
    static CUE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b(?:suggest|recommend|propose|how about|what about|could|should|shall|option|i['’]d|want me to)\b",
        )
    });
    let sentences: Vec<_> = super::clauses::sentences(reply)
        .into_iter()
        .map(|sentence| &reply[sentence])
        .collect();
    let mut telling = sentences
        .into_iter()
        .filter(|sentence| super::words::terms(sentence).len() >= 3 && sentence.len() < 300);
    telling
        .clone()
        .find(|sentence| CUE.is_match(sentence))
        .or(telling.next_back())
}

/// Whether a statement only agrees to something that it does not name: "let's do it that way from
/// now on".
pub fn only_agrees(text: &str) -> bool {
    const EMPTY: &str = "yes yeah yep ok okay sure good great idea plan sounds agreed let's lets we'll do go going way now \
        always forward make keep stick use adopt standard default rule approach like every time here out all future on";
    let telling = words(text)
        .filter(|word| !is_stop_word(word) && !EMPTY.split_whitespace().any(|empty| empty == word));
    telling.count() <= 1
        && words(text).any(|word| matches!(word.as_str(), "that" | "that's" | "it" | "this"))
        && words(text).any(|word| {
            matches!(
                word.as_str(),
                "let's" | "lets" | "we'll" | "do" | "go" | "make" | "adopt" | "stick"
            )
        })
}

/// Capitalised words inside a sentence, which are likely to be names.
pub fn names(text: &str) -> Vec<&str> {
    const CALENDAR: &str = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March April \
        May June July August September October November December";
    let is_name = |word: &&str| {
        word.len() > 2
            && word.starts_with(char::is_uppercase)
            && word.contains(char::is_lowercase)
            && !is_stop_word(&word.to_lowercase().replace('’', "'"))
            && !CALENDAR.split_whitespace().any(|day| {
                word.starts_with(day) && word.len() <= day.len() + 1 || day.starts_with(*word)
            })
    };
    let sentences = super::clauses::sentences(text).into_iter();
    let inner = sentences.flat_map(|sentence| text[sentence].split_whitespace().skip(1));
    let bare = inner.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    bare.map(|word| word.trim_end_matches("'s").trim_end_matches("’s"))
        .filter(is_name)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lead_ins_and_fillers_go_and_meaning_stays() {
        for (clause, expected) in [
            (
                "oh and by the way, we ship on Tuesdays btw,",
                "we ship on Tuesdays",
            ),
            (
                "Speaking of trains, I love sleeper cars!",
                "I love sleeper cars",
            ),
            ("no, the retainer is £900.", "the retainer is £900"),
            ("no new clients until May", "no new clients until May"),
            ("so we bill monthly", "we bill monthly"),
            ("well water is tested yearly", "well water is tested yearly"),
            ("Andrea owns C++ builds", "Andrea owns C++ builds"),
        ] {
            assert_eq!(trimmed(clause), expected);
        }
    }

    #[test]
    fn names_exclude_sentence_starts_and_dates() {
        assert_eq!(
            names("Met Ines at The Corvid's stall on Monday. Then I'm off in Sept"),
            ["Ines", "Corvid"]
        );
    }
}
