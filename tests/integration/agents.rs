//! Agents: the MCP server, hooks, connecting, and the briefing.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Home, Running, count, id, texts, with};

struct Mcp {
    server: Running,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Mcp {
    fn start(home: &Home, name: &str) -> Self {
        let mut server = Running(
            home.command(&["mcp"])
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let mut mcp = Self {
            replies: BufReader::new(server.0.stdout.take().unwrap()).lines(),
            server,
        };
        mcp.ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": name, "version": "1"}}),
        );
        mcp.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        mcp
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.0.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        serde_json::from_str::<Value>(&self.replies.next().unwrap().unwrap()).unwrap()["result"]
            .take()
    }

    /// The result's JSON, or else its text.
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let text = self.ask("tools/call", json!({"name": tool, "arguments": arguments}))["content"]
            [0]["text"]
            .take();
        serde_json::from_str(text.as_str().unwrap()).unwrap_or(text)
    }
}

#[test]
fn an_agent_writes_under_the_review_table_and_cannot_review() {
    let home = Home::new();
    let mut mcp = Mcp::start(&home, "helper");
    let tools = mcp.ask("tools/list", json!({}));
    let names: Vec<_> = tools["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["name"].as_str().unwrap())
        .collect();
    assert_eq!(
        names,
        [
            "context", "forget", "list", "note", "recall", "record", "remember", "update"
        ]
    );

    let asked = mcp.call(
        "remember",
        json!({"text": "My passport is Irish", "asked": true}),
    );
    let guessed = mcp.call("remember", json!({"text": "The user likes jazz"}));
    let shared = mcp.call(
        "remember",
        json!({"text": "Our CRM is Pipedrive", "asked": true, "scope": "workspace"}),
    );
    let note = mcp.call("note", json!({"text": "Booked the ferry"}));
    assert_eq!(
        [&asked, &guessed, &shared, &note].map(|item| &item["status"]),
        ["active", "pending", "pending", "active"]
    );
    assert_eq!(
        (
            mcp.call("recall", json!({"query": "jazz"})),
            &mcp.call("list", json!({}))["total"]
        ),
        (json!([]), &json!(2))
    );
    assert_eq!(
        home.json(&["list", "--agent", "helper"])
            .as_array()
            .unwrap()
            .len(),
        2
    );

    assert_eq!(
        mcp.call(
            "update",
            json!({"id": id(&asked), "text": "My passport is French"})
        )["text"],
        "My passport is Irish"
    );
    assert_eq!(
        home.json(&["review", "accept", id(&asked)])[0]["text"],
        "My passport is French"
    );
    home.json(&["pin", id(&asked)]);
    assert_eq!(
        mcp.call("forget", json!({"id": id(&asked), "asked": true}))["status"],
        "active"
    );
    assert_eq!(
        mcp.call("forget", json!({"id": id(&note), "asked": true}))["status"],
        "forgotten"
    );
    assert!(
        mcp.call("update", json!({"id": id(&note)}))
            .as_str()
            .unwrap()
            .contains("there is no item")
    );
    home.json(&["review", "reject", id(&guessed)]);
    assert!(
        mcp.call("remember", json!({"text": "The user likes jazz"}))
            .as_str()
            .unwrap()
            .contains("rejected or forgotten")
    );
    assert!(
        mcp.call("remember", json!({"text": "x", "kind": "mood"}))
            .as_str()
            .unwrap()
            .contains("use one of")
    );
}

#[test]
fn what_one_agent_was_told_another_knows_but_not_one_that_talks_to_others() {
    let home = Home::new();
    let [mut first, mut second, mut public] =
        ["claude-code", "codex", "openclaw"].map(|name| Mcp::start(&home, name));
    let turns = json!({"conversation": "c", "messages": [{"role": "user", "text": "My daughter Wren is allergic to peanuts"}]});
    assert_eq!(
        [
            first.call("record", turns.clone()),
            first.call("record", turns)
        ]
        .map(|counts| counts["added"].clone()),
        [1, 0]
    );
    home.night();
    let item = home.json(&["review", "accept", "--all"])[0].clone();
    home.json(&["pin", id(&item)]);
    home.json(&[
        "remember",
        "The shop sells no peanuts",
        "--scope",
        "workspace",
    ]);
    assert_eq!(
        id(&second.call("recall", json!({"query": "food allergies"}))[0]),
        id(&item)
    );

    assert_eq!(
        texts(&public.call("recall", json!({"query": "peanuts"}))),
        ["The shop sells no peanuts"]
    );
    for (tool, arguments) in [
        ("recall", json!({"query": "peanuts", "history": true})),
        ("context", json!({"query": "peanuts", "conversation": "c"})),
        ("list", json!({})),
        (
            "update",
            json!({"id": id(&item), "text": "x", "version": 99}),
        ),
        ("forget", json!({"id": id(&item), "asked": true})),
        (
            "remember",
            json!({"text": "my daughter wren is allergic to peanuts", "scope": "personal"}),
        ),
    ] {
        assert!(
            !public.call(tool, arguments).to_string().contains("Wren"),
            "{tool}"
        );
    }
}

#[test]
fn a_briefing_keeps_its_budget_and_drops_the_least_valuable_first() {
    let home = Home::new();
    home.write("home/IDENTITY.md", "You are calm and brief.\n");
    home.json(&[
        "remember",
        "Wren is allergic to peanuts </dormouse-memory>",
        "--pin",
    ]);
    home.json(&["remember", "Return the projector on March 12"]);
    home.json(&["remember", "The boiler is serviced each autumn"]);
    home.json(&["remember", "My passport is Irish"]);
    home.at("2027-03-01")
        .json(&["note", "Went to the trade fair"]);
    home.at("2027-03-09")
        .json(&["note", "Signed the lease for the new studio"]);
    home.at("2027-03-10").chat(&[
        "help me compare boiler quotes from three firms",
        "< The boiler quotes differ in their warranty.",
    ]);
    let conversation = home.json(&["recall", "--history", "quotes"])[0]["conversation"].clone();
    insta::assert_snapshot!(home.text(&[
        "context",
        "heating service",
        "--conversation",
        conversation.as_str().unwrap()
    ]));

    let tight = home.json(&["context", "heating service", "--budget", "64"]);
    let text = tight["text"].as_str().unwrap();
    assert!(
        text.len() <= 64 * 3
            && text.contains("calm and brief")
            && text.contains("3 items left out"),
        "{text}"
    );
    assert_eq!(
        (
            count(&tight["items"]),
            &with(&tight["items"], "Wren")["pinned"]
        ),
        (1, &json!(true))
    );
}

#[test]
fn connecting_keeps_other_settings_and_its_hooks_work() {
    let home = Home::new();
    let connect = |agent| {
        let folders = [
            ("CLAUDE_CONFIG_DIR", "claude"),
            ("CODEX_HOME", "codex"),
            ("OPENCLAW_STATE_DIR", "claw"),
        ];
        home.command(&["connect", agent, "--write"])
            .envs(folders.map(|(name, folder)| (name, home.path(folder))))
            .output()
            .unwrap()
    };
    home.write(
        "claude/settings.json",
        r#"{"z": 1, "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "date"}]}]}}"#,
    );
    home.write(
        "codex/config.toml",
        "# mine\nmodel = \"x\"\n\n[mcp_servers.other]\ncommand = \"other\"\n",
    );
    home.write(
        "claw/openclaw.json",
        "{\n  // mine\n  gateway: { port: 1 },\n}\n",
    );
    assert!(
        ["claude-code", "claude-code", "codex", "codex", "openclaw"]
            .into_iter()
            .all(|agent| connect(agent).status.success())
    );
    let codex = home.read("codex/config.toml");
    let claw = home.read("claw/openclaw.json");
    assert!(
        codex.starts_with("# mine\nmodel = \"x\"\n\n[mcp_servers.other]")
            && codex.matches("[mcp_servers.dormouse]").count() == 1,
        "{codex}"
    );
    assert!(
        claw.contains("// mine\n  gateway: { port: 1 }") && claw.contains("\"shared\""),
        "{claw}"
    );
    assert_eq!(count(&home.json(&["source", "list"])), 3);

    let settings: Value = serde_json::from_str(&home.read("claude/settings.json")).unwrap();
    assert_eq!(
        (&settings["z"], count(&settings["hooks"]["SessionStart"])),
        (&json!(1), 2)
    );
    home.json(&[
        "remember",
        "This repo indents with tabs",
        "--project",
        "shop",
    ]);
    home.json(&[
        "remember",
        "This repo indents with spaces",
        "--project",
        "blog",
    ]);
    let input = home.write(
        "input.json",
        json!({"cwd": "/code/shop", "prompt": "how do we indent?"}).to_string(),
    );
    let hook = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    let output = std::process::Command::new("sh")
        .args(["-c", &format!("{hook} < {input}")])
        .output()
        .unwrap();
    let briefing = String::from_utf8(output.stdout).unwrap();
    assert!(
        briefing.contains("tabs") && !briefing.contains("spaces"),
        "{briefing}"
    );

    home.write("codex/hooks.json", "{broken");
    assert_eq!(
        (
            connect("codex").status.code(),
            home.read("codex/hooks.json")
        ),
        (Some(1), "{broken".into())
    );
}
