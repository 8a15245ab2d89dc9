//! Hands out, page by page, the lines of the caller's export.

use std::collections::HashSet;

use super::{Serve, Session};
use crate::error::Result;
use crate::memory::{ExportedItem, ExportedMessage, ItemId, Message, Record, Revision, Stamps};
use crate::plan::Draft;
use crate::service::{ExportItems, ExportMessages, ExportTombstones, Page};

const PAGE: u64 = 5000;

fn page(records: impl Iterator<Item = Record>, last: u64, end: u64) -> Result<Page> {
    let lines = records
        .map(|record| serde_json::to_string(&record))
        .collect::<Result<_, _>>()?;
    Ok(Page {
        lines,
        next: Some(last).filter(|&last| last < end),
    })
}

impl Serve for ExportTombstones {
    fn serve(self, Session { engine, caller, .. }: &Session) -> Result<Page> {
        let known = engine.tombstones()?;
        let some = known
            .all()
            .iter()
            .skip(self.after as usize)
            .take(PAGE as usize);
        let mut tombstones: Vec<_> = some
            .filter_map(|tombstone| caller.exported(tombstone))
            .collect();
        // What was asked for anew after a purge must arrive in the other home too.
        let mut namesakes = Draft::new(*engine).namesakes(&tombstones);
        namesakes
            .values_mut()
            .for_each(|cards| cards.retain(|card| !card.is_refused()));
        tombstones
            .iter_mut()
            .for_each(|tombstone| tombstone.spare(&namesakes));
        let records = tombstones
            .into_iter()
            .map(|tombstone| Record::Tombstone { tombstone });
        page(
            records,
            self.after.saturating_add(PAGE),
            known.all().len() as u64,
        )
    }
}

impl Serve for ExportMessages {
    fn serve(self, Session { engine, caller, .. }: &Session) -> Result<Page> {
        let store = engine.store();
        let after = self.after.min(engine.latest().message);
        let last = after + PAGE;
        let unread: HashSet<_> = store
            .unread(after, last)?
            .into_iter()
            .map(|unread| unread.key)
            .collect();
        let mut messages = store.messages_between(after, last)?;
        messages.retain(|message| message.person == caller.person);
        let conversations = store.conversations(
            &messages
                .iter()
                .map(Message::conversation_id)
                .collect::<Vec<_>>(),
        )?;
        let projects = engine.projects();
        let record = |message: Message| {
            let reflected = !unread.contains(&message.key);
            let title = conversations
                .get(&message.conversation_id())
                .and_then(|conversation| conversation.title.clone());
            Record::Message(ExportedMessage::new(message, reflected, title, &projects))
        };
        page(
            messages.into_iter().map(record),
            last,
            engine.latest().message,
        )
    }
}

impl Serve for ExportItems {
    fn serve(self, Session { engine, caller, .. }: &Session) -> Result<Page> {
        let last = self.after.saturating_add(PAGE);
        let reader = caller.exporter();
        let catalog = engine.catalog();
        let cards =
            (self.after..last).filter_map(|id| catalog.card(ItemId(u32::try_from(id + 1).ok()?)));
        let cards: Vec<_> = cards.filter(|card| reader.sees(card)).copied().collect();
        let end = catalog.next_id().into();
        drop(catalog);

        let revisions = engine.revisions(&cards)?;
        let stamps = engine.store().stamps(&revisions)?;
        let projects = engine.projects();
        let usage = engine.usage()?;
        let record = |(Revision { mut item, .. }, stamps): (Revision, Stamps)| {
            reader.hide_origins(&mut item);
            let uses = usage.get(&item.id()).copied().unwrap_or_default();
            Record::Item(Box::new(ExportedItem::new(item, stamps, uses, &projects)))
        };
        page(revisions.into_iter().zip(stamps).map(record), last, end)
    }
}
