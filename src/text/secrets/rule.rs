//! What a rule is, and how one is compiled and run.

use std::ops::Range;

use regex::bytes::{Captures, Regex, RegexBuilder};

use super::label::Label;
use super::value::Value;
use super::{MASK, judges};

/// Parts that patterns share. A part may use the ones after it.
const PARTS: [(&str, &str); 6] = [
    (
        "<label>",
        r"(?<name> (?: pass | pw | psk | secret | token | key | auth | cred | sess | sig | senha
            | contrase(?:ñ|n)a | kennwort ) (?:[\w.-]*\w)?
            | 密码 | 密钥 | パスワード | 비밀번호 | пароль | Пароль )",
    ),
    (
        "<for>",
        r"(?: \ (?:for|to|of|on|at|in|from|I|we|you) (?:\ [^\s,;=]+){1,5}?
            | \ \([^()\n]+\) | ,\ [a-z\ ']+, )?",
    ),
    (
        "<is>",
        r"(?: (?: \ (?:is|was|are|will\ be|should\ be|ist|es|est|é) | 's | ’s )
            (?: \ (?:now|still|just|currently|set\ to) )? :? \ + | \**\ ?[:=]\**\ * )",
    ),
    ("<arguments>", r"(?: \S+ (?:\ |\\\r?\n)+ ){0,12}?"),
    ("<quote>", r#"(?: \\*["'`] | &quot; )"#),
    ("<blank>", r"[\ \t]"),
];

pub struct Rule {
    /// In lower case, with `|` between them. The pattern is tried only on a text that holds one.
    pub keywords: &'static str,
    /// Where the keywords are common words, a second list of which the text must hold one.
    pub cues: &'static [&'static str],
    /// Where one heading covers many values, a pattern whose last group is the text to search.
    pub within: Option<&'static str>,
    /// Ignores case and white space, has ASCII classes, and may use [`PARTS`]. The value is the
    /// group named `value`, or else what follows the match. The group `name` holds the label.
    pub pattern: &'static str,
    /// How many bytes to mask, from the start of the value.
    pub judge: fn(&Value) -> usize,
    /// Each credential is between `«` and `»`. A `¦` is dropped: it keeps scanners from taking a
    /// made-up key for a leak.
    #[cfg_attr(not(test), expect(dead_code))]
    pub examples: &'static [&'static str],
}

impl Rule {
    /// Supplies the fields that a rule leaves out.
    pub const DEFAULT: Self = Self {
        keywords: "",
        cues: &[],
        within: None,
        pattern: "",
        judge: judges::labelled,
        examples: &[],
    };

    pub fn has_cue(&self, lower: &str) -> bool {
        self.cues.is_empty() || self.cues.iter().any(|cue| lower.contains(cue))
    }

    pub fn compile(&self) -> Compiled {
        Compiled {
            within: self.within.map(compile),
            pattern: compile(self.pattern),
            judge: self.judge,
        }
    }
}

/// Without Unicode classes a pattern compiles several times faster.
fn compile(pattern: &str) -> Regex {
    let mut pattern = pattern.to_owned();
    for (name, part) in PARTS {
        pattern = pattern.replace(name, part);
    }
    RegexBuilder::new(&pattern)
        .unicode(false)
        .case_insensitive(true)
        .ignore_whitespace(true)
        .build()
        .expect("the tests compile every pattern")
}

pub struct Compiled {
    within: Option<Regex>,
    pattern: Regex,
    judge: fn(&Value) -> usize,
}

impl Compiled {
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let Some(within) = &self.within else {
            return self.find_in(text, 0..text.len());
        };
        within
            .captures_iter(text.as_bytes())
            .filter_map(|captures| captures.iter().flatten().last())
            .flat_map(|stretch| self.find_in(text, stretch.range()))
            .collect()
    }

    fn find_in(&self, text: &str, stretch: Range<usize>) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        for captures in self
            .pattern
            .captures_iter(&text.as_bytes()[stretch.clone()])
        {
            // Reading a long value again for each match inside it would take quadratic time.
            let end = stretch.start + captures.get_match().end();
            if found.last().is_some_and(|last| end < last.end) {
                continue;
            }
            let Some(value) = value_of(&captures, text, stretch.start) else {
                continue;
            };
            if value.text.is_empty() || text[value.start..].starts_with(MASK) {
                continue;
            }
            let length = (self.judge)(&value);
            if length > 0 {
                found.push(value.start..value.end_of(length));
            }
        }
        found
    }
}

/// `None` if the match is under a label that names no credential.
fn value_of<'a>(captures: &Captures, text: &'a str, offset: usize) -> Option<Value<'a>> {
    let in_text = |found: regex::bytes::Match| {
        text.floor_char_boundary(offset + found.start())
            ..text.floor_char_boundary(offset + found.end())
    };
    let whole = in_text(captures.get_match());
    let label = match captures.name("name") {
        Some(name) => Label::ending(&text[..in_text(name).end])?,
        None => Label::Password,
    };
    Some(match captures.name("value") {
        Some(value) => Value::exact(text, whole.start, in_text(value), label),
        None => Value::after(text, whole, label),
    })
}
