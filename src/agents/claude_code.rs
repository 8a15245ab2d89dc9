//! Claude Code. Its transcripts have one record a line, few of which are words that a person typed.

use std::path::Path;

use super::{Commands, Product, Setting};
use crate::error::Result;
use crate::files::import;
use crate::files::import::content::Words;
use crate::files::import::json::Json;
use crate::files::import::out::{RawMessage, Thread};
use crate::files::import::records::Transcript;
use crate::memory::Role;

pub const PRODUCT: Product = Product {
    name: "claude-code",
    folder: ".claude",
    folder_variable: "CLAUDE_CONFIG_DIR",
    transcripts: "projects",
    workspace: None,
    settings,
    next_step: "Restart the agent to use it.",
    is_own_note,
    claims,
    read,
};

fn settings(product: &Product, commands: &Commands) -> Result<Vec<Setting>> {
    // This one file lies beside its folder, unless that has been moved.
    let state = product
        .moved_folder()
        .or_else(std::env::home_dir)
        .unwrap_or_default()
        .join(".claude.json");
    let hooks = commands.hooks_in_json(product.own_folder().join("settings.json"))?;
    Ok(vec![
        commands.server_in_json(state, &["mcpServers"])?,
        hooks,
    ])
}

/// It keeps them in `projects/PATH-AS-A-NAME/memory`.
fn is_own_note(file: &Path) -> bool {
    let parts: Vec<_> = file
        .iter()
        .rev()
        .map(|part| part.to_string_lossy())
        .collect();
    matches!(&parts[..], [_, memory, project, ..] if memory == "memory" && (project.starts_with('-') || project.contains("--")))
}

fn claims(record: &Json) -> bool {
    record["type"].exists()
        && record
            .any(&["sessionId", "uuid", "leafUuid", "snapshot"])
            .exists()
}

fn read(record: &Json, reader: &mut Transcript) -> import::Result {
    reader
        .thread
        .channel
        .get_or_insert_with(|| "claude-code".into());
    reader
        .folders
        .enter(record["cwd"].str(), &reader.out.options.ignore);
    let message = &record["message"];
    let attachment = &record["attachment"];
    // What is typed while the agent works is recorded only as an attachment.
    let queued =
        attachment["type"].str() == "queued_command" && attachment["commandMode"].str() == "prompt";
    let (role, content, marks) = match record["type"].str() {
        "user" => (Role::User, &message["content"], record),
        "assistant" => (Role::Assistant, &message["content"], record),
        "attachment" if queued => (Role::User, &attachment["prompt"], attachment),
        _ => return reader.out.ignore("bookkeeping records"),
    };
    let words = match () {
        () if record["isSidechain"].is_true() => Words::None("sub-agent messages"),
        () if record["isCompactSummary"].is_true() => Words::None("compaction summaries"),
        () if marks["isMeta"].is_true() || record["isVisibleInTranscriptOnly"].is_true() => {
            Words::None("injected context")
        }
        () if !matches!(marks["origin"]["kind"].str(), "" | "human") => Words::None("notices"),
        () if record["isApiErrorMessage"].is_true() || message["model"].str() == "<synthetic>" => {
            Words::None("notices")
        }
        () => Words::of(content, &role),
    };
    let conversation = record["sessionId"]
        .name()
        .unwrap_or(&reader.thread.conversation)
        .to_owned();
    let thread = Thread {
        conversation,
        title: None,
        channel: Some(PRODUCT.name.into()),
        project: reader.folders.project.clone(),
        is_ignored: reader.folders.is_ignored,
    };
    reader.out.say(
        thread,
        RawMessage {
            id: record["uuid"].name(),
            role,
            names: &[],
            at: &record["timestamp"],
            words,
        },
    )
}
