//! The tools, each one request to the service.

use std::str::FromStr;

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, tool, tool_router};
use serde_json::{Value, json};

use super::{Memory, arguments};
use crate::error::{Error, Result};
use crate::memory::{Edit, Filter, IncomingMessage, ItemId, Layer, Status};
use crate::plan::Verb;
use crate::recall::BriefingFor;
use crate::service::{
    Amend, Apply, Briefing, Context, History, Hit, Ingest, ItemView, List, Recall, Remember,
};
use crate::text::words::hash;

const MOST_RESULTS: usize = 200;

pub type Asker = RequestContext<RoleServer>;

fn parsed<T: FromStr<Err = String>>(name: &str, value: &str) -> Result<T> {
    value
        .parse()
        .map_err(|hint| Error::usage(format!("`{name}` cannot be `{value}`")).hint(hint))
}

fn optional<T: FromStr<Err = String>>(name: &str, value: Option<String>) -> Result<Option<T>> {
    value
        .filter(|value| !value.is_empty())
        .map(|value| parsed(name, &value))
        .transpose()
}

/// An item in few tokens. Its sources stay out, since they name private conversations.
fn brief(item: &ItemView) -> Value {
    let mut brief = json!({
        "id": item.id, "version": item.version, "title": item.own_title(), "text": item.text, "kind": item.kind,
        "layer": item.layer, "status": item.status, "project": item.project, "scope": item.scope.is_shared().then_some(item.scope), "said_at": item.said_at,
        "expires_at": item.end(), "disputed": item.disputed.then_some(true),
    });
    brief
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|_, value| !value.is_null()));
    brief
}

fn written(item: &ItemView) -> String {
    let mut written = brief(item);
    written["outcome"] = match (&item.proposal, item.disputes().is_empty(), item.status) {
        (None, ..) => "done",
        (_, false, Status::Active) => {
            "saved; retiring what it replaces waits for the person's review"
        }
        _ => "waits for the person's review",
    }
    .into();
    written.to_string()
}

/// Errors are the tool's result, so that the agent can read them and put its call right.
fn answer(outcome: Result<String>) -> CallToolResult {
    match outcome {
        Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
        Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
    }
}

#[tool_router(vis = "pub(super)")]
impl Memory {
    /// Save something that will still matter in weeks: a preference, fact, correction, decision,
    /// procedure or rule. Repeats and changes of what is known are recognised, so there is no need
    /// to search first.
    #[tool(annotations(destructive_hint = false, open_world_hint = false))]
    async fn remember(
        &self,
        Parameters(given): Parameters<arguments::Remember>,
        asker: Asker,
    ) -> CallToolResult {
        let arguments::Remember {
            text,
            asked,
            kind,
            project,
            scope,
            expires,
            title,
            tags,
        } = given;
        let request = optional("kind", kind).and_then(|kind| {
            let details = Edit {
                title,
                tags,
                kind,
                expires,
                ..Edit::default()
            };
            Ok(Remember {
                text,
                layer: Layer::LongTerm,
                details,
                scope: optional("scope", scope)?,
                agent: None,
                project: self.project_named(project),
                pin: false,
                asked,
            })
        });
        answer(self.call(&asker, request).await.map(|item| written(&item)))
    }

    /// Add to today's journal something that happened or was arranged. Not for lasting facts, or
    /// for what you recalled.
    #[tool(annotations(destructive_hint = false, open_world_hint = false))]
    async fn note(
        &self,
        Parameters(arguments::Note { text, project }): Parameters<arguments::Note>,
        asker: Asker,
    ) -> CallToolResult {
        let request = Remember {
            text,
            layer: Layer::Note,
            details: Edit::default(),
            scope: None,
            agent: None,
            project: self.project_named(project),
            pin: false,
            asked: false,
        };
        answer(
            self.call(&asker, Ok(request))
                .await
                .map(|item| written(&item)),
        )
    }

