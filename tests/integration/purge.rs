//! Erasure, proved by looking for a marker in every byte of every file.

use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::server::Server;
use crate::support::{Home, Running, count, files_with, id, texts, with};

const MARKER: &str = "xq7zkw9vj";

/// Compression can hide live text from a search of the bytes, so the rows are read too.
fn rows_with_marker(home: &Home) -> usize {
    let files = walkdir::WalkDir::new(home.path("home")).into_iter().flatten();
    let stores = files.map(|file| file.into_path()).filter(|path| path.extension().is_some_and(|end| end == "duckdb"));
    let count = |path| {
        let store = duckdb::Connection::open(path).unwrap();
        let mut tables = store.prepare("SELECT table_name FROM duckdb_tables()").unwrap();
        let tables: Vec<String> = tables.query_map([], |row| row.get(0)).unwrap().flatten().collect();
        let sql = |table| format!("SELECT count(*) FROM {table} AS one WHERE contains(lower(one::TEXT), '{MARKER}')");
        tables
            .iter()
            .map(|table| store.query_row(&sql(table), [], |row| row.get::<_, usize>(0)).unwrap())
            .sum::<usize>()
    };
    stores.map(count).sum()
}

fn left(home: &Home, folder: &str) -> Vec<String> {
    files_with(&home.path(folder), MARKER)
}

fn secret_in_a_chat(home: &Home) -> (String, Value) {
    let request = format!("Remember that my locker word is {MARKER}");
    let chat =
        home.chat(&["What shall I cook tonight?", "< Risotto.", &request, &format!("< Noted: {MARKER}."), "Thanks"]);
    home.json(&["run", "backup"]);
    home.night();
    (chat, with(&home.json(&["review", "accept", "--all"]), MARKER))
}

#[test]
fn a_purge_leaves_no_trace_and_nothing_brings_it_back() {
    for has_daemon in [false, true] {
        let home = Home::new();
        let (chat, item) = secret_in_a_chat(&home);
        home.json(&["remember", "I live in Leeds"]);
        home.json(&["edit", id(&item), "--text", &format!("Locker: {MARKER}"), "--title", MARKER, "--tag", MARKER]);
        home.json(&["export", "kept", "--keep"]);
        home.json(&["export", "all.jsonl"]);
        home.json(&["run", "backup"]);
        let elsewhere =
            home.write("elsewhere.duckdb", std::fs::read(home.json(&["backup"])[1].as_str().unwrap()).unwrap());
        home.json(&["backup", "restore"]);
        assert!(rows_with_marker(&home) > 10 && left(&home, "kept") == ["MEMORY.md"]);
        assert!(left(&home, "home").len() >= 4, "{:?}", left(&home, "home"));

        let daemon = has_daemon.then(|| home.daemon());
        home.json(&["recall", "--history", "locker"]);
        assert!(home.failure(2, &["purge", id(&item)]).contains("1 item and 2 messages"));
        assert_eq!(
            home.json(&["purge", id(&item), "--yes"]),
            json!([{"id": item["id"], "status": "purged", "remains": []}])
        );
        assert_eq!([left(&home, "home"), left(&home, "kept")].concat(), [""; 0]);
        assert_eq!(
            (texts(&home.json(&["recall", "where do I live?"])), count(&home.json(&["recall", MARKER]))),
            (vec!["I live in Leeds"], 0)
        );
        assert_eq!(texts(&home.json(&["recall", "--history", "cook tonight"]))[0], "What shall I cook tonight?");
        assert!(home.failure(1, &["show", id(&item)]).contains("no item") && home.text(&["log"]).contains("purge of"));
        drop(daemon);
        assert_eq!(rows_with_marker(&home), 0);

        for restored in [None, Some(&elsewhere)] {
            restored.map(|backup| home.json(&["backup", "restore", backup]));
            home.json(&["ingest", &chat, "all.jsonl", &home.write("MEMORY.md", format!("- locker: {MARKER}"))]);
            assert_eq!(texts(&home.night()), ["I live in Leeds"]);
            assert_eq!((left(&home, "home"), rows_with_marker(&home)), (vec![], 0));
        }
        assert_ne!(home.json(&["remember", &format!("Locker: {MARKER}")])["id"], item["id"]);
    }
}

#[test]
fn a_digest_sheds_a_purged_line_from_its_whole_history() {
    let home = Home::new();
    let notes =
        [format!("Booked the {MARKER} hotel for the Lisbon trip"), "Booked the flights for the Lisbon trip".into()];
    let [secret, _] = notes.each_ref().map(|note| home.json(&["note", note]));
    home.at("2028-03-10").night();
    home.json(&["run", "backup"]);
    let digest = home.json(&["list", "--kind", "digest"])[0].clone();
    assert!(digest["text"].as_str().unwrap().contains(MARKER));
    assert_eq!(home.json(&["purge", id(&secret), "--yes"])[0]["remains"], json!([]));
    assert_eq!(
        (home.show(&digest)["text"].as_str(), left(&home, "home"), rows_with_marker(&home)),
        (Some(&*notes[1]), vec![], 0)
    );
    home.json(&["backup", "restore"]);
    assert_eq!(texts(&home.json(&["restore", id(&digest)])), [&notes[1]]);
}

