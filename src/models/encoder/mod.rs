//! The forward pass that every model shares: sequences packed without padding, one batch to a core.

mod attention;
mod layer;
mod linear;
mod rows;
#[cfg(test)]
mod tests;
mod weights;

use std::cell::RefCell;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use candle_core::{Device, Tensor};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokenizers::{EncodeInput, Encoding, Tokenizer, TruncationParams};

use self::layer::{Layer, Scratch, Step};
pub use self::linear::Precision;
use self::rows::Norm;
use self::weights::Checkpoint;
use super::manifest::Manifest;
use crate::error::{Error, Result};

/// Enough rows to repay loading the weights, and few enough to stay in a core's cache.
const BATCH_TOKENS: usize = 256;

/// Bulk work runs in pools of one thread each. That keeps the matrix kernels from splitting a batch
/// further, and leaves rayon's shared pool free for a query that arrives meanwhile.
static LANES: LazyLock<Vec<ThreadPool>> = LazyLock::new(|| {
    let lane = |_| {
        ThreadPoolBuilder::new()
            .num_threads(1)
            .start_handler(|_| super::lower_priority())
            .build()
            .expect("a thread can be started")
    };
    (0..rayon::current_num_threads()).map(lane).collect()
});

pub fn in_each_lane(work: fn()) {
    LazyLock::get(&LANES)
        .into_iter()
        .flatten()
        .for_each(|lane| lane.spawn(work));
}

pub struct Encoder {
    tokenizer: Tokenizer,
    checkpoint: Checkpoint,
    embedding_norm: Norm,
    layers: Vec<Layer>,
}

/// One sequence's hidden states after each of the layers that were asked for.
pub struct States<'a> {
    pub tokens: &'a Encoding,
    layers: Vec<&'a [f32]>,
}

impl States<'_> {
    pub fn token(&self, layer: usize, token: usize) -> &[f32] {
        let width = self.layers[layer].len() / self.tokens.len();
        &self.layers[layer][token * width..][..width]
    }

    /// The mean state of some tokens, or zeros if there are none.
    pub fn mean(&self, layer: usize, tokens: impl IntoIterator<Item = usize>) -> Vec<f32> {
        let mut sum = vec![0.0; self.token(layer, 0).len()];
        let mut count = 0.0f32;
        for token in tokens {
            sum.iter_mut()
                .zip(self.token(layer, token))
                .for_each(|(sum, value)| *sum += value);
            count += 1.0;
        }
        sum.iter_mut().for_each(|sum| *sum /= count.max(1.0));
        sum
    }

    /// The tokens of the first or the second text that end within `bytes`.
    pub fn within(&self, text: usize, bytes: Range<usize>) -> impl Iterator<Item = usize> {
        let ends = self.tokens.get_offsets().iter().map(|&(_, end)| end);
        let placed = self
            .tokens
            .get_sequence_ids()
            .into_iter()
            .zip(ends)
            .enumerate();
        placed
            .filter(move |&(_, (of, end))| {
                of == Some(text) && bytes.start < end && end <= bytes.end
            })
            .map(|(at, _)| at)
    }
}

impl Encoder {
    pub fn load(manifest: &'static Manifest, folder: &Path, precision: Precision) -> Result<Self> {
        let tokenizer = || -> tokenizers::Result<Tokenizer> {
            let mut tokenizer = Tokenizer::from_file(folder.join("tokenizer.json"))?;
            let truncation = TruncationParams {
                max_length: manifest.max_tokens,
                ..TruncationParams::default()
            };
            tokenizer
                .with_padding(None)
                .with_truncation(Some(truncation))?;
            // A user's "[SEP]" is text.
            tokenizer.set_encode_special_tokens(true);
            Ok(tokenizer)
        };
        let layers = || -> Result<Vec<Layer>> {
            // A mapping of its own, so that the unpacked weights leave memory afterwards.
            let checkpoint = Checkpoint::open(folder, &manifest.prefix)?;
            let distances = checkpoint.distance_embeddings()?;
            let numbers = (0..checkpoint.shape.num_hidden_layers).into_par_iter();
            numbers
                .map(|number| checkpoint.layer(number, distances.as_deref(), precision))
                .collect()
        };
        let (tokenizer, layers) = rayon::join(tokenizer, layers);
        let checkpoint = Checkpoint::open(folder, &manifest.prefix)?;
        let embedding_norm = checkpoint.norm("embeddings")?;
        Ok(Self {
            tokenizer: tokenizer.map_err(Error::failed)?,
            checkpoint,
            embedding_norm,
            layers: layers?,
        })
    }

    pub fn shrink(&self) {
        #[cfg(target_os = "linux")]
        self.checkpoint.release_rows();
    }

    pub fn depth(&self) -> usize {
        self.layers.len()
    }

