//! Finds the keywords of all rules in one pass, so that a new rule does not slow every text.

use std::sync::LazyLock;

use super::rules;

/// Keywords are looked up by this many of their first bytes, so none may be shorter.
pub const PREFIX: usize = 3;

const BUCKETS: usize = 1 << 12;

struct Entry {
    keyword: &'static str,
    rule: usize,
    /// The entry before it in the same bucket.
    previous: Option<u16>,
}

struct Index {
    /// The last entry of each bucket.
    buckets: Vec<Option<u16>>,
    entries: Vec<Entry>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut buckets = vec![None; BUCKETS];
    let mut entries = Vec::new();
    for (rule, definition) in rules::all().enumerate() {
        for keyword in definition.keywords.split('|') {
            let position = u16::try_from(entries.len()).expect("there are few keywords");
            let previous = buckets[bucket(keyword.as_bytes())].replace(position);
            entries.push(Entry {
                keyword,
                rule,
                previous,
            });
        }
    }
    Index { buckets, entries }
});

fn bucket(bytes: &[u8]) -> usize {
    let prefix = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]);
    (prefix.wrapping_mul(0x9E37_79B1) >> (u32::BITS - BUCKETS.ilog2())) as usize
}

/// For each rule, whether one of its keywords occurs in a text that is in lower case.
pub fn by_rule(lower: &str) -> [bool; rules::COUNT] {
    let index = &*INDEX;
    let bytes = lower.as_bytes();
    let mut found = [false; rules::COUNT];
    for (at, prefix) in bytes.windows(PREFIX).enumerate() {
        let mut next = index.buckets[bucket(prefix)];
        while let Some(position) = next {
            let entry = &index.entries[usize::from(position)];
            if !found[entry.rule] && bytes[at..].starts_with(entry.keyword.as_bytes()) {
                found[entry.rule] = true;
            }
            next = entry.previous;
        }
    }
    found
}
