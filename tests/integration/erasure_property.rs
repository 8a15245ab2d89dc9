//! Whatever else is done, and in whatever order, a purged marker is in no reply and no file, and a
//! forgotten one in no reply. Asking for a forgotten item outright, or undoing its `forget`, is no
//! leak.

use fastrand::Rng;
use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use crate::support::{Home, files_with, id};

const STATEMENTS: [&str; 4] = [
    "my locker word is",
    "the boat is moored at pier",
    "the boat's engine was serviced by",
    "my doctor is called",
];

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    Forgotten,
    Purged,
}

struct Run {
    home: Home,
    random: Rng,
    now: Timestamp,
    /// Each marker stands in one statement.
    markers: Vec<(String, Fate)>,
    /// Transcripts, exports and backups that lie outside the home.
    transcripts: Vec<String>,
    exports: Vec<String>,
    backups: Vec<String>,
    /// For the message of a failure.
    steps: Vec<String>,
}

impl Run {
    fn run(&mut self, arguments: &[&str]) -> Value {
        self.steps.push(arguments.join(" "));
        let output = self.home.attempt(&[&["--json"], arguments].concat());
        let complaint = String::from_utf8_lossy(&output.stderr);
        let may_fail = arguments[0] == "undo" && !complaint.contains("purge)");
        assert!(
            output.status.success() || may_fail,
            "{complaint}\n{:#?}",
            self.steps
        );
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn wait(&mut self, hours: i64) {
        self.now += hours.hours();
        self.home.at(&self.now.to_string());
    }

    /// Writes a conversation twice, under two names, and takes in one copy. The other may come at
    /// any time.
    fn talk(&mut self) {
        let marker = format!("Zq{}vx{}", self.markers.len(), self.random.u32(1000..9999));
        let statement = format!("{} {marker}", self.random.choice(STATEMENTS).unwrap());
        let turns = [
            ("user", format!("Remember that {statement}.")),
            ("assistant", "One moment.".into()),
            ("assistant", format!("Saved: {marker}.")),
        ];
        for name in ["late", "first"] {
            let conversation = format!("{name}-{}", self.markers.len());
            let line = |(role, text): &(&str, String)| {
                format!(
                    "{}\n",
                    json!({"conversation": conversation, "role": role, "text": text, "at": self.now})
                )
            };
            self.transcripts.push(self.home.write(
                &format!("{conversation}.jsonl"),
                turns.iter().map(line).collect::<String>(),
            ));
        }
        self.markers.push((marker, Fate::Kept));
        self.run(&["ingest", &self.transcripts.last().unwrap().clone()]);
        self.run(&["run", "reflect"]);
        self.run(&["review", "accept", "--all", "--keep-both"]);
    }

    /// A marker that is not purged, with the ids of all the items that have or quote it.
    fn any_marker(&mut self) -> Option<(usize, Vec<String>)> {
        let place = self.random.choice(
            (0..self.markers.len())
                .filter(|&place| self.markers[place].1 != Fate::Purged)
                .collect::<Vec<_>>(),
        )?;
        let records = self.home.json(&["export"]);
        let holds = |record: &&Value| {
            record["item"]["kind"]
                .as_str()
                .is_some_and(|kind| kind != "digest")
                && record.to_string().contains(&self.markers[place].0)
        };
        let ids: Vec<_> = records
            .as_array()
            .unwrap()
            .iter()
            .filter(holds)
            .map(|record| id(&record["item"]).to_owned())
            .collect();
        Some((place, ids)).filter(|(_, ids)| !ids.is_empty())
    }

    fn remove(&mut self, command: &[&str], fate: Fate) {
        let Some((place, ids)) = self.any_marker() else {
            return;
        };
        self.run(&[command, &ids.iter().map(String::as_str).collect::<Vec<_>>()].concat());
        self.markers[place].1 = fate;
    }

    fn undo(&mut self) {
        let log = self.home.json(&["log", "--limit", "6"]);
        let Some(operation) = self.random.choice(log.as_array().unwrap()) else {
            return;
        };
        let undone = self.run(&["undo", &operation["id"].to_string()]);
        let was_forgetting = |action: &Value| {
            ["forget", "undo", "keep out", "backup restore", "ingest"]
                .iter()
                .any(|one| action == one)
        };
        if was_forgetting(&undone["undid"]["action"]) {
            let is_back = |marker: &str| undone["changes"].to_string().contains(marker);
            self.markers
                .iter_mut()
                .filter(|(marker, fate)| *fate == Fate::Forgotten && is_back(marker))
                .for_each(|(_, fate)| *fate = Fate::Kept);
        }
    }

    fn step(&mut self) {
        self.wait(1);
        match self.random.u8(0..15) {
            0..3 => self.talk(),
            3 => {
                let files = [self.transcripts.as_slice(), &self.exports].concat();
                let file = self.random.choice(files).unwrap();
                self.run(&["ingest", &file]);
                self.run(&["run", "reflect"]);
            }
            4 => {
                if let Some((place, ids)) = self.any_marker() {
                    let text = format!(
                        "In other words, number {} is {}",
                        self.steps.len(),
                        self.markers[place].0
                    );
                    self.run(&["edit", &ids[0], "--text", &text]);
                }
            }
            5 => {
                self.wait(24 * 400);
                self.run(&["run"]);
            }
            6 => self.exports.push(
                self.home
                    .export(&format!("export-{}.jsonl", self.exports.len())),
            ),
            7 => {
                self.run(&["run", "backup"]);
                let backups = self.home.json(&["backup"]);
                let latest = std::fs::read(
                    backups
                        .as_array()
                        .unwrap()
                        .last()
                        .unwrap()
                        .as_str()
                        .unwrap(),
                )
                .unwrap();
                self.backups.push(
                    self.home
                        .write(&format!("backup-{}.duckdb", self.backups.len()), latest),
                );
            }
            8 => {
                if let Some(backup) = self.random.choice(self.backups.clone()) {
                    self.run(&["backup", "restore", &backup]);
                    self.run(&["run", "reflect"]);
                }
            }
            9 => {
                if let Some(export) = self.random.choice(self.exports.clone()) {
                    self.run(&["ingest", &export]);
                }
            }
            10 | 11 => self.remove(&["forget"], Fate::Forgotten),
            12 | 13 => self.remove(&["purge", "--yes"], Fate::Purged),
            _ => self.undo(),
        }
    }

    fn check(&self) {
        let gone: Vec<_> = self
            .markers
            .iter()
            .filter(|(_, fate)| *fate != Fate::Kept)
            .collect();
        let query = gone
            .iter()
            .map(|(marker, _)| marker.as_str())
            .chain(["saved boat locker doctor"])
            .collect::<Vec<_>>()
            .join(" ");
        let commands: [&[&str]; 7] = [
            &["list", "--all"],
            &["recall", &query, "--archived"],
            &["recall", "--history", &query, "--limit", "200"],
            &["context", &query],
            &["review", "list"],
            &["conversations"],
            &["log"],
        ];
        let replies = commands.map(|command| self.home.json(command).to_string());
        for (marker, fate) in gone {
            for (command, reply) in commands.iter().zip(&replies) {
                assert!(
                    !reply.contains(marker),
                    "{marker} is in {command:?}: {reply}\n{:#?}",
                    self.steps
                );
            }
            let mut files = files_with(&self.home.path("kept"), marker);
            if *fate == Fate::Purged {
                files.extend(self.home.files_holding(marker));
            }
            assert!(
                files.is_empty(),
                "{marker} is in {files:?}\n{:#?}",
                self.steps
            );
        }
    }
}

#[test]
fn what_is_gone_stays_gone() {
    let seeds = std::env::var("SEED").map_or(vec![1, 2], |seeds| {
        seeds.split(',').map(|seed| seed.parse().unwrap()).collect()
    });
    for seed in seeds {
        let mut run = Run {
            home: Home::new(),
            random: Rng::with_seed(seed),
            now: "2027-03-10T09:00:00Z".parse().unwrap(),
            markers: Vec::new(),
            transcripts: Vec::new(),
            exports: Vec::new(),
            backups: Vec::new(),
            steps: vec![format!("seed {seed}")],
        };
        run.home.json(&["export", "kept", "--keep"]);
        run.talk();
        run.talk();
        for _ in 0..4 {
            (0..10).for_each(|_| run.step());
            run.check();
        }
        assert!(
            run.markers.iter().any(|(_, fate)| *fate != Fate::Kept),
            "nothing was taken out"
        );
    }
}
