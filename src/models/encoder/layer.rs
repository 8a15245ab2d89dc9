//! One transformer layer, as a single in-place candle operation over packed sequences.

use std::cell::RefCell;
use std::ops::Range;

use candle_core::{CpuStorage, InplaceOp1, Layout};
use rten_simd::SimdOp;

use super::attention::{Attend, Distances, Scores};
use super::linear::{Linear, Products, Then};
use super::rows::{Input, Norm};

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
    input: Input,
    expanded: Input,
    products: Products,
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
        let CpuStorage::F32(hidden) = storage else {
            candle_core::bail!("hidden states must be f32")
        };
        let layer = self.layer;
        let width = layer.mix_norm.bias.len();
        let precision = layer.mix.precision();
        let Scratch {
            projected,
            attended,
            input,
            expanded,
            products,
            scores,
        } = &mut *self.scratch.borrow_mut();

        input.fill(hidden, width, precision);
        layer.project.apply(input, products, Then::Store(projected));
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
        input.fill(attended, width, precision);
        layer
            .mix
            .apply(input, products, Then::AddAndNorm(hidden, &layer.mix_norm));

        input.fill(hidden, width, precision);
        layer
            .expand
            .apply(input, products, Then::Activate(expanded));
        layer.shrink.apply(
            expanded,
            products,
            Then::AddAndNorm(hidden, &layer.shrink_norm),
        );
        Ok(())
    }
}
