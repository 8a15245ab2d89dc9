//! Removes what programs write in the person's name, and keeps what the person typed.

use std::borrow::Cow;

use crate::memory::Role;

pub const RECALLED: &str = "recalled memories";
const CONTEXT: &str = "injected context";
const COMMANDS: &str = "commands and their output";
const SCHEDULED: &str = "scheduled prompts";
const NOTICES: &str = "notices";

/// Elements that go with all that they hold. A name that ends in `-` or `_` stands for a family.
const TAGS: &[(&str, &[&str])] = &[
    (
        RECALLED,
        &["dormouse-memory", "relevant-memories", "memory-context"],
    ),
    (
        COMMANDS,
        &[
            "command-",
            "local-command-",
            "bash-",
            "user_shell_command",
            "user_action",
        ],
    ),
    (
        NOTICES,
        &[
            "task-notification",
            "teammate-message",
            "subagent_notification",
            "turn_aborted",
            "tool_use_error",
        ],
    ),
    (SCHEDULED, &["scheduled-task", "heartbeat"]),
    (
        CONTEXT,
        &[
            "system-reminder",
            "system_instruction",
            "ide_",
            "environment_context",
            "user_instructions",
        ],
    ),
    (
        CONTEXT,
        &[
            "INSTRUCTIONS",
            "permissions",
            "collaboration_mode",
            "skill",
            "goal_context",
            "recommended_plugins",
        ],
    ),
];

/// Openings that mark a whole text as a program's.
const OPENINGS: &[(&str, &[&str])] = &[
    (
        COMMANDS,
        &[
            "Caveat: The messages below were generated",
            "Base directory for this skill:",
        ],
    ),
    (
        NOTICES,
        &[
            "[Request interrupted",
            "The user doesn't want to proceed with this tool use",
            "[Image: source:",
        ],
    ),
    (
        NOTICES,
        &[
            "A new session was started via /new",
            "[System Message]",
            "A background task \"",
            "GatewayRestart:",
        ],
    ),
    (
        NOTICES,
        &[
            "Warning: apply_patch was requested",
            "Warning: The maximum number of unified exec",
        ],
    ),
    (
        CONTEXT,
        &[
            "# AGENTS.md instructions",
            "[Subagent Context]",
            "OpenClaw runtime context",
        ],
    ),
    (
        SCHEDULED,
        &[
            "[cron:",
            "Read HEARTBEAT.md",
            "[OpenClaw heartbeat",
            "Pre-compaction memory flush",
        ],
    ),
    (
        SCHEDULED,
        &[
            "A scheduled reminder has been triggered",
            "An async command you ran earlier",
        ],
    ),
    (
        "compaction summaries",
        &[
            "This session is being continued from a previous conversation",
            "Another language model started to solve this problem",
            "The conversation history before this point was compacted",
        ],
    ),
];

/// What is left of `text`, or the label of what it was made of.
pub fn strip(text: &str, role: &Role) -> Result<String, &'static str> {
    let mut why = "empty messages";
    let text = tidy(text);
    let text = without_elements(&text, role, &mut why);
    let mut text = text.trim();
    if *role == Role::Assistant {
        if matches!(text, "HEARTBEAT_OK" | "NO_REPLY") {
            return Err(NOTICES);
        }
    } else if let Some((why, _)) = OPENINGS
        .iter()
        .find(|(_, all)| all.iter().any(|opening| text.starts_with(opening)))
    {
        return Err(why);
    } else if is_hook_report(text) {
        return Err(CONTEXT);
    } else if text.starts_with("# Context from my IDE")
        || text.starts_with("# Files mentioned by the user")
    {
        why = CONTEXT;
        text = text
            .split_once("## My request for Codex:")
            .map_or("", |(_, request)| request.trim());
    }
    if text.is_empty() {
        Err(why)
    } else {
        Ok(text.to_owned())
    }
}

/// Evens out what no reader sees: line endings, no-break spaces, zeros and a terminal's colour
/// codes.
pub fn tidy(text: &str) -> Cow<'_, str> {
    // 0xC2 starts a no-break space. Without an early exit this loop is vectorised.
    if !text.bytes().fold(false, |found, byte| {
        found | matches!(byte, b'\r' | 0 | 0x1b | 0xc2)
    }) {
        return text.into();
    }
    let text = text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{a0}', " ")
        .replace('\0', "");
    let mut pieces = text.split("\x1b[");
    let first = pieces.next().unwrap_or_default().to_owned();
    let is_code = |c: char| c.is_ascii_digit() || c == ';';
    pieces
        .fold(first, |all, piece| {
            all + piece
                .trim_start_matches(is_code)
                .strip_prefix('m')
                .unwrap_or(piece)
        })
        .into()
}

