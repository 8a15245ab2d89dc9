//! The console's state.

use jiff::tz::TimeZone;
use ratatui::layout::Rect;
use ratatui_textarea::TextArea;

use super::backend::Backend;
use super::filters::Filters;
use super::form::{Form, field};
use super::rows::Rows;
use super::tabs::Tab;
use crate::error::Error;
use crate::jobs::{Progress, Report};
use crate::memory::{Change, ItemId};
use crate::service::{Detail, Health};

pub const ROWS_A_LOAD: usize = 200;

/// What has the keyboard.
pub enum Mode {
    Browse,
    Search,
    /// With the filter that the arrows change.
    Filters(usize),
    Form(Box<Form>),
    /// Choosing the confidence, in percent, from which to accept everything.
    Threshold(u8),
    /// Typing why an item belongs in the identity.
    Reason(ItemId, Box<TextArea<'static>>),
    Help,
    DryRun(Vec<Report>),
    /// The preview, on the whole screen.
    Zoom,
}

/// More about the selected row.
pub enum Preview {
    Item(Box<Detail>),
    Changes(u64, Vec<Change>),
}

pub enum Notice {
    Done(String),
    Problem(String),
}

/// Where things were last drawn, for the mouse.
#[derive(Default)]
pub struct Areas {
    pub tabs: Vec<Rect>,
    pub list: Rect,
    pub preview: Rect,
}

pub struct App {
    pub backend: Backend,
    pub zone: TimeZone,
    pub tab: Tab,
    pub mode: Mode,
    pub lists: [Rows; Tab::COUNT],
    /// How many rows of each tab to load.
    pub limits: [usize; Tab::COUNT],
    pub health: Option<Health>,
    pub notice: Option<Notice>,
    pub preview: Option<Preview>,
    /// The row for which a preview was last asked.
    pub previewed: Option<String>,
    /// How far the preview or the pop-up is scrolled.
    pub scroll: usize,
    pub query: TextArea<'static>,
    pub filters: Filters,
    /// The candidates offered so far, in an order that does not change under the reviewer's hands.
    pub offered: Vec<ItemId>,
    /// How many days' shares of the queue have been asked for.
    pub shares: usize,
    /// The item to select once it has been loaded.
    pub wanted: Option<ItemId>,
    /// Rises with each load and each write, so that an answer that has been overtaken is dropped.
    pub generation: u64,
    pub writes_under_way: usize,
    /// The job that this console started.
    pub running: Option<Progress>,
    pub areas: Areas,
    pub is_done: bool,
}

impl App {
    pub fn new(backend: Backend, zone: TimeZone) -> Self {
        Self {
            backend,
            zone,
            tab: Tab::Review,
            mode: Mode::Browse,
            lists: Default::default(),
            limits: [ROWS_A_LOAD; Tab::COUNT],
            health: None,
            notice: None,
            preview: None,
            previewed: None,
            scroll: 0,
            query: field(""),
            filters: Filters::default(),
            offered: Vec::new(),
            shares: 1,
            wanted: None,
            generation: 0,
            writes_under_way: 0,
            running: None,
            areas: Areas::default(),
            is_done: false,
        }
    }

    pub fn rows(&self) -> &Rows {
        &self.lists[self.tab as usize]
    }

    pub fn rows_mut(&mut self) -> &mut Rows {
        &mut self.lists[self.tab as usize]
    }

    pub fn has_team(&self) -> bool {
        self.health
            .as_ref()
            .is_some_and(|health| health.you.is_some())
    }

    pub fn query(&self) -> String {
        self.query.lines().join(" ").trim().to_owned()
    }

    pub fn open(&mut self, mode: Mode) {
        self.mode = mode;
        self.scroll = 0;
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice::Done(text.into()));
    }

    pub fn complain(&mut self, error: &Error) {
        self.notice = Some(Notice::Problem(error.to_string()));
    }
}
