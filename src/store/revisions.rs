//! Writes and reads the revisions of items. `parts` has the tables that hang from them.

use std::collections::{BTreeMap, HashMap, HashSet};

use duckdb::{Connection, params};

use super::values::{Columns, texts, time};
use super::{Store, parts};
use crate::error::{Error, Result};
use crate::memory::{
    Assessment, Cause, ConversationId, Identity, Item, ItemId, Keys, Lifecycle, Links, ProjectId,
    Reach, Revision, Uid, WordedBy, Wording,
};

const SELECT: &str = "SELECT * FROM revisions";
const SELECT_WORDINGS: &str = "SELECT * FROM wordings";
/// Revisions read at a time, where all of them are wanted.
const PAGE: u64 = 50_000;

pub struct StoredWording {
    pub key: u64,
    pub item: ItemId,
    pub wording: Wording,
}

/// A revision whose wording, evidence, links and proposal have yet to be filled in.
struct Skeleton {
    revision: Revision,
    has_links: bool,
    has_proposal: bool,
}

impl StoredWording {
    /// Those that these revisions write.
    pub fn written_by(revisions: &[Revision]) -> impl Iterator<Item = Self> {
        let writing = revisions
            .iter()
            .filter(|revision| revision.keys.wording == revision.keys.revision);
        writing.map(|Revision { keys, item, .. }| Self {
            key: keys.wording,
            item: item.id(),
            wording: item.wording.clone(),
        })
    }

    fn read(row: &mut Columns) -> Result<Self> {
        Ok(Self {
            key: row.get()?,
            item: ItemId(row.get()?),
            wording: Wording {
                title: row.get()?,
                text: row.get()?,
                tags: row.texts()?,
                worded_by: row.word()?,
            },
        })
    }
}

pub(super) fn insert(connection: &Connection, revisions: &[Revision]) -> Result<()> {
    super::append(connection, "revisions", revisions, |table, revision| {
        let Revision { keys, item, .. } = revision;
        let Item {
            identity,
            lifecycle,
            reach,
            assessment,
            ..
        } = item;
        table.append_row(params![
            keys.revision,
            keys.wording,
            keys.evidence,
            parts::has_links(item),
            lifecycle.proposal.is_some(),
            revision.operation,
            time(revision.written_at),
            revision.previous,
            revision.effect.name(),
            revision.exists,
            identity.id.0,
            identity.uid.0,
            identity.version,
            item.layer.name(),
            item.kind.name(),
            lifecycle.status.name(),
            lifecycle.cause.map(Cause::name),
            lifecycle.reason,
            lifecycle.confirmed,
            lifecycle.pinned,
            lifecycle.expires_at.map(time),
            lifecycle.returns_at.map(time),
            lifecycle.overtaken,
            lifecycle.made_core,
            lifecycle.nominated,
            reach.scope.name(),
            reach.person,
            reach.workspace,
            reach.agent,
            reach.department,
            reach.project.map(|project| project.0),
            reach.standing,
            assessment.importance,
            assessment.confidence,
            assessment.explicit,
            assessment.plain_correction,
            texts(&assessment.signals),
            time(item.created_at),
            time(item.updated_at),
        ])
    })?;
    super::append(
        connection,
        "wordings",
        StoredWording::written_by(revisions),
        |table, stored| {
            let Wording {
                title,
                text,
                tags,
                worded_by,
            } = &stored.wording;
            table.append_row(params![
                stored.key,
                stored.item.0,
                title,
                text,
                texts(tags),
                worded_by.name()
            ])
        },
    )?;
    parts::insert(connection, revisions)
}

fn skeleton(row: &mut Columns) -> Result<Skeleton> {
    let keys = Keys {
        revision: row.get()?,
        wording: row.get()?,
        evidence: row.get()?,
    };
    let has_links = row.get()?;
    let has_proposal = row.get()?;
    // Fields are read in the order in which they stand here, which is that of the columns.
    let revision = Revision {
        keys,
        operation: row.get()?,
        written_at: row.time()?,
        previous: row.get()?,
        effect: row.word()?,
        exists: row.get()?,
        item: Item {
            identity: Identity {
                id: ItemId(row.get()?),
                uid: Uid(row.get()?),
                version: row.get()?,
                aliases: Vec::new(),
            },
            layer: row.word()?,
            kind: row.word()?,
            lifecycle: Lifecycle {
                status: row.word()?,
                cause: row.optional_word()?,
                reason: row.get()?,
                confirmed: row.get()?,
                pinned: row.get()?,
                expires_at: row.optional_time()?,
                returns_at: row.optional_time()?,
                overtaken: row.get()?,
                made_core: row.get()?,
                nominated: row.get()?,
                proposal: None,
            },
            reach: Reach {
                scope: row.word()?,
                person: row.get()?,
                workspace: row.get()?,
                agent: row.get()?,
                department: row.get()?,
                project: row.get::<Option<u64>>()?.map(ProjectId),
                standing: row.get()?,
            },
            assessment: Assessment {
                importance: row.get()?,
                confidence: row.get()?,
                explicit: row.get()?,
                plain_correction: row.get()?,
                signals: row.texts()?,
            },
            created_at: row.time()?,
            updated_at: row.time()?,
            wording: Wording {
                title: None,
                text: String::new(),
                tags: Vec::new(),
                worded_by: WordedBy::Person,
            },
            evidence: Vec::new(),
            context: Vec::new(),
            links: Links::default(),
        },
    };
    Ok(Skeleton {
        revision,
        has_links,
        has_proposal,
    })
}

