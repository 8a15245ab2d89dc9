//! Passages with their vectors and word postings: a mapped snapshot, and a tail in memory of what
//! came since.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable, cast_slice};
use rayon::prelude::*;

use super::snapshot::Snapshot;
use super::vector::Vector;
use crate::error::Result;
use crate::memory::Name;
use crate::text::words::hash;

/// BM25's saturation and length weight, suited to short texts.
const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.3;
/// A posting is a passage's number above this many bits of term count.
const COUNT_BITS: u32 = 4;

/// Where a passage comes from. An item's passage fills in only `document` and `item`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Place {
    /// The key of its wording or message.
    pub document: u64,
    pub person: Name,
    pub conversation: Name,
    pub speaker: Name,
    /// In seconds.
    pub at: i64,
    pub item: u32,
    /// How many terms it has.
    pub length: u16,
    /// 1 if it holds a question, and if it says when something happened.
    pub asks: u8,
    pub is_dated: u8,
}

pub struct Passage {
    pub place: Place,
    pub vector: Vector,
    pub terms: Vec<String>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Term {
    hash: u64,
    start: u32,
    count: u32,
}

#[derive(Default)]
struct Tail {
    places: Vec<Place>,
    vectors: Vec<Vector>,
    postings: HashMap<u64, Vec<u32>>,
}

pub struct Corpus {
    path: PathBuf,
    store: u64,
    saved: Snapshot,
    tail: Tail,
    total_length: u64,
    /// The last document's key that has been looked at.
    pub stamp: u64,
}

impl Corpus {
    pub fn open(path: PathBuf, store: u64, latest: u64) -> Self {
        let saved = Snapshot::open(&path, store, latest);
        let total_length = cast_slice::<_, u64>(saved.section(4))
            .first()
            .copied()
            .unwrap_or(0);
        Self {
            stamp: saved.stamp,
            path,
            store,
            saved,
            tail: Tail::default(),
            total_length,
        }
    }

    /// Deletes a corpus's files.
    pub fn delete(path: &Path) -> Result<()> {
        Snapshot::delete(path)
    }

    fn saved_places(&self) -> &[Place] {
        cast_slice(self.saved.section(0))
    }

    fn saved_vectors(&self) -> &[Vector] {
        cast_slice(self.saved.section(1))
    }

    fn saved_terms(&self) -> &[Term] {
        cast_slice(self.saved.section(2))
    }

    fn postings(&self, term: u64) -> [&[u32]; 2] {
        let terms = self.saved_terms();
        let postings = cast_slice::<_, u32>(self.saved.section(3));
        let found = terms
            .binary_search_by_key(&term, |term| term.hash)
            .ok()
            .map(|place| terms[place]);
        let saved = found.and_then(|term| {
            postings
                .get(term.start as usize..)?
                .get(..term.count as usize)
        });
        [
            saved.unwrap_or_default(),
            self.tail.postings.get(&term).map_or(&[], Vec::as_slice),
        ]
    }

    pub fn size(&self) -> usize {
        self.saved_places().len() + self.tail.places.len()
    }

    pub fn place(&self, passage: usize) -> &Place {
        let saved = self.saved_places();
        saved
            .get(passage)
            .unwrap_or_else(|| &self.tail.places[passage - saved.len()])
    }

    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.saved_places().iter().chain(&self.tail.places)
    }

    pub fn push(
        &mut self,
        Passage {
            place,
            vector,
            terms,
        }: Passage,
    ) {
        let number = self.size() as u32;
        let mut hashes: Vec<_> = terms.iter().map(|term| hash(term)).collect();
        hashes.sort_unstable();
        for run in hashes.chunk_by(PartialEq::eq) {
            let count = run.len().min((1 << COUNT_BITS) - 1) as u32;
            self.tail
                .postings
                .entry(run[0])
                .or_default()
                .push(number << COUNT_BITS | count);
        }
        self.total_length += terms.len() as u64;
        self.tail.places.push(Place {
            length: terms.len() as u16,
            ..place
        });
        self.tail.vectors.push(vector);
    }

    pub fn cosines(&self, query: &Vector) -> Vec<f32> {
        const CHUNK: usize = 8192;
        let mut cosines = vec![0.0; self.size()];
        let (saved, tail) = cosines.split_at_mut(self.saved_places().len());
        for (vectors, output) in [(self.saved_vectors(), saved), (&self.tail.vectors, tail)] {
            let chunks = vectors.par_chunks(CHUNK).zip(output.par_chunks_mut(CHUNK));
            chunks.for_each(|(vectors, output)| query.cosines(vectors, output));
        }
        cosines
    }

