//! Decides what a purge erases, and says what it leaves.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::copies::{Unclean, finish_purges};
use super::{ChosenMessages, traces};
use crate::access::Caller;
use crate::engine::{Engine, Writer};
use crate::error::{Error, Result};
use crate::memory::{
    Item, ItemId, Message, Notice, Operation, Origin, Patch, Refusal, Revision, Tombstone,
    Tombstones,
};
use crate::plan::Draft;
use crate::text::dates::without_anchors;
use crate::text::phrases::Phrase;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Purged {
    pub purged: Vec<ItemId>,
    /// How many went with them.
    pub messages: usize,
    /// What still holds their words, each with what to do about it.
    pub remains: Vec<String>,
}

/// Erases items with the messages behind them, and chosen messages with the guesses made from them.
/// Without an `operation` to log it as, it only says what it would do. No job may be running.
pub fn purge(
    writer: &Writer,
    caller: &Caller,
    ids: &[ItemId],
    chosen: &ChosenMessages,
    operation: Option<Operation>,
) -> Result<Purged> {
    let engine = writer.engine;
    let mut draft = Draft::new(engine);
    let histories = engine.store().histories(ids)?;
    let mut named = Vec::new();
    for &id in ids {
        // One whose creation was undone is still in the log.
        let card = engine
            .catalog()
            .latest(id)
            .copied()
            .filter(|card| caller.reader().sees(card));
        caller.must_be_able_to_purge(&card.ok_or_else(|| Error::no_item(id))?)?;
        named.extend(
            histories
                .get(&id)
                .and_then(|history| history.last())
                .map(|latest| latest.item.clone()),
        );
    }
    let (guesses, staying) = chosen.items(engine, &mut draft, &caller.person)?;
    let all_ids: Vec<_> = named.iter().chain(&guesses).map(Item::id).collect();

    let mut tombstones = item_tombstones(engine, &draft, caller, &named)?;
    let mut behind_items = ChosenMessages {
        messages: messages_behind(engine, &tombstones)?,
        ..ChosenMessages::default()
    };
    behind_items
        .messages
        .retain(|message| chosen.messages.iter().all(|other| other.key != message.key));
    // The person named a conversation, so the same words in another one stay.
    let for_guesses = item_tombstones(engine, &draft, caller, &guesses)?;
    tombstones.extend(for_guesses.into_iter().map(Tombstone::without_messages));
    for messages in [chosen, &behind_items]
        .into_iter()
        .filter(|some| !some.messages.is_empty())
    {
        tombstones.push(messages.tombstone(engine, &caller.person, Refusal::Purged)?);
    }

    let mut remains: Vec<_> = staying
        .iter()
        .map(|item| still_holds(item.id(), "quotes one of its messages"))
        .collect();
    for history in histories.values() {
        remains.extend(remains_of(engine, caller, history, &all_ids)?);
    }
    let mut purged = Purged {
        purged: all_ids,
        messages: chosen.messages.len() + behind_items.messages.len(),
        remains,
    };
    let Some(mut operation) = operation.filter(|_| !tombstones.is_empty()) else {
        return Ok(purged);
    };

    // Each is forgotten first, so that its digest loses its line and what it would have replaced is
    // free again.
    for &id in &purged.purged {
        draft.refuse(id, Refusal::Purged, "purged")?;
    }
    draft.tombstones = tombstones;
    let is_any_shared = named.iter().any(|item| item.reach.scope.is_shared());
    operation.notice = Some(if is_any_shared {
        Notice::Admins
    } else {
        Notice::Author
    });
    let request = operation.request.clone();
    let keep_remarks = |remains: &[String]| match &request {
        Some(request) => writer.store().set_purge_remarks(request, remains),
        None => Ok(()),
    };
    keep_remarks(&purged.remains)?;
    writer.commit(&mut draft, &mut operation)?;
    let unclean = finish_purges(writer, &engine.home.copies_of_store())?;
    purged
        .remains
        .extend(unclean.iter().map(|copy| unclean_remark(copy, caller)));
    if !unclean.is_empty() {
        keep_remarks(&purged.remains)?;
    }
    Ok(purged)
}

/// Erases the text of a reverted patch whose memory is gone.
pub fn erase_patch(writer: &Writer, patch: &Patch) -> Result<()> {
    let engine = writer.engine;
    let mut draft = Draft::new(engine);
    let mut tombstone = Tombstone::new(
        engine.new_uid()?,
        Some(patch.added.person.clone()),
        Refusal::Purged,
        draft.instant(),
    );
    tombstone.patches.push(patch.added.at);
    draft.tombstones.push(tombstone);
    writer.commit(
        &mut draft,
        &mut Operation::new(Operation::PURGE, "of a patch", engine.now().timestamp()),
    )?;
    match finish_purges(writer, &engine.home.copies_of_store())?.first() {
        Some(_) => Err(Error::failed(
            "the patch is out, but a copy of the store could not be cleaned",
        )
        .hint("`dormouse doctor` names it")),
        None => Ok(()),
    }
}

