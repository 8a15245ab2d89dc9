//! Judges what a new statement does to an old one.

use std::collections::HashSet;

use unicode_segmentation::UnicodeSegmentation;

use super::Models;
use super::encoder::States;
use super::head::Head;
use crate::error::Result;
use crate::text::particulars::{Figures, differ_in_particulars, figures};
use crate::text::words::{looks_english, stem};

const LAYERS: [usize; 3] = [6, 10, 12];
/// Once each, the few features of figures would be lost among the thousands from the reader.
const FIGURE_COPIES: usize = 8;
/// Beyond this the reader would see only a statement's start, and could miss the difference.
const LONGEST_PAIR_BYTES: usize = 480;
/// A wrong merge hides a fact and a wrong replacement asks to retire one, so both need more than a
/// majority.
const SAME_ABOVE: f32 = 0.82;
const REPLACES_ABOVE: f32 = 0.58;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Same,
    Replaces,
    Distinct,
}

impl Relation {
    /// From the head's probabilities, in the order of the variants.
    pub(super) fn decide(answers: &[f32], (old, new): (&str, &str)) -> (Self, f32) {
        if answers[0] > SAME_ABOVE && !differ_in_particulars(old, new) {
            (Self::Same, answers[0])
        } else if answers[1] > REPLACES_ABOVE {
            (Self::Replaces, answers[1])
        } else {
            (Self::Distinct, answers[2])
        }
    }
}

/// The tokens of the second text whose words the first lacks.
fn novel_tokens(states: &States, (first, second): (&str, &str)) -> Vec<usize> {
    let known: HashSet<_> = first
        .unicode_words()
        .map(|word| stem(&word.to_lowercase()))
        .collect();
    let novel = second
        .unicode_word_indices()
        .filter(|(_, word)| !known.contains(&stem(&word.to_lowercase())));
    novel
        .flat_map(|(start, word)| states.within(1, start..start + word.len()))
        .collect()
}

impl Models {
    /// Each pair's features: one half read forwards, and one backwards.
    pub(super) fn pair_features(&self, pairs: &[(&str, &str)]) -> Result<Vec<Vec<f32>>> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let both_ways: Vec<_> = pairs
            .iter()
            .flat_map(|&(old, new)| [(old, new), (new, old)])
            .collect();
        let halves = self
            .reader()?
            .encode(&both_ways, &LAYERS, |number, states| {
                let novel = novel_tokens(states, both_ways[number]);
                let [early, late] = [0, 1].map(|layer| states.mean(layer, novel.iter().copied()));
                let Figures {
                    shared,
                    own: [first, second],
                } = figures(both_ways[number].0, both_ways[number].1);
                let figures = [
                    shared,
                    first,
                    second,
                    first && second,
                    shared && !first && !second,
                ]
                .map(f32::from);
                let whole = states.mean(1, states.within(1, 0..usize::MAX));
                [
                    early,
                    late,
                    whole,
                    states.token(2, 0).to_vec(),
                    figures.repeat(FIGURE_COPIES),
                ]
                .concat()
            })?;
        Ok(halves.chunks(2).map(<[_]>::concat).collect())
    }

    /// The relation of each old and new statement, with how sure it is. What the model cannot read
    /// is distinct.
    pub fn relate(&self, pairs: &[(&str, &str)]) -> Result<Vec<(Relation, f32)>> {
        let is_readable = |&(old, new): &(&str, &str)| {
            old.len() + new.len() <= LONGEST_PAIR_BYTES && looks_english(old) && looks_english(new)
        };
        let features = self.pair_features(
            &pairs
                .iter()
                .copied()
                .filter(is_readable)
                .collect::<Vec<_>>(),
        )?;
        let head = || {
            Head::from_bytes(include_bytes!("../../models/relation.safetensors"))
                .expect("the built-in head is valid")
        };
        let answers = if features.is_empty() {
            Vec::new()
        } else {
            self.relation_head
                .get_or_init(head)
                .predict(&features, &[3])?
        };
        let mut answers = answers.iter();
        let decide = |pair: &(&str, &str)| match is_readable(pair).then(|| answers.next()).flatten()
        {
            Some(answers) => Relation::decide(answers, *pair),
            None => (Relation::Distinct, 0.0),
        };
        Ok(pairs.iter().map(decide).collect())
    }
}
