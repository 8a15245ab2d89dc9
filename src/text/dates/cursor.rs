//! A position in the tokens, with the few moves that the parsers need.

use super::tokens::Token;
use super::words::among;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub tokens: &'a [Token],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn token(&self, offset: isize) -> Option<&'a Token> {
        self.tokens.get(self.at.checked_add_signed(offset)?)
    }

    /// Empty beyond either end of the text.
    pub fn word(&self, offset: isize) -> &'a str {
        self.token(offset).map_or("", |token| &token.text)
    }

    pub fn is(&self, offset: isize, list: &str) -> bool {
        among(self.word(offset), list)
    }

    pub fn glued(&self, offset: isize) -> bool {
        self.token(offset).is_some_and(|token| token.glued)
    }

    pub fn capital(&self, offset: isize) -> bool {
        self.token(offset).is_some_and(|token| token.capital)
    }

    /// Whether punctuation, or either end of the text, is at `offset`.
    pub fn breaks(&self, offset: isize) -> bool {
        self.token(offset).is_none_or(Token::is_mark)
    }

    pub fn eat(&mut self, list: &str) -> bool {
        self.need(list).is_some()
    }

    pub fn need(&mut self, list: &str) -> Option<()> {
        self.take(|word| among(word, list).then_some(()))
    }

    pub fn take<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let value = read(&self.token(0)?.text)?;
        self.at += 1;
        Some(value)
    }

    /// Runs a parser, and moves only if it succeeds.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let value = parse(&mut ahead)?;
        *self = ahead;
        Some(value)
    }
}
