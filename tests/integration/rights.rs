//! Who may do what: every request by every role, every scope for every reader, and a marker that
//! must never leak.

use dormouse::memory::{ItemId, Scope};
use dormouse::service::Request;
use serde_json::{Value, json};

use crate::server::Server;
use crate::support::id;

const ANYONE: &str = "owner admin member viewer agent";
const PEOPLE: &str = "owner admin member viewer";
const ADMINS: &str = "owner admin";

/// What a request may refer to.
struct About {
    id: Value,
    operation: u64,
    words: String,
    scope: Scope,
    /// An item as an export would hold it.
    exported: Value,
}

/// Every request, with who may make it and a sample of it.
#[rustfmt::skip]
fn requests(About { id, operation, words, scope, exported }: &About) -> Vec<(&'static str, &'static str, Value)> {
    let all = json!({"statuses": ["pending", "active", "archived", "superseded", "rejected", "lapsed", "forgotten"]});
    let message = json!({"conversation": "c", "id": operation.to_string(), "role": "user", "text": words});
    let verb = ["forget", "restore", "pin", "unpin", "archive", "promote"][*operation as usize % 6];
    let verdict = ["accept", "reject", "keep_both"][*operation as usize % 3];
    let tombstone = json!({"id": exported["uid"], "person": "ana", "refusal": "forgotten", "at": exported["created_at"], "scope": "personal"});
    let key = json!({"id": id, "uids": [format!("{operation:x}")], "phrase": 0, "earlier_texts": [], "layer": "note", "scope": scope, "first_said_at": exported["created_at"], "is_refused": false});
    let links: Vec<_> = ["folds", "replaces"].iter().flat_map(|name| exported[name].as_array().unwrap()).map(|link| [link, link]).collect();
    vec![
        ("Remember", ANYONE, json!({"text": words, "scope": scope, "asked": true})),
        ("Amend", ANYONE, json!({"id": id, "edit": {"importance": 4}, "if_version": operation % 3})),
        ("Apply", ANYONE, json!({"verb": verb, "ids": [id]})),
        ("Purge", PEOPLE, json!({"ids": [id], "dry_run": operation % 5 != 0})),
        ("FindTopic", PEOPLE, json!({"topic": words})),
        ("ForgetFound", PEOPLE, json!({"ids": if operation % 7 == 0 { json!([id]) } else { json!([]) }, "messages": []})),
        ("ListConversations", PEOPLE, json!({})),
        ("ShowConversation", PEOPLE, json!({"id": "c"})),
        ("ForgetConversations", PEOPLE, json!({"selection": {"since": "1y"}, "dry_run": operation % 9 != 0})),
        ("Share", PEOPLE, json!({"id": id, "scope": "workspace"})),
        ("Ingest", ANYONE, json!({"messages": [message]})),
        ("Import", PEOPLE, json!({"file": "MEMORY.md", "curated": true, "vouched": true, "dry_run": false, "entries": [{"line": 1, "text": words}]})),
        ("ExportTombstones", PEOPLE, json!({"after": 0})),
        ("ExportMessages", PEOPLE, json!({"after": 0})),
        ("ExportItems", PEOPLE, json!({"after": 0})),
        ("LayTombstones", PEOPLE, json!({"tombstones": [tombstone], "dry_run": false})),
        ("ClaimIds", PEOPLE, json!({"items": [key], "dry_run": false})),
        ("MergeItems", PEOPLE, json!({"items": [{"id": id, "record": {"item": exported, "uses": {"times": 0, "days": 0}}, "links": links}]})),
        ("CheckProject", PEOPLE, json!({"project": "api"})),
        ("List", ANYONE, json!({"filter": all})),
        ("Recall", ANYONE, json!({"query": words, "filter": all})),
        ("Browse", PEOPLE, json!({"query": words, "filter": all, "limit": 50})),
        ("History", ANYONE, json!({"query": words})),
        ("Context", ANYONE, json!({"wish": {"query": words, "conversation": "c"}})),
        ("Show", PEOPLE, json!({"id": id})),
        ("Journal", PEOPLE, json!({"days": 100})),
        ("Learnings", PEOPLE, json!({})),
        ("Ending", PEOPLE, json!({"within_days": 9000, "limit": 100})),
        ("Waiting", PEOPLE, json!({})),
        ("Shown", PEOPLE, json!({"ids": [id]})),
        ("Decide", PEOPLE, json!({"which": if operation % 4 == 0 { json!("all") } else { json!({"these": [id]}) }, "verdict": verdict})),
        ("Log", PEOPLE, json!({"limit": 1000})),
        ("Changes", PEOPLE, json!({"operation": operation})),
        ("Undo", PEOPLE, json!({"operation": operation})),
        ("RunJobs", PEOPLE, json!({"names": ["reflect", "promote", "expire", "compress"], "dry_run": operation % 2 == 0})),
        ("Jobs", PEOPLE, json!({})),
        ("Pause", ADMINS, json!({"name": "expire", "paused": false})),
        ("Check", PEOPLE, json!({})),
        ("Examine", ADMINS, json!({})),
        ("Watch", PEOPLE, json!({"seen": u64::MAX})),
        ("Roster", PEOPLE, json!({})),
        ("Manage", PEOPLE, json!({"change": {"add_agent": {"name": "spare", "public": false}}})),
        ("CreateToken", PEOPLE, json!({"name": "spare"})),
        ("Redeem", ANYONE, json!({})),
        ("GetIdentity", PEOPLE, json!({})),
        ("PatchDiff", PEOPLE, json!({"number": 1})),
        ("PatchIdentity", ADMINS, json!({"id": id, "reason": "a test"})),
        ("RevertPatch", ADMINS, json!({"number": 1, "reason": "a test"})),
    ]
}