#[test]
fn a_purge_names_the_shared_copy_and_the_patch_that_remain() {
    let server = Server::start();
    let (ana, bo) = (server.laptop(&server.user("ana", "--role admin")), server.laptop(&server.user("bo", "")));
    let item = ana.json(&["remember", &format!("The alarm word is {MARKER}")]);
    let copy = ana.json(&["share", id(&item)]);
    ana.json(&["identity", "promote", id(&item), "--reason", "a mistake"]);
    let remains = ana.text(&["purge", id(&item), "--yes"]);
    assert!(
        remains.contains(&format!("{} is its shared copy", id(&copy))) && remains.contains("identity revert 1"),
        "{remains}"
    );
    assert!(
        !bo.text(&["log"]).contains("purge")
            && bo.failure(1, &["purge", id(&copy), "--yes"]).contains("its author or an admin")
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
        assert_eq!((texts(&home.json(&["list"])), count(&home.queue())), (vec!["I live in Leeds"], 0));
        assert_eq!(count(&home.json(&["token", "list"])), 0);
    }
}

#[test]
fn old_conversations_go_only_once_a_period_is_set_and_their_memories_stay() {
    let home = Home::new();
    let chat = home.chat(&["Remember that our bookkeeper is Ines Carvalho", &format!("< Sure, {MARKER}.")]);
    home.at("2027-06-01").chat(&["What shall I cook tonight?"]);
    home.night();
    assert_eq!(home.json(&["status"])["messages"], 3);
    home.write("home/jobs/expire.toml", "keep_conversations_days = 30");
    assert!(home.text(&["run", "expire", "--dry-run"]).contains("would erase the messages from before 2027-05-02"));
    assert!(rows_with_marker(&home) > 0);
    home.night();
    assert_eq!((&home.json(&["ingest", &chat])["added"], &home.json(&["status"])["messages"]), (&json!(0), &json!(1)));
    assert_eq!((left(&home, "home"), count(&home.json(&["recall", "--history", "cook"]))), (vec![], 1));
    assert_eq!(count(&home.show(&with(&home.queue(), "Ines"))["sources"]), 1);
}

fn latest_backup(home: &Home) -> String {
    home.json(&["run", "backup"]);
    home.json(&["backup"]).as_array().unwrap().last().unwrap().as_str().unwrap().into()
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
    let message = json!({"role": "user", "text": format!("Remember that my locker word is {MARKER}")});
    let chat = home.write("undated.jsonl", message.to_string());
    home.json(&["ingest", &chat]);
    home.json(&["purge", id(&with(&home.night(), MARKER)), "--yes"]);
    home.at("2027-03-12").json(&["backup", "restore", &before]);
    assert_eq!(home.json(&["ingest", &chat])["added"], 0);
}

#[test]
fn a_purge_names_an_item_that_took_its_words_as_a_repeat() {
    let home = Home::new();
    let shared = home.json(&["remember", "We deploy every Tuesday", "--scope", "workspace"]);
    let own = home.json(&["remember", "We deploy on Tuesdays"]);
    assert_eq!(id(&home.json(&["share", id(&own)])), id(&shared));
    assert!(home.text(&["purge", id(&own), "--yes"]).contains(&format!("dormouse purge {}", id(&shared))));
}

#[test]
fn the_doctor_names_a_copy_that_a_purge_could_not_clean_until_it_is_gone() {
    let home = Home::new();
    home.json(&["remember", "I live in Leeds"]);
    let (item, backup) = (home.json(&["remember", MARKER]), latest_backup(&home));
    std::fs::write(&backup, MARKER).unwrap();
    assert!(home.text(&["purge", id(&item), "--yes"]).contains(&backup));
    let findings = || String::from_utf8(home.attempt(&["doctor"]).stdout).unwrap();
    assert!(findings().contains(&format!("{backup} still holds")));
    home.json(&["backup", "restore", &latest_backup(&home)]);
    assert!(findings().contains(&format!("{backup} still holds")) && !findings().contains("interrupted"));
    std::fs::remove_file(&backup).unwrap();
    assert!(!findings().contains("still holds"));
}

#[test]
fn a_killed_purge_or_restore_is_all_or_nothing() {
    let (home, mut random) = (Home::new(), fastrand::Rng::with_seed(8));
    let mut killed = |arguments: &[&str]| {
        let _running = Running(home.command(arguments).stdout(Stdio::null()).spawn().unwrap());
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
    assert!(home.failure(1, &["backup", "restore"]).contains("config.toml:1"));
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
        let ((home, older), text) = (backed_up(), "Use pnpm for installing packages");
        let [twin, other] = ["alpha", "beta"].map(|project| home.json(&["remember", text, "--project", project]));
        let newer = latest_backup(&home);
        home.json(&["backup", "restore", &older]);
        let again = home.json(&["remember", text, "--project", "alpha"]);
        assert!(again["id"] != twin["id"] && again["id"] != other["id"]);
        let said = home.text(&[verb, &[id(&again)]].concat());
        assert_eq!(said.contains(&format!("{newer} has another item")), verb[0] == "purge", "{said}");
        home.json(&["backup", "restore", &newer]);
        assert_eq!((count(&home.json(&["list"])), &home.show(&other)["status"]), (2, &json!("active")));
    }
}

#[test]
fn a_restore_keeps_the_id_of_a_forgotten_item_and_so_knows_when_it_is_wanted_again() {
    let (home, older) = backed_up();
    home.json(&["remember", "My cat is called Miso"]);
    let (item, newer) = (home.json(&["remember", "I drive a van"]), latest_backup(&home));
    home.json(&["forget", id(&item)]);
    home.json(&["backup", "restore", &older]);
    home.json(&["restore", id(&item)]);
    home.json(&["backup", "restore", &newer]);
    assert_eq!(home.show(&item)["status"], "active");
}

#[test]
fn a_restore_leaves_each_purge_its_own_time() {
    let home = Home::new();
    let [first, other] = ["I drive a van", "My cat is called Miso"].map(|text| home.json(&["remember", text]));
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
