//! Damaged copies of the sample files must never make a reader, or a rule that reads their text,
//! panic.

use super::*;
use crate::text::{clauses, dates, particulars, passages, phrasing, requests, secrets};

const PIECES: &[&str] = &[
    "\"",
    "\\",
    "\\u",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "\n",
    "\r\n",
    "\0",
    "é",
    "İ",
    "会",
    "🙂",
    "\u{feff}",
    "null",
    "-1",
    "1e999",
    "99999999999999999999",
    "9999-12-31",
    "<!--",
    "</",
    "```",
    "| a |",
    "- ",
    "# ",
    "remember that ",
    " until ",
    "password=",
];

fn mutated(mut bytes: Vec<u8>, random: &mut fastrand::Rng) -> Vec<u8> {
    for _ in 0..random.usize(1..6) {
        let start = random.usize(0..=bytes.len());
        let part = start..bytes.len().min(start + random.usize(0..40));
        let new = match random.u8(0..4) {
            0 => Vec::new(),
            1 => bytes[part.clone()].repeat(random.usize(2..5)),
            2 => vec![random.u8(..)],
            _ => random.choice(PIECES).unwrap().as_bytes().into(),
        };
        bytes.splice(if random.bool() { part } else { start..start }, new);
    }
    bytes
}

#[test]
fn no_damage_to_a_sample_causes_a_panic() {
    let samples =
        files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/formats")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(3);
    let options = Options {
        zone: TimeZone::UTC,
        me: vec!["kim".into()],
        ignore: Default::default(),
    };
    let now = "2027-03-10T09:00[UTC]".parse().unwrap();
    let mut texts = 0;
    let mut study = |text: &str| {
        assert!(
            clauses::clauses(text)
                .iter()
                .all(|clause| text.get(clause.bytes.clone()).is_some()),
            "{text:?}"
        );
        assert!(
            requests::requests(text)
                .iter()
                .all(|request| text.get(request.bytes.clone()).is_some()),
            "{text:?}"
        );
        assert!(!passages::passages(text).is_empty(), "{text:?}");
        let _ = (
            dates::expiry(text, &now),
            secrets::mask(text),
            particulars::differ_in_particulars(text, "3 of them"),
            phrasing::names(text),
        );
        texts += 1;
    };
    for _ in 0..2000 {
        let sample = random.choice(&samples).unwrap();
        let path = folder.path().join(sample.file_name().unwrap());
        fs::write(&path, mutated(fs::read(sample).unwrap(), &mut random)).unwrap();
        let outcome = read(&path, &options, &mut |event| {
            match event {
                Event::Message(message) => study(&message.text),
                Event::Document { entries, .. } => {
                    entries.iter().for_each(|entry| study(&entry.text))
                }
                _ => {}
            }
            Ok(())
        });
        assert!(
            outcome
                .err()
                .is_none_or(|error| error.to_string().contains(folder.path().to_str().unwrap()))
        );
    }
    assert!(texts > 2000, "the damage left too little to read");
}
