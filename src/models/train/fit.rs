//! Fits a head to labelled features. All randomness is seeded, so a run can be repeated.

use candle_core::{Device, Module, Tensor, Var};
use candle_nn::{AdamW, Linear, Optimizer, ParamsAdamW};
use fastrand::Rng;
use rayon::prelude::*;

use crate::error::Result;
use crate::models::head::{Head, log_probabilities};

const HIDDEN: usize = 96;
const BATCH: usize = 256;
const LEARNING_RATE: f64 = 2e-3;
const WARM_UP_STEPS: f64 = 50.0;
/// Keeps the head from certainty, so that its probabilities can be held against a threshold.
const SMOOTHING: f32 = 0.02;

pub struct Example<'a> {
    pub features: &'a [f32],
    /// The right answer to each question, where it is known.
    pub labels: Vec<Option<usize>>,
    pub weight: f32,
}

pub struct Recipe<'a> {
    pub answers: &'a [usize],
    pub epochs: usize,
    pub input_dropout: f32,
    /// How many networks are trained apart and averaged. One alone varies a lot on wording that it
    /// has not seen.
    pub members: usize,
}

fn noise(
    random: &mut Rng,
    shape: (usize, usize),
    value: impl Fn(f32) -> f32,
) -> candle_core::Result<Tensor> {
    Tensor::from_vec(
        (0..shape.0 * shape.1)
            .map(|_| value(random.f32()))
            .collect(),
        shape,
        &Device::Cpu,
    )
}

fn targets(example: &Example, answers: &[usize]) -> Vec<f32> {
    let target = |(&count, label): (&usize, &Option<usize>)| {
        let share = |answer, label| {
            f32::from(answer == label) * (1.0 - SMOOTHING) + SMOOTHING / count as f32
        };
        (0..count)
            .map(|answer| label.map_or(0.0, |label| example.weight * share(answer, label)))
            .collect::<Vec<_>>()
    };
    answers
        .iter()
        .zip(&example.labels)
        .flat_map(target)
        .collect()
}

pub fn fit(examples: &[Example], recipe: &Recipe) -> Result<Head> {
    let count = examples.len();
    let matrix = |values: Vec<f32>| Tensor::from_vec(values, (count, ()), &Device::Cpu);
    let features = matrix(
        examples
            .iter()
            .flat_map(|example| example.features)
            .copied()
            .collect(),
    )?;
    let targets = matrix(
        examples
            .iter()
            .flat_map(|example| targets(example, recipe.answers))
            .collect(),
    )?;
    let mean = features.mean_keepdim(0)?;
    let features = features.broadcast_sub(&mean)?;
    let spread = (features.sqr()?.mean_keepdim(0)?.sqrt()? + 1e-3)?;
    let features = features.broadcast_div(&spread)?;

    let train = |seed| {
        member(
            &features,
            &targets,
            recipe,
            &mut Rng::with_seed(seed as u64),
        )
    };
    let members = (0..recipe.members)
        .into_par_iter()
        .map(train)
        .collect::<Result<Vec<_>>>()?;

    // Side by side, the members make one wider network. Folding in the standardisation leaves
    // nothing else to store.
    let weights = |layer: usize| {
        members
            .iter()
            .map(|member| member[layer].weight())
            .collect::<Vec<_>>()
    };
    let biases = |layer: usize| {
        members
            .iter()
            .filter_map(|member| member[layer].bias())
            .collect::<Vec<_>>()
    };
    let weight = Tensor::cat(&weights(0), 0)?.broadcast_div(&spread)?;
    let bias = (Tensor::cat(&biases(0), 0)? - weight.matmul(&mean.t()?)?.squeeze(1)?)?;
    let averaged = (Tensor::cat(&weights(1), 1)? / recipe.members as f64)?.contiguous()?;
    let output = Linear::new(averaged, Some(Tensor::stack(&biases(1), 0)?.mean(0)?));
    Ok(Head {
        hidden: Linear::new(weight, Some(bias)),
        output,
    })
}

/// Trains one network, and returns its hidden and output layers.
fn member(
    features: &Tensor,
    targets: &Tensor,
    recipe: &Recipe,
    random: &mut Rng,
) -> Result<[Linear; 2]> {
    let (count, width) = features.dims2()?;
    let outputs = recipe.answers.iter().sum();
    let mut variables = Vec::new();
    let mut layer = |outputs: usize, inputs: usize| -> Result<Linear> {
        let weight = Var::from_tensor(&noise(random, (outputs, inputs), |unit| {
            (2.0 * unit - 1.0) / (inputs as f32).sqrt()
        })?)?;
        let bias = Var::new(vec![0f32; outputs], &Device::Cpu)?;
        variables.extend([weight.clone(), bias.clone()]);
        Ok(Linear::new(weight.into_inner(), Some(bias.into_inner())))
    };
    let hidden = layer(HIDDEN, width)?;
    let output = layer(outputs, HIDDEN)?;
    let mut optimizer = AdamW::new(
        variables,
        ParamsAdamW {
            beta2: 0.99,
            weight_decay: 0.05,
            ..ParamsAdamW::default()
        },
    )?;
    // Drawing a fresh mask for every step would cost more than the step, so steps take slices of
    // one.
    let mut masks = |width, dropout: f32| {
        noise(random, (8 * BATCH, width), |unit| {
            f32::from(unit > dropout) / (1.0 - dropout)
        })
    };
    let input_masks = masks(width, recipe.input_dropout)?;
    let hidden_masks = masks(HIDDEN, 0.2)?;

    let mut order: Vec<u32> = (0..count as u32).collect();
    let steps = (recipe.epochs * count.div_ceil(BATCH)) as f64;
    let mut step = 0.0;
    for _ in 0..recipe.epochs {
        random.shuffle(&mut order);
        for batch in order.chunks(BATCH) {
            step += 1.0;
            optimizer.set_learning_rate(
                LEARNING_RATE * f64::min(step / WARM_UP_STEPS, 1.0) * (1.0 - step / steps),
            );
            let rows = Tensor::new(batch, &Device::Cpu)?;
            let mut masked = |values: Tensor, masks: &Tensor| {
                values * masks.narrow(0, random.usize(..7 * BATCH), batch.len())?
            };
            let inner = hidden
                .forward(&masked(features.index_select(&rows, 0)?, &input_masks)?)?
                .relu()?;
            let predicted = log_probabilities(
                &output.forward(&masked(inner, &hidden_masks)?)?,
                recipe.answers,
            )?;
            optimizer.backward_step(
                &((predicted * targets.index_select(&rows, 0)?)?.sum_all()? / -(BATCH as f64))?,
            )?;
        }
    }
    Ok([hidden, output])
}
