//! The only source of the time.

use jiff::{SignedDuration, Timestamp};

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    ahead: SignedDuration,
}

impl Clock {
    pub fn starting_at(start: Timestamp) -> Self {
        Self {
            ahead: start.duration_since(Timestamp::now()),
        }
    }

    /// The system's clock, unless `DORMOUSE_NOW` says where to start.
    pub fn from_environment() -> Result<Self> {
        match std::env::var("DORMOUSE_NOW") {
            Ok(start) if !start.is_empty() => start.parse().map(Self::starting_at).map_err(|_| {
                Error::usage(format!(
                    "DORMOUSE_NOW is `{start}`, which is not an RFC 3339 time"
                ))
                .hint("write it as 2027-03-10T09:00:00Z")
            }),
            _ => Ok(Self::default()),
        }
    }

    /// In whole milliseconds, so that it survives the store unchanged.
    pub fn now(&self) -> Timestamp {
        let now = Timestamp::now()
            .checked_add(self.ahead)
            .unwrap_or(Timestamp::MAX);
        Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
    }
}
