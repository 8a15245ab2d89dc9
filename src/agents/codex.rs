//! Codex. In its transcripts each message is there twice, as an event for the screen and as an item
//! for the model; the items are read, because every version has them. Early versions wrote them
//! bare, as `plain` reads them.

use std::path::Path;

use super::{Commands, Product, Setting};
use crate::error::Result;
use crate::files::import::content::{Words, role_named};
use crate::files::import::json::Json;
use crate::files::import::out::{RawMessage, Thread};
use crate::files::import::records::Transcript;
use crate::files::{import, repository};

pub const PRODUCT: Product = Product {
    name: "codex",
    folder: ".codex",
    folder_variable: "CODEX_HOME",
    transcripts: "sessions",
    workspace: None,
    settings,
    next_step: "Restart Codex, and trust the hooks when it asks.",
    is_own_note: |file| file.with_file_name("memory_summary.md").exists(),
    claims,
    read,
};

fn settings(product: &Product, commands: &Commands) -> Result<Vec<Setting>> {
    let folder = product.own_folder();
    Ok(vec![
        commands.server_in_toml(folder.join("config.toml"))?,
        commands.hooks_in_json(folder.join("hooks.json"))?,
    ])
}

fn claims(record: &Json) -> bool {
    (record["type"].exists() && record["payload"].exists() && record["timestamp"].exists())
        || record["record_type"].exists()
        || is_early_header(record)
}

fn is_early_header(record: &Json) -> bool {
    record["id"].exists()
        && record["timestamp"].exists()
        && record.fields().iter().any(|(key, _)| key == "instructions")
}

fn read(record: &Json, reader: &mut Transcript) -> import::Result {
    let payload = &record["payload"];
    match (record["type"].str(), payload["type"].str()) {
        ("session_meta", _) => header(payload, reader),
        ("", _) if is_early_header(record) => header(record, reader),
        ("response_item", "message") if reader.delegated => reader.out.ignore("sub-agent messages"),
        ("response_item", "message") => {
            match role_named(payload["role"].str()).unwrap_or(Err("system prompts")) {
                Ok(role) => {
                    let words = Words::of(&payload["content"], &role);
                    let thread = Thread {
                        channel: Some("codex".into()),
                        ..reader.thread.clone()
                    };
                    reader.out.say(
                        thread,
                        RawMessage {
                            id: payload["id"].name(),
                            role,
                            names: &[],
                            at: &record["timestamp"],
                            words,
                        },
                    )
                }
                Err(why) => reader.out.ignore(why),
            }
        }
        ("response_item", "reasoning") => reader.out.ignore("thinking"),
        ("response_item", kind) if kind.ends_with("_call") => reader.out.ignore("tool calls"),
        ("response_item", kind) if kind.ends_with("_output") => reader.out.ignore("tool output"),
        ("compacted", _) => reader.out.ignore("compaction summaries"),
        _ => reader.out.ignore("bookkeeping records"),
    }
}

fn header(header: &Json, reader: &mut Transcript) -> import::Result {
    let folder = Path::new(header["cwd"].str());
    reader.thread = Thread {
        conversation: header["id"]
            .name()
            .unwrap_or(&reader.thread.conversation)
            .to_owned(),
        channel: Some("codex".into()),
        // The clone on this disk comes first, since that is all that other agents' transcripts can
        // name.
        project: repository::repository_at(folder)
            .or_else(|| repository::with_remote(header["git"]["repository_url"].str()))
            .or_else(|| repository::project_of(folder)),
        title: None,
        is_ignored: repository::is_ignored(folder, &reader.out.options.ignore),
    };
    reader.delegated = header["source"]["subagent"].exists();
    reader.out.ignore("bookkeeping records")
}
