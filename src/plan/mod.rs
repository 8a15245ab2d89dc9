//! Plan, then apply. Every command and job writes its changes into a `Draft`, which the engine's
//! writer then commits whole. Dry runs, the log, undo and safe reruns all follow from that.
//!
//! A draft knows the store only as a `Stored`, so its rules can be tested without one.

mod digests;
mod draft;
mod merging;
mod said_again;
mod stored;
#[cfg(test)]
mod tests;
mod tombstones;
mod undo;
mod verbs;
mod verdicts;

pub use draft::{Draft, Plan};
pub use merging::Outcome;
pub use said_again::Admission;
pub use stored::{Circumstances, Stored};
pub use verbs::Verb;
pub use verdicts::Verdict;
