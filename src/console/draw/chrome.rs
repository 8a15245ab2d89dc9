//! The tabs above, and the notice and the keys below.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::{ACCENT, text};
use crate::console::app::{App, Mode, Notice};
use crate::console::keys;
use crate::console::tabs::Tab;
use crate::service::Health;

pub fn header(frame: &mut Frame, area: Rect, app: &mut App) {
    let mut line = Line::default();
    let health = app.health.as_ref();
    app.areas.tabs.clear();
    for (tab, number) in Tab::ALL.into_iter().zip(1..) {
        let badge = match (tab, health) {
            (Tab::Review, Some(health)) if health.waiting > 0 => format!(" ({})", health.waiting),
            (Tab::Jobs, Some(health)) if health.jobs.iter().any(|job| job.trouble().is_some()) => {
                " (!)".into()
            }
            _ => String::new(),
        };
        let label = Span::from(format!(" {number} {tab:?}{badge} "));
        app.areas.tabs.push(Rect::new(
            area.x + line.width() as u16,
            area.y,
            label.width() as u16,
            1,
        ));
        line.push_span(if tab == app.tab {
            label.fg(ACCENT).reversed().bold()
        } else {
            label
        });
    }
    let running = app
        .running
        .as_ref()
        .or_else(|| health?.jobs.iter().find_map(|job| job.running.as_ref()));
    let state = match (running, health) {
        (Some(job), _) if job.total > 0 => {
            format!("{} {}% ", job.job, 100 * job.done / job.total).fg(ACCENT)
        }
        (Some(job), _) => format!("{} running ", job.job).fg(ACCENT),
        (_, Some(Health { you: Some(you), .. })) => {
            format!("{}/{} ", you.name, you.workspace).green()
        }
        (_, Some(health)) if health.daemon => "● daemon ".green(),
        (_, Some(_)) => "○ no daemon ".dim(),
        (_, None) => "connecting ".dim(),
    };
    if line.width() + state.width() <= usize::from(area.width) {
        frame.render_widget(Line::from(state).right_aligned(), area);
    }
    frame.render_widget(line, area);
}

fn notice_lines(app: &App, width: u16) -> Vec<Line<'static>> {
    match &app.notice {
        Some(Notice::Done(notice)) => {
            text::labelled(" ✓ ".green(), notice, Style::new(), width.into())
        }
        Some(Notice::Problem(problem)) => text::labelled(
            " ! ".red().bold(),
            problem,
            Style::new().red(),
            width.into(),
        ),
        None => Vec::new(),
    }
}

pub fn notice_height(app: &App, screen: Rect) -> u16 {
    notice_lines(app, screen.width).len().clamp(1, 4) as u16
}

pub fn notice(frame: &mut Frame, area: Rect, app: &App) {
    frame.render_widget(Paragraph::new(notice_lines(app, area.width)), area);
}

fn hint(key: &str, word: &str) -> [Span<'static>; 2] {
    [
        format!(" {key}").fg(ACCENT).bold(),
        format!(" {word} ").into(),
    ]
}

pub fn footer(frame: &mut Frame, area: Rect, app: &App) {
    let fixed: &[(&str, &str)] = match &app.mode {
        Mode::Browse => &[("?", "keys"), ("q", "quit")],
        Mode::Search => &[
            ("↑↓", "choose"),
            ("enter", "keep the results"),
            ("esc", "clear"),
        ],
        Mode::Filters(_) => &[("↑↓", "choose"), ("←→", "change"), ("enter", "done")],
        Mode::Form(_) => &[
            ("enter", "save"),
            ("tab", "next field"),
            ("ctrl-j", "new line"),
            ("ctrl-o", "$EDITOR"),
            ("esc", "cancel"),
        ],
        Mode::Reason(..) => &[("enter", "add it"), ("esc", "cancel")],
        Mode::Threshold(_) => &[
            ("←→", "change"),
            ("enter", "accept them"),
            ("esc", "cancel"),
        ],
        Mode::Help | Mode::DryRun(_) | Mode::Zoom => &[("↑↓", "scroll"), ("esc", "close")],
    };
    let fixed: Line = fixed
        .iter()
        .flat_map(|(key, word)| hint(key, word))
        .collect();
    let mut line = Line::default();
    let usable = keys::bindings(app.tab)
        .filter(|binding| !binding.word.is_empty() && app.obstacle(binding.action).is_none());
    for binding in usable.filter(|_| matches!(app.mode, Mode::Browse)) {
        let is_undone = match (binding.action, app.rows().item(), app.job()) {
            (keys::Action::TogglePin, Some(item), _) => item.pinned.then_some("unpin"),
            (keys::Action::TogglePause, _, Some(job)) => job.paused.then_some("resume"),
            _ => None,
        };
        let spans = hint(
            &keys::name(binding.keys[0]),
            is_undone.unwrap_or(binding.word),
        );
        if line.width() + spans[0].width() + spans[1].width() + fixed.width()
            <= usize::from(area.width)
        {
            line.extend(spans);
        }
    }
    line.extend(fixed);
    frame.render_widget(line, area);
}
