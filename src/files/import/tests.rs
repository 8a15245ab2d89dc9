//! Whole files, through the public interface.

use std::io::{Cursor, Write};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::*;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures/formats")
        .join(name)
}

fn events(path: &Path) -> io::Result<Vec<Event>> {
    let options = Options {
        zone: TimeZone::UTC,
        me: vec!["KIM".into()],
        ignore: Default::default(),
    };
    let mut events = Vec::new();
    for file in files(path)? {
        read(&file, &options, &mut |event| {
            events.push(event);
            Ok(())
        })?;
    }
    Ok(events)
}

fn events_of(name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<Vec<Event>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join(&name), bytes)?;
    events(&folder.path().join(name))
}

/// A line for each message, entry and fault.
fn shown(events: io::Result<Vec<Event>>) -> Vec<String> {
    let show = |event| match event {
        Event::Message(IncomingMessage {
            conversation,
            id,
            role,
            speaker,
            text,
            channel,
            project,
            ..
        }) => {
            let project = project.map(|project| project.name().to_owned());
            let parts = [
                channel,
                project,
                Some(conversation),
                Some(id),
                speaker.or(Some(format!("{role:?}"))),
            ];
            vec![format!(
                "{}: {text}",
                parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
            )]
        }
        Event::Document { entries, .. } => (entries.into_iter())
            .map(|Entry { line, text, day }| {
                format!(
                    "{line}{} {text}",
                    day.map_or(String::new(), |day| format!(" {day}"))
                )
            })
            .collect(),
        Event::Broken { place, why } => {
            vec![format!("line {}: {why}", place.rsplit(':').next().unwrap())]
        }
        Event::Ignored { .. } | Event::Read { .. } | Event::Exported(_) => vec![],
    };
    events.unwrap().into_iter().flat_map(show).collect()
}

