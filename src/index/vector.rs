//! A unit vector in one byte a dimension, and the scan that compares it with many.

use rten_simd::{Isa, SimdOp};

pub const DIMENSIONS: usize = 384;

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vector {
    scale: f32,
    values: [[i8; 64]; DIMENSIONS / 64],
}

impl Vector {
    pub fn new(direction: &[f32]) -> Self {
        let largest = direction
            .iter()
            .fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        let mut values = [[0; 64]; DIMENSIONS / 64];
        for (byte, value) in values.as_flattened_mut().iter_mut().zip(direction) {
            *byte = (value / largest * 127.0).round() as i8;
        }
        let squares: i32 = values
            .as_flattened()
            .iter()
            .map(|&value| i32::from(value).pow(2))
            .sum();
        Self {
            scale: (squares.max(1) as f32).sqrt().recip(),
            values,
        }
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytemuck::try_pod_read_unaligned(bytes).ok()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        bytemuck::bytes_of(self).to_vec()
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        let mut cosine = [0.0];
        self.cosines(std::slice::from_ref(other), &mut cosine);
        cosine[0]
    }

    pub fn cosines(&self, others: &[Self], output: &mut [f32]) {
        Scan {
            query: self,
            others,
            output,
        }
        .dispatch();
    }
}

/// Dispatching compiles the plain loop once for each instruction set.
struct Scan<'a> {
    query: &'a Vector,
    others: &'a [Vector],
    output: &'a mut [f32],
}

impl SimdOp for Scan<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        let query: [i16; DIMENSIONS] =
            std::array::from_fn(|place| self.query.values.as_flattened()[place].into());
        for (other, cosine) in self.others.iter().zip(self.output) {
            let mut dot = 0;
            for (&ours, &theirs) in query.iter().zip(other.values.as_flattened()) {
                dot += i32::from(ours) * i32::from(theirs);
            }
            *cosine = dot as f32 * self.query.scale * other.scale;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compact_cosines_are_close_to_exact_ones() {
        let direction = || proptest::collection::vec(-1.0..1.0f32, DIMENSIONS);
        crate::testing::check((direction(), direction()), |(a, b)| {
            assert!(
                (Vector::new(&a).cosine(&Vector::new(&b)) - crate::models::cosine(&a, &b)).abs()
                    < 0.002
            );
        });
    }
}
