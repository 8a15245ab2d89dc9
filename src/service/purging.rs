//! Decides what a purge erases, and says what it leaves.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use super::{Purge, Purged, Serve, Session};
use crate::error::{Error, Result};
use crate::memory::{Erasure, Item, ItemId, Notice, Patch, Role, Said, Source, Status};
use crate::plan::Draft;
use crate::store::Store;
use crate::text::words::terms;

/// Shorter words could stand in a message or another item by chance.
const SHORTEST_QUOTE: usize = 20;

fn quotable(wordings: &[Item]) -> BTreeSet<String> {
    wordings.iter().map(Item::bare_text).filter(|text| text.chars().count() >= SHORTEST_QUOTE).collect()
}

impl Session<'_> {
    /// The author's messages that the item cites, the replies that repeat a word of it, and any that quote it whole.
    fn messages_behind(&self, store: &Store, wordings: &[Item]) -> Result<Vec<Said>> {
        let Some(Item { person, .. }) = wordings.last() else { return Ok(Vec::new()) };
        // An admin who purges a shared item has no say over its author's conversations.
        if *person != self.caller.person {
            return Ok(Vec::new());
        }
        let telling: BTreeSet<_> = wordings.iter().flat_map(|item| terms(&item.text)).collect();
        let cited: HashSet<_> = wordings.iter().flat_map(|item| item.sources.iter().chain(&item.context)).collect();
        let mut found = Vec::new();
        for source in cited.into_iter().filter(|source| !source.is_command()) {
            let from_source = store.around(person, source, 1)?.into_iter().skip_while(|said| said.source() != *source);
            let echoes = |said: &Said| {
                said.role == Role::Assistant && terms(&said.text).iter().any(|term| telling.contains(term))
            };
            found.extend(from_source.filter(|said| said.source() == *source || echoes(said)));
        }
        for words in quotable(wordings) {
            found.extend(store.messages_containing(person, &words)?);
        }
        Ok(found)
    }

    /// Adds an item and its messages, as `store` has them, and returns those messages.
    fn add_to(&self, erasure: &mut Erasure, store: &Store, wordings: &[Item]) -> Result<Vec<Said>> {
        let messages = self.messages_behind(store, wordings)?;
        erasure.items.extend(wordings.last().map(Item::origin));
        erasure.tombstones.extend(wordings.iter().flat_map(|item| [item.tombstone(), item.origin().tombstone()]));
        erasure.messages.extend(messages.iter().flat_map(Said::erasure_marks));
        Ok(messages)
    }

    /// After retention or a restore, a copy can have messages that the store has not, and the item under another id.
    /// Returns whether it also has another such item of the caller's with the same words, which stays.
    fn add_from_copy(&self, erasure: &mut Erasure, copy: &Store, wordings: &[Item]) -> Result<bool> {
        self.add_to(erasure, copy, wordings)?;
        let (quotable, mut has_other) = (quotable(wordings), false);
        for words in wordings.iter().map(Item::bare_text).collect::<BTreeSet<_>>() {
            for theirs in copy.items_lost_from(&self.engine.store, &words)? {
                let Some(latest) = theirs.last() else { continue };
                if wordings.iter().any(|item| latest.is_twin_of(item)) {
                    self.add_to(erasure, copy, &theirs)?;
                } else {
                    has_other |= latest.person == self.caller.person && quotable.contains(&words);
                }
            }
        }
        Ok(has_other)
    }

    /// Only the home's owner is told where its files are.
    fn name_of_copy(&self, path: &Path) -> String {
        if self.caller.at_home { path.display().to_string() } else { "a backup on the server".into() }
    }

    /// What will still hold the item's words.
    fn remains_of(&self, wordings: &[Item], purged: &[ItemId]) -> Result<Vec<String>> {
        let (store, Some(item)) = (&self.engine.store, wordings.last()) else { return Ok(Vec::new()) };
        let mut others = BTreeMap::new();
        for words in quotable(wordings) {
            others.extend(store.items_containing(&words)?.into_iter().map(|(id, _)| (id, "has or had the same words")));
        }
        for other in store.revisions_linking_to(item.id)?.into_iter().map(|revision| revision.item) {
            others.extend((other.shared_from == Some(item.id)).then_some((other.id, "is its shared copy")));
            // Its lines go from a digest.
            others.retain(|&id, _| id != other.id || !other.folds.contains(&item.id));
        }
        others.extend(item.shared_from.map(|id| (id, "is the original that was shared")));
        others.extend(item.folds.iter().map(|&id| (id, "is an original behind it")));
        let (reader, catalog) = (self.caller.reader_everywhere(), self.engine.catalog());
        let is_known = |id: ItemId| catalog.card(id).is_some_and(|card| reader.sees(card) || reader.is_author(card));
        others.retain(|&id, _| !purged.contains(&id) && is_known(id));
        let mut remains: Vec<_> =
            others.into_iter().map(|(id, how)| format!("{id} {how}: `dormouse purge {id}`")).collect();

        let is_its_patch = |text: &str| wordings.iter().any(|wording| wording.text == text);
        for patch in store.patches()?.into_iter().filter(|patch| patch.reverted.is_none()) {
            let number = patch.number;
            let remark = format!("patch {number} of the identity holds it: `dormouse identity revert {number}`");
            remains.extend((patch.item == item.id || is_its_patch(&patch.text)).then_some(remark));
        }
        let files = item
            .sources
            .iter()
            .filter(|source| matches!(source, Source::Line { .. }) && item.person == self.caller.person);
        remains.extend(files.map(|source| format!("your own file {} is left as it is", source.place())));
        Ok(remains)
    }
}

