//! The threads that talk to the service. Each answers with an update to the console's state.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use super::app::App;
use crate::client::{Client, News};

pub type Update = Box<dyn FnOnce(&mut App) + Send>;
type Work = Box<dyn FnOnce(&Client) -> Update + Send>;

pub enum Event {
    Input(Vec<crossterm::event::Event>),
    Update(Update),
}

impl Event {
    pub fn update(update: impl FnOnce(&mut App) + Send + 'static) -> Self {
        Self::Update(Box::new(update))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// Every piece of work is done, in order.
    Writes,
    Jobs,
    /// Only the newest piece is done.
    Rows,
    Preview,
    Health,
}

pub struct Backend {
    client: Arc<Client>,
    lanes: Vec<(Sender<Work>, JoinHandle<()>)>,
    pub events: Sender<Event>,
}

impl Backend {
    pub fn start(client: Client, events: Sender<Event>) -> Self {
        let client = Arc::new(client);
        let lane = |lane: Lane| {
            let client = client.clone();
            let events = events.clone();
            let (sender, queue) = mpsc::channel::<Work>();
            let worker = std::thread::spawn(move || {
                while let Ok(first) = queue.recv() {
                    let work = if matches!(lane, Lane::Writes | Lane::Jobs) {
                        first
                    } else {
                        queue.try_iter().last().unwrap_or(first)
                    };
                    let _ = events.send(Event::Update(work(&client)));
                }
            });
            (sender, worker)
        };
        let lanes = [
            Lane::Writes,
            Lane::Jobs,
            Lane::Rows,
            Lane::Preview,
            Lane::Health,
        ]
        .map(lane)
        .into();

        let watcher = client.clone();
        let news = events.clone();
        std::thread::spawn(move || {
            let mut seen = News::None;
            loop {
                let latest = watcher.watch(&seen);
                if latest != seen && news.send(Event::update(App::reload)).is_err() {
                    return;
                }
                seen = latest;
                // A busy daemon has news all the time.
                std::thread::sleep(Duration::from_millis(150));
            }
        });
        Self {
            client,
            lanes,
            events,
        }
    }

    /// Does `work` on the lane's thread, and then hands its result to `then` on the console's.
    pub fn ask<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce(&Client) -> T + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        let _ = self.lanes[lane as usize].0.send(Box::new(|client| {
            let result = work(client);
            Box::new(|app| then(app, result))
        }));
    }

    /// Waits for the writes that were asked for, and closes the store.
    pub fn finish(mut self) {
        let (queue, worker) = self.lanes.swap_remove(Lane::Writes as usize);
        drop(queue);
        let _ = worker.join();
        self.client.close();
    }
}
