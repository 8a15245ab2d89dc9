//! Draws the state. Only the terminal's own sixteen colours are used, so that it suits any theme,
//! and nothing is told by colour alone.

mod chrome;
mod item;
mod job;
mod list;
mod popups;
mod text;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Padding, Paragraph};

use super::app::{App, Mode, Preview};
use super::rows::Content;
use crate::console::tabs::Tab;

const ACCENT: Color = Color::Cyan;
/// From this width, the list and its details stand side by side.
const WIDE: u16 = 150;

fn pane<'a>(title: impl Into<Line<'a>>) -> Block<'a> {
    let mut title = title.into();
    title.spans.insert(0, " ".into());
    title.push_span(" ");
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(Style::new().dim());
    block
        .title(title.not_dim().bold())
        .padding(Padding::horizontal(1))
}

/// Draws as many of the lines as fit, and keeps `scroll` within them.
fn scrolled(frame: &mut Frame, area: Rect, block: Block, lines: Vec<Line>, scroll: &mut usize) {
    let height = usize::from(block.inner(area).height);
    *scroll = (*scroll).min(lines.len().saturating_sub(height));
    let below = lines.len().saturating_sub(*scroll + height);
    let block = if below > 0 {
        block.title_bottom(Line::from(format!(" ↓ {below} more ")).right_aligned())
    } else {
        block
    };
    frame.render_widget(
        Paragraph::new(
            lines
                .into_iter()
                .skip(*scroll)
                .take(height)
                .collect::<Vec<_>>(),
        )
        .block(block),
        area,
    );
}

pub fn draw(frame: &mut Frame, app: &mut App) {
    let [header, body, notice, footer] = Layout::vertical([
        Constraint::Length(1),
        Constraint::Fill(1),
        Constraint::Length(chrome::notice_height(app, frame.area())),
        Constraint::Length(1),
    ])
    .areas(frame.area());
    chrome::header(frame, header, app);
    chrome::notice(frame, notice, app);
    chrome::footer(frame, footer, app);

    if matches!(app.mode, Mode::Zoom) {
        return preview(frame, body, app);
    }
    let has_search = u16::from(app.tab == Tab::Memories);
    // The panes keep their sizes while rows are decided or searched for.
    let (rows, percent) = match app.tab {
        Tab::Review => (app.offered.len(), 40),
        Tab::Memories => (usize::MAX, 42),
        _ => (app.rows().all.len(), 55),
    };
    let [list, details] = if app.rows().selected().is_none() {
        [body, Rect::ZERO]
    } else if body.width >= WIDE && app.tab != Tab::Jobs {
        Layout::horizontal([Constraint::Fill(1); 2]).areas(body)
    } else {
        let most = usize::from(body.height) * percent / 100;
        Layout::vertical([
            Constraint::Length(rows.saturating_add(2).clamp(3, most.max(3)) as u16 + has_search),
            Constraint::Fill(1),
        ])
        .areas(body)
    };
    list::draw(frame, list, app);
    preview(frame, details, app);
    popups::draw(frame, body, app);
}

fn preview(frame: &mut Frame, area: Rect, app: &mut App) {
    app.areas.preview = area;
    let Some(row) = app.rows().selected() else {
        return;
    };
    let width = usize::from(area.width.saturating_sub(4));
    let changes = match &app.preview {
        Some(Preview::Changes(operation, changes)) if row.operation() == Some(*operation) => {
            changes.as_slice()
        }
        _ => &[],
    };
    let (title, lines) = match &row.content {
        Content::Item(selected, _) => {
            let detail = app.preview.as_ref().and_then(|preview| {
                if let Preview::Item(detail) = preview {
                    Some(&**detail)
                } else {
                    None
                }
            });
            item::details(
                selected,
                detail.filter(|detail| detail.item.id == selected.id),
                app,
                width,
            )
        }
        Content::Job(status) => (status.name.clone(), job::details(status, app, width)),
        Content::Run(run) => (
            format!("{} run", run.job),
            [
                text::wrapped(&run.result(), width),
                job::changes(changes, width),
            ]
            .concat(),
        ),
        Content::Operation(operation) => (
            format!("Operation {}", operation.id),
            job::changes(changes, width),
        ),
        Content::Heading(_) => return,
    };
    // A pop-up has the scroll position while it is open.
    let has_scroll = matches!(app.mode, Mode::Browse | Mode::Search | Mode::Zoom);
    let mut top = 0;
    scrolled(
        frame,
        area,
        pane(title),
        lines,
        if has_scroll {
            &mut app.scroll
        } else {
            &mut top
        },
    );
}
