//! The open store with its index, models, settings and clock, kept in step with each other.

mod clock;
mod embeddings;
mod erasing;
mod lookup;
mod search;
mod space;
mod uses;
mod writer;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::Duration;

use jiff::{Timestamp, ZonedDateTime};
use parking_lot::{Condvar, Mutex, RwLock, RwLockReadGuard};

pub use self::clock::Clock;
pub use self::search::Searchable;
pub use self::writer::Writer;
use crate::access::Team;
use crate::error::{Doing, Error, ErrorKind, Result};
use crate::index::Catalog;
use crate::memory::{Card, Item, ItemId, Projects, Revision, Tombstones, Uid};
use crate::models::Models;
use crate::models::manifest::Manifest;
use crate::settings::{Home, Settings};
use crate::store::{Latest, Store, WritableStore, sweep};

pub struct Engine {
    pub home: Home,
    /// Private, so that everything else has to write through the `Writer`.
    store: WritableStore,
    pub models: Arc<Models>,
    clock: Clock,
    settings: RwLock<Arc<Settings>>,
    space: RwLock<&'static Manifest>,
    team: RwLock<Arc<Team>>,
    catalog: RwLock<Catalog>,
    corpora: search::Corpora,
    embeddings: embeddings::Embeddings,
    uses: uses::Uses,
    /// Loaded when first needed.
    tombstones: Mutex<Option<Arc<Tombstones>>>,
    projects: RwLock<Arc<Projects>>,
    next_id: AtomicU32,
    skipped_ids: AtomicU32,
    latest: Mutex<Latest>,
    writing: Mutex<()>,
    /// Rises whenever there is something new for a console to show.
    news: (Mutex<u64>, Condvar),
    stopping: AtomicBool,
}

impl Engine {
    /// The caller must hold the home's lock.
    pub fn open(home: &Home, models: Arc<Models>, clock: Clock) -> Result<Self> {
        let settings = Settings::load(home)?;
        sweep(&home.data);
        sweep(&home.backups_folder());
        let store = WritableStore::open(&home.store_file())?;
        let latest = store.latest()?;
        Home::create(&home.index_folder())?;
        let mut catalog = Catalog::open(
            home.index_folder().join("catalog"),
            store.identity,
            latest.revision,
        );
        store.replay(catalog.stamp, latest.revision, |revision| {
            catalog.apply(revision);
            Ok(())
        })?;
        let next_id = catalog.next_id().max(store.highest_erased_id()? + 1);
        let engine = Self {
            home: home.clone(),
            team: RwLock::new(Arc::new(store.team()?)),
            projects: RwLock::new(Arc::new(store.projects()?)),
            store,
            models,
            clock,
            space: RwLock::new(settings.search_model),
            settings: RwLock::new(Arc::new(settings)),
            next_id: AtomicU32::new(next_id),
            skipped_ids: AtomicU32::new(0),
            catalog: RwLock::new(catalog),
            corpora: search::Corpora::default(),
            embeddings: embeddings::Embeddings::default(),
            uses: uses::Uses::default(),
            tombstones: Mutex::default(),
            latest: Mutex::new(latest),
            writing: Mutex::new(()),
            news: (Mutex::new(fastrand::u32(..).into()), Condvar::new()),
            stopping: AtomicBool::new(false),
        };
        if latest.operation + latest.message == 0 {
            engine.first_used()?;
            engine.note_search_model()?;
        }
        Ok(engine)
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn projects(&self) -> Arc<Projects> {
        self.projects.read().clone()
    }

    pub fn tombstones(&self) -> Result<Arc<Tombstones>> {
        let mut known = self.tombstones.lock();
        match &*known {
            Some(tombstones) => Ok(tombstones.clone()),
            None => Ok(known.insert(Arc::new(self.store.tombstones()?)).clone()),
        }
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.settings.read().clone()
    }

    pub fn team(&self) -> Arc<Team> {
        self.team.read().clone()
    }

    /// Keeps the old settings if the new ones are wrong.
    pub fn reload_settings(&self) -> Result<()> {
        *self.settings.write() = Arc::new(Settings::load(&self.home)?);
        self.announce();
        Ok(())
    }

    pub fn now(&self) -> ZonedDateTime {
        self.clock
            .now()
            .to_zoned_datetime(self.settings().zone.clone())
    }

    /// When this home first ran, which is where the schedule of a job without runs starts.
    pub fn first_used(&self) -> Result<Timestamp> {
        let now = self.clock.now();
        match self
            .store
            .setting("first used")?
            .and_then(|at| at.parse().ok())
            .filter(|&at| at <= now)
        {
            Some(at) => Ok(at),
            None => self
                .store
                .set_setting("first used", &now.to_string())
                .map(|()| now),
        }
    }

    pub fn latest(&self) -> Latest {
        *self.latest.lock()
    }

    pub fn catalog(&self) -> RwLockReadGuard<'_, Catalog> {
        self.catalog.read_recursive()
    }

