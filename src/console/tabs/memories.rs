//! The items, filtered, or searched by meaning.

use super::{Loaded, Page, Wanted};
use crate::client::Client;
use crate::console::app::App;
use crate::console::filters::Filters;
use crate::console::rows::Row;
use crate::error::Result;
use crate::service::{Browse, List};
use crate::text::display::{counted, one_line};

const SEARCH_HITS: usize = 50;

pub const PAGE: Page = Page {
    load,
    title,
    advice,
};

fn load(
    client: &Client,
    Wanted {
        query,
        filter,
        limit,
        ..
    }: Wanted,
) -> Result<Loaded> {
    if query.is_empty() {
        let listing = client.call(List {
            filter,
            limit: Some(limit),
        })?;
        let rows = listing
            .items
            .into_iter()
            .map(|item| Row::of_item(item, "", None));
        return Ok(Loaded::Rows(rows.collect(), listing.total));
    }
    let hits = client.call(Browse {
        query,
        filter,
        limit: SEARCH_HITS,
    })?;
    let total = hits.len();
    Ok(Loaded::Rows(
        hits.into_iter()
            .map(|hit| Row::of_item(hit.item, "", Some(hit.percent)))
            .collect(),
        total,
    ))
}

fn title(app: &App) -> Option<String> {
    let filters: Vec<_> = app.filters.values().into_iter().flatten().collect();
    let noun = if app.query().is_empty() {
        "item"
    } else {
        "hit"
    };
    Some(format!(
        "{}: {}",
        counted(app.rows().total, noun),
        one_line(&filters.join(", "))
    ))
}

fn advice(app: &App) -> String {
    if app.query().is_empty() && app.filters == Filters::default() {
        "There are no memories yet. Press n to add one, or 1 to review candidates.".into()
    } else {
        "Nothing matches. Press f to change the filters, or esc to clear.".into()
    }
}
