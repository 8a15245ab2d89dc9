//! The commands through which agents and other programs get at memory: `connect`, `hook` and
//! `export`.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::Cli;
use super::args::{Export, ExportFormat};
use super::output::Format;
use crate::access::Audience;
use crate::agents::{Connection, Product, briefing_for_hook};
use crate::error::{Doing, Error, Result};
use crate::files::export::{self, Counts, Target};
use crate::service::Context;
use crate::text::display::counted;

impl Cli {
    pub fn connect(
        &self,
        product: &Product,
        audience: Option<Audience>,
        write: bool,
    ) -> Result<()> {
        let mut connection = Connection::plan(product, audience, &self.client)?;
        if write {
            connection.write(&self.client)?;
        }
        self.out
            .show(&connection, || described(&connection, product.next_step))
    }

    pub fn hook(&self, name: String, audience: Option<Audience>) -> Result<()> {
        let agent = Audience::agent(name, audience);
        let ask = |wish| self.client.call_as(Some(agent), Context { wish }, &|_| ());
        // To these agents, exit code 2 means that the person's prompt is to be thrown away.
        let briefing = briefing_for_hook(std::io::stdin().lock())
            .and_then(ask)
            .map_err(Error::failed)?;
        self.out.show(&briefing, || briefing.text.clone())
    }

    pub fn export(
        &self,
        Export {
            path,
            format,
            audience,
            keep,
            stop,
        }: Export,
    ) -> Result<()> {
        let is_lines = |path: &PathBuf| {
            path == "-"
                || path
                    .extension()
                    .is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl"))
        };
        let format = format.unwrap_or(if path.as_ref().is_none_or(is_lines) {
            ExportFormat::Jsonl
        } else {
            ExportFormat::Markdown
        });
        let folder = match (format, path) {
            (ExportFormat::Markdown, Some(folder)) => folder,
            (ExportFormat::Markdown, None) => {
                return Err(
                    Error::usage("Markdown needs a folder").hint("try `dormouse export ~/notes`")
                );
            }
            _ if keep || stop || audience == Some(Audience::Shared) => {
                return Err(
                    Error::usage("--keep, --stop and a shared audience are for Markdown")
                        .hint("name a folder"),
                );
            }
            (ExportFormat::Jsonl, path) => {
                return self.export_lines(path.as_deref().filter(|path| *path != "-"));
            }
        };
        if stop {
            export::stop_keeping(&self.client.home, &folder)?;
            return self.out.show(&folder, || {
                format!("{} is no longer kept up to date.\n", folder.display())
            });
        }
        let target = Target { folder, audience };
        let written = export::write_markdown(&self.client, &target)?;
        if keep {
            export::keep(&self.client.home, target)?;
        }
        self.out.show(&written, || {
            let kept = if keep {
                ", which each night keeps up to date"
            } else {
                ""
            };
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
        let write_to = |out: &mut dyn Write| -> Result<Counts> {
            let mut out = BufWriter::new(out);
            let counts = self
                .client
                .hosting(|| export::lines(&self.client, |line| Ok(writeln!(out, "{line}")?)))?;
            out.flush()?;
            Ok(counts)
        };
        let Some(path) = path else {
            if self.out.format != Format::Json {
                return write_to(&mut std::io::stdout().lock())
                    .map(drop)
                    .doing("write the export");
            }
            let mut records = Vec::<serde_json::Value>::new();
            export::lines(&self.client, |line| {
                records.push(serde_json::from_str(line)?);
                Ok(())
            })?;
            return self.out.show(&records, String::new);
        };
        let Counts { messages, items } =
            crate::settings::replace_file(path, |file| write_to(file))?;
        self.out.show(
            &serde_json::json!({ "file": path, "messages": messages, "items": items }),
            || {
                format!(
                    "Wrote {} and {} to {}.\n",
                    counted(messages, "message"),
                    counted(items, "item"),
                    path.display()
                )
            },
        )
    }
}

fn described(connection: &Connection, next_step: &str) -> String {
    let mut text = String::new();
    let transcripts = connection.transcripts.display();
    let workspace = connection.workspace.iter().map(|folder| folder.display());
    if connection.written {
        for setting in &connection.settings {
            text += &format!("Added {} to {}.\n", setting.purpose, setting.file.display());
        }
        text += &format!("Following {transcripts}\n");
        text.extend(workspace.map(|folder| format!("Keeping Markdown up to date in {folder}\n")));
    } else {
        for setting in &connection.settings {
            text += &format!(
                "For {}, in {}:\n\n{}\n\n",
                setting.purpose,
                setting.file.display(),
                setting.text.trim_end()
            );
        }
        text += &format!("For its transcripts: dormouse source add {transcripts}\n");
        text.extend(
            workspace.map(|folder| format!("For its briefing: dormouse export --keep {folder}\n")),
        );
    }
    if connection.audience == Audience::Shared {
        text += "It gets no personal items or history, since it may talk to other people. \
                 If only you talk to it, add --audience private.\n";
    }
    let last_line = if connection.written {
        next_step
    } else {
        "Add --write to set all this up."
    };
    format!("{text}{last_line}\n")
}
