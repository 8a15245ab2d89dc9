//! The daemon, the socket, and several processes at once.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixDatagram, UnixStream};
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{BINARY, Home, Running, count, signal, texts, wait_until};

#[test]
fn the_daemon_serves_a_private_socket_and_stops_cleanly() {
    let home = Home::new();
    let mut daemon = home.daemon();
    assert_eq!(
        home.path("home/dormouse.sock")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
    assert!(
        home.failure(1, &["daemon"])
            .contains("a daemon already serves")
    );
    home.json(&["remember", "I live in Leeds"]);
    signal(daemon.0.id(), Signal::TERM);
    assert!(daemon.0.wait().unwrap().success() && !home.path("home/dormouse.sock").exists());
    assert_eq!(
        (&home.json(&["status"])["daemon"], count(&home.all())),
        (&json!(false), 1)
    );
}

#[test]
fn the_daemon_tells_systemd_that_it_is_ready_alive_and_stopping() {
    let home = Home::new();
    let manager = UnixDatagram::bind(home.path("notify")).unwrap();
    manager
        .set_read_timeout(Some(Duration::from_secs(60)))
        .unwrap();

    // The variable names the process that is watched, which is the shell's after `exec`.
    let mut shell = Command::new("sh");
    shell
        .args(["-c", "WATCHDOG_PID=$$ exec \"$0\" daemon"])
        .arg(BINARY)
        .envs(home.environment());
    shell
        .env("NOTIFY_SOCKET", home.path("notify"))
        .env("WATCHDOG_USEC", "200000")
        .stderr(Stdio::null());
    let daemon = Running(shell.spawn().unwrap());
    let mut states = std::iter::repeat_with(|| {
        let mut bytes = [0; 64];
        let length = manager.recv(&mut bytes).unwrap();
        String::from_utf8_lossy(&bytes[..length]).trim().to_owned()
    });
    assert_eq!(
        states.by_ref().take(3).collect::<Vec<_>>(),
        ["READY=1", "WATCHDOG=1", "WATCHDOG=1"]
    );
    signal(daemon.0.id(), Signal::TERM);
    assert_eq!(
        states.find(|state| state != "WATCHDOG=1").unwrap(),
        "STOPPING=1"
    );
}

#[test]
fn jobs_run_on_schedule_and_missed_nights_run_once() {
    let home = Home::new();
    home.write("home/jobs/reflect.toml", "quiet_minutes = 0");
    home.chat(&["Our bookkeeper is Ines Carvalho"]);
    let runs = || {
        home.json(&["jobs"])
            .as_array()
            .unwrap()
            .iter()
            .map(|job| count(&job["runs"]))
            .collect::<Vec<_>>()
    };
    let daemon = home.at("2027-03-11T02:59:58Z").daemon();
    wait_until("reflect has run", || count(&home.queue()) == 1);
    assert_eq!(
        (runs(), &home.json(&["log"])[0]["reason"]),
        (vec![1, 0, 0, 0, 0], &json!("run on schedule"))
    );
    drop(daemon);

    assert!(
        home.at("2027-03-14T12:00:00Z")
            .failure(1, &["status", "--check"])
            .contains("overdue")
    );
    home.json(&["jobs", "pause", "compress"]);
    let _daemon = home.daemon();
    wait_until("the night is caught up", || {
        home.json(&["jobs"])[4]["runs"][0]["seconds"].is_number()
    });
    assert_eq!(runs(), [2, 1, 1, 0, 1]);
}

#[test]
fn a_followed_conversation_is_reflected_on_once_it_is_quiet() {
    let home = Home::new();
    home.chat(&["Our bookkeeper is Ines Carvalho"]);
    home.at("2027-03-10T10:00:00Z")
        .chat(&["My daughter Wren is allergic to peanuts"]);
    let _daemon = home.daemon();
    wait_until("the quiet one is read", || count(&home.queue()) > 0);
    assert_eq!(texts(&home.queue()), ["Our bookkeeper is Ines Carvalho"]);
}

#[test]
fn a_hang_up_reloads_the_settings_and_keeps_them_if_they_are_wrong() {
    let home = Home::new();
    let daemon = home.daemon();
    let schedule = || home.json(&["jobs"])[0]["schedule"].clone();
    home.write("home/jobs/reflect.toml", "schedule = \"15 4 * * *\"");
    signal(daemon.0.id(), Signal::HUP);
    wait_until("the schedule changes", || schedule() == "15 4 * * *");
    home.write("home/jobs/reflect.toml", "schedule = \"soon\"");
    signal(daemon.0.id(), Signal::HUP);
    assert!(home.failure(1, &["jobs"]).contains("five fields"));
    home.write("home/jobs/reflect.toml", "schedule = \"15 4 * * *\"");
    assert_eq!(
        (schedule(), &home.json(&["status"])["daemon"]),
        (json!("15 4 * * *"), &json!(true))
    );
}

#[test]
fn searches_go_on_with_the_old_model_until_the_new_one_has_caught_up() {
    const MULTILINGUAL: &str = "paraphrase-multilingual-MiniLM-L12-v2";
    let home = Home::new();
    home.json(&["remember", "My dog is afraid of thunderstorms"]);
    home.write(
        "home/config.toml",
        format!("search_model = \"{MULTILINGUAL}\""),
    );
    let _daemon = home.daemon();
    assert_eq!(count(&home.json(&["recall", "scared pet"])), 1);
    wait_until("the model changes", || {
        home.json(&["status"])["search_model"] == MULTILINGUAL
    });
    assert_eq!(count(&home.json(&["recall", "собака боится грозы"])), 1);
}

#[test]
fn concurrent_writes_survive_kills_and_none_is_doubled() {
    let home = Home::new();
    let mut random = fastrand::Rng::with_seed(5);
    let mut written = 0;
    for round in 0..4 {
        let daemon = home.daemon();
        home.json(&["recall", "load the model"]);
        let spawn = |number| {
            home.command(&["note", &format!("第{round}回{number}号")])
                .stdout(Stdio::null())
                .spawn()
                .unwrap()
        };
        let writers: Vec<_> = (0..6).map(spawn).collect();
        std::thread::sleep(std::time::Duration::from_millis(random.u64(5..90)));
        drop(daemon);
        written += writers.len();
        assert!(
            writers
                .into_iter()
                .all(|mut writer| writer.wait().unwrap().success())
        );
    }
    let items = home.all();
    assert_eq!(
        (count(&items), count(&home.json(&["log"]))),
        (written, written)
    );
    assert!(
        items
            .as_array()
            .unwrap()
            .iter()
            .all(|item| count(&item["sources"]) == 1)
    );
}

#[test]
fn a_retried_request_adds_nothing_and_nonsense_gets_an_error() {
    let home = Home::new();
    let _daemon = home.daemon();
    let mut socket = UnixStream::connect(home.path("home/dormouse.sock")).unwrap();
    let mut lines = BufReader::new(socket.try_clone().unwrap()).lines().skip(1);
    let mut send = |line: String| -> Value {
        writeln!(socket, "{line}").unwrap();
        serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap()
    };
    let remember = json!({"Remember": {"text": "I live in Leeds", "layer": "long_term", "details": {}, "pin": false, "asked": true}});
    let replies = [false, true]
        .map(|retry| send(json!({"id": "r1", "retry": retry, "request": remember}).to_string()));
    assert_eq!((&replies[0], count(&home.json(&["log"]))), (&replies[1], 1));

    let as_agent = json!({"id": "r2", "retry": false, "agent": {"name": "bot", "public": false}, "request": {"Undo": {}}});
    assert_eq!(
        send(as_agent.to_string())["Done"]["Err"]["message"],
        "only a person may do that"
    );
    assert_eq!(send("[".repeat(10_000))["Done"]["Err"]["kind"], "usage");
    assert_eq!(count(&home.all()), 1);
}
