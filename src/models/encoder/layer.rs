//! One transformer layer, as a single in-place candle operation over packed sequences.

use std::cell::RefCell;
use std::ops::Range;

use candle_core::{CpuStorage, InplaceOp1, Layout};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Sum, SumSquareSub};

use super::attention::{Attend, Distances, Scores};
use super::linear::{Linear, Quantized};

pub struct Norm {
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
    pub epsilon: f32,
}

impl Norm {
    pub fn apply(&self, row: &mut [f32]) {
        let mean = Sum::new(row).dispatch() / row.len() as f32;
        let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
        let options = NormalizeOptions {
            pre_scale_bias: mean,
            scale: (variance + self.epsilon).sqrt().recip(),
            element_scale: Some(&self.weight),
            bias: 0.0,
            element_bias: Some(&self.bias),
        };
        Normalize::new_mut(row, options).dispatch();
    }

    fn add_and_apply(&self, hidden: &mut [f32], update: &[f32]) {
        for (row, update) in hidden.chunks_exact_mut(self.bias.len()).zip(update.chunks_exact(self.bias.len())) {
            row.iter_mut().zip(update).for_each(|(value, update)| *value += update);
            self.apply(row);
        }
    }
}

pub struct Layer {
    pub heads: usize,
    /// Queries, keys and values in one product.
    pub project: Linear,
    pub distances: Option<Distances>,
    pub mix: Linear,
    pub mix_norm: Norm,
    pub expand: Linear,
    pub shrink: Linear,
    pub shrink_norm: Norm,
}

#[derive(Default)]
pub struct Scratch {
    projected: Vec<f32>,
    attended: Vec<f32>,
    expanded: Vec<f32>,
    update: Vec<f32>,
    quantized: Quantized,
    scores: Scores,
}

pub struct Step<'a> {
    pub layer: &'a Layer,
    /// The rows of each sequence.
    pub sequences: &'a [Range<usize>],
    pub scratch: &'a RefCell<Scratch>,
}

impl InplaceOp1 for Step<'_> {
    fn name(&self) -> &'static str {
        "encoder-layer"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, _: &Layout) -> candle_core::Result<()> {
        let CpuStorage::F32(hidden) = storage else { candle_core::bail!("hidden states must be f32") };
        let layer = self.layer;
        let width = layer.mix_norm.bias.len();
        let Scratch { projected, attended, expanded, update, quantized, scores } = &mut *self.scratch.borrow_mut();

        layer.project.apply(hidden, projected, quantized);
        attended.resize(hidden.len(), 0.0);
        for rows in self.sequences {
            let attend = Attend {
                projected: &projected[rows.start * 3 * width..rows.end * 3 * width],
                width,
                heads: layer.heads,
                distances: layer.distances.as_ref(),
                scratch: scores,
                output: &mut attended[rows.start * width..rows.end * width],
            };
            attend.dispatch();
        }
        layer.mix.apply(attended, update, quantized);
        layer.mix_norm.add_and_apply(hidden, update);

        layer.expand.apply(hidden, expanded, quantized);
        Gelu {}.map_mut(expanded);
        layer.shrink.apply(expanded, update, quantized);
        layer.shrink_norm.add_and_apply(hidden, update);
        Ok(())
    }
}
