//! Pure functions over text: no I/O and no clock.

pub mod clauses;
pub mod corrections;
pub mod dates;
pub mod display;
pub mod particulars;
pub mod passages;
pub mod pasted;
pub mod phrases;
pub mod phrasing;
pub mod privacy;
mod quantities;
pub mod requests;
pub mod secrets;
pub mod words;
