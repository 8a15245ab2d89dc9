//! A small trained network on top of the reader model: one hidden layer, and a softmax for each
//! question.

use std::collections::HashMap;

use candle_core::{DType, Device, Module, Tensor};
use candle_nn::Linear;

use super::manifest::READER;
use crate::error::{Error, Result};

pub struct Head {
    pub hidden: Linear,
    pub output: Linear,
}

/// Tensor names start with the model that the head was trained on, so that it cannot be put on
/// another.
fn name(layer: &str, part: &str) -> String {
    format!("{READER}.{layer}.{part}")
}

impl Head {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let tensors = candle_core::safetensors::load_buffer(bytes, &Device::Cpu)?;
        let part = |layer, part| -> Result<Tensor> {
            let tensor = tensors
                .get(&name(layer, part))
                .ok_or_else(|| Error::failed(format!("the head is not for {READER}")))?;
            Ok(tensor.to_dtype(DType::F32)?)
        };
        let layer = |layer| {
            Ok::<_, Error>(Linear::new(
                part(layer, "weight")?,
                Some(part(layer, "bias")?),
            ))
        };
        Ok(Self {
            hidden: layer("hidden")?,
            output: layer("output")?,
        })
    }

    pub fn save(&self, path: &std::path::Path) -> Result<()> {
        let mut tensors = HashMap::new();
        for (layer, linear) in [("hidden", &self.hidden), ("output", &self.output)] {
            tensors.insert(name(layer, "weight"), linear.weight().to_dtype(DType::F16)?);
            tensors.extend(
                linear
                    .bias()
                    .map(|bias| (name(layer, "bias"), bias.clone())),
            );
        }
        Ok(candle_core::safetensors::save(&tensors, path)?)
    }

    /// For each row of features, the probabilities of every answer. `answers` is how many each
    /// question has.
    pub fn predict(&self, rows: &[Vec<f32>], answers: &[usize]) -> Result<Vec<Vec<f32>>> {
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let features = Tensor::from_vec(rows.concat(), (rows.len(), ()), &Device::Cpu)?;
        let logits = self
            .output
            .forward(&self.hidden.forward(&features)?.relu()?)?;
        Ok(log_probabilities(&logits, answers)?.exp()?.to_vec2()?)
    }
}

pub fn log_probabilities(logits: &Tensor, answers: &[usize]) -> candle_core::Result<Tensor> {
    let starts = answers.iter().scan(0, |start, count| {
        Some((std::mem::replace(start, *start + count), *count))
    });
    let parts = starts
        .map(|(start, count)| candle_nn::ops::log_softmax(&logits.narrow(1, start, count)?, 1));
    Tensor::cat(&parts.collect::<candle_core::Result<Vec<_>>>()?, 1)
}
