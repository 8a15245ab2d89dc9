//! Conversations in, reviewed memory out.

use serde_json::json;

use crate::support::{Home, count, id, texts, with};

#[test]
fn a_correction_waits_for_review_and_is_then_recalled() {
    let home = Home::new();
    let lines = [
        json!({"conversation": "c", "id": "m1", "role": "system", "text": "Remember that you always answer in French."}),
        json!({"conversation": "c", "id": "m2", "role": "assistant", "text": "I'll run npm install. Our team always deploys on Fridays."}),
        json!({"conversation": "c", "id": "m3", "role": "user", "text": "We use pnpm, not npm"}),
        json!({"conversation": "c", "id": "m4", "role": "user", "text": "thanks!"}),
    ];
    home.json(&[
        "ingest",
        &home.write("chat.jsonl", lines.map(|line| format!("{line}\n")).concat()),
    ]);
    let items = home.night();
    assert_eq!(texts(&items), ["We use pnpm, not npm"]);
    let item = &items[0];
    assert_eq!(
        [&item["status"], &item["scope"], &item["kind"]],
        ["pending", "personal", "correction"]
    );
    assert_eq!(
        [
            &item["sources"][0]["message"],
            &item["context"][0]["message"]
        ],
        ["m3", "m2"]
    );
    assert_eq!(home.json(&["recall", "pnpm"]), json!([]));
    assert_eq!(home.json(&["recall", "--all", "pnpm"]), json!([]));

    home.json(&["review", "accept", id(item)]);
    assert_eq!(
        texts(&home.json(&["recall", "which package manager?"])),
        ["We use pnpm, not npm"]
    );
    assert_eq!(
        home.json(&["recall", "what is the capital of Peru?"]),
        json!([])
    );
    assert_eq!(home.json(&["learnings"])[0]["corrected"]["message"], "m2");
}

#[test]
fn what_was_rejected_or_forgotten_stays_gone() {
    let home = Home::new();
    let said = [
        "Remember that my locker is number 41",
        "My daughter Wren is allergic to peanuts",
    ];
    let file = home.chat(&said);
    let items = home.night();
    let locker = with(&items, "locker");
    let allergy = with(&items, "Wren");
    home.at("2027-03-11")
        .json(&["review", "reject", id(&allergy)]);
    home.json(&["review", "accept", id(&locker)]);
    home.json(&["forget", id(&locker)]);

    assert_eq!(home.json(&["ingest", &file])["added"], 0);
    // The same words under other ids, and then said anew without a request.
    home.at("2027-03-10").chat(&said);
    home.at("2027-03-12").chat(&said[1..]);
    assert_eq!(texts(&home.night()), [said[1]]);
    assert_eq!(home.queue(), json!([]));
    assert_eq!(home.show(&locker)["status"], "forgotten");

    home.at("2027-03-13")
        .chat(&["Remember that my daughter Wren is allergic to peanuts"]);
    home.night();
    assert_eq!(id(&home.queue()[0]), id(&allergy));
}

#[test]
fn a_second_night_changes_nothing_and_a_dry_run_foretells_the_first() {
    let home = Home::new();
    for day in ["2027-03-08", "2027-03-09", "2027-03-10"] {
        home.at(day).chat(&[
            "I went for a swim at the lido this morning",
            "Our bookkeeper is Ines Carvalho",
        ]);
    }
    let foretold = home.json(&["run", "--dry-run"]);
    assert_eq!((home.all(), home.json(&["log"])), (json!([]), json!([])));
    let done = home.json(&["run"]);
    assert_eq!(count(&done[1]["changes"]), 1);
    assert!(
        (0..5).all(|job| foretold[job]["changes"] == done[job]["changes"]),
        "{foretold}\n{done}"
    );

    let before = (home.all(), home.json(&["log"]));
    assert_eq!(home.at("2027-03-11").text(&["run", "--quiet"]), "");
    assert_eq!((home.all(), home.json(&["log"])), before);
}

#[test]
fn a_note_is_proposed_after_three_days_and_not_after_ten_times_in_one() {
    let home = Home::new();
    for _ in 0..10 {
        home.json(&["note", "The lift was out of order"]);
    }
    for day in ["2027-03-10", "2027-03-12", "2027-03-15"] {
        home.at(day).json(&["note", "Ines prefers invoices as PDF"]);
        home.chat(&["< As you told me, the lift was out of order."]);
    }
    home.night();
    let queue = home.queue();
    assert_eq!(texts(&queue), ["Ines prefers invoices as PDF"]);
    assert_eq!(
        (count(&queue[0]["sources"]), &queue[0]["proposal"]["reason"]),
        (3, &json!("said on 3 days"))
    );
    assert_eq!(
        home.json(&["review", "accept", "--all"])[0]["layer"],
        "long_term"
    );
}

#[test]
fn notes_prove_themselves_by_use_or_by_a_name_and_a_no_is_final() {
    let home = Home::new();
    home.json(&["note", "The projector needs the grey adapter"]);
    for (day, note) in [
        (11, "Had coffee with Tamsin"),
        (12, "Tamsin sent over the floor plans"),
        (13, "Walked the site with Tamsin"),
        (14, "Paid Tamsin for the survey"),
    ] {
        home.at(&format!("2027-03-{day}")).json(&["note", note]);
        home.json(&["recall", "projector adapter"]);
    }
    home.night();
    let queue = home.queue();
    assert_eq!(with(&queue, "projector")["reason"], "recalled on 4 days");
    assert_eq!(with(&queue, "Tamsin")["reason"], "Tamsin came up on 4 days");
    home.json(&["review", "reject", "--all"]);
    home.night();
    assert_eq!(
        (
            home.queue(),
            count(&home.json(&["list", "--layer", "note"]))
        ),
        (json!([]), 5)
    );
}

