//! Sends keys, pastes and the mouse to whatever has the keyboard.

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;

use super::app::{App, Mode};
use super::filters::{Filters, NAMES};
use super::form::{Outcome, field};
use super::keys::{self, Action};
use crate::console::tabs::Tab;
use crate::text::display::one_line;

impl App {
    pub fn input(&mut self, event: Event) {
        match (event, &mut self.mode) {
            _ if self.is_done => {}
            (Event::Key(key), _) if key.kind != KeyEventKind::Release => self.key(key),
            (Event::Mouse(mouse), _) => self.mouse(mouse),
            (Event::Paste(text), Mode::Form(form)) => form.paste(&text),
            (Event::Paste(text), Mode::Search) => {
                self.query.insert_str(one_line(&text));
                self.search();
            }
            (Event::Paste(text), Mode::Reason(_, reason)) => {
                reason.insert_str(one_line(&text));
            }
            // Anywhere else, pasted text must not be taken for commands.
            _ => {}
        }
    }

    fn key(&mut self, key: KeyEvent) {
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        let code = match key.code {
            KeyCode::Char('c') if has_control && matches!(self.mode, Mode::Browse) => {
                KeyCode::Char('q')
            }
            KeyCode::Char('c') if has_control => KeyCode::Esc,
            _ if matches!(self.mode, Mode::Form(_) | Mode::Search | Mode::Reason(..)) => key.code,
            KeyCode::Char('d') if has_control => KeyCode::PageDown,
            KeyCode::Char('u') if has_control => KeyCode::PageUp,
            _ if has_control => return,
            other => other,
        };
        let action = keys::action(self.tab, code);
        let closes = matches!(code, KeyCode::Esc | KeyCode::Enter | KeyCode::Char('q'));
        self.notice = None;
        match &mut self.mode {
            Mode::Browse => action.into_iter().for_each(|action| self.act(action)),
            Mode::Form(form) => match form.key(KeyEvent { code, ..key }) {
                Outcome::Stay => {}
                Outcome::Save => self.save_form(),
                Outcome::Cancel => self.open(Mode::Browse),
            },
            Mode::Search => self.search_key(KeyEvent { code, ..key }),
            Mode::Reason(id, reason) => match code {
                KeyCode::Esc => self.open(Mode::Browse),
                KeyCode::Enter => {
                    let id = *id;
                    let reason = reason.lines().join(" ");
                    self.add_to_identity(id, reason);
                }
                _ => drop(super::form::type_into(reason, key, false)),
            },
            Mode::Threshold(percent) => match action {
                Some(Action::Step(by) | Action::NextTab(by)) => {
                    let by = if matches!(action, Some(Action::Step(_))) {
                        -by.signum()
                    } else {
                        by
                    };
                    *percent = percent.saturating_add_signed(5 * by as i8).min(100);
                }
                _ if code == KeyCode::Enter => {
                    let percent = *percent;
                    self.accept_from(percent);
                }
                _ if closes => self.open(Mode::Browse),
                _ => {}
            },
            Mode::Filters(_) | Mode::Help | Mode::DryRun(_) | Mode::Zoom if closes => {
                self.open(Mode::Browse)
            }
            Mode::Filters(which) => match action {
                Some(Action::Step(by)) => {
                    *which = which.saturating_add_signed(by).min(NAMES.len() - 1)
                }
                Some(Action::NextTab(by)) => {
                    self.filters.cycle(
                        *which,
                        by,
                        self.health.as_ref().map_or(&[], |health| &health.agents),
                    );
                    self.search();
                }
                _ => {}
            },
            Mode::Help | Mode::DryRun(_) | Mode::Zoom => match action {
                Some(Action::Step(by) | Action::Scroll(by)) => {
                    self.scroll = self.scroll.saturating_add_signed(by)
                }
                Some(Action::Page(by)) => self.scroll = self.scroll.saturating_add_signed(15 * by),
                Some(Action::Help) => self.open(Mode::Browse),
                _ => {}
            },
        }
    }

    fn search_key(&mut self, key: KeyEvent) {
        match key.code {
            KeyCode::Enter | KeyCode::Tab => self.open(Mode::Browse),
            KeyCode::Esc => {
                self.query = field("");
                self.open(Mode::Browse);
                self.search();
            }
            KeyCode::Up => self.act(Action::Step(-1)),
            KeyCode::Down => self.act(Action::Step(1)),
            _ if super::form::type_into(&mut self.query, key, false) => self.search(),
            _ => {}
        }
    }

    /// Takes back one layer of narrowing.
    pub fn clear(&mut self) {
        if !self.rows().marks.is_empty() {
            return self.rows_mut().marks.clear();
        }
        if self.query().is_empty() {
            self.filters = Filters::default()
        } else {
            self.query = field("")
        }
        self.search();
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let is_browsing = matches!(self.mode, Mode::Browse | Mode::Search);
        let by = if mouse.kind == MouseEventKind::ScrollUp {
            -1
        } else {
            1
        };
        match mouse.kind {
            MouseEventKind::ScrollUp | MouseEventKind::ScrollDown
                if is_browsing && self.areas.list.contains(at) =>
            {
                self.act(Action::Step(by))
            }
            MouseEventKind::ScrollUp | MouseEventKind::ScrollDown => {
                self.scroll = self.scroll.saturating_add_signed(2 * by)
            }
            MouseEventKind::Down(MouseButton::Left) if is_browsing => {
                if let Some(tab) = self.areas.tabs.iter().position(|tab| tab.contains(at)) {
                    self.act(Action::GoTo(Tab::ALL[tab]));
                } else if self.areas.list.contains(at) {
                    let place = self.rows().top + usize::from(at.y - self.areas.list.y);
                    self.act(Action::Step(place as isize - self.rows().cursor as isize));
                }
            }
            _ => {}
        }
    }
}
