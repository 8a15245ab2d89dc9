//! Times the search model on the texts of a JSON array, for `benches/embedding.py`.

use std::time::Instant;

use dormouse::error::{Error, Result};
use dormouse::models::manifest::{DEFAULT_SEARCH, Manifest};
use dormouse::models::{Models, Precision, cosine};

/// The share of the texts that is compared with f32, which is slow.
const COMPARED_ONE_IN: usize = 10;

fn main() -> Result<()> {
    let path = std::env::args().nth(1).ok_or_else(|| Error::usage("name a JSON file of texts"))?;
    let texts: Vec<String> = serde_json::from_slice(&std::fs::read(path)?)?;
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let (models, model) = (Models::default(), Manifest::built_in(DEFAULT_SEARCH));
    models.embed(model, &texts[..texts.len().min(64)])?;

    let started = Instant::now();
    let vectors = models.embed(model, &texts)?;
    let rate = texts.len() as f64 / started.elapsed().as_secs_f64();

    let sample: Vec<_> = texts.iter().copied().step_by(COMPARED_ONE_IN).collect();
    let exact = Models::new(Box::new(|_, _, _| ()), Precision::Float).embed(model, &sample)?;
    let agreement: f32 =
        vectors.iter().step_by(COMPARED_ONE_IN).zip(&exact).map(|(ours, exact)| cosine(ours, exact)).sum();
    println!("{}", serde_json::json!({ "rate": rate, "cosine": agreement / exact.len() as f32 }));
    Ok(())
}
