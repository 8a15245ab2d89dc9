//! Judges each clause of a message: whether it is worth keeping, its kind, and whether it is about
//! one project.

use super::Models;
use super::encoder::States;
use super::head::Head;
use crate::error::Result;
use crate::memory::Kind;
use crate::text::clauses::{Clause, clauses};

/// The middle layers know most about what a clause does; the last ones know only entailment.
const LAYERS: [usize; 3] = [5, 7, 9];
/// About 100 tokens, so that a window fits the reader.
const WINDOW_BYTES: usize = 420;
pub(super) const KINDS: &[Kind] = Kind::ALL
    .split_last()
    .expect("the last kind is the digest")
    .1;
/// Keep or not; the kind; everywhere or this project.
pub(super) const ANSWERS: [usize; 3] = [2, KINDS.len(), 2];

/// A message's clauses, each with its features.
pub(super) type Clauses = Vec<(Clause, Vec<f32>)>;

#[derive(Clone, Copy)]
pub struct Utterance<'a> {
    pub text: &'a str,
    /// The assistant spoke just before, so this could be a correction.
    pub is_reply: bool,
}

#[derive(Clone, Debug)]
pub struct Judged {
    pub clause: Clause,
    pub keep: f32,
    pub kinds: Vec<(Kind, f32)>,
    pub project: f32,
}

/// Runs of clauses that fit the reader, cut between sentences where that is possible.
fn windows(clauses: &[Clause]) -> Vec<&[Clause]> {
    let mut windows = Vec::new();
    let mut rest = clauses;
    while let Some(first) = rest.first() {
        let fitting = rest
            .iter()
            .take_while(|clause| clause.bytes.end - first.bytes.start <= WINDOW_BYTES)
            .count()
            .max(1);
        let is_sentence_end = |&count: &usize| {
            rest.get(count)
                .is_none_or(|next| next.sentence != rest[count - 1].sentence)
        };
        let (window, after) =
            rest.split_at((1..=fitting).rfind(is_sentence_end).unwrap_or(fitting));
        windows.push(window);
        rest = after;
    }
    windows
}

fn peaks(states: &States, layer: usize, tokens: &[usize]) -> Vec<f32> {
    let mut peaks = states
        .token(layer, tokens.first().copied().unwrap_or(0))
        .to_vec();
    for &token in tokens {
        peaks
            .iter_mut()
            .zip(states.token(layer, token))
            .for_each(|(peak, value)| *peak = peak.max(*value));
    }
    peaks
}

impl Models {
    pub(super) fn clause_features(&self, utterances: &[Utterance]) -> Result<Vec<Clauses>> {
        let clauses: Vec<_> = utterances
            .iter()
            .map(|utterance| clauses(utterance.text))
            .collect();
        let windows: Vec<_> = clauses
            .iter()
            .enumerate()
            .flat_map(|(of, all)| windows(all).into_iter().map(move |window| (of, window)))
            .collect();
        let mut found = vec![Vec::new(); utterances.len()];
        if windows.is_empty() {
            return Ok(found);
        }
        let text = |&(of, window): &(usize, &[Clause])| {
            &utterances[of].text[window[0].bytes.start..window[window.len() - 1].bytes.end]
        };
        let read = |number: usize, states: &States| -> Vec<_> {
            let (of, window) = windows[number];
            let whole = states.mean(1, 0..states.tokens.len());
            let start = window[0].bytes.start;
            let all = &clauses[of];
            let features = |clause: &Clause| {
                let tokens: Vec<_> = states
                    .within(0, clause.bytes.start - start..clause.bytes.end - start)
                    .collect();
                let mean = |layer| states.mean(layer, tokens.iter().copied());
                let place = [
                    utterances[of].is_reply,
                    all.first() == Some(clause),
                    all.last() == Some(clause),
                ];
                let lengths = [
                    clause.bytes.len(),
                    utterances[of].text.len().min(2 * WINDOW_BYTES),
                ];
                let shape = place
                    .map(f32::from)
                    .into_iter()
                    .chain(lengths.map(|length| (length as f32).ln()))
                    .collect();
                [
                    mean(0),
                    mean(2),
                    peaks(states, 1, &tokens),
                    whole.clone(),
                    shape,
                ]
                .concat()
            };
            window
                .iter()
                .map(|clause| (clause.clone(), features(clause)))
                .collect()
        };
        let read =
            self.reader()?
                .encode(&windows.iter().map(text).collect::<Vec<_>>(), &LAYERS, read)?;
        windows
            .iter()
            .zip(read)
            .for_each(|(&(of, _), rows)| found[of].extend(rows));
        Ok(found)
    }

    pub fn judge(&self, utterances: &[Utterance]) -> Result<Vec<Vec<Judged>>> {
        let head = self.statement_head.get_or_init(|| {
            Head::from_bytes(include_bytes!("../../models/statement.safetensors"))
                .expect("the built-in head is valid")
        });
        let features = self.clause_features(utterances)?;
        let counts: Vec<_> = features.iter().map(Vec::len).collect();
        let (clauses, rows): (Vec<_>, Vec<_>) = features.into_iter().flatten().unzip();
        let mut judged =
            clauses
                .into_iter()
                .zip(head.predict(&rows, &ANSWERS)?)
                .map(|(clause, answers)| Judged {
                    clause,
                    keep: answers[1],
                    kinds: KINDS
                        .iter()
                        .copied()
                        .zip(answers[2..].iter().copied())
                        .collect(),
                    project: answers[answers.len() - 1],
                });
        Ok(counts
            .into_iter()
            .map(|count| judged.by_ref().take(count).collect())
            .collect())
    }
}
