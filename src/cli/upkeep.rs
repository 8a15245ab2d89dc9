//! The commands that look after an installation: `doctor`, `completions` and `man`.

use clap::CommandFactory;

use super::args::Arguments;
use super::output::Output;
use super::render;
use crate::client::Client;
use crate::doctor;
use crate::error::{Error, Result};
use crate::models::Models;
use crate::settings::Settings;
use crate::text::display::counted;

pub fn doctor(client: &Client, models: &Models, download: bool, out: &Output) -> Result<()> {
    if download {
        models.download(Settings::load(&client.home)?.search_model)?;
    }
    let findings = doctor::examine(client);
    out.show(&findings, || render::findings(&findings))?;
    match findings.iter().filter(|finding| !finding.ok).count() {
        0 => Ok(()),
        problems => Err(Error::failed(format!(
            "found {}",
            counted(problems, "problem")
        ))),
    }
}

pub fn completions(shell: clap_complete::Shell, out: &Output) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "dormouse", &mut script);
    let script = String::from_utf8(script)?;
    out.show(&script, || script.clone())
}

/// One page, with a part for each command.
pub fn man(out: &Output) -> Result<()> {
    fn describe(command: &clap::Command, page: &mut Vec<u8>) -> Result<()> {
        for command in command.get_subcommands() {
            let own_options = command.clone().mut_args(|argument| {
                let is_repeated = argument.is_global_set() || argument.get_id() == "help";
                argument.hide(is_repeated)
            });
            let manual = clap_mangen::Man::new(own_options.clone());
            let mut part = Vec::new();
            manual.render_description_section(&mut part)?;
            if own_options
                .get_arguments()
                .any(|argument| !argument.is_hide_set())
            {
                manual.render_options_section(&mut part)?;
            }
            let usage = command
                .clone()
                .render_usage()
                .to_string()
                .replace("Usage: ", "")
                .replace('-', "\\-");
            page.extend(format!(".SS \"{}\"\n", usage.lines().next().unwrap_or_default()).bytes());
            let part = String::from_utf8(part)?;
            page.extend(
                part.lines()
                    .filter(|line| !line.starts_with(".SH"))
                    .flat_map(|line| [line, "\n"])
                    .flat_map(str::bytes),
            );
            describe(command, page)?;
        }
        Ok(())
    }
    let mut command = Arguments::command().disable_help_subcommand(true);
    let mut page = Vec::new();
    command.build();
    let manual = clap_mangen::Man::new(command.clone());
    manual.render_title(&mut page)?;
    manual.render_name_section(&mut page)?;
    manual.render_synopsis_section(&mut page)?;
    manual.render_options_section(&mut page)?;
    page.extend(b".SH COMMANDS\n");
    describe(&command, &mut page)?;
    let page = String::from_utf8(page)?;
    out.show(&page, || page.clone())
}
