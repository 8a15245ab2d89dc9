//! The list of the present tab.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::text::{cell, wrapped};
use super::{ACCENT, pane};
use crate::console::app::{App, Mode, Tab};
use crate::console::filters::Filters;
use crate::console::rows::{Content, Row};
use crate::memory::{Action, Item, Status, minute_of};
use crate::text::display::{counted, one_line};

pub fn action_colour(action: Action) -> Color {
    match action {
        Action::Add | Action::Promote => Color::Green,
        Action::Replace | Action::Change => Color::Magenta,
        Action::Archive | Action::Forget => Color::Red,
    }
}

fn item_line(item: &Item, percent: Option<u8>, app: &App, width: usize) -> Vec<Span<'static>> {
    let (mut line, end) = match item.proposal.as_ref().filter(|_| app.tab == Tab::Review) {
        Some(proposal) => {
            let action = cell(proposal.action.name(), 9).fg(action_colour(proposal.action));
            (Line::from(action), format!("  {:>10} {:>3.0}%", item.kind, item.confidence * 100.0))
        }
        None => {
            let percent = percent.map(|percent| format!("{percent:>3}% ").fg(ACCENT));
            let remarks = item.remarks(&app.zone).join(", ");
            let end = if remarks.is_empty() { remarks } else { format!("  {}", cell(&remarks, width / 3).trim_end()) };
            (percent.into_iter().chain([cell(item.sort(), 12).dim()]).collect(), end)
        }
    };
    let end = Span::from(end).dim();
    let text = cell(item.own_title().unwrap_or(&item.text), width.saturating_sub(line.width() + end.width()));
    line.extend([
        if item.status.is_live() || item.status == Status::Archived { text.into() } else { text.crossed_out() },
        end,
    ]);
    line.spans
}

fn line(row: &Row, is_selected: bool, app: &App, width: usize) -> Line<'static> {
    let width = width.saturating_sub(2);
    let rest = |used: usize, text: &str| Span::from(cell(text, width.saturating_sub(used)));
    let spans = match &row.content {
        Content::Heading(heading) => return Line::from(heading.clone()).fg(ACCENT).bold(),
        Content::Item(item, percent) => item_line(item, *percent, app, width),
        Content::Job(job) => {
            let (schedule, result) = (
                if job.paused { "paused" } else { &job.schedule_in_words },
                job.trouble().map_or(job.result(), |trouble| format!("{trouble}: {}", job.result())),
            );
            let result = rest(12 + 18, if result.is_empty() { "has not run yet" } else { &result });
            vec![
                cell(&job.name, 12).bold(),
                cell(schedule, 18).dim(),
                if job.trouble().is_some() { result.red() } else { result },
            ]
        }
        Content::Run(run) => vec![
            cell(&run.job, 12).into(),
            cell(&minute_of(run.started_at, &app.zone), 18).dim(),
            rest(30, &run.result()),
        ],
        Content::Operation(operation) => {
            let summary = rest(5 + 13 + 9, &operation.summary());
            let summary = if operation.undone_by.is_some() { summary.dim() } else { summary };
            let when = &minute_of(operation.at, &app.zone)["2027-".len()..];
            vec![
                format!("{:<4} ", operation.id).into(),
                cell(when, 13).dim(),
                cell(&operation.author(), 9).into(),
                summary,
            ]
        }
    };
    let is_marked = row.item().is_some_and(|item| app.rows().marks.contains(&item.id));
    let mark = if is_marked {
        "● "
    } else if is_selected {
        "▸ "
    } else {
        "  "
    };
    let line: Line = [mark.fg(ACCENT)].into_iter().chain(spans).collect();
    // One plain bar reads better than a patchwork of reversed colours.
    if is_selected { Line::from(line.to_string()).reversed() } else { line }
}

fn title(app: &App) -> String {
    let rows = app.rows();
    let marked = if rows.marks.is_empty() { String::new() } else { format!(", {} marked", rows.marks.len()) };
    match app.tab {
        Tab::Review if rows.total > rows.all.len() => {
            format!("{} to review now, of {} waiting{marked}", rows.all.len(), rows.total)
        }
        Tab::Review if rows.total > 0 => format!("{} to review{marked}", rows.total),
        Tab::Memories => {
            let filters: Vec<_> = app.filters.values().into_iter().flatten().collect();
            format!(
                "{}: {}{marked}",
                counted(rows.total, if app.query().is_empty() { "item" } else { "hit" }),
                one_line(&filters.join(", "))
            )
        }
        tab => format!("{tab:?}{marked}"),
    }
}

/// What an empty list says to do next.
fn advice(app: &App) -> String {
    let (rows, has_messages) = (app.rows(), app.health.as_ref().is_some_and(|health| health.messages > 0));
    match app.tab {
        _ if !rows.is_loaded => "Loading…".into(),
        Tab::Review if rows.total > 0 => format!("That is today's share. {} more can wait, or press m for the next ones.", rows.total),
        Tab::Review if !app.offered.is_empty() => "All reviewed. Press 2 to see the memories, or q to quit.".into(),
        Tab::Review if has_messages => "Nothing waits for review. New candidates come with each night: press 4, then R, to run one now.".into(),
        Tab::Review => "Nothing waits for review. Take in conversations with `dormouse ingest PATH`, then press 4 and R to run a night.".into(),
        Tab::Memories if !app.query().is_empty() || app.filters != Filters::default() => "Nothing matches. Press f to change the filters, or esc to clear.".into(),
        Tab::Memories => "There are no memories yet. Press n to add one, or 1 to review candidates.".into(),
        Tab::Journal => "The journal is empty. Press n to add a note for today.".into(),
        Tab::Jobs | Tab::Log => "Nothing has been changed yet. Every change is listed here, and u undoes it.".into(),
    }
}

pub fn draw(frame: &mut Frame, area: Rect, app: &mut App) {
    let block = pane(title(app));
    let [search, list] = Layout::vertical([Constraint::Length((app.tab == Tab::Memories).into()), Constraint::Fill(1)])
        .areas(block.inner(area));
    frame.render_widget(block, area);
    let [prompt, query] = Layout::horizontal([Constraint::Length(2), Constraint::Fill(1)]).areas(search);
    let is_typing = matches!(app.mode, Mode::Search);
    app.query.set_cursor_style(if is_typing { Style::new().reversed() } else { Style::new() });
    frame.render_widget("/".fg(ACCENT).bold(), prompt);
    if is_typing || !app.query.is_empty() {
        frame.render_widget(&app.query, query);
    } else {
        frame.render_widget("search by meaning".dim(), query);
    }

    app.areas.list = list;
    app.rows_mut().scroll_into(list.height.into());
    let (rows, width) = (app.rows(), usize::from(list.width));
    let shown = rows.all.iter().enumerate().skip(rows.top).take(list.height.into());
    let lines: Vec<_> = shown.map(|(place, row)| line(row, place == rows.cursor, app, width)).collect();
    if lines.is_empty() {
        let lines = wrapped(&advice(app), width.min(60));
        let middle = list.centered_vertically(Constraint::Length(lines.len() as u16));
        return frame.render_widget(Paragraph::new(lines).centered(), middle);
    }
    let below = rows.all.len().saturating_sub(rows.top + lines.len());
    frame.render_widget(Paragraph::new(lines), list);
    if below > 0 || rows.top > 0 {
        let place =
            format!(" {} of {} ", rows.cursor + 1, if app.tab == Tab::Memories { rows.total } else { rows.all.len() });
        frame.render_widget(
            Line::from(place).dim().right_aligned(),
            Rect { y: list.bottom(), height: 1, ..list }.intersection(area),
        );
    }
}
