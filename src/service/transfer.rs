//! Hands out everything for an export, and takes an export back in.

use std::collections::HashSet;

use super::{ClaimIds, ExportItems, ExportMessages, RestoreItems, RestoredItems, Serve, Session};
use crate::error::{Error, Result};
use crate::memory::{Edit, Item, ItemId, Message, Origin, Record, Said, Scope, TeamChange, checked_name};
use crate::plan::Draft;
use crate::text::words::short_fingerprint;

const PAGE: u64 = 5000;
const MOST_CLAIMS: usize = 200_000;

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

impl Session<'_> {
    /// Gives an exported item an author here. Returns whether it had to be made personal, since it may reach neither
    /// more people than it did nor more than the caller may write for.
    fn take_over(&self, item: &mut Item) -> bool {
        let (team, caller) = (self.engine.team(), &self.caller);
        let may_stay = match item.scope {
            Scope::Workspace if caller.at_home => team.workspaces.contains(&item.workspace),
            Scope::Workspace => team.author(&caller.person, &item.workspace).may_write_in(item.scope),
            scope => caller.may_write_in(scope),
        };
        if !may_stay {
            item.set_scope(Scope::Personal, caller);
        }
        if !(caller.at_home && item.scope.is_shared() && team.user(&item.person).is_ok()) {
            item.person = caller.person.clone();
        }
        !may_stay
    }

    /// The home's owner gets back the workspaces of an export.
    fn add_workspaces<'a>(&self, items: impl Iterator<Item = &'a Item>) -> Result<()> {
        for item in items.filter(|item| self.caller.at_home && item.scope == Scope::Workspace) {
            if !self.engine.team().workspaces.contains(&item.workspace)
                && checked_name(&item.workspace).as_ref() == Ok(&item.workspace)
            {
                self.change_team(|team| {
                    team.change(&self.caller, TeamChange::AddWorkspace { name: item.workspace.clone() })
                })?;
            }
        }
        Ok(())
    }

    /// An id takes room in the index whether or not it is used.
    fn count_claims(&self, change: isize) -> Result<()> {
        let mut claimed = self.service.claimed.lock();
        let open = claimed.entry(self.caller.person.clone()).or_default();
        if open.saturating_add_signed(change) > MOST_CLAIMS && !self.caller.at_home {
            return Err(Error::usage(format!("an export sent to a server has at most {MOST_CLAIMS} new items"))
                .hint("ingest it on the server itself"));
        }
        *open = open.saturating_add_signed(change);
        Ok(())
    }

    /// Restored items are remembered like the lines of one file.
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
            let origin = Origin(id, created_at).tombstone();
            if engine.erased_at(origin)?.is_some() {
                return Ok((ItemId(0), false));
            }
            let copy = restored.get(&origin).copied().filter(|&copy| copy == ItemId(0) || draft.card(copy).is_some());
            Ok(match is_original.then_some(id).or(copy) {
                Some(known) => (known, false),
                None if self.dry_run => (id, true),
                None => {
                    session.count_claims(1)?;
                    (if session.caller.at_home { engine.claim_id(id) } else { engine.new_id() }, true)
                }
            })
        };
        self.items.iter().copied().map(claim).collect()
    }
}

impl Serve for RestoreItems {
    fn serve(self, session: &Session) -> Result<RestoredItems> {
        let (mut uses, mut counts) = (Vec::new(), RestoredItems::default());
        session.add_workspaces(self.items.iter().map(|(_, item, _)| item))?;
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
                counts.made_personal += usize::from(session.take_over(&mut item));
                let is_erased = session.engine.erased_at(item.tombstone())?.is_some_and(|at| item.said_at() <= at);
                draft
                    .lines
                    .added
                    .push((Origin(old, item.created_at).tombstone(), if is_erased { ItemId(0) } else { item.id }));
                if is_erased {
                    counts.erased += 1;
                    continue;
                }
                uses.push((item.id, usage));
                draft.adopt(item)?;
            }
            Ok(Vec::new())
        })?;
        session.count_claims(-(uses.len() as isize))?;
        session.engine.restore_usage(&uses).map(|()| counts)
    }
}
