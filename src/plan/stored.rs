//! All that a draft may ask of what is already stored.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::ZonedDateTime;

use crate::error::Result;
use crate::index::Vector;
use crate::memory::{Card, Identity, ItemId, Policy, Projects, Revision, Tombstones, Usage};
use crate::models::Relation;

/// What holds for the whole of one draft.
pub struct Circumstances {
    pub now: ZonedDateTime,
    pub policy: Policy,
    /// Other people can see shared items.
    pub is_team: bool,
    pub projects: Arc<Projects>,
}

pub trait Stored {
    fn circumstances(&self) -> Circumstances;

    /// Also that of an item whose creation was undone.
    fn latest_card(&self, id: ItemId) -> Option<Card>;

    fn cards_where(&self, wanted: &dyn Fn(&Card) -> bool) -> Vec<Card>;

    fn latest_revisions(&self, cards: &[Card]) -> Result<Vec<Revision>>;

    /// Each item's revisions, oldest first.
    fn histories(&self, ids: &[ItemId]) -> Result<BTreeMap<ItemId, Vec<Revision>>>;

    fn known_tombstones(&self) -> Result<Arc<Tombstones>>;

    /// One that is never handed out again, whether or not it is committed.
    fn new_identity(&self) -> Result<Identity>;

    /// Up to `count` passages with a cosine above `floor`, each as its item. `wanted` is asked
    /// about an item and the key of the wording that the passage is from.
    fn nearest(
        &self,
        vector: &Vector,
        floor: f32,
        count: usize,
        wanted: &dyn Fn(ItemId, u64) -> bool,
    ) -> Result<Vec<(ItemId, f32)>>;

    /// How the second statement of each pair stands to the first, and how sure that is.
    fn relate(&self, pairs: &[(&str, &str)]) -> Result<Vec<(Relation, f32)>>;

    fn usage_of(&self, id: ItemId) -> Result<Usage>;
}
