//! Every message and item as a stream of records.

use crate::client::Client;
use crate::error::Result;
use crate::memory::{EXPORT_FORMAT, Record};
use crate::service::{ExportItems, ExportMessages};

pub fn records(client: &Client, mut write: impl FnMut(Record) -> Result<()>) -> Result<()> {
    write(Record::Export { format: EXPORT_FORMAT })?;
    let pages: [&dyn Fn(u64) -> Result<_>; 2] =
        [&|after| client.call(ExportMessages { after }), &|after| client.call(ExportItems { after })];
    for page in pages {
        let mut after = Some(0);
        while let Some(last) = after {
            let (records, next) = page(last)?;
            records.into_iter().try_for_each(&mut write)?;
            after = next;
        }
    }
    Ok(())
}
