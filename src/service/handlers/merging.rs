//! Takes in an export in three steps: its tombstones, an id here for each of its items, and the
//! items. Items link to each other, so all need their ids before the first is stored.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::{Serve, Session};
use crate::access::{TeamChange, checked_name};
use crate::erasure::take_in_tombstones;
use crate::error::{Doing, Error, Result};
use crate::memory::{
    Card, ExportedItem, Item, ItemId, Layer, Origin, ProjectChanges, ProjectRef, Refusal, Revision,
    Scope, Stamps, Tombstone, Uid,
};
use crate::plan::{Draft, Outcome};
use crate::service::{
    Claim, ClaimIds, Claimed, ItemKey, Laid, LayTombstones, MergeItems, MergedItems,
};
use crate::text::words::short_fingerprint;

const MOST_CLAIMS: usize = 200_000;

impl Serve for LayTombstones {
    fn serve(self, session: &Session) -> Result<Laid> {
        let _no_job = (!self.dry_run).then(|| session.service.runner.wait_for_turn());
        let writer = session.engine.writer();
        let (purged, changes) =
            take_in_tombstones(&writer, &session.caller, self.tombstones, self.dry_run)?;
        Ok(Laid { purged, changes })
    }
}

/// The items that the caller may see, as an export's can be recognised among them.
#[derive(Default)]
struct Counterparts {
    by_uid: HashMap<Uid, Card>,
    /// The text of each, with when it was first said.
    statements: HashSet<(u64, i64)>,
    /// Those that no uid of the export names, by their text.
    by_text: HashMap<u64, Vec<Card>>,
    /// The same, by the texts that they had before.
    by_earlier_text: HashMap<u64, Vec<Card>>,
}

impl Counterparts {
    fn with_uid_of(&self, key: &ItemKey) -> Option<&Card> {
        key.uids.iter().find_map(|uid| self.by_uid.get(uid))
    }

    /// The item that has the key's uid. A guessed uid must be borne out by the text, or else by the
    /// time.
    fn named_by(&self, key: &ItemKey) -> Option<ItemId> {
        let card = self.with_uid_of(key)?;
        let first_said_at = key.first_said_at.as_second();
        let was_edited = card.first_said_at == first_said_at
            && !self.statements.contains(&(key.phrase, first_said_at));
        Some(card.id()).filter(|_| !key.is_uid_guessed || card.phrase == key.phrase || was_edited)
    }
}

