//! The lines that format 1 wrote into the ledger, as tombstones.

use jiff::Timestamp;
use serde::Deserialize;

use crate::memory::{ItemId, Message, Refusal, Status, Tombstone, Uid};
use crate::text::words::hash;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LedgerLine {
    Erased(Erasure),
    /// An item became forgotten or rejected, or stopped being so.
    Status {
        item: (ItemId, Timestamp),
        status: Status,
        at: Timestamp,
        tombstone: u64,
    },
}

#[derive(Deserialize)]
pub struct Erasure {
    at: Timestamp,
    /// Each with its time of creation.
    items: Vec<(ItemId, Timestamp)>,
    /// Each as its time and its fingerprint.
    messages: Vec<(Timestamp, String)>,
    /// Each as its number and when it was added.
    patches: Vec<(usize, Timestamp)>,
    /// The hashes of the items' words.
    tombstones: Vec<u64>,
}

fn of_item((id, created_at): (ItemId, Timestamp), refusal: Refusal, at: Timestamp) -> Tombstone {
    Tombstone {
        item: Some(id),
        ..Tombstone::new(Uid::in_format_1(id, created_at), None, refusal, at)
    }
}

fn of_words(hash: u64, refusal: Refusal, at: Timestamp) -> Tombstone {
    Tombstone::new(Uid(hash & u64::MAX >> 1), None, refusal, at)
}

impl LedgerLine {
    pub fn tombstones(self) -> Vec<Tombstone> {
        match self {
            Self::Erased(erasure) => erasure.tombstones(),
            Self::Status {
                item,
                status,
                at,
                tombstone,
            } => {
                vec![
                    of_item(item, Refusal::of(status), at),
                    of_words(tombstone, Refusal::of(status), at),
                ]
            }
        }
    }
}

impl Erasure {
    pub fn tombstones(self) -> Vec<Tombstone> {
        let items = self
            .items
            .into_iter()
            .map(|item| of_item(item, Refusal::Purged, self.at));
        let words = self
            .tombstones
            .into_iter()
            .map(|hash| of_words(hash, Refusal::Purged, self.at));
        let mut rest = of_words(
            hash(&format!("erased at {}", self.at)),
            Refusal::Purged,
            self.at,
        );
        let fingerprints = self
            .messages
            .iter()
            .filter_map(|(_, print)| i128::from_str_radix(print, 16).ok());
        rest.messages = fingerprints.map(Message::mark_of_fingerprint).collect();
        rest.patches = self
            .patches
            .into_iter()
            .map(|(_, added_at)| added_at)
            .collect();
        items.chain(words).chain([rest]).collect()
    }
}