    /// Each term's postings in order, with the term's share of the query by rarity.
    /// Only `counted` passages make a term common, or a score would tell which words other people
    /// have stored.
    fn weighted(&self, terms: &[String], counted: impl Fn(usize) -> bool) -> Vec<(f32, Vec<u32>)> {
        let mut hashes: Vec<_> = terms.iter().map(|term| hash(term)).collect();
        hashes.sort_unstable();
        hashes.dedup();
        let size = self.size() as u32;
        let is_counted = |&posting: &u32| {
            (posting >> COUNT_BITS) < size && counted((posting >> COUNT_BITS) as usize)
        };
        let holders = |term| {
            self.postings(term)
                .into_iter()
                .flatten()
                .copied()
                .filter(is_counted)
                .collect()
        };
        let postings: Vec<Vec<u32>> = hashes.into_iter().map(holders).collect();
        let rarity = |holders: &Vec<u32>| {
            // A term that is nowhere weighs as one that is in one place.
            let holders = holders.len().max(1) as f32;
            (1.0 + (self.size() as f32 - holders + 0.5).max(0.5) / (holders + 0.5)).ln()
        };
        let whole: f32 = postings.iter().map(rarity).sum();
        postings
            .into_iter()
            .map(|holders| (rarity(&holders) / whole, holders))
            .collect()
    }

    /// For each passage, the share of the query that stands in it or within `reach` passages of it.
    pub fn words_nearby(
        &self,
        terms: &[String],
        reach: usize,
        counted: impl Fn(usize) -> bool,
    ) -> Vec<f32> {
        let mut shares = vec![0.0; self.size()];
        for (weight, postings) in self.weighted(terms, counted) {
            let mut covered = 0;
            for passage in postings
                .into_iter()
                .map(|posting| (posting >> COUNT_BITS) as usize)
            {
                let end = (passage + reach + 1).min(shares.len());
                shares
                    .get_mut(covered.max(passage.saturating_sub(reach))..end)
                    .into_iter()
                    .flatten()
                    .for_each(|share| *share += weight);
                covered = end;
            }
        }
        shares
    }

    /// Each passage's BM25, where 1 is every term once in a passage of usual length.
    pub fn words(&self, terms: &[String], counted: impl Fn(usize) -> bool) -> Vec<f32> {
        let mut words = vec![0.0; self.size()];
        let usual_length = self.total_length.max(1) as f32 / self.size() as f32;
        for (weight, postings) in self.weighted(terms, counted) {
            for posting in postings {
                let passage = (posting >> COUNT_BITS) as usize;
                let count = (posting % (1 << COUNT_BITS)) as f32;
                let Some(score) = words.get_mut(passage) else {
                    continue;
                };
                let length = 1.0 - LENGTH_WEIGHT
                    + LENGTH_WEIGHT * f32::from(self.place(passage).length) / usual_length;
                *score += weight * (SATURATION + 1.0) * count / (count + SATURATION * length);
            }
        }
        words
    }

    /// Whether the tail is more than one `part`th of the whole, and so worth rewriting the snapshot
    /// for.
    pub fn tail_exceeds(&self, part: usize) -> bool {
        self.tail.places.len() > (self.size() / part).max(256)
    }

    /// Writes a new snapshot, and returns the corpus that reads from it.
    pub fn saved(&self) -> Result<Self> {
        let mut hashes: Vec<_> = self
            .saved_terms()
            .iter()
            .map(|term| term.hash)
            .chain(self.tail.postings.keys().copied())
            .collect();
        hashes.sort_unstable();
        hashes.dedup();
        let mut terms = Vec::new();
        let mut lists = Vec::<&[u8]>::new();
        let mut start = 0;
        for hash in hashes {
            let postings = self.postings(hash);
            let count = (postings[0].len() + postings[1].len()) as u32;
            terms.push(Term { hash, start, count });
            lists.extend(postings.map(cast_slice));
            start += count;
        }
        let sections: [&[&[u8]]; 5] = [
            &[self.saved.section(0), cast_slice(&self.tail.places)],
            &[self.saved.section(1), cast_slice(&self.tail.vectors)],
            &[cast_slice(&terms)],
            &lists,
            &[&self.total_length.to_ne_bytes()],
        ];
        Snapshot::write(&self.path, self.store, self.stamp, &sections)?;
        Ok(Self::open(self.path.clone(), self.store, self.stamp))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saving_changes_no_score() {
        let folder = tempfile::tempdir().unwrap();
        let texts = proptest::collection::vec("[a-e]( [a-e]){0,5}", 1..8);
        crate::testing::check((texts, 0..8usize), |(texts, saved_after)| {
            let [mut plain, mut saving] =
                ["a", "b"].map(|name| Corpus::open(folder.path().join(name), 1, 0));
            let terms = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
            let vector = |text: &str| Vector::new(&text.bytes().map(f32::from).collect::<Vec<_>>());
            for (number, text) in texts.iter().enumerate() {
                for corpus in [&mut plain, &mut saving] {
                    corpus.push(Passage {
                        place: Place::default(),
                        vector: vector(text),
                        terms: terms(text),
                    });
                    corpus.stamp += 1;
                }
                if number == saved_after {
                    saving = saving.saved().unwrap();
                }
            }
            let [plain, saving] = [plain, saving].map(|corpus| {
                (
                    corpus.cosines(&vector("a b")),
                    corpus.words(&terms("a b"), |_| true),
                )
            });
            assert_eq!(plain, saving);
        });
    }
}
