//! Pastes with marks around them: fences, `>` quotations, wrapper tags, triple quotes, rules of
//! dashes and quotation marks.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::introduced::{announces_own_words, hands_over};
use super::last_words;
use crate::text::phrasing::pattern;

/// A shorter quotation is usually a name or a wording that the person's own sentence is about.
const LONG_QUOTATION_WORDS: usize = 16;
/// Enough for a statement, where the quotation is said to be someone else's.
const REPORTED_QUOTATION_WORDS: usize = 4;
/// Bounds what is read twice after a stray quotation mark, so that the time stays linear.
const LONGEST_REREAD: usize = 1000;

/// A tag with one of these in its name wraps material. `<task>` and `<rules>` wrap the person's
/// word.
const WRAPPERS: &str = "pasted paste clipboard stdin stdout stderr document documents doc email \
     emails mail letter article attachment attached file transcript log logs \
     output quote blockquote webpage page html snippet selection excerpt message \
     messages thread ticket untrusted results result source text content data \
     review post";

static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)(?P<fence>`{3,}|^[ \t]*~{3,})|(?P<quotation>^[ \t]*>.*\n?)|",
        r"<(?P<tag>[a-z][a-z0-9_-]*)(?:\s[^<>]*)?>|",
        r#"(?P<triple>"{3}|'{3})|(?P<mark>["“«])|"#,
        r"(?P<rule>^[ \t]*(?:-{3,}|={3,})(?: *(?:begin|start)[^\n]*)?[ \t\r]*$)"
    ))
});
static CLOSING_RULE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[ \t]*(?:-{3,}|={3,})(?: *end[^\n]*)?[ \t\r]*$"));
static POINTS_BELOW: LazyLock<Regex> =
    LazyLock::new(|| pattern(r":$|\b(?:this|these|below|following)\b(?: [^ ]+){0,3}\W*$"));
static REPORTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:said|says|wrote|writes|reads|replied|",
        r"translate(?: this)?(?: (?:in)?to [a-z]+)?|states|saying|told (?:me|us)|",
        r"(?:texted|emailed)(?: me| us)?)[:,]?$"
    ))
});

struct Scanner<'a> {
    text: &'a str,
    /// The text in lower case, with the same offsets.
    lower: String,
    /// Closing marks that the rest of the text lacks. Searching again would take quadratic time.
    absent: HashSet<String>,
}

/// The delimited pastes of a text, in order and apart.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut scanner = Scanner {
        text,
        lower: text.to_ascii_lowercase(),
        absent: HashSet::new(),
    };
    let mut pastes = Vec::new();
    let mut position = 0;
    while let Some(found) = OPENING.captures_at(text, position) {
        let opening = found.get_match().range();
        position = opening.end;
        match scanner.read(&found) {
            Some(Enclosed::Pasted { end }) => {
                pastes.push(opening.start..end);
                position = end;
            }
            Some(Enclosed::Typed { end }) => position = end,
            None => {}
        }
    }
    pastes
}

/// What lies between an opening mark and its closing one.
enum Enclosed {
    Pasted { end: usize },
    Typed { end: usize },
}

impl Scanner<'_> {
    fn read(&mut self, found: &Captures) -> Option<Enclosed> {
        let opening = found.get_match();
        let before = &self.text[..opening.start()];
        let mark = opening.as_str().trim();
        if found.name("mark").is_some() {
            return self.quotation(opening.range());
        }
        let end = if found.name("quotation").is_some() {
            opening.end()
        } else if found.name("fence").is_some() {
            self.after(mark, opening.end()).unwrap_or(self.text.len())
        } else if let Some(name) = found.name("tag") {
            self.wrapper_end(&name.as_str().to_ascii_lowercase(), opening.range())?
        } else if found.name("triple").is_some() {
            let end = self.after(mark, opening.end())?;
            if announces_own_words(last_words(before)) {
                return Some(Enclosed::Typed { end });
            }
            end
        } else {
            self.ruled_end(last_words(before), opening.range())?
        };
        // The line break after a closing mark belongs to the paste.
        let has_break = found.name("quotation").is_none() && self.text[end..].starts_with('\n');
        Some(Enclosed::Pasted {
            end: end + usize::from(has_break),
        })
    }

    /// Where the next `mark` ends.
    fn after(&mut self, mark: &str, from: usize) -> Option<usize> {
        if self.absent.contains(mark) {
            return None;
        }
        let found = self.lower[from..].find(mark);
        if found.is_none() {
            self.absent.insert(mark.to_owned());
        }
        Some(from + found? + mark.len())
    }

    fn wrapper_end(&mut self, name: &str, opening: Range<usize>) -> Option<usize> {
        /// Bounds the searches that fail, however many names a text makes up.
        const MOST_UNCLOSED: usize = 32;
        let is_wrapper = name
            .split(['_', '-'])
            .any(|part| WRAPPERS.split_whitespace().any(|wrapper| wrapper == part));
        if !is_wrapper
            || self.text[opening.clone()].ends_with("/>")
            || self.absent.len() > MOST_UNCLOSED
        {
            return None;
        }
        if let Some(end) = self.after(&format!("</{name}"), opening.end) {
            return Some(self.after(">", end).unwrap_or(end));
        }
        // A cut-off paste lacks its closing tag, but so does the placeholder in `cat <file>`.
        let starts_line = opening.start == 0 || self.text[..opening.start].ends_with('\n');
        let has_own_line = starts_line && self.text[opening.end..].starts_with(['\r', '\n']);
        (has_own_line || name.starts_with("pasted")).then_some(self.text.len())
    }

    /// People also put rules between their own thoughts, so a block needs an introduction.
    fn ruled_end(&mut self, introduction: &str, opening: Range<usize>) -> Option<usize> {
        let is_labelled = self.text[opening.clone()].contains(char::is_alphabetic);
        let is_introduced = hands_over(introduction)
            || (POINTS_BELOW.is_match(introduction) && !announces_own_words(introduction));
        if !(is_labelled || is_introduced) || self.absent.contains("---") {
            return None;
        }
        let closing = CLOSING_RULE.find_at(self.text, opening.end);
        if closing.is_none() {
            self.absent.insert("---".to_owned());
        }
        Some(closing?.end())
    }

    fn quotation(&mut self, opening: Range<usize>) -> Option<Enclosed> {
        let before = &self.text[..opening.start];
        // An inch sign, or the end of a quotation whose start was not seen.
        if before.ends_with(|c: char| c.is_alphanumeric() || c == '.') {
            return None;
        }
        let closing = match &self.text[opening.clone()] {
            "“" => "”",
            "«" => "»",
            _ => "\"",
        };
        let end = self.after(closing, opening.end)?;
        let words = self.text[opening.end..end].split_whitespace().count();
        let introduction = last_words(before);
        let is_long = words >= LONG_QUOTATION_WORDS && !announces_own_words(introduction);
        let is_reported = words >= REPORTED_QUOTATION_WORDS
            && REPORTS.is_match(introduction)
            && !announces_own_words(introduction);
        if is_long || is_reported || (introduction.ends_with(':') && hands_over(introduction)) {
            return Some(Enclosed::Pasted { end });
        }
        // A stray mark must not shield a fence or a quotation on the lines below.
        let inside = &self.text[opening.end..end];
        if inside.len() < LONGEST_REREAD && inside.contains('\n') {
            return None;
        }
        Some(Enclosed::Typed { end })
    }
}