impl Session<'_> {
    fn counterparts(&self, keys: &[ItemKey]) -> Result<Counterparts> {
        let engine = self.engine;
        let reader = self.caller.exporter();
        let uids: HashSet<_> = keys.iter().flat_map(|key| &key.uids).collect();
        let texts: HashSet<_> = keys
            .iter()
            .flat_map(|key| key.earlier_texts.iter().chain([&key.phrase]))
            .collect();
        let times: HashSet<_> = keys
            .iter()
            .map(|key| key.first_said_at.as_second())
            .collect();
        let may_have_been_edited =
            |card: &Card| card.has_history && times.contains(&card.first_said_at);
        let is_likely = |card: &Card| {
            uids.contains(&card.uid)
                || card.has_aliases
                || texts.contains(&card.phrase)
                || may_have_been_edited(card)
        };
        let mut cards = engine.cards(|card| is_likely(card) && reader.sees(card));
        // If a teammate's item claims the same uid, the caller's own comes last and wins.
        cards.sort_by_key(|card| reader.is_author(card));

        let mut found = Counterparts::default();
        found
            .by_uid
            .extend(cards.iter().map(|card| (card.uid, *card)));
        found
            .statements
            .extend(cards.iter().map(|card| (card.phrase, card.first_said_at)));
        for Revision { item, .. } in
            engine.revisions(cards.iter().filter(|card| card.has_aliases))?
        {
            for &alias in &item.identity.aliases {
                found.by_uid.entry(alias).or_insert(Card::of(&item));
            }
        }
        let named: HashSet<_> = keys.iter().filter_map(|key| found.named_by(key)).collect();
        cards.retain(|card| !named.contains(&card.id()) && reader.is_author(card));
        let edited: Vec<_> = cards.iter().copied().filter(may_have_been_edited).collect();
        for (card, stamps) in edited
            .iter()
            .zip(engine.store().stamps(&engine.revisions(&edited)?)?)
        {
            stamps
                .earlier_texts
                .into_iter()
                .for_each(|text| found.by_earlier_text.entry(text).or_default().push(*card));
        }
        cards
            .into_iter()
            .for_each(|card| found.by_text.entry(card.phrase).or_default().push(card));
        Ok(found)
    }

    /// The item that this home made by itself from the same words, as when both homes read one
    /// transcript.
    fn twin(&self, key: &ItemKey, known: &Counterparts) -> Result<Option<ItemId>> {
        let is_from_same_moment =
            |card: &&Card| card.first_said_at == key.first_said_at.as_second();
        let is_same_statement = |card: &&Card| {
            let ends_alike = card.ends_at == key.end.map_or(i64::MAX, Timestamp::as_second);
            // The same note on another day is another note, and what was refused may be asked for
            // anew.
            key.layer == Layer::LongTerm
                && card.layer == key.layer
                && ends_alike
                && card.is_refused() == key.is_refused
        };
        let same_text = known.by_text.get(&key.phrase).into_iter().flatten();
        let edited_here = known.by_earlier_text.get(&key.phrase).into_iter().flatten();
        let edited_there = key
            .earlier_texts
            .iter()
            .filter_map(|text| known.by_text.get(text))
            .flatten();
        let twins = same_text.filter(|card| is_from_same_moment(card) || is_same_statement(card));
        let twins: Vec<_> = twins
            .chain(edited_here.chain(edited_there).filter(is_from_same_moment))
            .collect();
        if twins.is_empty() {
            return Ok(None);
        }
        let mut projects = vec![None];
        if let Some(project) = &key.project {
            let mut changes = ProjectChanges::new(self.engine.projects());
            let id = changes.resolve(&self.caller.person, Some(project))?;
            projects = changes.projects.alike(id);
        }
        Ok(twins
            .into_iter()
            .find(|card| card.scope == key.scope && projects.contains(&card.project()))
            .map(Card::id))
    }

    /// An id takes room in the index whether or not it is used.
    fn count_claims(&self, change: isize) -> Result<()> {
        let mut claimed = self.service.claimed.lock();
        let open = claimed.entry(self.caller.person.clone()).or_default();
        if open.saturating_add_signed(change) > MOST_CLAIMS && !self.caller.at_home {
            return Err(Error::usage(format!(
                "an export sent to a server has at most {MOST_CLAIMS} new items"
            ))
            .hint("ingest it on the server itself"));
        }
        *open = open.saturating_add_signed(change);
        Ok(())
    }

    /// The home's owner gets back the workspaces of an export.
    fn add_workspaces<'a>(&self, items: impl Iterator<Item = &'a Item>) -> Result<()> {
        for item in items.filter(|item| self.caller.at_home && item.reach.scope == Scope::Workspace)
        {
            let name = &item.reach.workspace;
            if !self.engine.team().workspaces.contains(name)
                && checked_name(name).as_ref() == Ok(name)
            {
                self.change_team(|team| {
                    team.change(
                        &self.caller,
                        TeamChange::AddWorkspace { name: name.clone() },
                    )
                })?;
            }
        }
        Ok(())
    }
}

impl Serve for ClaimIds {
    fn serve(self, session: &Session) -> Result<Vec<Claim>> {
        let Session { engine, caller, .. } = session;
        let known = session.counterparts(&self.items)?;
        let tombstones = engine.tombstones()?;
        let mut taken = HashSet::new();
        let mut claims = Vec::new();
        for key in &self.items {
            let is_purged = |&uid: &Uid| tombstones.is_purged(uid, &caller.person);
            claims.push(if let Some(id) = known.named_by(key) {
                Claim::Known(id)
            } else if key.uids.iter().any(is_purged) {
                Claim::Purged
            } else if let Some(id) = session.twin(key, &known)?.filter(|&id| taken.insert(id)) {
                Claim::Known(id)
            } else if self.dry_run {
                // No item has an id as high as this.
                Claim::New(ItemId(u32::MAX - key.id.0 % (1 << 25)))
            } else {
                session.count_claims(1)?;
                let id = if caller.at_home {
                    engine.claim_id(key.id)
                } else {
                    engine.new_id()
                };
                match known.with_uid_of(key) {
                    Some(_) => Claim::Namesake(id),
                    None => Claim::New(id),
                }
            });
        }
        Ok(claims)
    }
}

impl Claimed {
    /// The item with the ids that it has here.
    fn item(&self) -> Result<Item> {
        let mut item = self
            .record
            .checked()
            .doing(format!("take in {}", self.record.item.id))?;
        if self.is_namesake {
            item.identity.uid = Uid(short_fingerprint(&[
                &String::from(item.identity.uid),
                &item.wording.text,
            ]));
        }
        let links: HashMap<_, _> = self.links.iter().copied().collect();
        item.renumber(self.id, |id| links.get(&id).copied());
        Ok(item)
    }
}

