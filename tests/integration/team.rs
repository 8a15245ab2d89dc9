//! A team at work, each person on the command line of their own machine.

use std::process::Stdio;

use serde_json::json;

use crate::server::Server;
use crate::support::{Home, Running, count, id, texts, wait_until, with};
use crate::terminal::Terminal;

#[test]
fn a_workspace_shares_its_stack_and_a_preference_follows_its_person() {
    let server = Server::start();
    let ana = server.laptop(&server.user("ana", ""));
    server.user("bo", "");
    let bos_agent = server.agent("bo", "helper", "");
    server.home.json(&["workspace", "add", "sales"]);
    let cy = server.laptop(&server.user("cy", "--workspace sales"));

    ana.json(&[
        "remember",
        "Our stack is React, Node and Postgres",
        "--scope",
        "workspace",
    ]);
    ana.json(&[
        "remember",
        "Correction to our stack: payments run on Go",
        "--kind",
        "correction",
        "--scope",
        "workspace",
    ]);
    ana.json(&["remember", "I prefer short answers"]);
    let recalled = server.tool(&bos_agent, "recall", json!({"query": "what is our stack?"}));
    assert!(
        recalled.contains("React") && recalled.contains("payments run on Go"),
        "{recalled}"
    );
    assert_eq!(
        server.tool(&bos_agent, "recall", json!({"query": "short answers"})),
        "[]"
    );
    assert!(
        count(&cy.json(&["recall", "what is our stack?"])) == 0
            && !cy.text(&["log"]).contains("remember")
    );

    assert!(
        ana.failure(1, &["list", "--workspace", "sales"])
            .contains("in no workspace `sales`")
    );
    server.home.json(&["workspace", "join", "sales", "ana"]);
    ana.json(&["workspace", "use", "sales"]);
    assert_eq!(texts(&ana.json(&["list"])), ["I prefer short answers"]);
    assert_eq!(count(&ana.json(&["list", "--workspace", "main"])), 3);
    ana.json(&[
        "remember",
        "Releases are on Mondays",
        "--scope",
        "workspace",
        "--workspace",
        "main",
    ]);
    assert_eq!(
        texts(&ana.json(&["undo"])["changes"]),
        ["Releases are on Mondays"]
    );
    assert!(!ana.path("home/dormouse.duckdb").exists());
}

#[test]
fn someone_alone_meets_nothing_of_teams() {
    let home = Home::new();
    let item = home.json(&["remember", "I prefer short answers"]);
    let seen = [
        &["status"][..],
        &["list"],
        &["show", id(&item)],
        &["context"],
        &["jobs"],
    ]
    .map(|command| home.text(command))
    .concat();
    assert!(
        ["workspace", "department", "token", "role"]
            .iter()
            .all(|word| !seen.contains(word)),
        "{seen}"
    );
}

#[test]
fn sharing_copies_the_words_and_not_the_conversation() {
    let server = Server::start();
    let [ana, bo] = ["ana", "bo"].map(|name| server.laptop(&server.user(name, "")));
    let viewer = server.laptop(&server.user("vi", "--role viewer"));
    let request = "Remember for the team that deploys are frozen on Fridays";
    ana.chat(&[
        "My therapist moved to Bristol",
        request,
        "Our bookkeeper is Ines Carvalho",
    ]);
    viewer.chat(&["Remember for the team that lunch is at noon"]);
    let reports = server.home.json(&["run"]);
    assert_eq!(
        (
            &reports[0]["summary"],
            &server.home.json(&["status"])["messages"]
        ),
        (&json!("read 0 messages"), &json!(0))
    );
    assert_eq!(with(&viewer.queue(), "lunch")["scope"], "personal");
    assert_eq!((count(&viewer.queue()), count(&bo.queue())), (1, 0));

    let frozen = bo.show(&ana.json(&["review", "accept", id(&with(&ana.queue(), "frozen"))])[0]);
    assert_eq!(frozen["sources"][0]["conversation"], "said by ana");
    assert!(
        !bo.text(&["show", id(&frozen)]).contains("Bristol")
            && ana.text(&["show", id(&frozen)]).contains("Bristol")
    );
    bo.chat(&[request]);
    bo.json(&["run", "reflect"]);
    // A job's reading of Bo's words is only a guess.
    assert_eq!(
        (count(&ana.show(&frozen)["sources"]), count(&bo.queue())),
        (1, 0)
    );

    let private = ana.json(&["review", "accept", id(&with(&ana.queue(), "Ines"))])[0].clone();
    let copy = ana.json(&["share", id(&private)]);
    assert_eq!(
        (&copy["shared_from"], &ana.show(&private)["scope"]),
        (&private["id"], &json!("personal"))
    );
    assert_eq!(
        (
            &viewer.show(&copy)["shared_from"],
            count(&viewer.show(&copy)["excerpts"])
        ),
        (&json!(null), 0)
    );
    assert_eq!(ana.json(&["share", id(&private)])["id"], copy["id"]);
}

