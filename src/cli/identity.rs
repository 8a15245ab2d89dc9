//! The `identity` command.

use super::{Cli, render, team_args as args};
use crate::error::Result;
use crate::memory::ItemId;
use crate::service::{GetIdentity, PatchDiff, PatchIdentity, RevertPatch};

impl Cli {
    pub fn identity(&self, command: Option<args::Identity>) -> Result<()> {
        let patches = || {
            self.client
                .call(GetIdentity { agent: None })
                .map(|identity| identity.patches)
        };
        let nothing = "There is none. `dormouse identity promote ID --reason TEXT` adds a memory to the identity.";
        match command.unwrap_or(args::Identity::Show { agent: None }) {
            args::Identity::Show { agent } => {
                let identity = self.client.call(GetIdentity { agent })?;
                self.out.show(&identity, || {
                    render::or_else(identity.text.clone(), nothing)
                })
            }
            args::Identity::History => {
                let patches = patches()?;
                self.out.show(&patches, || {
                    render::or_else(render::patches(&patches, &self.zone), nothing)
                })
            }
            args::Identity::Diff { patch } => {
                let number =
                    patch.map_or_else(|| patches().map(|patches| patches.len().max(1)), Ok)?;
                let diff = self.client.call(PatchDiff { number })?;
                self.out.show(
                    &serde_json::json!({ "number": number, "diff": diff }),
                    || diff.clone(),
                )
            }
            args::Identity::Promote { id, reason, agent } => {
                let patch = self.client.call(PatchIdentity {
                    id: ItemId::typed(&id)?,
                    reason,
                    agent,
                })?;
                let number = patch.number;
                self.out.show(&patch, || {
                    format!("Added as patch {number}. `dormouse identity revert {number}` takes it out.\n")
                })
            }
            args::Identity::Revert { patch, reason } => {
                let patch = self.client.call(RevertPatch {
                    number: patch,
                    reason,
                })?;
                self.out.show(&patch, || {
                    format!("Patch {} is out of the identity.\n", patch.number)
                })
            }
        }
    }
}
