//! The team and the identity's patches. Both are small, so each is one JSON value among the settings.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Store, log, set_setting};
use crate::error::Result;
use crate::memory::{Operation, Patch, Team};

const TEAM: &str = "team";
pub(super) const PATCHES: &str = "patches";

impl Store {
    pub(super) fn document<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        self.setting(name)?.map_or_else(|| Ok(T::default()), |json| Ok(serde_json::from_str(&json)?))
    }

    fn set_document(&self, name: &str, value: &impl Serialize, operation: Option<&Operation>) -> Result<()> {
        self.write(|connection| {
            operation.map(|operation| log::record(connection, operation, true)).transpose()?;
            set_setting(connection, name, &serde_json::to_string(value)?)
        })
    }

    pub fn team(&self) -> Result<Team> {
        self.document(TEAM)
    }

    pub fn set_team(&self, team: &Team, operation: &Operation) -> Result<()> {
        self.set_document(TEAM, team, Some(operation))
    }

    pub fn patches(&self) -> Result<Vec<Patch>> {
        self.document(PATCHES)
    }

    pub fn set_patches(&self, patches: &[Patch], operation: Option<&Operation>) -> Result<()> {
        self.set_document(PATCHES, &patches, operation)
    }
}