#[test]
fn the_second_of_two_edits_is_refused_and_shown_the_first() {
    let server = Server::start();
    let [ana, bo] = ["ana", "bo"].map(|name| server.laptop(&server.user(name, "")));
    let item = ana.json(&["remember", "Standup is at 9", "--scope", "workspace"]);
    ana.json(&[
        "edit",
        id(&item),
        "--text",
        "Standup is at 10",
        "--if-version",
        "1",
    ]);
    assert!(
        bo.failure(
            1,
            &[
                "edit",
                id(&item),
                "--text",
                "Standup is at 11",
                "--if-version",
                "1"
            ]
        )
        .contains("Standup is at 10")
    );
    assert_eq!(bo.json(&["log"])[0]["person"], "ana");

    let propose = |person, text: &str| {
        server.tool(
            &server.agent(person, "helper", ""),
            "update",
            json!({"id": item["id"], "text": text}),
        )
    };
    assert!(
        propose("ana", "Standup is at 12").contains("\"outcome\":\"waits")
            && propose("bo", "Standup is at 1").contains("already waits")
    );
    bo.json(&["edit", id(&item), "--text", "Standup is at 10, in room B"]);
    assert_eq!(count(&ana.queue()), 0);
}

#[test]
fn a_departments_memory_ranks_higher_for_its_own_agents() {
    let server = Server::start();
    let desks = [
        ("sales", "Refunds are approved by the sales lead"),
        ("support", "Refunds are approved by the support lead"),
    ];
    let agents = desks.map(|(department, rule)| {
        let person = server.user(department, &format!("--department {department}"));
        server.call(
            &person,
            "remember",
            json!({"text": rule, "scope": "department"}),
        );
        server.agent(department, "desk", "")
    });
    for (agent, (_, rule)) in agents.iter().zip(desks) {
        let hits = server.call(agent, "recall", json!({"query": "who approves refunds?"}));
        assert_eq!((count(&hits), texts(&hits)[0]), (2, rule));
    }
}

#[test]
fn an_agent_writes_in_its_usual_scope_and_goes_with_its_person() {
    let server = Server::start();
    let ana = server.user("ana", "");
    let bo = server.user("bo", "");
    let scribe = server.agent("ana", "scribe", "--scope workspace");
    assert!(
        server
            .tool(
                &scribe,
                "remember",
                json!({"text": "Invoices go out on the 1st", "asked": true})
            )
            .contains("waits")
    );
    assert_eq!(
        server.call(&bo, "waiting", json!({}))["items"][0]["scope"],
        "workspace"
    );
    server
        .home
        .json(&["user", "set", "ana", "--role", "viewer"]);
    assert!(
        server
            .tool(&scribe, "note", json!({"text": "Sent the invoices"}))
            .contains("viewer")
    );
    server.home.json(&["user", "remove", "ana"]);
    assert_eq!(
        [&ana, &scribe, &bo].map(|token| server.attempt(token, "list", &json!({})).0),
        [401, 401, 200]
    );
}

