//! Two homes that exchange exports.

use serde_json::{Value, json};

use crate::support::{Home, count, id, sorted_texts, texts, with};

const STATUSES: &str = "pending,active,archived,superseded,rejected,lapsed,forgotten";

/// What two homes must agree on. Short ids and versions are each home's own.
fn state(home: &Home) -> Vec<String> {
    let listed = home.json(&["list", "--status", STATUSES]);
    let line = |item: &Value| {
        let fields = [
            "text",
            "status",
            "pinned",
            "importance",
            "tags",
            "project",
            "disputed",
            "uid",
        ]
        .map(|name| &item[name]);
        json!([fields, item["proposal"]["action"], count(&item["sources"])]).to_string()
    };
    let mut lines: Vec<_> = listed.as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

fn send(from: &Home, to: &Home) -> Value {
    to.json(&["ingest", &from.export("out.jsonl")])
}

/// Each takes in what the other had before the exchange.
fn swap(a: &Home, b: &Home) {
    let files = [a.export("out.jsonl"), b.export("out.jsonl")];
    a.json(&["ingest", &files[1]]);
    b.json(&["ingest", &files[0]]);
}

/// Two homes that have the same memories under different short ids.
fn pair(memories: &[&str]) -> [Home; 2] {
    let [a, b] = [Home::new(), Home::new()];
    b.json(&["remember", "I cycle to work"]);
    for text in memories {
        a.json(&["remember", text]);
    }
    swap(&a, &b);
    a.at("2027-03-11");
    b.at("2027-03-12");
    [a, b]
}

fn id_of(home: &Home, words: &str) -> String {
    id(&with(&home.all(), words)).into()
}

#[test]
fn later_changes_carry_over_and_an_older_export_takes_none_back() {
    let [a, b] = pair(&[
        "The wifi is called Heron5",
        "I own a red kayak",
        "My manager is Petra",
        "I like tea",
        "My locker word is xq7zkw",
    ]);
    let older = b.export("older.jsonl");
    a.json(&[
        "edit",
        &id_of(&a, "wifi"),
        "--text",
        "The wifi is called Egret6",
    ]);
    a.json(&["forget", &id_of(&a, "kayak")]);
    a.json(&["purge", &id_of(&a, "locker"), "--yes"]);
    a.json(&["remember", "My manager is now Anselm"]);
    a.json(&["review", "accept", "--all"]);
    b.json(&["pin", &id_of(&b, "wifi")]);
    b.json(&["edit", &id_of(&b, "kayak"), "--importance", "8"]);

    let export = a.export("out.jsonl");
    let before = state(&b);
    assert_eq!(
        (
            &b.json(&["ingest", &export, "--dry-run"])["purged"],
            state(&b)
        ),
        (&json!(1), before)
    );
    assert_eq!(send(&a, &b)["purged"], 1);
    send(&b, &a);
    for home in [&a, &b] {
        assert_eq!(home.json(&["ingest", &older])["changes"], json!([]));
        let active = [
            "I cycle to work",
            "I like tea",
            "My manager is now Anselm",
            "The wifi is called Egret6",
        ];
        assert_eq!(sorted_texts(&home.json(&["list"])), active);
        assert_eq!(
            with(&home.all(), "Petra")["reason"],
            format!("replaced by {}", id_of(home, "Anselm"))
        );
        assert_eq!(
            (
                &with(&home.all(), "wifi")["pinned"],
                home.files_holding("xq7zkw")
            ),
            (&json!(true), vec![])
        );
    }
    assert_eq!(state(&a), state(&b));
}

#[test]
fn two_edits_of_one_item_become_a_proposal_and_one_verdict_settles_both_homes() {
    let [a, b] = pair(&["The wifi is called Heron5"]);
    a.json(&[
        "edit",
        &id_of(&a, "wifi"),
        "--text",
        "The wifi is called Egret6",
    ]);
    b.json(&[
        "edit",
        &id_of(&b, "wifi"),
        "--text",
        "The wifi is called Ibis7",
    ]);
    for _ in 0..2 {
        swap(&a, &b);
        assert_eq!(state(&a), state(&b));
        assert_eq!(texts(&a.queue()), ["The wifi is called Egret6"]);
        assert_eq!(with(&a.json(&["list"]), "Ibis7")["disputed"], true);
    }
    a.at("2027-03-13").json(&["review", "accept", "--all"]);
    send(&a, &b);
    assert_eq!(
        sorted_texts(&b.json(&["list"])),
        ["I cycle to work", "The wifi is called Egret6"]
    );
    assert_eq!(count(&b.queue()), 0);
}

#[test]
fn what_both_homes_made_from_the_same_words_is_not_doubled() {
    let [a, b] = [Home::new(), Home::new()];
    let chat = a.chat(&["Remember that our bookkeeper is Ines Carvalho"]);
    b.json(&["ingest", &chat]);
    for home in [&a, &b] {
        home.night();
        home.json(&["remember", "I live in Leeds"]);
    }
    a.at("2027-03-11").json(&[
        "review",
        "edit",
        &id_of(&a, "Ines"),
        "--text",
        "Ines Carvalho keeps our books",
    ]);
    swap(&a, &b);
    assert_eq!(
        sorted_texts(&b.all()),
        ["I live in Leeds", "Ines Carvalho keeps our books"]
    );
    b.at("2027-03-12").json(&["forget", &id_of(&b, "Leeds")]);
    send(&b, &a);
    assert_eq!((state(&a), count(&a.all())), (state(&b), 1));
}

#[test]
fn an_undone_merge_can_be_taken_in_again() {
    let [a, b] = pair(&["The wifi is called Heron5"]);
    a.json(&[
        "edit",
        &id_of(&a, "wifi"),
        "--text",
        "The wifi is called Egret6",
    ]);
    send(&a, &b);
    b.json(&["undo"]);
    with(&b.all(), "Heron5");
    send(&a, &b);
    with(&b.all(), "Egret6");
}

#[test]
fn a_new_home_keeps_out_what_was_purged_and_takes_what_was_asked_for_anew() {
    let [home, moved, with_ledger] = [(); 3].map(|()| Home::new());
    let chat = home.chat(&["Remember that my diagnosis is Brennick syndrome"]);
    home.night();
    let older = home.export("older.jsonl");
    home.json(&["remember", "I drive a van"]);
    home.json(&[
        "purge",
        &id_of(&home, "Brennick"),
        &id_of(&home, "van"),
        "--yes",
    ]);
    home.json(&["remember", "I drive a van"]);

    moved.json(&["ingest", &home.export("newer.jsonl"), &chat]);
    assert_eq!(texts(&moved.night()), ["I drive a van"]);
    with_ledger.write("home/kept-out.jsonl", home.read("home/kept-out.jsonl"));
    with_ledger.json(&["ingest", &older]);
    assert_eq!(
        [
            moved.files_holding("Brennick"),
            with_ledger.files_holding("Brennick")
        ]
        .concat(),
        [""; 0]
    );
}

#[test]
fn homes_agree_after_any_changes_and_exchanges() {
    let mut random =
        fastrand::Rng::with_seed(std::env::var("SEED").map_or(3, |seed| seed.parse().unwrap()));
    let homes = pair(&[
        "The wifi is called Heron5",
        "I own a red kayak",
        "My manager is Petra",
    ]);
    for step in 0..45 {
        let which = random.usize(0..2);
        let home = homes[which].at(&format!(
            "2027-03-{}T{}:00:00Z",
            12 + step / 4,
            random.u8(10..20)
        ));
        let items = home.json(&["list", "--status", STATUSES]);
        let item = id(random.choice(items.as_array().unwrap()).unwrap());
        let text = format!("My manager is number {step}");
        let commands: [&[&str]; 10] = [
            &["edit", item, "--text", &text],
            &["edit", item, "--project", ["", "shop"][step % 2]],
            &["pin", item],
            &["archive", item],
            &["forget", item],
            &["restore", item],
            &["remember", &text],
            &["review", ["accept", "reject"][step % 2], "--all"],
            &["undo"],
            &["ingest", &homes[1 - which].export("out.jsonl")],
        ];
        home.attempt(random.choice(commands).unwrap());
        if step % 15 == 14 {
            send(&homes[which], &homes[1 - which]);
            send(&homes[1 - which], &homes[which]);
            assert_eq!(state(&homes[0]), state(&homes[1]), "after step {step}");
        }
    }
}
