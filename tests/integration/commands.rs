//! The commands that a person types, their errors, and undo.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Home, count, id, texts, with};

#[test]
fn an_edit_is_indexed_again_and_a_stale_one_is_refused() {
    let home = Home::new();
    let item = home.json(&[
        "remember",
        "The spare key is under the flowerpot",
        "--tag",
        "house",
    ]);
    assert_eq!(
        home.json(&[
            "edit",
            id(&item),
            "--text",
            "My bicycle is a green Brompton",
            "--if-version",
            "1"
        ])["version"],
        2
    );
    assert_eq!(
        (
            home.json(&["recall", "flowerpot"]),
            count(&home.json(&["recall", "which bike?"]))
        ),
        (json!([]), 1)
    );
    assert!(
        home.failure(1, &["edit", id(&item), "--text", "x", "--if-version", "1"])
            .contains("green Brompton")
    );
    home.json(&["undo"]);
    assert_eq!(count(&home.json(&["recall", "flowerpot"])), 1);
    assert_eq!(
        (
            &home.show(&item)["uses"]["times"],
            &home.show(&item)["version"]
        ),
        (&json!(2), &json!(3))
    );
}

#[test]
fn all_of_a_long_text_is_searchable_and_a_longer_one_is_refused() {
    let home = Home::new();
    let text = format!(
        "{}The cat sleeps in the airing cupboard.",
        "Quarterly figures were filed on time. ".repeat(520)
    );
    home.json(&["remember", &text]);
    assert_eq!(
        count(&home.json(&["recall", "where does the cat like to nap?"])),
        1
    );
    assert!(
        home.failure(2, &["remember", &"x".repeat(20_001)])
            .contains("the limit is 20000")
    );
}

#[test]
fn undo_refuses_when_later_changes_depend_on_it_and_rewinds_a_run() {
    let home = Home::new();
    home.chat(&["Our bookkeeper is Ines Carvalho"]);
    let run = home.json(&["run", "reflect"])[0]["operation"].to_string();
    home.json(&["review", "accept", "--all"]);
    assert!(
        home.failure(1, &["undo", &run])
            .contains("first undo operation 2 (accept)")
    );
    home.json(&["undo"]);
    let undone = home.json(&["undo"]);
    assert_eq!(home.all(), json!([]));
    assert!(home.failure(1, &["undo"]).contains("nothing to undo"));

    let redone = home.json(&["undo", &undone["operation"].to_string()]);
    assert_eq!(
        home.json(&["run", "reflect"])[0]["summary"],
        "read 0 messages"
    );
    home.json(&["undo", &redone["operation"].to_string()]);
    assert_eq!(texts(&home.night()), ["Our bookkeeper is Ines Carvalho"]);
}

#[test]
fn undoing_random_commands_passes_back_through_every_state() {
    let home = Home::new();
    let mut random = fastrand::Rng::with_seed(3);
    let state = || {
        let mut items = home.json(&[
            "list",
            "--status",
            "pending,active,archived,superseded,rejected,forgotten",
        ]);
        items
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|item| item["version"] = Value::Null);
        items
    };
    let _daemon = home.daemon();
    let mut states = vec![state()];
    for _ in 0..60 {
        let last = &states[states.len() - 1];
        let text = format!("The standup is at {}:30", random.u8(7..11));
        let item = random.choice(last.as_array().unwrap()).map_or("none", id);
        let commands: [&[&str]; 9] = [
            &["remember", &text],
            &["remember", &text],
            &["review", "accept", item],
            &["review", "reject", item],
            &["archive", item],
            &["restore", item],
            &["forget", item],
            &["pin", item],
            &["edit", item, "--text", &text],
        ];
        home.attempt(random.choice(commands).unwrap());
        let next = state();
        for item in next.as_array().unwrap() {
            let disputes = |other: &&Value| {
                other["proposal"]["action"] == "replace"
                    && other["replaces"].as_array().unwrap().contains(&item["id"])
            };
            assert_eq!(
                item["disputed"],
                next.as_array()
                    .unwrap()
                    .iter()
                    .any(|other| disputes(&other)),
                "{next}"
            );
        }
        states.extend(Some(next).filter(|next| *next != states[states.len() - 1]));
    }
    assert!(states.len() > 20);
    for expected in states.iter().rev().skip(1) {
        home.json(&["undo"]);
        assert_eq!(state(), *expected);
    }
}

#[test]
fn mistakes_name_their_cause_and_change_nothing() {
    let home = Home::new();
    let item = home.json(&["remember", "I live in Leeds", "--pin"]);
    for (code, arguments, cause) in [
        (2, &["remember", " "][..], "the text is empty"),
        (
            2,
            &["remember", "x", "--kind", "mood"],
            "use one of: preference",
        ),
        (
            2,
            &["remember", "x", "--expires", "03/04/2027"],
            "cannot tell which date",
        ),
        (2, &["list", "--since", "whenever"], "write it as 12h"),
        (2, &["run", "dream"], "the jobs are reflect"),
        (2, &["console"], "needs a terminal"),
        (1, &["forget", id(&item), "zzzzz"], "there is no item zzzzz"),
        (1, &["archive", id(&item)], "dormouse unpin"),
        (1, &["ingest", "missing.jsonl"], "no such file"),
    ] {
        assert!(
            home.failure(code, arguments).contains(cause),
            "{arguments:?}"
        );
    }
    assert_eq!(home.all(), json!([item]));
}

