//! Keeps the two corpora, items and messages, caught up with the store.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Instant;

use parking_lot::{Mutex, RwLock, RwLockReadGuard};

use super::Engine;
use crate::error::Result;
use crate::index::{Corpus, Passage, Place};
use crate::memory::{Message, Name, Wording};
use crate::models::manifest::Manifest;
use crate::store::StoredWording;
use crate::text::passages::passages;
use crate::text::words::{says_when, terms};

/// Documents indexed at a time.
const PAGE: u64 = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Searchable {
    Items,
    Messages,
}

impl Searchable {
    pub const ALL: [Self; 2] = [Self::Items, Self::Messages];
}

#[derive(Default)]
pub struct Corpora {
    /// For each model, so that two spaces never mix.
    slots: [[Slot; 2]; Manifest::COUNT],
    /// The wordings of the last commit, with the key before them, which saves reading them back.
    just_written: Mutex<(u64, Vec<StoredWording>)>,
}

impl Corpora {
    pub fn note_written(&self, after: u64, wordings: Vec<StoredWording>) {
        *self.just_written.lock() = (after, wordings);
    }
}

#[derive(Default)]
struct Slot {
    corpus: OnceLock<RwLock<Corpus>>,
    /// Held while the corpus is extended or saved, which searches need not wait for.
    maintenance: Mutex<()>,
}

/// A passage before it has a vector.
struct Unembedded {
    place: Place,
    text: String,
    /// Further words that find it.
    labels: String,
}

fn of_wording(StoredWording { key, item, wording }: StoredWording) -> Vec<Unembedded> {
    let Wording {
        title, text, tags, ..
    } = wording;
    let place = Place {
        document: key,
        item: item.0,
        ..Place::default()
    };
    let passage = |text: &str| Unembedded {
        place,
        text: text.into(),
        labels: tags.join(" "),
    };
    passages(&text)
        .into_iter()
        .chain(title.as_deref())
        .map(passage)
        .collect()
}

fn of_message(said: Message) -> Vec<Unembedded> {
    let place = Place {
        document: said.key,
        person: Name::of(&said.person),
        conversation: Name::of(&said.conversation),
        speaker: Name::of(said.voice().split_whitespace().next().unwrap_or_default()),
        at: said.at.as_second(),
        ..Place::default()
    };
    let passage = |text: &str| {
        let place = Place {
            asks: text.contains('?').into(),
            is_dated: says_when(text).into(),
            ..place
        };
        Unembedded {
            place,
            text: text.into(),
            labels: String::new(),
        }
    };
    passages(&said.text).into_iter().map(passage).collect()
}

impl Engine {
    /// The corpus, with everything that has been committed.
    pub fn corpus(&self, which: Searchable) -> Result<RwLockReadGuard<'_, Corpus>> {
        let model = self.search_model();
        self.catch_up(model, which, None)?;
        Ok(self.corpora.slots[model.number()][which as usize]
            .corpus
            .wait()
            .read())
    }

    /// Returns false if the deadline came first.
    pub(super) fn catch_up(
        &self,
        model: &'static Manifest,
        which: Searchable,
        deadline: Option<Instant>,
    ) -> Result<bool> {
        // An erasure can lower it.
        let latest = || match which {
            Searchable::Items => self.latest().wording,
            Searchable::Messages => self.latest().message,
        };
        let wanted = latest();
        let slot = &self.corpora.slots[model.number()][which as usize];
        let corpus = slot.corpus.get().unwrap_or_else(|| {
            let _turn = slot.maintenance.lock();
            slot.corpus.get_or_init(|| {
                RwLock::new(Corpus::open(
                    self.corpus_file(model, which),
                    self.store.identity,
                    latest(),
                ))
            })
        });
        while corpus.read().stamp < wanted.min(latest()) {
            self.keep_going()?;
            if deadline.is_some_and(|deadline| deadline < Instant::now()) {
                return Ok(false);
            }
            let _turn = slot.maintenance.lock();
            let after = corpus.read().stamp;
            let last = latest().clamp(after, after + PAGE);
            let found: Vec<_> = match which {
                Searchable::Items => self
                    .wordings_between(after, last)?
                    .into_iter()
                    .flat_map(of_wording)
                    .collect(),
                Searchable::Messages => self
                    .store
                    .messages_between(after, last)?
                    .into_iter()
                    .flat_map(of_message)
                    .collect(),
            };
            let vectors = self.embed(
                model,
                &found
                    .iter()
                    .map(|passage| passage.text.as_str())
                    .collect::<Vec<_>>(),
            )?;
            let passage = |(
                Unembedded {
                    place,
                    text,
                    labels,
                },
                vector,
            )| Passage {
                place,
                vector,
                terms: [terms(&text), terms(&labels)].concat(),
            };
            let passages: Vec<_> = found.into_iter().zip(vectors).map(passage).collect();
            let mut growing = corpus.write();
            passages
                .into_iter()
                .for_each(|passage| growing.push(passage));
            growing.stamp = last;
            drop(growing);
            // Seldom while it grows, so that the copying stays in proportion to the whole.
            if corpus.read().size() > 50_000 {
                save(corpus, 4)?;
            }
        }
        Ok(true)
    }

    fn corpus_file(&self, model: &Manifest, which: Searchable) -> PathBuf {
        self.home.index_folder().join(format!(
            "{}-{}",
            ["items", "messages"][which as usize],
            model.name
        ))
    }

    /// Empties these corpora for every model. Nothing is indexed until what is returned is dropped.
    pub(super) fn drop_corpora(&self, stale: &[Searchable]) -> Result<impl Sized> {
        let paused: Vec<_> = self
            .corpora
            .slots
            .as_flattened()
            .iter()
            .map(|slot| slot.maintenance.lock())
            .collect();
        *self.corpora.just_written.lock() = Default::default();
        for (model, &which) in
            Manifest::searching().flat_map(|model| stale.iter().map(move |which| (model, which)))
        {
            let path = self.corpus_file(model, which);
            Corpus::delete(&path)?;
            if let Some(corpus) = self.corpora.slots[model.number()][which as usize]
                .corpus
                .get()
            {
                *corpus.write() = Corpus::open(path, self.store.identity, 0);
            }
        }
        Ok(paused)
    }

    fn wordings_between(&self, after: u64, last: u64) -> Result<Vec<StoredWording>> {
        let (before, written) = std::mem::take(&mut *self.corpora.just_written.lock());
        let is_all = before == after && written.last().is_some_and(|wording| wording.key == last);
        if is_all {
            Ok(written)
        } else {
            self.store.wordings_between(after, last)
        }
    }

    pub(super) fn save_corpora(&self) -> Result<()> {
        for slot in self.corpora.slots.as_flattened() {
            if let (Some(corpus), Some(_turn)) = (slot.corpus.get(), slot.maintenance.try_lock()) {
                save(corpus, 128)?;
            }
        }
        Ok(())
    }
}

fn save(corpus: &RwLock<Corpus>, part: usize) -> Result<()> {
    if corpus.read().tail_exceeds(part) {
        let saved = corpus.read().saved()?;
        *corpus.write() = saved;
    }
    Ok(())
}
