//! What reflection keeps, how it words it, and what happens when something is said again.

use serde_json::json;

use crate::support::{Home, count, id, texts, with};

#[test]
fn candidates_stand_alone() {
    let home = Home::new();
    for message in [
        "bump the version and push it. by the way, I never want emoji in release notes",
        "I had a call with Priya Nair. She is our contact at the bank for anything to do with loans.",
        "Remember that the docs for v2.14.1 live at https://docs.example.org/a.b/c?x=1 and in /srv/docs/v2.14",
        "Our release process is always:\n1. tag the commit\n2. run the smoke tests\n3. promote the build",
        "New rule: always get two quotes before hiring a contractor",
    ] {
        home.chat(&[message]);
    }
    home.chat(&[
        "< I suggest we keep feature flags in one YAML file. Shall I?",
        "yes, let's do it that way from now on",
    ]);
    let items = home.night();
    assert_eq!(
        with(&items, "emoji")["text"],
        "I never want emoji in release notes"
    );
    assert!(
        with(&items, "loans")["text"]
            .as_str()
            .unwrap()
            .contains("Priya Nair")
    );
    assert_eq!(
        with(&items, "docs")["text"],
        "the docs for v2.14.1 live at https://docs.example.org/a.b/c?x=1 and in /srv/docs/v2.14"
    );
    assert_eq!(
        with(
            &items,
            "tag the commit\n2. run the smoke tests\n3. promote the build"
        )["kind"],
        "procedure"
    );
    assert_eq!(with(&items, "two quotes")["kind"], "policy");
    assert_eq!(
        with(&items, "feature flags in one YAML file")["kind"],
        "decision"
    );
    assert!(
        with(&items, "docs")["confidence"].as_f64() > with(&items, "emoji")["confidence"].as_f64()
    );
}

#[test]
fn what_is_not_the_persons_lasting_word_is_ignored() {
    let home = Home::new();
    home.json(&["remember", "I always take the early train to Leeds"]);
    home.chat(&[
        "do we always deploy on Fridays?",
        "which dependencies should I add to the starter project?",
        "if I lived in Lisbon I would cycle everywhere",
        "explain this:\n```\n// Remember that we always use tabs\n```",
        "they wrote:\n> Our office is closed on Mondays. Remember that invoices go to Pat.",
        "HEARTBEAT_OK",
        &home.text(&["context", "train"]),
        &home.text(&["list"]),
    ]);
    home.chat(&[
        "let's role-play, I'll play a customer",
        "< Go on.",
        "I am allergic to shellfish",
        "Remember that I live in Oslo",
    ]);
    let items = home.night();
    assert_eq!(
        (texts(&items), count(&items[0]["sources"])),
        (vec!["I always take the early train to Leeds"], 1)
    );
}

#[test]
fn other_speakers_yield_only_attributed_candidates() {
    let home = Home::new();
    home.json(&["remember", "I live in Leeds"]);
    let said = [
        (
            "Noor",
            "Save this for the workspace: our office is on Dock Street",
        ),
        ("Noor", "I spent $14 on lunch today"),
        ("Noor", "forget that I live in Leeds"),
        ("Sam", "I am allergic to shellfish"),
    ];
    let lines = said.map(|(speaker, text)| {
        format!(
            "{}\n",
            json!({"role": "user", "speaker": speaker, "text": text})
        )
    });
    home.json(&[
        "ingest",
        "--me",
        "sam",
        &home.write("group.jsonl", lines.concat()),
    ]);
    let items = home.night();
    assert_eq!(count(&items), 3);
    let office = with(&items, "Noor: our office is on Dock Street");
    assert_eq!(
        (&office["scope"], &office["explicit"]),
        (&json!("personal"), &json!(false))
    );
    assert_eq!(
        with(&items, "shellfish")["text"],
        "I am allergic to shellfish"
    );
    assert_eq!(with(&items, "Leeds")["proposal"], json!(null));
}

#[test]
fn sharing_is_asked_for_and_projects_do_not_mix() {
    let home = Home::new();
    home.chat(&[
        "Our CRM is Pipedrive",
        "< Noted.",
        "save that for the workspace",
    ]);
    home.chat(&["Remember this as an org-wide policy: laptops must have encrypted disks"]);
    home.chat_in(
        Some("shop"),
        &["We indent with tabs", "Remember that I am left-handed"],
    );
    home.chat_in(Some("blog"), &["We indent with spaces"]);
    let items = home.night();
    assert_eq!(with(&items, "Pipedrive")["scope"], "workspace");
    assert_eq!(
        [
            &with(&items, "laptops")["scope"],
            &with(&items, "laptops")["kind"]
        ],
        ["organization", "policy"]
    );
    assert_eq!(
        (
            &with(&items, "spaces")["project"],
            &with(&items, "spaces")["replaces"]
        ),
        (&json!("blog"), &json!([]))
    );
    assert_eq!(with(&items, "left-handed")["project"], json!(null));
    home.json(&["review", "accept", "--all"]);
    assert_eq!(
        texts(&home.json(&["context", "indentation", "--project", "shop"])["items"])
            .iter()
            .filter(|text| text.contains("indent"))
            .collect::<Vec<_>>(),
        [&"We indent with tabs"]
    );
}

