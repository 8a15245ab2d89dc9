//! Pastes that are known by the shape of their lines: chat logs, and what programs print.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Line, next_line};
use crate::text::phrasing::pattern;

/// Labels that people put before their own lines.
const HEADINGS: &str = "do don't dont note rule good bad q a question answer example todo step pro \
     con pros cons before after always never tip input output expected actual \
     problem fix why how what when name file issue reason yes no important also \
     goal task option given then prefer avoid";
const ROLES: &str = "me user assistant human ai bot agent customer client support interviewer \
     caller him her them chatgpt claude";

static SPEAKER: LazyLock<Regex> = LazyLock::new(|| {
    let time = concat!(
        r"[\[(]?(?:[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4},? |today at |",
        r"yesterday at )?[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?:\s?[ap]m)?[\])]?"
    );
    let name = r"@?\pL[\pL0-9._'-]*(?: [\pL0-9][\pL.'-]*){0,2}";
    pattern(&format!(
        "^(?:(?P<time>{time})(?: -)? )?(?:<(?P<nick>[^ <>]+)> |\
             \\**(?P<name>{name})\\**(?:(?: +| [—-] )(?P<later>{time})(?::|$)|\
             :\\**\\s+\\S))"
    ))
});

static OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        // Prompts.
        r"^(?:[$❯➜] +[a-z./~]|(?:\([^ ]+\) )?[a-z0-9_.-]+@[a-z0-9_.-]+(?::[~/]| [^ ]*[~/]| ",
        r"[^ ]+ [%$] )|(?:ps )?[a-z]:\\[^>]*>|",
        // Times and levels.
        r"\[?[0-9]{1,4}[-/][0-9]{1,2}[-/][0-9]{1,4},?[ t][0-9]{1,2}:[0-9]{2}:[0-9]{2}|",
        r"\[?(?:[a-z]{3} +[0-9]{1,2} )?[0-9]{2}:[0-9]{2}:[0-9]{2}\b|",
        r"\[(?:info|warn|warning|error|debug|trace|fatal)\]|",
        r"(?-i:(?:INFO|WARN|ERROR|DEBUG|TRACE|FATAL|FAIL|FAILED|PASS)\b[: ])|",
        r"npm (?:err|warn|notice)|",
        // Failures.
        r"(?-i:(?:error(?:\[[A-Z0-9]+\])?|fatal|panic|remote|hint|warning|",
        r"[A-Za-z.]*(?:Error|Exception)): )|traceback \(most|",
        r#"file "[^"]+", line [0-9]|at [^ ]+ ?\(.*:[0-9]+\)|thread '[^']*'.* panicked|"#,
        r#"--- fail|=== run |[^ ]+\.[a-z]{1,4}:[0-9]+:[0-9]+:|"#,
        // Diffs, trees and the frames of terminal programs.
        r"diff --git |@@ -[0-9]|[│├└┌╭╰┃⎿⏺])"
    ))
});

static PERSONAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:i|im|we|my|our|me|let['’]?s|btw|pls)\b|\?$|",
        r"^(?:can|could|why|what|how|fix|please|also|and|but|so|ok|always|never|don['’]?t|",
        r"do not|use|from now|remember|make|this|that|it|any|looks|seems|you|the)\b"
    ))
});

fn is_prose(line: &str) -> bool {
    let is_plain = |word: &&str| {
        word.trim_end_matches([',', '.', '?', '!', ':'])
            .chars()
            .all(|c| c.is_alphabetic() || "'’".contains(c))
    };
    let words = line.split_whitespace().count();
    let plain_words = line.split_whitespace().filter(is_plain).count();
    let has_columns = line.contains("   ") || line.contains("....");
    line.starts_with(char::is_alphabetic)
        && !has_columns
        && words >= 2
        && plain_words * 3 >= words * 2
        && !OUTPUT.is_match(line)
}

/// Whether a line next to a paste reads as the person's own sentence.
pub fn is_typed_prose(line: &str) -> bool {
    is_prose(line) && PERSONAL.is_match(line)
}

/// Where what a program printed ends, as the index of the line after it. It starts at `first`.
pub fn output_end(lines: &[Line], first: usize) -> usize {
    let ends_output = |index: &usize| {
        let line = &lines[*index];
        if line.is_blank() || line.is_indented || line.is_delimited {
            return false;
        }
        if !lines[index - 1].is_blank() {
            return is_typed_prose(line.text);
        }
        // After an empty line the person is the likelier author, unless it looks like more output.
        let is_progress = line.text.ends_with("...");
        let is_list = line.text.starts_with("- ") || line.text.chars().nth(1) == Some('.');
        let is_word = line.text.chars().all(char::is_alphabetic);
        is_list || is_word || PERSONAL.is_match(line.text) || (is_prose(line.text) && !is_progress)
    };
    (first + 1..lines.len())
        .find(ends_output)
        .unwrap_or(lines.len())
}

/// Runs of what programs print. Each goes from a telling line to the person's next words.
pub fn output(lines: &[Line]) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut index = 0;
    loop {
        let start = next_line(lines, index, |line| {
            !line.is_delimited && OUTPUT.is_match(line.text)
        });
        if start == lines.len() {
            return runs;
        }
        index = output_end(lines, start);
        runs.push(lines[start].bytes.start..lines[index - 1].bytes.end);
    }
}

/// A line that says who speaks.
struct Label {
    speaker: String,
    is_timed: bool,
    /// What was said is on the lines below, as chat programs copy it.
    is_heading: bool,
}

fn label(line: &Line) -> Option<Label> {
    if line.is_delimited || !line.text.contains([':', '<']) {
        return None;
    }
    let found = SPEAKER.captures(line.text)?;
    let speaker = found
        .name("name")
        .or(found.name("nick"))?
        .as_str()
        .to_lowercase();
    if HEADINGS
        .split_whitespace()
        .any(|heading| heading == speaker)
    {
        return None;
    }
    Some(Label {
        speaker,
        is_timed: found.name("time").or(found.name("later")).is_some(),
        is_heading: found.name("later").is_some() && found[0].len() == line.text.len(),
    })
}

/// Runs of lines with speakers' labels.
pub fn chats(lines: &[Line]) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut index = 0;
    while index < lines.len() {
        let start = index;
        let mut end = index;
        let mut labels = Vec::new();
        while let Some(found) = lines.get(index).and_then(label) {
            end = index + 1;
            if found.is_heading {
                end = next_line(lines, end, |line| line.is_blank() || label(line).is_some());
                // A heading without a message is an entry in a timetable.
                if end == index + 1 {
                    break;
                }
            }
            labels.push(found);
            index = next_line(lines, end, |line| !line.is_blank());
        }
        if is_conversation(&labels) {
            runs.push(lines[start].bytes.start..lines[end - 1].bytes.end);
        }
        index = index.max(start + 1);
    }
    runs
}

/// In a person's own list, such as who owns what, each label comes once and has no time.
fn is_conversation(labels: &[Label]) -> bool {
    let speakers: HashSet<_> = labels.iter().map(|label| label.speaker.as_str()).collect();
    let is_role = |speaker: &&str| ROLES.split_whitespace().any(|role| role == *speaker);
    let takes_turns = speakers.len() >= 2 && speakers.len() < labels.len();
    let is_timed = labels.len() >= 2 && labels.iter().all(|label| label.is_timed);
    takes_turns || is_timed || (speakers.len() == 2 && speakers.iter().all(is_role))
}
