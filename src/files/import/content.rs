//! Finds the words in a message's content: a string, or a list of parts of which only some are
//! text.

use super::json::Json;
use super::machine;
use crate::memory::Role;

#[derive(Debug, PartialEq)]
pub enum Words {
    Text(String),
    /// Nothing to keep, and the label to count it under.
    None(&'static str),
    /// There is no content at all, which is a fault.
    Missing,
}

impl Words {
    pub fn of(content: &Json, role: &Role) -> Self {
        match content {
            Json::Null | Json::Bool(_) => Self::Missing,
            Json::Text(_) | Json::Number(_) => Self::of_text(content.str(), role),
            Json::List(parts) => {
                parts
                    .iter()
                    .fold(Self::None("empty messages"), |all, part| {
                        match (all, Self::of(part, role)) {
                            (Self::Text(all), Self::Text(text)) => Self::Text(all + "\n\n" + &text),
                            (all @ Self::Text(_), _) => all,
                            (_, part) => part,
                        }
                    })
            }
            Json::Object(_) => match content
                .any(&["type", "content_type"])
                .str()
                .to_ascii_lowercase()
                .as_str()
            {
                ""
                | "text"
                | "input_text"
                | "output_text"
                | "multimodal_text"
                | "audio_transcription" => Self::of(content.any(&["parts", "text", "value"]), role),
                "thinking" | "redacted_thinking" | "reasoning" | "thoughts" | "reasoning_recap" => {
                    Self::None("thinking")
                }
                "tool_use" | "toolcall" | "server_tool_use" | "code" => Self::None("tool calls"),
                kind if kind.ends_with("result") || kind.ends_with("output") => {
                    Self::None("tool output")
                }
                _ => Self::None("attachments"),
            },
        }
    }

    pub fn of_text(text: &str, role: &Role) -> Self {
        machine::strip(text, role).map_or_else(Self::None, Self::Text)
    }
}

/// The role that a name stands for, or the label under which such messages are left out.
pub fn role_named(name: &str) -> Option<Result<Role, &'static str>> {
    let is = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    Some(match () {
        () if is(&["user", "human"]) => Ok(Role::User),
        () if is(&["assistant", "ai", "model", "bot", "agent", "gpt"]) => Ok(Role::Assistant),
        () if is(&["system", "developer"]) => Err("system prompts"),
        () if is(&[
            "tool",
            "function",
            "toolResult",
            "tool_result",
            "bashExecution",
        ]) =>
        {
            Err("tool output")
        }
        () => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(json: &str) -> Words {
        Words::of(&Json::parse(json).unwrap(), &Role::User)
    }

    #[test]
    fn only_text_parts_are_words() {
        let mixed = r#"["a", {"type": "tool_result", "text": "no"}, {"type": "text", "text": "b"}, {"type": "image"}]"#;
        assert_eq!(words(mixed), Words::Text("a\n\nb".into()));
        assert_eq!(
            words(r#"[{"type": "tool_result", "content": "no"}]"#),
            Words::None("tool output")
        );
        assert_eq!(words("[]"), Words::None("empty messages"));
        assert_eq!(words("null"), Words::Missing);
    }
}
