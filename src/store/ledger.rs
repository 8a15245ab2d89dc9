//! A file beside the store that repeats its tombstones, so that they outlive a lost or damaged
//! store.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;

use serde::{Deserialize, Serialize};

use super::format_1::LedgerLine;
use crate::error::{Doing, Result};
use crate::memory::Tombstone;
use crate::settings::{Home, read_text};

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Line {
    Current {
        tombstone: Tombstone,
    },
    #[serde(skip_serializing)]
    Format1(LedgerLine),
}

pub fn append(home: &Home, tombstones: &[Tombstone]) -> Result<()> {
    if tombstones.is_empty() {
        return Ok(());
    }
    let written = || -> Result<()> {
        let mut text = Vec::new();
        for tombstone in tombstones.iter().cloned() {
            // Each line starts with its break, so that one cut short by a crash spoils no other.
            text.push(b'\n');
            serde_json::to_writer(&mut text, &Line::Current { tombstone })?;
        }
        let mut file = File::options()
            .append(true)
            .create(true)
            .open(home.ledger_file())?;
        file.write_all(&text)?;
        Ok(file.sync_data()?)
    };
    written().doing(format!("write {}", home.ledger_file().display()))
}

pub fn read(home: &Home) -> Result<Vec<Tombstone>> {
    let mut tombstones = Vec::new();
    // Format 1 went by the order of its lines, and not by their times.
    let mut last_statuses = BTreeMap::new();
    for line in read_text(&home.ledger_file())?.lines() {
        match serde_json::from_str(line) {
            Ok(Line::Current { tombstone }) => tombstones.push(tombstone),
            Ok(Line::Format1(line @ LedgerLine::Erased(_))) => tombstones.extend(line.tombstones()),
            Ok(Line::Format1(line)) => {
                last_statuses.extend(line.tombstones().into_iter().map(|one| (one.id, one)))
            }
            Err(_) if line.trim().is_empty() => {}
            Err(_) => {
                tracing::warn!(file = %home.ledger_file().display(), "passing over a damaged line")
            }
        }
    }
    tombstones.extend(last_statuses.into_values());
    tombstones.retain(|tombstone| tombstone.check().is_ok());
    Ok(tombstones)
}
