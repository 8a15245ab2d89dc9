//! Splits text into words, figures and marks.
//!
//! A bracketed date such as `(2027-03-11)` is attached to the token before it and kept out of the
//! stream, so that a text parses the same with and without its anchors.

use std::ops::Range;

use super::label::Label;
use super::words;

#[derive(Debug)]
pub struct Token {
    /// In lower case, with plain dashes and quotes.
    pub text: String,
    pub end: usize,
    pub capital: bool,
    /// No space separates it from the token before.
    pub glued: bool,
    pub quoted: bool,
    pub bracket: Option<(Label, Range<usize>)>,
}

impl Token {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(char::is_alphabetic)
    }

    pub fn is_figure(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    pub fn is_mark(&self) -> bool {
        !self.is_word() && !self.is_figure()
    }
}

pub fn tokenise(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut at = 0;
    let mut glued = false;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        if let Some(last) = tokens
            .last_mut()
            .filter(|last| last.end == at && last.bracket.is_none())
            && let Some((label, length)) = Label::read(rest)
        {
            last.bracket = Some((label, at..at + length));
            at += length;
            continue;
        }
        if first.is_whitespace() && first != '\n' {
            at += first.len_utf8();
            glued = false;
            continue;
        }
        let after_word = glued && tokens.last().is_some_and(Token::is_word);
        let length = token_length(rest, first, after_word);
        at += length;
        if first == '.' && after_word && shortens(&tokens, &text[at..]) {
            glued = false;
            continue;
        }
        let text = rest[..length]
            .chars()
            .flat_map(char::to_lowercase)
            .map(plain)
            .collect();
        tokens.push(Token {
            text,
            end: at,
            capital: first.is_uppercase(),
            glued,
            quoted: false,
            bracket: None,
        });
        glued = first != '\n';
    }
    mark_quotes(&mut tokens);
    tokens
}

fn plain(c: char) -> char {
    match c {
        '’' | '‘' => '\'',
        '“' | '”' => '"',
        '–' | '‑' | '−' => '-',
        _ => c,
    }
}

fn token_length(rest: &str, first: char, after_word: bool) -> usize {
    let letters = |text: &str| {
        text.find(|c: char| !c.is_alphabetic())
            .unwrap_or(text.len())
    };
    if first.is_ascii_digit() {
        let bytes = rest.as_bytes();
        let digit = |i: usize| bytes.get(i).is_some_and(u8::is_ascii_digit);
        return (0..bytes.len())
            .find(|&i| !(digit(i) || b"./:".contains(&bytes[i]) && digit(i + 1)))
            .unwrap_or(rest.len());
    }
    if first.is_alphabetic() {
        let length = letters(rest);
        // "won't" must not be read as "won".
        let negation = ["'t", "’t"]
            .into_iter()
            .find(|ending| rest[length..].starts_with(ending));
        return length + negation.map_or(0, str::len);
    }
    let length = first.len_utf8();
    if plain(first) == '\'' && after_word {
        length + letters(&rest[length..])
    } else {
        length
    }
}

/// Whether a full stop belongs to an abbreviation, as in "Sept. 3" or "Dr. Lee", and ends no
/// sentence.
fn shortens(tokens: &[Token], after: &str) -> bool {
    let word = tokens.last().map_or("", |token| &token.text);
    let Some(next) = after.strip_prefix(' ').unwrap_or(after).chars().next() else {
        return false;
    };
    let short_month = word.len() <= 4 && word != "may" && words::month(word).is_some();
    words::among(word, "dr mr mrs ms st prof approx appt")
        || short_month && (next.is_ascii_digit() || next == ',')
        || words::is_short_weekday(word) && (after.starts_with(' ') || next == ',')
}

/// Titles and code go in quotes; a quote that never closes marks nothing.
fn mark_quotes(tokens: &mut [Token]) {
    for quote in ["\"", "`", "'"] {
        let mut open = None;
        for at in 0..tokens.len() {
            if tokens[at].text != quote {
                continue;
            }
            let before_word = tokens
                .get(at + 1)
                .is_some_and(|next| next.glued && next.is_word());
            match open.take() {
                Some(from) => tokens[from..at]
                    .iter_mut()
                    .for_each(|token| token.quoted = true),
                None if !tokens[at].glued && (before_word || quote != "'") => open = Some(at),
                None => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str) -> Vec<String> {
        tokenise(text).into_iter().map(|token| token.text).collect()
    }

    #[test]
    fn figures_stay_whole_and_contractions_split() {
        assert_eq!(
            texts("I’m out 3/20, won't ship v1.2."),
            [
                "i", "'m", "out", "3/20", ",", "won't", "ship", "v", "1.2", "."
            ]
        );
    }

    #[test]
    fn an_abbreviation_ends_no_sentence() {
        assert_eq!(
            texts("Dr. Lee, Sept. 3."),
            ["dr", "lee", ",", "sept", "3", "."]
        );
    }

    #[test]
    fn an_anchor_stays_out_of_the_stream() {
        assert_eq!(texts("tomorrow (2027-03-11) at 9"), texts("tomorrow at 9"));
    }
}
