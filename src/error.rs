//! The one error type: a cause, and a hint that names the next step. It crosses the socket whole.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    Failed,
    /// The request itself is wrong.
    Usage,
    NotFound,
    /// The token is missing or wrong.
    Unauthorized,
    Forbidden,
    TooLarge,
    TooMany,
    /// Someone else changed the item first.
    Conflict,
    /// The owner is shutting down, and the request can go to the next one.
    Stopping,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: Option<String>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
            hint: None,
        }
    }

    pub fn failed(message: impl Display) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub fn usage(message: impl Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub fn forbidden(message: impl Display) -> Self {
        Self::new(ErrorKind::Forbidden, message)
    }

    pub fn no_item(id: impl Display) -> Self {
        Self::new(ErrorKind::NotFound, format!("there is no item {id}"))
            .hint("`dormouse list --all` shows the ids")
    }

    pub fn hint(self, hint: impl Display) -> Self {
        Self {
            hint: Some(hint.to_string()),
            ..self
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "; {hint}"))
    }
}

// `Error` must not implement `std::error::Error`, or this would overlap with `From<T> for T`.
impl<E: std::error::Error> From<E> for Error {
    fn from(cause: E) -> Self {
        Self::failed(cause)
    }
}

/// Says what was being done when a lower layer failed.
pub trait Doing<T> {
    fn doing(self, action: impl Display) -> Result<T>;
}

impl<T, E: Into<Error>> Doing<T> for Result<T, E> {
    fn doing(self, action: impl Display) -> Result<T> {
        self.map_err(|cause| {
            let cause = cause.into();
            Error {
                message: format!("cannot {action}: {}", cause.message),
                ..cause
            }
        })
    }
}
