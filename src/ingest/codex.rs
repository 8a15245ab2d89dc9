//! Codex transcripts. Each message is there twice, as an event for the screen and as an item for the model; the
//! items are read, because every version has them. Early versions wrote them bare, as `plain` reads them.

use std::path::Path;

use super::content::{Words, role_named};
use super::json::Json;
use super::out::Said;
use super::out::Thread;
use super::records::Reader;
use super::{Result, project};

pub fn claims(record: &Json) -> bool {
    (record["type"].exists() && record["payload"].exists() && record["timestamp"].exists())
        || record["record_type"].exists()
        || is_early_header(record)
}

fn is_early_header(record: &Json) -> bool {
    record["id"].exists()
        && record["timestamp"].exists()
        && record.fields().iter().any(|(key, _)| key == "instructions")
}

pub fn read(record: &Json, reader: &mut Reader) -> Result {
    let payload = &record["payload"];
    match (record["type"].str(), payload["type"].str()) {
        ("session_meta", _) => header(payload, reader),
        ("", _) if is_early_header(record) => header(record, reader),
        ("response_item", "message") if reader.delegated => reader.out.ignore("sub-agent messages"),
        ("response_item", "message") => match role_named(payload["role"].str()).unwrap_or(Err("system prompts")) {
            Ok(role) => {
                let words = Words::of(&payload["content"], &role);
                let thread = Thread { channel: Some("codex".into()), ..reader.thread.clone() };
                reader
                    .out
                    .say(thread, Said { id: payload["id"].name(), role, names: &[], at: &record["timestamp"], words })
            }
            Err(why) => reader.out.ignore(why),
        },
        ("response_item", "reasoning") => reader.out.ignore("thinking"),
        ("response_item", kind) if kind.ends_with("_call") => reader.out.ignore("tool calls"),
        ("response_item", kind) if kind.ends_with("_output") => reader.out.ignore("tool output"),
        ("compacted", _) => reader.out.ignore("compaction summaries"),
        _ => reader.out.ignore("bookkeeping records"),
    }
}

fn header(header: &Json, reader: &mut Reader) -> Result {
    let folder = Path::new(header["cwd"].str());
    reader.thread = Thread {
        conversation: header["id"].name().unwrap_or(&reader.thread.conversation).to_owned(),
        channel: Some("codex".into()),
        // The clone on this disk comes first, since that is all that other agents' transcripts can name.
        project: project::repository_at(folder)
            .or_else(|| project::named_by_remote(header["git"]["repository_url"].str()))
            .or_else(|| project::project_of(folder)),
    };
    reader.delegated = header["source"]["subagent"].exists();
    reader.out.ignore("bookkeeping records")
}
