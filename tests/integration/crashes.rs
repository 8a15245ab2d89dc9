//! Kills the daemon at random moments, under writes, jobs, backups and purges. `CRASH_ROUNDS` sets
//! how often.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Home;

/// A connection that never retries, so that a reply means that this daemon acknowledged the write.
struct Line(BufReader<UnixStream>);

impl Line {
    fn open(socket: &Path) -> Option<Self> {
        let mut stream = BufReader::new(UnixStream::connect(socket).ok()?);
        stream
            .read_line(&mut String::new())
            .ok()
            .map(|_| Self(stream))
    }

    /// `None` once the daemon is dead.
    fn ask(&mut self, name: &str, fields: Value) -> Option<Value> {
        let envelope =
            json!({"id": fastrand::u64(..).to_string(), "retry": false, "request": {name: fields}});
        writeln!(self.0.get_mut(), "{envelope}").ok()?;
        let mut frames = self
            .0
            .by_ref()
            .lines()
            .map_while(|line| serde_json::from_str::<Value>(&line.ok()?).ok());
        let done = frames.find_map(|frame| frame.get("Done").cloned())?;
        assert!(done["Err"].is_null(), "{name}: {done}");
        Some(done["Ok"][name].clone())
    }

    /// A project of its own keeps it from being merged with another.
    fn note(&mut self, name: &str) -> Option<Value> {
        self.ask(
            "Remember",
            json!({"text": name, "layer": "note", "project": name}),
        )
    }
}

#[derive(Default)]
struct Acknowledged {
    notes: Vec<String>,
    messages: Vec<String>,
    purged: Vec<String>,
}

fn work(socket: &Path, round: usize, worker: usize) -> Acknowledged {
    let mut done = Acknowledged::default();
    let Some(mut line) = Line::open(socket) else {
        return done;
    };
    let mut step = |name: String| -> Option<()> {
        match worker {
            0 | 1 => {
                line.note(&name)?;
                done.notes.push(name);
                std::thread::sleep(Duration::from_millis(40));
            }
            2 => {
                let text = format!("Remember that this repo is built with tool{name}");
                let message = json!({"conversation": name, "id": name, "role": "user", "text": text, "project": name});
                line.ask("Ingest", json!({"messages": [message]}))?;
                done.messages.push(name);
                let reports = line.ask(
                    "RunJobs",
                    json!({"names": ["reflect", "promote", "expire"], "dry_run": false}),
                )?;
                assert!(
                    reports
                        .as_array()?
                        .iter()
                        .all(|report| report["error"].is_null()),
                    "{reports}"
                );
            }
            _ if round % 4 == 3 => {
                let doomed = line.note(&name)?;
                line.ask("RunJobs", json!({"names": ["backup"], "dry_run": false}))?;
                line.ask("Purge", json!({"ids": [doomed["id"]]}))?;
                done.purged.push(name);
            }
            _ => return None,
        }
        Some(())
    };
    (0..).try_for_each(|number| step(format!("r{round}w{worker}n{number}x")));
    done
}

#[test]
fn no_kill_loses_an_acknowledged_write_or_leaves_half_a_job() {
    const ROUNDS_A_HOME: usize = 50;
    let rounds: usize = std::env::var("CRASH_ROUNDS").map_or(8, |rounds| rounds.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(11);
    // A new home now and then keeps a purge short enough for the kills to fall on all of its steps.
    for first in (0..rounds).step_by(ROUNDS_A_HOME) {
        let home = Home::new();
        let mut acknowledged = Vec::new();
        home.write("home/jobs/reflect.toml", "quiet_minutes = 0");
        home.write("home/jobs/backup.toml", "copies = 1");
        for round in first..rounds.min(first + ROUNDS_A_HOME) {
            let daemon = home.daemon();
            let socket = &home.path("home/dormouse.sock");
            std::thread::scope(|scope| {
                let workers: Vec<_> = (0..4)
                    .map(|worker| scope.spawn(move || work(socket, round, worker)))
                    .collect();
                std::thread::sleep(Duration::from_millis(
                    random.u64(0..if round % 4 == 3 { 1800 } else { 900 }),
                ));
                drop(daemon);
                acknowledged.extend(workers.into_iter().map(|worker| worker.join().unwrap()));
            });
        }
        check(&home, &acknowledged);
    }
}

fn check(home: &Home, acknowledged: &[Acknowledged]) {
    let items = home.night();
    let messages = home.json(&["status"])["messages"].as_u64().unwrap();
    let items = items.as_array().unwrap();
    let projects: HashSet<_> = items
        .iter()
        .map(|item| item["project"].as_str().unwrap())
        .collect();
    assert!(
        projects.len() == items.len()
            && items
                .iter()
                .all(|item| item["sources"].as_array().unwrap().len() == 1)
    );
    for Acknowledged {
        notes,
        messages,
        purged,
    } in acknowledged
    {
        assert!(
            notes
                .iter()
                .chain(messages)
                .all(|name| projects.contains(name.as_str())),
            "lost among {notes:?} {messages:?}"
        );
        assert!(
            purged
                .iter()
                .all(|name| crate::support::files_with(&home.path("home"), name).is_empty())
        );
    }
    assert_eq!(
        items
            .iter()
            .filter(|item| item["layer"] == "long_term")
            .count() as u64,
        messages
    );
    // The doctor is right to name a backup that the last kill cut short, until the next one.
    let findings: Vec<Value> =
        serde_json::from_slice(&home.attempt(&["doctor", "--json"]).stdout).unwrap();
    for fault in findings.iter().filter(|finding| finding["ok"] == false) {
        println!("{fault}");
        assert!(
            fault["found"]
                .as_str()
                .is_some_and(|found| found.starts_with("backup") && found.contains("interrupted"))
        );
    }
    home.json(&["run", "backup"]);
    home.json(&["doctor"]);

    let store = duckdb::Connection::open(home.path("home/dormouse.duckdb")).unwrap();
    let number = |sql: &str| {
        store
            .query_row(sql, [], |row| row.get::<_, u64>(0))
            .unwrap()
    };
    assert_eq!(
        ["count(*)", "count(DISTINCT message)"]
            .map(|what| number(&format!("SELECT {what} FROM reflected"))),
        [messages; 2]
    );
    let unlike_their_log = "SELECT count(*) FROM operations WHERE action = 'reflect'
                            AND changes <> (SELECT count(*) FROM revisions WHERE operation = id)";
    assert_eq!(number(unlike_their_log), 0);
    let total = |part: fn(&Acknowledged) -> usize| acknowledged.iter().map(part).sum::<usize>();
    let interrupted = number("SELECT count(*) FROM runs WHERE error = 'interrupted'");
    println!(
        "{} notes, {messages} messages, {} purges, {interrupted} runs cut short",
        total(|one| one.notes.len()),
        total(|one| one.purged.len())
    );
}
