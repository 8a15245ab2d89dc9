//! The plain types of the memory model, and pure rules over them: no I/O and no clock.

mod card;
mod checks;
mod describe;
mod edit;
mod evidence;
mod export;
mod fields;
mod id;
mod item;
mod merge;
mod message;
mod operation;
mod patch;
mod project;
mod repository;
mod stamps;
mod tombstone;
mod tombstone_index;

pub use card::{Card, Filter, Name, Shelf};
pub use checks::{checked_label, checked_text, checked_time, nearest_valid_time};
pub use describe::{last_day_before, minute_of};
pub use edit::Edit;
pub use evidence::{Evidence, Origin, Source, SourceView, Speaker};
pub use export::{
    EXPORT_FORMAT, ExportedItem, ExportedMessage, ExportedParts, ItemFields, Record, Usage,
};
pub use fields::{
    Action, Cause, Effect, Kind, Layer, Notice, Policy, Rank, Refusal, Role, Scope, Status,
    WordedBy,
};
pub use id::{ConversationId, ItemId, ProjectId, Uid};
pub use item::{
    Assessment, CORE_IMPORTANCE, Identity, Item, Lifecycle, Links, NewItem, Proposal, Reach,
    Wording, day_of,
};
pub use merge::{Merged, merged};
pub use message::{Conversation, Entry, IncomingMessage, LONGEST_MESSAGE, Message, Withholding};
pub use operation::{Change, Keys, Operation, Revision, Run};
pub use patch::{Patch, Signature};
pub use project::{Project, ProjectChanges, Projects};
pub use repository::{ProjectRef, Repository};
pub use stamps::{Field, Stamps};
pub use tombstone::{PURGED, Tombstone};
pub use tombstone_index::{Cover, Tombstones};

/// The person whose home it is, who is whoever can reach its socket or its files.
pub const HOME_OWNER: &str = "owner";
