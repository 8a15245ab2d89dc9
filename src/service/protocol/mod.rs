//! Requests and replies. None of them holds a stored item or message, so the store's types can
//! change while these stay, and nothing reaches a reply without passing the reader's rights.

mod replies;
mod requests;
mod views;

pub use replies::*;
pub use requests::*;
pub use views::{ItemView, MessageView};
