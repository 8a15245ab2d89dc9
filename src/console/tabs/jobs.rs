//! The jobs, and those of their runs that changed something or failed.

use std::cmp::Reverse;

use super::{Loaded, Page, Wanted};
use crate::client::Client;
use crate::console::rows::{Content, Row};
use crate::error::Result;
use crate::service::Jobs;

pub const PAGE: Page = Page {
    load,
    title: |_| None,
    advice: |_| "There are no jobs.".into(),
};

fn load(client: &Client, _: Wanted) -> Result<Loaded> {
    let jobs = client.call(Jobs {})?;
    let mut runs: Vec<_> = jobs
        .iter()
        .flat_map(|job| job.runs.clone())
        .filter(|run| run.changed > 0 || run.error.is_some())
        .collect();
    runs.sort_by_key(|run| Reverse(run.id));
    let mut rows: Vec<_> = jobs
        .into_iter()
        .map(|job| Row {
            key: job.name.clone(),
            content: Content::Job(job),
        })
        .collect();
    if !runs.is_empty() {
        rows.push(Row::heading("Runs that changed something or failed"));
    }
    rows.extend(runs.into_iter().map(|run| Row {
        key: format!("run {}", run.id),
        content: Content::Run(run),
    }));
    Ok(Loaded::Rows(rows, 0))
}
