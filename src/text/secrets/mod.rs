//! Masks credentials, so that they are never stored, indexed or repeated to an agent.
//!
//! A rule's pattern finds a place where a credential may stand, and its judge decides whether one
//! does. A pattern is compiled only once one of its keywords occurs, so that a short command pays
//! for none of them.

mod judges;
mod keywords;
mod label;
mod nearby;
mod rule;
mod rules;
mod shapes;
#[cfg(test)]
mod tests;
mod value;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use self::rule::Compiled;

/// What stands in place of a credential.
pub const MASK: &str = "[secret]";

/// A mask changes how its neighbours read, so masking repeats. The bound keeps the time linear.
const PASSES: usize = 16;

/// Replaces every credential in `text` by [`MASK`]. Masking the result again changes nothing.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..PASSES {
        let found = find(&text);
        if found.is_empty() {
            return text;
        }
        text = Cow::Owned(replace(&text, found));
    }
    // Only a text built to uncover one credential a pass gets here, and it may still hold more.
    Cow::Borrowed(MASK)
}

fn find(text: &str) -> Vec<Range<usize>> {
    static COMPILED: [OnceLock<Compiled>; rules::COUNT] = [const { OnceLock::new() }; rules::COUNT];
    let lower = text.to_ascii_lowercase();
    let has_keyword = keywords::by_rule(&lower);
    let mut found = nearby::find(text);
    for (index, rule) in rules::all().enumerate() {
        if has_keyword[index] && rule.has_cue(&lower) {
            let compiled = COMPILED[index].get_or_init(|| rule.compile());
            found.extend(compiled.find(text));
        }
    }
    found
}

fn replace(text: &str, mut found: Vec<Range<usize>>) -> String {
    found.sort_by_key(|range| range.start);
    let mut masked = String::with_capacity(text.len());
    let mut end = 0;
    for range in found {
        if range.start >= end {
            masked.push_str(&text[end..range.start]);
            masked.push_str(MASK);
        }
        end = end.max(range.end);
    }
    masked + &text[end..]
}
