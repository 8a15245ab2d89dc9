//! A project is its repository, with real git.

use serde_json::json;

use crate::support::{Home, count, id, texts, with};

const MIGRATIONS: &str = "In this repo we run migrations with make migrate.";

fn learn(home: &Home, folder: &str, text: &str) {
    home.typed_in(folder, text);
    home.night();
    home.json(&["review", "accept", "--all"]);
}

fn knows(home: &Home, folder: &str) -> bool {
    home.hook(folder, Some("how do I run the migrations?"))
        .contains("make migrate")
}

#[test]
fn a_renamed_folder_a_worktree_and_a_clone_are_one_project_with_or_without_a_remote() {
    for remote in [Some("git@example.org:acme/shop.git"), None] {
        let home = Home::new();
        home.repository("shop", remote);
        learn(&home, "shop", MIGRATIONS);
        std::fs::rename(home.path("shop"), home.path("store")).unwrap();
        home.git("-C store worktree add ../fix");
        home.git("clone store copy");
        std::fs::create_dir_all(home.path("copy/src")).unwrap();
        assert!(
            ["store", "fix", "copy/src"]
                .iter()
                .all(|folder| knows(&home, folder))
        );

        home.git("-C store config remote.origin.url https://example.org/acme/renamed");
        assert!(knows(&home, "store"));
        assert_eq!(
            home.json(&["list", "--project", "store"])[0]["project"],
            "shop"
        );
    }
}

#[test]
fn a_clone_on_another_machine_gets_the_exports_memories() {
    let [home, laptop] = [Home::new(), Home::new()];
    home.repository(
        "shop",
        Some("https://kim:hunter2fake@example.org/acme/shop.git"),
    );
    laptop.repository("code/webshop", Some("git@example.org:acme/shop"));
    laptop.repository("shop", Some("git@example.org:globex/shop"));
    learn(&home, "shop", MIGRATIONS);
    laptop.json(&["ingest", &home.export("all.jsonl")]);
    assert!(knows(&laptop, "code/webshop") && !knows(&laptop, "shop"));
    assert_eq!(home.files_holding("hunter2fake"), [""; 0]);
}

#[test]
fn two_repositories_with_one_name_share_nothing_and_the_name_is_ambiguous() {
    let home = Home::new();
    home.repository("acme/api", Some("https://example.org/acme/api.git"));
    home.repository("globex/api", Some("https://example.org/globex/api.git"));
    std::fs::create_dir_all(home.path("downloads/api")).unwrap();
    learn(&home, "acme/api", MIGRATIONS);
    assert_eq!(count(&home.json(&["list", "--project", "API"])), 1);
    learn(
        &home,
        "globex/api",
        "In this repo we run migrations with alembic.",
    );
    assert!(
        knows(&home, "acme/api") && !knows(&home, "globex/api") && !knows(&home, "downloads/api")
    );
    assert_eq!(count(&home.json(&["list"])), 2);

    for command in [
        &["list"][..],
        &["remember", "We use tabs"],
        &["context"],
        &["ingest", "typed.jsonl"],
    ] {
        let refusal = home.failure(2, &[command, &["--project", "api"]].concat());
        assert!(
            refusal.contains("ambiguous") && refusal.contains("example.org/globex/api"),
            "{refusal}"
        );
    }
    for name in ["acme/api", "./acme/api"] {
        assert_eq!(
            texts(&home.json(&["list", "--project", name])),
            [MIGRATIONS.trim_end_matches('.')]
        );
    }
    let inside = home
        .command(&["list", "--project", "api"])
        .current_dir(home.path("globex/api"))
        .output()
        .unwrap();
    assert!(
        String::from_utf8(inside.stdout)
            .unwrap()
            .contains("alembic")
    );
}

#[test]
fn edit_and_ingest_set_the_project() {
    let home = Home::new();
    home.repository("shop", None);
    let item = home.json(&["remember", MIGRATIONS]);
    assert_eq!(
        home.json(&["edit", id(&item), "--project", "./shop"])["project"],
        "shop"
    );
    assert!(knows(&home, "shop") && !knows(&home, "elsewhere"));
    assert_eq!(
        home.json(&["edit", id(&item), "--project", ""])["project"],
        json!(null)
    );

    home.write("notes/MEMORY.md", "- The staging host is called fig\n");
    home.write(
        "notes/chat.jsonl",
        json!({"role": "user", "text": "This repo always uses tabs"}).to_string(),
    );
    home.json(&["ingest", "notes", "--project", "shop"]);
    let items = home.night();
    assert_eq!(
        [
            &with(&items, "fig")["project"],
            &with(&items, "tabs")["project"]
        ],
        ["shop", "shop"]
    );
}

#[test]
fn teammates_share_a_repository_and_learn_nothing_of_each_others() {
    let server = crate::server::Server::start();
    let [ana, bo] = ["ana", "bo"].map(|name| server.laptop(&server.user(name, "")));
    ana.repository("api", Some("https://example.org/acme/api.git"));
    ana.repository("secret/api", Some("https://example.org/quokka/api.git"));
    bo.repository("backend", Some("git@example.org:acme/api.git"));
    ana.json(&[
        "remember",
        MIGRATIONS,
        "--scope",
        "workspace",
        "--project",
        "./api",
    ]);
    ana.json(&["remember", "We use tabs", "--project", "./secret/api"]);
    assert!(knows(&bo, "backend"));
    assert_eq!(count(&bo.json(&["list", "--project", "api"])), 1);
}

#[test]
fn what_is_rejected_in_one_repository_is_still_proposed_in_its_namesake() {
    let home = Home::new();
    home.repository("acme/api", Some("https://example.org/acme/api"));
    home.repository("globex/api", Some("https://example.org/globex/api"));
    home.at("2027-03-12").typed_in("acme/api", MIGRATIONS);
    home.night();
    home.json(&["review", "reject", "--all"]);
    home.at("2027-03-11").typed_in("globex/api", MIGRATIONS);
    home.at("2027-03-13").night();
    assert_eq!(count(&home.queue()), 1);
}