#[test]
fn no_admin_can_come_to_act_as_someone_else() {
    let server = Server::start();
    let admin = server.laptop(&server.user("admin", "--role admin"));
    admin.json(&["user", "add", "ana"]);
    let first = admin.json(&["token", "create", "ana"]);
    let ana = server.laptop(first["token"].as_str().unwrap());
    assert_eq!(
        server
            .attempt(first["token"].as_str().unwrap(), "list", &json!({}))
            .0,
        401
    );
    ana.json(&["agent", "add", "helper", "--audience", "shared"]);
    assert_eq!(
        ana.json(&["agent", "add", "helper", "--scope", "workspace"])[0]["public"],
        true
    );
    for command in [
        "token create ana",
        "token create helper --for ana",
        "agent remove helper --for ana",
        "agent add helper --for ana --scope organization",
    ] {
        assert!(
            admin
                .failure(1, &command.split(' ').collect::<Vec<_>>())
                .contains("private memory"),
            "{command}"
        );
    }
    assert!(
        admin
            .failure(1, &["token", "create", "owner"])
            .contains("only an owner")
    );
    admin.json(&["user", "remove", "ana"]);
    assert!(
        admin
            .failure(1, &["user", "add", "ana"])
            .contains("--returning")
    );
    admin.json(&["user", "add", "ana", "--returning"]);
    assert!(
        admin
            .failure(1, &["token", "create", "ana"])
            .contains("private memory")
    );
    assert!(admin.text(&["log"]).contains("user remove ana"));
}

#[test]
fn a_promoted_memory_leads_every_briefing_until_it_is_reverted() {
    let server = Server::start();
    let admin = server.laptop(&server.user("admin", "--role admin"));
    let bo = server.laptop(&server.user("bo", ""));
    let rule = bo.json(&[
        "remember",
        "Never promise a <date> to customers",
        "--scope",
        "workspace",
        "--pin",
    ]);
    let promote = [
        "identity",
        "promote",
        id(&rule),
        "--reason",
        "it cost us a client",
    ];
    assert!(bo.failure(1, &promote).contains("owner or an admin"));
    assert_eq!(admin.json(&promote)["number"], 1);
    assert!(
        bo.text(&["context"])
            .starts_with("<dormouse-memory>\n- Never promise a &lt;date> to customers\n")
    );
    assert!(
        bo.text(&["identity", "diff", "1"])
            .contains("\n+- Never promise")
    );
    assert_eq!(
        bo.json(&["log"])[0]["reason"],
        "patch 1: it cost us a client"
    );
    assert_eq!(
        bo.json(&["log", &bo.json(&["log"])[0]["id"].to_string()])[0]["text"],
        rule["text"]
    );

    server.home.write(
        "home/IDENTITY.md",
        format!(
            "Be kind.\r\n{}Be brief.",
            server.home.read("home/IDENTITY.md")
        ),
    );
    admin.json(&["identity", "revert", "1", "--reason", "too strict"]);
    assert_eq!(
        server.home.read("home/IDENTITY.md"),
        "Be kind.\r\nBe brief."
    );
    assert_eq!(
        bo.json(&["identity", "history"])[0]["reverted"]["reason"],
        "too strict"
    );
}

#[test]
fn the_console_shares_and_promotes_over_http() {
    let server = Server::start();
    let admin = server.laptop(&server.user("admin", "--role admin"));
    admin.json(&["remember", "We answer within a day"]);
    let mut console = Terminal::showing(&admin, &[], "admin/main");
    console.press("2").shows("We answer within a day");
    console.press("S").shows("shared with the workspace");
    console.press("I").shows("Why, for the log?");
    console.press("our promise\r").shows("Added as patch 1");
    assert_eq!(
        server.home.json(&["identity", "history"])[0]["added"]["reason"],
        "our promise"
    );
    server.home.json(&[
        "remember",
        "The office dog is called Mabel",
        "--scope",
        "organization",
    ]);
    console.shows("Mabel");
}

