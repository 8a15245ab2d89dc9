//! Markdown notes, as entries that each make sense alone.
//!
//! `blocks` parses, `entries` cuts the blocks up, `context` decides which headings an entry needs,
//! and `status` finds the lines that a monitor repeats.

mod blocks;
mod context;
mod entries;
mod status;

use std::io::Read;
use std::path::Path;

use super::input::NOT_UTF8;
use super::machine::{RECALLED, tidy};
use super::out::Out;
use super::{Event, Result, Stop, time};
use crate::memory::Entry;

const MAX_BYTES: usize = 16 << 20;
const MAX_CHARS: usize = 20_000;

/// What we wrote ourselves, which must not come back as evidence.
const OUR_BLOCKS: [(&str, &str, &str); 2] = [
    (
        "<!-- dormouse:begin -->",
        "<!-- dormouse:end -->",
        "exported memories",
    ),
    ("<dormouse-memory>", "</dormouse-memory>", RECALLED),
];

pub fn read(input: &mut dyn Read, path: &Path, out: &mut Out) -> Result {
    let mut bytes = Vec::new();
    if input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_BYTES {
        return Err(Stop::refused(
            "the Markdown file is larger than 16 MB; split it",
        ));
    }
    // UTF-16 without a byte-order mark is valid UTF-8, full of zeros.
    let text = String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains('\0'));
    let mut text = tidy(&text.ok_or_else(|| Stop::refused(NOT_UTF8))?).into_owned();
    out.recognised()?;
    for (begin, end, why) in OUR_BLOCKS {
        if let Some(rest) = without(&text, begin, end) {
            text = rest;
            out.ignore(why)?;
        }
    }

    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let day = time::find_date(&name, None).and_then(|(_, day)| day.ok());
    let (drafts, faults) = entries::cut(&blocks::parse(&text), day);
    for (line, why) in faults {
        out.line = line as usize;
        out.broken(why)?;
    }
    let mut entries = Vec::new();
    for (draft, repeated) in drafts.iter().zip(status::repeated(&drafts)) {
        if repeated {
            out.ignore("repeated status lines")?;
        } else {
            let text = format!("{}{}", draft.prefix, draft.text);
            entries.extend(pieces(&text).map(|text| Entry {
                line: draft.line,
                text: text.into(),
                day: draft.day,
            }));
        }
    }
    let file = if path == "-" {
        path.to_owned()
    } else {
        path.canonicalize().or_else(|_| std::path::absolute(path))?
    };
    let curated = name.eq_ignore_ascii_case("MEMORY.md");
    out.send(Event::Document {
        file: file.display().to_string(),
        curated,
        entries,
    })
}

/// `text` with its marked blocks blanked, so that line numbers hold; `None` if it has none.
fn without(text: &str, begin: &str, end: &str) -> Option<String> {
    let mut kept = String::new();
    let mut done = 0;
    for (start, _) in text.match_indices(begin) {
        // In backticks, the marker is being talked about.
        if start >= done && !text[..start].ends_with('`') {
            kept.push_str(&text[done..start]);
            done = text[start..]
                .find(end)
                .map_or(text.len(), |at| start + at + end.len());
            kept.extend(text[start..done].matches('\n'));
        }
    }
    (done > 0).then(|| kept + &text[done..])
}

/// Cuts an overlong entry, at a line or a word where it can.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = text
            .char_indices()
            .nth(MAX_CHARS)
            .map_or(text.len(), |(limit, _)| {
                let late = |mark| text[..limit].rfind(mark).filter(|&at| at > limit / 2);
                late('\n').or_else(|| late(' ')).unwrap_or(limit)
            });
        let piece = text[..end].trim_end();
        text = text[end..].trim_start();
        (end > 0).then_some(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_entries_are_cut_and_nothing_is_lost() {
        for text in ["word ".repeat(9000), "字".repeat(45_000)] {
            assert!(pieces(&text).all(|piece| piece.chars().count() <= MAX_CHARS));
            assert_eq!(
                pieces(&text).collect::<String>().replace(' ', ""),
                text.replace(' ', "")
            );
        }
    }

    #[test]
    fn blanking_keeps_line_numbers() {
        assert_eq!(
            without("a\n[\nb\n]\n`[` c\n[ d", "[", "]").unwrap(),
            "a\n\n\n\n`[` c\n"
        );
    }
}
