//! Turns a filter into the test of a card, with the calendar, the projects and the caller's rights.

use jiff::civil::Date;
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime};

use crate::access::Caller;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::memory::{Card, Filter, Name, Project, ProjectId, ProjectRef, Status};

/// The first moment of `when`, which is a time, a day, or a span before now.
pub fn first_moment(when: &str, now: &ZonedDateTime) -> Result<Timestamp> {
    let spelled = when.trim().to_lowercase();
    let span = match spelled.as_str() {
        "day" | "week" | "month" | "year" => format!("1 {spelled}").parse::<Span>(),
        other => other.parse(),
    };
    let ago = || now.checked_sub(span.ok()?.abs()).ok();
    let start_of_day = || {
        day_named(when, now)?
            .to_zoned_datetime(now.time_zone().clone())
            .ok()
    };
    let unreadable = || {
        Error::usage(format!("cannot read `{when}` as a time")).hint(format!(
            "write it as 12h, 3d, 1w, 2mo, 1y or {}",
            now.date()
        ))
    };
    when.parse()
        .ok()
        .or_else(|| Some(ago().or_else(start_of_day)?.timestamp()))
        .ok_or_else(unreadable)
}

/// The first moment that `--until` leaves out. A day counts whole.
pub fn moment_after(when: &str, now: &ZonedDateTime) -> Result<Timestamp> {
    match day_named(when, now).filter(|_| when.parse::<Timestamp>().is_err()) {
        Some(day) => Ok(day
            .tomorrow()?
            .to_zoned_datetime(now.time_zone().clone())?
            .timestamp()),
        None => Ok(first_moment(when, now)?.checked_add(SignedDuration::from_secs(1))?),
    }
}

pub fn day_named(when: &str, now: &ZonedDateTime) -> Option<Date> {
    match when.trim().to_lowercase().as_str() {
        "today" => Some(now.date()),
        "yesterday" => now.date().yesterday().ok(),
        other => other.parse().ok(),
    }
}

/// Whether the caller may learn that a project exists.
pub fn is_known_project(engine: &Engine, caller: &Caller, project: &Project) -> bool {
    let reader = caller.reader();
    reader.sees_conversations_of(Name::of(&project.person))
        || engine
            .catalog()
            .cards()
            .any(|card| card.project() == Some(project.id) && reader.sees(card))
}

pub fn projects_matching(
    engine: &Engine,
    caller: &Caller,
    wanted: &ProjectRef,
) -> Result<Vec<ProjectId>> {
    wanted.check()?;
    engine
        .projects()
        .matching(&caller.person, wanted, &|project| {
            is_known_project(engine, caller, project)
        })
}

pub fn matcher<'a>(
    engine: &Engine,
    caller: &Caller,
    filter: &'a Filter,
) -> Result<impl Fn(&Card) -> bool + use<'a>> {
    let now = engine.now();
    let since = filter
        .since
        .as_deref()
        .map_or(Ok(Timestamp::MIN), |when| first_moment(when, &now))?
        .as_second();
    let until = filter
        .until
        .as_deref()
        .map_or(Ok(Timestamp::MAX), |when| moment_after(when, &now))?
        .as_second();
    let projects = filter
        .project
        .as_ref()
        .map(|wanted| projects_matching(engine, caller, wanted))
        .transpose()?;
    let statuses = if filter.statuses.is_empty() {
        &[Status::Active]
    } else {
        filter.statuses.as_slice()
    };
    let agent = filter.agent.as_deref().map(Name::of);
    let reader = caller.reader();
    let now = now.timestamp();
    Ok(move |card: &Card| {
        let is_in = |projects: &Vec<ProjectId>| {
            card.project()
                .map_or(filter.or_everywhere, |own| projects.contains(&own))
        };
        card.said_at >= since
            && card.first_said_at < until
            && statuses.contains(&card.status(now))
            && reader.sees(card)
            && filter.layer.is_none_or(|layer| layer == card.layer)
            && filter.kind.is_none_or(|kind| kind == card.kind)
            && filter.scope.is_none_or(|scope| scope == card.scope)
            && agent.is_none_or(|agent| agent == card.agent)
            && projects.as_ref().is_none_or(is_in)
    })
}