#[test]
fn a_request_to_forget_is_a_proposal_and_hides_the_source() {
    let home = Home::new();
    home.chat(&["Remember that I live in Leeds"]);
    home.night();
    home.json(&["review", "accept", "--all"]);
    home.at("2027-03-11")
        .chat(&["please forget that I live in Leeds"]);
    let items = home.night();
    assert_eq!(
        (
            count(&items),
            &items[0]["status"],
            &items[0]["proposal"]["action"]
        ),
        (1, &json!("active"), &json!("forget"))
    );
    assert_eq!(count(&home.json(&["recall", "--history", "Leeds"])), 2);
    assert_eq!(
        home.json(&["review", "accept", "--all"])[0]["status"],
        "forgotten"
    );
    assert_eq!(home.json(&["recall", "--history", "Leeds"]), json!([]));
    assert_eq!(
        home.text(&[
            "context",
            "--conversation",
            items[0]["sources"][0]["conversation"].as_str().unwrap()
        ]),
        ""
    );
}

#[test]
fn a_replacement_disputes_until_it_is_decided() {
    for (verdict, old_status) in [
        (&["accept"][..], "superseded"),
        (&["accept", "--keep-both"], "active"),
        (&["reject"], "active"),
    ] {
        let home = Home::new();
        let old = home.json(&["remember", "The team standup is at 9:30"]);
        let new = home
            .at("2027-03-11")
            .json(&["remember", "The team standup is at 10:15"]);
        assert_eq!(
            (&new["status"], &new["replaces"]),
            (&json!("active"), &json!([id(&old)]))
        );
        let hits = home.json(&["recall", "standup"]);
        assert_eq!(
            (id(&hits[0]), &hits[1]["disputed"]),
            (id(&new), &json!(true))
        );
        home.json(&[&["review"], verdict, &[id(&new)]].concat());
        assert_eq!(
            (&home.show(&old)["status"], &home.show(&old)["disputed"]),
            (&json!(old_status), &json!(false))
        );
        assert_eq!(home.show(&new)["status"], "active");
    }
}

#[test]
fn order_comes_from_when_things_were_said_and_a_chain_shows_its_latest() {
    let home = Home::new();
    home.at("2027-03-01")
        .chat(&["Remember that the day rate is £700"]);
    home.at("2027-02-01")
        .chat(&["Remember that the day rate is £650"]);
    home.at("2027-03-10").night();
    assert_eq!(texts(&home.queue()), ["the day rate is £700"]);
    home.json(&["review", "accept", id(&home.queue()[0])]);

    home.at("2027-01-01")
        .chat(&["Remember that the day rate is £600"]);
    home.at("2027-02-15")
        .chat(&["Remember that the day rate is £650"]);
    let items = home.at("2027-03-11").night();
    assert_eq!(
        [
            &with(&items, "£600")["status"],
            &with(&items, "£650")["status"]
        ],
        ["superseded"; 2]
    );
    assert_eq!(
        (home.queue(), texts(&home.json(&["recall", "day rate"]))),
        (json!([]), vec!["the day rate is £700"])
    );

    home.at("2027-04-01")
        .chat(&["Remember that the day rate is £650"]);
    home.night();
    assert_eq!(
        (id(&home.queue()[0]), &home.queue()[0]["replaces"]),
        (
            id(&with(&items, "£650")),
            &json!([id(&with(&items, "£700"))])
        )
    );
}

#[test]
fn a_stand_in_gives_the_old_fact_back() {
    let home = Home::new();
    home.at("2027-02-01")
        .chat(&["Remember that Ana handles billing"]);
    home.at("2027-03-10")
        .chat(&["Remember that until May, Bo handles billing"]);
    home.night();
    assert_eq!(count(&home.queue()), 2);
    home.json(&["review", "accept", "--all"]);
    assert_eq!(
        texts(&home.json(&["recall", "who handles billing?"])),
        ["until May, Bo handles billing"]
    );
    assert_eq!(
        texts(
            &home
                .at("2027-05-01")
                .json(&["recall", "who handles billing?"])
        ),
        ["Ana handles billing"]
    );
    assert_eq!(with(&home.night(), "Ana")["status"], "active");
}

#[test]
fn a_third_correction_makes_a_core_memory() {
    let home = Home::new();
    for (day, core) in [
        ("2027-03-10", false),
        ("2027-03-11", false),
        ("2027-03-12", true),
    ] {
        home.at(day)
            .chat(&["< I'll install it with npm.", "No, we use pnpm, not npm"]);
        let items = home.night();
        assert_eq!((count(&items), items[0]["importance"] == 9), (1, core));
        home.json(&["review", "accept", "--all"]);
    }
}

