//! A scratch home with a clock of its own.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_dormouse");

pub struct Home {
    scratch: tempfile::TempDir,
    now: RefCell<String>,
    pub zone: &'static str,
}

pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    // Long enough for a model's first download.
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_so() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

pub fn texts(items: &Value) -> Vec<&str> {
    items
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item["text"].as_str().unwrap())
        .collect()
}

pub fn id(item: &Value) -> &str {
    item["id"].as_str().unwrap()
}

pub fn count(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

/// The one item whose text has these words.
#[track_caller]
pub fn with(items: &Value, words: &str) -> Value {
    let found: Vec<_> = items
        .as_array()
        .unwrap()
        .iter()
        .filter(|item| item["text"].as_str().unwrap().contains(words))
        .collect();
    assert_eq!(
        found.len(),
        1,
        "items with {words:?} among {:?}",
        texts(items)
    );
    found[0].clone()
}

/// The names of the files below a folder whose bytes hold these words.
pub fn files_with(folder: &Path, words: &str) -> Vec<String> {
    let pattern = regex::bytes::Regex::new(&format!("(?i){}", regex::escape(words))).unwrap();
    let files = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let files = files.filter(|file| {
        file.file_type().is_file()
            && std::fs::read(file.path()).is_ok_and(|bytes| pattern.is_match(&bytes))
    });
    files
        .map(|file| file.file_name().to_string_lossy().into_owned())
        .collect()
}

pub fn rows_with(store: &Path, words: &str) -> usize {
    let store = duckdb::Connection::open(store).unwrap();
    let mut tables = store
        .prepare("SELECT table_name FROM duckdb_tables()")
        .unwrap();
    let tables = tables
        .query_map([], |row| row.get::<_, String>(0))
        .unwrap()
        .flatten();
    let count = |table| {
        let sql = format!(
            "SELECT count(*) FROM {table} AS one WHERE contains(lower(one::TEXT), lower(?))"
        );
        store
            .query_row(&sql, [words], |row| row.get::<_, usize>(0))
            .unwrap()
    };
    tables.collect::<Vec<_>>().into_iter().map(count).sum()
}

pub fn sorted_texts(items: &Value) -> Vec<String> {
    let mut sorted: Vec<_> = texts(items).into_iter().map(String::from).collect();
    sorted.sort();
    sorted
}

impl Home {
    pub fn new() -> Self {
        Self {
            scratch: tempfile::tempdir().unwrap(),
            now: RefCell::new("2027-03-10T09:00:00Z".into()),
            zone: "UTC",
        }
    }

    /// Sets the clock to an instant, or to nine in the morning of a day.
    pub fn at(&self, time: &str) -> &Self {
        *self.now.borrow_mut() = if time.contains('T') {
            time.into()
        } else {
            format!("{time}T09:00:00Z")
        };
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) -> String {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
        self.path(name).to_str().unwrap().into()
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn environment(&self) -> [(&'static str, String); 3] {
        [
            ("DORMOUSE_HOME", self.path("home").to_str().unwrap().into()),
            ("DORMOUSE_NOW", self.now.borrow().clone()),
            ("TZ", self.zone.into()),
        ]
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command
            .args(arguments)
            .envs(self.environment())
            .current_dir(self.scratch.path())
            .stdin(Stdio::null());
        command
    }

    pub fn attempt(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    #[track_caller]
    pub fn text(&self, arguments: &[&str]) -> String {
        let output = self.attempt(arguments);
        assert!(
            output.status.success(),
            "{arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[&["--json"], arguments].concat())).unwrap()
    }

    /// What a command says when it fails with this exit code. It still prints one JSON value.
    #[track_caller]
    pub fn failure(&self, code: i32, arguments: &[&str]) -> String {
        let output = self.attempt(&[&["--json"], arguments].concat());
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{arguments:?}: {said}");
        serde_json::from_slice::<Value>(&output.stdout).unwrap();
        said
    }

    pub fn show(&self, item: &Value) -> Value {
        self.json(&["show", id(item)])
    }

    pub fn all(&self) -> Value {
        self.json(&["list", "--all"])
    }

    pub fn queue(&self) -> Value {
        self.json(&["review", "list"])
    }

    /// Ingests a conversation that takes place now. Lines that start with "< " are the assistant's.
    pub fn chat(&self, lines: &[&str]) -> String {
        self.chat_in(None, lines)
    }

    pub fn chat_in(&self, project: Option<&str>, lines: &[&str]) -> String {
        let now = self.now.borrow().clone();
        let number = self.scratch.path().read_dir().unwrap().count();
        let line = |(place, line): (usize, &&str)| {
            let (role, text) = line
                .strip_prefix("< ")
                .map_or(("user", *line), |text| ("assistant", text));
            let conversation = format!("c{number}");
            let id = format!("m{number}-{place}");
            format!(
                "{}\n",
                json!({ "conversation": conversation, "id": id, "role": role, "at": now, "text": text, "project": project })
            )
        };
        let file = self.write(
            &format!("chat-{number}.jsonl"),
            lines.iter().enumerate().map(line).collect::<String>(),
        );
        self.json(&["ingest", &file]);
        file
    }

    /// What a hook is answered with in a folder: at the start of a conversation, or with a prompt.
    pub fn hook(&self, folder: &str, prompt: Option<&str>) -> String {
        let input = self.write(
            "hook.json",
            json!({"session_id": "s", "cwd": self.path(folder), "prompt": prompt}).to_string(),
        );
        let mut command = self.command(&["hook", "--agent", "claude-code"]);
        let output = command
            .stdin(std::fs::File::open(input).unwrap())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// Takes in a Claude Code transcript of one message that was typed in a folder.
    pub fn typed_in(&self, folder: &str, text: &str) -> Value {
        let record = json!({
            "type": "user", "sessionId": folder, "uuid": text, "cwd": self.path(folder),
            "timestamp": *self.now.borrow(), "message": {"role": "user", "content": text},
        });
        self.json(&["ingest", &self.write("typed.jsonl", record.to_string())])
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Kim", "-c", "user.email=kim@example.org"])
            .args(arguments.split(' '));
        let output = git
            .current_dir(self.path(""))
            .output()
            .expect("git is installed");
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }

    /// Makes a repository with a first commit of its own.
    pub fn repository(&self, folder: &str, remote: Option<&str>) {
        self.git(&format!("init {folder}"));
        self.git(&format!("-C {folder} commit --allow-empty -m {folder}"));
        if let Some(remote) = remote {
            self.git(&format!("-C {folder} remote add origin {remote}"));
        }
    }

    /// Exports everything, and returns the file.
    pub fn export(&self, name: &str) -> String {
        self.json(&["export", name]);
        self.path(name).to_str().unwrap().into()
    }

    /// The files of the home that hold these words: in their bytes, or in the rows of a store,
    /// which compression can hide from a search of the bytes. No process may have the store open.
    pub fn files_holding(&self, words: &str) -> Vec<String> {
        let mut names = files_with(&self.path("home"), words);
        for file in walkdir::WalkDir::new(self.path("home"))
            .into_iter()
            .flatten()
        {
            if file.path().extension().is_some_and(|end| end == "duckdb")
                && rows_with(file.path(), words) > 0
            {
                names.push(file.file_name().to_string_lossy().into_owned());
            }
        }
        names
    }

    /// Runs the night, and returns every item.
    pub fn night(&self) -> Value {
        self.json(&["run", "reflect", "promote", "expire", "compress"]);
        self.all()
    }

    pub fn daemon(&self) -> Running {
        let daemon = Running(
            self.command(&["daemon"])
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        wait_until("the daemon serves", || {
            self.json(&["status"])["daemon"] == true
        });
        daemon
    }
}

/// A process that is killed when the test ends.
pub struct Running(pub Child);

pub fn signal(process: u32, signal: rustix::process::Signal) {
    rustix::process::kill_process(
        rustix::process::Pid::from_raw(process as i32).unwrap(),
        signal,
    )
    .unwrap();
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
