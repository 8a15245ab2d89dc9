//! Reads the value at a place that a pattern found.

use std::ops::Range;

use super::label::Label;

/// A judge sees at most this much of a value, which bounds the work for each match.
const LONGEST: usize = 256;

const QUOTES: [(&str, &str); 11] = [
    ("\"\"\"", "\"\"\""),
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("\\\"", "\\\""),
    ("\\\\\\\"", "\\\\\\\""),
    ("\\'", "\\'"),
    ("&quot;", "&quot;"),
    ("“", "”"),
    ("‘", "’"),
    ("「", "」"),
];

/// What code puts before a string literal without changing what it holds.
const WRAPPERS: [&str; 20] = [
    "b",
    "r",
    "r#",
    "u",
    "L",
    "N",
    "E",
    "@",
    "Some(",
    "String::from(",
    "[]byte(",
    "SecretStr(",
    "Secret::new(",
    "SecretString::from(",
    "new String(",
    "Buffer.from(",
    "aws.String(",
    "crypt(",
    "PASSWORD(",
    "(",
];

pub struct Value<'a> {
    /// Without quotes, or the punctuation after it.
    pub text: &'a str,
    /// Where `text` starts in the whole text.
    pub start: usize,
    /// Whether quotes or tags show where it ends.
    pub quoted: bool,
    pub label: Label,
    /// The text before the match.
    pub before: &'a str,
    /// The match, up to the value.
    pub lead: &'a str,
    /// The text after the value.
    pub rest: &'a str,
    /// Whether the value goes on in `rest`.
    cut_short: bool,
}

impl<'a> Value<'a> {
    /// A value that the pattern itself delimits.
    pub fn exact(text: &'a str, match_start: usize, value: Range<usize>, label: Label) -> Self {
        Self {
            text: &text[value.clone()],
            start: value.start,
            quoted: false,
            label,
            before: &text[..match_start],
            lead: &text[match_start..value.start],
            rest: &text[value.end..],
            cut_short: false,
        }
    }

    /// The quoted string or the word that follows a match.
    pub fn after(text: &'a str, found: Range<usize>, label: Label) -> Self {
        let ahead = head(&text[found.end..], LONGEST);
        let at = |range: Range<usize>| {
            Self::exact(
                text,
                found.start,
                found.end + range.start..found.end + range.end,
                label,
            )
        };
        let Some((start, closing)) = opening_quote(ahead) else {
            let length = word_length(ahead);
            let cut_short = length + 4 > LONGEST;
            return Self {
                cut_short,
                ..at(0..length)
            };
        };
        if let Some(length) = quoted_length(&ahead[start..], closing) {
            return Self {
                quoted: true,
                ..at(start..start + length)
            };
        }
        let end = start + word_length(&ahead[start..]);
        Self {
            cut_short: end + 4 > LONGEST,
            ..at(start..end)
        }
    }

    /// Where a mask of `length` bytes ends in the whole text.
    pub fn end_of(&self, length: usize) -> usize {
        if self.cut_short && length == self.text.len() {
            return self.start + length + word_length(self.rest);
        }
        self.start + length
    }

    pub fn ends_line(&self) -> bool {
        let rest =
            head(self.rest, 16).trim_start_matches(['"', '\'', '`', '*', ' ', '\r', '.', ',']);
        rest.is_empty() || rest.starts_with('\n')
    }
}

/// At most the first `bytes` of a text.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// At most the last `bytes` of a text.
pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// Where the content of a quoted string starts, and the quote that will close it.
fn opening_quote(text: &str) -> Option<(usize, &'static str)> {
    let unwrapped = WRAPPERS
        .iter()
        .filter_map(|wrapper| text.strip_prefix(wrapper))
        .find(|rest| rest.starts_with(['"', '\'']))
        .unwrap_or(text);
    let (opening, closing) = QUOTES
        .iter()
        .find(|(opening, _)| unwrapped.starts_with(opening))?;
    Some((text.len() - unwrapped.len() + opening.len(), closing))
}

fn quoted_length(text: &str, closing: &str) -> Option<usize> {
    let mut escaped = false;
    for (at, c) in text.char_indices().take_while(|&(_, c)| c != '\n') {
        if escaped {
            escaped = false;
        } else if closing == "'" && at > 0 && text[at..].starts_with("''") {
            // SQL and YAML escape a quote by doubling it.
            escaped = true;
        } else if text[at..].starts_with(closing) {
            return Some(at);
        } else {
            escaped = c == '\\';
        }
    }
    None
}

fn word_length(text: &str) -> usize {
    let ends_word = |&(at, c): &(usize, char)| {
        let after = &text[at + c.len_utf8()..];
        match c {
            '"' | '`' | '，' | '。' | '、' | '”' => true,
            '\'' => !after.starts_with(char::is_alphanumeric),
            '\\' => after.starts_with(['n', 'r', '"', '\'', '\\']),
            '<' => at > 0 && after.starts_with('/'),
            '&' | ';' | ',' => starts_with_pair(after),
            // Chinese, Japanese and Korean go on without a space.
            '\u{3000}'.. => at > 0,
            _ => c.is_whitespace(),
        }
    };
    let end = text
        .char_indices()
        .find(ends_word)
        .map_or(text.len(), |(at, _)| at);
    text[..end]
        .trim_end_matches(['.', ',', ';', ':', ')', '}', ']', '?'])
        .len()
}

/// The next `name=` of a query or a connection string, where a name may be two words.
fn starts_with_pair(text: &str) -> bool {
    head(text, 32).split_once('=').is_some_and(|(name, _)| {
        name.len() > 1
            && name
                .bytes()
                .all(|b| b.is_ascii_alphabetic() || b" _-.;".contains(&b))
    })
}
