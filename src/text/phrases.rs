//! Finds a phrase in a text when only its hash is known. This is how words that were purged are
//! recognised later without being kept.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::dates::without_anchors;
use super::words::{hash, is_unspaced};

/// These end a clause, and are no part of a phrase.
const STOPS: &str = ".,!?;:\"()[]{}“”«»…—–。！？、，：；\n";
/// Emphasis and quoting, which a copy may add or drop.
const DECORATION: &str = "*_`'‘’";

/// A run of words, without the words. Letter case, spacing and punctuation make no difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Phrase {
    pub hash: u64,
    /// How many tokens it has.
    pub length: u32,
    /// A sum that is cheap to take over every run of a text, so that few runs need hashing.
    pub sum: u16,
    /// It could stand inside a longer statement by chance, so it counts only as a whole clause.
    pub is_short: bool,
}

struct Token {
    text: String,
    bytes: Range<usize>,
    /// Punctuation or the start of the text comes before it.
    opens_clause: bool,
}

fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::<Token>::new();
    let mut opens_clause = true;
    let mut word_end = None;
    for (start, character) in text.char_indices() {
        let end = start + character.len_utf8();
        if STOPS.contains(character) {
            opens_clause = true;
            continue;
        }
        if character.is_whitespace() || DECORATION.contains(character) {
            continue;
        }
        let is_letter = character.is_alphanumeric() && !is_unspaced(&text[start..end]);
        // "C++" and "C#" are words of their own.
        let continues_word = word_end == Some(start) && (is_letter || "+#".contains(character));
        match tokens.last_mut().filter(|_| continues_word) {
            Some(word) => {
                word.text.extend(character.to_lowercase());
                word.bytes.end = end;
            }
            None => tokens.push(Token {
                text: character.to_lowercase().collect(),
                bytes: start..end,
                opens_clause,
            }),
        }
        word_end = (is_letter || continues_word).then_some(end);
        opens_clause = false;
    }
    tokens
}

fn hash_of(tokens: &[Token]) -> u64 {
    let texts: Vec<_> = tokens.iter().map(|token| token.text.as_str()).collect();
    hash(&texts.join(" "))
}

fn sum_of(token: &Token) -> u16 {
    token.text.bytes().fold(7, |sum: u16, byte| {
        sum.wrapping_mul(251).wrapping_add(byte.into())
    })
}

impl Phrase {
    /// The dates that reflection adds in brackets are left out, since nobody said them.
    pub fn of(text: &str) -> Self {
        let tokens = tokens(&without_anchors(text));
        let letters: usize = tokens.iter().map(|token| token.text.chars().count()).sum();
        let is_code = |token: &Token| {
            let text = &token.text;
            text.len() >= 6 && text.contains(char::is_numeric) && text.contains(char::is_alphabetic)
        };
        // "I'm" is two tokens and one word.
        let words = tokens
            .len()
            .saturating_sub(text.matches(['\'', '’']).count());
        Self {
            hash: hash_of(&tokens),
            length: tokens.len() as u32,
            sum: tokens.iter().map(sum_of).fold(0, u16::wrapping_add),
            is_short: words < 3 && letters < 14 && !tokens.iter().any(is_code),
        }
    }
}

/// Phrases to look for, each with a value that says why.
pub struct PhraseFinder<T> {
    lengths: BTreeSet<u32>,
    by_length_and_sum: HashMap<(u32, u16), Vec<(Phrase, T)>>,
}

impl<T> Default for PhraseFinder<T> {
    fn default() -> Self {
        Self {
            lengths: BTreeSet::new(),
            by_length_and_sum: HashMap::new(),
        }
    }
}

impl<T> PhraseFinder<T> {
    pub fn add(&mut self, phrase: Phrase, value: T) {
        if phrase.length > 0 {
            self.lengths.insert(phrase.length);
            self.by_length_and_sum
                .entry((phrase.length, phrase.sum))
                .or_default()
                .push((phrase, value));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.lengths.is_empty()
    }

    /// Where each phrase stands in the text.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, &T)> {
        let mut found = Vec::new();
        if self.is_empty() {
            return found;
        }
        let tokens = tokens(text);
        let mut sums_before = vec![0u16];
        for token in &tokens {
            sums_before.push(sums_before[sums_before.len() - 1].wrapping_add(sum_of(token)));
        }
        for &length in self.lengths.range(..=tokens.len() as u32) {
            for start in 0..=tokens.len() - length as usize {
                let end = start + length as usize;
                let sum = sums_before[end].wrapping_sub(sums_before[start]);
                let Some(candidates) = self.by_length_and_sum.get(&(length, sum)) else {
                    continue;
                };
                let hash = hash_of(&tokens[start..end]);
                for (phrase, value) in candidates {
                    if phrase.hash == hash
                        && (!phrase.is_short || is_whole_clause(&tokens, start..end))
                    {
                        found.push((tokens[start].bytes.start..tokens[end - 1].bytes.end, value));
                    }
                }
            }
        }
        found
    }
}

fn is_whole_clause(tokens: &[Token], run: Range<usize>) -> bool {
    let opens = tokens[run.start].opens_clause
        || matches!(tokens[run.start - 1].text.as_str(), "that" | "remember");
    opens && tokens.get(run.end).is_none_or(|next| next.opens_clause)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found<'a>(phrase: &str, text: &'a str) -> Vec<&'a str> {
        let mut finder = PhraseFinder::default();
        finder.add(Phrase::of(phrase), ());
        finder
            .find(text)
            .into_iter()
            .map(|(bytes, ())| &text[bytes])
            .collect()
    }

    #[test]
    fn a_phrase_is_found_however_it_is_spaced_and_punctuated() {
        assert_eq!(
            found("I have gout", "Noted: **i  have GOUT**, sadly"),
            ["i  have GOUT"]
        );
        assert_eq!(
            found("I'm off Friday", "so I’m off friday."),
            ["I’m off friday"]
        );
        assert_eq!(found("我住在北京", "记住我住在北京吧"), ["我住在北京"]);
    }

    #[test]
    fn signs_keep_phrases_apart_and_a_short_one_must_be_a_whole_clause() {
        assert!(found("I like C", "I like C++").is_empty());
        assert!(found("keep it at -18", "keep it at 18").is_empty());
        assert!(found("green tea", "green tea cake is on the menu").is_empty());
        assert_eq!(found("I'm 41", "Remember that I'm 41. Thanks"), ["I'm 41"]);
        assert_eq!(found("xq7zkw", "the word xq7zkw opens it"), ["xq7zkw"]);
    }

    #[test]
    fn any_text_is_found_in_a_text_that_holds_it() {
        let words = "[a-cé会+ ,'\n]{0,30}";
        crate::testing::check((words, words, words), |(before, phrase, after)| {
            let text = format!("{before}. {phrase}. {after}");
            assert_eq!(
                found(&phrase, &text).is_empty(),
                Phrase::of(&phrase).length == 0
            );
        });
    }
}
