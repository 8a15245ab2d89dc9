//! Asks the service for the present tab's rows and the selected row's details.

use super::app::{App, Preview, ROWS_A_LOAD};
use super::backend::Lane;
use super::tabs::{Loaded, Tab, Wanted};
use crate::client::Client;
use crate::error::Result;
use crate::service::{Changes, Check, Show, Shown};

impl App {
    /// Loads the present tab and the header again.
    pub fn reload(&mut self) {
        self.previewed = None;
        self.load(false);
        self.backend.ask(
            Lane::Health,
            |client| client.call(Check {}).ok(),
            |app, health| app.health = health,
        );
    }

    /// Loads the Memories tab for a new query or filter, from its top.
    pub fn search(&mut self) {
        self.limits[Tab::Memories as usize] = ROWS_A_LOAD;
        self.load(true);
    }

    pub fn load(&mut self, from_top: bool) {
        self.generation += 1;
        let tab = self.tab;
        let generation = self.generation;
        let limit = self.limits[self.tab as usize];
        if from_top {
            self.rows_mut().is_stale = true;
        }
        // An answer from before a write would bring back the rows that the write took away.
        let is_current = move |app: &App| app.generation == generation && app.writes_under_way == 0;
        let wanted = Wanted {
            limit,
            query: self.query(),
            filter: self.filters.0.clone(),
            offered: self.offered.len(),
        };
        let work = move |client: &Client| (tab.page().load)(client, wanted);
        self.backend.ask(Lane::Rows, work, move |app, loaded| {
            // While someone types fast, the answer to a moment ago is better than none.
            if is_current(app) || (from_top && app.lists[tab as usize].is_stale) {
                let is_final = is_current(app);
                app.show(tab, loaded);
                app.lists[tab as usize].is_stale = !is_final;
            }
        });
    }

    fn show(&mut self, tab: Tab, loaded: Result<Loaded>) {
        let (rows, total) = match loaded {
            Ok(Loaded::Rows(rows, total)) => (rows, total),
            Ok(Loaded::Queue(queue)) => {
                let total = queue.total;
                (self.offer(queue), total)
            }
            Err(error) => return self.complain(&error),
        };
        let list = &mut self.lists[tab as usize];
        if std::mem::take(&mut list.is_stale) {
            list.all = Vec::new();
            list.cursor = 0;
            list.top = 0;
        }
        list.replace(rows);
        list.total = total;
        let wanted = self.wanted.take();
        if let Some(place) = list
            .all
            .iter()
            .position(|row| wanted.is_some() && row.item().map(|item| item.id) == wanted)
        {
            list.select(place);
        }
    }

    /// Loads further rows when the selection comes near the end of those there are.
    pub fn load_ahead(&mut self) {
        let rows = self.rows();
        let limit = self.limits[self.tab as usize];
        if self.tab != Tab::Review
            && rows.total > rows.all.len()
            && rows.cursor + 20 > rows.all.len()
        {
            let loaded = rows.all.len();
            self.limits[self.tab as usize] = if self.tab == Tab::Journal {
                limit + ROWS_A_LOAD
            } else {
                2 * loaded
            };
            self.load(false);
        }
    }

    pub fn load_preview(&mut self) {
        let Some(row) = self.rows().selected() else {
            return;
        };
        let key = Some(format!("{:?} {}", self.tab, row.key));
        if self.previewed == key {
            return;
        }
        let keep = |app: &mut App, preview: Result<Preview>| app.preview = preview.ok();
        match (row.item(), row.operation()) {
            (Some(item), _) => {
                let id = item.id;
                let is_offered = self.tab == Tab::Review;
                let work = move |client: &Client| {
                    client
                        .call(Show { id })
                        .map(|detail| Preview::Item(Box::new(detail)))
                };
                self.backend.ask(Lane::Preview, work, keep);
                if is_offered {
                    self.backend.ask(
                        Lane::Writes,
                        move |client| client.call(Shown { ids: vec![id] }),
                        |_, _| (),
                    );
                }
            }
            (_, Some(operation)) => {
                let work = move |client: &Client| {
                    Ok(Preview::Changes(
                        operation,
                        client.call(Changes { operation })?,
                    ))
                };
                self.backend.ask(Lane::Preview, work, keep);
            }
            _ => {}
        }
        self.previewed = key;
    }
}
