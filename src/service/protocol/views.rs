//! Items and messages as replies have them.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::access::Reader;
use crate::memory::{
    Action, Cause, Evidence, Item, ItemId, Kind, Layer, Message, Projects, Proposal, Role, Scope,
    Source, SourceView, Status, Uid, WordedBy, Wording, last_day_before,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemView {
    pub id: ItemId,
    /// The same in every home that has the item.
    pub uid: Uid,
    pub version: u32,
    pub title: String,
    pub text: String,
    pub tags: Vec<String>,
    pub worded_by: WordedBy,
    pub layer: Layer,
    pub kind: Kind,
    pub status: Status,
    pub cause: Option<Cause>,
    pub scope: Scope,
    pub project: Option<String>,
    pub standing: bool,
    pub person: String,
    pub workspace: String,
    pub agent: Option<String>,
    pub department: Option<String>,
    pub shared_from: Option<ItemId>,
    pub speaker: Option<String>,
    pub importance: u8,
    pub confidence: f32,
    pub explicit: bool,
    pub confirmed: bool,
    pub pinned: bool,
    pub core: bool,
    pub disputed: bool,
    pub disputed_by: Vec<ItemId>,
    pub overtaken: bool,
    pub expires_at: Option<Timestamp>,
    pub returns_at: Option<Timestamp>,
    pub sources: Vec<SourceView>,
    pub context: Vec<SourceView>,
    pub replaces: Vec<ItemId>,
    pub replaced_by: Option<ItemId>,
    pub folds: Vec<ItemId>,
    pub digest: Option<ItemId>,
    pub made_core: bool,
    pub nominated: bool,
    pub proposal: Option<Proposal>,
    pub reason: String,
    pub signals: Vec<String>,
    pub said_at: Timestamp,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MessageView {
    pub agent: Option<String>,
    pub conversation: String,
    pub message: String,
    pub role: Role,
    pub speaker: Option<String>,
    pub at: Timestamp,
    pub text: String,
    pub channel: Option<String>,
    pub project: Option<String>,
}

impl ItemView {
    pub(in crate::service) fn new(mut item: Item, reader: &Reader, projects: &Projects) -> Self {
        reader.hide_origins(&mut item);
        Self {
            id: item.id(),
            uid: item.uids().fold(item.identity.uid, Uid::min),
            title: item.wording.shown_title(),
            speaker: item.speaker().map(String::from),
            core: item.is_core(),
            disputed: item.is_disputed(),
            said_at: item.said_at(),
            sources: item.evidence.iter().map(Evidence::view).collect(),
            context: item.context.iter().map(Source::view).collect(),
            version: item.identity.version,
            text: item.wording.text,
            tags: item.wording.tags,
            worded_by: item.wording.worded_by,
            layer: item.layer,
            kind: item.kind,
            status: item.lifecycle.status,
            cause: item.lifecycle.cause,
            reason: item.lifecycle.reason,
            confirmed: item.lifecycle.confirmed,
            pinned: item.lifecycle.pinned,
            overtaken: item.lifecycle.overtaken,
            expires_at: item.lifecycle.expires_at,
            returns_at: item.lifecycle.returns_at,
            made_core: item.lifecycle.made_core,
            nominated: item.lifecycle.nominated,
            proposal: item.lifecycle.proposal,
            scope: item.reach.scope,
            project: projects.name(item.reach.project),
            standing: item.reach.standing,
            person: item.reach.person,
            workspace: item.reach.workspace,
            agent: item.reach.agent,
            department: item.reach.department,
            importance: item.assessment.importance,
            confidence: item.assessment.confidence,
            explicit: item.assessment.explicit,
            signals: item.assessment.signals,
            shared_from: item.links.shared_from,
            disputed_by: item.links.disputed_by,
            replaces: item.links.replaces,
            replaced_by: item.links.replaced_by,
            folds: item.links.folds,
            digest: item.links.digest,
            created_at: item.created_at,
            updated_at: item.updated_at,
        }
    }

    pub fn own_title(&self) -> Option<&str> {
        Some(self.title.as_str()).filter(|title| *title != Wording::derived_title(&self.text))
    }

    /// Its kind, or "note" for an ordinary note.
    pub fn label(&self) -> &'static str {
        if self.layer == Layer::Note && self.kind != Kind::Digest {
            "note"
        } else {
            self.kind.name()
        }
    }

    pub fn end(&self) -> Option<Timestamp> {
        self.expires_at.filter(|_| !self.pinned)
    }

    pub fn last_day(&self, zone: &TimeZone) -> Option<Date> {
        self.end().map(|end| last_day_before(end, zone))
    }

    pub fn proposes(&self, action: Action) -> bool {
        self.proposal
            .as_ref()
            .is_some_and(|proposal| proposal.action == action)
    }

    pub fn proposed_text(&self) -> Option<&str> {
        self.proposal.as_ref()?.text()
    }

    /// The items whose retirement waits on this one's review.
    pub fn disputes(&self) -> &[ItemId] {
        if self.proposes(Action::Replace) {
            &self.replaces
        } else {
            &[]
        }
    }

    /// What sets it apart from an ordinary active, personal item.
    pub fn remarks(&self, zone: &TimeZone) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.status != Status::Active {
            remarks.push(self.status.to_string());
        }
        if self.core {
            remarks.push(if self.pinned { "pinned" } else { "core" }.into());
        }
        if self.disputed {
            remarks.push("disputed".into());
        }
        if self.scope != Scope::Personal {
            remarks.push(self.scope.to_string());
        }
        remarks.extend(self.project.iter().map(|project| format!("in {project}")));
        remarks.extend(self.last_day(zone).map(|day| format!("through {day}")));
        remarks.extend(self.tags.iter().map(|tag| format!("#{tag}")));
        remarks
    }
}

impl MessageView {
    pub(in crate::service) fn new(message: Message, projects: &Projects) -> Self {
        let Message {
            agent,
            conversation,
            id,
            role,
            speaker,
            at,
            text,
            channel,
            project,
            ..
        } = message;
        Self {
            agent,
            conversation,
            message: id,
            role,
            speaker,
            at,
            text,
            channel,
            project: projects.name(project),
        }
    }

    pub fn source(&self) -> SourceView {
        SourceView::Message {
            conversation: self.conversation.clone(),
            message: self.message.clone(),
            at: self.at,
        }
    }

    pub fn voice(&self) -> &str {
        self.role.voice(self.speaker.as_deref())
    }
}
