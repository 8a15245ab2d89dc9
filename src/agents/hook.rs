//! Answers the hooks of Claude Code and Codex, which pass one JSON object and add what is printed
//! to the context.

use std::io::Read;
use std::path::PathBuf;

use serde::Deserialize;

use crate::error::{Doing, Result};
use crate::memory::ProjectRef;
use crate::recall::BriefingFor;

const LARGEST_INPUT: u64 = 16 << 20;
const PROMPT_BUDGET: usize = 500;
/// The search model reads no more than this.
const QUERY_BYTES: usize = 1200;

#[derive(Deserialize)]
struct Input {
    cwd: Option<PathBuf>,
    session_id: Option<String>,
    /// Given with each prompt, and not at a session's start.
    prompt: Option<String>,
}

pub fn briefing_for_hook(input: impl Read) -> Result<BriefingFor> {
    let Input { cwd, session_id, prompt } =
        serde_json::from_reader(input.take(LARGEST_INPUT)).doing("read the hook's JSON").map_err(|error| {
            error.hint("it takes one object of up to 16 MB; for a briefing by hand, run `dormouse context`")
        })?;
    // Outside a repository, no project's facts apply.
    let project = cwd.and_then(|folder| crate::files::repository::project_at_a_glance(&folder));
    let project = project.or(Some(ProjectRef::Name(String::new())));
    Ok(match prompt {
        Some(mut query) => {
            query.truncate(query.floor_char_boundary(QUERY_BYTES));
            BriefingFor {
                query: Some(query),
                budget: PROMPT_BUDGET,
                conversation: None,
                project,
                only_relevant: true,
            }
        }
        None => BriefingFor {
            query: None,
            budget: BriefingFor::USUAL_BUDGET,
            conversation: session_id,
            project,
            only_relevant: false,
        },
    })
}
