//! Slack exports: a folder for each channel with a file for each day, and the people in
//! `users.json`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use serde::Deserialize;

use super::Result;
use super::content::Words;
use super::input::BOM;
use super::json::Json;
use super::out::{Out, RawMessage, Thread};
use super::split::MAX_RECORD;
use crate::memory::Role;

/// Each user's names by id, the one to display first.
#[derive(Default)]
pub struct Users(HashMap<String, Vec<String>>);

impl Users {
    /// Other exports have a `users.json` too, so one that does not fit is no error: speakers then
    /// go by their ids.
    pub fn read(input: impl Read) -> Self {
        #[derive(Deserialize)]
        struct User {
            id: String,
            name: Option<String>,
            real_name: Option<String>,
            profile: Option<Profile>,
        }
        #[derive(Default, Deserialize)]
        struct Profile {
            real_name: Option<String>,
            display_name: Option<String>,
            email: Option<String>,
        }
        let mut input = BufReader::new(input.take(MAX_RECORD as u64));
        if input.fill_buf().is_ok_and(|head| head.starts_with(BOM)) {
            input.consume(BOM.len());
        }
        let users: Vec<User> = serde_json::from_reader(input).unwrap_or_default();
        let names = users.into_iter().map(|user| {
            let profile = user.profile.unwrap_or_default();
            let names = [
                user.real_name,
                profile.real_name,
                profile.display_name,
                user.name,
                profile.email,
            ];
            (
                user.id,
                names
                    .into_iter()
                    .flatten()
                    .filter(|name| !name.is_empty())
                    .collect(),
            )
        });
        Self(names.collect())
    }

    fn names(&self, id: &str) -> impl Iterator<Item = &str> {
        self.0.get(id).into_iter().flatten().map(String::as_str)
    }
}

/// The users of the unpacked export that `day` is a file of, if it is one.
pub fn users_beside(day: &Path) -> Rc<Users> {
    type Version = (PathBuf, SystemTime);
    thread_local! {
        /// An export has thousands of days, which are read one call at a time.
        static LAST: RefCell<(Option<Version>, Rc<Users>)> = RefCell::default();
    }
    let find = || {
        day.file_name()?
            .to_str()?
            .strip_suffix(".json")?
            .parse::<jiff::civil::Date>()
            .ok()?;
        let path = day
            .canonicalize()
            .ok()?
            .parent()?
            .with_file_name("users.json");
        let file = File::open(&path).ok()?;
        let version = Some((path, file.metadata().ok()?.modified().ok()?));
        Some(LAST.with_borrow_mut(|last| {
            if last.0 != version {
                *last = (version, Rc::new(Users::read(file)));
            }
            last.1.clone()
        }))
    };
    find().unwrap_or_default()
}

pub fn message(message: &Json, channel: &str, users: &Users, out: &mut Out) -> Result {
    let subtype = message["subtype"].str();
    if subtype == "bot_message"
        || message["bot_id"].exists()
        || message["user"].str() == "USLACKBOT"
    {
        return out.ignore("bot messages");
    }
    if !matches!(
        subtype,
        "" | "thread_broadcast" | "file_share" | "me_message"
    ) {
        return out.ignore("notices");
    }
    let user = message["user"].name().unwrap_or("someone");
    let profile = &message["user_profile"];
    let inline = ["real_name", "display_name", "name"].map(|key| profile[key].str());
    let names: Vec<_> = users.names(user).chain(inline).chain([user]).collect();
    let conversation = match message["thread_ts"].name() {
        Some(thread) => format!("{channel}/{thread}"),
        None => channel.to_owned(),
    };
    let words = Words::of_text(&plain_text(message["text"].str(), users), &Role::User);
    let said = RawMessage {
        id: message["ts"].name(),
        role: Role::User,
        names: &names,
        at: &message["ts"],
        words,
    };
    out.say(
        Thread {
            conversation,
            channel: Some("slack".into()),
            ..Thread::default()
        },
        said,
    )
}

/// Spells out the mentions and links that Slack writes as `<target|label>`.
fn plain_text(text: &str, users: &Users) -> String {
    let mut pieces = text.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let Some((link, rest)) = piece.split_once('>') else {
            plain.extend(["<", piece]);
            continue;
        };
        let (target, label) = link.split_once('|').unwrap_or((link, ""));
        let label_or = |id| {
            if label.is_empty() {
                id
            } else {
                label.trim_start_matches('@')
            }
        };
        match target.split_at_checked(1) {
            Some(("@", id)) => plain.extend(["@", users.names(id).next().unwrap_or(label_or(id))]),
            Some(("#", id)) => plain.extend(["#", label_or(id)]),
            Some(("!", group)) => plain.extend(["@", label_or(group)]),
            _ if target.ends_with(label) => plain.push_str(label_or(target)),
            _ => plain.extend([label, " (", target, ")"]),
        }
        plain.push_str(rest);
    }
    plain
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_and_links_are_spelled_out() {
        let users =
            Users::read(br#"[{"id": "U1", "name": "kim", "real_name": "Kim Lee"}]"#.as_slice());
        let text = "<@U1> <@U2> <!here> see <#C1|ops>, <https://a.example|the plan> &amp; <mailto:a@b.example|a@b.example>";
        assert_eq!(
            plain_text(text, &users),
            "@Kim Lee @U2 @here see #ops, the plan (https://a.example) & a@b.example"
        );
    }
}
