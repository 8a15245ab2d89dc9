//! Tests through the real binary, with the real DuckDB, models, socket and terminal. One binary, since each links slowly.

mod agents;
mod commands;
mod console;
mod daemon;
mod files;
mod http;
mod judgement;
mod night;
mod rights;
mod server;
mod support;
mod team;
mod terminal;
