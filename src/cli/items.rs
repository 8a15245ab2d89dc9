//! The commands that save, find and change items, and the log of those changes.

use jiff::civil::Date;

use super::args::New;
use super::{Cli, render};
use crate::client::export;
use crate::error::{Error, Result};
use crate::memory::{Edit, Filter, ItemId, Layer, Status, day_of};
use crate::recall::BriefingFor;
use crate::service::{
    Amend, Apply, Browse, Changes, Context, History, Journal, Learnings, List, Log, Purge, Purged, Recall, Remember,
    Show, Undo, Verb,
};
use crate::text::display::counted;

impl Cli {
    pub fn remember(&self, New { text, details, scope, agent, project, pin }: New, layer: Layer) -> Result<()> {
        let item = self.client.call(Remember {
            text: text.join(" "),
            layer,
            details: details.into(),
            scope,
            agent,
            project,
            pin,
            asked: true,
        })?;
        self.out.show(&item, || render::saved(&item, &self.zone))
    }

    pub fn list(&self, filter: Filter) -> Result<()> {
        let items = self.client.call(List { filter, limit: None })?.items;
        let nothing = "Nothing is listed. `dormouse list --all` includes candidates and the archive.";
        self.out.show(&items, || render::or_else(render::items(&items, &self.zone), nothing))
    }

    pub fn recall(&self, query: String, mut filter: Filter, limit: usize, archived: bool) -> Result<()> {
        if archived {
            filter
                .statuses
                .extend(filter.statuses.is_empty().then_some(Status::Active).into_iter().chain([Status::Archived]));
        }
        filter.or_everywhere = true;
        let hits = self.client.call(Recall { query, filter, limit })?;
        let nothing = "Nothing relevant is remembered. `--history` searches past conversations.";
        self.out.show(&hits, || render::or_else(render::hits(&hits, &self.zone), nothing))
    }

    pub fn history(&self, query: String, limit: usize) -> Result<()> {
        let quotes = self.client.call(History { query, limit })?;
        self.out.show(&quotes, || render::or_else(render::quotes(&quotes, &self.zone), "No message is relevant."))
    }

    pub fn context(
        &self,
        query: &[String],
        budget: usize,
        conversation: Option<String>,
        project: Option<String>,
    ) -> Result<()> {
        let wish = BriefingFor { query: Some(query.join(" ")), budget, conversation, project, only_relevant: false };
        let briefing = self.client.call(Context { wish })?;
        self.out.show(&briefing, || briefing.text.clone())
    }

    pub fn show(&self, item: &str) -> Result<()> {
        let detail = self.client.call(Show { id: ItemId::typed(item)? })?;
        self.out.show(&detail, || render::detail(&detail, &self.zone))
    }

    pub fn edit(&self, item: &str, edit: Edit, if_version: Option<u32>) -> Result<()> {
        let item = self.client.call(Amend { id: ItemId::typed(item)?, edit, if_version, asked: true })?;
        self.out.show(&item, || format!("Now at version {}:\n{}", item.version, render::items([&item], &self.zone)))
    }

    pub fn apply(&self, verb: Verb, ids: Vec<ItemId>) -> Result<()> {
        let items = self.client.call(Apply { verb, ids, asked: true })?;
        self.out.show(&items, || render::done(verb.words().1, &items, &self.zone))?;
        // What is to be forgotten must not wait for the night to leave the agents' files.
        if verb == Verb::Forget { export::refresh(&self.client) } else { Ok(()) }
    }

