//! Times the search model on the texts of a JSON array, for `benches/embedding.py`.

use std::time::Instant;

use dormouse::error::{Error, Result};
use dormouse::index::{Vector, best};
use dormouse::models::manifest::{DEFAULT_SEARCH, Manifest};
use dormouse::models::{Models, Precision, cosine};

/// The share of the texts that is compared with f32, which is slow.
const COMPARED_ONE_IN: usize = 10;

/// The share of the ten nearest by f32 vectors that the index's compact vectors find, with some
/// texts as queries.
fn top_ten_found(vectors: &[Vec<f32>]) -> f32 {
    let (queries, stored) = vectors.split_at(200);
    let compact: Vec<_> = stored.iter().map(|vector| Vector::new(vector)).collect();
    let found = |query: &Vec<f32>| {
        let exact = best(
            stored.iter().map(|vector| cosine(query, vector)),
            10,
            |_| true,
        );
        let mut scores = vec![0.0; stored.len()];
        Vector::new(query).cosines(&compact, &mut scores);
        best(scores.into_iter(), 10, |_| true)
            .iter()
            .filter(|(ours, _)| exact.iter().any(|(theirs, _)| ours == theirs))
            .count()
    };
    queries.iter().map(found).sum::<usize>() as f32 / (10 * queries.len()) as f32
}

fn main() -> Result<()> {
    let path = std::env::args()
        .nth(1)
        .ok_or_else(|| Error::usage("name a JSON file of texts"))?;
    let texts: Vec<String> = serde_json::from_slice(&std::fs::read(path)?)?;
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let models = Models::default();
    let model = Manifest::built_in(DEFAULT_SEARCH);
    models.embed(model, &texts[..texts.len().min(64)])?;

    let started = Instant::now();
    let vectors = models.embed(model, &texts)?;
    let rate = texts.len() as f64 / started.elapsed().as_secs_f64();

    let sample: Vec<_> = texts.iter().copied().step_by(COMPARED_ONE_IN).collect();
    let exact = Models::new(Box::new(|_, _, _| ()), Precision::Float).embed(model, &sample)?;
    let agreement: f32 = vectors
        .iter()
        .step_by(COMPARED_ONE_IN)
        .zip(&exact)
        .map(|(ours, exact)| cosine(ours, exact))
        .sum();
    println!(
        "{}",
        serde_json::json!({ "rate": rate, "cosine": agreement / exact.len() as f32, "top_ten": top_ten_found(&vectors) })
    );
    Ok(())
}
