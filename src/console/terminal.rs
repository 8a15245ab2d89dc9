//! Takes over the terminal, reads from it, lends it to an editor, and always gives it back.

use std::io::{Write, stdout};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste};
use crossterm::style::Print;
use crossterm::terminal::{
    EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute};
use ratatui::DefaultTerminal;
use ratatui::backend::CrosstermBackend;
use ratatui::style::Color;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::app::{App, Mode};
use super::backend::Event;
use crate::error::{Doing, Error, Result};

/// Clicks and the wheel only. crossterm's own command also reports every movement, which would
/// redraw for nothing.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";

pub struct Screen {
    terminal: DefaultTerminal,
    /// The reader waits for this after each input, so that it never takes keys from an editor.
    read_on: Sender<()>,
    has_colour: bool,
}

fn enter() -> std::io::Result<DefaultTerminal> {
    enable_raw_mode()?;
    execute!(
        stdout(),
        EnterAlternateScreen,
        EnableBracketedPaste,
        Print(MOUSE_ON),
        Print("\x1b[2J")
    )?;
    DefaultTerminal::new(CrosstermBackend::new(stdout()))
}

fn leave() {
    let _ = execute!(
        stdout(),
        Print(MOUSE_OFF),
        DisableBracketedPaste,
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = disable_raw_mode();
}

fn read_waiting() -> std::io::Result<Vec<event::Event>> {
    let mut inputs = vec![event::read()?];
    while inputs.len() < 256 && event::poll(Duration::ZERO)? {
        inputs.push(event::read()?);
    }
    Ok(inputs)
}

impl Screen {
    pub fn open(events: Sender<Event>) -> Result<Self> {
        let quit = || Event::update(|app| app.is_done = true);
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            leave();
            report(panic);
            signal_hook::low_level::exit(101);
        }));
        let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGINT, SIGHUP, SIGQUIT])?;
        let on_signal = events.clone();
        std::thread::spawn(move || {
            signals
                .forever()
                .try_for_each(|_| on_signal.send(quit()))
                .is_ok()
        });

        let terminal = enter().inspect_err(|_| leave())?;
        let (read_on, may_read) = mpsc::channel();
        std::thread::spawn(move || {
            while events
                .send(read_waiting().map_or_else(|_| quit(), Event::Input))
                .is_ok()
                && may_read.recv().is_ok()
            {}
        });
        Ok(Self {
            terminal,
            read_on,
            has_colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
        })
    }

    pub fn read_on(&self) {
        let _ = self.read_on.send(());
    }

    pub fn draw(&mut self, app: &mut App) -> Result<()> {
        self.terminal.draw(|frame| {
            super::draw::draw(frame, app);
            for cell in frame
                .buffer_mut()
                .content
                .iter_mut()
                .filter(|_| !self.has_colour)
            {
                cell.fg = Color::Reset;
                cell.bg = Color::Reset;
            }
        })?;
        Ok(())
    }

    pub fn edit_if_asked(&mut self, app: &mut App) -> Result<()> {
        if let Mode::Form(form) = &mut app.mode
            && std::mem::take(&mut form.wants_editor)
        {
            leave();
            let edited = edited(&form.text());
            self.terminal = enter()?;
            match edited {
                Ok(text) => form.set_text(&text),
                Err(error) => form.problem = Some(error.to_string()),
            }
        }
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        leave();
    }
}

fn edited(text: &str) -> Result<String> {
    let editor = ["VISUAL", "EDITOR"]
        .iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|editor| !editor.is_empty());
    let editor = editor.unwrap_or_else(|| "vi".into());
    let mut file = tempfile::Builder::new().suffix(".md").tempfile()?;
    writeln!(file, "{text}")?;
    // The variable may hold arguments, as in "code --wait".
    let status = std::process::Command::new("sh")
        .args(["-c", &format!("{editor} \"$1\""), "sh"])
        .arg(file.path())
        .status()?;
    if !status.success() {
        return Err(Error::failed(format!("`{editor}` ended with {status}"))
            .hint("set EDITOR to your editor"));
    }
    Ok(crate::settings::read_text(file.path())
        .doing("read the edited text")?
        .trim_end()
        .to_owned())
}
