//! Erasure, proved by looking for a marker in every byte of every file.

use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::server::Server;
use crate::support::{Home, Running, count, files_with, id, texts, with};

const MARKER: &str = "xq7zkw9vj";

/// Compression can hide live text from a search of the bytes, so the rows are read too.
fn rows_with_marker(home: &Home) -> usize {
    let files = walkdir::WalkDir::new(home.path("home"))
        .into_iter()
        .flatten();
    let stores = files
        .map(|file| file.into_path())
        .filter(|path| path.extension().is_some_and(|end| end == "duckdb"));
    stores
        .map(|path| crate::support::rows_with(&path, MARKER))
        .sum()
}

fn left(home: &Home, folder: &str) -> Vec<String> {
    files_with(&home.path(folder), MARKER)
}

fn secret_in_a_chat(home: &Home) -> (String, Value) {
    let request = format!("Remember that my locker word is {MARKER}");
    let chat = home.chat(&[
        "What shall I cook tonight?",
        "< Risotto.",
        &request,
        &format!("< Noted: {MARKER}."),
        "Thanks",
    ]);
    home.json(&["run", "backup"]);
    home.night();
    (
        chat,
        with(&home.json(&["review", "accept", "--all"]), MARKER),
    )
}

#[test]
fn a_purge_leaves_no_trace_and_nothing_brings_it_back() {
    for has_daemon in [false, true] {
        let home = Home::new();
        let (chat, item) = secret_in_a_chat(&home);
        home.json(&["remember", "I live in Leeds"]);
        home.json(&[
            "edit",
            id(&item),
            "--text",
            &format!("Locker: {MARKER}"),
            "--title",
            MARKER,
            "--tag",
            MARKER,
        ]);
        home.json(&["export", "kept", "--keep"]);
        home.json(&["export", "all.jsonl"]);
        home.json(&["run", "backup"]);
        let elsewhere = home.write(
            "elsewhere.duckdb",
            std::fs::read(home.json(&["backup"])[1].as_str().unwrap()).unwrap(),
        );
        home.json(&["backup", "restore"]);
        assert!(rows_with_marker(&home) > 10 && left(&home, "kept") == ["MEMORY.md"]);
        assert!(left(&home, "home").len() >= 4, "{:?}", left(&home, "home"));

        let daemon = has_daemon.then(|| home.daemon());
        home.json(&["recall", "--history", "locker"]);
        assert!(
            home.failure(2, &["purge", id(&item)])
                .contains("1 item and 2 messages")
        );
        assert_eq!(
            home.json(&["purge", id(&item), "--yes"]),
            json!([{"id": item["id"], "status": "purged", "remains": []}])
        );
        assert_eq!([left(&home, "home"), left(&home, "kept")].concat(), [""; 0]);
        assert_eq!(
            (
                texts(&home.json(&["recall", "where do I live?"])),
                count(&home.json(&["recall", MARKER]))
            ),
            (vec!["I live in Leeds"], 0)
        );
        assert_eq!(
            texts(&home.json(&["recall", "--history", "cook tonight"]))[0],
            "What shall I cook tonight?"
        );
        assert!(
            home.failure(1, &["show", id(&item)]).contains("no item")
                && home.text(&["log"]).contains("purge of")
        );
        drop(daemon);
        assert_eq!(rows_with_marker(&home), 0);

        for restored in [None, Some(&elsewhere)] {
            restored.map(|backup| home.json(&["backup", "restore", backup]));
            home.json(&[
                "ingest",
                &chat,
                "all.jsonl",
                &home.write("MEMORY.md", format!("- locker: {MARKER}")),
            ]);
            assert_eq!(texts(&home.night()), ["I live in Leeds"]);
            assert_eq!((left(&home, "home"), rows_with_marker(&home)), (vec![], 0));
        }
        assert_ne!(
            home.json(&["remember", &format!("Locker: {MARKER}")])["id"],
            item["id"]
        );
    }
}

