//! Pasted emails and letters, from their headers or greeting to their signature.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::introduced::unsigned_end;
use super::logs::is_typed_prose;
use super::{Line, next_line};
use crate::text::phrasing::pattern;

/// Name, title, company, address and the like.
const LONGEST_SIGNATURE_LINES: usize = 6;

static HEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\**(?:from|to|cc|bcc|subject|date|sent|reply-to):\** *\S"));
static FORWARDED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:[-_= ]*(?:begin )?(?:forwarded|original) (?:message|e-?mail)[-_=: ]*|",
        r"on .*[0-9].* wrote:)$"
    ))
});
static GREETING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:(?:hi|hello|hey|hiya|dear|greetings|(?:good )?(?:morning|afternoon|",
        r"evening))(?: [^ ,]+){0,4}|to whom it may concern) ?(?:[,:!]|$)"
    ))
});
/// Some people write to the assistant as they would to a colleague.
static GREETS_ASSISTANT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:good )?[a-z]+(?: (?:there|again|claude|chatgpt|gpt|codex|gemini|copilot|",
        r"assistant|agent|buddy|friend|mate))? ?(?:[,:!]|$)"
    ))
});
static SIGN_OFF: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:(?:(?:with )?(?:best|kind|kindest|warm|warmest|many|thanks and|",
        r"thanks &) )?(?:regards|wishes|thanks)|best|all the best|cheers|",
        r"thank you|thanks (?:again|so much|in advance)|thx|",
        r"(?:yours )?(?:sincerely|faithfully|truly)|sincerely yours|yours|warmly|",
        r"respectfully|take care|(?:talk|speak) soon|love|br|rgds|--|sent from my [a-z]+)",
        r"(?:[,.!]?|[,.!]? (?P<name>(?-i:[A-Z])[^ ]*(?: (?-i:[A-Z])[^ ]*)?))$"
    ))
});
static POSTSCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:p\.? ?p?\.? ?s\b|sent from my|confidential|disclaimer|this (?:e-?mail|",
        r"message) (?:and|is|may|was))"
    ))
});

/// The letters among the lines of a text.
pub fn find(text: &str, lines: &[Line]) -> Vec<Range<usize>> {
    let mut letters = Vec::new();
    let mut sign_off = 0;
    let mut position = 0;
    let first = next_line(lines, 0, |line| !line.is_blank());
    for (index, line) in lines.iter().enumerate() {
        if line.bytes.start < position || line.is_delimited || line.is_blank() {
            continue;
        }
        let is_certain = FORWARDED.is_match(line.text) || starts_headers(&lines[index..]);
        let greets = GREETING.is_match(line.text)
            && !(index == first && GREETS_ASSISTANT.is_match(line.text));
        if !is_certain && !greets {
            continue;
        }
        if sign_off <= index {
            sign_off = (index + 1..lines.len())
                .find(|&later| signs_off(&lines[later..]))
                .unwrap_or(lines.len());
        }
        let body = next_line(lines, index + 1, |line| !line.is_blank());
        let is_formal = line.text.to_lowercase().starts_with("dear ") && line.text.ends_with(',');
        if is_certain
            && lines
                .get(body)
                .is_some_and(|line| line.text.starts_with('>'))
        {
            // The quotation marks show where it ends.
            position = line.bytes.end;
        } else if sign_off < lines.len() {
            position = signature_end(&lines[sign_off..]);
        } else if is_certain || is_formal {
            let body = next_line(lines, body, |line| {
                !line.is_blank() && !HEADER.is_match(line.text)
            });
            position = if body < lines.len() {
                unsigned_end(text, &lines[body..])
            } else {
                text.len()
            };
        } else {
            continue;
        }
        letters.push(line.bytes.start..position);
    }
    letters
}

/// "From: Leeds" and "To: York" are a journey, so headers need a subject or an address.
fn starts_headers(lines: &[Line]) -> bool {
    const MOST_HEADERS: usize = 7;
    let headers = lines
        .iter()
        .take(MOST_HEADERS)
        .take_while(|line| HEADER.is_match(line.text));
    let headers: Vec<_> = headers.map(|line| line.text.to_lowercase()).collect();
    let has_subject = headers.iter().any(|header| header.contains("subject:"));
    let has_sender = headers
        .iter()
        .any(|header| header.contains("from:") && header.contains('@'));
    let body_follows = lines.get(1).is_some_and(Line::is_blank);
    has_sender || (has_subject && (headers.len() > 1 || body_follows))
}

/// Whether the first of the lines closes a letter. A "Thanks." with more text below it does not.
fn signs_off(lines: &[Line]) -> bool {
    let Some(found) = SIGN_OFF.captures(lines[0].text) else {
        // A name after a dash: "- Joost".
        let name = lines[0]
            .text
            .strip_prefix(['-', '–', '—'])
            .unwrap_or_default()
            .trim_start();
        let is_alone = lines.get(1).is_none_or(Line::is_blank) && !lines[0].text.starts_with("- ");
        return is_alone && name.starts_with(char::is_uppercase) && !name.contains(' ');
    };
    let next = lines[1..].iter().take(2).find(|line| !line.is_blank());
    !lines[0].is_delimited
        && (found.name("name").is_some()
            || next.is_none_or(|line| line.text.split(' ').count() <= 4))
}

/// Where a letter ends whose sign-off is the first of the lines.
fn signature_end(lines: &[Line]) -> usize {
    let name_is_below = lines[0].text.ends_with(',') && lines.get(1).is_some_and(Line::is_blank);
    let start = 1 + usize::from(name_is_below);
    let signature = lines[start..].iter().take(LONGEST_SIGNATURE_LINES);
    let mut end = start
        + signature
            .take_while(|line| !line.is_blank() && !is_typed_prose(line.text))
            .count();
    loop {
        let next = next_line(lines, end, |line| !line.is_blank());
        if !lines
            .get(next)
            .is_some_and(|line| POSTSCRIPT.is_match(line.text))
        {
            return lines[end - 1].bytes.end;
        }
        end = next_line(lines, next, Line::is_blank);
    }
}
