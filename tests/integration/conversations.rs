//! Taking out words that never became an item.

use serde_json::{Value, json};

use crate::support::{Home, count, id, texts, with};

/// Three conversations on three days, of which the first two are in a project.
fn talkative() -> (Home, Vec<String>) {
    let home = Home::new();
    let first = home.chat_in(
        Some("acme"),
        &[
            "Why does the quokka build fail?",
            "< A path is wrong.",
            "Our bookkeeper is Ines Carvalho",
        ],
    );
    let second = home.at("2027-03-11").chat_in(
        Some("acme"),
        &["Remember that the wombat server is in Oslo"],
    );
    let third = home
        .at("2027-03-12")
        .chat(&["What shall I cook tonight?", "< Risotto."]);
    home.night();
    home.json(&["review", "accept", id(&with(&home.queue(), "wombat"))]);
    (home, vec![first, second, third])
}

fn titles(listed: &Value) -> Vec<&str> {
    listed
        .as_array()
        .unwrap()
        .iter()
        .map(|conversation| conversation["title"].as_str().unwrap())
        .collect()
}

#[test]
fn conversations_are_listed_by_project_and_dates_and_shown_by_either_id() {
    let (home, _) = talkative();
    assert_eq!(
        count(&home.json(&["conversations", "list", "--project", "acme"])),
        2
    );
    let middle = home.json(&[
        "conversations",
        "list",
        "--since",
        "2027-03-11",
        "--until",
        "2027-03-11",
    ]);
    assert_eq!(
        titles(&middle),
        ["Remember that the wombat server is in Oslo"]
    );
    let latest = &home.json(&["conversations"])[0];
    for name in ["id", "conversation"] {
        assert!(
            home.text(&["conversations", "show", latest[name].as_str().unwrap()])
                .contains("Risotto")
        );
    }
    assert!(
        home.failure(1, &["conversations", "show", "nothing"])
            .contains("conversations list")
    );
    home.failure(2, &["conversations", "purge", "--yes"]);
}

#[test]
fn a_forgotten_conversation_is_in_no_reply_until_that_is_undone() {
    let (home, files) = talkative();
    let forgotten = home.json(&["conversations", "forget", "--project", "acme"]);
    assert_eq!(
        (&forgotten["messages"], texts(&forgotten["remains"]).len()),
        (&json!(4), 1)
    );
    let renamed = std::fs::read_to_string(&files[0])
        .unwrap()
        .replace("\"c", "\"renamed-c")
        .replace("\"renamed-conversation", "\"conversation");
    assert_eq!(
        home.json(&["ingest", &home.write("renamed.jsonl", renamed)])["added"],
        3
    );
    let operation = home.json(&["log"])[0]["id"].to_string();
    assert_eq!(count(&home.night()), 1);
    assert_eq!(
        titles(&home.json(&["conversations"])),
        ["What shall I cook tonight?"]
    );
    assert!(
        !home
            .text(&["recall", "--history", "quokka build"])
            .contains("quokka")
    );

    let moved = Home::new();
    moved.json(&["ingest", &home.export("all.jsonl")]);
    assert_eq!(count(&moved.json(&["conversations"])), 1);

    home.json(&["undo", &operation]);
    assert_eq!(
        (count(&home.json(&["conversations"])), count(&home.queue())),
        (4, 1)
    );
}

#[test]
fn a_purged_conversation_is_in_no_file_and_an_accepted_memory_is_named() {
    let (home, files) = talkative();
    home.json(&["run", "backup"]);
    let purge = ["conversations", "purge", "--until", "2027-03-11"];
    assert!(home.failure(2, &purge).contains("1 item and 4 messages"));
    let purged = home.json(&[&purge[..], &["--yes"]].concat());
    assert!(
        purged["remains"][0]
            .as_str()
            .unwrap()
            .contains(id(&with(&home.all(), "wombat")))
    );
    home.json(&["ingest", &files[0]]);
    assert_eq!(
        [home.files_holding("quokka"), home.files_holding("Carvalho")].concat(),
        [""; 0]
    );
    assert_eq!(
        titles(&home.json(&["conversations"])),
        ["What shall I cook tonight?"]
    );
}

#[test]
fn forgetting_a_topic_finds_messages_too() {
    let (home, _) = talkative();
    assert!(
        home.failure(1, &["forget", "--about", "quokka"])
            .contains("--yes")
    );
    home.json(&["forget", "--about", "quokka", "--yes"]);
    let is_found = || {
        home.text(&["recall", "--history", "quokka"])
            .contains("quokka")
    };
    assert!(!is_found() && count(&home.all()) == 2);
    home.json(&["undo"]);
    assert!(is_found());
}

#[test]
fn a_copy_of_a_purged_message_stays_out_though_its_time_has_shifted() {
    let home = Home::new();
    let ingest = |conversation: &str, at: &str| {
        let message = json!({"conversation": conversation, "role": "user", "at": at, "text": "Draft an email to the lawyer Wexmoor"});
        home.json(&["ingest", &home.write("one.jsonl", message.to_string())])["added"].clone()
    };
    ingest("first", "2027-03-09T10:00:00.400Z");
    home.json(&["conversations", "purge", "first", "--yes"]);
    assert_eq!(ingest("copy", "2027-03-09T09:00:00Z"), 0);
    assert_eq!(ingest("anew", "2027-03-11T09:00:00Z"), 1);
}
