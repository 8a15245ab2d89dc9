//! The console, driven by keys and read from the screen.

use insta::assert_snapshot;
use rustix::process::Signal;
use serde_json::json;

use crate::support::{Home, count, id, signal, texts, wait_until, with};
use crate::terminal::Terminal;

fn morning() -> Home {
    let home = Home::new();
    home.at("2027-03-01")
        .json(&["remember", "the team standup is at half past nine"]);
    home.at("2027-03-09")
        .json(&["note", "Signed the lease for the new studio"]);
    home.json(&["remember", "Return the projector on March 12"]);
    home.chat(&[
        "< Shall I book it for after the standup?",
        "Remember that the team standup is at half past ten",
        "< Will do.",
    ]);
    home.chat(&["< I'll install it with npm.", "We use pnpm, not npm"]);
    home.chat(&["Our bookkeeper is Ines Carvalho", "I love the colour teal"]);
    home.at("2027-03-10T03:00:00Z").json(&["run"]);
    home.at("2027-03-10");
    home
}

#[test]
fn every_screen_fits_80_by_24() {
    let home = morning();
    let mut terminal = Terminal::open(&home, &[]);
    assert_snapshot!(
        "review",
        terminal.snapshot(&["- the team standup", "Will do"])
    );
    assert_snapshot!("help", terminal.press("?").snapshot(&["Keys"]));
    assert_snapshot!("form", terminal.press("?e").snapshot(&["then accept"]));
    terminal.press("\x03").shows("a accept");
    assert_snapshot!(
        "memories",
        terminal.press("2").snapshot(&["3 items: active", "weight"])
    );
    assert_snapshot!(
        "journal",
        terminal.press("3").snapshot(&["Ending soon", "weight"])
    );
    assert_snapshot!("jobs", terminal.press("4").snapshot(&["took"]));
    assert_snapshot!("log", terminal.press("5").snapshot(&["disputed"]));
    terminal.press("1").resize(150, 20);
    assert_snapshot!("wide", terminal.snapshot(&["╮╭", "Will do"]));
    terminal.resize(9, 4);
    terminal.press("2n").shows("ent");
    terminal.resize(80, 24);
    terminal.shows("New memory");
}

#[test]
fn a_whole_review_takes_a_few_keys() {
    let home = morning();
    let queue = home.queue();
    let mut terminal = Terminal::open(&home, &[]);
    terminal.shows("4 to review");
    terminal.press("a").shows("accepted. u undoes it");
    terminal.press("b").shows("This one replaces nothing");
    terminal.press("r").shows("rejected. u undoes it");
    terminal.press("u").shows("Undid reject");
    terminal.shows("3 to review");
    terminal.press("e!\r").shows("Saved");
    terminal.shows("2 to review");
    terminal.press("  ").shows("2 marked");
    terminal.press("r").shows("All reviewed");
    terminal.press("q");
    assert!(terminal.child.wait().unwrap().success());
    let statuses: Vec<_> = queue
        .as_array()
        .unwrap()
        .iter()
        .map(|item| home.show(item)["status"].clone())
        .collect();
    assert_eq!(statuses, ["active", "active", "rejected", "rejected"]);
    assert!(
        home.show(&queue[1])["text"]
            .as_str()
            .unwrap()
            .ends_with('!')
    );
    assert_eq!(with(&home.all(), "half past nine")["status"], "superseded");
}

#[test]
fn the_days_share_comes_first_and_the_rest_is_a_key_away() {
    let home = morning();
    home.write("home/config.toml", "review_batch = 2");
    let mut terminal = Terminal::open(&home, &[]);
    terminal.shows("2 to review now, of 4 waiting");
    terminal.press("Allll").shows("That is 0 of the 2");
    terminal
        .press("hhhhhhhhhh\r")
        .shows("That is today's share. 2 more");
    terminal.press("m").shows("2 to review ");
}

