//! What can be done to an item by its id alone.

use serde::{Deserialize, Serialize};

use super::Draft;
use crate::error::{Error, Result};
use crate::memory::{Action, Cause, Effect, Item, ItemId, Layer, Operation, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    Pin,
    Unpin,
    Archive,
    Restore,
    Forget,
    Promote,
}

impl Verb {
    pub fn command(self) -> &'static str {
        match self {
            Self::Pin => "pin",
            Self::Unpin => "unpin",
            Self::Archive => "archive",
            Self::Restore => "restore",
            Self::Forget => Operation::FORGET,
            Self::Promote => "promote",
        }
    }

    pub fn effect(self) -> Effect {
        match self {
            Self::Pin => Effect::Pinned,
            Self::Unpin => Effect::Unpinned,
            Self::Archive => Effect::Archived,
            Self::Restore => Effect::Restored,
            Self::Forget => Effect::Forgotten,
            Self::Promote => Effect::Promoted,
        }
    }

    /// The items that it acts on when this one is named. A digest stands for its originals.
    pub fn targets(self, item: &Item) -> Vec<ItemId> {
        let is_open_digest =
            item.lifecycle.status == Status::Active && !item.links.folds.is_empty();
        if is_open_digest && matches!(self, Self::Restore | Self::Forget) {
            item.links.folds.clone()
        } else {
            vec![item.id()]
        }
    }
}

impl Draft<'_> {
    pub fn apply(&mut self, verb: Verb, id: ItemId, reason: String) -> Result<()> {
        let mut item = self.get(id)?;
        let now = self.instant();
        match (verb, item.lifecycle.status) {
            (Verb::Pin, Status::Archived) if item.lifecycle.confirmed => {
                item.lifecycle.pinned = true;
                item.set_status(Status::Active, reason);
            }
            (Verb::Pin, Status::Active) => {
                item.lifecycle.pinned = true;
                item.lifecycle
                    .proposal
                    .take_if(|proposal| proposal.action == Action::Archive);
            }
            (Verb::Unpin, _) => item.lifecycle.pinned = false,
            (Verb::Archive, _) if item.lifecycle.pinned => {
                return Err(Error::failed(format!("{id} is pinned"))
                    .hint(format!("first run `dormouse unpin {id}`")));
            }
            (Verb::Archive, Status::Active) => item.archive(Cause::ByHand, reason),
            (Verb::Archive, Status::Archived)
            | (Verb::Restore, Status::Active)
            | (Verb::Forget, Status::Forgotten) => {}
            (Verb::Forget, _) => item.set_status(Status::Forgotten, reason),
            (Verb::Promote, Status::Active) => {
                item.layer = Layer::LongTerm;
                item.updated_at = now;
                item.lifecycle.nominated = true;
                item.lifecycle.reason = reason;
                item.lifecycle
                    .proposal
                    .take_if(|proposal| proposal.action == Action::Promote);
            }
            (_, Status::Pending) => {
                return Err(Error::failed(format!("{id} is a candidate"))
                    .hint(format!("decide it with `dormouse review accept {id}`")));
            }
            (Verb::Restore, _) => {
                item.lifecycle.expires_at.take_if(|end| *end <= now);
                item.set_status(Status::Active, reason);
            }
            (_, status) => {
                return Err(Error::failed(format!("{id} is {status}"))
                    .hint(format!("first run `dormouse restore {id}`")));
            }
        }
        self.follow_stand_in(&item)?;
        self.put(item, verb.effect()).map(drop)
    }
}