    pub fn cards(&self, wanted: impl Fn(&Card) -> bool) -> Vec<Card> {
        self.catalog()
            .cards()
            .filter(|card| wanted(card))
            .copied()
            .collect()
    }

    /// The items behind some cards, as of now.
    pub fn items<'a>(&self, cards: impl IntoIterator<Item = &'a Card>) -> Result<Vec<Item>> {
        let now = self.now();
        Ok(self
            .revisions(cards)?
            .into_iter()
            .map(|revision| revision.item.as_of(&now))
            .collect())
    }

    pub fn revisions<'a>(
        &self,
        cards: impl IntoIterator<Item = &'a Card>,
    ) -> Result<Vec<Revision>> {
        self.store
            .revisions(&cards.into_iter().map(|card| card.keys).collect::<Vec<_>>())
    }

    /// An id that is never handed out again, whether or not it is committed.
    pub fn new_id(&self) -> ItemId {
        ItemId(self.next_id.fetch_add(1, Ordering::Relaxed))
    }

    pub fn new_uid(&self) -> Result<Uid> {
        let random = getrandom::u64()
            .map_err(Error::failed)
            .doing("get random bytes")?;
        Ok(Uid(random >> 1))
    }

    /// The wanted id if it has never been handed out, and else a new one.
    pub fn claim_id(&self, wanted: ItemId) -> ItemId {
        // The catalog has a place for every id up to the highest.
        const MOST_SKIPPED: u32 = 200_000;
        let room = MOST_SKIPPED.saturating_sub(self.skipped_ids.load(Ordering::Relaxed));
        let is_free = |next: u32| {
            (next..=next + room)
                .contains(&wanted.0)
                .then(|| wanted.0 + 1)
        };
        let Ok(next) = self
            .next_id
            .try_update(Ordering::Relaxed, Ordering::Relaxed, is_free)
        else {
            return self.new_id();
        };
        self.skipped_ids
            .fetch_add(wanted.0 - next, Ordering::Relaxed);
        wanted
    }

    /// Whether the id has been handed out, and nothing is stored under it.
    pub fn is_unused(&self, id: ItemId) -> bool {
        (1..self.next_id.load(Ordering::Relaxed)).contains(&id.0)
            && self.catalog().latest(id).is_none()
    }

    pub fn announce(&self) {
        *self.news.0.lock() += 1;
        self.news.1.notify_all();
    }

    /// Waits until the news is no longer `seen`, or for `patience`, and returns it.
    pub fn news(&self, seen: u64, patience: Duration) -> u64 {
        let mut news = self.news.0.lock();
        self.news
            .1
            .wait_while_for(&mut news, |news| *news == seen, patience);
        *news
    }

    /// Makes long work give up at its next step.
    pub fn stop(&self) {
        self.stopping.store(true, Ordering::Relaxed);
        self.announce();
    }

    pub fn keep_going(&self) -> Result<()> {
        if self.stopping.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Stopping, "Dormouse was told to stop")
                .hint("run it again to go on"));
        }
        Ok(())
    }

    /// Writes a verified copy of the store. Writes wait only while it is copied.
    pub fn back_up(&self, path: &Path) -> Result<()> {
        // This forgets those that are gone, whose name the new copy may get.
        self.writer().store().add_unclean_copies(&[])?;
        self.store.back_up(path)
    }

    /// Gives back the memory that DuckDB has cached.
    pub fn shrink(&self) -> Result<()> {
        self.store.shrink()
    }

    /// Saves what is only in memory. None of it is an acknowledged write, so a failure is logged
    /// and no more.
    pub fn tidy(&self) {
        let saved = [
            self.save_uses(),
            self.save_embeddings(),
            self.save_corpora(),
            self.catalog.write().save(),
        ];
        for error in saved.into_iter().filter_map(Result::err) {
            tracing::warn!(%error, "cannot save derived data");
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.tidy();
    }
}
