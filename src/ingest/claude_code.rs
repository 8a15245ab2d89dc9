//! Claude Code transcripts: one record a line, few of which are words that a person typed.

use std::path::Path;

use super::content::Words;
use super::json::Json;
use super::out::{Said, Thread};
use super::records::Reader;
use super::{Result, project};
use crate::memory::Role;

pub fn claims(record: &Json) -> bool {
    record["type"].exists() && record.any(&["sessionId", "uuid", "leafUuid", "snapshot"]).exists()
}

pub fn read(record: &Json, reader: &mut Reader) -> Result {
    reader.thread.channel.get_or_insert_with(|| "claude-code".into());
    let project = reader.folders.project(record["cwd"].str());
    let (message, attachment) = (&record["message"], &record["attachment"]);
    // What is typed while the agent works is recorded only as an attachment.
    let queued = attachment["type"].str() == "queued_command" && attachment["commandMode"].str() == "prompt";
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
    let conversation = record["sessionId"].name().unwrap_or(&reader.thread.conversation).to_owned();
    let thread = Thread { conversation, channel: Some("claude-code".into()), project };
    reader.out.say(thread, Said { id: record["uuid"].name(), role, names: &[], at: &record["timestamp"], words })
}

/// Follows the agent from folder to folder, looking at the disk only when it moves.
#[derive(Default)]
pub struct Folders {
    current: String,
    /// The folder that gave the project its name.
    root: String,
    project: Option<String>,
}

impl Folders {
    fn project(&mut self, folder: &str) -> Option<String> {
        if !folder.is_empty() && folder != self.current {
            self.current = folder.to_owned();
            let below =
                folder.strip_prefix(&self.root).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
            // With no repository on this disk to ask, a sub-folder belongs to the folder that the work began in.
            if !below || self.project.is_none() || project::repository_at(Path::new(folder)).is_some() {
                self.root = folder.to_owned();
                self.project = project::project_of(Path::new(folder));
            }
        }
        self.project.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sub_folder_keeps_the_project() {
        let mut folders = Folders::default();
        let projects = ["/Users/kim", "/Users/kim/shop", "/Users/kim/shop/api", "", "/Users/kim/shop2"]
            .map(|folder| folders.project(folder).unwrap_or_default());
        assert_eq!(projects, ["", "shop", "shop", "shop", "shop2"]);
    }
}
