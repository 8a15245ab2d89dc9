//! Cuts a message into the clauses that reflection judges.

use std::ops::Range;

/// A run-on is cut here at the latest, so that a clause always fits the model.
const LONGEST_CLAUSE: usize = 40;

const ABBREVIATIONS: &[&str] = &[
    "dr", "mr", "mrs", "ms", "prof", "st", "vs", "e.g", "i.e", "approx", "inc", "ltd", "co", "jr",
    "sr", "mt",
];

/// Words that open a new clause in typing without punctuation.
const CONNECTIVES: &[&str] = &[
    "and", "but", "so", "because", "cause", "cos", "coz", "cuz", "bc", "since", "then", "also",
    "btw", "fyi", "anyway", "plus", "though", "tho", "which", "please", "pls",
];
const SUBJECTS: &[&str] = &[
    "i", "i'm", "im", "i've", "ive", "we", "we're", "we've", "he", "he's", "hes", "she", "she's",
    "shes", "they", "they're", "it's", "that's", "thats",
];
/// After these, a subject continues the clause.
const SUBORDINATORS: &[&str] = &[
    "if", "when", "whenever", "before", "after", "until", "unless", "as", "what", "how", "where",
    "while", "that", "why", "do", "did", "does", "can", "could", "should", "shall", "would",
    "will",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub bytes: Range<usize>,
    pub sentence: usize,
}

/// The words of a text, each with its start.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_whitespace()
        .map(move |word| (word.as_ptr() as usize - text.as_ptr() as usize, word))
}

fn bare(word: &str) -> String {
    word.trim_matches(|c: char| !c.is_alphanumeric())
        .to_lowercase()
        .replace('’', "'")
}

fn ends_sentence(word: &str) -> bool {
    let word = word.trim_end_matches(['"', '\'', '”', '’', ')', '*']);
    let Some(stem) = word.strip_suffix('.') else {
        return word.ends_with(['?', '!', '。', '？', '！', '…']);
    };
    let is_initial = stem.len() == 1 && stem.chars().all(|c| c.is_ascii_uppercase());
    !is_initial && !ABBREVIATIONS.contains(&bare(stem).as_str())
}

pub fn clauses(text: &str) -> Vec<Clause> {
    let words: Vec<_> = words(text).collect();
    let mut clauses = Vec::new();
    let mut sentence = 0;
    let mut first = 0;
    for (position, &(start, word)) in words.iter().enumerate() {
        let end = start + word.len();
        let length = position + 1 - first;
        let next = words.get(position + 1);
        let is_list_number = length == 1 && word.trim_end_matches(['.', ')']).parse::<u8>().is_ok();
        let full_stop = next.is_none_or(|&(next, _)| text[end..next].contains('\n'))
            || (ends_sentence(word) && !is_list_number);
        let pause = word.ends_with([',', ';', ':', '，', '—'])
            || (length > 1 && matches!(word, "-" | "–" | "--"));
        let turn = next.is_some_and(|&(_, next)| {
            let this = bare(word);
            let next = bare(next);
            let joins =
                CONNECTIVES.contains(&this.as_str()) || SUBORDINATORS.contains(&this.as_str());
            length >= 3
                && !joins
                && (CONNECTIVES.contains(&next.as_str()) || SUBJECTS.contains(&next.as_str()))
        });
        if full_stop || pause || turn || length >= LONGEST_CLAUSE {
            clauses.push(Clause {
                bytes: words[first].0..end,
                sentence,
            });
            first = position + 1;
            sentence += usize::from(full_stop);
        }
    }
    clauses
}

/// The sentences of a text.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    clauses(text)
        .chunk_by(|a, b| a.sentence == b.sentence)
        .map(|run| run[0].bytes.start..run[run.len() - 1].bytes.end)
        .collect()
}

/// How a digest quotes a text.
pub fn digest_line(text: &str) -> String {
    const LONGEST: usize = 200;
    super::display::clipped(
        &text[sentences(text).into_iter().next().unwrap_or_default()],
        LONGEST,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str) -> Vec<&str> {
        clauses(text)
            .into_iter()
            .map(|clause| &text[clause.bytes])
            .collect()
    }

    #[test]
    fn versions_paths_and_urls_stay_whole() {
        assert_eq!(
            cut(
                "Ask Dr. Okoro about v1.2.3, it's at https://x.example/a.b?c=1. Then edit src/main.rs"
            ),
            [
                "Ask Dr. Okoro about v1.2.3,",
                "it's at https://x.example/a.b?c=1.",
                "Then edit src/main.rs"
            ]
        );
    }

    #[test]
    fn typing_without_punctuation_is_cut_at_turns() {
        assert_eq!(
            cut("send it to ines she does our books and print a copy"),
            ["send it to ines", "she does our books", "and print a copy"]
        );
    }

    #[test]
    fn clauses_hold_every_word_once() {
        crate::testing::check("[a-zé会 ,.?\n:-]{0,200}", |text| {
            let rejoined: Vec<_> = cut(&text)
                .into_iter()
                .flat_map(str::split_whitespace)
                .collect();
            assert_eq!(rejoined, text.split_whitespace().collect::<Vec<_>>());
        });
    }
}