#[test]
fn a_digest_sheds_a_purged_line_from_its_whole_history() {
    let home = Home::new();
    let notes = [
        format!("Booked the {MARKER} hotel for the Lisbon trip"),
        "Booked the flights for the Lisbon trip".into(),
    ];
    let [secret, _] = notes.each_ref().map(|note| home.json(&["note", note]));
    home.at("2028-03-10").night();
    home.json(&["run", "backup"]);
    let digest = home.json(&["list", "--kind", "digest"])[0].clone();
    assert!(digest["text"].as_str().unwrap().contains(MARKER));
    assert_eq!(
        home.json(&["purge", id(&secret), "--yes"])[0]["remains"],
        json!([])
    );
    assert_eq!(
        (
            home.show(&digest)["text"].as_str(),
            left(&home, "home"),
            rows_with_marker(&home)
        ),
        (Some(&*notes[1]), vec![], 0)
    );
    home.json(&["backup", "restore"]);
    assert_eq!(texts(&home.json(&["restore", id(&digest)])), [&notes[1]]);
}

#[test]
fn a_purge_names_the_shared_copy_and_the_patch_that_remain() {
    let server = Server::start();
    let ana = server.laptop(&server.user("ana", "--role admin"));
    let bo = server.laptop(&server.user("bo", ""));
    let item = ana.json(&["remember", &format!("The alarm word is {MARKER}")]);
    let copy = ana.json(&["share", id(&item)]);
    ana.json(&["identity", "promote", id(&item), "--reason", "a mistake"]);
    let remains = ana.text(&["purge", id(&item), "--yes"]);
    assert!(
        remains.contains(&format!("{} is its shared copy", id(&copy)))
            && remains.contains("identity revert 1"),
        "{remains}"
    );
    assert!(
        !bo.text(&["log"]).contains("purge")
            && bo
                .failure(1, &["purge", id(&copy), "--yes"])
                .contains("its author or an admin")
    );
    ana.json(&["purge", id(&copy), "--yes"]);
    ana.json(&["identity", "revert", "1"]);
    assert_eq!(left(&server.home, "home"), [""; 0]);
}

#[test]
fn a_restore_keeps_out_what_was_forgotten_and_revoked_even_if_the_store_is_lost() {
    for is_lost in [false, true] {
        let home = Home::new();
        let kept = home.json(&["remember", "I live in Leeds"]);
        let forgotten = home.json(&["remember", "My cat is called Miso"]);
        home.json(&["user", "add", "ana"]);
        let token = home.json(&["token", "create", "ana"]);
        home.chat(&["Remember that our bookkeeper is Ines Carvalho"]);
        home.json(&["run", "backup"]);
        home.night();
        home.json(&["review", "reject", "--all"]);
        home.json(&["forget", id(&forgotten), id(&kept)]);
        home.json(&["restore", id(&kept)]);
        home.json(&["token", "revoke", id(&token)]);
        is_lost.then(|| home.write("home/dormouse.duckdb", "gone"));
        assert_eq!(home.json(&["backup", "restore"])["kept_out"], 2);
        home.night();
        assert_eq!(
            (texts(&home.json(&["list"])), count(&home.queue())),
            (vec!["I live in Leeds"], 0)
        );
        assert_eq!(count(&home.json(&["token", "list"])), 0);
    }
}

#[test]
fn old_conversations_go_only_once_a_period_is_set_and_their_memories_stay() {
    let home = Home::new();
    let chat = home.chat(&[
        "Remember that our bookkeeper is Ines Carvalho",
        &format!("< Sure, {MARKER}."),
    ]);
    home.at("2027-06-01").chat(&["What shall I cook tonight?"]);
    home.night();
    assert_eq!(home.json(&["status"])["messages"], 3);
    home.write("home/jobs/expire.toml", "keep_conversations_days = 30");
    assert!(
        home.text(&["run", "expire", "--dry-run"])
            .contains("would erase the messages from before 2027-05-02")
    );
    assert!(rows_with_marker(&home) > 0);
    home.night();
    assert_eq!(
        (
            &home.json(&["ingest", &chat])["added"],
            &home.json(&["status"])["messages"]
        ),
        (&json!(0), &json!(1))
    );
    assert_eq!(
        (
            left(&home, "home"),
            count(&home.json(&["recall", "--history", "cook"]))
        ),
        (vec![], 1)
    );
    assert_eq!(
        count(&home.show(&with(&home.queue(), "Ines"))["sources"]),
        1
    );
}

