//! A dense layer with its weights packed once, multiplied in int8 where the CPU does that exactly.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{Isa, SimdOp};
use rten_tensor::NdTensorView;

use super::rows::{Input, Norm, gelu, quantize};

thread_local! {
    static INT8: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
    static FLOAT: GemmExecutor<f32, f32, f32> = GemmExecutor::new();
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Int8,
    Float,
}

impl Precision {
    /// Without VNNI, x86's int8 products can overflow, and without SIMD they gain nothing.
    pub fn fastest() -> Self {
        INT8.with(|int8| {
            if int8.may_saturate() || int8.kernel_name().contains("generic") {
                Self::Float
            } else {
                Self::Int8
            }
        })
    }
}

enum Weights {
    Int8 {
        packed: PackedBMatrix<i8>,
        scales: Vec<f32>,
        sums: Vec<f32>,
    },
    Float(PackedBMatrix<f32>),
}

pub struct Linear {
    weights: Weights,
    bias: Vec<f32>,
    inputs: usize,
}

/// What becomes of each row of a product.
pub enum Then<'a> {
    Store(&'a mut Vec<f32>),
    Activate(&'a mut Input),
    AddAndNorm(&'a mut [f32], &'a Norm),
}

/// Buffers that are reused from one product to the next.
#[derive(Default)]
pub struct Products {
    integers: Vec<i32>,
    floats: Vec<f32>,
    row: Vec<f32>,
}

/// The start of a buffer, which only ever grows, so that it is not cleared again and again.
fn room<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::default());
    }
    &mut buffer[..length]
}

impl Linear {
    /// `weight` holds one row for each output.
    pub fn new(weight: &[f32], bias: Vec<f32>, precision: Precision) -> Self {
        let shape @ [_, inputs] = [bias.len(), weight.len() / bias.len()];
        let weights = match precision {
            Precision::Float => Weights::Float(FLOAT.with(|float| {
                float.prepack_b(NdTensorView::from_data(shape, weight).transposed())
            })),
            Precision::Int8 => {
                let mut bytes = vec![0; weight.len()];
                let mut scales = Vec::new();
                let mut sums = Vec::new();
                for (row, bytes) in weight
                    .chunks_exact(inputs)
                    .zip(bytes.chunks_exact_mut(inputs))
                {
                    // Without their signs, floats order as their bits do, and integers vectorise.
                    let largest = row
                        .iter()
                        .map(|value| value.abs().to_bits() as i32)
                        .max()
                        .unwrap_or(0);
                    let scale = f32::from_bits(largest as u32).max(1e-12) / 127.0;
                    quantize(row, scale, 0, bytes);
                    sums.push(
                        scale * bytes.iter().map(|&byte| i32::from(byte as i8)).sum::<i32>() as f32,
                    );
                    scales.push(scale);
                }
                let signed = NdTensorView::from_data(shape, bytemuck::cast_slice::<u8, i8>(&bytes));
                Weights::Int8 {
                    packed: INT8.with(|int8| int8.prepack_b(signed.transposed())),
                    scales,
                    sums,
                }
            }
        };
        Self {
            weights,
            bias,
            inputs,
        }
    }

    pub fn precision(&self) -> Precision {
        if matches!(self.weights, Weights::Float(_)) {
            Precision::Float
        } else {
            Precision::Int8
        }
    }

    pub fn apply(&self, input: &Input, products: &mut Products, then: Then) {
        let shape @ [rows, _] = [
            input.ranges.len().max(input.floats.len() / self.inputs),
            self.inputs,
        ];
        let length = rows * self.bias.len();
        let multiplied = match &self.weights {
            Weights::Float(packed) => FLOAT.with(|float| {
                let left =
                    GemmInputA::Unpacked(NdTensorView::from_data(shape, input.floats.as_slice()));
                float.gemm(
                    room(&mut products.floats, length),
                    left,
                    GemmInputB::Packed(packed),
                    GemmOptions::default(),
                )
            }),
            Weights::Int8 { packed, .. } => INT8.with(|int8| {
                let left =
                    GemmInputA::Unpacked(NdTensorView::from_data(shape, input.bytes.as_slice()));
                int8.gemm(
                    room(&mut products.integers, length),
                    left,
                    GemmInputB::Packed(packed),
                    GemmOptions::default(),
                )
            }),
        };
        multiplied.expect("the shapes agree");
        Finish {
            linear: self,
            rows,
            ranges: &input.ranges,
            products,
            then,
        }
        .dispatch();
    }
}

/// Dispatching compiles these plain loops once for each instruction set.
struct Finish<'a, 'b> {
    linear: &'a Linear,
    rows: usize,
    ranges: &'a [(f32, f32)],
    products: &'a mut Products,
    then: Then<'b>,
}

impl SimdOp for Finish<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self {
            linear,
            rows,
            ranges,
            products,
            mut then,
        } = self;
        let bias = linear.bias.as_slice();
        let width = linear.bias.len();
        match &mut then {
            Then::Store(output) => output.resize(rows * width, 0.0),
            Then::Activate(next) => next.clear(),
            Then::AddAndNorm(..) => {}
        }
        for (number, start) in (0..rows * width).step_by(width).enumerate() {
            let row = if let Then::Store(output) = &mut then {
                &mut output[start..][..width]
            } else {
                room(&mut products.row, width)
            };
            if let Weights::Int8 { scales, sums, .. } = &linear.weights {
                let (step, low) = ranges[number];
                let integers = &products.integers[start..][..width];
                for (value, (((integer, scale), sum), bias)) in row
                    .iter_mut()
                    .zip(integers.iter().zip(scales).zip(sums).zip(bias))
                {
                    *value = *integer as f32 * (step * scale) + (low * sum + bias);
                }
            } else {
                for (value, (product, bias)) in row
                    .iter_mut()
                    .zip(products.floats[start..].iter().zip(bias))
                {
                    *value = product + bias;
                }
            }
            match &mut then {
                Then::Store(_) => {}
                Then::Activate(next) => {
                    gelu(isa, &mut products.row[..width]);
                    next.push(isa, &products.row[..width], linear.precision());
                }
                Then::AddAndNorm(hidden, norm) => {
                    let hidden = &mut hidden[start..][..width];
                    for (value, update) in hidden.iter_mut().zip(&products.row) {
                        *value += update;
                    }
                    norm.apply_with(isa, hidden);
                }
            }
        }
    }
}
