//! Reads BERT and DeBERTa checkpoints into the encoder's layers.

use std::path::Path;

use candle_core::Device;
use candle_core::safetensors::MmapedSafetensors;
use serde::Deserialize;

use super::attention::{Distances, REACH};
use super::layer::Layer;
use super::linear::{Linear, Precision, Products, Then};
use super::rows::{Input, Norm};
use crate::error::Result;

#[derive(Deserialize)]
pub struct Shape {
    pub hidden_size: usize,
    pub num_hidden_layers: usize,
    num_attention_heads: usize,
    layer_norm_eps: f32,
    #[serde(default)]
    pub relative_attention: bool,
}

pub struct Checkpoint {
    tensors: MmapedSafetensors,
    prefix: &'static str,
    pub shape: Shape,
}

impl Checkpoint {
    pub fn open(folder: &Path, prefix: &'static str) -> Result<Self> {
        let shape = serde_json::from_slice(&std::fs::read(folder.join("config.json"))?)?;
        // SAFETY: files in the model cache are only ever replaced by renaming, never written in
        // place.
        let tensors = unsafe { MmapedSafetensors::new(folder.join("model.safetensors"))? };
        Ok(Self {
            tensors,
            prefix,
            shape,
        })
    }

    /// A tensor by its full name.
    pub fn floats(&self, name: &str) -> Result<Vec<f32>> {
        Ok(self
            .tensors
            .load(name, &Device::Cpu)?
            .flatten_all()?
            .to_vec1()?)
    }

    fn part(&self, name: &str, part: &str) -> Result<Vec<f32>> {
        self.floats(&format!("{}{name}.{part}", self.prefix))
    }

    /// An embedding table's bytes. It stays mapped, so only the rows in use take memory.
    pub fn table(&self, name: &str) -> Result<&[u8]> {
        Ok(self
            .tensors
            .get(&format!(
                "{}embeddings.{name}_embeddings.weight",
                self.prefix
            ))?
            .data())
    }

    /// Lets go of the table's rows that have been read. They stay in the system's cache.
    #[cfg(target_os = "linux")]
    pub fn release_rows(&self) {
        let Ok(table) = self.table("word") else {
            return;
        };
        let page = rustix::param::page_size();
        let pages = &table[table.as_ptr().align_offset(page).min(table.len())..];
        // SAFETY: the mapping is of a file and read-only, so what is read from it afterwards is the
        // same.
        let _ = unsafe {
            rustix::mm::madvise(
                pages.as_ptr().cast_mut().cast(),
                pages.len() / page * page,
                rustix::mm::Advice::LinuxDontNeed,
            )
        };
    }

    pub fn norm(&self, name: &str) -> Result<Norm> {
        let name = format!("{name}.LayerNorm");
        let weight = self.part(&name, "weight")?;
        let bias = self.part(&name, "bias")?;
        Ok(Norm {
            weight,
            bias,
            epsilon: self.shape.layer_norm_eps,
        })
    }

    /// DeBERTa's embedding of each distance from `-REACH` to `REACH`.
    pub fn distance_embeddings(&self) -> Result<Option<Vec<f32>>> {
        if !self.shape.relative_attention {
            return Ok(None);
        }
        let all = self.part("encoder.rel_embeddings", "weight")?;
        let width = self.shape.hidden_size;
        let mut near = all[all.len() / 2 - REACH * width..][..(2 * REACH + 1) * width].to_vec();
        let norm = self.norm("encoder")?;
        near.chunks_exact_mut(width).for_each(|row| norm.apply(row));
        Ok(Some(near))
    }

    pub fn layer(
        &self,
        number: usize,
        distances: Option<&[f32]>,
        precision: Precision,
    ) -> Result<Layer> {
        let name = |part: &str| format!("encoder.layer.{number}.{part}");
        let linear = |part: &str| -> Result<Linear> {
            Ok(Linear::new(
                &self.part(&name(part), "weight")?,
                self.part(&name(part), "bias")?,
                precision,
            ))
        };
        let Shape {
            hidden_size: width,
            num_attention_heads: heads,
            relative_attention,
            ..
        } = self.shape;
        let (suffix, score_terms) = if relative_attention {
            ("_proj", 3)
        } else {
            ("", 1)
        };
        // Folding the scores' scale into the queries saves a pass over every score.
        let scale = ((score_terms * width / heads) as f32).sqrt().recip();
        let joined = |part: &str| -> Result<Vec<f32>> {
            let of = |role: &str| self.part(&name(&format!("attention.self.{role}{suffix}")), part);
            let mut all = of("query")?;
            all.iter_mut().for_each(|value| *value *= scale);
            all.extend(of("key")?);
            all.extend(of("value")?);
            Ok(all)
        };
        let weight = joined("weight")?;
        let bias = joined("bias")?;
        let distances = distances.map(|embeddings| {
            let mut projected = Vec::new();
            let input = Input {
                floats: embeddings.to_vec(),
                ..Input::default()
            };
            let exact = Linear::new(&weight, bias.clone(), Precision::Float);
            exact.apply(
                &input,
                &mut Products::default(),
                Then::Store(&mut projected),
            );
            Distances::new(&projected, width)
        });
        Ok(Layer {
            heads,
            project: Linear::new(&weight, bias, precision),
            distances,
            mix: linear("attention.output.dense")?,
            mix_norm: self.norm(&name("attention.output"))?,
            expand: linear("intermediate.dense")?,
            shrink: linear("output.dense")?,
            shrink_norm: self.norm(&name("output"))?,
        })
    }
}
