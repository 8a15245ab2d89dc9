//! The models, and the only use of candle. Each is loaded when first needed.

mod download;
mod encoder;
mod head;
pub mod manifest;
mod relation;
mod statement;
pub mod train;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use candle_core::{Device, Module, Tensor};
use parking_lot::Mutex;

pub use self::download::{DownloadProgress, is_cached_whole, is_offline};
use self::encoder::Encoder;
pub use self::encoder::Precision;
use self::head::Head;
use self::manifest::{Manifest, READER, RERANKER};
pub use self::relation::Relation;
pub use self::statement::{Judged, Utterance};
use crate::error::{Doing, Result};

/// A loaded encoder, and when it was last wanted.
type Slot = Arc<Mutex<Option<(Arc<Encoder>, Instant)>>>;

pub struct Models {
    progress: DownloadProgress,
    precision: Precision,
    slots: Mutex<HashMap<&'static str, Slot>>,
    statement_head: OnceLock<Head>,
    relation_head: OnceLock<Head>,
}

pub fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(f32::MIN_POSITIVE)
}

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Hands freed memory back to the system. Each thread has a heap of its own, which it alone can
/// tidy.
pub fn release_unused_memory() {
    rayon::broadcast(|_| mimalloc::collect(true));
    encoder::in_each_lane(|| mimalloc::collect(true));
    mimalloc::collect(true);
}

/// Lets whatever else runs go before this thread. Elsewhere than on Linux, that would be the whole
/// process.
pub fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 10);
}

impl Default for Models {
    fn default() -> Self {
        Self::new(Box::new(|_, _, _| ()), Precision::fastest())
    }
}

impl Models {
    pub fn new(progress: DownloadProgress, precision: Precision) -> Self {
        let (statement_head, relation_head) = Default::default();
        Self {
            progress,
            precision,
            slots: Mutex::default(),
            statement_head,
            relation_head,
        }
    }

    fn encoder(&self, manifest: &'static Manifest) -> Result<Arc<Encoder>> {
        // Each model has a lock of its own, so that loading one never holds up a search with
        // another.
        let slot = self.slots.lock().entry(&manifest.name).or_default().clone();
        let mut slot = slot.lock();
        let encoder = match slot.take() {
            Some((encoder, _)) => encoder,
            None => {
                let folder = download::fetch(manifest, &self.progress)?;
                tracing::debug!(model = manifest.name, "loading");
                Arc::new(
                    Encoder::load(manifest, &folder, self.precision)
                        .doing(format!("load {}", manifest.name))?,
                )
            }
        };
        *slot = Some((encoder.clone(), Instant::now()));
        Ok(encoder)
    }

    /// Fetches all that the jobs and searches may need.
    pub fn download(&self, search_model: &Manifest) -> Result<()> {
        let all = [
            search_model,
            Manifest::built_in(READER),
            Manifest::built_in(RERANKER),
        ];
        all.into_iter()
            .try_for_each(|model| download::fetch(model, &self.progress).map(drop))
    }

    fn reader(&self) -> Result<Arc<Encoder>> {
        self.encoder(Manifest::built_in(READER))
    }

    /// Frees every model but `kept` that has not been wanted for `idle`. Returns whether there was
    /// one.
    pub fn unload_idle(&self, idle: Duration, kept: Option<&Manifest>) -> bool {
        let mut has_freed = false;
        for (name, slot) in self.slots.lock().iter() {
            if let Some(mut slot) = slot
                .try_lock()
                .filter(|_| kept.is_none_or(|kept| kept.name != *name))
            {
                has_freed |= slot
                    .take_if(|(_, wanted)| wanted.elapsed() > idle)
                    .is_some();
            }
        }
        has_freed
    }

    pub fn shrink(&self) {
        for slot in self
            .slots
            .lock()
            .values()
            .filter_map(|slot| slot.try_lock())
        {
            slot.iter().for_each(|(encoder, _)| encoder.shrink());
        }
    }

    /// Each text's direction in the search model's space.
    pub fn embed(&self, model: &'static Manifest, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let encoder = self.encoder(model)?;
        encoder.encode(texts, &[encoder.depth()], |_, states| {
            states.mean(0, 0..states.tokens.len())
        })
    }

    /// How well each passage answers the query, as a logit.
    pub fn rerank(&self, query: &str, passages: &[&str]) -> Result<Vec<f32>> {
        if passages.is_empty() {
            return Ok(Vec::new());
        }
        let encoder = self.encoder(Manifest::built_in(RERANKER))?;
        let pairs: Vec<_> = passages.iter().map(|passage| (query, *passage)).collect();
        let firsts = encoder.encode(&pairs, &[encoder.depth()], |_, states| {
            states.token(0, 0).to_vec()
        })?;
        let pooled = encoder
            .top_layer("bert.pooler.dense")?
            .forward(&Tensor::new(firsts, &Device::Cpu)?)?
            .tanh()?;
        Ok(encoder
            .top_layer("classifier")?
            .forward(&pooled)?
            .flatten_all()?
            .to_vec1()?)
    }
}
