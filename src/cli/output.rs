//! Where replies, errors and progress go.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use serde::Serialize;

use crate::error::{Doing, Error, Result};
use crate::models::DownloadProgress;
use crate::text::display::harmless;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Quiet,
}

#[derive(Clone)]
pub struct Output {
    pub format: Format,
    /// A command can print its report and still fail, and JSON output is one value.
    has_printed: Arc<AtomicBool>,
}

impl Output {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            has_printed: Arc::default(),
        }
    }

    /// Prints the value as JSON, or else its text, which is made harmless to the terminal here.
    pub fn show(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        self.has_printed.store(true, Ordering::Relaxed);
        let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
        let written = match self.format {
            Format::Json => serde_json::to_writer(&mut out, value)
                .map_err(io::Error::from)
                .and_then(|()| writeln!(out)),
            Format::Text => out.write_all(harmless(&text()).as_bytes()),
            Format::Quiet => Ok(()),
        };
        match written.and_then(|()| out.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            other => other.doing("write the output"),
        }
    }

    pub fn json_error(&self, error: &Error) {
        if self.format == Format::Json && !self.has_printed.load(Ordering::Relaxed) {
            let _ = self.show(&serde_json::json!({ "error": error }), String::new);
        }
    }

    pub fn error(&self, error: &Error) {
        self.json_error(error);
        let hint = error
            .hint
            .as_ref()
            .map(|hint| format!("hint: {hint}\n"))
            .unwrap_or_default();
        let _ = io::stderr()
            .write_all(harmless(&format!("error: {}\n{hint}", error.message)).as_bytes());
    }

    /// Drawn only on a terminal, and gone when it is dropped.
    pub fn bar(&self, amounts: &str) -> ProgressBar {
        if self.format == Format::Quiet {
            ProgressBar::hidden()
        } else {
            bar(amounts)
        }
    }

    /// No is the default.
    pub fn confirm(&self, question: &str) -> Result<bool> {
        self.show(&(), || format!("{question} [y/N] "))?;
        Ok(io::stdin()
            .lines()
            .next()
            .transpose()?
            .is_some_and(|answer| answer.trim().to_lowercase().starts_with('y')))
    }

    /// Whether there is a person to ask.
    pub fn is_interactive(&self) -> bool {
        self.format == Format::Text && io::stdin().is_terminal() && io::stdout().is_terminal()
    }
}

fn bar(amounts: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{msg}} {{wide_bar}} {amounts}"))
        .expect("the template is valid");
    ProgressBar::new(0)
        .with_style(style)
        .with_finish(indicatif::ProgressFinish::AndClear)
}

pub fn download_bar() -> DownloadProgress {
    let shown = Mutex::new(None);
    Box::new(move |model, done, total| {
        let mut shown = shown.lock();
        let progress = shown.get_or_insert_with(|| {
            bar("{bytes}/{total_bytes}").with_message(format!("Downloading {model}"))
        });
        progress.set_length(total);
        progress.set_position(done);
        shown.take_if(|_| done >= total);
    })
}