fn about(item: &Value, operation: u64) -> About {
    let words = item["text"].as_str().unwrap().into();
    let scope = item["scope"].as_str().unwrap().parse().unwrap();
    About {
        id: item["id"].clone(),
        operation,
        words,
        scope,
        exported: item.clone(),
    }
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|one| one == name)
}

/// A token for each role, and one for the agent of an owner.
fn roles(server: &Server) -> Vec<(&'static str, String)> {
    let mut tokens: Vec<_> = PEOPLE
        .split(' ')
        .map(|role| {
            (
                role,
                server.user(&format!("the-{role}"), &format!("--role {role}")),
            )
        })
        .collect();
    tokens.push(("agent", server.agent("the-owner", "helper", "")));
    tokens
}

#[test]
fn every_request_has_a_rule_for_every_role() {
    let server = Server::start();
    for (role, token) in roles(&server) {
        let own = server.call(
            &token,
            "remember",
            json!({"text": format!("This is the {role}'s own"), "asked": true}),
        );
        let table = requests(&about(&own, 9996));
        assert_eq!(
            table.iter().map(|row| row.0).collect::<Vec<_>>(),
            Request::NAMES,
            "each request needs a row"
        );
        // It would revoke the token.
        for (name, allowed, fields) in table.into_iter().filter(|row| row.0 != "Redeem") {
            let (status, reply) = server.attempt(&token, name, &fields);
            // A viewer may ask to share, and is refused for the scope.
            let is_allowed = is_among(allowed, role) && (name, role) != ("Share", "viewer");
            assert!(
                status != 400 && (status != 403) == is_allowed,
                "{name} by {role}: {status} {reply}"
            );
        }
    }
}

#[test]
fn every_change_to_the_team_has_a_rule_for_every_role() {
    let server = Server::start();
    for (role, token) in roles(&server) {
        let [new, other, boss] = ["new", "other", "boss"].map(|name| format!("{name}-of-{role}"));
        server.user(&boss, "--role admin");
        server.user(&other, "");
        let others_token = server
            .agent(&other, "theirs", "")
            .split('_')
            .nth(1)
            .unwrap()
            .to_owned();
        for (allowed, change) in [
            (ADMINS, json!({"add_user": {"name": new, "role": "member"}})),
            (
                "owner",
                json!({"add_user": {"name": format!("{new}-2"), "role": "admin"}}),
            ),
            (
                ADMINS,
                json!({"set_user": {"name": other, "role": "viewer"}}),
            ),
            (
                "owner",
                json!({"set_user": {"name": boss, "role": "owner"}}),
            ),
            (
                PEOPLE,
                json!({"add_agent": {"name": "mine", "public": false}}),
            ),
            (
                "owner admin member",
                json!({"add_agent": {"name": "mine", "public": false, "scope": "workspace"}}),
            ),
            (
                ADMINS,
                json!({"add_agent": {"name": "mine", "public": false, "department": "legal"}}),
            ),
            (
                "",
                json!({"add_agent": {"name": "theirs", "person": other, "public": false}}),
            ),
            (PEOPLE, json!({"remove_agent": {"name": "mine"}})),
            (ADMINS, json!({"revoke_token": {"id": others_token}})),
            (
                "",
                json!({"remove_agent": {"name": "theirs", "person": other}}),
            ),
            (ADMINS, json!({"add_workspace": {"name": new}})),
            (
                ADMINS,
                json!({"join": {"workspace": "main", "person": other}}),
            ),
            (
                ADMINS,
                json!({"leave": {"workspace": "main", "person": other}}),
            ),
            (PEOPLE, json!({"use": {"workspace": "main"}})),
            (ADMINS, json!({"remove_user": {"name": other}})),
            ("owner", json!({"remove_user": {"name": boss}})),
            ("", json!({"remove_user": {"name": "owner"}})),
        ] {
            let (status, reply) = server.attempt(&token, "manage", &json!({"change": change}));
            assert!(
                status != 400 && (status == 200) == is_among(allowed, role),
                "{change} by {role}: {reply}"
            );
        }
    }
}