impl Session<'_> {
    fn adopt(&self, draft: &mut Draft, mut item: Item, record: &ExportedItem) -> Result<Outcome> {
        item.reach = self.engine.team().imported_reach(&self.caller, item.reach);
        item.reach.project = draft
            .projects
            .resolve(&item.reach.person, record.project().as_ref())?;
        let tombstones = self.engine.tombstones()?;
        let is_purged = |tombstone: &Tombstone| {
            tombstone.refusal == Refusal::Purged && item.said_at() <= tombstone.at
        };
        // A later export has only what outlived the purges of format 1.
        if record.parts.is_none() && tombstones.of_format_1_words(&item).any(is_purged) {
            return Ok(Outcome::KeptOut);
        }
        let stamps = record.stamps(&item);
        draft.adopt(item, stamps)
    }

    fn merge(
        &self,
        draft: &mut Draft,
        mut theirs: Item,
        record: &ExportedItem,
        our_stamps: &Stamps,
    ) -> Result<Outcome> {
        let ours = draft.get(theirs.id())?;
        if record.parts.is_none() {
            // A guessed uid must not become an alias, since it may be a neighbour's.
            theirs.identity.uid = ours.identity.uid;
        }
        let author = &ours.reach.person;
        if *author != self.caller.person {
            // Nobody adds to a teammate's item what would pass for that teammate's own
            // conversation.
            theirs.evidence.clear();
            theirs.context.clear();
        }
        // Where the export says only "said by a teammate", this home has the source itself.
        let times: HashSet<_> = ours.times_said().collect();
        theirs.evidence.retain(|one| {
            !matches!(one.source.origin, Origin::Withheld { .. }) || !times.contains(&one.source.at)
        });
        theirs.reach.project = ours.reach.project;
        let project = record.project();
        let keeps_name = matches!(&project, Some(ProjectRef::Name(name))
            if ours.reach.project.and_then(|id| draft.projects.projects.get(id)).is_some_and(|own| own.is_called(name)));
        if !keeps_name {
            let id = draft
                .projects
                .resolve(&self.caller.person, project.as_ref())?;
            if !draft
                .projects
                .projects
                .alike(id)
                .contains(&ours.reach.project)
            {
                theirs.reach.project = id;
            }
        }
        draft.merge(&theirs, &record.stamps(&theirs), our_stamps)
    }
}

impl Serve for MergeItems {
    fn serve(self, session: &Session) -> Result<MergedItems> {
        let Session { engine, caller, .. } = session;
        let items = self
            .items
            .iter()
            .map(Claimed::item)
            .collect::<Result<Vec<_>>>()?;
        if !self.dry_run {
            session.add_workspaces(items.iter())?;
        }
        let writer = engine.writer();
        let reader = caller.exporter();
        let known: Vec<_> = items
            .iter()
            .filter_map(|item| engine.catalog().card(item.id()).copied())
            .collect();
        let writable: Vec<_> = known
            .into_iter()
            .filter(|card| reader.may_write(card))
            .collect();
        let stamps = engine.store().stamps(&engine.revisions(&writable)?)?;
        let stamps: HashMap<_, _> = writable.iter().map(Card::id).zip(stamps).collect();
        let mut draft = Draft::new(*engine);
        draft.load(stamps.keys().copied())?;

        let mut merged = MergedItems::default();
        let mut added = HashSet::new();
        let mut uses = Vec::new();
        for (item, Claimed { record, id, .. }) in items.into_iter().zip(&self.items) {
            let is_new = draft.card(*id).is_none() && (self.dry_run || engine.is_unused(*id));
            let outcome = match stamps.get(id) {
                Some(our_stamps) => session.merge(&mut draft, item, record, our_stamps)?,
                None if is_new => session.adopt(&mut draft, item, record)?,
                None => Outcome::KeptOut,
            };
            match outcome {
                Outcome::Added => {
                    added.insert(*id);
                    merged.made_personal += usize::from(
                        draft
                            .card(*id)
                            .is_some_and(|card| card.scope != record.item.scope),
                    );
                }
                Outcome::Changed => {}
                Outcome::Unchanged | Outcome::KeptOut => merged.known += 1,
            }
            if outcome != Outcome::KeptOut {
                uses.push((*id, record.uses));
            }
        }
        merged.added = added.len();
        merged.changes = draft.new_changes();
        merged.changes.retain(|change| {
            !added.contains(&change.id)
                && draft.card(change.id).is_some_and(|card| reader.sees(&card))
        });
        if !self.dry_run {
            writer.commit(&mut draft, &mut session.operation("ingest", "of an export"))?;
            session.count_claims(-(added.len() as isize))?;
            engine.merge_usage(&uses)?;
        }
        Ok(merged)
    }
}
