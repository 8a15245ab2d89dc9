//! Lays text out as lines. Everything stored passes through here, and is made harmless on the way.

use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use similar::{ChangeTag, TextDiff};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::text::display::{clipped, harmless};

/// Breaks styled text into lines of `width`, between words where it can.
fn flowed<'a>(
    pieces: impl IntoIterator<Item = (&'a str, Style)>,
    width: usize,
) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let mut line = Line::default();
    let mut used = 0;
    for (text, style) in pieces {
        for word in harmless(text).split_inclusive([' ', '\n']) {
            let parts: Vec<_> = if word.trim_end().width() > width {
                word.graphemes(true).collect()
            } else {
                vec![word]
            };
            for part in parts {
                if used > 0 && used + part.trim_end().width() > width {
                    lines.push(std::mem::take(&mut line));
                    used = 0;
                }
                line.push_span(Span::styled(part.trim_end_matches('\n').to_owned(), style));
                used += part.width();
                if part.ends_with('\n') {
                    lines.push(std::mem::take(&mut line));
                    used = 0;
                }
            }
        }
    }
    if used > 0 {
        lines.push(line);
    }
    lines
}

pub fn wrapped(text: &str, width: usize) -> Vec<Line<'static>> {
    flowed([(text, Style::new())], width)
}

/// The text cut or padded to exactly `width`.
pub fn cell(text: &str, width: usize) -> String {
    let text = clipped(&text[..text.floor_char_boundary(16 * width + 64)], width);
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

fn hanging(label: Span<'static>, mut lines: Vec<Line<'static>>) -> Vec<Line<'static>> {
    for (number, line) in lines.iter_mut().enumerate() {
        line.spans.insert(
            0,
            if number == 0 {
                label.clone()
            } else {
                " ".repeat(label.width()).into()
            },
        );
    }
    lines
}

/// Text beside a label, with its further lines indented to match.
pub fn labelled(
    label: Span<'static>,
    text: &str,
    style: Style,
    width: usize,
) -> Vec<Line<'static>> {
    let lines = flowed([(text, style)], width.saturating_sub(label.width()));
    hanging(label, lines)
}

pub fn fact(name: &str, value: &str, width: usize) -> Vec<Line<'static>> {
    labelled(cell(name, 12).dim(), value, Style::new(), width)
}

/// The old text and the new, each with the words that the other lacks picked out.
pub fn difference(old: &str, new: &str, width: usize) -> Vec<Line<'static>> {
    let diff = TextDiff::configure()
        .timeout(std::time::Duration::from_millis(5))
        .diff_words(old, new);
    let side = |sign: &'static str, own: ChangeTag, style: Style| {
        let changes = diff
            .iter_all_changes()
            .filter(|change| [own, ChangeTag::Equal].contains(&change.tag()));
        let pieces = changes.map(|change| {
            (
                change.value(),
                if change.tag() == own {
                    style.bold().underlined()
                } else {
                    Style::new()
                },
            )
        });
        hanging(
            Span::styled(sign, style.bold()),
            flowed(pieces, width.saturating_sub(2)),
        )
    };
    [
        side("- ", ChangeTag::Delete, Style::new().red()),
        side("+ ", ChangeTag::Insert, Style::new().green()),
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapped_lines_fit_and_keep_every_word() {
        crate::testing::check(("[a-z会🙂 \n]{0,120}", 2..30usize), |(text, width)| {
            let lines: Vec<_> = wrapped(&text, width).iter().map(Line::to_string).collect();
            assert!(
                lines.iter().all(|line| line.trim_end().width() <= width),
                "{lines:?}"
            );
            assert_eq!(
                lines.concat().replace(' ', ""),
                text.replace([' ', '\n'], "")
            );
        });
    }
}