fn zipped(members: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn each_format_gives_what_people_said() {
    let check = |name, expected: &[&str]| assert_eq!(shown(events(&fixture(name))), expected);
    check(
        "own.jsonl",
        &[
            "shop c1 m1 User: We ship on Tuesdays.",
            "c1 2 Assistant: Noted.",
            "chat c1 m3 Zoë: The café closes at six.",
        ],
    );
    check(
        "claude_code.jsonl",
        &[
            "claude-code shop s1 u1 User: We use pnpm, not npm.",
            "claude-code shop s1 a1 Assistant: Switching to pnpm.",
            "claude-code shop s1 u5 User: And commit the lock file.",
        ],
    );
    check(
        "codex.jsonl",
        &["codex shop x1 m1 User: Prices are in cents."],
    );
    check(
        "openclaw.jsonl",
        &[
            "telegram o1 m2 Ana: I am vegetarian.",
            "telegram o1 m2-2 User: I am not.",
        ],
    );
    check("openai.json", &["openai m1 User: I cycle to work."]);
    check(
        "chatgpt.json",
        &[
            "chatgpt g1 b User: I live in Braga.",
            "chatgpt g1 c Assistant: Braga it is.",
        ],
    );
    check(
        "claude_ai.json",
        &["claude-ai k1 b User: I play the cello."],
    );
    check(
        "telegram.json",
        &[
            "telegram 80 2 User: Dinner is at eight.",
            "telegram 80 3 Bo: I hate olives.",
        ],
    );
    check(
        "slack",
        &[
            "slack ops 1805097600.000000 User: @Ana Ruiz owns billing.",
            "slack ops/1805097600.000000 1805097660.000000 Ana Ruiz: And refunds.",
        ],
    );
}

#[test]
fn markdown_entries_stand_alone() {
    let expected = [
        "6 Name: Kim Lee",
        "7 Time zone: Lisbon",
        "10 Preferences: dark mode",
        "11 Prefers short answers with the code first",
        "15 Ana: Birthday: 3 May",
        "16 Ana is in charge of billing",
        "23 Hosts: Name: fig; Use: staging",
        "26 Release: 1. Tag the commit\n2. Run `make ship`",
        "30 Trip: Book the train (done)",
        "31 Trip: Renew the passport (to do)",
        "34 小王: 不吃香菜",
    ];
    assert_eq!(shown(events(&fixture("MEMORY.md"))), expected);
    let is_curated = |event: &Event| matches!(event, Event::Document { curated: true, .. });
    assert!(events_of("memory.MD", "").unwrap().iter().any(is_curated));
}

#[test]
fn daily_notes_have_their_day_and_no_status_lines() {
    let expected = [
        "5 2027-03-15 Moved the backups to the new disk.",
        "9 2027-03-15 Launch on 2 April 2027: Needs a press kit.",
        "12 2027-03-16 Paid the printer.",
    ];
    assert_eq!(shown(events(&fixture("memory"))), expected);
}

#[test]
fn an_archive_reads_like_its_folder() {
    let root = fixture("");
    let member = |file: PathBuf| {
        (
            file.strip_prefix(&root).unwrap().display().to_string(),
            fs::read(&file).unwrap(),
        )
    };
    let zip = zipped(files(&root).unwrap().into_iter().rev().map(member));
    let from_zip = events_of("export.bin", &zip).unwrap();
    let progress = from_zip.iter().map(|event| {
        if let Event::Read { bytes } = event {
            *bytes
        } else {
            0
        }
    });
    assert_eq!(progress.sum::<u64>(), zip.len() as u64);
    assert_eq!(shown(Ok(from_zip)), shown(events(&root)));
}

#[test]
fn files_saved_on_windows_read_the_same() {
    for name in ["own.jsonl", "openai.json", "telegram.json", "MEMORY.md"] {
        let saved = format!(
            "\u{feff}{}\r\n",
            fs::read_to_string(fixture(name))
                .unwrap()
                .replace('\n', "\r\n")
        );
        assert_eq!(shown(events_of(name, saved)), shown(events(&fixture(name))));
    }
}

#[test]
fn a_bad_record_is_placed_and_the_rest_kept() {
    let good = r#"{"id": 1, "Role": "Human", "content": "hi"}"#;
    let long = "a".repeat(200_001);
    let records = [
        "{\"role\": oops}",
        good,
        &format!(r#"{{"role": "user", "text": "{long}"}}"#),
        "{\"role\": \"us",
    ];
    for file in [records.join("\n"), format!("[{}", records.join(",\n"))] {
        let shown = shown(events_of("a.json", file));
        let starts = [
            "line 1: not valid JSON",
            "a 1 User: hi",
            "line 3: the message is longer",
            "line 4: the record is cut",
        ];
        assert!(
            shown.len() == 4
                && shown
                    .iter()
                    .zip(starts)
                    .all(|(line, start)| line.starts_with(start)),
            "{shown:?}"
        );
    }
}

#[test]
fn refusals_name_the_cause() {
    let cause = |name, bytes: &[u8]| events_of(name, bytes).unwrap_err().to_string();
    assert!(cause("a.json", br#"{"name": "shop"}"#).contains("convert it to JSON Lines"));
    assert!(cause("a.jsonl", b"\xff\xfe{\0\"\0").contains("save it as UTF-8"));
    assert!(cause("a.md", b"caf\xe9").contains("save it as UTF-8"));
    assert!(cause("a.md", &vec![b'a'; 17 << 20]).contains("16 MB"));
    assert!(
        cause("a.zip", &zipped([("a.json".into(), vec![b' '; 1 << 20])])).contains("200 times")
    );
    assert!(cause("a.zip", b"PK\x03\x04").contains("download it again"));
    assert!(shown(events_of("a.jsonl", "")).is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damaged_files_never_panic(
        file in prop::sample::select(files(&fixture("")).unwrap()),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..30_usize, "[\\[\\]{}<>\"\\\\:,#*|~`\n é1.-]{0,4}"), 1..5),
    ) {
        let mut bytes = fs::read(&file).unwrap();
        for (at, length, text) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..(at + length).min(bytes.len()), text.bytes());
        }
        drop(events_of(file.file_name().unwrap(), bytes));
    }

    #[test]
    fn a_grown_file_gives_the_same_ids_and_more(texts in prop::collection::vec("[aé]{1,2}", 1..12), cut: prop::sample::Index) {
        let file: String = texts.iter().map(|text| format!("{{\"role\": \"user\", \"text\": \"{text}\"}}\n")).collect();
        let mut before = shown(events_of("a.jsonl", &file.as_bytes()[..cut.index(file.len())]));
        before.retain(|line| !line.contains("cut short"));
        let after = shown(events_of("a.jsonl", file));
        prop_assert!(after.starts_with(&before));
        prop_assert_eq!(after.iter().collect::<std::collections::HashSet<_>>().len(), texts.len());
    }
}
