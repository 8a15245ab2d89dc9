//! ChatGPT and Claude.ai exports. Editing a message forks the chat, and the export holds the whole
//! tree; only the branch that the person went on with says what they meant.

use std::collections::{HashMap, HashSet};

use super::Result;
use super::content::{Words, role_named};
use super::json::Json;
use super::out::{Out, RawMessage, Thread};

struct Node<'a> {
    id: &'a str,
    parent: &'a str,
    message: &'a Json<'a>,
}

pub fn chatgpt(chat: &Json, thread: Thread, out: &mut Out) -> Result {
    let nodes = chat["mapping"].fields().iter();
    let mut nodes: Vec<_> = nodes
        .map(|(id, node)| Node {
            id,
            parent: node["parent"].str(),
            message: &node["message"],
        })
        .collect();
    let time = |node: &Node| node.message["create_time"].str().parse().unwrap_or(0.0);
    nodes.sort_by(|a, b| f64::total_cmp(&time(a), &time(b)));
    for Node { id, message, .. } in live_branch(nodes, chat["current_node"].str(), out)? {
        match role_named(message["author"]["role"].str()).unwrap_or(Err("system prompts")) {
            Err(why) => out.ignore(why)?,
            Ok(_) if message["metadata"]["is_visually_hidden_from_conversation"].is_true() => {
                out.ignore("injected context")?
            }
            Ok(_) if !matches!(message["recipient"].str(), "" | "all") => {
                out.ignore("tool calls")?
            }
            Ok(role) => {
                let words = Words::of(&message["content"], &role);
                let at = if message["create_time"].exists() {
                    &message["create_time"]
                } else {
                    &chat["create_time"]
                };
                out.say(
                    thread.clone(),
                    RawMessage {
                        id: message["id"].name().or(Some(id)),
                        role,
                        names: &[],
                        at,
                        words,
                    },
                )?;
            }
        }
    }
    Ok(())
}

pub fn claude(chat: &Json, thread: Thread, out: &mut Out) -> Result {
    let messages = chat["chat_messages"].items().iter();
    let nodes = messages.map(|message| Node {
        id: message["uuid"].str(),
        parent: message["parent_message_uuid"].str(),
        message,
    });
    for Node { message, .. } in live_branch(
        nodes.collect(),
        chat["current_leaf_message_uuid"].str(),
        out,
    )? {
        match role_named(message["sender"].str()).unwrap_or(Err("system prompts")) {
            Err(why) => out.ignore(why)?,
            Ok(role) => {
                // `text` runs thinking and tool use together with the answer, so the parts come
                // first.
                let content = if message["content"].items().is_empty() {
                    "text"
                } else {
                    "content"
                };
                let words = Words::of(&message[content], &role);
                let at = &message["created_at"];
                out.say(
                    thread.clone(),
                    RawMessage {
                        id: message["uuid"].name(),
                        role,
                        names: &[],
                        at,
                        words,
                    },
                )?;
            }
        }
    }
    Ok(())
}

/// The messages from the root to `leaf`, or to the newest leaf if there is no such node. `nodes`
/// are oldest first.
fn live_branch<'a>(nodes: Vec<Node<'a>>, leaf: &str, out: &mut Out) -> Result<Vec<Node<'a>>> {
    out.recognised()?;
    let mut branch = Vec::new();
    if nodes.iter().all(|node| node.parent.is_empty()) {
        branch = nodes;
    } else {
        let parents: HashSet<_> = nodes.iter().map(|node| node.parent).collect();
        let newest = nodes
            .iter()
            .rev()
            .find(|node| !parents.contains(node.id))
            .map_or("", |node| node.id);
        let mut rest: HashMap<_, _> = nodes.into_iter().map(|node| (node.id, node)).collect();
        let mut next = if rest.contains_key(leaf) {
            leaf
        } else {
            newest
        };
        // Taking nodes out as we go also ends a cycle.
        while let Some(node) = rest.remove(next) {
            next = node.parent;
            branch.push(node);
        }
        branch.reverse();
        rest.values()
            .filter(|node| node.message.exists())
            .try_for_each(|_| out.ignore("abandoned branches"))?;
    }
    branch.retain(|node| node.message.exists());
    Ok(branch)
}
