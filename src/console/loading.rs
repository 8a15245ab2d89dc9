//! Asks the service for what each tab shows.

use std::collections::HashMap;

use super::app::{App, PAGE, Preview, Tab};
use super::backend::Lane;
use super::rows::{Content, Row};
use crate::client::Client;
use crate::error::Result;
use crate::memory::{Filter, Item, Kind, Status};
use crate::recall::Queue;
use crate::service::{Browse, Changes, Check, Ending, Jobs, Journal, List, Log, Show, Shown, Waiting};

const ENDS_SOON_DAYS: u32 = 14;
const SEARCH_HITS: usize = 50;

/// Rows, and how many there would be without a limit.
type Loaded = Result<(Vec<Row>, usize)>;

fn memories(client: &Client, query: String, filter: Filter, limit: usize) -> Loaded {
    if query.is_empty() {
        let listing = client.call(List { filter, limit: Some(limit) })?;
        return Ok((listing.items.into_iter().map(|item| Row::of_item(item, "", None)).collect(), listing.total));
    }
    let hits = client.call(Browse { query, filter, limit: SEARCH_HITS })?;
    let total = hits.len();
    Ok((hits.into_iter().map(|hit| Row::of_item(hit.item, "", Some(hit.percent))).collect(), total))
}

fn journal(client: &Client, limit: usize) -> Loaded {
    let mut rows = Vec::new();
    let mut section = |heading: String, items: Vec<Item>| {
        rows.extend((!items.is_empty()).then(|| Row::heading(&heading)));
        rows.extend(items.into_iter().map(|item| Row::of_item(item, &heading, None)));
    };
    section("Ending soon".into(), client.call(Ending { within_days: ENDS_SOON_DAYS, limit: 20 })?);
    let corrections = Filter { statuses: vec![Status::Active], kind: Some(Kind::Correction), ..Filter::default() };
    section("Latest learnings".into(), client.call(List { filter: corrections, limit: Some(5) })?.items);
    let wanted = 7 * limit / PAGE;
    let days = client.call(Journal { last: None, days: wanted })?;
    let has_more = days.len() == wanted;
    days.into_iter().for_each(|day| section(day.day.strftime("%A %Y-%m-%d").to_string(), day.notes));
    let total = rows.len() + usize::from(has_more);
    Ok((rows, total))
}

fn jobs(client: &Client) -> Loaded {
    let jobs = client.call(Jobs {})?;
    let mut runs: Vec<_> =
        jobs.iter().flat_map(|job| job.runs.clone()).filter(|run| run.changed > 0 || run.error.is_some()).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.id));
    let mut rows: Vec<_> =
        jobs.into_iter().map(|job| Row { key: job.name.clone(), content: Content::Job(job) }).collect();
    rows.extend((!runs.is_empty()).then(|| Row::heading("Runs that changed something or failed")));
    rows.extend(runs.into_iter().map(|run| Row { key: format!("run {}", run.id), content: Content::Run(run) }));
    Ok((rows, 0))
}

fn log(client: &Client, limit: usize) -> Loaded {
    let operations = client.call(Log { limit })?;
    let total = operations.len() + usize::from(operations.len() == limit);
    Ok((
        operations.into_iter().map(|one| Row { key: one.id.to_string(), content: Content::Operation(one) }).collect(),
        total,
    ))
}

impl App {
    /// Loads the present tab and the header again.
    pub fn reload(&mut self) {
        self.previewed = None;
        self.load(false);
        self.backend.ask(Lane::Health, |client| client.call(Check {}).ok(), |app, health| app.health = health);
    }

    /// Loads the Memories tab for a new query or filter, from its top.
    pub fn search(&mut self) {
        self.limits[Tab::Memories as usize] = PAGE;
        self.load(true);
    }