    /// Search the person's memories and notes by meaning and by keyword. An empty list means that
    /// nothing is known.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn recall(
        &self,
        Parameters(given): Parameters<arguments::Recall>,
        asker: Asker,
    ) -> CallToolResult {
        let query = given.query;
        let limit = given.limit.unwrap_or(10).min(MOST_RESULTS);
        if given.history {
            return answer(
                self.call(&asker, Ok(History { query, limit }))
                    .await
                    .map(|quotes| json!(quotes).to_string()),
            );
        }
        let filter = Filter {
            project: self.project_named(given.project).or(self.project.clone()),
            or_everywhere: true,
            ..Filter::default()
        };
        let with_match = |hit: Hit| {
            let mut brief = brief(&hit.item);
            brief["match"] = hit.percent.into();
            brief
        };
        let hits = self
            .call(
                &asker,
                Ok(Recall {
                    query,
                    filter,
                    limit,
                }),
            )
            .await;
        answer(hits.map(|hits| Value::from_iter(hits.into_iter().map(with_match)).to_string()))
    }

    /// The briefing to start a conversation with: core memories, rules, corrections, recent notes
    /// and deadlines.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn context(
        &self,
        Parameters(given): Parameters<arguments::Context>,
        asker: Asker,
    ) -> CallToolResult {
        let arguments::Context {
            query,
            budget,
            conversation,
            project,
        } = given;
        let budget = budget.unwrap_or(BriefingFor::USUAL_BUDGET);
        let project = self.project_named(project).or(self.project.clone());
        let wish = BriefingFor {
            query,
            budget,
            conversation,
            project,
            only_relevant: false,
        };
        let text = |briefing: Briefing| {
            if briefing.text.is_empty() {
                "There is nothing to brief you on.".into()
            } else {
                briefing.text
            }
        };
        answer(self.call(&asker, Ok(Context { wish })).await.map(text))
    }

    /// List what is remembered, most recent first. This answers "what do you know about me?".
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn list(
        &self,
        Parameters(given): Parameters<arguments::List>,
        asker: Asker,
    ) -> CallToolResult {
        let arguments::List {
            layer,
            kind,
            project,
            since,
            limit,
        } = given;
        let request = optional("layer", layer).and_then(|layer| {
            let filter = Filter {
                layer,
                kind: optional("kind", kind)?,
                project: self.project_named(project),
                since,
                ..Filter::default()
            };
            Ok(List {
                filter,
                limit: Some(limit.unwrap_or(50).min(MOST_RESULTS)),
            })
        });
        let listing = self.call(&asker, request).await;
        answer(listing.map(|found| {
            json!({ "total": found.total, "items": Value::from_iter(found.items.iter().map(brief)) }).to_string()
        }))
    }

    /// Change the text or the end of an item. Its earlier text is kept in its history.
    #[tool(annotations(destructive_hint = false, open_world_hint = false))]
    async fn update(
        &self,
        Parameters(given): Parameters<arguments::Update>,
        asker: Asker,
    ) -> CallToolResult {
        let edit = Edit {
            text: given.text,
            expires: given.expires,
            ..Edit::default()
        };
        let request = ItemId::typed(&given.id).map(|id| Amend {
            id,
            edit,
            project: None,
            if_version: given.version,
            asked: given.asked,
        });
        let outcome = self.call(&asker, request).await;
        self.refresh_markdown().await;
        answer(outcome.map(|item| written(&item)))
    }

    /// Forget an item. Find its id with `recall` or `list`. The person can bring it back.
    #[tool(annotations(open_world_hint = false))]
    async fn forget(
        &self,
        Parameters(given): Parameters<arguments::Forget>,
        asker: Asker,
    ) -> CallToolResult {
        let request = ItemId::typed(&given.id).map(|id| Apply {
            verb: Verb::Forget,
            ids: vec![id],
            asked: given.asked,
        });
        let outcome = self.call(&asker, request).await;
        self.refresh_markdown().await;
        answer(outcome.map(|items| items.iter().map(written).collect()))
    }

    /// Record turns of this conversation word for word, for the night to reflect on. Not needed if
    /// Dormouse follows your transcripts.
    #[tool(annotations(destructive_hint = false, open_world_hint = false))]
    async fn record(
        &self,
        Parameters(given): Parameters<arguments::Record>,
        asker: Asker,
    ) -> CallToolResult {
        if self.is_ignored {
            return answer(Ok(
                "Nothing was recorded: the person has told Dormouse to ignore this folder.".into(),
            ));
        }
        let message = |turn: arguments::Turn| {
            let wrong_time = |at: &str| {
                Error::usage(format!("`at` cannot be `{at}`"))
                    .hint("write it as 2027-03-10T09:00:00+01:00")
            };
            let role = parsed("role", &turn.role)?;
            Ok(IncomingMessage {
                conversation: given.conversation.clone(),
                id: turn.id.unwrap_or_else(|| {
                    format!("{:x}", hash(&format!("{} {}", turn.role, turn.text)))
                }),
                role,
                speaker: turn.speaker.filter(|speaker| !speaker.is_empty()),
                at: turn
                    .at
                    .map(|at| at.parse().map_err(|_| wrong_time(&at)))
                    .transpose()?,
                text: crate::files::import::own_words(&turn.text, role),
                channel: Some("mcp".into()),
                project: self.project.clone(),
                title: None,
            })
        };
        let messages = given
            .messages
            .into_iter()
            .map(message)
            .filter(|one| one.as_ref().map_or(true, |one| !one.text.is_empty()));
        let request = messages.collect::<Result<_>>().map(|messages| Ingest {
            messages,
            dry_run: false,
            reflected: false,
        });
        answer(
            self.call(&asker, request)
                .await
                .map(|counts| json!(counts).to_string()),
        )
    }
}
