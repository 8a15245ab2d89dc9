//! Who may do what. Every question of rights is answered here, from plain values.

mod audience;
mod caller;
mod reader;
mod rights;
mod team;
mod team_changes;
mod tokens;

pub use audience::{Agent, Audience};
pub use caller::Caller;
pub use reader::Reader;
pub use rights::OpenTo;
pub use team::{FIRST_WORKSPACE, KnownAgent, Team, User};
pub use team_changes::{TeamChange, checked_name};
pub use tokens::Token;
