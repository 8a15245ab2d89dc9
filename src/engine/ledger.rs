//! A file beside the store that lists what was purged, forgotten or rejected, in hashes.
//! It lets a restore keep those out even when the store itself can no longer be read.

use std::fs::File;
use std::io::Write;

use crate::error::{Doing, Result};
use crate::memory::LedgerLine;
use crate::settings::{Home, read_text};

pub fn append(home: &Home, lines: &[LedgerLine]) -> Result<()> {
    let written = || -> Result<()> {
        // Each line starts with its break, so that one cut short by a crash spoils no other.
        let text =
            lines.iter().map(|line| Ok(format!("\n{}", serde_json::to_string(line)?))).collect::<Result<String>>()?;
        let mut file = File::options().append(true).create(true).open(home.ledger_file())?;
        file.write_all(text.as_bytes())?;
        Ok(file.sync_data()?)
    };
    if lines.is_empty() { Ok(()) } else { written().doing(format!("write {}", home.ledger_file().display())) }
}

pub fn read(home: &Home) -> Result<Vec<LedgerLine>> {
    Ok(read_text(&home.ledger_file())?.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
}
