//! Opens a path, and tells from its first bytes which reader it needs.

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::rc::Rc;

use serde::de::IgnoredAny;

use super::out::Out;
use super::records::Transcript;
use super::split::is_cut;
use super::{Event, Options, Result, Stop, archive, export, markdown, slack, split};

const HEAD: usize = 64 << 10;
pub const BOM: &[u8] = "\u{feff}".as_bytes();
pub const NOT_UTF8: &str = "not UTF-8 text; save it as UTF-8";

/// Files that exports and agents keep beside their conversations, which are no error to meet.
const COMPANIONS: &str = "users user org_users channels groups dms mpims canvases lists integration_logs \
    file_conversations huddle_transcripts message_feedback model_comparisons shared_conversations user_settings \
    export_manifest projects memories sessions sessions-index";

#[derive(PartialEq)]
pub enum FileType {
    Json,
    Markdown,
    Zip,
}

/// What a file's name promises.
pub fn kind_of(path: &Path) -> Option<FileType> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    match name.rsplit_once('.')?.1 {
        "json" | "jsonl" | "ndjson" => Some(FileType::Json),
        "md" | "markdown" => Some(FileType::Markdown),
        "zip" => Some(FileType::Zip),
        // OpenClaw renames a transcript when its chat is reset.
        _ => name.contains(".jsonl.reset.").then_some(FileType::Json),
    }
}

pub fn is_clutter(name: &OsStr) -> bool {
    name == ".git"
        || name == "node_modules"
        || name == "__MACOSX"
        || name.as_encoded_bytes().starts_with(b"._")
}

pub fn read(
    path: &Path,
    options: &Options,
    sink: &mut dyn FnMut(Event) -> io::Result<()>,
) -> Result {
    let file = if path == "-" {
        None
    } else {
        Some(File::open(path)?)
    };
    let size = file
        .as_ref()
        .map(File::metadata)
        .transpose()?
        .filter(|data| data.is_file())
        .map(|data| data.len());
    let count = Cell::new(0);
    let mut out = Out::new(options, sink, &count, size);
    let mut input: Box<dyn Read> = match &file {
        Some(file) => Box::new(file),
        None => Box::new(io::stdin().lock()),
    };
    let head = head_of(&mut input)?;
    let is_zip = head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06");
    let mut input = Counted {
        inner: head.as_slice().chain(input),
        count: &count,
    };
    match (&file, size) {
        _ if !is_zip => text(&mut input, path, slack::users_beside(path), &mut out)?,
        (Some(file), Some(size)) => archive::read(
            Counted {
                inner: file,
                count: &count,
            },
            size,
            path,
            &mut out,
        )?,
        _ => {
            // An archive's index is at its end, and a pipe cannot seek.
            let mut copy = tempfile::tempfile()?;
            let size = io::copy(&mut input, &mut copy)?;
            archive::read(copy, size, path, &mut out)?;
        }
    }
    out.finish()
}

/// Reads a file, or a member of an archive, as JSON or Markdown.
pub fn text(input: &mut dyn Read, path: &Path, users: Rc<slack::Users>, out: &mut Out) -> Result {
    let head = head_of(input)?;
    let head = head.strip_prefix(BOM).unwrap_or(&head);
    let shape = shape_of(head, path)?;
    let mut input = BufReader::with_capacity(HEAD, head.chain(input));
    out.open(path);
    let result = match shape {
        Shape::Markdown => return markdown::read(&mut input, path, out),
        Shape::Lines if export::claims(head) => export::read(&mut input, out),
        Shape::Lines => split::lines(&mut input, &mut Transcript::new(path, users, out)),
        Shape::Document => split::document(&mut input, &mut Transcript::new(path, users, out)),
    };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    match result.and_then(|()| out.close()) {
        Err(Stop::Unknown(_))
            if stem.ends_with(".meta") || COMPANIONS.split(' ').any(|name| name == stem) =>
        {
            out.open(path);
            out.ignore("files without messages")
        }
        result => result,
    }
}

fn head_of(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    input.take(HEAD as u64).read_to_end(&mut head)?;
    Ok(head)
}

#[derive(Debug, PartialEq)]
enum Shape {
    /// One JSON value a line.
    Lines,
    /// JSON values that span lines, or an array.
    Document,
    Markdown,
}

fn shape_of(head: &[u8], path: &Path) -> Result<Shape> {
    let head = head.trim_ascii_start();
    let lines = || head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let first = lines().next().unwrap_or_default();
    let named = kind_of(path);
    let mut marks = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    Ok(match (marks.next(), marks.next()) {
        (Some(b'['), Some(b'{')) => Shape::Document,
        (Some(b'['), None | Some(b'[' | b']')) if named != Some(FileType::Markdown) => {
            Shape::Document
        }
        (Some(b'{'), Some(b'"')) => {
            let whole = serde_json::from_slice::<IgnoredAny>(head).is_ok() || is_cut(head);
            let spans_lines = first == b"{" || (is_cut(first) && whole && lines().nth(1).is_some());
            if spans_lines {
                Shape::Document
            } else {
                Shape::Lines
            }
        }
        _ if named == Some(FileType::Markdown) => Shape::Markdown,
        (None, _) => Shape::Lines,
        _ if head.starts_with(b"\x1f\x8b") => {
            return Err(Stop::refused("compressed with gzip; unpack it first"));
        }
        _ if lines().any(|line| line.starts_with(b"{\"")) => Shape::Lines,
        _ if head.contains(&0) => return Err(Stop::refused(NOT_UTF8)),
        _ if named == Some(FileType::Json) => Shape::Lines,
        _ if ["# ", "## ", "### ", "- ", "* ", "---"]
            .iter()
            .any(|mark| first.starts_with(mark.as_bytes())) =>
        {
            Shape::Markdown
        }
        _ => {
            return Err(Stop::Unknown(
                "it is not JSON, and notes need a name that ends in .md".into(),
            ));
        }
    })
}

/// Counts the bytes that pass, for progress.
struct Counted<'a, R> {
    inner: R,
    count: &'a Cell<u64>,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner
            .read(buffer)
            .inspect(|&bytes| self.count.update(|count| count + bytes as u64))
    }
}

impl<R: Seek> Seek for Counted<'_, R> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.inner.seek(position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_counts_for_more_than_the_name() {
        for (name, head, shape) in [
            ("a.md", "{\"role\": \"user\"}\n", Shape::Lines),
            (
                "a.json",
                "{\"role\": \"us\n{\"role\": \"user\"}\n",
                Shape::Lines,
            ),
            ("a.jsonl", "ser\"}\n{\"role\": \"user\"}\n", Shape::Lines),
            (
                "a.jsonl",
                "{\"messages\": [\n{\"role\": \"user\"}\n]}",
                Shape::Document,
            ),
            ("a.txt", "\n[ {", Shape::Document),
            ("a.md", "[[Index]]\n{\"an\": \"example\"}", Shape::Markdown),
            ("-", "# Notes", Shape::Markdown),
        ] {
            assert_eq!(
                shape_of(head.as_bytes(), name.as_ref()).unwrap(),
                shape,
                "{head}"
            );
        }
    }
}
