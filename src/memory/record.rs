//! A line of a JSON Lines export.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Item, ItemId, Message};

pub const EXPORT_FORMAT: u32 = 1;

/// How much an item has been recalled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub times: u32,
    pub days: u32,
    pub last: Option<Timestamp>,
    /// When it last stood in a briefing as a recent note, which is no use.
    #[serde(skip)]
    pub briefed: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "dormouse", rename_all = "lowercase")]
pub enum Record {
    /// The first line.
    Export {
        format: u32,
    },
    Message {
        message: Message,
        reflected: bool,
    },
    Item {
        item: Box<Item>,
        uses: Usage,
    },
}

impl Item {
    /// Gives the item and its links the ids that they have in another store. Links that have none are dropped.
    pub fn renumber(&mut self, new: impl Fn(ItemId) -> Option<ItemId>) {
        self.id = new(self.id).unwrap_or(ItemId(0));
        for links in [&mut self.replaces, &mut self.disputed_by, &mut self.folds] {
            *links = links.iter().copied().filter_map(&new).collect();
        }
        self.shared_from = self.shared_from.and_then(&new);
        (self.replaced_by, self.digest) = (self.replaced_by.and_then(&new), self.digest.and_then(&new));
    }
}
