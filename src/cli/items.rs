//! The commands that save, find and change items, and the log of those changes.

use super::args::New;
use super::{Cli, render};
use crate::error::Result;
use crate::files::repository;
use crate::memory::{Edit, Filter, ItemId, Layer, Status};
use crate::plan::Verb;
use crate::recall::BriefingFor;
use crate::service::{
    Amend, Apply, Changes, Context, History, Journal, Learnings, List, Log, Recall, Remember, Show,
    Undo,
};

impl Cli {
    pub fn remember(
        &self,
        New {
            text,
            details,
            scope,
            agent,
            project,
            pin,
        }: New,
        layer: Layer,
    ) -> Result<()> {
        let item = self.client.call(Remember {
            text: text.join(" "),
            layer,
            details: details.into(),
            scope,
            agent,
            project: project.map(repository::typed),
            pin,
            asked: true,
        })?;
        self.out.show(&item, || render::saved(&item, &self.zone))
    }

    pub fn list(&self, filter: Filter) -> Result<()> {
        let items = self
            .client
            .call(List {
                filter,
                limit: None,
            })?
            .items;
        let nothing =
            "Nothing is listed. `dormouse list --all` includes candidates and the archive.";
        self.out.show(&items, || {
            render::or_else(render::items(&items, &self.zone), nothing)
        })
    }

    pub fn recall(
        &self,
        query: String,
        mut filter: Filter,
        limit: usize,
        archived: bool,
    ) -> Result<()> {
        if archived {
            if filter.statuses.is_empty() {
                filter.statuses.push(Status::Active);
            }
            filter.statuses.push(Status::Archived);
        }
        filter.or_everywhere = true;
        let hits = self.client.call(Recall {
            query,
            filter,
            limit,
        })?;
        let nothing = "Nothing relevant is remembered. `--history` searches past conversations.";
        self.out.show(&hits, || {
            render::or_else(render::hits(&hits, &self.zone), nothing)
        })
    }

    pub fn history(&self, query: String, limit: usize) -> Result<()> {
        let quotes = self.client.call(History { query, limit })?;
        self.out.show(&quotes, || {
            render::or_else(
                render::quotes(&quotes, &self.zone),
                "No message is relevant.",
            )
        })
    }

    pub fn context(
        &self,
        query: &[String],
        budget: usize,
        conversation: Option<String>,
        project: Option<String>,
    ) -> Result<()> {
        let project = project.map(repository::typed);
        let wish = BriefingFor {
            query: Some(query.join(" ")),
            budget,
            conversation,
            project,
            only_relevant: false,
        };
        let briefing = self.client.call(Context { wish })?;
        self.out.show(&briefing, || briefing.text.clone())
    }

    pub fn show(&self, item: &str) -> Result<()> {
        let detail = self.client.call(Show {
            id: ItemId::typed(item)?,
        })?;
        self.out
            .show(&detail, || render::detail(&detail, &self.zone))
    }

    pub fn edit(
        &self,
        item: &str,
        edit: Edit,
        project: Option<String>,
        if_version: Option<u32>,
    ) -> Result<()> {
        let project = project.map(repository::typed);
        let item = self.client.call(Amend {
            id: ItemId::typed(item)?,
            edit,
            project,
            if_version,
            asked: true,
        })?;
        self.out.show(&item, || {
            format!(
                "Now at version {}:\n{}",
                item.version,
                render::items([&item], &self.zone)
            )
        })
    }

    pub fn apply(&self, verb: Verb, ids: Vec<ItemId>) -> Result<()> {
        let items = self.client.call(Apply {
            verb,
            ids,
            asked: true,
        })?;
        self.out.show(&items, || {
            render::done(verb.effect().name(), &items, &self.zone)
        })
    }

    pub fn journal(&self, day: Option<String>) -> Result<()> {
        let days = self.client.call(Journal { day, days: 7 })?;
        self.out.show(&days, || {
            render::or_else(
                render::journal(&days, &self.zone),
                "There are no notes. `dormouse note TEXT` adds one.",
            )
        })
    }

    pub fn learnings(&self) -> Result<()> {
        let learnings = self.client.call(Learnings { limit: None })?;
        self.out.show(&learnings, || {
            render::or_else(
                render::learnings(&learnings, &self.zone),
                "Nothing has been corrected yet.",
            )
        })
    }

    pub fn log(&self, operation: Option<u64>, limit: usize) -> Result<()> {
        if let Some(operation) = operation {
            let changes = self.client.call(Changes { operation })?;
            return self
                .out
                .show(&changes, || render::changes(&changes, usize::MAX));
        }
        let operations = self.client.call(Log { limit })?;
        self.out.show(&operations, || {
            render::or_else(
                render::log(&operations, &self.zone),
                "Nothing has been changed yet.",
            )
        })
    }

    pub fn undo(&self, operation: Option<u64>) -> Result<()> {
        let undone = self.client.call(Undo { operation })?;
        self.out.show(&undone, || {
            let undid = &undone.undid;
            let changes = render::changes(&undone.changes, render::MOST_CHANGES);
            format!(
                "Undid operation {} ({} {}).\n{changes}`dormouse undo {}` redoes it.\n",
                undid.id, undid.action, undid.reason, undone.operation
            )
        })
    }
}
