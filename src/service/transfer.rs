//! Hands out everything for an export, and takes an export back in.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{ClaimIds, ExportItems, ExportMessages, RestoreItems, Serve, Session};
use crate::error::Result;
use crate::memory::{Edit, Item, ItemId, Message, Record, Said, Scope};
use crate::plan::Draft;
use crate::text::words::{hash, short_fingerprint};

const PAGE: u64 = 5000;

/// Some records, and where the next page starts.
pub type Page = (Vec<Record>, Option<u64>);

impl Serve for ExportMessages {
    fn serve(self, Session { engine, caller, .. }: &Session) -> Result<Page> {
        let last = self.after.saturating_add(PAGE);
        let unread: HashSet<_> = engine.store.unread(self.after, last)?.into_iter().map(|unread| unread.key).collect();
        let record = |Said { key, conversation, message: id, role, speaker, at, text, channel, project, .. }| {
            let message = Message { conversation, id, role, speaker, at: Some(at), text, channel, project };
            Record::Message { message, reflected: !unread.contains(&key) }
        };
        let own =
            engine.store.messages_between(self.after, last)?.into_iter().filter(|said| said.person == caller.person);
        Ok((own.map(record).collect(), Some(last).filter(|&last| last < engine.latest().message)))
    }
}

impl Serve for ExportItems {
    fn serve(self, Session { engine, caller, .. }: &Session) -> Result<Page> {
        let (last, reader, catalog) = (self.after.saturating_add(PAGE), caller.exporter(), engine.catalog());
        let cards = (self.after..last).filter_map(|id| catalog.card(ItemId(u32::try_from(id + 1).ok()?)));
        let cards: Vec<_> = cards.filter(|card| reader.sees(card)).copied().collect();
        let next = Some(last).filter(|&last| last < catalog.next_id().into());
        drop(catalog);
        let (revisions, usage) = (engine.store.revisions_of_cards(&cards)?, engine.usage()?);
        let record =
            |item: Item| Record::Item { uses: usage.get(&item.id).copied().unwrap_or_default(), item: Box::new(item) };
        Ok((revisions.into_iter().map(|revision| record(revision.item)).collect(), next))
    }
}

/// Restored items are remembered like the lines of one file, by the moment at which each was first created.
fn origin(id: ItemId, created_at: Timestamp) -> u64 {
    hash(&format!("{id} {created_at}"))
}

impl Session<'_> {
    /// Makes an exported item the caller's. It never reaches more people than it did, or than they may write for.
    fn take_over(&self, item: &mut Item) {
        let writer = self.engine.team().author(&self.caller.person, &item.workspace);
        let writer = if item.scope == Scope::Workspace { &writer } else { &self.caller };
        if !writer.may_write_in(item.scope) {
            item.set_scope(Scope::Personal, writer);
        }
        item.person = self.caller.person.clone();
    }

    fn exports(&self) -> u64 {
        short_fingerprint(&[&self.caller.person])
    }
}

impl Serve for ClaimIds {
    fn serve(self, session: &Session) -> Result<Vec<(ItemId, bool)>> {
        let (engine, draft) = (session.engine, &mut Draft::new(session.engine));
        let (restored, reader) = (engine.store.file_lines(session.exports())?, session.caller.exporter());
        draft.load(self.items.iter().map(|&(id, _)| id))?;
        let claim = |(id, created_at)| {
            let is_visible = draft.card(id).is_some_and(|card| reader.sees(&card));
            let is_original = is_visible && draft.find(id)?.is_some_and(|ours| ours.created_at == created_at);
            let copy = restored.get(&origin(id, created_at)).copied().filter(|&copy| draft.card(copy).is_some());
            Ok(match is_original.then_some(id).or(copy) {
                Some(known) => (known, false),
                None if self.dry_run => (id, true),
                None => (if session.caller.at_home { engine.claim_id(id) } else { engine.new_id() }, true),
            })
        };
        self.items.iter().copied().map(claim).collect()
    }
}

impl Serve for RestoreItems {
    fn serve(self, session: &Session) -> Result<()> {
        let mut uses = Vec::new();
        session.command("ingest", "of an export", |draft| {
            draft.lines.file = session.exports();
            for (old, mut item, usage) in self.items {
                // An export is a file like any other, and may have been edited.
                let expires_at = item.expires_at;
                let words = Edit {
                    text: Some(item.text.clone()),
                    title: Some(item.title.clone()),
                    tags: Some(item.tags.clone()),
                    ..Edit::default()
                };
                item.apply(&words, &draft.now)?;
                item.expires_at = expires_at;
                session.take_over(&mut item);
                draft.lines.added.push((origin(old, item.created_at), item.id));
                uses.push((item.id, usage));
                draft.adopt(item)?;
            }
            Ok(Vec::new())
        })?;
        session.engine.restore_usage(&uses)
    }
}
