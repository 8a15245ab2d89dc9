//! A daemon that serves a team over HTTP, on a port of its own.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Home, Running, wait_until};

pub struct Server {
    _daemon: Running,
    pub home: Home,
    pub url: String,
    connections: ureq::Agent,
}

impl Server {
    pub fn start() -> Self {
        Self::with_config("requests_a_minute = 1000000")
    }

    pub fn with_config(config: &str) -> Self {
        let home = Home::new();
        home.write("home/config.toml", config);
        home.write("home/jobs/reflect.toml", "quiet_minutes = 0");
        let log = std::fs::File::create(home.path("log")).unwrap();
        let mut command = home.command(&["daemon", "--listen", "0"]);
        let daemon = Running(
            command
                .env("DORMOUSE_LOG", "trace")
                .stderr(log)
                .spawn()
                .unwrap(),
        );
        wait_until("the daemon is ready", || {
            home.read("log").contains(" ready ")
        });
        let address = home
            .read("log")
            .split_once("listening address=")
            .unwrap()
            .1
            .lines()
            .next()
            .unwrap()
            .to_owned();
        let connections = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .build()
            .new_agent();
        Self {
            _daemon: daemon,
            home,
            url: format!("http://{address}"),
            connections,
        }
    }

    pub fn token(&self, arguments: &[&str]) -> String {
        self.home.json(&[&["token", "create"], arguments].concat())["token"]
            .as_str()
            .unwrap()
            .into()
    }

    /// Adds a person, and returns their token.
    pub fn user(&self, name: &str, options: &str) -> String {
        self.home.json(
            &[
                vec!["user", "add", name],
                options.split_whitespace().collect(),
            ]
            .concat(),
        );
        self.token(&[name])
    }

    pub fn agent(&self, person: &str, name: &str, options: &str) -> String {
        self.home.json(
            &[
                vec!["agent", "add", name, "--for", person],
                options.split_whitespace().collect(),
            ]
            .concat(),
        );
        self.token(&[name, "--for", person])
    }

    pub fn post(&self, path: &str, headers: &[(&str, &str)], body: &str) -> (u16, Value) {
        let request = self.connections.post(format!("{}{path}", self.url));
        let request = headers.iter().fold(request, |request, (name, value)| {
            request.header(*name, *value)
        });
        let mut response = request.send(body).unwrap();
        let text = response.body_mut().read_to_string().unwrap();
        (
            response.status().as_u16(),
            serde_json::from_str(&text).unwrap_or(text.into()),
        )
    }

    pub fn attempt(&self, token: &str, request: &str, fields: &Value) -> (u16, Value) {
        self.post(
            &format!("/v1/{request}"),
            &[("authorization", &format!("Bearer {token}"))],
            &fields.to_string(),
        )
    }

    #[track_caller]
    pub fn call(&self, token: &str, request: &str, fields: Value) -> Value {
        let (status, reply) = self.attempt(token, request, &fields);
        assert_eq!(status, 200, "{request} {fields}: {reply}");
        reply
    }

    #[track_caller]
    pub fn tool(&self, token: &str, name: &str, arguments: Value) -> String {
        self.tool_as(token, "tester", name, arguments)
    }

    /// The text of an MCP tool's answer, to a client that has introduced itself.
    #[track_caller]
    pub fn tool_as(&self, token: &str, client: &str, name: &str, arguments: Value) -> String {
        let send = |method: &str, params: Value, session: &str| {
            let request = self
                .connections
                .post(format!("{}/mcp", self.url))
                .content_type("application/json");
            let request = request
                .header("authorization", format!("Bearer {token}"))
                .header("mcp-session-id", session);
            let request = request
                .header("accept", "application/json, text/event-stream")
                .header("mcp-protocol-version", "2025-06-18");
            request
                .send(
                    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
                        .to_string(),
                )
                .unwrap()
        };
        let greeting = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": client, "version": "1"}});
        let session = send("initialize", greeting, "").headers()["mcp-session-id"]
            .to_str()
            .unwrap()
            .to_owned();
        let reply = send(
            "tools/call",
            json!({"name": name, "arguments": arguments}),
            &session,
        )
        .body_mut()
        .read_to_string()
        .unwrap();
        let answer: Value = serde_json::from_str(&reply).unwrap();
        answer["result"]["content"][0]["text"]
            .as_str()
            .unwrap_or_else(|| panic!("{reply}"))
            .into()
    }

    /// A teammate's own machine, signed in.
    pub fn laptop(&self, token: &str) -> Home {
        let laptop = Home::new();
        assert!(
            Command::output(
                laptop
                    .command(&["login", &self.url])
                    .env("DORMOUSE_TOKEN", token)
            )
            .unwrap()
            .status
            .success()
        );
        laptop
    }
}
