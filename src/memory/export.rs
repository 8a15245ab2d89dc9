//! The lines of a JSON Lines export. People keep these files, so every field of format 1 stays
//! where it was, and what format 2 adds stands beside it.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Assessment, Evidence, Identity, IncomingMessage, Item, ItemId, Kind, Layer, Lifecycle, Links,
    Message, Origin, Project, ProjectRef, Projects, Reach, Repository, Scope, Source, SourceView,
    Stamps, Tombstone, Uid, WordedBy, Wording, checked_label, checked_text, checked_time,
    nearest_valid_time,
};
use crate::error::Result;
use crate::text::secrets;

pub const EXPORT_FORMAT: u32 = 2;

/// How much an item has been recalled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub times: u32,
    pub days: u32,
    pub last: Option<Timestamp>,
    /// When it last stood in a briefing as a recent note, which is no use.
    #[serde(skip)]
    pub briefed: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "dormouse", rename_all = "lowercase")]
pub enum Record {
    /// The first line.
    Export {
        format: u32,
    },
    Tombstone {
        tombstone: Tombstone,
    },
    Message(ExportedMessage),
    Item(Box<ExportedItem>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportedMessage {
    /// Its project is a name.
    pub message: IncomingMessage,
    pub reflected: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<Repository>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportedItem {
    pub item: ItemFields,
    pub uses: Usage,
    /// `None` in format 1.
    pub parts: Option<ExportedParts>,
}

/// An item as format 1 wrote it, in its store as in its exports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemFields {
    pub id: ItemId,
    pub version: u32,
    pub title: String,
    pub text: String,
    pub tags: Vec<String>,
    pub layer: Layer,
    pub kind: Kind,
    pub scope: Scope,
    pub project: Option<String>,
    pub person: String,
    pub workspace: String,
    pub agent: Option<String>,
    pub department: Option<String>,
    pub speaker: Option<String>,
    pub disputed: bool,
    pub sources: Vec<SourceView>,
    pub context: Vec<SourceView>,
    #[serde(flatten)]
    pub lifecycle: Lifecycle,
    #[serde(flatten)]
    pub assessment: Assessment,
    #[serde(flatten)]
    pub links: Links,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportedParts {
    pub uid: Uid,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Uid>,
    pub worded_by: WordedBy,
    pub standing: bool,
    pub evidence: Vec<Evidence>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<Repository>,
    /// `None` for an item that has never changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stamps: Option<Stamps>,
}

impl Record {
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Export { .. } => Ok(()),
            Self::Tombstone { tombstone } => tombstone.check(),
            Self::Message(exported) => exported.clone().incoming().check(),
            Self::Item(exported) => exported.checked().map(drop),
        }
    }
}

impl ExportedMessage {
    pub fn new(
        message: Message,
        reflected: bool,
        title: Option<String>,
        projects: &Projects,
    ) -> Self {
        let project = message.project.and_then(|id| projects.get(id));
        let Message {
            conversation,
            id,
            role,
            speaker,
            at,
            text,
            channel,
            ..
        } = message;
        let name = project.map(|project| ProjectRef::Name(project.name.clone()));
        Self {
            message: IncomingMessage {
                conversation,
                id,
                role,
                speaker,
                at: Some(at),
                text,
                channel,
                project: name,
                title,
            },
            reflected,
            repository: project.and_then(Project::known_repository),
        }
    }

    pub fn incoming(self) -> IncomingMessage {
        let project = self
            .message
            .project
            .as_ref()
            .map(|project| ProjectRef::new(project.name().into(), self.repository));
        IncomingMessage {
            project,
            ..self.message
        }
    }
}

impl ExportedItem {
    pub fn new(item: Item, stamps: Stamps, uses: Usage, projects: &Projects) -> Self {
        let project = item.reach.project.and_then(|id| projects.get(id));
        let stamps = Some(stamps).filter(|stamps| *stamps != Stamps::initial(&item));
        let fields = ItemFields {
            id: item.id(),
            version: item.identity.version,
            title: item.wording.shown_title(),
            speaker: item.speaker().map(String::from),
            disputed: item.is_disputed(),
            sources: item.evidence.iter().map(Evidence::view).collect(),
            context: item.context.iter().map(Source::view).collect(),
            text: item.wording.text,
            tags: item.wording.tags,
            layer: item.layer,
            kind: item.kind,
            scope: item.reach.scope,
            project: project.map(|project| project.name.clone()),
            person: item.reach.person,
            workspace: item.reach.workspace,
            agent: item.reach.agent,
            department: item.reach.department,
            lifecycle: item.lifecycle,
            assessment: item.assessment,
            links: item.links,
            created_at: item.created_at,
            updated_at: item.updated_at,
        };
        let parts = ExportedParts {
            uid: item.identity.uid,
            aliases: item.identity.aliases,
            worded_by: item.wording.worded_by,
            standing: item.reach.standing,
            evidence: item.evidence,
            repository: project.and_then(Project::known_repository),
            stamps,
        };
        Self {
            item: fields,
            uses,
            parts: Some(parts),
        }
    }

