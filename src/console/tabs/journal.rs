//! What ends soon, the latest corrections, and the notes by day.

use super::{Loaded, Page, Wanted};
use crate::client::Client;
use crate::console::app::ROWS_A_LOAD;
use crate::console::rows::Row;
use crate::error::Result;
use crate::memory::{Filter, Kind, Status};
use crate::service::{Ending, ItemView, Journal, List};

const ENDS_SOON_DAYS: u32 = 14;

pub const PAGE: Page = Page {
    load,
    title: |_| None,
    advice: |_| "The journal is empty. Press n to add a note for today.".into(),
};

fn load(client: &Client, wanted: Wanted) -> Result<Loaded> {
    let mut rows = Vec::new();
    let mut add_section = |heading: &str, items: Vec<ItemView>| {
        if !items.is_empty() {
            rows.push(Row::heading(heading));
        }
        rows.extend(
            items
                .into_iter()
                .map(|item| Row::of_item(item, heading, None)),
        );
    };
    add_section(
        "Ending soon",
        client.call(Ending {
            within_days: ENDS_SOON_DAYS,
            limit: 20,
        })?,
    );
    let corrections = Filter {
        statuses: vec![Status::Active],
        kind: Some(Kind::Correction),
        ..Filter::default()
    };
    add_section(
        "Latest learnings",
        client
            .call(List {
                filter: corrections,
                limit: Some(5),
            })?
            .items,
    );
    let wanted_days = 7 * wanted.limit / ROWS_A_LOAD;
    let days = client.call(Journal {
        day: None,
        days: wanted_days,
    })?;
    let has_more = days.len() == wanted_days;
    for day in days {
        add_section(&day.day.strftime("%A %Y-%m-%d").to_string(), day.notes);
    }
    let total = rows.len() + usize::from(has_more);
    Ok(Loaded::Rows(rows, total))
}
