//! A memory-mapped file of arrays, stamped with its store and with how far into the store it
//! reaches.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use memmap2::Mmap;
use sha2::{Digest, Sha256};

use crate::error::{Doing, Result};

/// Changes whenever the layout of any section does.
const LAYOUT: u64 = u64::from_le_bytes(*b"dormidx3");
const HEADER_WORDS: usize = 8;
/// The file ends with the hash of the rest. Only `doctor` takes the time to check it.
const HASH_BYTES: usize = 32;

#[derive(Default)]
pub struct Snapshot {
    map: Option<Mmap>,
    sections: [Range<usize>; HEADER_WORDS - 3],
    pub stamp: u64,
}

fn mapped(path: &Path) -> Option<Mmap> {
    // SAFETY: snapshots are only ever replaced by renaming, never written in place.
    unsafe { Mmap::map(&File::open(path).ok()?).ok() }
}

/// Whether the file is a finished snapshot whose bytes have changed since.
pub fn is_damaged(path: &Path) -> bool {
    let is_snapshot = |map: &Mmap| {
        map.starts_with(&LAYOUT.to_ne_bytes()) && path.extension().is_none_or(|end| end != "new")
    };
    let differs = |(rest, hash): (&[u8], &[u8; HASH_BYTES])| Sha256::digest(rest)[..] != *hash;
    mapped(path)
        .filter(is_snapshot)
        .is_some_and(|map| map.split_last_chunk().is_none_or(differs))
}

impl Snapshot {
    /// A file that is missing, cut short, another store's or ahead of `latest` gives an empty
    /// snapshot.
    pub fn open(path: &Path, store: u64, latest: u64) -> Self {
        let opened = || {
            let map = mapped(path)?;
            let [layout, owner, stamp, lengths @ ..]: [u64; HEADER_WORDS] =
                bytemuck::pod_read_unaligned(map.get(..HEADER_WORDS * 8)?);
            let mut end = HEADER_WORDS * 8;
            let sections = lengths.map(|length| {
                let start = end;
                end += (length as usize).min(map.len()).next_multiple_of(8);
                start..start.saturating_add(length as usize)
            });
            let fits = layout == LAYOUT
                && owner == store
                && stamp <= latest
                && end + HASH_BYTES == map.len();
            fits.then_some(Self {
                map: Some(map),
                sections,
                stamp,
            })
        };
        opened().unwrap_or_else(|| {
            // Once the store has grown past its stamp, it could pass for current.
            let _ = std::fs::remove_file(path);
            Self::default()
        })
    }

    pub fn section(&self, number: usize) -> &[u8] {
        self.map
            .as_ref()
            .map_or(bytemuck::cast_slice::<u64, _>(&[]), |map| {
                &map[self.sections[number].clone()]
            })
    }

    /// Each section is the concatenation of its parts.
    pub fn write(path: &Path, store: u64, stamp: u64, sections: &[&[&[u8]]]) -> Result<()> {
        let written = || -> Result<()> {
            let length = |parts: &[&[u8]]| parts.iter().map(|part| part.len()).sum::<usize>();
            let mut header = [LAYOUT, store, stamp].to_vec();
            header.extend(sections.iter().map(|parts| length(parts) as u64));
            header.resize(HEADER_WORDS, 0);
            let unfinished = path.with_added_extension("new");
            let mut file = BufWriter::new(File::create(&unfinished)?);
            let mut hash = Sha256::new();
            let mut write = |bytes: &[u8]| {
                hash.update(bytes);
                file.write_all(bytes)
            };
            write(bytemuck::cast_slice(&header))?;
            for parts in sections {
                parts.iter().try_for_each(|part| write(part))?;
                write(&[0; 8][..length(parts).next_multiple_of(8) - length(parts)])?;
            }
            file.write_all(&hash.finalize())?;
            file.into_inner()?.sync_all()?;
            Ok(std::fs::rename(unfinished, path)?)
        };
        written()
            .inspect_err(|_| drop(std::fs::remove_file(path.with_added_extension("new"))))
            .doing(format!("write {}", path.display()))
    }

    pub fn delete(path: &Path) -> Result<()> {
        let files = [path.with_added_extension("new"), path.into()]
            .into_iter()
            .filter(|file| file.exists());
        files
            .into_iter()
            .try_for_each(std::fs::remove_file)
            .doing(format!("delete {}", path.display()))
    }
}
