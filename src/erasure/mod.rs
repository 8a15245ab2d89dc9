//! What is gone stays gone. Forgetting and purging both lay a `Tombstone`, and everything here
//! either lays one or checks something against them: a store, a backup, a reply or a new message.

mod copies;
mod forget;
mod learning;
mod purge;
mod restore;
mod retention;
mod traces;
mod withholding;

pub use forget::{ChosenMessages, forget_messages, hidden_among, hidden_by_choice, without_hidden};
pub use learning::{catch_up, take_in_tombstones};
pub use purge::{Purged, erase_patch, purge};
pub use restore::{Restored, restore};
pub use retention::erase_old_messages;
pub use withholding::Screen;
