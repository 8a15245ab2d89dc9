//! Tests through the real binary, with the real DuckDB, models, socket and terminal. One binary, since each links slowly.

mod agents;
mod commands;
mod console;
mod crashes;
mod daemon;
mod faults;
mod files;
mod http;
mod judgement;
mod night;
mod purge;
mod rights;
mod server;
mod support;
mod team;
mod terminal;
mod upkeep;
