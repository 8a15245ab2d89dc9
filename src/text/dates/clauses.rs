//! Divides a text into clauses, and finds the tense that governs a date.

use std::ops::Range;

use super::cues::*;
use super::cursor::Cursor;
use super::grammar::Found;
use super::resolve::Tense;
use super::tokens::Token;
use super::words::among;

/// How many tokens from a date its verb is looked for. The bound keeps the time linear.
pub const REACH: usize = 16;

#[derive(Debug)]
pub struct Clause {
    pub tokens: Range<usize>,
    pub sentence: usize,
}

/// Covers every token, in order. A scrap such as "On Friday," or "Birthday:" stays with its
/// neighbour.
pub fn split(tokens: &[Token], dates: &[Found]) -> Vec<Clause> {
    let mut in_date = vec![false; tokens.len()];
    dates
        .iter()
        .for_each(|date| in_date[date.tokens.clone()].fill(true));
    let mut clauses: Vec<Clause> = Vec::new();
    let mut start = 0;
    let mut sentence = 0;
    let mut words = 0;
    let mut words_before = 0;
    for (at, token) in tokens.iter().enumerate() {
        let here = Cursor { tokens, at };
        words += usize::from(token.is_word() && !in_date[at]);
        let stops = !in_date[at]
            && (here.is(0, "; \n") || here.is(0, ". ! ?") && !here.glued(1) && !here.is(-1, "m"));
        let pauses = !in_date[at]
            && (here.is(0, ", — (")
                && !(token.glued && here.glued(1) && here.token(1).is_some_and(Token::is_figure))
                || here.is(0, "-") && !token.glued
                || here.is(1, "but because so although though while whereas")
                || here.is(1, "and") && (here.is(2, PRONOUNS) || here.is(2, "the my our")));
        if !(stops || pauses || at + 1 == tokens.len()) {
            continue;
        }
        match clauses
            .last_mut()
            .filter(|last| last.sentence == sentence && words.min(words_before) < 3)
        {
            Some(last) => (last.tokens.end, words_before) = (at + 1, words_before + words),
            None => {
                clauses.push(Clause {
                    tokens: start..at + 1,
                    sentence,
                });
                words_before = words;
            }
        }
        start = at + 1;
        words = 0;
        sentence += usize::from(stops);
    }
    clauses
}

/// The preposition or other word that introduces the date at `start`, past any clock time: "by 5pm
/// on Friday".
pub fn lead(start: Cursor<'_>) -> Cursor<'_> {
    let is_filler = |here: &Cursor| {
        let timed_on = here.is(0, "on")
            && (here.is(-1, FILLERS) || here.token(-1).is_some_and(Token::is_figure));
        here.is(0, FILLERS) || timed_on || here.token(0).is_some_and(Token::is_figure)
    };
    let mut before = (start.at.saturating_sub(6)..start.at)
        .rev()
        .map(|at| Cursor { at, ..start });
    before.find(|here| !is_filler(here)).unwrap_or(Cursor {
        at: usize::MAX / 2,
        ..start
    })
}

/// Whether one of the few words up to `here` is in the list.
pub fn shortly_before(here: Cursor, count: isize, list: &str) -> bool {
    (-count..=0)
        .rev()
        .take_while(|&offset| !here.is(offset, ". ; ! ?"))
        .any(|offset| here.is(offset, list))
}

/// The nearest verb before the date decides, or else the first one after it.
pub fn tense(tokens: &[Token], clause: &Clause, date: &Range<usize>) -> Tense {
    let lead = lead(Cursor {
        tokens,
        at: date.start,
    });
    let counted = Cursor {
        tokens,
        at: date.start,
    }
    .is(0, "in for");
    if lead.is(0, "since") || counted && shortly_before(lead, 6, "haven't hasn't") {
        return Tense::Past;
    }
    if lead.is(0, "now") {
        return Tense::Unknown;
    }
    let arranged = (lead.is(0, "for to by") || lead.is(0, UNTIL))
        && (shortly_before(lead, 7, ARRANGING) || shortly_before(lead, 7, MOVING));
    let before = (clause.tokens.start.max(date.start.saturating_sub(REACH))..date.start).rev();
    let after = date.end..clause.tokens.end.min(date.end + REACH);
    let verb = before
        .chain(after)
        .find_map(|at| tense_of(Cursor { tokens, at }));
    // "get it finished by Friday" has a participle, and no past tense.
    let wanted = shortly_before(lead, 8, "need needs want wants get have must should 'd")
        && (lead.is(0, "by before") || lead.is(0, UNTIL));
    let arranged = arranged
        || wanted
        || Cursor {
            tokens,
            at: clause.tokens.start,
        }
        .is(0, "get keep leave");
    let was = shortly_before(lead, 4, "was were") && !shortly_before(lead, 4, MOVING);
    match verb {
        Some(Tense::Past) if arranged && (!was || lead.is(0, "for")) => Tense::Unknown,
        Some(Tense::Past) => Tense::Past,
        _ if lead.is(0, UNTIL) || lead.is(0, "by before") => Tense::Future,
        verb => verb.unwrap_or(Tense::Unknown),
    }
}

/// `Unknown` stands for the present, which English uses for plans as well.
fn tense_of(here: Cursor) -> Option<Tense> {
    let word = here.word(0);
    if among(word, AHEAD)
        || word == "promised" && here.is(1, "to")
        || among(word, TASKS) && (here.breaks(-1) || here.is(-1, "to and"))
    {
        return Some(if here.is(-1, "was were did") {
            Tense::Past
        } else {
            Tense::Future
        });
    }
    if among(word, "is are am 'm 're isn't aren't has have")
        || word == "got" && here.is(-1, "'ve 's has have")
    {
        return Some(Tense::Unknown);
    }
    let regular = word.len() > 3
        && word.ends_with("ed")
        && (!word.ends_with("eed") || word == "agreed")
        && word != "shed";
    let unmarked = among(word, "read quit hit cut put") && here.is(-1, PRONOUNS)
        || word == "cost" && here.is(1, "me us");
    if !regular && !unmarked && !among(word, PAST) {
        return None;
    }
    let auxiliary = if here.word(-1).ends_with("ly") || here.is(-1, "not all now still") {
        -2
    } else {
        -1
    };
    let name = here.capital(0) && !here.breaks(-1);
    let acted = here.is(-1, PRONOUNS) || here.is(-1, "was were") || here.is(1, DETERMINERS);
    let compound = here.is(-1, "-") && here.glued(0);
    let adjective = compound
        || here.is(-1, DETERMINERS)
        || here.is(auxiliary, BE)
        || among(word, STATES) && !acted;
    (!name && !adjective).then_some(Tense::Past)
}
