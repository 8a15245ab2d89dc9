//! Decides what a purge erases, and says what it leaves.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Purge, Purged, Serve, Session};
use crate::error::{Error, Result};
use crate::memory::{Erasure, Item, ItemId, Notice, Patch, Role, Said, Source, Status};
use crate::plan::Draft;
use crate::text::dates::without_anchors;
use crate::text::words::terms;

/// Shorter words could stand in a message or another item by chance.
const SHORTEST_QUOTE: usize = 20;

fn quotable(wordings: &[Item]) -> BTreeSet<String> {
    let bare = |item: &Item| without_anchors(&item.text).trim_end_matches(['.', '!']).to_owned();
    wordings.iter().map(bare).filter(|text| text.chars().count() >= SHORTEST_QUOTE).collect()
}

impl Session<'_> {
    /// The author's messages that the item cites, the replies that repeat a word of it, and any that quote it whole.
    fn messages_behind(&self, wordings: &[Item]) -> Result<Vec<Said>> {
        let (store, Some(Item { person, .. })) = (&self.engine.store, wordings.last()) else { return Ok(Vec::new()) };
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

    /// What will still hold the item's words.
    fn remains_of(&self, wordings: &[Item], purged: &[ItemId]) -> Result<Vec<String>> {
        let (store, Some(item)) = (&self.engine.store, wordings.last()) else { return Ok(Vec::new()) };
        let mut others = BTreeMap::new();
        for words in quotable(wordings) {
            others.extend(store.items_containing(&words)?.into_iter().map(|id| (id, "has or had the same words")));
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
            let wordings: Vec<_> =
                engine.store.revisions_of_item(id)?.into_iter().map(|revision| revision.item).collect();
            erasure.items.extend(wordings.last().map(Item::origin));
            erasure.tombstones.extend(wordings.iter().flat_map(|item| [item.tombstone(), item.origin().tombstone()]));
            erasure.messages.extend(session.messages_behind(&wordings)?.iter().map(Said::erasure_mark));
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
        }
        erasure.tombstones.sort_unstable();
        erasure.tombstones.dedup();
        erasure.messages.sort();
        erasure.messages.dedup();
        purged.messages = erasure.messages.len();
        if self.dry_run || erasure.items.is_empty() {
            return Ok(purged);
        }
        let ids: Vec<_> = self.ids.iter().map(ItemId::to_string).collect();
        draft.commit(&writer, &mut session.notice("purge", format!("of {}", ids.join(", ")), notice))?;
        for (path, cause) in writer.erase(&erasure)? {
            let name = if caller.at_home { path.display().to_string() } else { "a backup on the server".into() };
            tracing::warn!(path = %path.display(), cause, "cannot erase from a copy of the store");
            purged.remains.push(format!("{name} could not be opened and cleaned: delete it"));
        }
        Ok(purged)
    }
}
