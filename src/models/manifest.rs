//! The pretrained models that Dormouse knows, as pinned in `models/*.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::error::{Error, Result};

pub const DEFAULT_SEARCH: &str = "all-MiniLM-L6-v2";
pub const READER: &str = "nli-deberta-v3-xsmall";
pub const RERANKER: &str = "ms-marco-MiniLM-L6-v2";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub name: String,
    pub repository: String,
    pub revision: String,
    /// What the encoder's tensor names start with.
    pub prefix: String,
    pub max_tokens: usize,
    /// Present if the model can embed for search.
    pub search: Option<CosineRange>,
    pub files: Vec<PinnedFile>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct CosineRange {
    pub floor: f32,
    pub ceiling: f32,
    pub english_only: bool,
}

#[derive(Debug, Deserialize)]
pub struct PinnedFile {
    pub name: String,
    pub bytes: u64,
    pub sha256: String,
}

static MANIFESTS: LazyLock<[Manifest; Manifest::COUNT]> = LazyLock::new(|| {
    [
        include_str!("../../models/all-MiniLM-L6-v2.toml"),
        include_str!("../../models/paraphrase-multilingual-MiniLM-L12-v2.toml"),
        include_str!("../../models/nli-deberta-v3-xsmall.toml"),
        include_str!("../../models/ms-marco-MiniLM-L6-v2.toml"),
    ]
    .map(|text| toml::from_str(text).expect("a built-in manifest is valid"))
});

impl Manifest {
    pub const COUNT: usize = 4;

    /// Its place among the built-in ones.
    pub fn number(&self) -> usize {
        MANIFESTS
            .iter()
            .position(|manifest| manifest.name == self.name)
            .expect("the model is built in")
    }

    pub fn cosines(&self) -> CosineRange {
        self.search.expect("only a search model is asked")
    }

    pub fn built_in(name: &str) -> &'static Self {
        MANIFESTS
            .iter()
            .find(|manifest| manifest.name == name)
            .expect("the model is built in")
    }

    pub fn searching() -> impl Iterator<Item = &'static Self> {
        MANIFESTS
            .iter()
            .filter(|manifest| manifest.search.is_some())
    }

    pub fn search_names() -> Vec<&'static str> {
        Self::searching()
            .map(|manifest| manifest.name.as_str())
            .collect()
    }

    /// The search model that the config names.
    pub fn for_search(name: &str) -> Result<&'static Self> {
        Self::searching()
            .find(|manifest| manifest.name.eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                Error::failed(format!("`{name}` is not a search model")).hint(format!(
                    "set `search_model` in config.toml to {}",
                    Self::search_names().join(" or ")
                ))
            })
    }
}
