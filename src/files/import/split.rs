//! Cuts a stream of JSON into records, so that memory use depends on the largest record and not on
//! the file.
//!
//! Only the boundaries are found here, which is why a malformed record does not take the later ones
//! with it.

use std::io::{BufRead, Read};

use serde::de::IgnoredAny;

use super::Result;
use super::input::{BOM, NOT_UTF8};
use super::json::Json;
use super::records::Transcript;

pub const MAX_RECORD: usize = 64 << 20;
const TOO_LARGE: &str = "the record is larger than 64 MB; split it";
pub const CUT_SHORT: &str = "the record is cut short; ingest the file again once it is whole";

/// The keys under which an export keeps its chats.
pub const WRAPPERS: [&str; 4] = ["conversations", "chats", "left_chats", "list"];

pub fn lines(input: &mut impl BufRead, reader: &mut Transcript) -> Result {
    let mut line = Vec::new();
    while input
        .take(MAX_RECORD as u64 + 1)
        .read_until(b'\n', &mut line)?
        > 0
    {
        let record = line.strip_prefix(BOM).unwrap_or(&line).trim_ascii();
        if line.len() > MAX_RECORD && !line.ends_with(b"\n") {
            reader.out.broken(TOO_LARGE)?;
            input.skip_until(b'\n')?;
        } else if !record.is_empty() {
            parse(record, reader, |json, reader| reader.record(json))?;
        }
        reader.out.line += 1;
        line.clear();
    }
    Ok(())
}

pub fn document(input: &mut impl BufRead, reader: &mut Transcript) -> Result {
    let mut scanner = Scanner {
        input,
        line: 1,
        cut_reported: false,
    };
    while scanner.peek()?.is_some() {
        scanner.value(reader, 0)?;
    }
    Ok(())
}

fn parse(
    record: &[u8],
    reader: &mut Transcript,
    then: impl FnOnce(&Json, &mut Transcript) -> Result,
) -> Result {
    reader.out.progress()?;
    if record.len() > MAX_RECORD {
        return reader.out.broken(TOO_LARGE);
    }
    match str::from_utf8(record).map(Json::parse) {
        Ok(Ok(json)) => then(&json, reader),
        Err(error) if error.error_len().is_some() => reader.out.broken(NOT_UTF8),
        Ok(Err(error)) if !error.is_eof() => {
            let cause = error.to_string();
            let cause = cause
                .rsplit_once(" at line ")
                .map_or(&*cause, |(cause, _)| cause);
            reader.out.line += error.line().saturating_sub(1);
            reader.out.broken(format!("not valid JSON: {cause}"))
        }
        _ => reader.out.broken(CUT_SHORT),
    }
}

/// Whether `json` is valid as far as it goes, but ends too soon.
pub fn is_cut(json: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(json).is_err_and(|error| error.is_eof())
}

struct Scanner<'a, R> {
    input: &'a mut R,
    line: usize,
    cut_reported: bool,
}

