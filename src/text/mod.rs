//! Pure functions over text: no I/O and no clock.

pub mod clauses;
pub mod dates;
pub mod display;
pub mod particulars;
pub mod passages;
pub mod phrasing;
mod quantities;
pub mod requests;
pub mod secrets;
pub mod words;
