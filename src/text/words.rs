//! The terms that keyword search matches, and the hash that stands for a text.

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use sha2::{Digest, Sha256};
use unicode_segmentation::UnicodeSegmentation;

static STEMMER: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));

/// A collision-resistant fingerprint of some strings, stable across versions.
pub fn fingerprint(parts: &[&str]) -> u128 {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    u128::from_le_bytes(
        *hasher
            .finalize()
            .first_chunk()
            .expect("a digest has 32 bytes"),
    )
}

/// A fingerprint that fits a signed 64-bit column.
pub fn short_fingerprint(parts: &[&str]) -> u64 {
    fingerprint(parts) as u64 >> 1
}

pub fn hash(text: &str) -> u64 {
    short_fingerprint(&[text])
}

pub fn is_stop_word(word: &str) -> bool {
    const WORDS: &str = "a about am an and any are as at be been being but by can could did do does for from had has \
        have he her hers him his how i i'd i'll i'm i've if in into is it it's its just me my of on or our ours she \
        should so some than that that's the their them then there these they this those to us was we we're we've were \
        what what's when where which who whom whose why will with would you your";
    static SORTED: LazyLock<Vec<&str>> = LazyLock::new(|| WORDS.split_whitespace().collect());
    SORTED.binary_search(&word).is_ok()
}

/// A text's words in lower case. Scripts that are written without spaces give one character at a
/// time.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.unicode_words()
        .map(|word| word.to_lowercase().replace('’', "'"))
}

pub fn stem(word: &str) -> String {
    STEMMER.stem(word).into_owned()
}

pub(super) fn is_unspaced(word: &str) -> bool {
    word.starts_with(
        |c| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'),
    )
}

/// Stems without stop words. `config.toml` and `max_idle` also give their parts, and unspaced
/// scripts give pairs.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    let mut previous = None;
    for word in words(text) {
        if is_unspaced(&word) {
            for character in word.chars() {
                terms.extend(
                    previous
                        .replace(character)
                        .map(|previous| format!("{previous}{character}")),
                );
                terms.push(character.to_string());
            }
            continue;
        }
        previous = None;
        if word.contains(['.', '_', ':']) && word.contains(char::is_alphabetic) {
            terms.extend(
                word.split(['.', '_', ':'])
                    .filter(|part| part.len() > 1)
                    .map(stem),
            );
        }
        if !is_stop_word(&word) {
            terms.push(stem(&word));
        }
    }
    terms
}

/// Whether a text places something in time, as people do in passing.
pub fn says_when(text: &str) -> bool {
    const CUES: [&str; 9] = [
        "yesterday",
        "last",
        "ago",
        "next",
        "today",
        "tonight",
        "tomorrow",
        "recently",
        "weekend",
    ];
    text.split(|c: char| !c.is_ascii_alphabetic())
        .any(|word| CUES.iter().any(|cue| word.eq_ignore_ascii_case(cue)))
}

/// What is left of a text without its case, spacing and sentence punctuation. Equal results mean
/// one statement.
pub fn normalized(text: &str) -> String {
    let words = text
        .split_whitespace()
        .map(|word| word.trim_end_matches(['.', ',', '!', ';', '。', '！']));
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
        .replace('’', "'")
}

/// Whether English-trained models can be trusted with a text: mostly plain Latin letters, and no
/// other language's commonest words in place of English ones.
pub fn looks_english(text: &str) -> bool {
    const FOREIGN: &[&str] = &[
        "der", "die", "das", "und", "ist", "nicht", "ein", "eine", "mein", "meine", "wir", "ich",
        "mit", "für", "um", "le", "la", "les", "est", "une", "des", "du", "je", "nous", "mon",
        "pas", "à", "el", "los", "las", "es", "está", "una", "mi", "por", "para", "con", "que",
        "en", "de", "il", "di", "che", "è", "não", "é", "uma", "meu", "het", "een", "niet", "op",
        "och", "är", "på", "jest", "nie", "się", "w", "na", "ve", "bir", "yang", "dan",
    ];
    let letters = || text.chars().filter(|c| c.is_alphabetic());
    let plain = letters().filter(char::is_ascii).count();
    let other_script = letters().filter(|&c| c > '\u{24f}').count();
    let (english, foreign) = words(text).fold((0, 0), |(english, foreign), word| {
        (
            english + usize::from(is_stop_word(&word)),
            foreign + usize::from(FOREIGN.contains(&word.as_str())),
        )
    });
    other_script == 0 && plain * 10 > letters().count() * 9 && foreign <= english
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_stems_and_parts() {
        assert_eq!(
            terms("We're editing the config.toml"),
            ["edit", "config", "toml", "config.toml"]
        );
        assert_eq!(
            terms("周三开会"),
            ["周", "周三", "三", "三开", "开", "开会", "会"]
        );
        assert_eq!(terms("what would you do about it, i'm with them"), [""; 0]);
    }

    #[test]
    fn signs_and_symbols_keep_statements_apart() {
        assert_eq!(
            normalized("We use  pnpm, not npm."),
            normalized("we use pnpm not npm")
        );
        assert_ne!(normalized("keep it at -18"), normalized("keep it at 18"));
        assert_ne!(normalized("I like C++"), normalized("I like C#"));
    }

    #[test]
    fn other_languages_are_told_from_english() {
        for text in [
            "Zoë runs the café on Mondays",
            "node 22",
            "the LA office is closed",
        ] {
            assert!(looks_english(text), "{text}");
        }
        for text in [
            "我住在北京",
            "Мы используем Postgres",
            "mein Bruder wohnt mit der Katze in Köln",
            "la reunión es el lunes",
        ] {
            assert!(!looks_english(text), "{text}");
        }
    }
}
