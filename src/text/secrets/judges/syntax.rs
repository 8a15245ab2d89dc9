//! Judges for values in code, settings, commands and connection strings.

use super::{labelled, phrase, quoted, random, unless_reference, unlike_a_word, whole_if, word};
use crate::text::secrets::label::{Label, words_of};
use crate::text::secrets::shapes::{
    is_listed, is_random, is_reference, is_word, looks_like_password,
};
use crate::text::secrets::value::{Value, head, tail};

/// After `=` or `:`. With spaces around the sign, a bare word may also be code or prose.
pub fn assigned(value: &Value) -> usize {
    if value.quoted {
        return labelled(value);
    }
    if value.text.starts_with(['=', ':']) && !looks_like_password(value.text) {
        return 0;
    }
    if value.lead.ends_with(':') {
        // With no space it may be a scope (`password:reset`) or a shell's `${PASSWORD:-default}`.
        let is_operator = value.text.starts_with(['-', '=', '?', '+', ':']);
        return if is_operator || is_word(value.text) {
            0
        } else {
            word(value)
        };
    }
    if value.lead.ends_with('=') {
        return labelled(value);
    }
    let is_name = value
        .text
        .bytes()
        .all(|b| b.is_ascii_alphabetic() || b == b'_');
    let is_in_code = value.rest.starts_with([';', ')'])
        || value.rest.starts_with(",\n")
        || value.lead.contains('"');
    if is_name && is_in_code && !is_random(value.text) {
        0
    } else {
        phrase(value)
    }
}

/// The argument of `setPassword`, but not of `getSecret`, which is the name of one.
pub fn argument(value: &Value) -> usize {
    let prefix = tail(value.before, 32)
        .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
        .next();
    let verb = words_of(prefix.unwrap_or_default()).first().copied();
    match verb {
        // A method of the credential, such as `password.encode("utf8")`.
        _ if value.label == Label::Ambiguous && value.lead.contains('.') => 0,
        None => quoted(value),
        Some(verb) if is_listed("set with use api", verb) => quoted(value),
        Some(verb) if is_listed("get read fetch load find has delete", verb) => 0,
        Some(_) if value.quoted => unlike_a_word(value),
        Some(_) => 0,
    }
}

/// The string after a quoted name: its value in a call, but only the next name in a list.
pub fn second_argument(value: &Value) -> usize {
    let opening =
        tail(value.before, 64).trim_end_matches(|c: char| c.is_alphanumeric() || "_-.".contains(c));
    let is_call = opening.trim_end_matches(['"', '\'', ' ']).ends_with('(');
    if is_call || looks_like_password(value.text) {
        quoted(value)
    } else {
        0
    }
}

/// `connect` and `login` take other pairs of strings too, so there a plain word is not enough.
pub fn after_user(value: &Value) -> usize {
    if looks_like_password(value.text) {
        quoted(value)
    } else {
        0
    }
}

/// A `value` field, unless the label was itself the name of a field, as in `key, value = pair`.
pub fn named_value(value: &Value) -> usize {
    if value.quoted || value.lead.contains([':', '"']) || value.lead.ends_with('=') {
        assigned(value)
    } else {
        0
    }
}

/// After a name and a space, which is a setting only if nothing else follows.
pub fn last_word(value: &Value) -> usize {
    if value.ends_line() {
        labelled(value)
    } else {
        0
    }
}

/// The lines of a YAML block, which end where the indentation does.
pub fn block(value: &Value) -> usize {
    if labelled(value) == 0 {
        return 0;
    }
    let indentation = &value.lead[value.lead.rfind('\n').unwrap_or(0)..];
    let mut rest = value.rest;
    while let Some(line) = rest.strip_prefix(indentation) {
        let end = line.find('\n').unwrap_or(line.len());
        if line[..end].contains(": ") {
            break;
        }
        rest = &line[end..];
    }
    value.text.len() + value.rest.len() - rest.len()
}

/// After a long option, unless that takes no value and the next option follows.
pub fn flag(value: &Value) -> usize {
    if value.text.starts_with('-') {
        0
    } else {
        word(value)
    }
}

/// After `-p`, which is a port where the program only names a container.
pub fn unless_port(value: &Value) -> usize {
    let is_port = value
        .text
        .split(':')
        .all(|port| port.len() > 3 && port.parse::<u16>().is_ok());
    if is_port || value.text.starts_with('-') {
        0
    } else {
        unless_reference(value)
    }
}

/// After "identified by", which is also English.
pub fn sql(value: &Value) -> usize {
    let statement = tail(value.before, 80).to_ascii_lowercase();
    let is_statement = ["create ", "alter ", "grant "]
        .iter()
        .any(|verb| statement.contains(verb));
    if is_statement || value.lead.starts_with("IDENTIFIED") {
        word(value)
    } else {
        0
    }
}

/// From the colon after a URL's user to the `@` before its host. Both sides may hold an `@`.
pub fn url_password(value: &Value) -> usize {
    let after_digits = value.text.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_web = ["http", "https", "ws", "wss"]
        .iter()
        .any(|scheme| value.before.ends_with(scheme));
    let is_host = is_web || value.lead.contains('.') || value.lead.contains("localhost");
    let is_port = (2..=5).contains(&(value.text.len() - after_digits.len()))
        && after_digits.starts_with(['/', '?', ',', ';', ')']);
    if (is_host && is_port) || value.lead.contains("git@") {
        return 0;
    }
    let starts_host = |&at: &usize| {
        let host = head(&value.text[at + 1..], 128).split_once(['/', '?', ',']);
        host.is_some_and(|(host, _)| host.contains(['.', ':']) && !host.contains('@'))
    };
    let end = value
        .text
        .match_indices('@')
        .map(|(at, _)| at)
        .find(starts_host);
    let password = &value.text[..end.unwrap_or(value.text.len())];
    let is_filler = password.is_empty() || password == "x-oauth-basic";
    if is_filler || is_reference(password) {
        0
    } else {
        password.len()
    }
}

/// A cookie that may sign someone in, unlike `theme=dark`.
pub fn cookie(value: &Value) -> usize {
    let name = value.lead.to_ascii_lowercase();
    let is_session = ["sess", "sid", "auth", "token", "remember"]
        .iter()
        .any(|word| name.contains(word));
    if is_session {
        whole_if(value, looks_like_password(value.text))
    } else {
        random(value)
    }
}