fn missing(revision: u64) -> Error {
    Error::failed(format!("revision {revision} is missing from the store"))
        .hint("delete the `index` folder beside the store, which is then rebuilt")
}

impl Store {
    /// The revisions under these keys, in the same order.
    pub fn revisions(&self, keys: &[Keys]) -> Result<Vec<Revision>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let each = |part: fn(&Keys) -> u64| keys.iter().map(part).collect::<Vec<_>>();
        // Looking a row up costs by the column, so the wide table is read beside the narrow ones.
        let (skeletons, wordings, evidence) = std::thread::scope(|scope| {
            let narrow = scope.spawn(|| {
                let wordings = self.by_key(
                    SELECT_WORDINGS,
                    &each(|keys| keys.wording),
                    StoredWording::read,
                );
                (wordings, self.evidence(&each(|keys| keys.evidence)))
            });
            let skeletons = self.linked_skeletons(&each(|keys| keys.revision));
            let (wordings, evidence) = narrow.join().expect("reading does not panic");
            (skeletons, wordings, evidence)
        });
        let skeletons = skeletons?;
        let evidence = evidence?;
        let wordings: HashMap<_, _> = wordings?
            .into_iter()
            .map(|stored| (stored.key, stored.wording))
            .collect();
        let whole = |keys: &Keys| {
            let mut revision = skeletons
                .get(&keys.revision)
                .ok_or_else(|| missing(keys.revision))?
                .clone();
            revision.item.wording = wordings
                .get(&keys.wording)
                .ok_or_else(|| missing(keys.wording))?
                .clone();
            (revision.item.evidence, revision.item.context) =
                evidence.get(&keys.evidence).cloned().unwrap_or_default();
            Ok(revision)
        };
        keys.iter().map(whole).collect()
    }

    /// The revisions with their links and proposals, by number.
    fn linked_skeletons(&self, numbers: &[u64]) -> Result<HashMap<u64, Revision>> {
        let skeletons = self.by_key(SELECT, numbers, skeleton)?;
        let those = |has_part: fn(&Skeleton) -> bool| -> Vec<u64> {
            skeletons
                .iter()
                .filter(|one| has_part(one))
                .map(|one| one.revision.keys.revision)
                .collect()
        };
        let with_links = those(|one| one.has_links);
        let with_proposal = those(|one| one.has_proposal);
        let mut revisions = skeletons
            .into_iter()
            .map(|one| (one.revision.keys.revision, one.revision))
            .collect();
        self.fill_links(&with_links, &mut revisions)?;
        self.fill_proposals(&with_proposal, &mut revisions)?;
        Ok(revisions)
    }

    /// The revisions in which a column has one of these numbers, oldest first.
    fn revisions_where(&self, column: &str, numbers: &[u64]) -> Result<Vec<Revision>> {
        let mut keys = self.where_in(
            "SELECT key, wording, evidence FROM revisions",
            column,
            numbers,
            keys,
        )?;
        keys.sort_unstable_by_key(|keys| keys.revision);
        self.revisions(&keys)
    }

    /// Every revision of each of these items that the store has, oldest first.
    pub fn histories(&self, ids: &[ItemId]) -> Result<BTreeMap<ItemId, Vec<Revision>>> {
        let numbers: Vec<_> = ids.iter().map(|id| u64::from(id.0)).collect();
        let mut histories = BTreeMap::<_, Vec<_>>::new();
        for revision in self.revisions_where("item", &numbers)? {
            histories
                .entry(revision.item.id())
                .or_default()
                .push(revision);
        }
        Ok(histories)
    }

    pub fn revisions_of_operation(&self, operation: u64) -> Result<Vec<Revision>> {
        self.revisions_where("operation", &[operation])
    }

    /// Visits, in order, the revisions after `after` up to `last`, but for some that a later one
    /// outdates.
    pub fn replay(
        &self,
        after: u64,
        last: u64,
        mut visit: impl FnMut(&Revision) -> Result<()>,
    ) -> Result<()> {
        let sql = "SELECT max(key), arg_max(wording, key), arg_max(evidence, key) FROM revisions
                   WHERE key > ? AND key <= ? GROUP BY item ORDER BY 1";
        for start in (after..last).step_by(PAGE as usize) {
            let keys = self.rows(sql, [start, start + PAGE], keys)?;
            self.revisions(&keys)?.iter().try_for_each(&mut visit)?;
        }
        Ok(())
    }

    /// The wordings with keys after `after`, up to `last`.
    pub fn wordings_between(&self, after: u64, last: u64) -> Result<Vec<StoredWording>> {
        self.rows(
            &format!("{SELECT_WORDINGS} WHERE key > ? AND key <= ? ORDER BY key"),
            [after, last],
            StoredWording::read,
        )
    }

    /// The id of every conversation that it holds.
    pub fn conversation_ids(&self) -> Result<Vec<ConversationId>> {
        self.rows("SELECT id FROM conversations", [], |row| {
            row.get().map(ConversationId)
        })
    }

    /// The uid of every item that it holds.
    pub fn uids(&self) -> Result<HashSet<Uid>> {
        let uids = self.rows("SELECT DISTINCT uid FROM revisions", [], |row| {
            row.get().map(Uid)
        })?;
        Ok(uids.into_iter().collect())
    }
}

fn keys(row: &mut Columns) -> Result<Keys> {
    Ok(Keys {
        revision: row.get()?,
        wording: row.get()?,
        evidence: row.get()?,
    })
}
