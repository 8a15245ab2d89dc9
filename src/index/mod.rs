//! What is derived from the store to make reads fast. All of it can be deleted, and is then
//! rebuilt.

mod catalog;
mod corpus;
mod snapshot;
mod vector;

pub use catalog::Catalog;
pub use corpus::{Corpus, Passage, Place};
pub use snapshot::is_damaged;
pub use vector::Vector;

/// The highest-scoring of some entries, best first, among those that `admit` lets through.
/// That test runs only on entries good enough to place, so filtering first costs next to nothing.
pub fn best(
    scores: impl Iterator<Item = f32>,
    count: usize,
    mut admit: impl FnMut(usize) -> bool,
) -> Vec<(usize, f32)> {
    let mut kept = Vec::new();
    let mut bar = f32::NEG_INFINITY;
    let trim = |kept: &mut Vec<(usize, f32)>| {
        kept.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        kept.truncate(count);
    };
    for (entry, score) in scores.enumerate() {
        if score > bar && admit(entry) {
            kept.push((entry, score));
            if kept.len() / 2 > count {
                trim(&mut kept);
                bar = kept.last().map_or(f32::INFINITY, |last| last.1);
            }
        }
    }
    trim(&mut kept);
    kept
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_best_are_those_of_a_full_sort() {
        crate::testing::check(
            (proptest::collection::vec(0..20u8, 0..80), 0..12usize),
            |(scores, count)| {
                let scores = scores.into_iter().map(f32::from);
                let mut sorted: Vec<_> = scores
                    .clone()
                    .enumerate()
                    .filter(|(entry, _)| entry % 3 > 0)
                    .collect();
                sorted.sort_by(|a, b| b.1.total_cmp(&a.1));
                sorted.truncate(count);
                assert_eq!(super::best(scores, count, |entry| entry % 3 > 0), sorted);
            },
        );
    }
}
