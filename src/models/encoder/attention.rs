//! Self-attention over one sequence. Its matrices are too small for a general kernel's packing to pay.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};
use rten_vecmath::Softmax;

/// Two registers of the widest instruction set. Rows of scores are padded to a multiple of it.
const BLOCK: usize = 32;
/// The greatest distance between two tokens under relative attention.
pub const REACH: usize = 128;
const DISTANCES: usize = 2 * REACH + BLOCK;

/// DeBERTa's projections of each distance, with one row for each dimension.
pub struct Distances {
    /// From the greatest distance down, so that a query's scores line up with its keys.
    keys: Vec<f32>,
    queries: Vec<f32>,
}

impl Distances {
    /// `projected` has a row of queries, keys and values for each distance from `-REACH` to `REACH`.
    pub fn new(projected: &[f32], width: usize) -> Self {
        let (mut keys, mut queries) = (vec![0.0; width * DISTANCES], vec![0.0; width * DISTANCES]);
        for (distance, row) in projected.chunks_exact(3 * width).enumerate() {
            for dimension in 0..width {
                queries[dimension * DISTANCES + distance] = row[dimension];
                keys[dimension * DISTANCES + 2 * REACH - distance] = row[width + dimension];
            }
        }
        Self { keys, queries }
    }
}

#[derive(Default)]
pub struct Scores {
    keys: Vec<f32>,
    scores: Vec<f32>,
    by_distance: Vec<f32>,
}

pub struct Attend<'a> {
    /// A row of queries (already scaled), keys and values for each token.
    pub projected: &'a [f32],
    pub width: usize,
    pub heads: usize,
    pub distances: Option<&'a Distances>,
    pub scratch: &'a mut Scores,
    pub output: &'a mut [f32],
}

impl SimdOp for Attend<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { projected, width, heads, distances, scratch: Scores { keys, scores, by_distance }, output } = self;
        let (stride, depth) = (3 * width, width / heads);
        let tokens = projected.len() / stride;
        let padded = tokens.next_multiple_of(BLOCK);
        keys.resize(depth * padded, 0.0);
        scores.resize(tokens * padded, 0.0);
        for start in (0..width).step_by(depth) {
            let [query, key, value] = [0, 1, 2].map(|part| (&projected[part * width + start..], stride));
            for (token, row) in key.0.chunks(stride).enumerate() {
                for (column, &element) in keys.chunks_exact_mut(padded).zip(&row[..depth]) {
                    column[token] = element;
                }
            }
            multiply(isa, query, (keys, padded), (scores, padded), [tokens, depth, padded]);
            if let Some(distances) = distances {
                let span = (2 * tokens - 1).next_multiple_of(BLOCK);
                let first = start * DISTANCES + REACH + 1 - tokens;
                by_distance.resize(tokens * span, 0.0);
                let shape = [tokens, depth, span];
                multiply(isa, query, (&distances.keys[first..], DISTANCES), (by_distance, span), shape);
                for (token, row) in scores.chunks_exact_mut(padded).enumerate() {
                    let added = &by_distance[token * span + tokens - 1 - token..][..tokens];
                    row.iter_mut().zip(added).for_each(|(score, added)| *score += added);
                }
                multiply(isa, key, (&distances.queries[first..], DISTANCES), (by_distance, span), shape);
                for token in 0..tokens {
                    let added = &by_distance[token * span + tokens - 1 - token..][..tokens];
                    scores.chunks_exact_mut(padded).zip(added).for_each(|(row, added)| row[token] += added);
                }
            }
            for row in scores.chunks_exact_mut(padded) {
                Softmax::new_mut(&mut row[..tokens]).eval(isa);
            }
            multiply(isa, (scores, padded), value, (&mut output[start..], width), [tokens, tokens, depth]);
        }
    }
}

/// `product = left × right`. Each matrix comes with its row stride, and `columns` is a multiple of `BLOCK`.
#[inline(always)]
fn multiply<I: Isa>(
    isa: I,
    (left, left_stride): (&[f32], usize),
    (right, right_stride): (&[f32], usize),
    (product, product_stride): (&mut [f32], usize),
    [rows, depth, columns]: [usize; 3],
) {
    const TILE: usize = 4;
    let ops = isa.f32();
    let lanes = ops.len();
    for first in (0..rows).step_by(TILE) {
        // A short last tile repeats its last row, which is cheaper than a second loop.
        let tile: [usize; TILE] = std::array::from_fn(|offset| (first + offset).min(rows - 1));
        let left_rows = tile.map(|row| &left[row * left_stride..][..depth]);
        for column in (0..columns).step_by(2 * lanes) {
            let mut sums = [[ops.zero(); 2]; TILE];
            for inner in 0..depth {
                let pair = &right[inner * right_stride + column..][..2 * lanes];
                let (low, high) = (ops.load(pair), ops.load(&pair[lanes..]));
                for (sum, row) in sums.iter_mut().zip(&left_rows) {
                    let factor = ops.splat(row[inner]);
                    *sum = [ops.mul_add(factor, low, sum[0]), ops.mul_add(factor, high, sum[1])];
                }
            }
            for (sum, row) in sums.into_iter().zip(tile) {
                let pair = &mut product[row * product_stride + column..][..2 * lanes];
                ops.store(sum[0], pair);
                ops.store(sum[1], &mut pair[lanes..]);
            }
        }
    }
}
