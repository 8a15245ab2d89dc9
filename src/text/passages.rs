//! Cuts a long text into passages that each fit the search model, so that all of it can be found.

use super::clauses::sentences;

/// About 130 tokens of English, or 200 characters of Chinese.
const LONGEST: usize = 600;

pub fn passages(text: &str) -> Vec<&str> {
    if text.len() <= LONGEST {
        return vec![text];
    }
    let ends: Vec<_> = sentences(text)
        .into_iter()
        .map(|sentence| sentence.end)
        .collect();
    let mut passages = Vec::new();
    let mut start = 0;
    while text.len() - start > LONGEST {
        let limit = text.floor_char_boundary(start + LONGEST);
        let sentence_end = ends[..ends.partition_point(|&end| end <= limit)]
            .last()
            .copied();
        let word_end = text[start..limit]
            .rfind(char::is_whitespace)
            .map(|offset| start + offset);
        let end = [sentence_end, word_end]
            .into_iter()
            .flatten()
            .find(|&end| end > start + LONGEST / 3)
            .unwrap_or(limit);
        passages.push(&text[start..end]);
        start = end;
    }
    passages.push(&text[start..]);
    passages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passages_fit_and_lose_nothing() {
        crate::testing::check("([a-z会]{1,30}[ .\n]{0,2}){0,150}", |text| {
            let passages = passages(&text);
            assert!(passages.iter().all(|passage| passage.len() <= LONGEST));
            assert_eq!(passages.concat(), text);
        });
    }
}
