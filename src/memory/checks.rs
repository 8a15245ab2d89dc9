//! What may be stored. The writer checks every item here, so no route can put into the store a
//! value that could not be read back.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{Item, LONGEST_MESSAGE, Status};
use crate::error::{Error, Result};
use crate::text::secrets;

const LONGEST_TEXT: usize = 20_000;
const LONGEST_LABEL: usize = 200;
const MOST_TAGS: usize = 50;
/// For reasons, signals, quotes and the names of places, which Dormouse builds from other texts.
const LONGEST_REMARK: usize = 4 * LONGEST_MESSAGE;
/// Of an item's sources, links, signals and aliases each.
const MOST_ENTRIES: usize = 100_000;
/// From the year 1 to the year 9000, which leaves room to add spans to any time.
const VALID_SECONDS: std::ops::RangeInclusive<i64> = -62_135_596_800..=221_845_392_000;

fn check_text(text: &str) -> Result<()> {
    let length = text.chars().count();
    if length == 0 {
        return Err(Error::usage("the text is empty").hint("say what to keep"));
    }
    if length > LONGEST_TEXT {
        return Err(Error::usage(format!(
            "the text has {length} characters, and the limit is {LONGEST_TEXT}"
        ))
        .hint("split it into several items"));
    }
    Ok(())
}

/// The text as it may be stored: trimmed, within the limit, and with credentials masked.
pub fn checked_text(text: &str) -> Result<String> {
    check_text(text.trim())?;
    Ok(secrets::mask(text.trim()).into_owned())
}

pub fn checked_label(label: &str) -> Result<String> {
    if label.chars().count() > LONGEST_LABEL {
        return Err(Error::usage(format!(
            "a title, tag, project or reason has at most {LONGEST_LABEL} characters"
        ))
        .hint("shorten it"));
    }
    Ok(secrets::mask(label.trim()).into_owned())
}

pub(super) fn checked_tags(tags: &[String]) -> Result<Vec<String>> {
    if tags.len() > MOST_TAGS {
        return Err(
            Error::usage(format!("an item has at most {MOST_TAGS} tags")).hint("drop some"),
        );
    }
    let mut tags = tags
        .iter()
        .map(|tag| checked_label(tag))
        .collect::<Result<Vec<_>>>()?;
    let mut met = HashSet::new();
    tags.retain(|tag| !tag.is_empty() && met.insert(tag.clone()));
    Ok(tags)
}

pub(super) fn check_importance(importance: u8) -> Result<()> {
    require(
        (1..=10).contains(&importance),
        "importance is a number from 1 to 10",
    )
}

/// The time as it is stored, in whole microseconds.
pub fn checked_time(at: Timestamp) -> Result<Timestamp> {
    if !VALID_SECONDS.contains(&at.as_second()) {
        return Err(
            Error::usage(format!("the time {at} is not between the years 1 and 9000"))
                .hint("correct it"),
        );
    }
    Ok(nearest_valid_time(at))
}

pub fn nearest_valid_time(at: Timestamp) -> Timestamp {
    let micros = at.as_microsecond().clamp(
        VALID_SECONDS.start() * 1_000_000,
        VALID_SECONDS.end() * 1_000_000,
    );
    Timestamp::from_microsecond(micros).expect("the valid times are within jiff's range")
}

pub(super) fn require(is_so: bool, rule: &str) -> Result<()> {
    if is_so {
        Ok(())
    } else {
        Err(Error::usage(rule).hint("correct that value"))
    }
}

impl Item {
    pub fn check(&self) -> Result<()> {
        let Self {
            identity,
            wording,
            lifecycle,
            links,
            assessment,
            ..
        } = self;
        require(!wording.text.is_empty(), "an item has a text")?;
        check_importance(assessment.importance)?;
        require(
            (0.0..=1.0).contains(&assessment.confidence),
            "confidence is a number from 0 to 1",
        )?;
        require(
            lifecycle.cause.is_none() || lifecycle.status == Status::Archived,
            "only an archived item has a cause",
        )?;
        require(
            links.all().all(|id| id != identity.id),
            "an item cannot link to itself",
        )?;

        let counts = [
            self.cited().count(),
            links.all().count(),
            assessment.signals.len(),
            identity.aliases.len(),
        ];
        let rule = "an item has at most 100,000 sources, links, signals and aliases each";
        require(counts.iter().all(|&count| count <= MOST_ENTRIES), rule)?;

        let mut remarks = vec![&wording.text, &lifecycle.reason, &self.reach.workspace];
        remarks.extend(&self.reach.agent);
        remarks.extend(&self.reach.department);
        remarks.extend(&assessment.signals);
        remarks.extend(lifecycle.proposal.iter().map(|proposal| &proposal.reason));
        remarks.extend(self.evidence.iter().flat_map(|evidence| &evidence.quote));
        require(
            remarks.iter().all(|remark| remark.len() <= LONGEST_REMARK),
            "a reason, signal or quote is too long",
        )?;

        let times = [self.created_at, self.updated_at]
            .into_iter()
            .chain(self.cited().map(|source| source.at));
        times
            .into_iter()
            .try_for_each(|at| checked_time(at).map(drop))
    }

    /// Brings within bounds the values that format 1 let in unchecked.
    pub fn repair(&mut self) {
        let id = self.id();
        self.links
            .retarget(|other| Some(other).filter(|&other| other != id));
        let confidence = self.assessment.confidence;
        self.assessment.confidence = if confidence.is_nan() {
            0.0
        } else {
            confidence.clamp(0.0, 1.0)
        };
        if self.lifecycle.status != Status::Archived {
            self.lifecycle.cause = None;
        }
        self.map_times(nearest_valid_time);
    }

    pub(super) fn map_times(&mut self, new: impl Fn(Timestamp) -> Timestamp) {
        let cited = self
            .evidence
            .iter_mut()
            .map(|evidence| &mut evidence.source)
            .chain(&mut self.context);
        for at in cited
            .map(|source| &mut source.at)
            .chain([&mut self.created_at, &mut self.updated_at])
        {
            *at = new(*at);
        }
    }
}
