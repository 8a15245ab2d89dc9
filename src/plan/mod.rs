//! Plan, then apply. Every command and job writes its changes into a `Draft`, which is then committed whole.
//! Dry runs, the log, undo and safe reruns all follow from that.

mod digests;
mod draft;
mod lookup;
mod said_again;
mod shift;
mod undo;
mod verdicts;

pub use draft::Draft;
pub use said_again::Standing;
pub use shift::Shift;
pub use verdicts::Verdict;
