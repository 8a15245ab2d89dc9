//! The tables that hang from a revision: its evidence, its links and its proposal.

use std::collections::HashMap;

use duckdb::{Connection, params};

use super::values::{Columns, texts, time};
use super::{Store, append};
use crate::error::{Error, Result};
use crate::memory::{
    Edit, Evidence, Item, ItemId, Kind, Links, Origin, Proposal, Revision, Source, Speaker, Uid,
};

/// An item's evidence, and its context.
type Cited = (Vec<Evidence>, Vec<Source>);

pub(super) fn has_links(item: &Item) -> bool {
    item.links.all().next().is_some() || !item.identity.aliases.is_empty()
}

fn links_of(item: &Item) -> Vec<(&'static str, u64)> {
    let Links {
        replaces,
        replaced_by,
        disputed_by,
        folds,
        digest,
        shared_from,
    } = &item.links;
    let relations = [
        ("replaces", replaces.as_slice()),
        ("replaced_by", replaced_by.as_slice()),
        ("disputed_by", disputed_by.as_slice()),
        ("folds", folds.as_slice()),
        ("digest", digest.as_slice()),
        ("shared_from", shared_from.as_slice()),
    ];
    let to_items = relations
        .into_iter()
        .flat_map(|(relation, ids)| ids.iter().map(move |id| (relation, id.0.into())));
    to_items
        .chain(item.identity.aliases.iter().map(|alias| ("alias", alias.0)))
        .collect()
}

fn add_link(item: &mut Item, relation: &str, target: u64) -> Result<()> {
    let id = || u32::try_from(target).map(ItemId);
    match relation {
        "replaces" => item.links.replaces.push(id()?),
        "replaced_by" => item.links.replaced_by = Some(id()?),
        "disputed_by" => item.links.disputed_by.push(id()?),
        "folds" => item.links.folds.push(id()?),
        "digest" => item.links.digest = Some(id()?),
        "shared_from" => item.links.shared_from = Some(id()?),
        "alias" => item.identity.aliases.push(Uid(target)),
        other => return Err(unknown(other)),
    }
    Ok(())
}

fn unknown(word: &str) -> Error {
    Error::failed(format!("`{word}` is no value that Dormouse writes"))
}

/// As the columns `origin`, `place` and `detail`.
fn origin_columns(origin: &Origin) -> (&'static str, Option<&str>, Option<String>) {
    match origin {
        Origin::Message {
            conversation,
            message,
        } => ("message", Some(conversation), Some(message.clone())),
        Origin::Line { file, line } => ("line", Some(file), Some(line.to_string())),
        Origin::Command { request, agent } => ("command", agent.as_deref(), Some(request.clone())),
        Origin::Withheld { person } => ("withheld", Some(person), None),
    }
}

fn read_origin(row: &mut Columns) -> Result<Origin> {
    let kind: String = row.get()?;
    let place: Option<String> = row.get()?;
    let detail = row.get::<Option<String>>()?.unwrap_or_default();
    Ok(match (kind.as_str(), place) {
        ("message", Some(conversation)) => Origin::Message {
            conversation,
            message: detail,
        },
        ("line", Some(file)) => Origin::Line {
            file,
            line: detail.parse()?,
        },
        ("command", agent) => Origin::Command {
            request: detail,
            agent,
        },
        ("withheld", Some(person)) => Origin::Withheld { person },
        (other, _) => return Err(unknown(other)),
    })
}

fn speaker_column(speaker: &Speaker) -> &'static str {
    match speaker {
        Speaker::Person => "person",
        Speaker::Other(_) => "other",
        Speaker::Agent => "agent",
        Speaker::Unknown => "unknown",
    }
}

fn read_speaker(row: &mut Columns) -> Result<Option<Speaker>> {
    let kind: Option<String> = row.get()?;
    let name = row.get()?;
    Ok(match (kind.as_deref(), name) {
        (None, _) => None,
        (Some("person"), _) => Some(Speaker::Person),
        (Some("other"), Some(name)) => Some(Speaker::Other(name)),
        (Some("agent"), _) => Some(Speaker::Agent),
        (Some("unknown"), _) => Some(Speaker::Unknown),
        (Some(other), _) => return Err(unknown(other)),
    })
}

