//! Judges a wording by the words around it: who is speaking, and what "that" points at.

use std::ops::Range;

use regex::{Captures, Regex};

use super::wordings::{AHEAD, ENDING, LASTING, PERSONAL, WORK};

/// How many words on each side of a request are read to judge it.
const CONTEXT_WORDS: usize = 30;

/// A wording that was found in plain text, with the words around it.
pub struct Found<'a> {
    pub groups: Captures<'a>,
    pub bytes: Range<usize>,
    before: &'a str,
    pub after: &'a str,
}

pub fn find<'a>(wording: &'a Regex, plain: &'a str) -> impl Iterator<Item = Found<'a>> {
    wording.captures_iter(plain).map(|groups| {
        let bytes = groups.get_match().range();
        let before = &plain[..=bytes.start];
        let after = &plain[bytes.end..];
        let start = before
            .rmatch_indices(' ')
            .nth(CONTEXT_WORDS)
            .map_or(0, |(space, _)| space);
        let end = after
            .match_indices(' ')
            .nth(CONTEXT_WORDS)
            .map_or(after.len(), |(space, _)| space);
        Found {
            groups,
            bytes,
            before: &before[start..],
            after: &after[..end],
        }
    })
}

pub fn is_one_of(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

impl Found<'_> {
    pub fn clause_before(&self) -> &str {
        self.before
            .rsplit([',', '.', '?'])
            .next()
            .unwrap_or_default()
    }

    /// The request with the rest of its clause, and the clause before if it is in the same
    /// sentence.
    pub fn with_neighbours(&self) -> String {
        let sentence = self.before.rsplit(['.', '?']).next().unwrap_or_default();
        let before: Vec<_> = sentence
            .split_whitespace()
            .filter(|&word| word != ",")
            .collect();
        let after: Vec<_> = self.after.split_whitespace().take(6).collect();
        let before = before[before.len().saturating_sub(6)..].join(" ");
        let after = after.join(" ");
        format!(" {before}{}{after} ", &self.groups[0])
    }

    pub fn ends_well(&self) -> bool {
        ENDING.is_match(self.after)
    }

    pub fn starts_clause(&self) -> bool {
        const LEAD_INS: &str = "ok okay alright right so and but also oh hey well now btw anyway \
            actually please pls plz yeah um hmm thanks cool just quick on";
        self.clause_before()
            .split_whitespace()
            .next_back()
            .is_none_or(|word| is_one_of(word, LEAD_INS))
    }

    /// False for "I really don't remember that" and "if a user says don't save this".
    pub fn is_addressed(&self) -> bool {
        const ADVERBS: &str = "really honestly just still actually also even simply totally \
            genuinely definitely certainly literally probably usually apparently clearly do can \
            could will would";
        const SUBJECTS: &str = "i we they you he she who which people users ill id";
        const REPORTING: &str =
            "say says said saying type types typed writes like phrase words if whether why";
        let mut before = self
            .clause_before()
            .split_whitespace()
            .rev()
            .filter(|word| !is_one_of(word, ADVERBS));
        let Some(last) = before.next() else {
            return true;
        };
        let is_negation = [" dont ", " do not ", " never "]
            .iter()
            .any(|start| self.groups[0].starts_with(start));
        let is_statement = is_negation && is_one_of(last, SUBJECTS);
        // "I read it once but don't remember it" leaves out the second "I".
        let shares_subject = is_one_of(last, "and but")
            && self.groups[0].ends_with(" remember it ")
            && before.any(|word| word == "i");
        let is_denied = is_one_of(last, "dont not never");
        !is_statement && !shares_subject && !is_denied && !is_one_of(last, REPORTING)
    }

    /// To a programmer, "in memory" is also the opposite of "on disk".
    pub fn is_about_ram(&self) -> bool {
        let place = self.groups.name("place").map_or("", |place| place.as_str());
        let is_work = WORK.is_match(self.before) || WORK.is_match(&format!(" {}", self.after));
        is_one_of(place.trim_end_matches(" memory"), "in into")
            && is_work
            && !PERSONAL.is_match(self.before)
    }

    /// Whether an ambiguous wording is about what the person said, and not about the work.
    pub fn is_about_conversation(&self) -> bool {
        let group = |name| self.groups.name(name).map_or("", |group| group.as_str());
        let is_first_person = |text: &str| {
            text.split(' ')
                .any(|word| is_one_of(word, "i im ive my me"))
        };
        let next = self.after.trim_start_matches([',', '.', ' ']);
        let is_about_wording = group("verb") == "write" && group("down").is_empty();
        let names_a_thing = group("object").starts_with("the ") && !AHEAD.is_match(&self.groups[0]);
        if is_about_wording || names_a_thing {
            return false;
        }
        if PERSONAL.is_match(self.before) || PERSONAL.is_match(&format!(" {}", self.after)) {
            return true;
        }
        let offers_another_way = ["just ", "use ", "only "]
            .iter()
            .any(|start| next.starts_with(start));
        let tells_more = is_first_person(next);
        if WORK.is_match(self.before)
            || (!tells_more && (offers_another_way || WORK.is_match(&format!(" {}", self.after))))
        {
            return false;
        }
        let is_vague = is_one_of(group("object"), "it these those anything")
            || is_one_of(group("verb"), "keep log");
        !is_vague
            || is_first_person(self.before)
            || (tells_more && !WORK.is_match(self.after))
            || LASTING.is_match(&self.with_neighbours())
    }
}
