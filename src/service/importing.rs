//! Takes in a Markdown file. After the first time, what has changed in it becomes proposals.

use std::collections::{HashMap, HashSet};

use super::{Import, Imported, Serve, Session};
use crate::error::Result;
use crate::index::Vector;
use crate::memory::{Action, Card, Entry, Item, ItemId, Kind, Layer, Policy, Proposal, Source, Status, checked_text};
use crate::plan::{Draft, Shift, Standing};
use crate::text::phrasing::is_status_line;
use crate::text::words::{hash, normalized, short_fingerprint};
use crate::text::{dates, secrets};

const ENTRIES_A_BATCH: usize = 256;
/// A new line this like one that has gone from the same file is an edit of it.
const EDITED_ABOVE: f32 = 0.6;

impl Import {
    fn item(&self, session: &Session, entry: &Entry) -> Result<Item> {
        let now = session.engine.now();
        let noon = entry.day.map(|day| day.at(12, 0, 0, 0).to_zoned_datetime(now.time_zone().clone())).transpose()?;
        let said = noon.filter(|noon| noon.date() != now.date()).unwrap_or(now.clone());
        let is_note = entry.day.is_some() && !self.curated;
        let (layer, kind) = if is_note { (Layer::Note, Kind::Event) } else { (Layer::LongTerm, Kind::Fact) };
        let mut item = Item::new(&session.caller, checked_text(&entry.text)?, layer, kind, now.timestamp());
        item.sources.push(Source::Line { file: self.file.clone(), line: entry.line, at: said.timestamp() });
        // Without the day on which a line was written, "by Friday" cannot be dated.
        item.expires_at = entry.day.and_then(|_| dates::expiry(&item.text, &said));
        item.confidence = if self.curated { 0.9 } else { 0.7 };
        item.reason = format!("written in {}", self.file.rsplit('/').next().unwrap_or_default());
        Ok(item)
    }
}

/// Marks `id` as replacing the removed line that it most resembles, if it is an edit of one.
fn link_edit(draft: &mut Draft, id: ItemId, vector: &Vector, removed: &HashSet<ItemId>) -> Result<()> {
    let (mut item, now) = (draft.get(id)?, draft.instant());
    if removed.is_empty() || !item.proposes(Action::Add) {
        return Ok(());
    }
    let is_removed =
        |card: &Card| removed.contains(&card.id()) && card.id() != id && card.stands(now) && !card.disputed;
    if let Some((old, _)) = draft.nearest(vector, EDITED_ABOVE, 1, is_removed)?.pop() {
        item.replaces.push(old.id());
        item.proposal = Proposal::to(Action::Replace, format!("its line was edited, so it would replace {}", old.id()));
        draft.put(item, "proposed")?;
    }
    Ok(())
}

/// Withdraws the proposal to archive an item whose line is back.
fn keep(draft: &mut Draft, id: ItemId) -> Result<()> {
    let mut item = draft.get(id)?;
    match item.proposal.take_if(|proposal| proposal.action == Action::Archive) {
        Some(_) => draft.put(item, "written again").map(drop),
        None => Ok(()),
    }
}

impl Serve for Import {
    fn serve(self, session: &Session) -> Result<Imported> {
        let engine = session.engine;
        let file = short_fingerprint(&[&session.caller.person, &self.file]);
        let mut known = engine.store.file_lines(file)?;
        // The items of an import that was undone are gone, and their lines count as new.
        known.retain(|_, id| *id == ItemId(0) || engine.catalog().card(*id).is_some());
        let line = |entry: &Entry| hash(&format!("{:?} {}", entry.day, normalized(&secrets::mask(&entry.text))));
        let mut present = HashSet::new();
        let entries =
            self.entries.iter().filter(|entry| !is_status_line(&entry.text)).map(|entry| (line(entry), entry));
        let new: Vec<_> = entries.filter(|(line, _)| present.insert(*line) && !known.contains_key(line)).collect();
        let (mut kept, gone): (HashMap<_, _>, HashMap<_, _>) =
            known.iter().partition(|(line, _)| present.contains(line));
        let removed: HashSet<ItemId> = gone.values().copied().collect();

        let mut shift = Shift::new(engine, session.operation("ingest", "of a Markdown file"), self.dry_run);
        for batch in new.chunks(ENTRIES_A_BATCH) {
            let items = batch.iter().map(|(_, entry)| self.item(session, entry)).collect::<Result<Vec<_>>>()?;
            let vectors = shift.draft.vectors(items.iter().map(|item| item.text.as_str()))?;
            shift.batch(|draft| {
                draft.lines.file = file;
                for ((item, vector), (line, _)) in items.iter().zip(&vectors).zip(batch) {
                    let is_free_note = item.layer == Layer::Note && engine.settings().review != Policy::All;
                    let is_saved = is_free_note || (self.curated && self.vouched && known.is_empty());
                    let id = draft.take_in(
                        item.clone(),
                        vector,
                        if is_saved { Standing::Saved } else { Standing::Proposed },
                    )?;
                    id.map(|id| link_edit(draft, id, vector, &removed).and_then(|()| keep(draft, id))).transpose()?;
                    draft.lines.added.push((*line, id.unwrap_or(ItemId(0))));
                }
                kept.extend(draft.lines.added.iter().copied());
                Ok(())
            })?;
        }
        let still_written: HashSet<ItemId> = kept.into_values().collect();
        shift.batch(|draft| {
            (draft.lines.file, draft.lines.removed) = (file, gone.keys().copied().collect());
            draft.load(removed.iter().copied())?;
            for &id in removed.difference(&still_written) {
                let is_ours = |source: &Source| matches!(source, Source::Line { file, .. } if *file == self.file);
                let Some(mut item) = draft.find(id)?.filter(|item| item.sources.iter().all(is_ours)) else { continue };
                if item.disputed || item.pinned || item.proposes(Action::Forget) || !item.status.is_live() {
                    continue;
                }
                if item.status == Status::Pending {
                    item.set_status(Status::Lapsed, "its line was removed");
                    draft.put(item, "lapsed")?;
                } else {
                    item.proposal = Proposal::to(Action::Archive, "its line was removed");
                    draft.put(item, "proposed to archive")?;
                }
            }
            Ok(())
        })?;
        Ok(Imported { changes: shift.changes, known: present.len() - new.len() })
    }
}
