//! Which model's vectors searches use. A daemon moves to another model only once its index is
//! complete.

use std::time::{Duration, Instant};

use parking_lot::RwLockReadGuard;

use super::{Engine, Searchable};
use crate::error::Result;
use crate::models::manifest::Manifest;

const SETTING: &str = "search model";

impl Engine {
    pub fn search_model(&self) -> &'static Manifest {
        *self.space.read_recursive()
    }

    /// While this is held, the search model stays the same.
    pub fn hold_search_model(&self) -> RwLockReadGuard<'_, &'static Manifest> {
        self.space.read()
    }

    pub(super) fn note_search_model(&self) -> Result<()> {
        self.store.set_setting(SETTING, &self.search_model().name)
    }

    /// Goes back to the model that had a complete index, whichever one the config now names.
    pub fn resume_search_model(&self) -> Result<()> {
        if let Some(model) = self
            .store
            .setting(SETTING)?
            .and_then(|name| Manifest::for_search(&name).ok())
        {
            *self.space.write() = model;
        }
        Ok(())
    }

    /// Works for about `span` on the index of the config's model, and moves to it once that has
    /// caught up.
    pub fn approach_search_model(&self, span: Duration) -> Result<()> {
        let wanted = self.settings().search_model;
        let deadline = Some(Instant::now() + span);
        if wanted.name == self.search_model().name {
            return Ok(());
        }
        for which in Searchable::ALL {
            if !self.catch_up(wanted, which, deadline)? {
                return Ok(());
            }
        }
        // A long request keeps the old model a while longer, rather than holding up everyone behind
        // it.
        let Some(mut space) = self.space.try_write_for(Duration::from_millis(200)) else {
            return Ok(());
        };
        *space = wanted;
        drop(space);
        tracing::info!(model = wanted.name, "searching with the new model");
        self.note_search_model()
    }
}