#[test]
fn every_scope_has_its_readers_and_its_writers() {
    const EVERYONE: &str =
        "ana bot other-bot open-bot owner admin colleague colleagues-bot member viewer outsider";
    let readers_of = |scope| match scope {
        Scope::Personal => "ana bot other-bot",
        Scope::Relationship => "ana bot",
        Scope::Agent => "ana bot colleague",
        Scope::Workspace => EVERYONE.trim_end_matches(" outsider"),
        Scope::Department | Scope::Organization => EVERYONE,
    };
    let server = Server::start();
    server.home.json(&["workspace", "add", "sales"]);
    let tokens = [
        server.user("ana", "--department legal"),
        server.agent("ana", "bot", ""),
        server.agent("ana", "other-bot", ""),
        server.agent("ana", "open-bot", "--audience shared"),
        server.token(&["owner"]),
        server.user("admin", "--role admin"),
        server.user("colleague", "--department legal"),
        server.agent("colleague", "bot", ""),
        server.user("member", "--department support"),
        server.user("viewer", "--role viewer"),
        server.user("outsider", "--workspace sales"),
    ];
    for &scope in Scope::ALL {
        let agent = matches!(scope, Scope::Relationship | Scope::Agent).then_some("bot");
        let details = json!({"kind": "correction", "expires": "3d"});
        let words = format!("The password hint is {scope}ish");
        let item = server.call(
            &tokens[0],
            "remember",
            json!({"text": words, "layer": "note", "scope": scope, "agent": agent, "details": details}),
        );
        let operation = server.call(&tokens[0], "log", json!({}))[0]["id"]
            .as_u64()
            .unwrap();
        for (name, token) in EVERYONE.split(' ').zip(&tokens) {
            let reads = is_among(readers_of(scope), name);
            let is_person = !name.ends_with("bot");
            let views =
                "List Recall Browse Context Show Journal Learnings Ending Changes ExportItems";
            for (request, allowed, fields) in requests(&about(&item, operation))
                .into_iter()
                .filter(|row| is_among(views, row.0))
            {
                let oversees =
                    request == "ExportItems" && scope.is_shared() && is_among(ADMINS, name);
                let expected = (reads || oversees) && (is_person || allowed == ANYONE);
                assert_eq!(
                    server
                        .attempt(token, request, &fields)
                        .1
                        .to_string()
                        .contains(&words),
                    expected,
                    "{request} of {scope} by {name}"
                );
            }
            let refusal = if !reads {
                404
            } else if name == "viewer" {
                403
            } else {
                200
            };
            let unchanged = json!({"id": item["id"], "edit": {"kind": "correction"}});
            assert_eq!(
                server.attempt(token, "amend", &unchanged).0,
                refusal,
                "edit of {scope} by {name}"
            );
            if is_person {
                let logged = server.call(token, "log", json!({"limit": 100}));
                assert_eq!(
                    logged
                        .as_array()
                        .unwrap()
                        .iter()
                        .any(|one| one["id"] == operation),
                    reads,
                    "log of {scope} for {name}"
                );
                assert_eq!(
                    server.call(token, "check", json!({}))["notes"],
                    usize::from(reads),
                    "count of {scope} for {name}"
                );
                assert_eq!(
                    server
                        .attempt(
                            token,
                            "apply",
                            &json!({"verb": "unpin", "ids": [item["id"]]})
                        )
                        .0,
                    refusal
                );
                let (status, undone) =
                    server.attempt(token, "undo", &json!({"operation": operation}));
                assert_eq!(status, refusal, "undo of {scope} by {name}: {undone}");
                (status == 200)
                    .then(|| server.call(token, "undo", json!({"operation": undone["operation"]})));
                let may_write = name != "viewer" || !scope.is_shared();
                let (status, new) = server.attempt(
                    token,
                    "remember",
                    &json!({"text": name, "scope": scope, "agent": agent}),
                );
                assert_eq!(
                    status,
                    if may_write { 200 } else { 403 },
                    "{name} writing in {scope}"
                );
                may_write.then(|| {
                    server.call(
                        token,
                        "apply",
                        json!({"verb": "forget", "ids": [new["id"]]}),
                    )
                });
            }
        }
        server.call(
            &tokens[0],
            "apply",
            json!({"verb": "forget", "ids": [item["id"]]}),
        );
    }
}

