//! Dormouse keeps an AI agent's memory good. `docs/architecture.md` explains how the modules fit together.

pub mod cli;
pub mod client;
mod connect;
mod console;
mod daemon;
pub mod engine;
pub mod error;
mod http;
pub mod index;
pub mod ingest;
pub mod jobs;
mod mcp;
pub mod memory;
pub mod models;
pub mod plan;
pub mod recall;
pub mod service;
pub mod settings;
pub mod store;
#[cfg(test)]
mod testing;
pub mod text;
