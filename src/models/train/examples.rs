//! Reads the training examples, in the formats of `models/examples/README.md`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::error::{Doing, Error, Result};
use crate::memory::Kind;
use crate::models::Relation;

/// Every tenth run of lines is kept out of training. Runs, because neighbouring pairs share a
/// statement.
fn is_held_out(line: usize) -> bool {
    line / 12 % 10 == 7
}

pub struct Mark {
    pub bytes: Range<usize>,
    pub kind: Kind,
    pub is_project: bool,
}

pub struct Statement {
    pub text: String,
    pub is_reply: bool,
    pub keep: bool,
    /// `None` where only the whole message is labelled.
    pub marks: Option<Vec<Mark>>,
    pub held_out: bool,
}

pub struct Pair {
    pub relation: Relation,
    pub old: String,
    pub new: String,
    pub held_out: bool,
}

fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries = folder
        .read_dir()
        .doing(format!("read {}", folder.display()))?;
    let mut files = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    files.retain(|path| path.extension().is_some_and(|found| found == extension));
    files.sort();
    Ok(files)
}

fn read<T>(folder: &Path, parse: impl Fn(&str, bool) -> Option<T>) -> Result<Vec<T>> {
    let mut examples = Vec::new();
    for path in files(folder, "txt")? {
        let text = std::fs::read_to_string(&path)?;
        for (number, line) in text
            .lines()
            .enumerate()
            .filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'))
        {
            let malformed = || {
                Error::failed(format!(
                    "{}:{}: not a valid example",
                    path.display(),
                    number + 1
                ))
            };
            examples.push(parse(line, is_held_out(number)).ok_or_else(malformed)?);
        }
    }
    Ok(examples)
}

pub fn statements(folder: &Path) -> Result<Vec<Statement>> {
    let mark = regex::Regex::new(r"(?s)\[\[([a-z]+)(@?)\|(.*?)\]\]")?;
    read(folder, |line, held_out| {
        let reply = line.split_once(" >>> ").map(|(_, reply)| reply);
        let marked = reply.unwrap_or(line).replace("\\n", "\n");
        let mut text = String::new();
        let mut marks = Vec::new();
        let mut copied = 0;
        for found in mark.captures_iter(&marked) {
            let whole = found.get_match();
            let (_, [kind, project, words]) = found.extract();
            text += &marked[std::mem::replace(&mut copied, whole.end())..whole.start()];
            marks.push(Mark {
                bytes: text.len()..text.len() + words.len(),
                kind: kind.parse().ok()?,
                is_project: project == "@",
            });
            text += words;
        }
        text += &marked[copied..];
        // In a real chat most messages follow the assistant's, so that alone must not look like a
        // correction.
        let is_reply = reply.is_some() || !crate::text::words::hash(line).is_multiple_of(4);
        Some(Statement {
            text,
            is_reply,
            keep: !marks.is_empty(),
            marks: Some(marks),
            held_out,
        })
    })
}

pub fn pairs(folder: &Path) -> Result<Vec<Pair>> {
    read(folder, |line, held_out| {
        let [relation, old, new] = line.split(" | ").map(str::trim).collect::<Vec<_>>()[..] else {
            return None;
        };
        let relation = match relation {
            "same" => Relation::Same,
            "replaces" => Relation::Replaces,
            "distinct" => Relation::Distinct,
            _ => return None,
        };
        Some(Pair {
            relation,
            old: old.into(),
            new: new.into(),
            held_out,
        })
    })
}

/// Transcripts in our own format whose user lines carry `keep`. The last file is held out whole.
pub fn transcripts(folder: &Path) -> Result<Vec<Statement>> {
    #[derive(Deserialize)]
    struct Line {
        role: String,
        text: String,
        keep: Option<bool>,
    }
    let files = files(folder, "jsonl")?;
    let mut statements = Vec::new();
    for path in &files {
        let mut is_reply = false;
        for line in serde_json::Deserializer::from_slice(&std::fs::read(path)?).into_iter() {
            let Line { role, text, keep } = line?;
            let held_out = files.last() == Some(path);
            statements.extend(keep.map(|keep| Statement {
                text,
                is_reply,
                keep,
                marks: None,
                held_out,
            }));
            is_reply = role == "assistant";
        }
    }
    Ok(statements)
}
