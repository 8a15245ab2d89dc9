//! Judges for places where the next word of a sentence could stand as well as a credential.

use super::{assigned, labelled, whole_if};
use crate::text::secrets::label::{Label, words_of};
use crate::text::secrets::shapes::{
    is_assignment, is_listed, is_ordinary, is_random, is_uuid, is_word, looks_like_password,
};
use crate::text::secrets::value::{Value, head};

/// One word of a sentence: "stored" in "is stored in Vault" is told from a password by its ending.
pub fn word(value: &Value) -> usize {
    let goes_on = value
        .rest
        .strip_prefix(' ')
        .is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    let describes = ["ed", "ing", "ly", "ble"]
        .iter()
        .any(|ending| value.text.ends_with(ending));
    let is_prose = value.text.len() < 4
        || value.text.starts_with(|c| c >= '\u{3000}')
        || (goes_on && is_word(value.text) && (describes || value.label != Label::Password));
    if is_prose && !value.quoted && !is_random(value.text) {
        0
    } else {
        labelled(value)
    }
}

/// As [`word`], but a plain word takes the plain words after it along: a passphrase has several.
pub fn phrase(value: &Value) -> usize {
    // "correct" mostly judges a password, but it also starts the best-known passphrase.
    let is_famous = value.text == "correct" && value.rest.starts_with(" horse");
    let mut length = if is_famous {
        value.text.len()
    } else {
        word(value)
    };
    if length == 0 || value.quoted || !is_word(value.text) || is_random(value.text) {
        return length;
    }
    let mut rest = head(value.rest, 128);
    for _ in 0..7 {
        let Some(next) = rest.strip_prefix(' ') else {
            break;
        };
        let end = next
            .find(|c: char| !c.is_alphanumeric())
            .unwrap_or(next.len());
        if is_ordinary(&next[..end]) || next[end..].starts_with(['=', ':', '_']) {
            break;
        }
        length += 1 + end;
        rest = &next[end..];
    }
    length
}

/// After "is", where people state a password in plain words but describe a key.
pub fn stated(value: &Value) -> usize {
    if value.label != Label::Password {
        unlike_a_word(value)
    } else if value.lead.trim_end().ends_with([':', '=']) {
        assigned(value)
    } else {
        phrase(value)
    }
}

/// Where the next word of a sentence could stand, only its look tells a credential.
pub fn unlike_a_word(value: &Value) -> usize {
    let text = value.text;
    let is_secret = match value.label {
        Label::Password => {
            let is_numeric = text.len() >= 6 && text.bytes().all(|b| b.is_ascii_digit());
            looks_like_password(text)
                || is_numeric
                || (value.quoted && !value.rest.starts_with('`'))
        }
        Label::Key | Label::Ambiguous => {
            let has_long_run = text
                .split(['-', '_', '.', '/', ':', '='])
                .any(looks_like_key);
            has_long_run || is_random(text) || (value.label == Label::Key && is_grouped_key(text))
        }
        Label::Weak => true,
    };
    if is_secret && !is_assignment(text) {
        labelled(value)
    } else {
        0
    }
}

fn looks_like_key(run: &str) -> bool {
    run.len() >= 8 && looks_like_password(run)
}

/// A UUID or a licence key such as `7KQ2M-X94TB-W3RZP`.
fn is_grouped_key(text: &str) -> bool {
    is_uuid(text)
        || (text.len() >= 14 && !text.contains(char::is_lowercase) && looks_like_password(text))
}

/// On the line after its label, where the next setting or the next sentence could also stand.
pub fn own_line(value: &Value) -> usize {
    if !value.ends_line() {
        return 0;
    }
    let is_list = value.lead.ends_with("- ");
    let is_plain = value.text.len() >= 6 && value.text.bytes().all(|b| b.is_ascii_lowercase());
    if value.label == Label::Password && is_plain && !is_list {
        word(value)
    } else {
        unlike_a_word(value)
    }
}

/// The second half of "user / password", which a path, a port or two alternatives also resemble.
pub fn paired(value: &Value) -> usize {
    let is_path = value.lead.ends_with('/') && value.text.contains('/');
    let lead = value.lead.to_ascii_lowercase();
    let is_announced = lead.starts_with("cred") || lead.contains("pass");
    let is_default_user = words_of(&lead)
        .last()
        .is_some_and(|user| is_listed("admin root guest", user));
    let is_last = value.ends_line() && !lead.ends_with(", ") && !lead.ends_with("and ");
    if is_path {
        0
    } else if looks_like_password(value.text) {
        labelled(value)
    } else if is_default_user || (is_announced && is_last && lead.ends_with([':', ' '])) {
        word(value)
    } else {
        0
    }
}

pub fn digits(value: &Value) -> usize {
    let code = value.text.trim_matches(['#', '*', '!']);
    whole_if(
        value,
        (3..=8).contains(&code.len()) && code.bytes().all(|b| b.is_ascii_digit()),
    )
}