    pub fn project(&self) -> Option<ProjectRef> {
        let repository = self
            .parts
            .as_ref()
            .and_then(|parts| parts.repository.clone());
        self.item
            .project
            .clone()
            .map(|name| ProjectRef::new(name, repository))
    }

    pub fn stamps(&self, item: &Item) -> Stamps {
        match &self.parts {
            Some(parts) => parts
                .stamps
                .clone()
                .unwrap_or_else(|| Stamps::initial(item)),
            None => Stamps::guessed(item),
        }
    }

    /// The item as the file has it, without its project.
    pub fn unchecked(&self) -> Item {
        let fields = self.item.clone();
        let from_format_1 = |view| Evidence::from_format_1(view, self.item.speaker.as_deref());
        let is_agents = fields.agent.is_some()
            && matches!(&fields.sources[..], [first, ..]
            if matches!(from_format_1(first.clone()).source.origin, Origin::Command { agent: Some(_), .. }));
        let parts = self.parts.clone().unwrap_or_else(|| ExportedParts {
            uid: Uid::in_format_1(fields.id, fields.created_at),
            aliases: Vec::new(),
            worded_by: if is_agents {
                WordedBy::Agent
            } else {
                WordedBy::Person
            },
            standing: false,
            evidence: fields.sources.into_iter().map(from_format_1).collect(),
            repository: None,
            stamps: None,
        });
        let mut wording = Wording {
            title: None,
            text: fields.text,
            tags: fields.tags,
            worded_by: parts.worded_by,
        };
        wording.set_title(fields.title);
        Item {
            identity: Identity {
                id: fields.id,
                uid: parts.uid,
                aliases: parts.aliases,
                version: fields.version.max(1),
            },
            layer: fields.layer,
            kind: fields.kind,
            wording,
            evidence: parts.evidence,
            context: fields
                .context
                .into_iter()
                .map(|view| from_format_1(view).source)
                .collect(),
            lifecycle: fields.lifecycle,
            reach: Reach {
                scope: fields.scope,
                person: fields.person,
                workspace: fields.workspace,
                agent: fields.agent,
                department: fields.department,
                project: None,
                standing: parts.standing,
            },
            links: fields.links,
            assessment: fields.assessment,
            created_at: fields.created_at,
            updated_at: fields.updated_at,
        }
    }

    /// The item as it may be stored. An export is a file like any other, and may have been edited.
    pub fn checked(&self) -> Result<Item> {
        let mut item = self.unchecked();
        item.check()?;
        self.project().iter().try_for_each(ProjectRef::check)?;
        self.stamps(&item).check()?;
        if let Some(last) = self.uses.last {
            checked_time(last)?;
        }
        item.map_times(nearest_valid_time);

        let Item {
            wording, lifecycle, ..
        } = &mut item;
        wording.text = checked_text(&wording.text)?;
        wording.title = wording.title.as_deref().map(checked_label).transpose()?;
        wording.tags = super::checks::checked_tags(&wording.tags)?;
        for end in [&mut lifecycle.expires_at, &mut lifecycle.returns_at]
            .into_iter()
            .flatten()
        {
            *end = Timestamp::from_microsecond(end.as_microsecond())?;
        }
        if let Some(edit) = lifecycle
            .proposal
            .as_mut()
            .and_then(|proposal| proposal.edit.as_mut())
        {
            *edit = edit.checked()?;
        }
        let quotes = item
            .evidence
            .iter_mut()
            .flat_map(|evidence| &mut evidence.quote);
        for text in quotes
            .chain(&mut item.assessment.signals)
            .chain([&mut item.lifecycle.reason])
        {
            *text = secrets::mask(text).into_owned();
        }
        Ok(item)
    }
}

impl Item {
    /// Gives an item from another home the ids that its links have here, in its remarks too.
    pub fn renumber(&mut self, id: ItemId, new: impl Fn(ItemId) -> Option<ItemId>) {
        let names: HashMap<_, _> = self
            .links
            .all()
            .filter_map(|old| Some((old.to_string(), new(old)?.to_string())))
            .collect();
        let proposed = self
            .lifecycle
            .proposal
            .iter_mut()
            .map(|proposal| &mut proposal.reason);
        for remark in proposed
            .chain([&mut self.lifecycle.reason])
            .chain(&mut self.assessment.signals)
        {
            let words: Vec<_> = remark
                .split(' ')
                .map(|word| names.get(word).map_or(word, String::as_str))
                .collect();
            *remark = words.join(" ");
        }
        self.identity.id = id;
        self.links.retarget(new);
        self.unlink(|other| other == id);
    }
}
