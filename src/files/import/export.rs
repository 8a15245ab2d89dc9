//! Reads Dormouse's own JSON Lines export.

use std::io::{BufRead, Read};

use super::out::Out;
use super::{Event, Result, Stop};
use crate::memory::{EXPORT_FORMAT, Record};

const LONGEST_LINE: u64 = 64 << 20;

pub fn claims(head: &[u8]) -> bool {
    let first = head
        .trim_ascii_start()
        .split(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    matches!(serde_json::from_slice(first), Ok(Record::Export { .. }))
}

pub fn read(input: &mut dyn BufRead, out: &mut Out) -> Result {
    out.recognised()?;
    let mut line = Vec::new();
    while input.take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
        match serde_json::from_slice(&line) {
            _ if line.trim_ascii().is_empty() => {}
            Ok(Record::Export { format }) if format > EXPORT_FORMAT => {
                return Err(Stop::refused(format!(
                    "the export has format {format}, which is newer than this version; upgrade Dormouse"
                )));
            }
            Ok(record) => match record.check() {
                Ok(()) => out.send(Event::Exported(record))?,
                Err(error) => out.broken(error.to_string())?,
            },
            Err(cause) => out.broken(format!("not a record of an export: {cause}"))?,
        }
        out.line += usize::from(line.ends_with(b"\n"));
        line.clear();
        out.progress()?;
    }
    Ok(())
}
