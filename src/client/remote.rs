//! Reaches a team's server over HTTP, and keeps the sign-in for it.

use std::path::PathBuf;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use crate::error::{Doing, Error, ErrorKind, Result};
use crate::service::Envelope;
use crate::service::transport::wire::{
    AGENT_HEADER, AUDIENCE_HEADER, KEY_HEADER, WORKSPACE_HEADER,
};
use crate::settings::{Home, parsed, read_text, write_atomically};

/// Where requests go, as whom, and in which workspace. The default is this home, as its owner.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Access {
    pub url: Option<String>,
    pub token: Option<String>,
    #[serde(skip)]
    pub workspace: Option<String>,
}

impl Access {
    pub fn file(home: &Home) -> PathBuf {
        home.config.join("server.toml")
    }

    pub fn saved(home: &Home) -> Result<Self> {
        parsed(&Self::file(home), &read_text(&Self::file(home))?)
    }

    /// Whether a process without this one's environment would reach the same store as the same
    /// person.
    pub fn is_saved_in(&self, home: &Home) -> Result<bool> {
        Ok(Self {
            workspace: None,
            ..self.clone()
        } == Self::saved(home)?)
    }

    pub fn save(&self, home: &Home) -> Result<()> {
        Home::create(&home.config)?;
        write_atomically(&Self::file(home), toml::to_string(self)?)
    }

    pub fn from_environment() -> Self {
        let variable = |name| {
            Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
        };
        Self {
            url: variable("DORMOUSE_URL"),
            token: variable("DORMOUSE_TOKEN"),
            workspace: None,
        }
    }

    /// The environment goes before what `login` saved. A saved token is only ever sent to its own
    /// server.
    pub fn of(home: &Home, workspace: Option<String>) -> Result<Self> {
        let given = Self::from_environment();
        let saved = Self::saved(home)?;
        let is_saved_server = given.url.is_none() || given.url == saved.url;
        let token = given.token.or(saved.token.filter(|_| is_saved_server));
        Ok(Self {
            url: given.url.or(saved.url),
            token,
            workspace: workspace.filter(|name| !name.is_empty()),
        })
    }
}

pub struct Remote {
    url: String,
    connections: ureq::Agent,
}

#[derive(Deserialize)]
struct Refusal {
    error: Error,
}

impl Remote {
    pub fn new(url: &str) -> Result<Self> {
        let wrong = || {
            Error::usage(format!("`{url}` is not a server's address"))
                .hint("write it as https://memory.example.com")
        };
        let uri = url
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")))
            .ok_or_else(wrong)?;
        let config = ureq::Agent::config_builder()
            .tls_config(
                TlsConfig::builder()
                    .root_certs(RootCerts::PlatformVerifier)
                    .build(),
            )
            // Without TLS, a proxy would read the token.
            .proxy(ureq::Proxy::try_from_env().filter(|_| uri.scheme_str() == Some("https")))
            .timeout_connect(Some(Duration::from_secs(10)))
            .max_redirects(0)
            .http_status_as_error(false);
        Ok(Self {
            url: url.trim_end_matches('/').into(),
            connections: config.build().new_agent(),
        })
    }

    /// Waits and tries again under the same key while the server is restarting or says to slow
    /// down.
    pub fn call<T: DeserializeOwned>(&self, envelope: &Envelope) -> Result<T> {
        const LOST_TRIES: usize = 2;
        const BUSY_TRIES: usize = 20;
        if envelope.token.is_none() {
            return Err(Error::new(
                ErrorKind::Unauthorized,
                format!("there is no token for {}", self.url),
            )
            .hint("set DORMOUSE_TOKEN, or run `dormouse login`"));
        }
        let (name, body) = envelope.request.to_json();
        let body = body?;
        for tries in 0.. {
            match self.post(name, &body, envelope) {
                Ok((200, reply)) => {
                    let reply = serde_json::from_slice(&reply)
                        .doing(format!("read the reply of {}", self.url));
                    return reply.map_err(|error| {
                        error.hint("check the address, and use the server's version of Dormouse")
                    });
                }
                Ok((429 | 503, _)) if tries < BUSY_TRIES => {
                    std::thread::sleep(Duration::from_secs(1))
                }
                Ok((status, reply)) => {
                    let foreign = |_| {
                        Error::failed(format!("{} answered with status {status}", self.url))
                            .hint("check the address and the proxy")
                    };
                    return Err(serde_json::from_slice(&reply)
                        .map_or_else(foreign, |Refusal { error }| error));
                }
                Err(_) if tries < LOST_TRIES => std::thread::sleep(Duration::from_millis(300)),
                Err(cause) => {
                    return Err(Error::failed(format!("cannot reach {}: {cause}", self.url))
                        .hint("check the address, and that the daemon there runs with --listen"));
                }
            }
        }
        unreachable!("the tries never run out")
    }

    fn post(
        &self,
        name: &str,
        body: &[u8],
        envelope: &Envelope,
    ) -> Result<(u16, Vec<u8>), ureq::Error> {
        let Envelope {
            id,
            token,
            workspace,
            agent,
            ..
        } = envelope;
        let headers = [
            (
                "authorization",
                token.as_ref().map(|token| format!("Bearer {token}")),
            ),
            (KEY_HEADER, Some(id.clone())),
            (WORKSPACE_HEADER, workspace.clone()),
            (AGENT_HEADER, agent.as_ref().map(|agent| agent.name.clone())),
            (
                AUDIENCE_HEADER,
                agent
                    .as_ref()
                    .map(|agent| if agent.public { "shared" } else { "private" }.into()),
            ),
        ];
        let mut request = self
            .connections
            .post(format!("{}/v1/{name}", self.url))
            .content_type("application/json");
        for (name, value) in headers
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
        {
            request = request.header(name, value);
        }
        let mut response = request.send(body)?;
        Ok((
            response.status().as_u16(),
            response
                .body_mut()
                .with_config()
                .limit(u64::MAX)
                .read_to_vec()?,
        ))
    }
}