impl<R: BufRead> Scanner<'_, R> {
    /// Reads any value, going into the arrays and objects that only hold records.
    fn value(&mut self, reader: &mut Transcript, depth: u8) -> Result {
        match self.peek()? {
            Some(b'[') if depth < 4 => {
                reader.begin_list();
                self.each(reader, |scanner, reader| scanner.value(reader, depth + 1))
            }
            Some(b'{') if depth < 4 => self.object(reader, depth),
            _ => self.record(reader, |json, reader| reader.record(json)),
        }
    }

    /// Gathers an object as one record, except for the fields that can be as large as the file.
    fn object(&mut self, reader: &mut Transcript, depth: u8) -> Result {
        let line = self.line;
        let mut record = b"{".to_vec();
        let mut streamed = false;
        self.each(reader, |scanner, reader| {
            let start = record.len();
            scanner.copy(&mut record)?;
            let key = str::from_utf8(&record[start..])
                .unwrap_or_default()
                .trim_matches('"');
            let next = scanner.peek()?;
            let wraps = WRAPPERS.contains(&key) && matches!(next, Some(b'[' | b'{'));
            let head = (wraps || (key == "messages" && next == Some(b'[')))
                .then(|| closed(record[..start].to_vec()));
            let head = head
                .as_deref()
                .and_then(|head| Json::parse(str::from_utf8(head).ok()?).ok());
            match head {
                Some(head) if wraps && Transcript::is_wrapper(&head) => {
                    reader.begin_export(&head);
                    scanner.value(reader, depth + 1)?;
                }
                Some(head) if !wraps && Transcript::is_telegram_chat(&head) => {
                    scanner.each(reader, |scanner, reader| {
                        scanner.record(reader, |message, reader| reader.message_of(&head, message))
                    })?
                }
                _ => {
                    record.push(b':');
                    scanner.copy(&mut record)?;
                    record.push(b',');
                    record.truncate(MAX_RECORD + 2);
                    return Ok(());
                }
            }
            streamed = true;
            record.truncate(start);
            Ok(())
        })?;
        reader.out.line = line;
        if streamed || self.cut_reported {
            Ok(())
        } else {
            parse(&closed(record), reader, |json, reader| reader.record(json))
        }
    }

    /// Calls `item` at each element or field of the array or object that starts here.
    fn each(
        &mut self,
        reader: &mut Transcript,
        mut item: impl FnMut(&mut Self, &mut Transcript) -> Result,
    ) -> Result {
        let line = self.line;
        self.input.consume(1);
        loop {
            match self.peek()? {
                Some(b']' | b'}') => {
                    self.input.consume(1);
                    return Ok(());
                }
                Some(_) => item(self, reader)?,
                None if std::mem::replace(&mut self.cut_reported, true) => return Ok(()),
                None => {
                    reader.out.line = line;
                    return reader.out.broken(CUT_SHORT);
                }
            }
        }
    }

    fn record(
        &mut self,
        reader: &mut Transcript,
        then: impl FnOnce(&Json, &mut Transcript) -> Result,
    ) -> Result {
        let mut record = Vec::new();
        reader.out.line = self.line;
        self.cut_reported = !self.copy(&mut record)?;
        parse(&record, reader, then)
    }

    /// The next byte that is not white space or a separator.
    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            match self.input.fill_buf()?.first() {
                Some(&byte) if byte.is_ascii_whitespace() || byte == b',' || byte == b':' => {
                    self.line += usize::from(byte == b'\n');
                    self.input.consume(1);
                }
                next => return Ok(next.copied()),
            }
        }
    }

    /// Appends one value to `record`, which stops growing once past the limit. False if the input
    /// ends first.
    fn copy(&mut self, record: &mut Vec<u8>) -> Result<bool> {
        let bare = !matches!(self.peek()?, Some(b'"' | b'[' | b'{'));
        let mut depth = 0_usize;
        let mut quoted = false;
        let mut escaped = false;
        let mut begun = false;
        loop {
            let buffer = self.input.fill_buf()?;
            let end = buffer.iter().position(|&byte| {
                if begun
                    && if bare {
                        b",]}\n".contains(&byte)
                    } else {
                        depth == 0 && !quoted
                    }
                {
                    return true;
                }
                match byte {
                    // No string holds a line break, so an unbalanced quote does no harm beyond its
                    // line.
                    b'\n' => (self.line, quoted, escaped) = (self.line + 1, false, false),
                    _ if escaped => escaped = false,
                    b'\\' => escaped = quoted,
                    b'"' => quoted = !quoted,
                    b'[' | b'{' if !quoted => depth += 1,
                    b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
                    _ => {}
                }
                begun = true;
                false
            });
            let length = end.unwrap_or(buffer.len());
            if record.len() <= MAX_RECORD {
                record.extend_from_slice(&buffer[..length]);
            }
            self.input.consume(length);
            if end.is_some() || length == 0 {
                return Ok(depth == 0 && !quoted);
            }
        }
    }
}

/// Ends an object whose fields each have a comma after them.
fn closed(mut fields: Vec<u8>) -> Vec<u8> {
    fields.pop_if(|last| *last == b',');
    fields.push(b'}');
    fields
}
