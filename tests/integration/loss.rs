//! Nothing is lost without a word: not to a missing store, to rotation or to a wrong clock.

use crate::support::{Home, count, id, sorted_texts, with};

#[test]
fn a_missing_store_is_refused_until_it_is_restored() {
    let home = Home::new();
    home.json(&["remember", "I live in Leeds"]);
    home.json(&["run", "backup"]);
    std::fs::remove_file(home.path("home/dormouse.duckdb")).unwrap();
    for command in [&["note", "Called the bank"][..], &["run"], &["daemon"]] {
        assert!(
            home.failure(1, command).contains("backup restore"),
            "{command:?}"
        );
    }
    home.json(&["backup", "restore"]);
    with(&home.all(), "Leeds");
}

#[test]
fn rotation_keeps_the_last_backup_of_a_fuller_store() {
    let home = Home::new();
    let back_up = |text: &str| {
        home.json(&["note", text]);
        home.json(&["run", "backup"]);
    };
    back_up("Called the bank");
    back_up("Bought a boat called Quillon");
    home.json(&[
        "backup",
        "restore",
        home.json(&["backup"])[0].as_str().unwrap(),
    ]);
    [
        "Paid the plumber",
        "Signed the lease",
        "Ran five miles",
        "Fed the cat",
        "Fixed the gate",
    ]
    .into_iter()
    .for_each(back_up);
    // The first of the day, the fuller one, and the latest three.
    assert_eq!(count(&home.json(&["backup"])), 5);
    assert!(
        home.files_holding("Quillon")
            .iter()
            .any(|name| name.starts_with("backup-2-"))
    );
}

#[test]
fn what_a_leap_of_the_clock_put_away_comes_back() {
    let home = Home::new();
    home.write("home/jobs/expire.toml", "keep_conversations_days = 90");
    home.chat(&["What shall I cook tonight?"]);
    for text in [
        "The boat is moored at the north pier",
        "The boat is moored with blue ropes",
        "The team standup is at 9:30",
    ] {
        home.json(&["remember", text]);
    }
    home.json(&[
        "remember",
        "The team standup is at 10:15",
        "--expires",
        "2027-04-01",
    ]);
    home.json(&["review", "accept", "--all"]);
    home.night();
    let active = || sorted_texts(&home.json(&["list"]));
    let before = active();

    home.at("2031-01-01").night();
    assert_ne!(active(), before);
    home.at("2027-03-11");
    assert!(before.iter().all(|text| active().contains(text)));
    home.night();
    assert_eq!(
        (active(), &home.json(&["status"])["messages"]),
        (before, &1.into())
    );
}

#[test]
fn rotation_keeps_a_backup_with_lost_conversations_and_one_that_it_cannot_read() {
    let home = Home::new();
    home.write(
        "home/jobs/backup.toml",
        "copies = 1\ndays = 0\nweeks = 0\nmonths = 0",
    );
    home.json(&["note", "Called the bank"]);
    home.json(&["run", "backup"]);
    let first = home.path("first.duckdb");
    std::fs::copy(home.json(&["backup"])[0].as_str().unwrap(), &first).unwrap();
    home.chat(&["Why does the quokka build fail?"]);
    home.json(&["run", "backup"]);
    home.json(&["backup", "restore", "first.duckdb"]);
    home.write("home/backups/backup-0-of-2027-01-01.duckdb", "damaged");
    home.json(&["note", "Paid the plumber"]);
    let summary = home.text(&["run", "backup"]);
    assert!(
        summary.contains("1 older one with") && summary.contains("1 older one that could not"),
        "{summary}"
    );
}

#[test]
fn a_purge_says_so_if_the_backups_are_out_of_reach() {
    let home = Home::new();
    let item = home.json(&["remember", "I own a red kayak"]);
    std::os::unix::fs::symlink(home.path("unmounted"), home.path("home/backups")).unwrap();
    assert!(
        home.text(&["purge", id(&item), "--yes"])
            .contains("backups could not be cleaned")
    );
}
