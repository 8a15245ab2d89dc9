//! The words in which every front end describes items, operations and runs.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Item, Kind, Layer, Operation, Run, Scope, Source, Status};
use crate::text::display::counted;

pub fn minute_of(at: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(at).strftime("%Y-%m-%d %H:%M").to_string()
}

impl Item {
    /// Its kind, or "note" for an ordinary note.
    pub fn sort(&self) -> &'static str {
        if self.layer == Layer::Note && self.kind != Kind::Digest { "note" } else { self.kind.name() }
    }

    /// What sets it apart from an ordinary active, personal item.
    pub fn remarks(&self, zone: &TimeZone) -> Vec<String> {
        let remarks = [
            (self.status != Status::Active).then(|| self.status.to_string()),
            self.is_core().then(|| if self.pinned { "pinned" } else { "core" }.into()),
            self.disputed.then(|| "disputed".into()),
            (self.scope != Scope::Personal).then(|| self.scope.to_string()),
            self.project.as_ref().map(|project| format!("in {project}")),
            self.last_day(zone).map(|day| format!("through {day}")),
        ];
        remarks.into_iter().flatten().chain(self.tags.iter().map(|tag| format!("#{tag}"))).collect()
    }

    /// The text that a proposed change would give it.
    pub fn proposed_text(&self) -> Option<&str> {
        self.proposal.as_ref()?.edit.as_ref()?.text.as_deref()
    }
}

impl Source {
    pub fn place(&self) -> String {
        match self {
            Self::Message { conversation, .. } if self.is_command() => conversation.clone(),
            Self::Message { conversation, message, .. } => format!("{conversation}, message {message}"),
            Self::Line { file, line, .. } => format!("{file}:{line}"),
        }
    }
}

impl Operation {
    pub fn summary(&self) -> String {
        if self.notice.is_some() {
            return format!("{} {}", self.action, self.reason);
        }
        let undone = self.undone_by.map(|undoer| format!(", undone by {undoer}")).unwrap_or_default();
        format!("{} {}: {}{undone}", self.action, self.reason, counted(self.changes as usize, "change"))
    }
}

impl Run {
    pub fn result(&self) -> String {
        self.error.as_ref().map_or(self.summary.clone(), |error| format!("failed: {error}"))
    }
}