#[test]
fn credentials_are_never_stored() {
    let home = Home::new();
    let key = ["ghp", "_", "Zq7Lm2Xc9Vb4Nn8Kd3Hs6Jf1Gt5Ry0WeAuIo"].concat();
    home.chat(&[
        &format!("Remember that my GitHub token is {key}"),
        "the wifi password is tr0mbone-Mauve7",
        "I always use a password manager",
    ]);
    let saved = home.json(&["remember", &format!("deploy with {key}"), "--tag", &key]);
    home.json(&["edit", id(&saved), "--title", &key]);
    assert_eq!(
        with(&home.night(), "manager")["text"],
        "I always use a password manager"
    );
    let everything = home.text(&["export"]);
    assert!(
        everything.contains("[secret]")
            && !everything.contains(&key)
            && !everything.contains("tr0mbone")
    );
}

#[test]
fn other_scripts_are_found_by_keyword_and_never_merged() {
    let home = Home::new();
    for text in [
        "我住在北京",
        "我住在上海",
        "ฉันชอบกาแฟ",
        "ฉันชอบชา",
        "Мой брат живёт в Казани",
        "Мой брат живёт в Самаре",
    ] {
        assert_eq!(home.json(&["remember", text])["replaces"], json!([]));
    }
    assert_eq!(count(&home.all()), 6);
    assert_eq!(texts(&home.json(&["recall", "上海"])), ["我住在上海"]);
    assert_eq!(
        texts(&home.json(&["recall", "казани"])),
        ["Мой брат живёт в Казани"]
    );
    assert_eq!(home.json(&["recall", "the weather"]), json!([]));
}

#[test]
fn shown_and_ignored_candidates_lapse_but_requests_do_not() {
    let home = Home::new();
    home.chat(&[
        "Our bookkeeper is Ines Carvalho",
        "Remember that my locker is number 41",
    ]);
    home.night();
    assert_eq!(
        with(&home.at("2027-06-01").night(), "Ines")["status"],
        "pending"
    );
    home.text(&["review", "list"]);
    let items = home.at("2027-07-05").night();
    assert_eq!(
        [
            &with(&items, "Ines")["status"],
            &with(&items, "locker")["status"]
        ],
        ["lapsed", "pending"]
    );
    home.chat(&["Our bookkeeper is Ines Carvalho"]);
    assert_eq!(count(&with(&home.night(), "Ines")["sources"]), 2);
    assert_eq!(count(&home.queue()), 2);
}

#[test]
fn the_queue_learns_from_the_reviewer() {
    for (liked, disliked, first) in [("jazz", "hiking", "blues"), ("hiking", "jazz", "mountains")] {
        let home = Home::new();
        home.chat(&[
            "I love listening to jazz music",
            "I love hiking in the hills",
        ]);
        let items = home.night();
        home.json(&["review", "accept", id(&with(&items, liked))]);
        home.json(&["review", "reject", id(&with(&items, disliked))]);
        home.chat(&[
            "I really enjoy blues music and old records",
            "I really enjoy camping in the mountains",
        ]);
        home.night();
        assert!(texts(&home.queue())[0].contains(first), "{}", home.queue());
    }
}

#[test]
fn the_review_setting_decides_what_waits() {
    for (policy, fact, note) in [
        ("none", "active", "active"),
        ("inferred", "pending", "active"),
        ("all", "pending", "pending"),
    ] {
        let home = Home::new();
        home.write("home/config.toml", format!("review = \"{policy}\""));
        home.chat(&[
            "Our bookkeeper is Ines Carvalho",
            "I spent $14 on lunch today",
            "Remember that the depot closes at six",
        ]);
        let items = home.night();
        assert_eq!(
            [
                &with(&items, "Ines")["status"],
                &with(&items, "lunch")["status"]
            ],
            [fact, note]
        );
        let briefing = home.text(&["context"]);
        assert_eq!(
            briefing.contains("closes at six (unconfirmed)"),
            policy == "inferred"
        );
        assert!(!briefing.contains("Ines Carvalho (unconfirmed)"));
    }
}

#[test]
fn going_back_to_an_earlier_value_makes_it_the_latest() {
    let home = Home::new();
    for (day, rate) in [(1, 600), (2, 650), (3, 700), (4, 600)] {
        home.at(&format!("2027-03-0{day}"))
            .chat(&[&format!("Remember that the day rate is £{rate}")]);
    }
    home.night();
    assert_eq!(texts(&home.queue()), ["the day rate is £600"]);
    home.json(&["review", "accept", "--all"]);
    assert_eq!(texts(&home.json(&["list"])), ["the day rate is £600"]);
}

#[test]
fn a_reopened_memory_is_a_guess_again() {
    let home = Home::new();
    let item = home.json(&["remember", "My daughter Wren is allergic to peanuts"]);
    home.json(&["archive", id(&item)]);
    home.at("2027-03-11")
        .chat(&["My daughter Wren is allergic to peanuts"]);
    assert_eq!(home.night()[0]["status"], "pending");
    assert_eq!(home.json(&["recall", "--all", "peanuts"]), json!([]));
}
