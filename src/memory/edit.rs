//! Changes to the fields that a person or an agent may set.

use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::checks::{check_importance, checked_tags};
use super::{Item, Kind, WordedBy, checked_label, checked_text};
use crate::error::{Error, Result};
use crate::text::dates;

/// The fields to set. Those left out stay as they are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    /// An empty title is derived from the text.
    pub title: Option<String>,
    pub text: Option<String>,
    pub tags: Option<Vec<String>>,
    pub kind: Option<Kind>,
    pub importance: Option<u8>,
    /// A date or a span as a person writes it, or "never".
    pub expires: Option<String>,
}

impl Edit {
    /// The edit as it may wait in a proposal: within the limits, and with credentials masked.
    pub fn checked(&self) -> Result<Self> {
        if let Some(importance) = self.importance {
            check_importance(importance)?;
        }
        Ok(Self {
            title: self.title.as_deref().map(checked_label).transpose()?,
            text: self.text.as_deref().map(checked_text).transpose()?,
            tags: self.tags.as_deref().map(checked_tags).transpose()?,
            expires: self.expires.as_deref().map(checked_label).transpose()?,
            ..*self
        })
    }
}

fn end_named(when: &str, now: &ZonedDateTime) -> Result<Option<Timestamp>> {
    if when.eq_ignore_ascii_case("never") {
        return Ok(None);
    }
    let unreadable = || {
        Error::usage(format!("cannot tell which date `{when}` means"))
            .hint("write it as 2027-03-20, \"March 20\", 2w or never")
    };
    dates::parse_when(when, now)
        .map(Some)
        .ok_or_else(unreadable)
}

impl<I> Item<I> {
    pub fn apply(&mut self, edit: &Edit, editor: WordedBy, now: &ZonedDateTime) -> Result<()> {
        let edit = edit.checked()?;
        if edit.kind == Some(Kind::Digest) && self.kind != Kind::Digest {
            return Err(
                Error::usage("only the `compress` job makes digests").hint("choose another kind")
            );
        }
        if let Some(text) = edit.text.filter(|text| *text != self.wording.text) {
            // An end that came from the text follows the text, unless the words for it are the
            // same.
            let said = self.said_at().to_zoned_datetime(now.time_zone().clone());
            let ended = dates::expiry(&self.wording.text, &said);
            if self.lifecycle.expires_at == ended && dates::expiry(&text, &said) != ended {
                self.lifecycle.expires_at = dates::expiry(&text, now);
            }
            self.wording.text = text;
            self.wording.worded_by = editor;
        }
        if let Some(title) = edit.title {
            self.wording.set_title(title);
        }
        if let Some(tags) = edit.tags {
            self.wording.tags = tags;
        }
        if let Some(when) = edit.expires {
            self.lifecycle.expires_at = end_named(&when, now)?;
        }
        self.kind = edit.kind.unwrap_or(self.kind);
        self.assessment.importance = edit.importance.unwrap_or(self.assessment.importance);
        Ok(())
    }
}
