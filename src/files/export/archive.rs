//! Every tombstone, message and item as the lines of an export.

use serde::Serialize;

use crate::client::Client;
use crate::error::Result;
use crate::memory::{EXPORT_FORMAT, Record};
use crate::service::{ExportItems, ExportMessages, ExportTombstones, Page};

/// How many of each were written.
#[derive(Serialize)]
pub struct Counts {
    pub messages: usize,
    pub items: usize,
}

pub fn lines(client: &Client, mut write: impl FnMut(&str) -> Result<()>) -> Result<Counts> {
    write(&serde_json::to_string(&Record::Export {
        format: EXPORT_FORMAT,
    })?)?;
    let mut write_pages = |fetch: &dyn Fn(u64) -> Result<Page>| -> Result<usize> {
        let mut count = 0;
        let mut after = Some(0);
        while let Some(last) = after {
            let Page { lines, next } = fetch(last)?;
            lines.iter().try_for_each(|line| write(line))?;
            count += lines.len();
            after = next;
        }
        Ok(count)
    };
    write_pages(&|after| client.call(ExportTombstones { after }))?;
    let messages = write_pages(&|after| client.call(ExportMessages { after }))?;
    let items = write_pages(&|after| client.call(ExportItems { after }))?;
    Ok(Counts { messages, items })
}