/// "Stop hook feedback: …", and its like for the other events.
fn is_hook_report(text: &str) -> bool {
    text.split_once(' ').is_some_and(|(_, rest)| {
        [
            "hook feedback:",
            "hook success:",
            "hook additional context:",
        ]
        .iter()
        .any(|kind| rest.starts_with(kind))
    })
}

fn label_of(name: &str) -> Option<&'static str> {
    let matches = |tag: &&str| {
        if tag.ends_with(['-', '_']) {
            name.starts_with(tag)
        } else {
            name == *tag
        }
    };
    let listed = TAGS
        .iter()
        .find(|(_, tags)| tags.iter().any(matches))
        .map(|(why, _)| *why);
    listed.or((name.ends_with("-hook") || name.starts_with("hook_")).then_some(CONTEXT))
}

fn without_elements<'a>(text: &'a str, role: &Role, why: &mut &'static str) -> Cow<'a, str> {
    let mut kept = String::new();
    let mut done = 0;
    // Each of these costs a search to the end of the text, so their number is bounded.
    let mut unclosed = Vec::new();
    for (start, _) in text.match_indices('<') {
        let tag = &text[start + 1..];
        let name = &tag[..tag
            .find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_')
            .unwrap_or(tag.len())];
        let Some(label) = label_of(name).filter(|&label| *role == Role::User || label == RECALLED)
        else {
            continue;
        };
        if start < done || unclosed.contains(&name) || (unclosed.len() > 16 && label != RECALLED) {
            continue;
        }
        let closing = format!("</{name}>");
        let (inner, end) = match tag.find(&closing) {
            Some(at) => (&tag[..at], start + 1 + at + closing.len()),
            // Alone on its line it opens a block that was cut short. In a sentence it is being
            // talked about.
            None if tag[name.len()..].starts_with(">\n")
                && (start == 0 || text[..start].ends_with('\n')) =>
            {
                ("", text.len())
            }
            None => {
                unclosed.push(name);
                continue;
            }
        };
        kept.push_str(&text[done..start]);
        // A sentence after a slash command is the person's; a flag or a model's name is no
        // statement.
        let typed = inner
            .strip_prefix("command-args>")
            .filter(|typed| !typed.starts_with('-'));
        kept.extend(typed.filter(|typed| typed.split_whitespace().nth(2).is_some()));
        *why = label;
        done = end;
    }
    if done == 0 {
        text.into()
    } else {
        (kept + &text[done..]).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_only_what_the_person_typed() {
        for (text, expected) in [
            (
                "<system-reminder>Be brief.</system-reminder>\nUse pnpm.",
                Ok("Use pnpm."),
            ),
            ("<ide_opened_file>a.rs</ide_opened_file> Why?", Ok("Why?")),
            ("Use pnpm.\n<dormouse-memory>\n- cut sho", Ok("Use pnpm.")),
            (
                "What is <system-reminder> for? Is a <b>c</b>?",
                Ok("What is <system-reminder> for? Is a <b>c</b>?"),
            ),
            (
                "<command-name>/model</command-name><command-args>opus</command-args>",
                Err(COMMANDS),
            ),
            (
                "<command-name>/fix</command-name><command-args>we use tabs</command-args>",
                Ok("we use tabs"),
            ),
            (
                "<user-prompt-submit-hook>Always lint.</user-prompt-submit-hook>",
                Err(CONTEXT),
            ),
            ("Stop hook feedback:\nAlways lint.", Err(CONTEXT)),
            (
                "# Context from my IDE setup:\n## Open tabs:\n## My request for Codex:\nFix it",
                Ok("Fix it"),
            ),
            (
                "\x1b[32mUse\u{a0}pnpm.\x1b[0m\r\nNow.\0",
                Ok("Use pnpm.\nNow."),
            ),
            ("[Request interrupted by user]", Err(NOTICES)),
        ] {
            assert_eq!(
                strip(text, &Role::User),
                expected.map(String::from),
                "{text}"
            );
        }
    }

    #[test]
    fn the_assistant_loses_only_recalled_memories() {
        let text = "<dormouse-memory>Likes tea</dormouse-memory>Write <skill>x</skill>.";
        assert_eq!(
            strip(text, &Role::Assistant).unwrap(),
            "Write <skill>x</skill>."
        );
    }
}
