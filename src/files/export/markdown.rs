//! Writes `MEMORY.md` and a file a day. Only a marked block in each is ours, and readers skip that
//! block.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Target, is_in_work_tree};
use crate::access::Audience;
use crate::client::Client;
use crate::error::{Error, Result};
use crate::memory::{Filter, Kind, Layer};
use crate::service::{ItemView, Journal, List};
use crate::settings::{Home, Settings, files_in, write_atomically};
use crate::text::display::one_line;

const BEGIN: &str = "<!-- dormouse:begin -->";
const END: &str = "<!-- dormouse:end -->";

#[derive(Serialize)]
pub struct Written {
    pub folder: PathBuf,
    pub audience: Audience,
    pub items: usize,
    /// Personal items that a shared audience does not get.
    pub withheld: usize,
    pub files_changed: usize,
}

/// The text on one line, with nothing that Markdown would act on.
fn escaped(text: &str) -> String {
    let line = one_line(text);
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let opens_block = |place: usize, c: char| {
        (place == 0 && "#-+=".contains(c)) || (place == digits && digits > 0 && ".)".contains(c))
    };
    let escape = |(place, c): (usize, char)| {
        ("\\`*_[]<>~&".contains(c) || opens_block(place, c))
            .then_some('\\')
            .into_iter()
            .chain([c])
    };
    line.char_indices().flat_map(escape).collect()
}

/// The file with `body` as its block. What stands around the block is untouched, and an empty block
/// goes.
fn with_block(file: &str, body: &str) -> Option<String> {
    let block = if body.is_empty() {
        String::new()
    } else {
        format!("{BEGIN}\n{body}{END}")
    };
    let Some((before, rest)) = file.split_once(BEGIN) else {
        let gap = ["", "\n", "\n\n"][if file.is_empty() {
            0
        } else if file.ends_with('\n') {
            1
        } else {
            2
        }];
        return Some(if body.is_empty() {
            file.into()
        } else {
            format!("{file}{gap}{block}\n")
        });
    };
    let (inside, after) = rest.split_once(END)?;
    (!inside.contains(BEGIN)).then(|| format!("{before}{block}{after}"))
}

/// Returns whether the file changed.
fn update(path: &Path, body: &str) -> Result<bool> {
    let old = match std::fs::read_to_string(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
        other => crate::error::Doing::doing(other, format!("read {}", path.display()))?,
    };
    let unclosed = || {
        Error::failed(format!("{} has `{BEGIN}` without its end", path.display()))
            .hint(format!("add `{END}` after the block"))
    };
    let new = with_block(&old, body).ok_or_else(unclosed)?;
    if new == old {
        return Ok(false);
    }
    if new.trim().is_empty() && !path.is_symlink() {
        std::fs::remove_file(path)?
    } else {
        write_atomically(path, new)?
    }
    Ok(true)
}

pub fn write_markdown(client: &Client, target: &Target) -> Result<Written> {
    Home::create(&target.folder)?;
    let folder = target.folder.canonicalize()?;
    let zone = Settings::load(&client.home)?.zone;
    let audience = target.audience.unwrap_or(if is_in_work_tree(&folder) {
        Audience::Shared
    } else {
        Audience::Private
    });
    let mut written = Written {
        folder: folder.clone(),
        audience,
        items: 0,
        withheld: 0,
        files_changed: 0,
    };
    let mut bullet = |item: &ItemView| {
        if !audience.may_read(item.scope) {
            written.withheld += 1;
            return String::new();
        }
        written.items += 1;
        let title = item
            .own_title()
            .map(|title| format!("**{}**: ", escaped(title)))
            .unwrap_or_default();
        let remarks = Some(item.remarks(&zone))
            .filter(|remarks| !remarks.is_empty())
            .map(|remarks| format!(" ({})", escaped(&remarks.join(", "))));
        format!(
            "- {title}{}{}\n",
            escaped(&item.text),
            remarks.unwrap_or_default()
        )
    };

    let memories = client
        .call(List {
            filter: Filter {
                layer: Some(Layer::LongTerm),
                ..Filter::default()
            },
            limit: None,
        })?
        .items;
    let mut sections = Vec::new();
    for (kind, heading) in [None].into_iter().chain(Kind::ALL.iter().map(Some)).zip([
        "Core",
        "Preferences",
        "Facts",
        "Corrections",
        "Decisions",
        "Procedures",
        "Policies",
        "Reminders",
        "Events",
        "Digests",
    ]) {
        let belongs = |item: &&ItemView| kind == Some(&item.kind).filter(|_| !item.core);
        let bullets: String = memories
            .iter()
            .rev()
            .filter(belongs)
            .map(&mut bullet)
            .collect();
        if !bullets.is_empty() {
            sections.push(format!("## {heading}\n\n{bullets}"));
        }
    }
    let mut bodies = BTreeMap::from([(folder.join("MEMORY.md"), sections.join("\n"))]);
    // A day whose notes have all gone must lose its block too.
    let is_a_day = |path: &PathBuf| {
        path.file_name()
            .and_then(|name| {
                name.to_str()?
                    .strip_suffix(".md")?
                    .parse::<jiff::civil::Date>()
                    .ok()
            })
            .is_some()
    };
    let days = files_in(&folder.join("memory"));
    bodies.extend(days.filter(is_a_day).map(|path| (path, String::new())));
    for day in client.call(Journal {
        day: None,
        days: u32::MAX as usize,
    })? {
        bodies.insert(
            folder.join(format!("memory/{}.md", day.day)),
            day.notes.iter().map(&mut bullet).collect(),
        );
    }
    for (path, body) in bodies {
        if let Some(parent) = path.parent().filter(|_| !body.is_empty()) {
            Home::create(parent)?;
        }
        written.files_changed += usize::from(update(&path, &body)?);
    }
    Ok(written)
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Parser};

    use super::*;

    #[test]
    fn escaped_text_renders_as_itself() {
        crate::testing::check("[a-b1 #*_`<>!&;.)\\[\\]\\\\~+=\n-]{1,30}", |text| {
            let bullet = format!("- {}", escaped(&text));
            let shown = Parser::new(&bullet).filter_map(|event| {
                if let Event::Text(text) = event {
                    Some(text.into_string())
                } else {
                    None
                }
            });
            assert_eq!(shown.collect::<String>(), one_line(&text), "{bullet}");
        });
    }

    #[test]
    fn only_the_block_changes() {
        let first = with_block("# Mine\r\n- by hand", "- one\n").unwrap() + "below\n";
        assert_eq!(
            with_block(&first, "- two\n").unwrap(),
            format!("# Mine\r\n- by hand\n\n{BEGIN}\n- two\n{END}\nbelow\n")
        );
        assert_eq!(with_block(&format!("{BEGIN}\nmine"), "- one\n"), None);
    }
}
