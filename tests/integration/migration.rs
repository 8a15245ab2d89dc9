//! Homes that the first release wrote. Each archive also holds what that release answered, and is
//! never written again.

use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::support::{Home, Running, count, id, sorted_texts, texts, with};

const PURGED: &str = "xq7zkw9vj";

fn unpacked(name: &str, day: &str) -> Home {
    let home = Home::new();
    let archive = std::fs::File::open(format!(
        "{}/tests/fixtures/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap();
    zip::ZipArchive::new(archive)
        .unwrap()
        .extract(home.path(""))
        .unwrap();
    home.at(day);
    home
}

/// It has backups, exports, a purge and a restore behind it. Beside it lie a laptop that took in an
/// export, and a home that took in an infinite confidence.
fn well_used() -> Home {
    unpacked("format-1-with-copies.zip", "2027-03-04")
}

/// Whether `now` has all that `then` had. Later versions may add fields.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then
            .iter()
            .all(|(name, then)| now.get(name).is_some_and(|now| holds(now, then))),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

#[track_caller]
fn assert_answers_as_before(home: &Home) {
    let answers: Vec<(Vec<String>, Value)> =
        serde_json::from_str(&home.read("answers.json")).unwrap();
    for (command, mut then) in answers {
        let mut now = home.json(&command.iter().map(String::as_str).collect::<Vec<_>>());
        if command == ["export"] {
            // Its first line names the format, and tombstones are new.
            for records in [&mut now, &mut then] {
                records.as_array_mut().unwrap().retain(|record| {
                    record["dormouse"] == "item" || record["dormouse"] == "message"
                });
            }
        }
        assert!(
            holds(&now, &then),
            "{command:?} gives {now}\nand gave {then}"
        );
    }
}

fn recalls_anas_tea(home: &Home) -> bool {
    let as_ana = home
        .command(&["recall", "tea"])
        .env("DORMOUSE_TOKEN", home.read("token"))
        .output()
        .unwrap();
    String::from_utf8(as_ana.stdout)
        .unwrap()
        .contains("green tea")
}

#[test]
fn a_store_of_format_1_opens_whole() {
    let home = unpacked("format-1.zip", "2027-09-02");
    assert_answers_as_before(&home);
    assert_eq!(home.json(&["ingest", "chat.jsonl"])["added"], 0);
    assert_eq!(
        home.json(&["run"])[0]["summary"],
        "read 1 message, 1 proposed"
    );
    assert!(recalls_anas_tea(&home));
    home.json(&["undo"]);
}

#[test]
fn its_log_tokens_exports_and_tombstones_go_on_working() {
    let home = well_used();
    assert_answers_as_before(&home);
    assert!(recalls_anas_tea(&home));
    let before = home.all();
    home.json(&["ingest", "early.jsonl", "late.jsonl", "chat.jsonl"]);
    assert_eq!(home.all(), before);
    assert_eq!(
        (count(&home.queue()), home.files_holding(PURGED)),
        (0, vec![])
    );
    home.json(&["undo"]);
    with(&home.all(), "Heron5");
}

#[test]
fn its_backups_restore_and_a_purge_reaches_them() {
    let home = well_used();
    home.json(&[
        "purge",
        id(&with(
            &home.json(&["list", "--status", "archived"]),
            "Quillon",
        )),
        "--yes",
    ]);
    assert_eq!(home.files_holding("Quillon"), [""; 0]);

    home.json(&["backup", "restore", "elsewhere.duckdb"]);
    let active = sorted_texts(&home.json(&["list"])).join("\n");
    assert!(
        active.contains("Heron5") && !active.contains("kayak"),
        "{active}"
    );
    assert_eq!(
        [home.files_holding("Quillon"), home.files_holding(PURGED)].concat(),
        [""; 0]
    );
}

#[test]
fn two_homes_that_shared_an_export_merge_once_both_are_migrated() {
    let home = well_used();
    home.json(&["--home", "laptop", "ingest", &home.export("now.jsonl")]);
    home.json(&["--home", "laptop", "export", "laptop.jsonl"]);
    home.json(&["ingest", "laptop.jsonl"]);
    let active = sorted_texts(&home.json(&["list"]));
    assert_eq!(
        active,
        sorted_texts(&home.json(&["--home", "laptop", "list"]))
    );
    assert_eq!(active.len(), 4, "{active:?}");
    assert_eq!(
        crate::support::files_with(&home.path("laptop"), PURGED),
        [""; 0]
    );
}

#[test]
fn its_project_names_attach_to_their_repositories() {
    let home = well_used();
    let knows = |folder| {
        home.hook(folder, Some("how do I run the tests?"))
            .contains("pytest")
    };
    home.repository("work/ledger", Some("https://example.org/acme/books.git"));
    home.repository(
        "other/ledger",
        Some("https://example.org/globex/ledger.git"),
    );
    assert!(knows("work/ledger") && !knows("other/ledger"));
    std::fs::rename(home.path("work/ledger"), home.path("work/books")).unwrap();
    assert!(knows("work/books"));
}

#[test]
fn a_store_that_an_infinite_confidence_made_unreadable_is_mended() {
    let listed = well_used().json(&["--home", "poisoned", "list"]);
    assert_eq!(with(&listed, "Egret6")["confidence"], 1.0);
}

#[test]
fn a_kill_during_the_migration_loses_nothing() {
    let mut random = fastrand::Rng::with_seed(12);
    let rounds = std::env::var("MIGRATION_KILLS").map_or(2, |rounds| rounds.parse().unwrap());
    for _ in 0..rounds {
        let home = well_used();
        for _ in 0..4 {
            let _running = Running(
                home.command(&["status"])
                    .stdout(Stdio::null())
                    .spawn()
                    .unwrap(),
            );
            std::thread::sleep(Duration::from_millis(random.u64(20..300)));
        }
        assert_answers_as_before(&home);
        assert!(texts(&home.json(&["recall", "wifi"]))[0].contains("Egret6"));
        assert!(home.path("home/dormouse.format-1.duckdb").exists());
    }
}

/// The laptop's ids are one higher than the first home's, and one night made several of its items
/// in the same instant.
#[test]
fn an_old_export_with_shifted_ids_is_not_taken_for_its_neighbours() {
    let home = well_used();
    let records: Vec<Value> = home
        .read("early.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let item = |words| {
        records
            .iter()
            .find(|record| {
                record["item"]["text"]
                    .as_str()
                    .is_some_and(|text| text.contains(words))
            })
            .unwrap()
    };
    let before = home.all();
    let mut shifted = item("pytest").clone();
    shifted["item"]["id"] = item("bookkeeper")["item"]["id"].clone();
    home.json(&[
        "ingest",
        &home.write("shifted.jsonl", format!("{}\n{shifted}", records[0])),
    ]);
    assert_eq!(home.all(), before);

    shifted["item"]["text"] = "We lint with ruff here".into();
    shifted["item"]["sources"][0]["at"] = "2027-03-01T08:30:00Z".into();
    let file = home.write("shifted.jsonl", format!("{}\n{shifted}", records[0]));
    for restored in [1, 0] {
        assert_eq!(home.json(&["ingest", &file])["restored"], restored);
    }
    assert_eq!(with(&home.all(), "ruff")["status"], "active");
    assert_eq!(with(&home.all(), "bookkeeper"), with(&before, "bookkeeper"));
}
