//! The details of an item: what is proposed, what was said around it, and its history.

use ratatui::style::{Style, Styled, Stylize};
use ratatui::text::Line;

use super::ACCENT;
use super::text::{cell, difference, fact, labelled};
use crate::console::app::{App, Mode};
use crate::console::tabs::Tab;
use crate::memory::{Evidence, minute_of};
use crate::service::{Detail, ItemView, MessageView};
use crate::text::display::{clipped, one_line};

fn heading(text: String) -> [Line<'static>; 2] {
    [Line::default(), Line::from(one_line(&text)).fg(ACCENT)]
}

/// The text, as a difference where it would take another's place.
fn text(item: &ItemView, detail: Option<&Detail>, width: usize) -> Vec<Line<'static>> {
    let older = detail.and_then(|detail| {
        detail
            .predecessors
            .iter()
            .rfind(|older| item.disputes().contains(&older.id))
    });
    match (older, item.proposed_text()) {
        (Some(older), _) => difference(&older.text, &item.text, width),
        (_, Some(proposed)) => difference(&item.text, proposed, width),
        _ => labelled("".into(), &item.text, Style::new().bold(), width),
    }
}

fn excerpt(
    messages: &[MessageView],
    item: &ItemView,
    app: &App,
    width: usize,
) -> Vec<Line<'static>> {
    let is_cited = |said: &MessageView| item.sources.contains(&said.source());
    // On a small screen, the lines next to the source matter most.
    let cited = messages.iter().position(is_cited).unwrap_or(0);
    let is_roomy = app.areas.preview.height > 16;
    let shown = if is_roomy {
        messages
    } else {
        &messages[cited.saturating_sub(1)..messages.len().min(cited + 2)]
    };
    let mut lines = heading(format!(
        "{}, {}",
        clipped(&shown[0].conversation, 40),
        minute_of(messages[cited].at, &app.zone)
    ))
    .to_vec();
    for said in shown {
        let (mark, style) = if is_cited(said) {
            ("▸ ", Style::new())
        } else {
            ("  ", Style::new().dim())
        };
        let most = if matches!(app.mode, Mode::Zoom) {
            4000
        } else if is_cited(said) {
            4 * width
        } else {
            2 * width.saturating_sub(16)
        };
        lines.extend(labelled(
            format!("{mark}{}", cell(said.voice(), 10)).set_style(style),
            &clipped(&said.text, most),
            style,
            width,
        ));
    }
    lines
}

/// The pane's title and lines. `detail` is `None` while it loads.
pub fn details(
    item: &ItemView,
    detail: Option<&Detail>,
    app: &App,
    width: usize,
) -> (String, Vec<Line<'static>>) {
    let mut lines = text(item, detail, width);
    let is_brief = app.tab == Tab::Review && !matches!(app.mode, Mode::Zoom);
    if is_brief {
        let place = item
            .project
            .as_ref()
            .map_or("everywhere".into(), |project| format!("in {project}"));
        let end = item
            .last_day(&app.zone)
            .map_or("no end".into(), |day| format!("through {day}"));
        let summary = format!(
            "{} · {} · {place} · {:.0}% sure · {end}",
            item.kind,
            item.scope,
            item.confidence * 100.0
        );
        let proposal = item
            .proposal
            .iter()
            .map(|proposal| proposal.reason.as_str())
            .filter(|reason| *reason != item.reason);
        let why: Vec<_> = [item.reason.as_str()].into_iter().chain(proposal).collect();
        lines.extend(
            [summary, why.join("; ")]
                .iter()
                .flat_map(|line| labelled("".into(), line, Style::new().dim(), width)),
        );
    }
    let title = format!(
        "{} {}",
        item.id,
        item.own_title().map_or(item.label().into(), one_line)
    );
    let Some(detail) = detail else {
        return (title, lines);
    };
    if !is_brief {
        lines.push(Line::default());
        lines.extend(
            detail
                .facts(&app.zone)
                .iter()
                .flat_map(|(name, value)| fact(name, value, width)),
        );
    }
    lines.extend(
        detail
            .excerpts
            .iter()
            .flat_map(|messages| excerpt(messages, item, app, width)),
    );
    let is_quoted = |evidence: &Evidence| {
        detail
            .excerpts
            .iter()
            .flatten()
            .any(|said| said.source() == evidence.view())
    };
    let others: Vec<_> = detail
        .evidence
        .iter()
        .rev()
        .filter(|evidence| !is_quoted(evidence))
        .collect();
    if !others.is_empty() {
        lines.extend(heading("Sources".into()));
    }
    for evidence in others {
        let when = cell(&minute_of(evidence.source.at, &app.zone), 18).dim();
        lines.extend(labelled(
            when,
            &evidence.in_words(&item.text),
            Style::new(),
            width,
        ));
    }
    if !is_brief {
        lines.extend(heading("History".into()));
        for step in detail.history.iter().rev() {
            lines.extend(labelled(
                cell(&minute_of(step.operation.at, &app.zone), 18).dim(),
                &step.in_words(&item.text),
                Style::new(),
                width,
            ));
        }
    }
    (title, lines)
}
