//! How a request reaches the service: the process that owns the store, its socket, and what goes
//! over that.

mod owner;
mod server;
pub mod wire;

pub use owner::Owner;
pub use server::Server;
