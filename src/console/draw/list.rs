//! The list of the present tab.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::text::{cell, wrapped};
use super::{ACCENT, pane};
use crate::console::app::{App, Mode};
use crate::console::rows::{Content, Row};
use crate::console::tabs::Tab;
use crate::memory::{Action, Status, minute_of};
use crate::service::ItemView;

pub fn action_colour(action: Action) -> Color {
    match action {
        Action::Add | Action::Promote => Color::Green,
        Action::Replace | Action::Change => Color::Magenta,
        Action::Archive | Action::Forget => Color::Red,
    }
}

fn item_line(item: &ItemView, percent: Option<u8>, app: &App, width: usize) -> Vec<Span<'static>> {
    let (mut line, end) = match item.proposal.as_ref().filter(|_| app.tab == Tab::Review) {
        Some(proposal) => {
            let action = cell(proposal.action.name(), 9).fg(action_colour(proposal.action));
            (
                Line::from(action),
                format!("  {:>10} {:>3.0}%", item.kind, item.confidence * 100.0),
            )
        }
        None => {
            let percent = percent.map(|percent| format!("{percent:>3}% ").fg(ACCENT));
            let remarks = item.remarks(&app.zone).join(", ");
            let end = if remarks.is_empty() {
                remarks
            } else {
                format!("  {}", cell(&remarks, width / 3).trim_end())
            };
            (
                percent
                    .into_iter()
                    .chain([cell(item.label(), 12).dim()])
                    .collect(),
                end,
            )
        }
    };
    let end = Span::from(end).dim();
    let text = cell(
        item.own_title().unwrap_or(&item.text),
        width.saturating_sub(line.width() + end.width()),
    );
    line.extend([
        if item.status.is_live() || item.status == Status::Archived {
            text.into()
        } else {
            text.crossed_out()
        },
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
            let schedule = if job.paused {
                "paused"
            } else {
                &job.schedule_in_words
            };
            let result = job.trouble().map_or(job.result(), |trouble| {
                format!("{trouble}: {}", job.result())
            });
            let result = rest(
                12 + 18,
                if result.is_empty() {
                    "has not run yet"
                } else {
                    &result
                },
            );
            vec![
                cell(&job.name, 12).bold(),
                cell(schedule, 18).dim(),
                if job.trouble().is_some() {
                    result.red()
                } else {
                    result
                },
            ]
        }
        Content::Run(run) => vec![
            cell(&run.job, 12).into(),
            cell(&minute_of(run.started_at, &app.zone), 18).dim(),
            rest(30, &run.result()),
        ],
        Content::Operation(operation) => {
            let summary = rest(5 + 13 + 9, &operation.summary());
            let summary = if operation.undone_by.is_some() {
                summary.dim()
            } else {
                summary
            };
            let when = &minute_of(operation.at, &app.zone)["2027-".len()..];
            vec![
                format!("{:<4} ", operation.id).into(),
                cell(when, 13).dim(),
                cell(&operation.author(), 9).into(),
                summary,
            ]
        }
    };
    let is_marked = row
        .item()
        .is_some_and(|item| app.rows().marks.contains(&item.id));
    let mark = if is_marked {
        "● "
    } else if is_selected {
        "▸ "
    } else {
        "  "
    };
    let line: Line = [mark.fg(ACCENT)].into_iter().chain(spans).collect();
    // One plain bar reads better than a patchwork of reversed colours.
    if is_selected {
        Line::from(line.to_string()).reversed()
    } else {
        line
    }
}

fn title(app: &App) -> String {
    let rows = app.rows();
    let marked = if rows.marks.is_empty() {
        String::new()
    } else {
        format!(", {} marked", rows.marks.len())
    };
    let title = (app.tab.page().title)(app);
    title.unwrap_or_else(|| format!("{:?}", app.tab)) + &marked
}

fn advice(app: &App) -> String {
    if app.rows().is_loaded {
        (app.tab.page().advice)(app)
    } else {
        "Loading…".into()
    }
}

pub fn draw(frame: &mut Frame, area: Rect, app: &mut App) {
    let block = pane(title(app));
    let [search, list] = Layout::vertical([
        Constraint::Length((app.tab == Tab::Memories).into()),
        Constraint::Fill(1),
    ])
    .areas(block.inner(area));
    frame.render_widget(block, area);
    let [prompt, query] =
        Layout::horizontal([Constraint::Length(2), Constraint::Fill(1)]).areas(search);
    let is_typing = matches!(app.mode, Mode::Search);
    app.query.set_cursor_style(if is_typing {
        Style::new().reversed()
    } else {
        Style::new()
    });
    frame.render_widget("/".fg(ACCENT).bold(), prompt);
    if is_typing || !app.query.is_empty() {
        frame.render_widget(&app.query, query);
    } else {
        frame.render_widget("search by meaning".dim(), query);
    }

    app.areas.list = list;
    app.rows_mut().scroll_into(list.height.into());
    let rows = app.rows();
    let width = usize::from(list.width);
    let shown = rows
        .all
        .iter()
        .enumerate()
        .skip(rows.top)
        .take(list.height.into());
    let lines: Vec<_> = shown
        .map(|(place, row)| line(row, place == rows.cursor, app, width))
        .collect();
    if lines.is_empty() {
        let lines = wrapped(&advice(app), width.min(60));
        let middle = list.centered_vertically(Constraint::Length(lines.len() as u16));
        return frame.render_widget(Paragraph::new(lines).centered(), middle);
    }
    let below = rows.all.len().saturating_sub(rows.top + lines.len());
    frame.render_widget(Paragraph::new(lines), list);
    if below > 0 || rows.top > 0 {
        let place = format!(
            " {} of {} ",
            rows.cursor + 1,
            if app.tab == Tab::Memories {
                rows.total
            } else {
                rows.all.len()
            }
        );
        frame.render_widget(
            Line::from(place).dim().right_aligned(),
            Rect {
                y: list.bottom(),
                height: 1,
                ..list
            }
            .intersection(area),
        );
    }
}
