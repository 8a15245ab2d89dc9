//! Changes to an item's fields, and the checks on what may be stored.

use std::collections::BTreeSet;

use jiff::ZonedDateTime;
use serde::{Deserialize, Serialize};

use super::{Item, Kind};
use crate::error::{Error, Result};
use crate::text::{dates, secrets};

const LONGEST_TEXT: usize = 20_000;
const LONGEST_LABEL: usize = 200;
const MOST_TAGS: usize = 50;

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

/// The text as it may be stored: trimmed, within the limit, and with credentials masked.
pub fn checked_text(text: &str) -> Result<String> {
    let text = text.trim();
    let length = text.chars().count();
    if length == 0 {
        return Err(Error::usage("the text is empty").hint("say what to keep"));
    }
    if length > LONGEST_TEXT {
        return Err(Error::usage(format!("the text has {length} characters, and the limit is {LONGEST_TEXT}"))
            .hint("split it into several items"));
    }
    Ok(secrets::mask(text).into_owned())
}

pub fn checked_label(label: &str) -> Result<String> {
    if label.chars().count() > LONGEST_LABEL {
        return Err(Error::usage(format!("a title, tag, project or reason has at most {LONGEST_LABEL} characters"))
            .hint("shorten it"));
    }
    Ok(secrets::mask(label.trim()).into_owned())
}

impl Item {
    pub fn apply(&mut self, edit: &Edit, now: &ZonedDateTime) -> Result<()> {
        if let Some(text) = &edit.text {
            let (text, said) = (checked_text(text)?, self.said_at().to_zoned_datetime(now.time_zone().clone()));
            // An end that came from the text follows the text, unless the words for it are the same.
            let ended = dates::expiry(&self.text, &said);
            if self.expires_at == ended && dates::expiry(&text, &said) != ended {
                self.expires_at = dates::expiry(&text, now);
            }
            self.set_text(text);
        }
        if let Some(title) = &edit.title {
            let title = checked_label(title)?;
            self.title = if title.is_empty() { Self::derived_title(&self.text) } else { title };
        }
        if let Some(tags) = &edit.tags {
            if tags.len() > MOST_TAGS {
                return Err(Error::usage(format!("an item has at most {MOST_TAGS} tags")).hint("drop some"));
            }
            self.tags = tags.iter().map(|tag| checked_label(tag)).collect::<Result<_>>()?;
            let mut seen = BTreeSet::new();
            self.tags.retain(|tag| !tag.is_empty() && seen.insert(tag.clone()));
        }
        if edit.kind == Some(Kind::Digest) && self.kind != Kind::Digest {
            return Err(Error::usage("only the `compress` job makes digests").hint("choose another kind"));
        }
        self.kind = edit.kind.unwrap_or(self.kind);
        self.importance = edit.importance.unwrap_or(self.importance);
        if !(1..=10).contains(&self.importance) {
            return Err(Error::usage("importance is a number from 1 to 10"));
        }
        match edit.expires.as_deref().map(str::trim) {
            None => {}
            Some(never) if never.eq_ignore_ascii_case("never") => self.expires_at = None,
            Some(when) => {
                let unreadable = || {
                    Error::usage(format!("cannot tell which date `{when}` means"))
                        .hint("write it as 2027-03-20, \"March 20\", 2w or never")
                };
                self.expires_at = Some(dates::parse_when(when, now).ok_or_else(unreadable)?);
            }
        }
        Ok(())
    }
}
