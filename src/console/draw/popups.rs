//! What is drawn over the panes: the help, a dry run, the filters, the threshold and the form.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Offset, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear, Paragraph};

use super::text::{cell, difference, labelled, wrapped};
use super::{ACCENT, job, pane, scrolled};
use crate::console::app::{App, Mode};
use crate::console::filters::NAMES;
use crate::console::form::{FIELDS, Form, Purpose};
use crate::console::keys;
use crate::memory::Layer;

const WIDEST: u16 = 80;

/// Dims the body, and clears a box for `height` lines in its middle.
fn popup(
    frame: &mut Frame,
    body: Rect,
    title: &str,
    width: u16,
    height: usize,
) -> (Rect, Block<'static>) {
    let area = body.centered(
        Constraint::Length(width),
        Constraint::Length(height.min(500) as u16 + 2),
    );
    frame.buffer_mut().set_style(body, Style::reset().dim());
    frame.render_widget(Clear, area);
    (
        area,
        pane(title.to_owned()).border_style(Style::new().fg(ACCENT)),
    )
}

pub fn draw(frame: &mut Frame, body: Rect, app: &mut App) {
    let width = usize::from(body.width.min(WIDEST).saturating_sub(4));
    let (title, columns, lines): (_, _, Vec<Line>) = match &mut app.mode {
        Mode::Browse | Mode::Search | Mode::Zoom => return,
        Mode::Form(open) => return form(frame, body, open, width),
        Mode::Reason(id, reason) => {
            let (area, block) = popup(frame, body, &format!("Add {id} to the identity"), WIDEST, 2);
            let [question, answer] =
                Layout::vertical([Constraint::Length(1); 2]).areas(block.inner(area));
            frame.render_widget(block, area);
            frame.render_widget(
                "Every briefing will start with it. Why, for the log?".dim(),
                question,
            );
            return frame.render_widget(&**reason, answer);
        }
        Mode::Help => {
            let is_listed = |binding: &&keys::Binding| {
                !binding.help.is_empty()
                    && (binding.action != keys::Action::Share || app.has_team())
            };
            let line = |binding: &keys::Binding| {
                let names: Vec<_> = binding.keys.iter().map(|&key| keys::name(key)).collect();
                Line::from(vec![
                    cell(&names.join(" "), 18).fg(ACCENT).bold(),
                    binding.help.into(),
                ])
            };
            (
                "Keys",
                WIDEST,
                keys::bindings(app.tab)
                    .filter(is_listed)
                    .map(line)
                    .collect(),
            )
        }
        Mode::DryRun(reports) => {
            let report = |report: &crate::jobs::Report| {
                let outcome = format!(
                    "{}: {}",
                    report.job,
                    report.error.as_ref().unwrap_or(&report.summary)
                );
                [
                    labelled("".into(), &outcome, Style::new().bold(), width),
                    job::changes(&report.changes, width),
                ]
                .concat()
            };
            (
                "Dry run: nothing has changed",
                WIDEST,
                reports.iter().flat_map(report).collect(),
            )
        }
        Mode::Filters(chosen) => {
            let line = |(place, value): (usize, Option<String>)| {
                let line = Line::from(format!(
                    "{}◂ {} ▸",
                    cell(NAMES[place], 8),
                    cell(value.as_deref().unwrap_or("any"), 16)
                ));
                if place == *chosen {
                    line.reversed()
                } else {
                    line
                }
            };
            (
                "Filters",
                32,
                app.filters
                    .values()
                    .into_iter()
                    .enumerate()
                    .map(line)
                    .collect(),
            )
        }
        &mut Mode::Threshold(percent) => {
            let count = format!(
                "That is {} of the {} in the list.",
                app.confident(percent).len(),
                app.rows().all.len()
            );
            (
                "Accept all",
                48,
                vec![
                    Line::from(vec![
                        "that are at least ".into(),
                        format!("◂ {percent}% ▸").reversed(),
                        " sure.".into(),
                    ]),
                    count.into(),
                ],
            )
        }
    };
    let (area, block) = popup(frame, body, title, columns, lines.len());
    scrolled(frame, area, block, lines, &mut app.scroll);
}

fn form(frame: &mut Frame, body: Rect, form: &mut Form, width: usize) {
    let title = match &form.purpose {
        Purpose::Add(Layer::Note) => "New note".into(),
        Purpose::Add(Layer::LongTerm) => "New memory".into(),
        Purpose::Edit(item) => format!("Edit {}", item.id),
        Purpose::EditAndAccept(item) => format!("Edit {}, then accept", item.id),
    };
    let mut warning = Vec::new();
    if let Some(theirs) = &form.theirs {
        let explanation = "Someone else changed this meanwhile (-). Enter saves yours (+), and theirs stays in its history.";
        warning.extend(labelled(
            "! ".red().bold(),
            explanation,
            Style::new().red(),
            width,
        ));
        warning.extend(difference(&theirs.text, &form.text(), width));
    }
    warning.extend(
        form.problem
            .iter()
            .flat_map(|problem| labelled("! ".red().bold(), problem, Style::new().red(), width)),
    );
    let text_height = wrapped(&form.text(), width.saturating_sub(13))
        .len()
        .clamp(3, 10);
    let (area, block) = popup(
        frame,
        body,
        &title,
        WIDEST,
        text_height + FIELDS.len() - 1 + warning.len(),
    );
    let heights = [Constraint::Min(1)]
        .into_iter()
        .chain([Constraint::Length(1); FIELDS.len() - 1])
        .chain([Constraint::Max(warning.len() as u16)]);
    let rows = Layout::vertical(heights).split(block.inner(area));
    frame.render_widget(block, area);
    for (place, (field, (name, _))) in form.fields.iter_mut().zip(FIELDS).enumerate() {
        let [label, value] =
            Layout::horizontal([Constraint::Length(12), Constraint::Fill(1)]).areas(rows[place]);
        let has_focus = place == form.focus;
        field.set_cursor_style(if has_focus {
            Style::new().reversed()
        } else {
            Style::new()
        });
        field.set_placeholder_style(Style::new().dim());
        // A placeholder starts one cell in, after the cursor's place.
        let value = if field.is_empty() && !has_focus {
            value.offset(Offset::new(-1, 0))
        } else {
            value
        };
        frame.render_widget(
            if has_focus {
                name.fg(ACCENT).bold()
            } else {
                name.dim()
            },
            label,
        );
        frame.render_widget(&*field, value);
    }
    frame.render_widget(Paragraph::new(warning), rows[FIELDS.len()]);
}
