//! Recognises what a person does not want remembered: requests such as "off the record", and
//! `<private>` spans. English only.
//!
//! This runs before a message is stored, so both mistakes cost something: a false alarm silently
//! drops a turn, and a miss keeps a secret. A wording therefore counts only when the words on both
//! sides of it show that it is addressed to the assistant and is about the conversation.

mod context;
mod spans;
#[cfg(test)]
mod tests;
mod wordings;

use std::sync::LazyLock;

use context::{Found, find, is_one_of};
use regex::Regex;
pub use spans::{MARK, without_private_spans};
use wordings::{
    AHEAD, AMBIGUOUS, CLEAR, FILLER, LASTING, OPENER, RESUME, RETRACTION, SWITCH_OFF, WHOLE,
};

use super::clauses::sentences;
use super::pasted::typed_stretches;
use super::phrasing::pattern;

/// What a person asks to have kept out of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privacy {
    /// This message and the replies to it.
    ThisTurn,
    /// The turn before. This message holds nothing but the request.
    PreviousTurn,
    /// This message and the rest of the conversation.
    FromNowOn,
    /// The same, and all that came before.
    WholeConversation,
    /// Ends those two.
    Resume,
}

/// The request for privacy in a person's message. A request to hide wins over one to resume.
pub fn privacy_request(text: &str) -> Option<Privacy> {
    if !may_hold_request(text) {
        return None;
    }
    let stretches = typed_stretches(text);
    let typed: Vec<_> = stretches.iter().map(|bytes| &text[bytes.clone()]).collect();
    // The underscore stands for what was pasted, so that the message does not seem empty.
    let mut joined = typed.join("\n_\n");
    if joined.len() != text.len() {
        joined.push_str("\n_");
    }
    let typed_end = stretches.last().map_or(0, |last| last.end);
    request_in(&plain(&joined)).or_else(|| request_after_paste(&text[typed_end..]))
}

/// Spares most messages the patterns, and most runs the time it takes to compile them.
fn may_hold_request(text: &str) -> bool {
    const CUES: &str = "remem remeb rember remm memor retain record incognito forget dormouse otr";
    const PHRASES: &[&str] = &[
        "between us",
        "between you",
        "between u ",
        "between me",
        "between our",
        "the two of us",
        "to yourself",
        "in confidence",
        "strict confidence",
        "ur notes",
        "taking notes",
        "notes again",
        "my profile",
    ];
    const VERBS: &str = "save saved saving store stored storing keep kept log logging note notes \
        write hold put add commit";
    const LIMITS: &str = "not nt dont dnt donot didnt wont shouldnt mustnt neednt never no \
        nothing stop again";
    /// How many words may lie from "don't" to its verb.
    const REACH: usize = 8;
    let text = text.to_ascii_lowercase().replace(['\'', '’', '`'], "");
    if CUES.split(' ').any(|cue| text.contains(cue))
        || PHRASES.iter().any(|phrase| text.contains(phrase))
    {
        return true;
    }
    let words: Vec<_> = text
        .split(|c: char| !c.is_ascii_alphabetic())
        .filter(|word| !word.is_empty())
        .collect();
    (0..words.len())
        .filter(|&index| is_one_of(words[index], LIMITS))
        .any(|index| {
            let near = if words[index] == "again" {
                index.saturating_sub(REACH)..index
            } else {
                index..words.len().min(index + REACH + 1)
            };
            words[near].iter().any(|word| is_one_of(word, VERBS))
        })
}

/// Where a paste has no closing mark, its last sentence may be the person's own request.
fn request_after_paste(paste: &str) -> Option<Privacy> {
    let last = sentences(paste).into_iter().skip(1).next_back()?;
    let line = paste[..last.end].lines().next_back()?;
    if line.trim_start().starts_with('>') || line.ends_with(['"', '”', '`', '>']) {
        return None;
    }
    let request = request_in(&plain(&paste[last]))?;
    // Only a bare request is taken for the person's, and pasted text never switches memory.
    (request == Privacy::PreviousTurn).then_some(Privacy::ThisTurn)
}

/// The form that the wordings are written for. Code and quoted examples become `_`.
fn plain(text: &str) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r#"(?P<quoted>`[^`\n]+`|"[^"\n]+"|“[^“”\n]+”|['‘](?:[^'‘’\n]|"#,
            r#"\b['’]\b)+['’](?-u:\B))|"#,
            r"(?P<word>\w+(?:['’`./]\w+)*)|(?P<stop>[.!\n])|(?P<question>\?)|[,;:()\[\]…–—]|",
            r"\s-+|-+\s"
        ))
    });
    let mut plain = String::from(" ");
    for token in TOKEN.captures_iter(text) {
        let word = token[0].to_lowercase().replace(['\'', '’', '`'], "");
        plain.push_str(match word.as_str() {
            _ if token.name("quoted").is_some() => "_",
            "u" => "you",
            "dnt" => "dont",
            "rn" => "now",
            _ if token.name("word").is_some() => &word,
            _ if token.name("stop").is_some() => ".",
            _ if token.name("question").is_some() => "?",
            _ => ",",
        });
        plain.push(' ');
    }
    plain + ". "
}

