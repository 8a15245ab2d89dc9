//! Takes in tombstones that were laid elsewhere: in the ledger, or in another home's export.

use std::collections::HashSet;

use super::copies::finish_purges;
use super::purge::unclean_remark;
use super::{Purged, traces};
use crate::access::Caller;
use crate::engine::{Engine, Writer};
use crate::error::Result;
use crate::memory::{Change, Notice, Operation, Refusal, Revision, Tombstone, Tombstones};
use crate::plan::Draft;
use crate::store::ledger;

/// The ledger's length and the number of tombstones when the two last agreed.
const IN_STEP: &str = "ledger in step at";

/// Brings a store that has just been opened in step with its ledger, and finishes a purge that was
/// cut short. Returns how many forgotten or rejected items were news to it.
pub fn catch_up(engine: &Engine) -> Result<usize> {
    let writer = engine.writer();
    finish_purges(&writer, &engine.home.copies_of_store())?;
    let state = || -> Result<String> {
        let length = engine
            .home
            .ledger_file()
            .metadata()
            .map_or(0, |file| file.len());
        Ok(format!("{length} {}", engine.store().tombstone_count()?))
    };
    if engine.store().setting(IN_STEP)?.as_deref().unwrap_or("0 0") == state()? {
        return Ok(0);
    }

    let listed = Tombstones::new(ledger::read(&engine.home)?);
    let known = engine.tombstones()?;
    let unlisted: Vec<_> = known
        .all()
        .iter()
        .filter(|tombstone| listed.is_news(tombstone))
        .cloned()
        .collect();
    ledger::append(&engine.home, &unlisted)?;
    let news = news_among(&known, listed.all());
    if !news.is_empty() {
        let mut draft = Draft::new(engine);
        refuse_covered(
            engine,
            &mut draft,
            &news,
            "before this store was made or restored",
        )?;
        let highest = news.iter().filter_map(|tombstone| tombstone.item).max();
        writer.reserve_ids(highest.map_or(0, |id| id.0))?;
        draft.tombstones = news.clone();
        let mut operation = Operation::new("keep out", "what was refused since", draft.instant());
        writer.commit(&mut draft, &mut operation)?;
        // Each backup learns of them if it is ever restored.
        finish_purges(&writer, &[])?;
    }
    writer.store().set_setting(IN_STEP, &state()?)?;
    let refused = news
        .iter()
        .filter(|tombstone| matches!(tombstone.refusal, Refusal::Rejected | Refusal::Forgotten));
    Ok(refused
        .filter_map(|tombstone| tombstone.item)
        .collect::<HashSet<_>>()
        .len())
}

/// The records that say something new, each joined to what was known.
fn news_among(known: &Tombstones, records: &[Tombstone]) -> Vec<Tombstone> {
    let new: Vec<_> = records
        .iter()
        .filter(|record| known.is_news(record))
        .collect();
    let earlier = new.iter().filter_map(|record| known.get(record));
    Tombstones::new(earlier.chain(new.iter().copied()).cloned())
        .all()
        .to_vec()
}

/// Plans the statuses that the tombstones call for.
fn refuse_covered(
    engine: &Engine,
    draft: &mut Draft,
    tombstones: &[Tombstone],
    when: &str,
) -> Result<()> {
    let tombstones = Tombstones::new(tombstones.iter().cloned());
    let projects = engine.projects();
    let covered = traces::items(engine.store(), &tombstones)?;
    draft.load(covered.keys().copied())?;
    for Revision { item, .. } in covered.values().filter_map(|history| history.last()) {
        if let Some(Tombstone { refusal, .. }) = tombstones.covering_item(item, &projects) {
            draft.refuse(item.id(), *refusal, &format!("{refusal} {when}"))?;
        }
    }
    Ok(())
}

/// Lays the tombstones of the caller's export, and carries out the purges among them. No job may be
/// running. Returns what was purged, and the changes to the items that were only forgotten or
/// rejected.
pub fn take_in_tombstones(
    writer: &Writer,
    caller: &Caller,
    exported: Vec<Tombstone>,
    dry_run: bool,
) -> Result<(Purged, Vec<Change>)> {
    let engine = writer.engine;
    let team = engine.team();
    exported.iter().try_for_each(Tombstone::check)?;
    let records: Vec<_> = exported
        .into_iter()
        .filter_map(|tombstone| team.imported_tombstone(caller, tombstone))
        .collect();
    let mut news = news_among(&*engine.tombstones()?, &records);

    if !caller.at_home {
        // An export can do nothing that its bearer could not do by hand.
        let covered = traces::items(engine.store(), &Tombstones::new(news.iter().cloned()))?;
        let projects = engine.projects();
        for Revision { item, .. } in covered.values().filter_map(|history| history.last()) {
            let bearer = team.author(&caller.person, &item.reach.workspace);
            if !bearer.may_write_in(item.reach.scope) {
                news.retain(|tombstone| {
                    !tombstone.is_for(item) && !tombstone.is_for_twin(item, &projects)
                });
            }
        }
    }

    let (purges, refusals): (Vec<_>, Vec<_>) = news
        .into_iter()
        .partition(|tombstone| tombstone.refusal == Refusal::Purged);
    let doomed = traces::doomed(engine.store(), &Tombstones::new(purges.iter().cloned()))?;
    let mut purged = Purged {
        purged: doomed.items.keys().copied().collect(),
        messages: doomed.messages.len(),
        remains: Vec::new(),
    };
    let lay = |tombstones: Vec<Tombstone>, mut operation: Operation| -> Result<Vec<Change>> {
        let mut draft = Draft::new(engine);
        refuse_covered(engine, &mut draft, &tombstones, "in another home")?;
        draft.tombstones = tombstones;
        let changes = draft.new_changes();
        if !dry_run {
            writer.commit(&mut draft, &mut operation)?;
        }
        Ok(changes)
    };
    let now = engine.now().timestamp();
    if !purges.is_empty() {
        let notice = Some(Notice::Author).filter(|_| !doomed.is_empty());
        lay(
            purges,
            Operation {
                notice,
                ..caller.operation(Operation::PURGE, "that an export carried", now)
            },
        )?;
        let unclean = finish_purges(writer, &engine.home.copies_of_store())?;
        purged
            .remains
            .extend(unclean.iter().map(|copy| unclean_remark(copy, caller)));
    }
    let changes = lay(
        refusals,
        caller.operation("ingest", "of what an export keeps out", now),
    )?;
    Ok((purged, changes))
}