    /// A dense layer on top of the encoder, by its full name in the checkpoint.
    pub fn top_layer(&self, name: &str) -> Result<candle_nn::Linear> {
        let [weight, bias] =
            ["weight", "bias"].map(|part| self.checkpoint.floats(&format!("{name}.{part}")));
        let bias = Tensor::new(bias?, &Device::Cpu)?;
        Ok(candle_nn::Linear::new(
            Tensor::from_vec(weight?, (bias.elem_count(), ()), &Device::Cpu)?,
            Some(bias),
        ))
    }

    /// Encodes each text or pair of texts, and hands `read` its position and its states after the
    /// `layers`, which count from 1 and ascend.
    pub fn encode<'a, I, T>(
        &self,
        inputs: &[I],
        layers: &[usize],
        read: impl Fn(usize, &States) -> T + Sync,
    ) -> Result<Vec<T>>
    where
        I: Into<EncodeInput<'a>> + Copy + Sync,
        T: Send,
    {
        let tokenize = |input: &I| self.tokenizer.encode(*input, true).map_err(Error::failed);
        let sequences = inputs
            .par_iter()
            .with_min_len(8)
            .map(tokenize)
            .collect::<Result<Vec<_>>>()?;
        let batches = batches(&sequences);
        let next = AtomicUsize::new(0);
        let work = || -> Result<Vec<(usize, T)>> {
            let scratch = RefCell::default();
            let mut results = Vec::new();
            while let Some(batch) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
                self.pass(
                    &sequences[batch.clone()],
                    layers,
                    &scratch,
                    |offset, states| {
                        results.push((batch.start + offset, read(batch.start + offset, states)));
                    },
                )?;
            }
            Ok(results)
        };
        let mut results = if batches.len() <= 1 {
            rayon::scope(|_| work())?
        } else {
            let lanes = std::thread::scope(|scope| {
                let workers: Vec<_> = LANES
                    .iter()
                    .take(batches.len())
                    .map(|lane| scope.spawn(|| lane.install(work)))
                    .collect();
                workers
                    .into_iter()
                    .map(|worker| worker.join().expect("a lane does not panic"))
                    .collect::<Result<Vec<_>>>()
            })?;
            lanes.into_iter().flatten().collect()
        };
        results.sort_unstable_by_key(|&(position, _)| position);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    fn pass(
        &self,
        sequences: &[Encoding],
        wanted: &[usize],
        scratch: &RefCell<Scratch>,
        mut read: impl FnMut(usize, &States),
    ) -> Result<()> {
        let width = self.checkpoint.shape.hidden_size;
        let place = |end: &mut usize, sequence: &Encoding| {
            Some(std::mem::replace(end, *end + sequence.len())..*end)
        };
        let rows: Vec<_> = sequences.iter().scan(0, place).collect();
        let hidden = Tensor::from_vec(self.embed_tokens(sequences)?, ((), width), &Device::Cpu)?;
        let mut kept = Vec::new();
        for (layer, number) in self
            .layers
            .iter()
            .zip(1..=wanted.last().copied().unwrap_or(0))
        {
            hidden.inplace_op1(&Step {
                layer,
                sequences: &rows,
                scratch,
            })?;
            if wanted.contains(&number) {
                kept.push(hidden.flatten_all()?.to_vec1::<f32>()?);
            }
        }
        for (position, (tokens, rows)) in sequences.iter().zip(rows).enumerate() {
            let layers = kept
                .iter()
                .map(|states| &states[rows.start * width..rows.end * width])
                .collect();
            read(position, &States { tokens, layers });
        }
        Ok(())
    }

    fn embed_tokens(&self, sequences: &[Encoding]) -> Result<Vec<f32>> {
        let width = self.checkpoint.shape.hidden_size;
        let names: &[&str] = if self.checkpoint.shape.relative_attention {
            &["word"]
        } else {
            &["word", "position", "token_type"]
        };
        let tables = names
            .iter()
            .map(|name| self.checkpoint.table(name))
            .collect::<Result<Vec<_>>>()?;
        let mut hidden = vec![0.0; width * sequences.iter().map(Encoding::len).sum::<usize>()];
        let tokens = sequences.iter().flat_map(|sequence| {
            sequence
                .get_ids()
                .iter()
                .zip(sequence.get_type_ids())
                .enumerate()
        });
        for (row, (position, (&word, &text))) in hidden.chunks_exact_mut(width).zip(tokens) {
            for (table, entry) in tables.iter().zip([word as usize, position, text as usize]) {
                let (floats, _) = table[entry * width * 4..][..width * 4].as_chunks::<4>();
                row.iter_mut()
                    .zip(floats)
                    .for_each(|(sum, bytes)| *sum += f32::from_le_bytes(*bytes));
            }
            self.embedding_norm.apply(row);
        }
        Ok(hidden)
    }
}

fn batches(sequences: &[Encoding]) -> Vec<Range<usize>> {
    let mut batches = Vec::new();
    let mut start = 0;
    let mut tokens = 0;
    for (position, sequence) in sequences.iter().enumerate() {
        tokens += sequence.len();
        if tokens >= BATCH_TOKENS || position + 1 == sequences.len() {
            batches.push(start..position + 1);
            start = position + 1;
            tokens = 0;
        }
    }
    batches
}
