//! Decides how much of what a pattern found is a credential. Each judge returns a length in bytes.

mod sentences;
mod syntax;

pub use self::sentences::{digits, own_line, paired, phrase, stated, unlike_a_word, word};
pub use self::syntax::{
    after_user, argument, assigned, block, cookie, flag, last_word, named_value, second_argument,
    sql, unless_port, url_password,
};
use super::label::Label;
use super::shapes::{
    is_code, is_hash, is_listed, is_ordinary, is_random, is_reference, is_uuid, looks_like_password,
};
use super::value::Value;

/// All of the value, unless it only refers to a credential.
fn whole_if(value: &Value, is_secret: bool) -> usize {
    let is_environment = value.lead.ends_with('=')
        && !value.lead.contains(char::is_lowercase)
        && !value.text.contains(['(', '[', '.']);
    let is_literal = is_environment || (value.quoted && !value.rest.starts_with('`'));
    if is_secret && !is_reference(value.text) && (is_literal || !is_code(value.text)) {
        value.text.len()
    } else {
        0
    }
}

pub fn always(value: &Value) -> usize {
    value.text.len()
}

pub fn unless_reference(value: &Value) -> usize {
    if is_reference(value.text) {
        0
    } else {
        value.text.len()
    }
}

/// Unlike `npm_config_registry_url`, which only starts like a vendor's key.
pub fn generated(value: &Value) -> usize {
    let text = value.text;
    let has_long_run = text.split(['-', '_', '.']).any(|run| run.len() >= 16);
    let is_mixed = text.contains(|c: char| c.is_ascii_digit()) && text.contains(char::is_uppercase);
    let is_placeholder = text.ends_with("xxxxxx") || text.ends_with("XXXXXX");
    if (has_long_run || is_mixed) && !is_placeholder {
        text.len()
    } else {
        0
    }
}

pub fn random(value: &Value) -> usize {
    whole_if(value, is_random(value.text) || is_uuid(value.text))
}

/// Where the syntax leaves no doubt that the value belongs to the label.
pub fn labelled(value: &Value) -> usize {
    let text = value.text;
    let is_secret = match value.label {
        Label::Password => !is_ordinary(text) && !is_sentence(value),
        Label::Key => {
            let is_count = text.len() < 8 && text.parse::<u32>().is_ok();
            text.len() >= 6
                && text.is_ascii()
                && !is_count
                && !text.contains(' ')
                && !is_ordinary(text)
        }
        Label::Ambiguous => {
            // The rule for pairs masks the password and keeps the user.
            let is_pair =
                value.lead.starts_with("cred") && !value.quoted && text.contains([':', '/']);
            text.is_ascii() && looks_like_password(text) && !is_pair
        }
        Label::Weak => is_random(text) && !is_hash(text),
    };
    whole_if(value, is_secret)
}

/// A message about a password, or the code between two strings.
fn is_sentence(value: &Value) -> bool {
    value.text.starts_with([' ', ',', ')'])
        || (value.text.contains(' ')
            && value
                .text
                .split(' ')
                .any(|word| is_listed("password must required invalid please", word)))
}

pub fn quoted(value: &Value) -> usize {
    if value.quoted { labelled(value) } else { 0 }
}