fn request_in(plain: &str) -> Option<Privacy> {
    let stands_alone = |found: &Found| found.starts_clause() && found.ends_well();
    if let Some(found) = find(&SWITCH_OFF, plain).find(stands_alone) {
        return Some(lasting(&found));
    }
    let is_request = |found: &Found| found.ends_well() && found.is_addressed();
    let mut requests: Vec<_> = find(&CLEAR, plain)
        .filter(|found| is_request(found) && !found.is_about_ram())
        .collect();
    requests.extend(
        find(&AMBIGUOUS, plain).filter(|found| is_request(found) && found.is_about_conversation()),
    );
    let has_object = !requests.is_empty();
    requests.extend(find(&OPENER, plain).filter(opens_confidence));
    if requests.is_empty() {
        // With anything beside it, "forget that" only changes the task.
        let retraction = find(&RETRACTION, plain).find(is_request);
        if retraction.is_some_and(|found| !says_more(plain, &[found])) {
            return Some(Privacy::PreviousTurn);
        }
        return find(&RESUME, plain)
            .any(|found| stands_alone(&found))
            .then_some(Privacy::Resume);
    }
    if let Some(found) = requests
        .iter()
        .find(|found| LASTING.is_match(&found.with_neighbours()))
    {
        return Some(lasting(found));
    }
    if says_more(plain, &requests) {
        return Some(Privacy::ThisTurn);
    }
    // A bare "off the record" announces a secret, which is then in a later message.
    let announces = !has_object && (plain.contains(" off ") || plain.contains(" otr "));
    if announces
        || requests
            .iter()
            .any(|found| AHEAD.is_match(&found.with_neighbours()))
    {
        return Some(Privacy::FromNowOn);
    }
    Some(Privacy::PreviousTurn)
}

/// How far back a request reaches that covers the rest of the conversation.
fn lasting(request: &Found) -> Privacy {
    let words = request.with_neighbours();
    let looks_ahead = [
        " rest of ",
        " from now ",
        " from here ",
        " going forward ",
        " stop ",
    ];
    if WHOLE.is_match(&request.groups[0])
        && !looks_ahead.iter().any(|phrase| words.contains(phrase))
    {
        Privacy::WholeConversation
    } else {
        Privacy::FromNowOn
    }
}

fn opens_confidence(found: &Found) -> bool {
    const SUBJECT_STARTS: &str = "the this that a there someone nobody";
    let next = found.after.split(' ').next().unwrap_or_default();
    if found.groups.name("colon").is_some() {
        // "Don't remember, sorry" answers a question.
        return found.clause_before().trim().is_empty() && next == "my";
    }
    let is_off_record = found.groups[0].contains(" off ");
    if !found.starts_clause() {
        // Typed without punctuation, it may also close a statement: "im quitting off the record
        // btw".
        return is_off_record && is_one_of(next, "btw please pls ok obviously");
    }
    // Any word may start the secret, except one that shows the phrase is being discussed.
    let is_discussed = is_one_of(
        next,
        "means mean is mode feature flag button messaging chats comments remarks over \
             done ends part bit",
    );
    found.ends_well() || is_one_of(next, SUBJECT_STARTS) || (is_off_record && !is_discussed)
}

/// Whether a message holds anything besides its requests.
fn says_more(plain: &str, requests: &[Found]) -> bool {
    let start = requests
        .iter()
        .map(|found| found.bytes.start)
        .min()
        .unwrap_or(0);
    let end = requests
        .iter()
        .map(|found| found.bytes.end)
        .max()
        .unwrap_or(0);
    let mut ranges: Vec<_> = requests.iter().map(|found| found.bytes.clone()).collect();
    ranges.sort_by_key(|bytes| bytes.start);
    let gaps = ranges
        .windows(2)
        .filter_map(|pair| plain.get(pair[0].end..pair[1].start));
    let mut rest = gaps.chain([&plain[..start], &plain[end..]]);
    rest.any(|words| {
        FILLER
            .replace_all(words, "")
            .contains(|c: char| c.is_alphanumeric() || c == '_')
    })
}
