//! The commands through which agents and other programs get at memory: `connect`, `hook` and `export`.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::Cli;
use super::args::{Export, ExportFormat};
use super::output::Format;
use crate::client::Access;
use crate::client::export::{self, Audience, Target};
use crate::connect::{Connection, Product, briefing_for_hook};
use crate::error::{Doing, Error, Result};
use crate::memory::Record;
use crate::service::Context;
use crate::text::display::counted;

impl Cli {
    pub fn connect(&self, product: Product, audience: Option<Audience>, write: bool) -> Result<()> {
        let home = &self.client.home;
        let Access { url, token, .. } = self.client.access.clone();
        if (Access { url, token, workspace: None }) != Access::saved(home)? {
            return Err(Error::failed(
                "an agent may not see DORMOUSE_URL and DORMOUSE_TOKEN, and would then use another store",
            )
            .hint("run `dormouse login URL` first"));
        }
        let mut connection = Connection::plan(product, audience, home.chosen())?;
        if write {
            connection.write(home)?;
            export::refresh(&self.client)?;
        }
        self.out.show(&connection, || {
            let mut text = String::new();
            for setting in &connection.settings {
                let (purpose, file) = (setting.purpose, setting.file.display());
                text += &if write { format!("Added {purpose} to {file}.\n") } else { format!("For {purpose}, in {file}:\n\n{}\n\n", setting.text.trim_end()) };
            }
            let (follow, keep) = if write { ("Following ", "Keeping Markdown up to date in ") } else { ("For its transcripts: dormouse source add ", "For its briefing: dormouse export --keep ") };
            text += &format!("{follow}{}\n", connection.transcripts.display());
            text.extend(connection.workspace.iter().map(|folder| format!("{keep}{}\n", folder.display())));
            if connection.audience == Audience::Shared {
                text += "It gets no personal items or history, since it may talk to other people. If only you talk to it, add --audience private.\n";
            }
            text + match (write, product) {
                (false, _) => "Add --write to set all this up.\n",
                (true, Product::Codex) => "Restart Codex, and trust the hooks when it asks.\n",
                (true, _) => "Restart the agent to use it.\n",
            }
        })
    }

    pub fn hook(&self, name: String, audience: Option<Audience>) -> Result<()> {
        let agent = Audience::agent(name, audience);
        let ask = |wish| self.client.call_as(Some(agent), Context { wish }, &|_| ());
        // To these agents, exit code 2 means that the person's prompt is to be thrown away.
        let briefing = briefing_for_hook(std::io::stdin().lock()).and_then(ask).map_err(Error::failed)?;
        self.out.show(&briefing, || briefing.text.clone())
    }

    pub fn export(&self, Export { path, format, audience, keep, stop }: Export) -> Result<()> {
        let is_lines = |path: &PathBuf| {
            path == "-" || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl"))
        };
        let format = format.unwrap_or(if path.as_ref().is_none_or(is_lines) {
            ExportFormat::Jsonl
        } else {
            ExportFormat::Markdown
        });
        let folder = match (format, path) {
            (ExportFormat::Markdown, Some(folder)) => folder,
            (ExportFormat::Markdown, None) => {
                return Err(Error::usage("Markdown needs a folder").hint("try `dormouse export ~/notes`"));
            }
            _ if keep || stop || audience == Some(Audience::Shared) => {
                return Err(Error::usage("--keep, --stop and a shared audience are for Markdown").hint("name a folder"));
            }
            (ExportFormat::Jsonl, path) => return self.export_lines(path.as_deref().filter(|path| *path != "-")),
        };
        if stop {
            export::stop_keeping(&self.client.home, &folder)?;
            return self.out.show(&folder, || format!("{} is no longer kept up to date.\n", folder.display()));
        }
        let target = Target { folder, audience };
        let written = export::write_markdown(&self.client, &target)?;
        keep.then(|| export::keep(&self.client.home, target)).transpose()?;
        self.out.show(&written, || {
            let kept = if keep { ", which each night keeps up to date" } else { "" };
            let withheld = (written.withheld > 0).then(|| {
                format!(
                    "Left out {}, since others may read there. --audience private includes them.\n",
                    counted(written.withheld, "personal item")
                )
            });
            format!(
                "Wrote {} to {}{kept}.\n{}",
                counted(written.items, "item"),
                written.folder.display(),
                withheld.unwrap_or_default()
            )
        })
    }

    fn export_lines(&self, path: Option<&Path>) -> Result<()> {
        let write_to = |out: &mut dyn Write| {
            let (mut out, mut counts) = (BufWriter::new(out), [0, 0]);
            self.client.hosting(|| {
                export::records(&self.client, |record| {
                    counts[0] += usize::from(matches!(record, Record::Message { .. }));
                    counts[1] += usize::from(matches!(record, Record::Item { .. }));
                    serde_json::to_writer(&mut out, &record)?;
                    Ok(writeln!(out)?)
                })
            })?;
            out.flush().map(|()| counts).map_err(Error::from)
        };
        let Some(path) = path else {
            if self.out.format != Format::Json {
                return write_to(&mut std::io::stdout().lock()).map(drop).doing("write the export");
            }
            let mut records = Vec::new();
            export::records(&self.client, |record| {
                records.push(record);
                Ok(())
            })?;
            return self.out.show(&records, String::new);
        };
        let [messages, items] = crate::settings::replace_file(path, |file| write_to(file))?;
        self.out.show(&serde_json::json!({ "file": path, "messages": messages, "items": items }), || {
            format!("Wrote {} and {} to {}.\n", counted(messages, "message"), counted(items, "item"), path.display())
        })
    }
}
