//! Checks our pass against candle-transformers' own, on the real weights.

use candle_core::DType;
use candle_nn::VarBuilder;
use candle_transformers::models::{bert, debertav2};

use super::*;
use crate::models::download::fetch;
use crate::models::manifest::{DEFAULT_SEARCH, READER, RERANKER};

fn inputs() -> Vec<(String, String)> {
    let long = "The kiln is fired on Thursday evenings, once the glaze has dried. ".repeat(30);
    [
        ("We use pnpm, not npm.", "which package manager?"),
        ("ok", "会议改到周三 [SEP] 🙂"),
        (&long, "when is the firing?"),
    ]
    .map(|(first, second)| (first.to_owned(), second.to_owned()))
    .into()
}

fn assert_matches_reference(name: &str, int8_cosine: f32) {
    let manifest = Manifest::built_in(name);
    let folder = fetch(manifest, &(Box::new(|_: &str, _, _| ()) as _)).unwrap();
    let config = std::fs::read(folder.join("config.json")).unwrap();
    let tensors =
        candle_core::safetensors::load(folder.join("model.safetensors"), &Device::Cpu).unwrap();
    let mut weights = VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
    if let Some(prefix) = manifest.prefix.strip_suffix('.') {
        weights = weights.pp(prefix);
    }
    let reference = |tokens: &Encoding| {
        let [ids, texts] = [tokens.get_ids(), tokens.get_type_ids()].map(|row| {
            Tensor::new(row, &Device::Cpu)
                .unwrap()
                .unsqueeze(0)
                .unwrap()
        });
        let states = if name == READER {
            let model = debertav2::DebertaV2Model::load(
                weights.clone(),
                &serde_json::from_slice(&config).unwrap(),
            );
            model.unwrap().forward(&ids, None, None)
        } else {
            let model =
                bert::BertModel::load(weights.clone(), &serde_json::from_slice(&config).unwrap());
            model.unwrap().forward(&ids, &texts, None)
        };
        states
            .unwrap()
            .mean(1)
            .unwrap()
            .flatten_all()
            .unwrap()
            .to_vec1::<f32>()
            .unwrap()
    };
    let inputs = inputs();
    let pairs: Vec<_> = inputs
        .iter()
        .map(|(first, second)| (first.as_str(), second.as_str()))
        .collect();
    for (precision, least) in [
        (Precision::Float, 0.9999),
        (Precision::fastest(), int8_cosine),
    ] {
        let encoder = Encoder::load(manifest, &folder, precision).unwrap();
        let read = |_, states: &States| {
            (
                states.tokens.clone(),
                states.mean(0, 0..states.tokens.len()),
            )
        };
        let together = encoder.encode(&pairs, &[encoder.depth()], read).unwrap();
        for (pair, (tokens, ours)) in pairs.iter().zip(together) {
            let cosine = crate::models::cosine(&ours, &reference(&tokens));
            assert!(
                cosine > least,
                "{name} at {precision:?}: cosine {cosine} for {pair:?}"
            );
            let alone = encoder.encode(&[*pair], &[encoder.depth()], read).unwrap();
            assert!(
                crate::models::cosine(&ours, &alone[0].1) > 0.99999,
                "the batch changed {pair:?}"
            );
        }
    }
}

#[test]
fn the_search_model_matches_the_reference() {
    assert_matches_reference(DEFAULT_SEARCH, 0.99);
}

#[test]
fn the_reranker_matches_the_reference() {
    assert_matches_reference(RERANKER, 0.98);
}

#[test]
fn the_reader_matches_the_reference() {
    assert_matches_reference(READER, 0.98);
}
