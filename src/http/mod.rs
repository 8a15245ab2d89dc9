//! Serves teammates and remote agents: the JSON API at `/v1/REQUEST`, and MCP at `/mcp`.

mod connections;
mod guard;

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};

use self::guard::Guard;
use crate::access::Audience;
use crate::client::{Access, Client};
use crate::error::{Doing, Error, ErrorKind, Result};
use crate::service::transport::wire::{AGENT_HEADER, AUDIENCE_HEADER, KEY_HEADER, LARGEST_BODY};
use crate::service::{self, Envelope, Owner};

const SLOWEST_BODY: Duration = Duration::from_secs(60);

struct Site {
    owner: Arc<Owner>,
    guard: Guard,
    mcp: crate::mcp::HttpService,
}

/// A port alone means loopback.
pub fn address(text: &str) -> Result<SocketAddr> {
    let port = text.strip_prefix(':').unwrap_or(text).parse::<u16>();
    let found = port.map_or_else(
        |_| text.to_socket_addrs().ok()?.next(),
        |port| Some(([127, 0, 0, 1], port).into()),
    );
    found.ok_or_else(|| {
        Error::usage(format!("cannot listen on `{text}`")).hint("write a port, or 127.0.0.1:7411")
    })
}

/// Serves until the runtime ends.
pub async fn start(owner: Arc<Owner>, address: SocketAddr) -> Result<()> {
    let listener = tokio::net::TcpListener::bind(address)
        .await
        .doing(format!("listen on {address}"));
    let listener = listener.map_err(|error| error.hint("choose another address with --listen"))?;
    let address = listener.local_addr()?;
    tracing::info!(%address, "listening");
    if !address.ip().is_loopback() {
        tracing::warn!(
            "tokens and memories cross the network unencrypted, unless a proxy adds TLS"
        );
    }
    let site = Site {
        guard: Guard::new(address),
        mcp: crate::mcp::HttpService::new(owner.clone()),
        owner,
    };
    let site = Arc::new(site);
    tokio::spawn(connections::accept(listener, move |request| {
        answer(site.clone(), request)
    }));
    Ok(())
}

/// The server's kept Markdown is its owner's, so it is written as them and a failure goes to their
/// log.
pub fn refresh_own_markdown(owner: Arc<Owner>) {
    if let Err(error) = crate::files::export::refresh(&Client::within(owner)) {
        tracing::error!(%error, "cannot update the kept Markdown");
    }
}

fn json(status: StatusCode, body: Vec<u8>) -> Response {
    (
        status,
        [
            (header::CONTENT_TYPE, "application/json"),
            (header::CACHE_CONTROL, "no-store"),
        ],
        body,
    )
        .into_response()
}

fn refusal(error: &Error) -> Response {
    let (status, extra) = match error.kind {
        ErrorKind::Usage => (StatusCode::BAD_REQUEST, None),
        ErrorKind::Unauthorized => (
            StatusCode::UNAUTHORIZED,
            Some([(header::WWW_AUTHENTICATE, "Bearer")]),
        ),
        ErrorKind::Forbidden => (StatusCode::FORBIDDEN, None),
        ErrorKind::NotFound => (StatusCode::NOT_FOUND, None),
        ErrorKind::Conflict => (StatusCode::CONFLICT, None),
        ErrorKind::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, None),
        ErrorKind::Failed => (StatusCode::UNPROCESSABLE_ENTITY, None),
        ErrorKind::TooMany => (
            StatusCode::TOO_MANY_REQUESTS,
            Some([(header::RETRY_AFTER, "1")]),
        ),
        ErrorKind::Stopping => (
            StatusCode::SERVICE_UNAVAILABLE,
            Some([(header::RETRY_AFTER, "1")]),
        ),
    };
    (
        extra,
        json(
            status,
            serde_json::json!({ "error": error })
                .to_string()
                .into_bytes(),
        ),
    )
        .into_response()
}

async fn answer(site: Arc<Site>, request: Request) -> Response {
    site.answer(request)
        .await
        .unwrap_or_else(|error| refusal(&error))
}

/// The agent that the headers name, if any.
fn agent(headers: &HeaderMap) -> Result<(Option<String>, Option<Audience>)> {
    let wrong = |hint| Error::usage(format!("cannot read the header {AUDIENCE_HEADER}")).hint(hint);
    let audience =
        guard::text(headers, AUDIENCE_HEADER)?.map(|name| Audience::try_from(name).map_err(wrong));
    Ok((guard::text(headers, AGENT_HEADER)?, audience.transpose()?))
}

impl Site {
    async fn answer(&self, request: Request) -> Result<Response> {
        let (parts, body) = request.into_parts();
        let (access, turn) = self
            .guard
            .admit(&self.owner.service.engine, &parts.headers)?;
        let (agent, audience) = agent(&parts.headers)?;
        let too_large = || {
            Error::new(
                ErrorKind::TooLarge,
                format!("a request has at most {} MB", LARGEST_BODY >> 20),
            )
            .hint("send less at a time")
        };
        if axum::body::HttpBody::size_hint(&body).lower() > LARGEST_BODY as u64 {
            return Err(too_large());
        }
        let body =
            tokio::time::timeout(SLOWEST_BODY, axum::body::to_bytes(body, LARGEST_BODY)).await;
        let body = body.doing("read the request")?.map_err(|_| too_large())?;
        if parts.uri.path() == "/mcp" {
            let connection = crate::mcp::Connection {
                access,
                agent,
                audience,
            };
            return Ok(self.mcp.handle(parts, body, connection).await);
        }
        let name = parts
            .uri
            .path()
            .strip_prefix("/v1/")
            .filter(|_| parts.method == Method::POST)
            .map(String::from);
        let name = name.ok_or_else(|| {
            Error::new(ErrorKind::NotFound, "nothing is here").hint("POST to /v1/REQUEST or /mcp")
        })?;
        let owner = self.owner.clone();
        let key = guard::text(&parts.headers, KEY_HEADER)?;
        let agent = agent
            .or(audience.map(|_| "agent".into()))
            .map(|name| Audience::agent(name, audience));
        let serve = move || {
            let _turn = turn;
            let first = Envelope::new(service::Request::from_json(
                &name,
                if body.is_empty() { b"{}" } else { &body },
            )?);
            let Access {
                token, workspace, ..
            } = access;
            let envelope = Envelope {
                retry: key.is_some(),
                id: key.unwrap_or(first.id),
                token,
                workspace,
                agent,
                ..first
            };
            let can_withdraw = envelope.request.can_withdraw();
            let reply = owner.service.serve(envelope, &|_| ())?;
            if can_withdraw {
                refresh_own_markdown(owner);
            }
            Ok(json(StatusCode::OK, reply.to_json()?))
        };
        tokio::task::spawn_blocking(serve).await?
    }
}