    pub fn forget_about(&self, topic: String, yes: bool) -> Result<()> {
        const CLEAR_MATCH: u8 = 40;
        let filter = Filter { statuses: Status::REMEMBERED.to_vec(), ..Filter::default() };
        let mut hits = self.client.call(Browse { query: topic, filter, limit: u32::MAX as usize })?;
        // A digest sheds the words of its forgotten originals by itself.
        hits.retain(|hit| hit.percent >= CLEAR_MATCH && hit.item.folds.is_empty());
        if hits.is_empty() {
            return self.out.show(&hits, || "Nothing matches.\n".into());
        }
        let matches = || render::hits(&hits, &self.zone);
        if !yes && !self.out.is_interactive() {
            self.out.show(&hits, matches)?;
            return Err(Error::failed("nothing has been forgotten yet").hint("add --yes to forget these"));
        }
        if !yes && !self.out.confirm(&format!("{}Forget {}?", matches(), counted(hits.len(), "item")))? {
            return Ok(());
        }
        self.apply(Verb::Forget, hits.iter().map(|hit| hit.item.id).collect())
    }

    pub fn purge(&self, ids: Vec<ItemId>, yes: bool) -> Result<()> {
        let amount = |Purged { purged, messages, .. }: &Purged| {
            format!("{} and {}", counted(purged.len(), "item"), counted(*messages, "message"))
        };
        if !yes {
            let amount = amount(&self.client.call(Purge { ids: ids.clone(), dry_run: true })?);
            if !self.out.is_interactive() {
                return Err(Error::usage(format!("that would erase {amount}, which cannot be undone"))
                    .hint("add --yes to go ahead"));
            }
            let items: Vec<_> = ids.iter().filter_map(|&id| Some(self.client.call(Show { id }).ok()?.item)).collect();
            if !self.out.confirm(&format!("{}Erase {amount} for good?", render::items(&items, &self.zone)))? {
                return Ok(());
            }
        }
        let purged = self.client.call(Purge { ids, dry_run: false })?;
        let refreshed = export::refresh(&self.client);
        let each = |id| serde_json::json!({ "id": id, "status": "purged", "remains": purged.remains });
        self.out.show(&Vec::from_iter(purged.purged.iter().map(each)), || {
            let remains = purged.remains.iter().map(|remark| format!("But {remark}\n"));
            format!("Erased {}.\n", amount(&purged)) + &remains.collect::<String>()
        })?;
        refreshed
    }

    pub fn journal(&self, day: Option<&str>) -> Result<()> {
        let today = day_of(self.client.call(crate::service::Check {})?.now, &self.zone);
        let read = |day: &str| match day.to_lowercase().as_str() {
            "today" => Ok(today),
            "yesterday" => Ok(today.yesterday()?),
            other => other.parse::<Date>().map_err(|_| {
                Error::usage(format!("cannot read `{day}` as a day")).hint(format!("write it as {today}"))
            }),
        };
        let last = day.map(read).transpose()?;
        let mut days = self.client.call(Journal { last, days: if last.is_some() { 1 } else { 7 } })?;
        days.retain(|found| last.is_none_or(|wanted| wanted == found.day));
        self.out.show(&days, || {
            render::or_else(render::journal(&days, &self.zone), "There are no notes. `dormouse note TEXT` adds one.")
        })
    }

    pub fn learnings(&self) -> Result<()> {
        let learnings = self.client.call(Learnings { limit: None })?;
        self.out.show(&learnings, || {
            render::or_else(render::learnings(&learnings, &self.zone), "Nothing has been corrected yet.")
        })
    }

    pub fn log(&self, operation: Option<u64>, limit: usize) -> Result<()> {
        if let Some(operation) = operation {
            let changes = self.client.call(Changes { operation })?;
            return self.out.show(&changes, || render::changes(&changes, usize::MAX));
        }
        let operations = self.client.call(Log { limit })?;
        self.out.show(&operations, || {
            render::or_else(render::log(&operations, &self.zone), "Nothing has been changed yet.")
        })
    }

    pub fn undo(&self, operation: Option<u64>) -> Result<()> {
        let undone = self.client.call(Undo { operation })?;
        self.out.show(&undone, || {
            let (undid, changes) = (&undone.undid, render::changes(&undone.changes, render::MOST_CHANGES));
            format!(
                "Undid operation {} ({} {}).\n{changes}`dormouse undo {}` redoes it.\n",
                undid.id, undid.action, undid.reason, undone.operation
            )
        })
    }
}
