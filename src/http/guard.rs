//! What a request must pass before its body is read: its Host, its Origin, its token and that
//! person's rate.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use axum::http::{HeaderMap, Uri};
use parking_lot::Mutex;

use crate::client::Access;
use crate::engine::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::service::transport::wire::WORKSPACE_HEADER;

/// For each person. Each takes a thread, so one person must not be able to take them all.
const MOST_AT_ONCE: usize = 48;

pub struct Guard {
    address: SocketAddr,
    /// By person, since anyone can make more tokens. Those without a valid token share the empty
    /// name.
    allowances: Mutex<HashMap<String, Allowance>>,
}

struct Allowance {
    left: f64,
    counted_at: Instant,
    under_way: Turn,
}

/// Held for as long as a request is being served.
pub type Turn = Arc<()>;

pub fn text(headers: &HeaderMap, name: &str) -> Result<Option<String>> {
    let unreadable = |_| Error::usage(format!("the header {name} is not UTF-8"));
    let value = headers
        .get(name)
        .map(|value| String::from_utf8(value.as_bytes().into()).map_err(unreadable));
    Ok(value.transpose()?.filter(|value| !value.is_empty()))
}

impl Guard {
    pub fn new(address: SocketAddr) -> Self {
        Self {
            address,
            allowances: Mutex::default(),
        }
    }

    pub fn admit(&self, engine: &Engine, headers: &HeaderMap) -> Result<(Access, Turn)> {
        let settings = engine.settings();
        let team = engine.team();
        let is_ours = |place: &str| {
            let Some(host) = place
                .parse::<Uri>()
                .ok()
                .and_then(|uri| uri.host().map(str::to_lowercase))
            else {
                return false;
            };
            let number = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
            let is_this_machine =
                number.is_ok_and(|number| number.is_loopback() || number == self.address.ip());
            is_this_machine
                || host == "localhost"
                || settings
                    .hosts
                    .iter()
                    .any(|known| known.eq_ignore_ascii_case(&host))
        };
        // A web page can make a browser call loopback, under its own name or from its own origin.
        let foreign = |header| {
            Error::forbidden(format!("the request's {header} is not this server's"))
                .hint("add the server's name to `hosts` in its config.toml")
        };
        text(headers, "host")?
            .filter(|host| is_ours(host))
            .ok_or_else(|| foreign("Host"))?;
        if text(headers, "origin")?.is_some_and(|origin| !is_ours(&origin)) {
            return Err(foreign("Origin"));
        }

        let given = text(headers, "authorization")?.unwrap_or_default();
        let secret = given
            .split_once(' ')
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, secret)| secret.trim());
        let missing = || {
            Error::new(ErrorKind::Unauthorized, "the request has no token")
                .hint("send `Authorization: Bearer TOKEN`")
        };
        let token = secret
            .ok_or_else(missing)
            .and_then(|secret| team.token(secret));
        let turn = self.take_turn(
            token.as_ref().map_or("", |token| &token.person),
            settings.requests_a_minute,
        )?;
        token?;
        Ok((
            Access {
                url: None,
                token: secret.map(String::from),
                workspace: text(headers, WORKSPACE_HEADER)?,
            },
            turn,
        ))
    }

    fn take_turn(&self, person: &str, a_minute: u32) -> Result<Turn> {
        let now = Instant::now();
        let full = f64::from(a_minute);
        let mut allowances = self.allowances.lock();
        let fresh = || Allowance {
            left: full,
            counted_at: now,
            under_way: Turn::default(),
        };
        let Allowance {
            left,
            counted_at,
            under_way,
        } = allowances.entry(person.into()).or_insert_with(fresh);
        *left = full
            .min(*left + now.saturating_duration_since(*counted_at).as_secs_f64() * full / 60.0);
        *counted_at = now;
        if *left < 1.0 || Arc::strong_count(under_way) > MOST_AT_ONCE {
            let message =
                format!("the limit is {a_minute} requests a minute, and {MOST_AT_ONCE} at once");
            return Err(Error::new(ErrorKind::TooMany, message)
                .hint("slow down, or raise the server's `requests_a_minute`"));
        }
        *left -= 1.0;
        Ok(under_way.clone())
    }
}
