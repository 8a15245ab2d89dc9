//! Removes what a person has wrapped in `<private>` tags, so that it is never stored.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::phrasing::pattern;

pub const MARK: &str = "[private]";

static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<\s*(?:/\s*)?private(?:\s[^<>]*)?>"));
/// A backtick inside a word is a mistyped apostrophe, and opens no code.
static CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)```.*?```|(?-u:\B)`[^`\n]+`"));

struct Tag {
    bytes: Range<usize>,
    closes: bool,
    /// As in `ssh -i <private key>`.
    may_be_placeholder: bool,
}

/// The text with `[private]` in place of each `<private>…</private>` span. A tag that is never
/// closed hides the rest of the text, unless it is inside backticks.
pub fn without_private_spans(text: &str) -> Cow<'_, str> {
    if !text.contains('<') || !text.to_ascii_lowercase().contains("private") {
        return Cow::Borrowed(text);
    }
    let text = without_closed_spans(text);
    match first_unclosed(&text) {
        Some(start) => Cow::Owned(format!("{}{MARK}", &text[..start])),
        None => text,
    }
}

fn tags(text: &str) -> impl Iterator<Item = Tag> {
    TAG.find_iter(text).filter_map(|found| {
        let inside = found.as_str().trim_matches(['<', '>']).trim();
        let is_mention =
            text[..found.start()].ends_with('`') && text[found.end()..].starts_with('`');
        // Replacing a span must not turn the brackets around it into a tag.
        if is_mention || inside.ends_with('/') || inside.contains(MARK) {
            return None;
        }
        Some(Tag {
            bytes: found.range(),
            closes: inside.starts_with('/'),
            may_be_placeholder: inside.contains(' ') && !inside.contains('='),
        })
    })
}

fn without_closed_spans(text: &str) -> Cow<'_, str> {
    let mut open = Vec::new();
    let mut spans = Vec::<Range<usize>>::new();
    for tag in tags(text) {
        if !tag.closes {
            // Inside a span, a placeholder would take the closing tag for itself.
            if open.is_empty() || !tag.may_be_placeholder {
                open.push(tag.bytes.start);
            }
        } else if let Some(start) = open.pop() {
            while spans.last().is_some_and(|inner| inner.start > start) {
                spans.pop();
            }
            spans.push(start..tag.bytes.end);
        }
    }
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut kept = String::new();
    let mut position = 0;
    for span in spans {
        kept.push_str(&text[position..span.start]);
        kept.push_str(MARK);
        position = span.end;
    }
    kept.push_str(&text[position..]);
    Cow::Owned(kept)
}

fn first_unclosed(text: &str) -> Option<usize> {
    let mut code = CODE.find_iter(text).peekable();
    let openings = tags(text).filter(|tag| !tag.closes && !tag.may_be_placeholder);
    openings.map(|tag| tag.bytes.start).find(|&start| {
        while code.next_if(|span| span.end() <= start).is_some() {}
        code.peek().is_none_or(|span| span.start() > start)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_are_replaced() {
        for (text, expected) in [
            ("a <private>b</private> c", "a [private] c"),
            ("<PRIVATE>b\n\né</Private>", "[private]"),
            ("< private why=\"health\" >b< / private >c", "[private]c"),
            (
                "<private>a</private>, <private>b</private>",
                "[private], [private]",
            ),
            ("a<private>b<private>c</private>d</private>e", "a[private]e"),
            ("a <private>b<private>c</private>d", "a [private]"),
            ("a <private>never closed\nb", "a [private]"),
            ("<private>my <private key> is b</private> c", "[private] c"),
            (
                "`<private>` hides <private>b</private> well",
                "`<private>` hides [private] well",
            ),
            ("```\n<private>b</private>\n```", "```\n[private]\n```"),
            ("it`s <private>b, isn`t it", "it`s [private]"),
        ] {
            assert_eq!(without_private_spans(text), expected);
        }
    }

    #[test]
    fn look_alikes_stay() {
        for text in [
            "open with `<private>` and close with `</private>`",
            "it takes a `PKey<Private>` by value",
            "```xml\n<private>\n```\nwhy is this invalid?",
            "run ssh -i <private key> host",
            "<privateer> <private_ip> <private /> </private>",
        ] {
            assert!(
                matches!(without_private_spans(text), Cow::Borrowed(_)),
                "{text}"
            );
        }
    }

    #[test]
    fn a_second_pass_changes_nothing() {
        let texts = "(<private>|</private>|<private a>|<private a=|```|[<>`/ \né]){0,16}";
        crate::testing::check(texts, |text| {
            let once = without_private_spans(&text);
            assert_eq!(without_private_spans(&once), once);
        });
    }
}
