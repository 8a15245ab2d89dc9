//! The plain types of the memory model, and pure rules over them: no I/O and no clock.

mod card;
mod describe;
mod edit;
mod erasure;
mod fields;
mod id;
mod item;
mod message;
mod operation;
mod patch;
mod people;
mod record;
mod source;
mod team;
mod team_changes;

pub use card::{Card, Filter};
pub use describe::minute_of;
pub use edit::{Edit, checked_label, checked_text};
pub use erasure::{Erasure, LedgerLine, Origin, PURGED};
pub use fields::{Action, Cause, Kind, Layer, Notice, Policy, Rank, Role, Scope, Status};
pub use id::ItemId;
pub use item::{CORE_IMPORTANCE, Item, Proposal, day_of};
pub use message::{Entry, LONGEST_MESSAGE, Message, Said};
pub use operation::{Change, Operation, Revision, Run};
pub use patch::{Patch, Signature};
pub use people::{Caller, FIRST_WORKSPACE, HOME_OWNER, Name, Reader};
pub use record::{EXPORT_FORMAT, Record, Usage};
pub use source::Source;
pub use team::{Agent, KnownAgent, Team, Token, User};
pub use team_changes::{TeamChange, checked_name};
