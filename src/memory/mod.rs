//! The plain types of the memory model, and pure rules over them: no I/O and no clock.

mod card;
mod describe;
mod edit;
mod fields;
mod id;
mod item;
mod message;
mod operation;
mod people;
mod record;
mod source;

pub use card::{Card, Filter};
pub use describe::minute_of;
pub use edit::{Edit, checked_text};
pub use fields::{Action, Cause, Kind, Layer, Policy, Role, Scope, Status};
pub use id::ItemId;
pub use item::{CORE_IMPORTANCE, Item, Proposal, day_of};
pub use message::{Entry, LONGEST_MESSAGE, Message, Said};
pub use operation::{Change, Operation, Revision, Run};
pub use people::{Caller, Name, Reader};
pub use record::{EXPORT_FORMAT, Record, Usage};
pub use source::Source;
