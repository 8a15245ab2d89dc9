//! Dormouse keeps an AI agent's memory good. `docs/architecture.md` explains how the modules fit
//! together.

pub mod access;
mod agents;
pub mod cli;
pub mod client;
mod console;
mod daemon;
mod doctor;
pub mod engine;
pub mod erasure;
pub mod error;
pub mod files;
mod http;
pub mod index;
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
