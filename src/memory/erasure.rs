//! What was purged or refused, named without any of its words, so that it can be kept out of every copy of the store.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Card, Item, ItemId, Said, Status};
use crate::text::dates::without_anchors;
use crate::text::words::{normalized, short_fingerprint};

/// What stands for erased words where something must.
pub const PURGED: &str = "(purged)";

/// An item with the moment of its creation, since ids can repeat once a backup has replaced a damaged store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Origin(pub ItemId, pub Timestamp);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Erasure {
    pub at: Timestamp,
    pub items: Vec<Origin>,
    /// Each as its time and its fingerprint.
    pub messages: Vec<(Timestamp, String)>,
    /// Each as its number and when it was added.
    pub patches: Vec<(usize, Timestamp)>,
    pub tombstones: Vec<u64>,
}

/// A line of the ledger, which outlives a damaged store.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LedgerLine {
    Erased(Erasure),
    /// An item became forgotten or rejected, or stopped being so.
    Status {
        item: Origin,
        status: Status,
        at: Timestamp,
        tombstone: u64,
    },
}

impl Origin {
    pub fn tombstone(self) -> u64 {
        short_fingerprint(&[&format!("{} {}", self.0, self.1)])
    }
}

impl Item {
    pub fn origin(&self) -> Origin {
        Origin(self.id, self.created_at)
    }

    /// Its words as a message or another item would have them.
    pub fn bare_text(&self) -> String {
        without_anchors(&self.text).trim_end_matches(['.', '!']).to_owned()
    }

    /// Whether it is what the other would be if it were said again into a store that lacks it.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        self.tombstone() == other.tombstone() && Card::of(self, 0, 0).shelf() == Card::of(other, 0, 0).shelf()
    }

    /// The same for the same words of one person.
    pub fn tombstone(&self) -> u64 {
        short_fingerprint(&[&self.person, &normalized(&without_anchors(&self.text))])
    }
}

impl Said {
    /// Its file may give no time, and it is then known without one.
    pub fn erasure_marks(&self) -> [(Timestamp, String); 2] {
        [Some(self.at), None].map(|at| (self.at, format!("{:x}", self.fingerprint(at))))
    }
}