#[test]
fn what_others_have_stored_changes_no_score() {
    let server = Server::start();
    let [ana, bo] = ["ana", "bo"].map(|name| server.user(name, ""));
    let say = |token, text: &str| {
        server.call(token, "remember", json!({"text": text}));
        server.call(
            token,
            "ingest",
            json!({"messages": [{"conversation": "c", "id": "1", "role": "user", "text": text}]}),
        );
    };
    let scores = |query| {
        ["recall", "history"].map(|request| {
            server.call(&bo, request, json!({"query": query}))[0]["match"]
                .as_u64()
                .unwrap()
        })
    };
    say(&bo, "The kiln needs oncology supplies");
    [
        "Oncology on Monday morning",
        "Ask oncology about results",
        "Parking for oncology visitors",
    ]
    .into_iter()
    .for_each(|text| say(&ana, text));
    let before = scores("oncology kiln zebra");
    [
        "Kiln zebra Monday morning",
        "Zebra kiln about results",
        "Zebra for kiln visitors",
    ]
    .into_iter()
    .for_each(|text| say(&ana, text));
    // Only the size of the whole still counts.
    assert!(
        before
            .iter()
            .zip(scores("oncology kiln zebra"))
            .all(|(before, after)| before.abs_diff(after) <= 1)
    );
}

