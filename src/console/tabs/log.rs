//! Every operation, the latest first.

use super::{Loaded, Page, Wanted};
use crate::client::Client;
use crate::console::rows::{Content, Row};
use crate::error::Result;
use crate::service::Log;

pub const PAGE: Page = Page {
    load,
    title: |_| None,
    advice: |_| {
        "Nothing has been changed yet. Every change is listed here, and u undoes it.".into()
    },
};

fn load(client: &Client, Wanted { limit, .. }: Wanted) -> Result<Loaded> {
    let operations = client.call(Log { limit })?;
    let total = operations.len() + usize::from(operations.len() == limit);
    let rows = operations.into_iter().map(|one| Row {
        key: one.id.to_string(),
        content: Content::Operation(one),
    });
    Ok(Loaded::Rows(rows.collect(), total))
}