#[test]
fn a_console_and_a_cron_run_work_together_with_and_without_a_daemon() {
    let home = Home::new();
    let terminal = Terminal::open(&home, &[]);
    terminal.shows("Take in conversations");
    home.chat(&["Our bookkeeper is Ines Carvalho"]);
    home.text(&["run", "--quiet"]);
    terminal.shows("▸ add      Our bookkeeper");

    let daemon = home.daemon();
    terminal.shows("● daemon");
    home.chat(&["Remember that my locker is number 41"]);
    home.text(&["run", "--quiet"]);
    terminal.shows("my locker");
    terminal.shows("▸ add      Our bookkeeper");

    drop(daemon);
    terminal.shows("○ no daemon");
    let _daemon = home.daemon();
    let mut terminal = terminal;
    terminal.press("a").shows("accepted");
    assert_eq!(
        texts(&home.json(&["list"])),
        ["Our bookkeeper is Ines Carvalho"]
    );
}

#[test]
fn a_conflicting_save_shows_both_texts_and_loses_neither() {
    let home = Home::new();
    let item = home.json(&["remember", "The spare key is with Odile"]);
    let mut terminal = Terminal::open(&home, &[]);
    terminal.press("2").shows("spare key");
    terminal.press("e next door").shows("Odile next door");
    home.json(&["edit", id(&item), "--text", "The spare key is in the shed"]);
    terminal.press("\r").shows("- The spare key is in the shed");
    terminal.shows("+ The spare key is with Odile next door");
    terminal.press("\r").shows("Saved");
    let history = home.show(&item)["history"].clone();
    assert_eq!(
        texts(&history),
        [
            "The spare key is with Odile",
            "The spare key is in the shed",
            "The spare key is with Odile next door"
        ]
    );
}

#[test]
fn memories_are_added_searched_and_filtered_without_counting_as_use() {
    let home = morning();
    let mut terminal = Terminal::open(
        &home,
        &[
            ("EDITOR", "sed -i.old s/Brompton/tandem/"),
            ("NO_COLOR", "1"),
        ],
    );
    terminal
        .press("\x1b[200~aaa\x1b[201~2n\x1b[200~My bicycle is a Brompton\r自転車 \x1b[2J\x1b[201~\t\tgear\t\t11\r")
        .shows("from 1 to 10");
    terminal.press("\x7f\x0f").shows("tandem");
    terminal.press("\r").shows("Saved");
    terminal.shows("tandem 自転車 ␛[2J");
    terminal.press("/which bike").shows("1 hit: active");
    terminal.press("\rx").shows("Nothing matches");
    terminal.press("flll\r").shows("1 hit: archived");
    terminal.press("p").shows("It is not active");
    terminal.press("r").shows("restored");
    let parser = terminal.parser.lock();
    assert!((0..24).all(|row| {
        (0..80).all(|column| {
            parser.screen().cell(row, column).unwrap().fgcolor() == vt100::Color::Default
        })
    }));
    let item = home.show(&with(&home.all(), "tandem\n自転車"));
    assert_eq!(
        [&item["tags"], &item["importance"], &item["uses"]["times"]],
        [&json!(["gear"]), &json!(1), &json!(0)]
    );
    assert_eq!(count(&home.queue()), 4);
}

#[test]
fn the_mouse_reaches_jobs_notes_and_the_log() {
    let home = morning();
    home.chat(&["My daughter Wren is allergic to peanuts"]);
    let mut terminal = Terminal::open(&home, &[]);
    terminal.press("\x1b[<0;42;1M").shows("daily at 03:00");
    terminal.press("d").shows("Dry run: nothing has changed");
    terminal.shows("Wren");
    assert_eq!(count(&home.queue()), 4);
    terminal
        .press("\rr")
        .shows("✓ reflect: read 1 message, 1 proposed");
    terminal.press("\x1b[<0;5;4Mp").shows("promote is paused");
    terminal.press("3").shows("Signed the lease");
    terminal.press("GP").shows("promoted");
    terminal.press("5").shows("promote by hand");
    terminal.press("u").shows("Undid promote");
}

#[test]
fn a_signal_restores_the_terminal() {
    let home = Home::new();
    let terminal = Terminal::open(&home, &[]);
    assert!(terminal.parser.lock().screen().alternate_screen());
    signal(terminal.child.process_id().unwrap(), Signal::TERM);
    wait_until("the terminal is back", || {
        let parser = terminal.parser.lock();
        let screen = parser.screen();
        !screen.alternate_screen()
            && !screen.hide_cursor()
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    });
}
