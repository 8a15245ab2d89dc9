//! The day's share of the queue.

use std::collections::HashMap;

use super::{Loaded, Page};
use crate::console::app::App;
use crate::console::rows::Row;
use crate::service::{Queue, Waiting};

pub const PAGE: Page = Page {
    load: |client, wanted| {
        client
            .call(Waiting {
                limit: Some(wanted.offered + wanted.limit),
            })
            .map(Loaded::Queue)
    },
    title,
    advice,
};

fn title(app: &App) -> Option<String> {
    let rows = app.rows();
    match rows.total {
        0 => None,
        total if total > rows.all.len() => Some(format!(
            "{} to review now, of {total} waiting",
            rows.all.len()
        )),
        total => Some(format!("{total} to review")),
    }
}

fn advice(app: &App) -> String {
    let waiting = app.rows().total;
    if waiting > 0 {
        format!("That is today's share. {waiting} more can wait, or press m for the next ones.")
    } else if !app.offered.is_empty() {
        "All reviewed. Press 2 to see the memories, or q to quit.".into()
    } else if app
        .health
        .as_ref()
        .is_some_and(|health| health.messages > 0)
    {
        "Nothing waits for review. New candidates come with each night: press 4, then R, to run one now.".into()
    } else {
        "Nothing waits for review. Take in conversations with `dormouse ingest PATH`, then press 4 and R to run a night.".into()
    }
}

impl App {
    /// The candidates already offered keep their places, and new ones fill what is left of the
    /// day's share.
    pub fn offer(&mut self, queue: Queue) -> Vec<Row> {
        let new: Vec<_> = queue
            .items
            .iter()
            .map(|item| item.id)
            .filter(|id| !self.offered.contains(id))
            .collect();
        let room = (queue.batch * self.shares).saturating_sub(self.offered.len());
        self.offered.extend(new.into_iter().take(room));
        let mut items: HashMap<_, _> = queue
            .items
            .into_iter()
            .map(|item| (item.id, item))
            .collect();
        self.offered
            .iter()
            .filter_map(|id| Some(Row::of_item(items.remove(id)?, "", None)))
            .collect()
    }
}