#[test]
fn a_private_marker_never_reaches_anyone_else() {
    const MARKER: &str = "quokka";
    const TOPICS: [&str; 6] = [
        "My doctor is Dr Okafor",
        "We deploy on Tuesdays",
        "I paid 40 euros for the locksmith today",
        "No, we use pnpm, not npm",
        "Remember for the team that the office closes at six",
        "Forget that the office closes at six",
    ];
    let server = Server::start();
    let ana = server.user("ana", "--department legal");
    let mut others = roles(&server);
    others.extend([
        ("home", server.token(&["owner"])),
        ("colleague", server.user("bo", "--department legal")),
    ]);
    others.push((
        "her public agent",
        server.agent("ana", "open", "--audience shared"),
    ));
    for (number, topic) in TOPICS.into_iter().enumerate() {
        let marked = format!("{topic} at the {MARKER} house");
        let details = json!({"title": MARKER, "tags": [MARKER], "expires": "2w"});
        let scope = ["personal", "relationship"][number % 2];
        let layer = ["long_term", "note"][number / 3];
        server.call(
            &ana,
            "remember",
            json!({"text": marked, "scope": scope, "layer": layer, "details": details}),
        );
        let said = |role, text: &str| json!({"conversation": MARKER, "id": format!("{MARKER}{number}"), "role": role, "text": text, "channel": MARKER});
        let messages = [
            said("user", &format!("My {MARKER} is called Pip{number}")),
            said("assistant", &marked),
            said("user", topic),
        ];
        server.call(&ana, "ingest", json!({"messages": messages}));
    }
    let entries = json!([{"line": 1, "text": "The boiler is in the attic"}]);
    let imported = server.call(
        &ana,
        "import",
        json!({"file": MARKER, "curated": true, "vouched": true, "dry_run": false, "entries": entries}),
    );
    let copy = server.call(
        &ana,
        "share",
        json!({"id": imported["changes"][0]["id"], "scope": "organization"}),
    );
    server.call(&ana, "run_jobs", json!({"names": [], "dry_run": false}));
    let private = || {
        let mut listed = server.call(
            &ana,
            "list",
            json!({"filter": {"statuses": ["active", "pending"]}}),
        );
        let mut items = std::mem::take(listed["items"].as_array_mut().unwrap());
        items.retain(|item| item["text"].as_str().unwrap().contains(MARKER));
        items
    };
    let before = private();
    assert!(before.len() >= TOPICS.len());
    let last_id = (1..)
        .find(|&number| ItemId(number).to_string() == id(&copy))
        .unwrap()
        + 25;

    let mut random =
        fastrand::Rng::with_seed(std::env::var("SEED").map_or(7, |seed| seed.parse().unwrap()));
    for _ in 0..1500 {
        let (name, token) = random.choice(&others).unwrap();
        let mut any_id = || json!(ItemId(random.u32(1..last_id)));
        // An edited export, whose links lead to other people's items.
        let mut exported = copy.clone();
        exported["folds"] = json!([any_id(), any_id()]);
        exported["replaces"] = json!([any_id()]);
        exported["digest"] = any_id();
        exported["proposal"] = json!({"action": "replace", "reason": ""});
        exported["shared_from"] = json!(null);
        let id = any_id();
        let words = random.choice(TOPICS).unwrap().into();
        let operation = random.u64(1..80);
        let scope = *random.choice(Scope::ALL).unwrap();
        let (request, _, mut fields) = random
            .choice(requests(&About {
                id,
                operation,
                words,
                scope,
                exported,
            }))
            .unwrap();
        if request == "Redeem" {
            continue;
        }
        if request == "MergeItems" && random.bool() {
            let claim = requests(&about(&copy, operation))
                .into_iter()
                .find(|row| row.0 == "ClaimIds")
                .unwrap()
                .2;
            fields["items"][0]["id"] =
                server.attempt(token, "claim_ids", &claim).1[0]["new"].clone();
        }
        let (_, reply) = server.attempt(token, request, &fields);
        assert!(
            !reply.to_string().to_lowercase().contains(MARKER),
            "{request} {fields} by {name}: {reply}"
        );
        assert!(
            !reply.to_string().contains("ran into a bug"),
            "{request} {fields} by {name}"
        );
    }
    assert_eq!(private(), before);
    assert!(
        !server.home.read("log").to_lowercase().contains(MARKER)
            && !server.home.text(&["export"]).contains(MARKER)
    );
}

#[test]
fn a_teammates_guess_has_no_effect_that_anyone_else_can_see() {
    let server = Server::start();
    let [ana, bo] = ["ana", "bo"].map(|name| server.user(name, ""));
    let share = |token, text| {
        server.call(
            token,
            "remember",
            json!({"text": text, "scope": "workspace"}),
        )
    };
    share(&ana, "We deploy on Tuesdays");
    share(&ana, "Our CRM is Pipedrive");
    share(&bo, "The printer is on the second floor");
    let archived = share(&ana, "The office closes at six");
    server.call(
        &ana,
        "apply",
        json!({"verb": "archive", "ids": [archived["id"]]}),
    );
    let all = json!({"filter": {"statuses": ["pending", "active", "archived", "superseded"]}});
    let views = [
        ("list", all),
        ("waiting", json!({})),
        ("log", json!({})),
        ("context", json!({})),
        ("show", json!({"id": archived["id"]})),
    ];
    let seen_by_ana = || {
        views
            .each_ref()
            .map(|(request, fields)| server.call(&ana, request, fields.clone()))
    };
    let before = seen_by_ana();

    let guesses = [
        "Remember for the team that we deploy on Fridays",
        "Remember for the team that our CRM is Pipedrive",
        "Remember for the team that the office closes at six",
        "Forget that the printer is on the second floor",
    ];
    let said = |text| json!({"conversation": text, "id": "1", "role": "user", "text": text, "at": "2027-03-10T10:00:00Z"});
    server.call(&bo, "ingest", json!({"messages": guesses.map(said)}));
    server.call(
        &bo,
        "run_jobs",
        json!({"names": ["reflect"], "dry_run": false}),
    );
    assert_eq!(server.call(&bo, "waiting", json!({}))["total"], 2);
    assert_eq!(seen_by_ana(), before);

    server.call(&bo, "decide", json!({"which": "all", "verdict": "accept"}));
    let active = server.call(&ana, "list", json!({})).to_string();
    assert!(
        active.contains("Fridays") && !active.contains("Tuesdays"),
        "{active}"
    );
}