impl Serve for Purge {
    fn serve(mut self, session: &Session) -> Result<Purged> {
        let Session { engine, caller, .. } = session;
        // A job must not write what it had read before.
        let _no_job = (!self.dry_run).then(|| session.service.runner.wait_for_turn());
        let (writer, mut draft) = (engine.writer(), Draft::new(engine));
        self.ids.sort_unstable();
        self.ids.dedup();
        let is_resumed = session.earlier_attempt()?.is_some_and(|done| done.action == "purge");
        let mut purged = Purged { purged: self.ids.clone(), ..Purged::default() };
        let (mut erasure, mut notice) = (Erasure { at: draft.instant(), ..Erasure::default() }, Notice::Author);
        let (mut items, mut messages) = (Vec::new(), HashSet::new());
        for &id in self.ids.iter().filter(|&&id| !is_resumed || engine.catalog().latest(id).is_some()) {
            // One whose creation was undone is still in the log.
            let card = engine.catalog().latest(id).copied().filter(|card| caller.reader().sees(card));
            let card = card.ok_or_else(|| Error::no_item(id))?;
            session.must_write_in(card.scope)?;
            if !caller.reader().is_author(&card) && !caller.rank.manages() {
                return Err(Error::forbidden(format!("only its author or an admin may purge {id}"))
                    .hint(format!("`dormouse forget {id}` hides it")));
            }
            notice = if card.scope.is_shared() { Notice::Admins } else { notice };
            let wordings = engine.store.states_of_item(id)?;
            messages.extend(session.add_to(&mut erasure, &engine.store, &wordings)?.iter().map(|said| said.key));
            let is_its = |patch: &Patch| patch.reverted.is_some() && patch.item == id;
            erasure
                .patches
                .extend(engine.store.patches()?.into_iter().filter(is_its).map(|patch| (patch.number, patch.added.at)));
            purged.remains.extend(session.remains_of(&wordings, &self.ids)?);
            // Forgetting it first settles its digest, its disputes and what it stood in for.
            if let Some(mut item) = draft.find(id)? {
                item.set_status(Status::Forgotten, "purged");
                draft.follow_stand_in(&item)?;
                draft.put(item, "purged")?;
            }
            items.push(wordings);
        }
        purged.messages = messages.len();
        if self.dry_run || items.is_empty() {
            if is_resumed {
                purged.remains.extend(engine.store.purge_remarks(&session.request)?);
            }
            return Ok(purged);
        }
        // One that cannot be read is named below, when it cannot be cleaned.
        for path in engine.home.copies_of_store() {
            let Ok(copy) = Store::open_unchanged(&path) else { continue };
            let others = items.iter().flat_map(|wordings| session.add_from_copy(&mut erasure, &copy, wordings));
            if others.fold(false, std::ops::BitOr::bitor) {
                let name = session.name_of_copy(&path);
                purged.remains.push(format!("{name} has another item with the same words: delete that file"));
            }
        }
        erasure.items.sort_unstable();
        erasure.items.dedup();
        erasure.tombstones.sort_unstable();
        erasure.tombstones.dedup();
        erasure.messages.sort();
        erasure.messages.dedup();
        engine.store.set_purge_remarks(&session.request, &purged.remains)?;
        draft.erasure = Some(erasure);
        let ids: Vec<_> = self.ids.iter().map(ItemId::to_string).collect();
        draft.commit(&writer, &mut session.notice("purge", format!("of {}", ids.join(", ")), notice))?;
        for path in writer.finish_erasures()? {
            purged.remains.push(format!("{} could not be opened and cleaned: delete it", session.name_of_copy(&path)));
        }
        Ok(purged)
    }
}