fn latest_backup(home: &Home) -> String {
    home.json(&["run", "backup"]);
    home.json(&["backup"])
        .as_array()
        .unwrap()
        .last()
        .unwrap()
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn an_item_from_after_a_restored_backup_stays_forgotten_and_is_purged_from_the_newer_copies() {
    let (home, older) = backed_up();
    home.json(&["remember", "My cat is called Miso"]);
    let item = home.json(&["remember", &format!("Locker {MARKER}")]);
    let newer = latest_backup(&home);
    home.json(&["forget", id(&item)]);
    for backup in [&older, &newer, &older] {
        home.json(&["backup", "restore", backup]);
        assert!(!home.text(&["list"]).contains(MARKER));
    }
    let forgotten = home.json(&["list", "--status", "forgotten"]);
    let ids: Vec<_> = forgotten.as_array().unwrap().iter().map(id).collect();
    home.json(&[&["purge", "--yes"], &ids[..]].concat());
    assert_eq!((left(&home, "home"), rows_with_marker(&home)), (vec![], 0));
    home.json(&["backup", "restore", &newer]);
    assert_eq!(count(&home.json(&["list"])), 2);
}

#[test]
fn a_purge_reaches_messages_that_only_a_backup_still_has() {
    let home = Home::new();
    let (_, item) = secret_in_a_chat(&home);
    home.write("home/jobs/expire.toml", "keep_conversations_days = 30");
    home.at("2027-06-01").night();
    assert_eq!(home.json(&["status"])["messages"], 0);
    home.json(&["purge", id(&item), "--yes"]);
    assert_eq!((left(&home, "home"), rows_with_marker(&home)), (vec![], 0));
}

#[test]
fn a_purged_message_without_a_time_stays_out_of_a_store_from_before_it() {
    let (home, before) = backed_up();
    let message =
        json!({"role": "user", "text": format!("Remember that my locker word is {MARKER}")});
    let chat = home.write("undated.jsonl", message.to_string());
    home.json(&["ingest", &chat]);
    home.json(&["purge", id(&with(&home.night(), MARKER)), "--yes"]);
    home.at("2027-03-12").json(&["backup", "restore", &before]);
    assert_eq!(home.json(&["ingest", &chat])["added"], 0);
}

#[test]
fn a_purge_names_an_item_that_took_its_words_as_a_repeat() {
    let home = Home::new();
    let shared = home.json(&[
        "remember",
        "We deploy every Tuesday",
        "--scope",
        "workspace",
    ]);
    let own = home.json(&["remember", "We deploy on Tuesdays"]);
    assert_eq!(id(&home.json(&["share", id(&own)])), id(&shared));
    assert!(
        home.text(&["purge", id(&own), "--yes"])
            .contains(&format!("dormouse purge {}", id(&shared)))
    );
}

#[test]
fn the_doctor_names_a_copy_that_a_purge_could_not_clean_until_it_is_gone() {
    let home = Home::new();
    home.json(&["remember", "I live in Leeds"]);
    let item = home.json(&["remember", MARKER]);
    let backup = latest_backup(&home);
    std::fs::write(&backup, MARKER).unwrap();
    assert!(home.text(&["purge", id(&item), "--yes"]).contains(&backup));
    let findings = || String::from_utf8(home.attempt(&["doctor"]).stdout).unwrap();
    assert!(findings().contains(&format!("{backup} still holds")));
    home.json(&["backup", "restore", &latest_backup(&home)]);
    assert!(
        findings().contains(&format!("{backup} still holds"))
            && !findings().contains("interrupted")
    );
    std::fs::remove_file(&backup).unwrap();
    assert!(!findings().contains("still holds"));
}

#[test]
fn a_killed_purge_or_restore_is_all_or_nothing() {
    let home = Home::new();
    let mut random = fastrand::Rng::with_seed(8);
    let mut killed = |arguments: &[&str]| {
        let _running = Running(
            home.command(arguments)
                .stdout(Stdio::null())
                .spawn()
                .unwrap(),
        );
        std::thread::sleep(Duration::from_millis(random.u64(30..500)));
    };
    for round in 0..4 {
        let [secret, forgotten] = [format!("Locker {round} {MARKER}"), format!("Cat {round}")]
            .map(|text| home.json(&["remember", &text, "--project", &round.to_string()]));
        latest_backup(&home);
        home.json(&["forget", id(&forgotten)]);
        killed(&["backup", "restore"]);
        assert_eq!(home.show(&forgotten)["status"], "forgotten");
        killed(&["purge", id(&secret), "--yes"]);
        if home.text(&["list"]).contains(MARKER) {
            home.json(&["purge", id(&secret), "--yes"]);
        }
        assert_eq!(left(&home, "home"), [""; 0]);
    }
    home.write("home/config.toml", "reveiw = 1");
    let store = std::fs::read(home.path("home/dormouse.duckdb")).unwrap();
    assert!(
        home.failure(1, &["backup", "restore"])
            .contains("config.toml:1")
    );
    assert!(store == std::fs::read(home.path("home/dormouse.duckdb")).unwrap());
}

/// A home with one memory, and its backup.
fn backed_up() -> (Home, String) {
    let home = Home::new();
    home.json(&["remember", "I live in Leeds"]);
    let backup = latest_backup(&home);
    (home, backup)
}

#[test]
fn what_is_said_again_after_a_restore_takes_its_twin_along_and_no_other_projects_item() {
    for verb in [&["forget"][..], &["purge", "--yes"]] {
        let (home, older) = backed_up();
        let text = "Use pnpm for installing packages";
        let [twin, other] =
            ["alpha", "beta"].map(|project| home.json(&["remember", text, "--project", project]));
        let newer = latest_backup(&home);
        home.json(&["backup", "restore", &older]);
        let again = home.json(&["remember", text, "--project", "alpha"]);
        assert!(again["id"] != twin["id"] && again["id"] != other["id"]);
        home.text(&[verb, &[id(&again)]].concat());
        home.json(&["backup", "restore", &newer]);
        assert_eq!(
            (count(&home.json(&["list"])), &home.show(&other)["status"]),
            (2, &json!("active"))
        );
    }
}

#[test]
fn a_restore_keeps_the_id_of_a_forgotten_item_and_so_knows_when_it_is_wanted_again() {
    let (home, older) = backed_up();
    home.json(&["remember", "My cat is called Miso"]);
    let item = home.json(&["remember", "I drive a van"]);
    let newer = latest_backup(&home);
    home.json(&["forget", id(&item)]);
    home.json(&["backup", "restore", &older]);
    home.json(&["restore", id(&item)]);
    home.json(&["backup", "restore", &newer]);
    assert_eq!(home.show(&item)["status"], "active");
}

#[test]
fn a_restore_leaves_each_purge_its_own_time() {
    let home = Home::new();
    let [first, other] =
        ["I drive a van", "My cat is called Miso"].map(|text| home.json(&["remember", text]));
    home.json(&["purge", id(&first), "--yes"]);
    let backup = latest_backup(&home);
    home.at("2027-03-11").json(&["remember", "I drive a van"]);
    home.at("2027-03-12").json(&["purge", id(&other), "--yes"]);
    home.json(&["export", "all.jsonl"]);
    home.json(&["backup", "restore", &backup]);
    assert_eq!(home.json(&["ingest", "all.jsonl"])["restored"], 1);
    assert_eq!(texts(&home.json(&["list"])), ["I drive a van"]);
}

#[test]
fn a_backup_is_made_again_only_after_a_change_or_if_it_is_gone() {
    let (home, first) = backed_up();
    assert_eq!(latest_backup(&home), first);
    home.json(&["remember", "I drive a van"]);
    let second = latest_backup(&home);
    std::fs::remove_file(&second).unwrap();
    assert!(second != first && latest_backup(&home) == second);
}

#[test]
fn a_purge_reaches_every_echo_in_the_exchange_and_spares_the_rest() {
    let home = Home::new();
    home.chat(&[
        "Remember that my diagnosis is Brennick syndrome.",
        "< Let me save that.",
        "< Saved: you have Brennick syndrome.",
        "Thanks. What shall I cook?",
        "< Risotto, which is gentle with Brennick's.",
        "< A good diagnosis of a dull risotto is too little stock.",
    ]);
    home.json(&["purge", id(&with(&home.night(), "Brennick")), "--yes"]);
    assert_eq!(home.files_holding("Brennick"), [""; 0]);
    assert_eq!(home.json(&["status"])["messages"], 3);
}

#[test]
fn purged_words_stay_out_of_a_late_or_renamed_transcript_however_short() {
    let home = Home::new();
    for text in ["I have gout", "I'm 41"] {
        home.at("2027-03-12")
            .json(&["purge", id(&home.json(&["remember", text])), "--yes"]);
    }
    home.at("2027-03-11").chat(&[
        "By the way, i have GOUT.",
        "< Sorry about the gout.",
        "Remember that I'm 41",
        "I'm 41 pages in",
        "< Rest that foot: you said that you have gout.",
    ]);
    let undated = json!({"role": "user", "text": "As I said, I have gout"}).to_string();
    home.at("2027-03-13")
        .json(&["ingest", &home.write("renamed.jsonl", undated)]);
    assert_eq!(home.files_holding("gout"), [""; 0]);
    assert_eq!(home.json(&["status"])["messages"], 1);

    home.chat(&["Remember that I have gout"]);
    assert_eq!(with(&home.night(), "gout")["status"], "pending");
}

#[test]
fn a_backup_kept_elsewhere_loses_the_same_words_under_another_id() {
    let (home, older) = backed_up();
    let text = format!("My locker word is {MARKER}");
    home.json(&["remember", &text]);
    let elsewhere = home.path("elsewhere.duckdb");
    std::fs::rename(latest_backup(&home), &elsewhere).unwrap();
    home.json(&["backup", "restore", &older]);
    home.at("2027-03-12")
        .json(&["purge", id(&home.json(&["remember", &text])), "--yes"]);
    home.json(&["backup", "restore", elsewhere.to_str().unwrap()]);
    assert_eq!(home.files_holding(MARKER), [""; 0]);
}

#[test]
fn a_purge_blocks_no_undo_and_an_older_digest_brings_nothing_back() {
    let home = Home::new();
    let notes = [
        format!("Booked the {MARKER} hotel for the Lisbon trip"),
        "Booked the flights for the Lisbon trip".into(),
    ];
    let [secret, _] = notes.each_ref().map(|note| home.json(&["note", note]));
    let before = latest_backup(&home);
    let run = home.at("2028-03-10").json(&["run", "compress"])[0]["operation"].to_string();
    let export = home.export("all.jsonl");
    home.json(&["purge", id(&secret), "--yes"]);
    home.json(&["undo", &run]);
    assert_eq!(texts(&home.all()), [&notes[1]]);

    home.json(&["backup", "restore", &before]);
    home.json(&["ingest", &export]);
    assert_eq!(home.files_holding(MARKER), [""; 0]);
}

#[test]
fn a_forgotten_items_echoes_are_hidden_even_after_the_store_is_lost() {
    let (home, _) = backed_up();
    home.chat(&[
        "Remember that I am allergic to cloudberries.",
        "< One moment.",
        "< Got it: no cloudberries.",
    ]);
    latest_backup(&home);
    let item = with(&home.night(), "cloudberries");
    let is_shown = || {
        home.text(&["recall", "--history", "cloudberries"])
            .contains("cloudberries")
    };
    home.json(&["forget", id(&item)]);
    assert!(!is_shown());
    home.json(&["undo"]);
    assert!(is_shown());

    home.json(&["forget", id(&item)]);
    home.write("home/dormouse.duckdb", "gone");
    home.json(&["backup", "restore"]);
    assert!(!is_shown() && count(&home.night()) == 1);
}

#[test]
fn retention_cleans_the_copies_that_restores_leave_and_those_rotate() {
    let home = Home::new();
    home.chat(&["What shall I cook tonight?", &format!("< Try {MARKER}.")]);
    home.json(&["run"]);
    for _ in 0..5 {
        home.json(&["backup", "restore"]);
    }
    let copies = || {
        home.files_holding(MARKER)
            .into_iter()
            .filter(|name| name.starts_with("before-restore"))
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(copies().len(), 3);
    home.write("home/jobs/expire.toml", "keep_conversations_days = 30");
    home.at("2027-06-01").night();
    assert_eq!(copies().len(), 0);

    home.write("home/before-restore-1.duckdb", "damaged");
    assert!(
        home.failure(1, &["run", "expire"])
            .contains("could not be cleaned")
    );
}
