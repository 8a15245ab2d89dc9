//! The tabs, a file for each: what it loads, what it is called, and what it says when it is empty.

mod jobs;
mod journal;
mod log;
mod memories;
mod review;

use super::app::App;
use super::rows::Row;
use crate::client::Client;
use crate::error::Result;
use crate::memory::Filter;
use crate::service::Queue;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Review,
    Memories,
    Journal,
    Jobs,
    Log,
}

impl Tab {
    /// In the order of their digits.
    pub const ALL: [Self; 5] = [
        Self::Review,
        Self::Memories,
        Self::Journal,
        Self::Jobs,
        Self::Log,
    ];
    pub const COUNT: usize = Self::ALL.len();

    pub fn page(self) -> &'static Page {
        match self {
            Self::Review => &review::PAGE,
            Self::Memories => &memories::PAGE,
            Self::Journal => &journal::PAGE,
            Self::Jobs => &jobs::PAGE,
            Self::Log => &log::PAGE,
        }
    }
}

pub struct Page {
    /// Runs on another thread.
    pub load: fn(&Client, Wanted) -> Result<Loaded>,
    /// The list's title, if it is more than the tab's name.
    pub title: fn(&App) -> Option<String>,
    /// What an empty list says to do next.
    pub advice: fn(&App) -> String,
}

/// What the console knew when it asked for a tab's rows.
pub struct Wanted {
    pub limit: usize,
    pub query: String,
    pub filter: Filter,
    /// How many candidates have been offered so far.
    pub offered: usize,
}

pub enum Loaded {
    /// With how many there would be without a limit.
    Rows(Vec<Row>, usize),
    /// Which of it becomes rows depends on what has been offered by the time that it arrives.
    Queue(Queue),
}
