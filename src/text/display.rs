//! Makes stored text fit for a terminal, a title or a line of Markdown.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// The text with control characters shown as symbols, so that it cannot steer a terminal. Line
/// breaks stay.
pub fn harmless(text: &str) -> String {
    let shown = |c: char| match c {
        '\n' | '\r' => '\n',
        '\t' => ' ',
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or(' '),
        '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => c,
    };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

pub fn one_line(text: &str) -> String {
    harmless(text)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// One harmless line of at most `columns`, ending in an ellipsis if it was cut.
pub fn clipped(text: &str, columns: usize) -> String {
    let line = one_line(text);
    if line.width() <= columns {
        return line;
    }
    let mut used = 1;
    let fits = |grapheme: &&str| {
        used += grapheme.width();
        used <= columns
    };
    let start: String = line.graphemes(true).take_while(fits).collect();
    if columns == 0 {
        start
    } else {
        format!("{}…", start.trim_end())
    }
}

/// "1 note", "2 notes", "3 memories".
pub fn counted(count: usize, noun: &str) -> String {
    match noun.strip_suffix("ry") {
        _ if count == 1 => format!("1 {noun}"),
        Some(stem) => format!("{count} {stem}ries"),
        None => format!("{count} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_become_symbols() {
        assert_eq!(harmless("a\x1b[2Jb\u{9b}\r\nc"), "a␛[2Jb\u{fffd}\nc");
    }

    #[test]
    fn a_clipped_line_fits_and_holds_no_controls() {
        crate::testing::check(
            ("[a-z会🙂 \n\x1b\x07]{0,60}", 0..40usize),
            |(text, columns)| {
                let line = clipped(&text, columns);
                assert!(
                    line.width() <= columns && !line.contains(char::is_control),
                    "{line:?}"
                );
            },
        );
    }
}
