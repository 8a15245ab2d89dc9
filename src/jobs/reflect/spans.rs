//! Joins the judged clauses of one stretch of text into statements that stand alone.

use std::ops::Range;

use crate::memory::Kind;
use crate::models::Judged;
use crate::text::phrasing::{leans_back, may_lean_back, names, says_standing, trimmed};
use crate::text::words::terms;

/// Beside a clause that is kept, a lower score is enough: cutting a statement short is worse than a
/// spare clause.
const JOIN_ABOVE: f32 = 0.12;

const DOUBT_LEFT: f32 = 0.45;

/// Some clauses that make one statement, and what the model makes of them together.
pub struct Span {
    pub bytes: Range<usize>,
    pub keep: f32,
    pub project: f32,
    /// Likeliest first.
    pub kinds: Vec<(Kind, f32)>,
}

impl Span {
    /// The clauses that overlap `bytes`, each with a say in proportion to its length and score.
    pub fn over(clauses: &[Judged], bytes: Range<usize>) -> Self {
        let inside = || {
            clauses.iter().filter(|one| {
                one.clause.bytes.start < bytes.end && bytes.start < one.clause.bytes.end
            })
        };
        let weight = |one: &Judged| (one.keep + 0.01) * one.clause.bytes.len() as f32;
        let mean = |of: &dyn Fn(&Judged) -> f32| {
            inside().map(|one| weight(one) * of(one)).sum::<f32>()
                / inside().map(weight).sum::<f32>()
        };
        let mut kinds = inside().next().map_or(vec![(Kind::Fact, 1.0)], |first| {
            first
                .kinds
                .iter()
                .enumerate()
                .map(|(place, &(kind, _))| (kind, mean(&|one| one.kinds[place].1)))
                .collect()
        });
        kinds.sort_by(|a, b| b.1.total_cmp(&a.1));
        Self {
            keep: inside().map(|one| one.keep).fold(0.0, f32::max),
            project: mean(&|one| one.project),
            kinds,
            bytes,
        }
    }
}

/// "From now on" and its like settle a doubt, but do not overrule a model that sees pasted text or
/// a joke.
pub fn heed_standing_words(text: &str, clauses: &mut [Judged]) {
    let mut before = "";
    for one in clauses {
        let words = &text[one.clause.bytes.clone()];
        if one.keep > JOIN_ABOVE && says_standing(before, words) {
            one.keep = 1.0 - DOUBT_LEFT * (1.0 - one.keep);
        }
        before = words;
    }
}

fn is_step(clause: &Judged) -> bool {
    clause
        .kinds
        .iter()
        .any(|&(kind, share)| kind == Kind::Procedure && share > 0.4)
}

fn is_listed(text: &str) -> bool {
    let marker = text.split_whitespace().next().unwrap_or_default();
    matches!(marker, "-" | "*" | "•")
        || (marker.ends_with(['.', ')']) && marker[..marker.len() - 1].parse::<u8>().is_ok())
}

/// The statements in `text` that score above `keep_above`.
pub fn spans(text: &str, clauses: &[Judged], keep_above: f32) -> Vec<Span> {
    let words = |place: usize| &text[clauses[place].clause.bytes.clone()];
    let same_sentence =
        |a: usize, b: usize| clauses[a].clause.sentence == clauses[b].clause.sentence;
    let mut runs = Vec::<Range<usize>>::new();
    for place in 0..clauses.len() {
        let is_next_step = runs.last().is_some_and(|run| {
            let is_list = is_step(&clauses[run.start]) || words(run.end - 1).ends_with(':');
            let first = (0..=place)
                .rev()
                .take_while(|&earlier| same_sentence(earlier, place))
                .last();
            run.end == place && is_list && first.is_some_and(|first| is_listed(words(first)))
        });
        if clauses[place].keep < JOIN_ABOVE && !is_next_step {
            continue;
        }
        let continues = |run: &&mut Range<usize>| {
            let last = run.end - 1;
            let gap = place - run.end;
            let both_steps = is_step(&clauses[last]) && is_step(&clauses[place]);
            is_next_step
                || (gap <= 1 && (same_sentence(last, place) || both_steps))
                || (gap == 0 && (may_lean_back(words(place)) || words(last).ends_with(':')))
        };
        match runs.last_mut().filter(continues) {
            Some(run) => run.end = place + 1,
            None => runs.push(place..place + 1),
        }
    }

    let mut spans = Vec::<Span>::new();
    for run in runs {
        let bytes =
            |first: usize| clauses[first].clause.bytes.start..clauses[run.end - 1].clause.bytes.end;
        let mut span = Span::over(clauses, bytes(run.start));
        let said = &text[span.bytes.clone()];
        if span.keep <= keep_above {
            continue;
        }
        if run.start > 0
            && (leans_back(said)
                || (terms(trimmed(said)).len() < 2 && same_sentence(run.start - 1, run.start)))
        {
            span.bytes = bytes(antecedent(text, clauses, run.start));
        }
        match spans
            .last_mut()
            .filter(|earlier| earlier.bytes.end > span.bytes.start)
        {
            Some(earlier) => earlier.bytes.end = span.bytes.end,
            None => spans.push(span),
        }
    }
    spans
}

/// The clause from which to quote so that the pronoun in clause `place` has its noun.
fn antecedent(text: &str, clauses: &[Judged], place: usize) -> usize {
    let sentence = clauses[place - 1].clause.sentence;
    let earlier = || {
        (0..place)
            .rev()
            .take_while(|&earlier| clauses[earlier].clause.sentence == sentence)
            .take(3)
    };
    let words = |place: usize| &text[clauses[place].clause.bytes.clone()];
    if clauses[place].clause.sentence != sentence {
        return earlier().last().unwrap_or(place - 1);
    }
    let named = earlier().find(|&earlier| !names(words(earlier)).is_empty());
    named
        .or_else(|| earlier().find(|&earlier| !terms(trimmed(words(earlier))).is_empty()))
        .unwrap_or(place)
}
