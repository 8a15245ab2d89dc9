//! Self-attention over one sequence. Its matrices are too small for a general kernel's packing to
//! pay.

use rten_simd::ops::{BitOps, FloatOps, NumOps};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_vecmath::Exp;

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
    /// `projected` has a row of queries, keys and values for each distance from `-REACH` to
    /// `REACH`.
    pub fn new(projected: &[f32], width: usize) -> Self {
        let mut keys = vec![0.0; width * DISTANCES];
        let mut queries = vec![0.0; width * DISTANCES];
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
    queries: Vec<f32>,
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
        let Self {
            projected,
            width,
            heads,
            distances,
            scratch:
                Scores {
                    queries,
                    scores,
                    by_distance,
                },
            output,
        } = self;
        let stride = 3 * width;
        let depth = width / heads;
        let tokens = projected.len() / stride;
        let padded = tokens.next_multiple_of(BLOCK);
        queries.resize(depth * padded, 0.0);
        scores.resize(tokens * padded, 0.0);
        for start in (0..width).step_by(depth) {
            let [query, key, value] =
                [0, 1, 2].map(|part| (&projected[part * width + start..], stride));
            for (token, row) in query.0.chunks(stride).enumerate() {
                for (column, &element) in queries.chunks_exact_mut(padded).zip(&row[..depth]) {
                    column[token] = element;
                }
            }
            multiply(
                isa,
                by_rows(key),
                (queries, padded),
                (scores, padded),
                [tokens, depth, padded],
            );
            if let Some(distances) = distances {
                let span = (2 * tokens - 1).next_multiple_of(BLOCK);
                let first = start * DISTANCES + REACH + 1 - tokens;
                by_distance.resize(tokens * span, 0.0);
                let shape = [tokens, depth, span];
                multiply(
                    isa,
                    by_rows(query),
                    (&distances.keys[first..], DISTANCES),
                    (by_distance, span),
                    shape,
                );
                for token in 0..tokens {
                    let added = &by_distance[token * span + tokens - 1 - token..][..tokens];
                    scores
                        .chunks_exact_mut(padded)
                        .zip(added)
                        .for_each(|(row, added)| row[token] += added);
                }
                multiply(
                    isa,
                    by_rows(key),
                    (&distances.queries[first..], DISTANCES),
                    (by_distance, span),
                    shape,
                );
                for (token, row) in scores.chunks_exact_mut(padded).enumerate() {
                    let added = &by_distance[token * span + tokens - 1 - token..][..tokens];
                    row.iter_mut()
                        .zip(added)
                        .for_each(|(score, added)| *score += added);
                }
            }
            softmax_columns(isa, scores, padded, tokens);
            multiply(
                isa,
                (scores, [1, padded]),
                value,
                (&mut output[start..], width),
                [tokens, tokens, depth],
            );
        }
    }
}

fn by_rows((matrix, stride): (&[f32], usize)) -> (&[f32], [usize; 2]) {
    (matrix, [stride, 1])
}

/// A query has a column and not a row, since summing across a register costs more than the rest for
/// a short text.
#[inline(always)]
fn softmax_columns<I: Isa>(isa: I, scores: &mut [f32], stride: usize, columns: usize) {
    let ops = isa.f32();
    for column in (0..columns).step_by(ops.len()) {
        let mut highest = ops.splat(f32::MIN);
        let mut sum = ops.zero();
        for row in scores.chunks_exact(stride) {
            highest = ops.max(highest, ops.load(&row[column..]));
        }
        for row in scores.chunks_exact_mut(stride) {
            let weight = Exp {}.eval(isa, ops.sub(ops.load(&row[column..]), highest));
            sum = ops.add(sum, weight);
            ops.store(weight, &mut row[column..]);
        }
        let scale = ops.reciprocal(sum);
        for row in scores.chunks_exact_mut(stride) {
            ops.store(ops.mul(ops.load(&row[column..]), scale), &mut row[column..]);
        }
    }
}

/// `product = left × right`. Each matrix comes with its strides, and `columns` is a multiple of
/// `BLOCK`.
#[inline(always)]
fn multiply<I: Isa>(
    isa: I,
    (left, [row_stride, inner_stride]): (&[f32], [usize; 2]),
    (right, right_stride): (&[f32], usize),
    (product, product_stride): (&mut [f32], usize),
    [rows, depth, columns]: [usize; 3],
) {
    const TILE: usize = 6;
    let ops = isa.f32();
    let lanes = ops.len();
    assert!((rows - 1) * row_stride + (depth - 1) * inner_stride < left.len());
    assert!((depth - 1) * right_stride + columns.next_multiple_of(2 * lanes) <= right.len());
    for first in (0..rows).step_by(TILE) {
        // A short last tile repeats its last row, which is cheaper than a second loop.
        let tile: [usize; TILE] = std::array::from_fn(|offset| (first + offset).min(rows - 1));
        for column in (0..columns).step_by(2 * lanes) {
            let mut sums = [[ops.zero(); 2]; TILE];
            for inner in 0..depth {
                // SAFETY: the assertions above cover the last element that is read of each matrix.
                let pair = unsafe {
                    right
                        .get_unchecked(inner * right_stride + column..)
                        .get_unchecked(..2 * lanes)
                };
                let low = ops.load(pair);
                let high = ops.load(&pair[lanes..]);
                for (sum, row) in sums.iter_mut().zip(tile) {
                    // SAFETY: as above.
                    let factor = ops.splat(unsafe {
                        *left.get_unchecked(row * row_stride + inner * inner_stride)
                    });
                    *sum = [
                        ops.mul_add(factor, low, sum[0]),
                        ops.mul_add(factor, high, sum[1]),
                    ];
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