pub(super) fn insert(connection: &Connection, revisions: &[Revision]) -> Result<()> {
    let with_new_evidence = revisions
        .iter()
        .filter(|revision| revision.keys.evidence == revision.keys.revision);
    append(
        connection,
        "evidence",
        with_new_evidence,
        |table, Revision { keys, item, .. }| {
            for (position, source) in item.cited().enumerate() {
                // The context comes after the evidence.
                let evidence = item.evidence.get(position);
                let (origin, place, detail) = origin_columns(&source.origin);
                table.append_row(params![
                    keys.revision,
                    item.id().0,
                    position,
                    time(source.at),
                    origin,
                    place,
                    detail,
                    evidence.map(|evidence| speaker_column(&evidence.speaker)),
                    evidence.and_then(|evidence| evidence.speaker.name()),
                    evidence.and_then(|evidence| evidence.quote.as_deref()),
                ])?;
            }
            Ok(())
        },
    )?;

    let with_links = revisions
        .iter()
        .filter(|revision| has_links(&revision.item));
    append(
        connection,
        "links",
        with_links,
        |table, Revision { keys, item, .. }| {
            for (position, (relation, target)) in links_of(item).into_iter().enumerate() {
                table.append_row(params![
                    keys.revision,
                    item.id().0,
                    position,
                    relation,
                    target
                ])?;
            }
            Ok(())
        },
    )?;

    let proposals = revisions
        .iter()
        .filter_map(|revision| Some((revision, revision.item.lifecycle.proposal.as_ref()?)));
    append(
        connection,
        "proposals",
        proposals,
        |table, (revision, proposal)| {
            let edit = proposal.edit.clone().unwrap_or_default();
            table.append_row(params![
                revision.keys.revision,
                revision.item.id().0,
                proposal.action.name(),
                proposal.reason,
                proposal.edit.is_some(),
                edit.title,
                edit.text,
                edit.tags.is_some(),
                texts(edit.tags.as_deref().unwrap_or_default()),
                edit.kind.map(Kind::name),
                edit.importance,
                edit.expires,
            ])
        },
    )
}

fn read_proposal(row: &mut Columns) -> Result<Proposal> {
    let action = row.word()?;
    let reason = row.get()?;
    let has_edit: bool = row.get()?;
    let title = row.get()?;
    let text = row.get()?;
    let sets_tags: bool = row.get()?;
    let tags = sets_tags.then_some(row.texts()?);
    let edit = Edit {
        title,
        text,
        tags,
        kind: row.optional_word()?,
        importance: row.get()?,
        expires: row.get()?,
    };
    Ok(Proposal {
        action,
        reason,
        edit: has_edit.then_some(edit),
    })
}

impl Store {
    pub(super) fn evidence(&self, keys: &[u64]) -> Result<HashMap<u64, Cited>> {
        let select = "SELECT key, position, said_at, origin, place, detail, speaker, speaker_name, quote FROM evidence";
        let mut rows = self.by_key(select, keys, |row| {
            let order: (u64, u32) = (row.get()?, row.get()?);
            let source = Source {
                at: row.time()?,
                origin: read_origin(row)?,
            };
            Ok((order, source, read_speaker(row)?, row.get()?))
        })?;
        rows.sort_unstable_by_key(|(order, ..)| *order);
        let mut cited = HashMap::<_, Cited>::new();
        for ((key, _), source, speaker, quote) in rows {
            let (evidence, context) = cited.entry(key).or_default();
            match speaker {
                Some(speaker) => evidence.push(Evidence {
                    source,
                    speaker,
                    quote,
                }),
                None => context.push(source),
            }
        }
        Ok(cited)
    }

    pub(super) fn fill_links(
        &self,
        keys: &[u64],
        revisions: &mut HashMap<u64, Revision>,
    ) -> Result<()> {
        let mut rows: Vec<(u64, u32, String, u64)> = self.where_in(
            "SELECT key, position, relation, target FROM links",
            "key",
            keys,
            |row| Ok((row.get()?, row.get()?, row.get()?, row.get()?)),
        )?;
        rows.sort_unstable();
        for (key, _, relation, target) in rows {
            if let Some(revision) = revisions.get_mut(&key) {
                add_link(&mut revision.item, &relation, target)?;
            }
        }
        Ok(())
    }

    pub(super) fn fill_proposals(
        &self,
        keys: &[u64],
        revisions: &mut HashMap<u64, Revision>,
    ) -> Result<()> {
        let select = "SELECT * EXCLUDE (item) FROM proposals";
        for (key, proposal) in
            self.by_key(select, keys, |row| Ok((row.get()?, read_proposal(row)?)))?
        {
            if let Some(revision) = revisions.get_mut(&key) {
                revision.item.lifecycle.proposal = Some(proposal);
            }
        }
        Ok(())
    }
}