#[test]
fn settings_read_as_people_save_them_and_errors_name_the_line() {
    let home = Home::new();
    home.write(
        "home/jobs/Noon.toml",
        "\u{feff}job = \"Reflect\"\r\n\r\nschedule = \"0 12 * * 1-5\"\r\n",
    );
    assert_eq!(home.json(&["jobs"])[0]["next_run"], "2027-03-10T12:00:00Z");
    home.write("home/config.toml", "review = \"all\"\n\nreveiw_batch = 3\n");
    assert!(
        home.failure(1, &["status"])
            .contains("config.toml:3: unknown field `reveiw_batch`")
    );
}

#[test]
fn stored_text_cannot_steer_the_terminal_or_the_store() {
    let home = Home::new();
    let text = "x'); DROP TABLE revisions; -- \u{1b}[2J\u{1b}]0;owned\u{7}";
    let item = home.json(&["remember", text, "--project", text]);
    assert_eq!(texts(&home.json(&["list", "--project", text])), [text]);
    for arguments in [
        &["list"][..],
        &["show", id(&item)],
        &["log", "1"],
        &["recall", "drop table"],
    ] {
        let shown = home.text(arguments);
        assert!(
            shown.contains("␛[2J") && !shown.contains(['\u{1b}', '\u{7}']),
            "{shown}"
        );
    }
}

#[test]
fn reviewing_needs_no_model_and_every_file_is_private() {
    let home = Home::new();
    home.chat(&[
        "Our bookkeeper is Ines Carvalho",
        "My daughter Wren is allergic to peanuts",
    ]);
    home.json(&["run"]);
    for arguments in [
        &["list"][..],
        &["status"],
        &["review", "list"],
        &["review", "accept", "--all"],
        &["undo"],
        &["context"],
    ] {
        let offline = home
            .command(arguments)
            .env("HF_HUB_CACHE", home.path("empty"))
            .env("HF_HUB_OFFLINE", "1")
            .output()
            .unwrap();
        assert!(offline.status.success(), "{arguments:?}");
    }
    for entry in walkdir::WalkDir::new(home.path("home"))
        .into_iter()
        .flatten()
    {
        assert_eq!(
            entry.path().metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{entry:?}"
        );
    }
}

#[test]
fn forgetting_a_topic_shows_its_matches_first() {
    let home = Home::new();
    for text in [
        "Odile lives in Rotterdam",
        "Odile's birthday is 4 June",
        "The boiler is serviced each autumn",
    ] {
        home.json(&["remember", text]);
    }
    assert!(
        home.failure(1, &["forget", "--about", "Odile"])
            .contains("add --yes")
    );
    assert_eq!(
        count(&home.json(&["forget", "--about", "Odile", "--yes"])),
        2
    );
    assert_eq!(texts(&home.all()), ["The boiler is serviced each autumn"]);
}

#[test]
fn a_backup_mends_a_damaged_store_and_brings_back_nothing_forgotten() {
    let home = Home::new();
    home.json(&["remember", "The boiler is serviced each autumn"]);
    let secret = home.json(&["remember", "Odile lives in Rotterdam"]);
    home.json(&["run", "backup"]);
    home.json(&["forget", id(&secret)]);
    assert_eq!(home.json(&["backup", "restore"])["kept_out"], 1);
    assert_eq!(texts(&home.all()), ["The boiler is serviced each autumn"]);

    for round in 0..4 {
        home.json(&["note", &format!("Filed report {round}")]);
        home.json(&["run", "backup"]);
    }
    // The latest three, and the day's first.
    assert_eq!(count(&home.json(&["backup", "list"])), 4);
    home.write("home/dormouse.duckdb", "not a database".repeat(1000));
    assert!(
        home.failure(1, &["list"])
            .contains("dormouse backup restore")
    );
    home.json(&["backup", "restore"]);
    assert_eq!(
        with(&home.json(&["recall", "boiler"]), "boiler")["status"],
        "active"
    );
}

#[test]
fn a_store_from_a_newer_version_is_left_alone() {
    let home = Home::new();
    home.json(&["status"]);
    let store = duckdb::Connection::open(home.path("home/dormouse.duckdb")).unwrap();
    store
        .execute_batch("UPDATE settings SET value = '99' WHERE name = 'format'")
        .unwrap();
    drop(store);
    assert!(
        home.failure(1, &["list"])
            .contains("the store has format 99")
    );
}