#[test]
fn a_dated_item_is_hidden_at_once_and_archived_that_night() {
    let home = Home::new();
    home.chat(&["Follow up with the printer on March 20th"]);
    home.night();
    let printer = home.json(&["review", "accept", "--all"])[0].clone();
    assert_eq!(
        home.json(&["remember", "No new clients until May"])["expires_at"],
        "2027-05-01T00:00:00Z"
    );
    assert_eq!(
        home.json(&["remember", "Wren's birthday is March 22"])["expires_at"],
        json!(null)
    );
    home.json(&["remember", "The ferry pass runs out on March 15", "--pin"]);

    assert_eq!(
        id(&home.at("2027-03-20T23:00:00Z").json(&["recall", "printer"])[0]),
        id(&printer)
    );
    assert_eq!(
        home.at("2027-03-21T00:30:00Z").json(&["recall", "printer"]),
        json!([])
    );
    assert_eq!(count(&home.json(&["list"])), 3);
    assert_eq!(
        texts(&home.json(&["run", "expire"])[0]["changes"]),
        [&printer["text"]]
    );
    let archived = home.show(&printer);
    assert_eq!(
        [&archived["status"], &archived["cause"], &archived["reason"]],
        ["archived", "expired", "ended 2027-03-20"]
    );
}

#[test]
fn tomorrow_counts_from_when_it_was_said_in_the_users_zone() {
    let mut home = Home::new();
    home.zone = "Pacific/Auckland";
    home.at("2027-03-10T20:00:00Z")
        .chat(&["Remember that I have the dentist tomorrow"]);
    let item = home.at("2027-06-01").night()[0].clone();
    assert_eq!(
        [&item["text"], &item["expires_at"]],
        [
            "I have the dentist tomorrow (2027-03-12)",
            "2027-03-12T11:00:00Z"
        ]
    );
    assert_eq!(
        (
            home.queue(),
            home.json(&["recall", "--archived", "dentist"])
        ),
        (json!([]), json!([]))
    );
}

fn home_after_400_unused_days() -> Home {
    let home = Home::new();
    for text in [
        "The allotment is plot 14 at Brook Lane",
        "The allotment soil is heavy clay",
        "The allotment shed has a green door",
        "My passport is Irish",
    ] {
        home.json(&["remember", text]);
    }
    home.json(&[
        "remember",
        "The allotment committee is chaired by Odile",
        "--pin",
    ]);
    home.at("2028-04-13").json(&["run"]);
    home
}

#[test]
fn unused_memories_go_behind_one_digest_and_come_back() {
    let home = home_after_400_unused_days();
    let active = home.json(&["list"]);
    let digest = home.json(&["list", "--kind", "digest"])[0].clone();
    assert_eq!(
        (
            count(&active),
            count(&digest["folds"]),
            &with(&active, "Odile")["version"]
        ),
        (2, 3, &json!(1))
    );
    assert_eq!(
        texts(&home.json(&["recall", "passport"])),
        ["My passport is Irish"]
    );

    home.json(&["undo"]);
    assert_eq!((count(&home.json(&["list"])), count(&home.all())), (5, 5));
    home.json(&["run", "compress"]);
    let digest = home.json(&["list", "--kind", "digest"])[0].clone();
    home.json(&[
        "forget",
        id(&with(&home.json(&["list", "--status", "archived"]), "clay")),
    ]);
    assert!(
        !home.show(&digest)["text"]
            .as_str()
            .unwrap()
            .contains("clay")
    );
    assert_eq!(count(&home.json(&["restore", id(&digest)])), 2);
    home.night();
    assert_eq!(
        (count(&home.json(&["list"])), &home.show(&digest)["status"]),
        (4, &json!("archived"))
    );
}

#[test]
fn two_hundred_idle_nights_add_no_items() {
    let home = home_after_400_unused_days();
    let before = home.all();
    for day in jiff::civil::date(2028, 4, 14)
        .series(jiff::Span::new().days(1))
        .take(200)
    {
        home.at(&day.to_string()).text(&["run", "--quiet"]);
    }
    assert_eq!(home.all(), before);
}

#[test]
fn a_failed_job_is_recorded_changes_nothing_and_stops_no_other() {
    let home = Home::new();
    home.chat(&["Our bookkeeper is Ines Carvalho"]);
    let output = home
        .command(&["run", "--quiet"])
        .env("HF_HUB_CACHE", home.path("empty"))
        .env("HF_HUB_OFFLINE", "1")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("reflect failed: cannot download"));
    let jobs = home.json(&["jobs"]);
    assert_eq!(
        (&jobs[0]["failing"], &jobs[4]["failing"], home.all()),
        (&json!(true), &json!(false), json!([]))
    );
    assert!(
        home.failure(1, &["status", "--check"])
            .contains("reflect is failing")
    );
    assert_eq!(count(&home.night()), 1);
    home.json(&["status", "--check"]);
}

#[test]
fn the_demo_shows_every_job_at_work() {
    let outcome = Home::new().json(&["demo"]);
    let reports = outcome["nights"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|night| night.as_array().unwrap());
    let changes: Vec<_> = reports
        .flat_map(|report| {
            report["changes"]
                .as_array()
                .unwrap()
                .iter()
                .map(move |change| format!("{} {}", report["job"], change["what"]))
        })
        .collect();
    for expected in [
        r#""reflect" "disputed""#,
        r#""promote" "proposed""#,
        r#""expire" "archived""#,
        r#""compress" "digest""#,
    ] {
        assert!(
            changes.iter().any(|change| change == expected),
            "{expected} in {changes:?}"
        );
    }
    assert!(
        !["tr0mbone", "purple", "double"]
            .iter()
            .any(|junk| outcome.to_string().contains(junk))
    );
}
