//! Tells what a person typed from what they pasted, piped or quoted into the same message.
//!
//! A statement in a pasted email is someone else's word, and must never be remembered as the
//! person's. Each submodule finds one family of pastes, and what none of them claims was typed.
//! All of them read the text once, from start to end. Introductions and letters are English only.

mod delimited;
mod introduced;
mod letters;
mod logs;
#[cfg(test)]
mod tests;

use std::ops::Range;

/// A line without the white space around it.
struct Line<'a> {
    text: &'a str,
    /// Includes the white space and the line break.
    bytes: Range<usize>,
    is_indented: bool,
    /// Starts inside a fence or the like, whose marks alone decide where the paste ends.
    is_delimited: bool,
}

impl Line<'_> {
    fn is_blank(&self) -> bool {
        self.text.is_empty()
    }
}

/// The stretches of a person's message that they typed as their own word, in order. None is blank.
pub fn typed_stretches(text: &str) -> Vec<Range<usize>> {
    let mut pastes = delimited::find(text);
    let lines = lines(text, &pastes);
    let letters = letters::find(text, &lines);
    let chats = logs::chats(&lines);
    let mut bounded = [pastes.as_slice(), &letters, &chats].concat();
    bounded.sort_by_key(|paste| paste.start);
    pastes.extend(introduced::find(text, &lines, &bounded));
    // A paste that has marks of its own is what the last line points at.
    if pastes.is_empty() && bounded.is_empty() {
        pastes.extend(introduced::pointed_back_at(&lines));
    }
    pastes.extend(letters);
    pastes.extend(chats);
    pastes.extend(logs::output(&lines));
    pastes.sort_by_key(|paste| paste.start);
    pastes.push(text.len()..text.len());

    let mut typed = Vec::new();
    let mut position = 0;
    for paste in pastes {
        if position < paste.start && !text[position..paste.start].trim().is_empty() {
            typed.push(position..paste.start);
        }
        position = position.max(paste.end);
    }
    typed
}

fn lines<'a>(text: &'a str, delimited: &[Range<usize>]) -> Vec<Line<'a>> {
    let mut delimited = delimited.iter().peekable();
    let mut lines = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        while delimited.next_if(|paste| paste.end <= start).is_some() {}
        lines.push(Line {
            text: line.trim(),
            bytes: start..start + line.len(),
            is_indented: line.starts_with("  ") || line.starts_with('\t'),
            is_delimited: delimited.peek().is_some_and(|paste| paste.start <= start),
        });
        start += line.len();
    }
    lines
}

/// The first line from `start` on that passes a test, or else the number of lines.
fn next_line<'a>(lines: &[Line<'a>], start: usize, test: impl Fn(&Line<'a>) -> bool) -> usize {
    (start..lines.len())
        .find(|&index| test(&lines[index]))
        .unwrap_or(lines.len())
}

/// The last sentence of a text, cut short so that reading it takes constant time.
fn last_words(text: &str) -> &str {
    const LONGEST: usize = 160;
    let tail = text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST))..].trim_end();
    let breaks = ["\n", ". ", "! ", "? "].into_iter();
    let start = breaks
        .filter_map(|mark| Some(tail.rfind(mark)? + mark.len()))
        .max();
    tail[start.unwrap_or(0)..].trim_start()
}
