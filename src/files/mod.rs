//! Reads and writes users' files, which the service never does: transcripts, notes and exports.

pub mod export;
pub mod feed;
pub mod following;
pub mod import;
mod merging;
pub mod night;
pub mod repository;
