//! Adds Dormouse's entries to an agent's settings, keeping their comments, order and layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use toml_edit::{DocumentMut, value};

use crate::error::{Error, Result};

const HOOK_EVENTS: [&str; 2] = ["SessionStart", "UserPromptSubmit"];

fn wrong_type(name: &str) -> Error {
    Error::failed(format!("`{name}` is not of the expected type"))
}

fn object<const FIELDS: usize>(fields: [(&str, CstInputValue); FIELDS]) -> CstInputValue {
    CstInputValue::Object(fields.map(|(name, value)| (name.to_owned(), value)).into())
}

/// Hands `edit` the object at `path`, which is created if need be.
fn edit_json(
    text: &str,
    path: &[&str],
    edit: impl FnOnce(CstObject) -> Result<()>,
) -> Result<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    let top = root
        .object_value_or_create()
        .ok_or_else(|| Error::failed("it is not a JSON object"))?;
    edit(path.iter().try_fold(top, |parent, name| {
        parent
            .object_value_or_create(name)
            .ok_or_else(|| wrong_type(name))
    })?)?;
    Ok(root.to_string())
}

pub fn json_server(text: &str, parents: &[&str], command: &[String]) -> Result<String> {
    edit_json(text, &[parents, &["dormouse"]].concat(), |server| {
        let arguments = CstInputValue::Array(command[1..].iter().map(Into::into).collect());
        for (name, value) in [("command", (&command[0]).into()), ("args", arguments)] {
            match server.get(name) {
                Some(known) => known.set_value(value),
                None => drop(server.append(name, value)),
            }
        }
        Ok(())
    })
}

pub fn json_hooks(text: &str, command: &[String]) -> Result<String> {
    let line = shlex::try_join(command.iter().map(String::as_str))?;
    edit_json(text, &["hooks"], |hooks| {
        for event in HOOK_EVENTS {
            let groups = hooks
                .array_value_or_create(event)
                .ok_or_else(|| wrong_type(event))?;
            let handlers = groups
                .elements()
                .into_iter()
                .filter_map(|group| group.as_object()?.array_value("hooks"));
            let commands = handlers
                .flat_map(|handlers| handlers.elements())
                .filter_map(|handler| handler.as_object()?.get("command"));
            let is_ours =
                |known: &str| known.contains("dormouse") && known.contains(" hook --agent ");
            let mut ours = commands.filter(|known| {
                known
                    .value()
                    .is_some_and(|known| is_ours(&known.to_string()))
            });
            match ours.next() {
                Some(known) => known.set_value((&line).into()),
                None => {
                    let handler = object([("type", "command".into()), ("command", (&line).into())]);
                    groups.append(object([("hooks", CstInputValue::Array(vec![handler]))]));
                }
            }
        }
        Ok(())
    })
}

pub fn toml_server(text: &str, command: &[String]) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let mut parent = toml_edit::Table::new();
    parent.set_implicit(true);
    let servers = document
        .entry("mcp_servers")
        .or_insert(parent.into())
        .as_table_like_mut()
        .ok_or_else(|| wrong_type("mcp_servers"))?;
    if !servers.contains_key("dormouse") {
        servers.insert("dormouse", toml_edit::table());
    }
    let server = servers
        .get_mut("dormouse")
        .and_then(|server| server.as_table_like_mut())
        .ok_or_else(|| wrong_type("dormouse"))?;
    server.insert("command", value(&command[0]));
    server.insert("args", value(toml_edit::Array::from_iter(&command[1..])));
    Ok(document.to_string())
}
