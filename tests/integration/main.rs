//! Tests through the real binary, with the real DuckDB, models, socket and terminal. One binary,
//! since each links slowly.

mod agents;
mod commands;
mod console;
mod conversations;
mod crashes;
mod daemon;
mod erasure_property;
mod faults;
mod files;
mod http;
mod judgement;
mod loss;
mod merging;
mod migration;
mod night;
mod privacy;
mod projects;
mod purge;
mod rights;
mod server;
mod store;
mod support;
mod team;
mod terminal;
mod upkeep;
