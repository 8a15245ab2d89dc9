//! The console in a real pseudo-terminal.

use std::io::{Read, Write};
use std::num::NonZero;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use crate::support::{BINARY, Home};

pub struct Terminal {
    pub child: Box<dyn Child + Send + Sync>,
    pub parser: Arc<Mutex<vt100::Parser>>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
}

fn size(cells: u16) -> NonZero<u16> {
    NonZero::new(cells).unwrap()
}

impl Terminal {
    pub fn open(home: &Home, variables: &[(&str, &str)]) -> Self {
        Self::showing(home, variables, "daemon ")
    }

    pub fn showing(home: &Home, variables: &[(&str, &str)], words: &str) -> Self {
        let pair = portable_pty::native_pty_system()
            .openpty(PtySize::default())
            .unwrap();
        let mut command = CommandBuilder::new(BINARY);
        ["NO_COLOR", "VISUAL"]
            .into_iter()
            .for_each(|name| command.env_remove(name));
        home.environment()
            .into_iter()
            .for_each(|(name, value)| command.env(name, value));
        variables
            .iter()
            .for_each(|(name, value)| command.env(name, value));
        let child = pair.slave.spawn_command(command).unwrap();
        let parser = Arc::new(Mutex::new(vt100::Parser::new(size(24), size(80), 0)));
        let mut output = pair.master.try_clone_reader().unwrap();
        let screen = parser.clone();
        std::thread::spawn(move || {
            let mut bytes = [0; 1 << 16];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                screen.lock().process(&bytes[..count]);
            }
        });
        let terminal = Self {
            child,
            parser,
            keyboard: pair.master.take_writer().unwrap(),
            master: pair.master,
        };
        terminal.shows(words);
        terminal
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&self, cols: u16, rows: u16) {
        self.parser
            .lock()
            .screen_mut()
            .set_size(size(rows), size(cols));
        self.master
            .resize(PtySize {
                rows,
                cols,
                ..PtySize::default()
            })
            .unwrap();
    }

    pub fn screen(&self) -> String {
        let parser = self.parser.lock();
        parser
            .screen()
            .rows(0, parser.screen().size().1.get())
            .map(|row| format!("{row} \n"))
            .collect()
    }

    #[track_caller]
    pub fn shows(&self, words: &str) {
        let deadline = Instant::now() + Duration::from_secs(40);
        while !self.screen().contains(words) {
            assert!(
                Instant::now() < deadline,
                "{words:?} never appeared on:\n{}",
                self.screen()
            );
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// The screen once it shows all of these, without what differs between runs and CPUs.
    #[track_caller]
    pub fn snapshot(&self, words: &[&str]) -> String {
        words.iter().for_each(|words| self.shows(words));
        // A frame can arrive in several pieces.
        let mut screen = String::new();
        while std::mem::replace(&mut screen, self.screen()) != screen {
            std::thread::sleep(Duration::from_millis(100));
        }
        let varying = regex::Regex::new(r"\d\d:\d\d|\d+%|\d+\.\d s").unwrap();
        let masked = varying.replace_all(&screen, |found: &regex::Captures| {
            found[0].replace(|c: char| c.is_ascii_digit(), "#")
        });
        masked
            .lines()
            .map(|line| format!("{}\n", line.trim_end()))
            .collect()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}
