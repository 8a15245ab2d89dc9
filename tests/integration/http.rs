//! The guards of the HTTP server.

use std::io::{Read, Write};

use serde_json::json;

use crate::server::Server;
use crate::support::count;

#[test]
fn only_a_valid_token_from_our_own_host_and_origin_gets_in() {
    let server = Server::with_config("hosts = [\"Memory.Example.com\"]");
    assert!(server.url.starts_with("http://127.0.0.1:"));
    let token = server.user("ana", "");
    let bearer = format!("Bearer {token}");
    for path in ["/v1/list", "/mcp"] {
        let status = |headers: &[(&str, &str)]| server.post(path, headers, "{}").0;
        assert_eq!(
            [
                status(&[]),
                status(&[("authorization", "Bearer dormouse_0")]),
                status(&[("authorization", "Bearer ")])
            ],
            [401; 3]
        );
        for (header, value) in [
            ("host", "other.example"),
            ("host", "localhost.other.example"),
            ("origin", "https://other.example"),
            ("origin", "null"),
        ] {
            assert_eq!(
                status(&[("authorization", &bearer), (header, value)]),
                403,
                "{header} {value}"
            );
        }
    }
    let ours = [
        ("authorization", &*bearer),
        ("host", "memory.example.com"),
        ("origin", "https://memory.example.com"),
    ];
    assert_eq!(server.post("/v1/list", &ours, "").0, 200);

    let listed = server.home.json(&["token", "list"]);
    server
        .home
        .json(&["token", "revoke", listed[0]["id"].as_str().unwrap()]);
    assert_eq!(server.attempt(&token, "list", &json!({})).0, 401);
    let secret = token.rsplit('_').next().unwrap();
    assert!(
        secret.len() == 64
            && !listed.to_string().contains("hash")
            && crate::support::files_with(&server.home.path(""), secret).is_empty()
    );
}

#[test]
fn a_large_body_and_a_flood_are_refused() {
    let server = Server::with_config("requests_a_minute = 5");
    let ana = server.user("ana", "");
    let bo = server.user("bo", "");
    let mut stream =
        std::net::TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    write!(
        stream,
        "POST /v1/list HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {bo}\r\nContent-Length: 20000000\r\n\r\n"
    )
    .unwrap();
    let mut start = [0; 12];
    stream.read_exact(&mut start).unwrap();
    assert_eq!(&start, b"HTTP/1.1 413");
    assert_eq!(
        [(); 7].map(|()| server.attempt(&ana, "list", &json!({})).0),
        [200, 200, 200, 200, 200, 429, 429]
    );
    assert_eq!(
        [(); 7].map(|()| server.attempt("wrong", "list", &json!({})).0)[6],
        429
    );
    assert_eq!(server.attempt(&bo, "list", &json!({})).0, 200);
}

#[test]
fn a_key_makes_a_write_safe_to_repeat_and_is_its_senders_alone() {
    let server = Server::start();
    let [ana, bo] = ["ana", "bo"].map(|name| format!("Bearer {}", server.user(name, "")));
    let send = |bearer, text: &str| {
        server
            .post(
                "/v1/remember",
                &[("authorization", bearer), ("idempotency-key", "k1")],
                &json!({"text": text}).to_string(),
            )
            .1
    };
    let first = send(&ana, "I live in Leeds");
    assert_eq!(
        (send(&ana, "I live in Leeds"), count(&first["sources"])),
        (first, 1)
    );
    assert_eq!(send(&bo, "I have a cat")["text"], "I have a cat");
    let (status, reply) = server.post(
        "/v1/remember",
        &[("authorization", &ana)],
        r#"{"text": "x", "scop": "workspace"}"#,
    );
    assert!(status == 400 && reply["error"]["message"].as_str().unwrap().contains("scop"));
}

#[test]
fn an_agent_that_greets_as_openclaw_gets_nothing_personal() {
    let server = Server::start();
    let ana = server.user("ana", "");
    server.call(&ana, "remember", json!({"text": "I live in Leeds"}));
    let knows = |name| {
        server
            .tool_as(&ana, name, "recall", json!({"query": "Leeds"}))
            .contains("Leeds")
    };
    assert_eq!(["claude-code", "OpenClaw bundle"].map(knows), [true, false]);
}

#[test]
fn a_flood_of_half_sent_requests_shuts_out_neither_the_team_nor_the_socket() {
    use std::io::{Read, Write};

    let server = Server::start();
    let token = server.user("ana", "");
    let half_sent = |_| {
        let mut stream =
            std::net::TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        stream.write_all(b"POST /v1/list HTTP/1.1\r\n").unwrap();
        stream
    };
    let mut flood: Vec<_> = (0..450).map(half_sent).collect();
    server.call(&token, "list", json!({}));
    assert_eq!(server.home.json(&["status"])["daemon"], true);
    // The oldest gave way, and the newest runs out of time.
    for place in [0, 449] {
        flood[place]
            .set_read_timeout(Some(std::time::Duration::from_secs(90)))
            .unwrap();
        let ended = flood[place].read_to_end(&mut Vec::new());
        assert!(
            ended.is_ok()
                || ended.is_err_and(|error| error.kind() == std::io::ErrorKind::ConnectionReset)
        );
    }
}
