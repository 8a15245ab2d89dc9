//! Format 1 stored each revision as JSON. This takes them apart, under the same numbers.

use std::collections::{BTreeSet, HashMap};

use super::project_named;
use crate::access::Team;
use crate::error::{Doing, Result};
use crate::memory::{
    Effect, ExportedItem, ItemFields, ItemId, Keys, ProjectChanges, Refusal, Revision, Source,
    Tombstone, Uid, Usage,
};
use crate::store::values::Columns;
use crate::store::{Store, WritableStore, revisions, tombstones};
use crate::text::words::hash;

const PAGE: u64 = 20_000;
const SELECT: &str = "
    SELECT revisions.key, wording, operation, coalesce(done_at, 0), previous, what, present, state, title, text, tags
    FROM revisions JOIN wordings ON wordings.key = wording LEFT JOIN operations ON operations.id = operation
    WHERE revisions.key > ? AND revisions.key <= ? ORDER BY revisions.key";

/// An item's evidence as its latest revision so far has it.
struct LatestEvidence {
    key: u64,
    /// Of its evidence and context without their quotes.
    hash: u64,
    /// What the item was first saved with, as a command's id and its words.
    first_command: Option<(Source, String)>,
}

pub(super) fn copy(old: &Store, new: &WritableStore, projects: &mut ProjectChanges) -> Result<()> {
    let imported = imported_items(old)?;
    let mut evidence = HashMap::new();
    let mut refused = BTreeSet::new();
    for after in (0..old.latest()?.revision).step_by(PAGE as usize) {
        let mut page = Vec::new();
        for (mut revision, project) in old.rows(SELECT, [after, after + PAGE], read)? {
            let item = &mut revision.item;
            item.reach.project = project_named(projects, &item.reach.person, project);
            if let Some(&original) = imported.get(&item.id()) {
                item.identity.uid = original;
            }
            if revision.exists && item.lifecycle.status.is_refused() {
                refused.insert(item.id());
            } else {
                refused.remove(&item.id());
            }
            settle_evidence(&mut revision, &mut evidence);
            page.push(revision);
        }
        new.write(|connection| revisions::insert(connection, &page))?;
    }

    let mut laid = Vec::new();
    for history in new.histories(&Vec::from_iter(refused))?.into_values() {
        let mut states: Vec<_> = history.into_iter().map(|revision| revision.item).collect();
        let Some(item) = states.pop() else { continue };
        let refusal = Refusal::of(item.lifecycle.status);
        laid.push(Tombstone::of_item(
            &item,
            &states,
            refusal,
            item.updated_at,
            &projects.projects,
        ));
    }
    new.write(|connection| tombstones::append_all(connection, &laid, None).map(drop))
}

/// The uid that each item from an export had in its first home. Format 1 kept those as the lines of
/// a file.
fn imported_items(old: &Store) -> Result<HashMap<ItemId, Uid>> {
    let team = old.document::<Team>("team")?;
    let files: Vec<_> = team.users.iter().map(|user| hash(&user.name)).collect();
    let lines = old.where_in("SELECT item, line FROM file_lines", "file", &files, |row| {
        Ok((ItemId(row.get()?), Uid(row.get()?)))
    })?;
    Ok(lines.into_iter().collect())
}

/// Returns the revision with the name of its project.
fn read(row: &mut Columns) -> Result<(Revision, Option<String>)> {
    let number = row.get()?;
    let keys = Keys {
        revision: number,
        wording: row.get()?,
        evidence: number,
    };
    let operation = row.get()?;
    let written_at = row.time()?;
    let previous = Some(row.get()?).filter(|&previous| previous > 0);
    let effect = row.word()?;
    let exists = row.get()?;
    // An infinite confidence was written as null, which left the store unreadable.
    let state = row
        .get::<String>()?
        .replace(r#","confidence":null,"#, r#","confidence":1,"#);
    let mut fields: ItemFields =
        serde_json::from_str(&state).doing(format!("read revision {number}"))?;
    fields.title = row.get::<Option<String>>()?.unwrap_or_default();
    fields.text = row.get()?;
    fields.tags = serde_json::from_str(&row.get::<String>()?)?;
    let project = fields.project.take();
    let mut item = ExportedItem {
        item: fields,
        uses: Usage::default(),
        parts: None,
    }
    .unchecked();
    item.repair();
    Ok((
        Revision {
            keys,
            operation,
            written_at,
            previous,
            effect,
            exists,
            item,
        },
        project,
    ))
}

/// Stores evidence only where it changes, and gives it the one quote that is certain: the words
/// with which a command first saved the item.
fn settle_evidence(revision: &mut Revision, latest: &mut HashMap<ItemId, LatestEvidence>) {
    let item = &mut revision.item;
    let hash = hash(&format!("{:?} {:?}", item.evidence, item.context));
    let known = latest.entry(item.id()).or_insert_with(|| {
        let is_saved = matches!(revision.effect, Effect::Added | Effect::Proposed);
        let command = item
            .evidence
            .first()
            .filter(|first| is_saved && first.source.is_command());
        let first_command = command.map(|first| (first.source.clone(), item.wording.text.clone()));
        LatestEvidence {
            key: revision.keys.revision,
            hash,
            first_command,
        }
    });
    if known.hash != hash {
        known.key = revision.keys.revision;
        known.hash = hash;
    }
    revision.keys.evidence = known.key;
    if let Some((source, words)) = &known.first_command
        && let Some(evidence) = item
            .evidence
            .iter_mut()
            .find(|evidence| evidence.source == *source)
    {
        evidence.quote = Some(words.clone());
    }
}
