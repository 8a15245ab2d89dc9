//! The steps between two matrix products. They are done a row at a time, while the row is in the
//! nearest cache.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, Simd, SimdOp};

use super::linear::Precision;

/// The rows that go into a product, in the form that its precision wants.
#[derive(Default)]
pub struct Input {
    pub floats: Vec<f32>,
    pub bytes: Vec<u8>,
    /// Each row's step and lowest value. A row is scaled alone, so a text's result never depends on
    /// its batch.
    pub ranges: Vec<(f32, f32)>,
}

impl Input {
    pub fn clear(&mut self) {
        self.floats.clear();
        self.bytes.clear();
        self.ranges.clear();
    }

    pub fn fill(&mut self, rows: &[f32], width: usize, precision: Precision) {
        struct Fill<'a>(&'a mut Input, &'a [f32], usize, Precision);
        impl SimdOp for Fill<'_> {
            type Output = ();

            #[inline(always)]
            fn eval<I: Isa>(self, isa: I) {
                for row in self.1.chunks_exact(self.2) {
                    self.0.push(isa, row, self.3);
                }
            }
        }
        self.clear();
        Fill(self, rows, width, precision).dispatch();
    }

    #[inline(always)]
    pub fn push<I: Isa>(&mut self, isa: I, row: &[f32], precision: Precision) {
        if precision == Precision::Float {
            return self.floats.extend_from_slice(row);
        }
        let (low, high) = extremes(isa, row);
        let step = (high - low).max(1e-12) / 254.0;
        // Zero must be exact, since most of GELU's outputs are next to it.
        let zero = (-low / step + 1.0) as u8;
        let start = self.bytes.len();
        self.bytes.resize(start + row.len(), 0);
        quantize(row, step, zero, &mut self.bytes[start..]);
        self.ranges.push((step, -f32::from(zero) * step));
    }
}

/// The lowest and highest of zero and the values, whose number is a multiple of 32.
/// rten-vecmath's own reductions go through closures that are not inlined, and cost more than the
/// product.
#[inline(always)]
fn extremes<I: Isa>(isa: I, row: &[f32]) -> (f32, f32) {
    let ops = isa.f32();
    let mut low = ops.zero();
    let mut high = ops.zero();
    for pair in row.chunks_exact(2 * ops.len()) {
        let first = ops.load(pair);
        let second = ops.load(&pair[ops.len()..]);
        low = ops.min(low, ops.min(first, second));
        high = ops.max(high, ops.max(first, second));
    }
    // Floats of one sign order as their bits do, and integers reduce in a few steps where floats go
    // one by one.
    let mut lowest = 0;
    let mut highest = 0;
    for (low, high) in low.to_array().as_ref().iter().zip(high.to_array().as_ref()) {
        lowest = lowest.max(low.abs().to_bits());
        highest = highest.max(high.abs().to_bits());
    }
    (-f32::from_bits(lowest), f32::from_bits(highest))
}

/// The results must fit a byte.
#[inline(always)]
pub fn quantize(row: &[f32], step: f32, zero: u8, bytes: &mut [u8]) {
    // Adding this leaves the rounded integer in the lowest bits, which vectorises where a cast does
    // not.
    const ROUNDER: f32 = 12_582_912.0;
    let inverse = step.recip();
    let offset = ROUNDER + f32::from(zero);
    for (byte, value) in bytes.iter_mut().zip(row) {
        *byte = (value * inverse + offset).to_bits() as u8;
    }
}

/// GELU to within 0.0002, by a least-squares polynomial for the normal distribution between -4 and
/// 4.
#[inline(always)]
pub fn gelu<I: Isa>(isa: I, row: &mut [f32]) {
    const POLYNOMIAL: [f32; 8] = [
        -1.573504e-09,
        1.213935e-07,
        -4.095371e-06,
        8.061678e-05,
        -1.047916e-03,
        9.663823e-03,
        -6.617334e-02,
        3.988463e-01,
    ];
    let ops = isa.f32();
    for values in row.chunks_exact_mut(ops.len()) {
        let value = ops.load(values);
        let near = ops.min(ops.max(value, ops.splat(-4.0)), ops.splat(4.0));
        let square = ops.mul(near, near);
        let mut sum = ops.splat(POLYNOMIAL[0]);
        for &coefficient in &POLYNOMIAL[1..] {
            sum = ops.mul_add(sum, square, ops.splat(coefficient));
        }
        ops.store(
            ops.mul(value, ops.mul_add(sum, near, ops.splat(0.5))),
            values,
        );
    }
}

pub struct Norm {
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
    pub epsilon: f32,
}

impl Norm {
    pub fn apply(&self, row: &mut [f32]) {
        struct Apply<'a>(&'a Norm, &'a mut [f32]);
        impl SimdOp for Apply<'_> {
            type Output = ();

            #[inline(always)]
            fn eval<I: Isa>(self, isa: I) {
                self.0.apply_with(isa, self.1);
            }
        }
        Apply(self, row).dispatch();
    }

    #[inline(always)]
    pub fn apply_with<I: Isa>(&self, isa: I, row: &mut [f32]) {
        let ops = isa.f32();
        let mut sum = ops.zero();
        let mut squares = ops.zero();
        for values in row.chunks_exact(ops.len()) {
            let value = ops.load(values);
            sum = ops.add(sum, value);
            squares = ops.mul_add(value, value, squares);
        }
        let mean = ops.sum(sum) / row.len() as f32;
        let scale = ((ops.sum(squares) / row.len() as f32 - mean * mean).max(0.0) + self.epsilon)
            .sqrt()
            .recip();
        for (value, (weight, bias)) in row.iter_mut().zip(self.weight.iter().zip(&self.bias)) {
            *value = (*value - mean) * scale * weight + bias;
        }
    }
}
