//! Reads the members of a zip archive as streams. Nothing is unpacked to disk.

use std::io::{BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use zip::ZipArchive;
use zip::result::ZipError;

use super::input::{self, FileType};
use super::out::Out;
use super::{Event, Result, Stop, slack};

const MAX_EXPANSION: u64 = 200;

struct Member {
    name: PathBuf,
    index: usize,
    size: u64,
}

pub fn read(file: impl Read + Seek, size: u64, path: &Path, out: &mut Out) -> Result {
    let mut zip = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let members = members(&mut zip)?;
    if members
        .iter()
        .fold(0, |sum, member| member.size.saturating_add(sum))
        / MAX_EXPANSION
        > size
    {
        return Err(Stop::refused(format!(
            "the archive expands to more than {MAX_EXPANSION} times its size; if you trust it, unpack it first"
        )));
    }
    let users = match members
        .iter()
        .find(|member| member.name.ends_with("users.json"))
    {
        Some(member) => Rc::new(slack::Users::read(
            zip.by_index(member.index).map_err(damaged)?,
        )),
        None => Rc::default(),
    };
    let mut known = zip.is_empty();
    for member in members {
        let path = path.join(&member.name);
        // The stated size was checked above, so a member may not outgrow it. One more byte reaches
        // the checksum.
        let mut input = zip
            .by_index(member.index)
            .map_err(damaged)?
            .take(member.size + 1);
        match input::text(&mut input, &path, users.clone(), out) {
            Err(Stop::Unknown(_)) => out.send(Event::Ignored {
                why: "files without messages",
            })?,
            Err(Stop::Unreadable(error)) => {
                known = true;
                out.send(Event::Broken {
                    place: format!("{}:1", path.display()),
                    why: error.to_string(),
                })?;
            }
            result => known = result.map(|()| true)?,
        }
    }
    if known {
        Ok(())
    } else {
        Err(Stop::Unknown("the archive holds none".into()))
    }
}

/// The members worth reading, sorted as a folder's files are.
fn members(zip: &mut ZipArchive<impl Read + Seek>) -> Result<Vec<Member>> {
    let mut members = Vec::new();
    for index in 0..zip.len() {
        let Some(name) = zip.name_for_index(index).transpose().map_err(damaged)? else {
            continue;
        };
        // A name must not pass for a file outside the archive.
        let name: PathBuf = name
            .split(['/', '\\'])
            .filter(|part| !matches!(*part, "" | "." | ".."))
            .collect();
        if input::kind_of(&name).is_some_and(|kind| kind != FileType::Zip)
            && !name.iter().any(input::is_clutter)
        {
            members.push(Member {
                name,
                index,
                size: zip.by_index(index).map_err(damaged)?.size(),
            });
        }
    }
    members.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(members)
}

fn damaged(error: ZipError) -> Stop {
    Stop::refused(format!(
        "cannot read the zip archive ({error}); download it again, or unpack it first"
    ))
}
