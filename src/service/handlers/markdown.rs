//! Takes in a Markdown file. After the first time, what has changed in it becomes proposals.

use std::collections::{HashMap, HashSet};

use super::{Serve, Session};
use crate::error::Result;
use crate::index::Vector;
use crate::jobs::Batches;
use crate::memory::{
    Action, Card, Effect, Entry, Evidence, ItemId, Kind, Layer, NewItem, Origin, Scope, Source,
    Speaker, Status, checked_text, nearest_valid_time,
};
use crate::plan::{Admission, Draft};
use crate::service::{Import, Imported};
use crate::text::phrasing::is_status_line;
use crate::text::privacy::without_private_spans;
use crate::text::words::{hash, normalized, short_fingerprint};
use crate::text::{dates, secrets};

const ENTRIES_A_BATCH: usize = 256;
/// A new line this like one that has gone from the same file is an edit of it.
const EDITED_ABOVE: f32 = 0.6;

/// Stands among a file's lines once it has been read empty, so that it is never new again.
const READ_BEFORE: u64 = 0;

impl Import {
    fn item(&self, session: &Session, entry: &Entry) -> Result<NewItem> {
        let now = session.engine.now();
        let mut said = now.clone();
        if let Some(day) = entry.day.filter(|&day| day != now.date()) {
            said = day
                .at(12, 0, 0, 0)
                .to_zoned_datetime(now.time_zone().clone())?;
        }
        let is_note = entry.day.is_some() && !self.curated;
        let (layer, kind) = if is_note {
            (Layer::Note, Kind::Event)
        } else {
            (Layer::LongTerm, Kind::Fact)
        };
        let text = checked_text(&without_private_spans(&entry.text))?;
        let origin = Origin::Line {
            file: self.file.clone(),
            line: entry.line,
        };
        let source = Source {
            origin,
            at: nearest_valid_time(said.timestamp()),
        };
        let evidence = Evidence {
            source,
            speaker: Speaker::Unknown,
            quote: Some(text.clone()),
        };
        let mut item = NewItem::new(
            session.caller.reach(Scope::Personal),
            text,
            layer,
            kind,
            now.timestamp(),
        );
        item.evidence.push(evidence);
        // Without the day on which a line was written, "by Friday" cannot be dated.
        item.lifecycle.expires_at = entry
            .day
            .and_then(|_| dates::expiry(&item.wording.text, &said));
        item.assessment.confidence = if self.curated { 0.9 } else { 0.7 };
        item.lifecycle.reason = format!(
            "written in {}",
            self.file.rsplit('/').next().unwrap_or_default()
        );
        Ok(item)
    }
}

/// Marks `id` as replacing the removed line that it most resembles, if it is an edit of one.
fn link_edit(
    draft: &mut Draft,
    id: ItemId,
    vector: &Vector,
    removed: &HashSet<ItemId>,
) -> Result<()> {
    let mut item = draft.get(id)?;
    let now = draft.instant();
    if removed.is_empty() || !item.proposes(Action::Add) {
        return Ok(());
    }
    let is_removed = |card: &Card| {
        removed.contains(&card.id()) && card.id() != id && card.stands(now) && !card.disputed
    };
    if let Some((old, _)) = draft.nearest(vector, EDITED_ABOVE, 1, is_removed)?.pop() {
        item.links.replaces.push(old.id());
        item.propose(
            Action::Replace,
            format!("its line was edited, so it would replace {}", old.id()),
        );
        draft.put(item, Effect::Proposed)?;
    }
    Ok(())
}

/// Withdraws the proposal to archive an item whose line is back.
fn keep(draft: &mut Draft, id: ItemId) -> Result<()> {
    let mut item = draft.get(id)?;
    match item
        .lifecycle
        .proposal
        .take_if(|proposal| proposal.action == Action::Archive)
    {
        Some(_) => draft.put(item, Effect::WrittenAgain).map(drop),
        None => Ok(()),
    }
}

impl Serve for Import {
    fn serve(self, session: &Session) -> Result<Imported> {
        let engine = session.engine;
        let file = short_fingerprint(&[&session.caller.person, &self.file]);
        let mut known = engine.store().file_lines(file)?;
        // The items of an import that was undone are gone, and their lines count as new.
        known.retain(|_, id| id.is_none_or(|id| engine.catalog().card(id).is_some()));
        let is_first_time = known.is_empty();
        let is_marked = known.remove(&READ_BEFORE).is_some();
        let line = |entry: &Entry| {
            hash(&format!(
                "{:?} {}",
                entry.day,
                normalized(&secrets::mask(&entry.text))
            ))
        };
        let mut present = HashSet::new();
        let entries = self
            .entries
            .iter()
            .filter(|entry| !is_status_line(&entry.text))
            .map(|entry| (line(entry), entry));
        let new: Vec<_> = entries
            .filter(|(line, _)| present.insert(*line) && !known.contains_key(line))
            .collect();
        let (mut kept, gone): (HashMap<u64, Option<ItemId>>, HashMap<_, _>) =
            known.iter().partition(|(line, _)| present.contains(line));
        let removed: HashSet<ItemId> = gone.values().copied().flatten().collect();

        let project = session.stored_project(self.project.as_ref(), self.dry_run)?;
        let mut batches = Batches::new(
            engine,
            session.operation("ingest", "of a Markdown file"),
            self.dry_run,
        );
        for batch in new.chunks(ENTRIES_A_BATCH) {
            let mut items = batch
                .iter()
                .map(|(_, entry)| self.item(session, entry))
                .collect::<Result<Vec<_>>>()?;
            items
                .iter_mut()
                .for_each(|item| item.reach.project = project);
            let vectors = engine.vectors(items.iter().map(|item| item.wording.text.as_str()))?;
            batches.run(|draft| {
                draft.lines.file = file;
                for ((item, vector), (line, _)) in items.iter().zip(&vectors).zip(batch) {
                    let admission = if self.curated && self.vouched && is_first_time {
                        Admission::Saved
                    } else {
                        Admission::of_inferred(item.layer, engine.settings().review)
                    };
                    let id = draft.take_in(item.clone(), vector, admission)?;
                    if let Some(id) = id {
                        link_edit(draft, id, vector, &removed)?;
                        keep(draft, id)?;
                    }
                    draft.lines.added.push((*line, id));
                }
                kept.extend(draft.lines.added.iter().copied());
                Ok(())
            })?;
        }
        let still_written: HashSet<ItemId> = kept.into_values().flatten().collect();
        batches.run(|draft| {
            draft.lines.file = file;
            draft.lines.removed = gone.keys().copied().collect();
            if !is_marked && present.is_empty() {
                draft.lines.added.push((READ_BEFORE, None));
            }
            draft.load(removed.iter().copied())?;
            for &id in removed.difference(&still_written) {
                let is_ours = |evidence: &Evidence| matches!(&evidence.source.origin, Origin::Line { file, .. } if *file == self.file);
                let Some(mut item) = draft.find(id)?.filter(|item| item.evidence.iter().all(is_ours)) else { continue };
                if item.is_disputed() || item.lifecycle.pinned || item.proposes(Action::Forget) || !item.lifecycle.status.is_live() {
                    continue;
                }
                if item.lifecycle.status == Status::Pending {
                    item.set_status(Status::Lapsed, "its line was removed");
                    draft.put(item, Effect::Lapsed)?;
                } else {
                    item.propose(Action::Archive, "its line was removed");
                    draft.put(item, Effect::ProposedToArchive)?;
                }
            }
            Ok(())
        })?;
        Ok(Imported {
            changes: batches.changes,
            known: present.len() - new.len(),
        })
    }
}