#[test]
fn an_organisations_export_holds_all_that_is_shared_and_nobody_elses_private_memory() {
    let server = Server::start();
    let admin = server.laptop(&server.user("admin", "--role admin"));
    server.home.json(&["workspace", "add", "sales"]);
    let cy = server.laptop(&server.user("cy", "--workspace sales"));
    for scope in [
        "personal",
        "relationship",
        "agent",
        "department",
        "workspace",
        "organization",
    ] {
        cy.json(
            &[&["remember", scope, "--scope", scope, "--agent", "bot"]
                [..if scope == "agent" { 6 } else { 4 }]]
            .concat(),
        );
    }
    cy.chat(&["a private chat"]);
    admin.chat(&["my own chat"]);
    let export = admin.json(&["export"]);
    let said = |record: &serde_json::Value| {
        record["item"]["text"]
            .as_str()
            .or(record["message"]["text"].as_str())
            .map(String::from)
    };
    let exported: Vec<_> = export.as_array().unwrap().iter().filter_map(said).collect();
    assert_eq!(
        exported,
        [
            "my own chat",
            "agent",
            "department",
            "workspace",
            "organization"
        ]
    );

    admin.json(&["export", "all.jsonl"]);
    let fresh = Home::new();
    let file = admin.path("all.jsonl");
    fresh.json(&["ingest", file.to_str().unwrap()]);
    assert_eq!(
        texts(&fresh.json(&["list", "--workspace", "sales", "--scope", "workspace"])),
        ["workspace"]
    );
    assert!(
        server
            .laptop(&server.user("vi", "--role viewer"))
            .text(&["ingest", file.to_str().unwrap()])
            .contains("now personal")
    );
}

#[test]
fn a_teammate_follows_transcripts_on_their_own_side() {
    let server = Server::start();
    let ana = server.laptop(&server.user("ana", ""));
    let line = |text: &str| {
        format!(
            "{}\n",
            json!({"role": "user", "text": text, "conversation": "c"})
        )
    };
    ana.write("chats/one.jsonl", line("first"));
    let _follower = Running(
        ana.command(&["ingest", "--follow", "chats"])
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    wait_until("the first is sent", || {
        ana.json(&["status"])["messages"] == 1
    });
    ana.write("chats/one.jsonl", line("first") + &line("second"));
    wait_until("the second is sent", || {
        ana.json(&["status"])["messages"] == 2
    });
    assert!(
        ana.json(&["status"])["store"].is_null()
            && ana
                .failure(1, &["backup"])
                .contains("whoever runs the server")
    );
}

#[test]
fn an_admin_can_only_invite_and_an_invitation_can_only_be_redeemed_once() {
    let server = Server::start();
    let admin = server.user("bo", "--role admin");
    server.call(
        &admin,
        "manage",
        json!({"change": {"add_user": {"name": "cy", "role": "member"}}}),
    );
    let invite = || {
        server.call(&admin, "create_token", json!({"name": "cy"}))["token"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let [replaced, invitation] = [invite(), invite()];
    assert_eq!(server.attempt(&replaced, "redeem", &json!({})).0, 401);
    for (request, fields) in [("list", json!({})), ("create_token", json!({"name": "cy"}))] {
        assert_eq!(
            server.attempt(&invitation, request, &fields).0,
            403,
            "{request}"
        );
    }

    let laptop = server.laptop(&invitation);
    laptop.json(&["remember", "My doctor is Dr Okafor"]);
    assert_eq!(server.attempt(&invitation, "redeem", &json!({})).0, 401);
    assert_eq!(
        server
            .attempt(&admin, "create_token", &json!({"name": "cy"}))
            .0,
        403
    );

    let fresh = server.token(&["cy", "--replace"]);
    laptop.failure(1, &["list"]);
    assert_eq!(server.call(&fresh, "list", json!({}))["total"], 1);
}

#[test]
fn a_teammate_neither_hides_the_authors_conversation_nor_brings_back_her_purged_item() {
    let server = Server::start();
    let [ana, bo] = ["ana", "bo"].map(|name| server.laptop(&server.user(name, "--role admin")));
    ana.chat(&["Remember for the team that deploys are frozen on Fridays"]);
    ana.json(&["run", "reflect"]);
    let item = ana.json(&["review", "accept", "--all"])[0].clone();
    let export = bo.export("before.jsonl");
    bo.json(&["forget", id(&item)]);
    assert_eq!(
        count(&ana.json(&["recall", "--history", "deploys frozen"])),
        1
    );

    ana.json(&["purge", id(&item), "--yes"]);
    assert_eq!(bo.json(&["ingest", &export])["restored"], 0);
}
