//! A dense layer with its weights packed once, multiplied in int8 where the CPU does that exactly.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{Isa, SimdOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{MinMax, Quantize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Int8,
    Float,
}

impl Precision {
    /// Without VNNI, x86's int8 products can overflow, and without SIMD they gain nothing.
    pub fn fastest() -> Self {
        if Int8::new().may_saturate() || Int8::new().kernel_name().contains("generic") {
            Self::Float
        } else {
            Self::Int8
        }
    }
}

// An executor is one small allocation and cannot be shared between threads, so each product makes its own.
type Int8 = GemmExecutor<u8, i8, i32>;
type Float = GemmExecutor<f32, f32, f32>;

enum Weights {
    Int8 { packed: PackedBMatrix<i8>, scales: Vec<f32>, sums: Vec<f32> },
    Float(PackedBMatrix<f32>),
}

pub struct Linear {
    weights: Weights,
    bias: Vec<f32>,
    inputs: usize,
}

/// Buffers that are reused from one product to the next.
#[derive(Default)]
pub struct Quantized {
    bytes: Vec<u8>,
    /// Each row's step and lowest value. A row is scaled alone, so a text's result never depends on its batch.
    ranges: Vec<(f32, f32)>,
    products: Vec<i32>,
}

impl Linear {
    /// `weight` holds one row for each output.
    pub fn new(weight: &[f32], bias: Vec<f32>, precision: Precision) -> Self {
        let (outputs, inputs) = (bias.len(), weight.len() / bias.len());
        let weights = match precision {
            Precision::Float => {
                Weights::Float(Float::new().prepack_b(NdTensorView::from_data([outputs, inputs], weight).transposed()))
            }
            Precision::Int8 => {
                let (mut bytes, mut scales, mut sums) = (Vec::with_capacity(weight.len()), Vec::new(), Vec::new());
                for row in weight.chunks_exact(inputs) {
                    let (low, high) = MinMax::new(row).dispatch();
                    let scale = high.max(-low).max(f32::MIN_POSITIVE) / 127.0;
                    let start = bytes.len();
                    quantize(row, 1.0 / scale, 128, &mut bytes);
                    bytes[start..].iter_mut().for_each(|byte| *byte ^= 0x80);
                    sums.push(scale * bytes[start..].iter().map(|&byte| i32::from(byte as i8)).sum::<i32>() as f32);
                    scales.push(scale);
                }
                let signed = NdTensorView::from_data([outputs, inputs], bytemuck::cast_slice::<u8, i8>(&bytes));
                Weights::Int8 { packed: Int8::new().prepack_b(signed.transposed()), scales, sums }
            }
        };
        Self { weights, bias, inputs }
    }

    pub fn apply(&self, input: &[f32], output: &mut Vec<f32>, scratch: &mut Quantized) {
        let shape = [input.len() / self.inputs, self.inputs];
        output.resize(shape[0] * self.bias.len(), 0.0);
        match &self.weights {
            Weights::Float(packed) => {
                let options = GemmOptions { bias: Some(BiasVector::Row(&self.bias)), ..GemmOptions::default() };
                let rows = GemmInputA::Unpacked(NdTensorView::from_data(shape, input));
                Float::new().gemm(output, rows, GemmInputB::Packed(packed), options).expect("the shapes agree");
            }
            Weights::Int8 { packed, scales, sums } => {
                scratch.fill(input, self.inputs);
                scratch.products.resize(output.len(), 0);
                let rows = GemmInputA::Unpacked(NdTensorView::from_data(shape, scratch.bytes.as_slice()));
                Int8::new()
                    .gemm(&mut scratch.products, rows, GemmInputB::Packed(packed), GemmOptions::default())
                    .expect("the shapes agree");
                Rescale { scratch, scales, sums, bias: &self.bias, output }.dispatch();
            }
        }
    }
}

impl Quantized {
    fn fill(&mut self, input: &[f32], width: usize) {
        self.bytes.clear();
        self.ranges.clear();
        for row in input.chunks_exact(width) {
            let (low, high) = MinMax::new(row).dispatch();
            let (low, high) = (low.min(0.0), high.max(0.0));
            let step = (high - low).max(1e-12) / 255.0;
            let zero = (-low / step + 0.5) as u8;
            quantize(row, 1.0 / step, zero, &mut self.bytes);
            self.ranges.push((step, -f32::from(zero) * step));
        }
    }
}

fn quantize(row: &[f32], inverse_step: f32, zero: u8, bytes: &mut Vec<u8>) {
    bytes.reserve(row.len());
    let written = Quantize::new(row, &mut bytes.spare_capacity_mut()[..row.len()], inverse_step, zero).dispatch().len();
    // SAFETY: `Quantize` returned that many initialised bytes at the start of the spare capacity.
    unsafe { bytes.set_len(bytes.len() + written) };
}

/// Turns integer products back into floats. Dispatching compiles the plain loop once for each instruction set.
struct Rescale<'a> {
    scratch: &'a Quantized,
    scales: &'a [f32],
    sums: &'a [f32],
    bias: &'a [f32],
    output: &'a mut [f32],
}

impl SimdOp for Rescale<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        let width = self.bias.len();
        let (scales, sums) = (&self.scales[..width], &self.sums[..width]);
        let rows = self.output.chunks_exact_mut(width).zip(self.scratch.products.chunks_exact(width));
        for ((output, products), &(step, low)) in rows.zip(&self.scratch.ranges) {
            for column in 0..width {
                output[column] =
                    products[column] as f32 * step * scales[column] + low * sums[column] + self.bias[column];
            }
        }
    }
}