    pub fn load(&mut self, from_top: bool) {
        self.generation += 1;
        let (tab, generation, limit) = (self.tab, self.generation, self.limits[self.tab as usize]);
        if from_top {
            self.rows_mut().is_stale = true;
        }
        // An answer from before a write would bring back the rows that the write took away.
        let is_current = move |app: &App| app.generation == generation && app.writes_under_way == 0;
        let (query, filter, offered) = (self.query(), self.filters.0.clone(), self.offered.len());
        if tab == Tab::Review {
            let waiting = Waiting { limit: Some(offered + limit) };
            return self.backend.ask(
                Lane::Rows,
                |client| client.call(waiting),
                move |app, queue| {
                    if is_current(app) {
                        let loaded = queue.map(|queue| app.offer(queue));
                        app.show(tab, loaded);
                    }
                },
            );
        }
        let work = move |client: &Client| match tab {
            Tab::Journal => journal(client, limit),
            Tab::Jobs => jobs(client),
            Tab::Log => log(client, limit),
            _ => memories(client, query, filter, limit),
        };
        self.backend.ask(Lane::Rows, work, move |app, loaded| {
            // While someone types fast, the answer to a moment ago is better than none.
            if is_current(app) || (from_top && app.lists[tab as usize].is_stale) {
                let is_final = is_current(app);
                app.show(tab, loaded);
                app.lists[tab as usize].is_stale = !is_final;
            }
        });
    }

    /// The candidates already offered keep their places, and new ones fill what is left of the day's share.
    fn offer(&mut self, queue: Queue) -> (Vec<Row>, usize) {
        let new: Vec<_> = queue.items.iter().map(|item| item.id).filter(|id| !self.offered.contains(id)).collect();
        let room = (queue.batch * self.shares).saturating_sub(self.offered.len());
        self.offered.extend(new.into_iter().take(room));
        let mut items: HashMap<_, _> = queue.items.into_iter().map(|item| (item.id, item)).collect();
        (self.offered.iter().filter_map(|id| Some(Row::of_item(items.remove(id)?, "", None))).collect(), queue.total)
    }

    fn show(&mut self, tab: Tab, loaded: Loaded) {
        let (rows, total) = match loaded {
            Ok(loaded) => loaded,
            Err(error) => return self.complain(&error),
        };
        let list = &mut self.lists[tab as usize];
        if std::mem::take(&mut list.is_stale) {
            (list.all, list.cursor, list.top) = (Vec::new(), 0, 0);
        }
        list.replace(rows);
        list.total = total;
        let wanted = self.wanted.take();
        if let Some(place) =
            list.all.iter().position(|row| wanted.is_some() && row.item().map(|item| item.id) == wanted)
        {
            list.select(place);
        }
    }

    /// Loads further rows when the selection comes near the end of those there are.
    pub fn load_ahead(&mut self) {
        let (rows, limit) = (self.rows(), self.limits[self.tab as usize]);
        if self.tab != Tab::Review && rows.total > rows.all.len() && rows.cursor + 20 > rows.all.len() {
            let loaded = rows.all.len();
            self.limits[self.tab as usize] = if self.tab == Tab::Journal { limit + PAGE } else { 2 * loaded };
            self.load(false);
        }
    }

    pub fn load_preview(&mut self) {
        let Some(row) = self.rows().selected() else { return };
        let key = Some(format!("{:?} {}", self.tab, row.key));
        if self.previewed == key {
            return;
        }
        let keep = |app: &mut App, preview: Result<Preview>| app.preview = preview.ok();
        match (row.item(), row.operation()) {
            (Some(item), _) => {
                let (id, is_offered) = (item.id, self.tab == Tab::Review);
                let work =
                    move |client: &Client| client.call(Show { id }).map(|detail| Preview::Item(Box::new(detail)));
                self.backend.ask(Lane::Preview, work, keep);
                if is_offered {
                    self.backend.ask(Lane::Writes, move |client| client.call(Shown { ids: vec![id] }), |_, _| ());
                }
            }
            (_, Some(operation)) => {
                let work = move |client: &Client| Ok(Preview::Changes(operation, client.call(Changes { operation })?));
                self.backend.ask(Lane::Preview, work, keep);
            }
            _ => {}
        }
        self.previewed = key;
    }
}