fn item_tombstones(
    engine: &Engine,
    draft: &Draft,
    caller: &Caller,
    items: &[Item],
) -> Result<Vec<Tombstone>> {
    let refused = items.iter().map(|item| {
        (
            item.clone(),
            Refusal::Purged,
            item.said_at().max(draft.instant()),
        )
    });
    let patches = engine.store().patches()?;
    let mut tombstones = Vec::new();
    for mut tombstone in draft.tombstones_for(refused.collect())? {
        let reverted = patches
            .iter()
            .filter(|patch| patch.reverted.is_some() && Some(patch.item) == tombstone.item);
        tombstone.patches = reverted.map(|patch| patch.added.at).collect();
        // An admin who purges a shared item has no say over its author's conversations.
        let is_own = tombstone.person.as_ref() == Some(&caller.person);
        tombstones.push(if is_own {
            tombstone
        } else {
            tombstone.without_messages()
        });
    }
    Ok(tombstones)
}

/// A message that is here already cannot have been said after the purge, whatever its time says.
fn messages_behind(engine: &Engine, tombstones: &[Tombstone]) -> Result<Vec<Message>> {
    let timeless = tombstones.iter().map(|tombstone| Tombstone {
        at: Timestamp::MAX,
        ..tombstone.clone()
    });
    traces::messages(engine.store(), &Tombstones::new(timeless))
}

fn still_holds(id: ItemId, how: &str) -> String {
    format!("{id} {how}: `dormouse purge {id}`")
}

/// Only the home's owner is told where its files are.
pub(super) fn unclean_remark(copy: &Unclean, caller: &Caller) -> String {
    if caller.at_home {
        format!(
            "{} could not be cleaned ({}): delete it",
            copy.path.display(),
            copy.cause
        )
    } else {
        "a backup on the server could not be cleaned: ask whoever runs it for `dormouse doctor`"
            .into()
    }
}

/// What will still hold the words of the item with this history.
fn remains_of(
    engine: &Engine,
    caller: &Caller,
    history: &[Revision],
    purged: &[ItemId],
) -> Result<Vec<String>> {
    let store = engine.store();
    let Some(Revision { item, .. }) = history.last() else {
        return Ok(Vec::new());
    };
    let id = item.id();
    let texts: BTreeSet<_> = history
        .iter()
        .map(|revision| revision.item.wording.text.as_str())
        .collect();
    let mut others = BTreeMap::new();
    for text in texts.iter().filter(|text| !Phrase::of(text).is_short) {
        let holders = store.items_containing(without_anchors(text).trim_end_matches(['.', '!']))?;
        others.extend(
            holders
                .into_iter()
                .map(|other| (other, "has or had the same words")),
        );
    }
    for Revision { item: other, .. } in store
        .histories(&store.items_linking_to(&[id])?)?
        .values()
        .flatten()
    {
        if other.links.shared_from == Some(id) {
            others.insert(other.id(), "is its shared copy");
        } else if other.links.folds.contains(&id) {
            // A digest sheds its lines.
            others.remove(&other.id());
        }
    }
    others.extend(
        item.links
            .shared_from
            .map(|original| (original, "is the original that was shared")),
    );
    others.extend(
        item.links
            .folds
            .iter()
            .map(|&original| (original, "is an original behind it")),
    );
    let reader = caller.reader_everywhere();
    let is_known = |other: ItemId| {
        engine
            .catalog()
            .latest(other)
            .is_some_and(|card| reader.sees(card) || reader.is_author(card))
    };
    others.retain(|&other, _| !purged.contains(&other) && is_known(other));
    let mut remains: Vec<_> = others
        .into_iter()
        .map(|(other, how)| still_holds(other, how))
        .collect();

    for Patch {
        number,
        item: source,
        text,
        reverted,
        ..
    } in store.patches()?
    {
        if reverted.is_none() && (source == id || texts.contains(text.as_str())) {
            remains.push(format!(
                "patch {number} of the identity holds it: `dormouse identity revert {number}`"
            ));
        }
    }
    for evidence in item
        .evidence
        .iter()
        .filter(|_| item.reach.person == caller.person)
    {
        if matches!(evidence.source.origin, Origin::Line { .. }) {
            remains.push(format!(
                "your own file {} is left as it is",
                evidence.place()
            ));
        }
    }
    Ok(remains)
}
