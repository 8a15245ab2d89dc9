//! The places where a credential may stand, each beside examples that it must match.

mod code;
mod commands;
mod connections;
mod markup;
mod prose;
mod vendors;

use super::rule::Rule;

/// The keywords of a rule whose pattern holds `<label>`.
const LABELS: &str = "pass|pwd|_pw|pw |pw:|pw=|psk|secret|token|key|auth|cred|sessionid|sessid|\
    sig=|senha|contrase|kennwort|密码|密钥|パスワード|비밀번호|ароль";

/// As [`LABELS`], without the words that sentences mostly use in another sense.
const SPOKEN_LABELS: &str = "passw|passphrase|passcode|pass is|_pass|de passe|pwd|pw |pw:|psk|\
    secret|token|key|credential|senha|contrase|kennwort|密码|密钥|パスワード|비밀번호|ароль";

const GROUPS: [&[Rule]; 6] = [
    vendors::RULES,
    connections::RULES,
    commands::RULES,
    code::RULES,
    markup::RULES,
    prose::RULES,
];

pub const COUNT: usize = {
    let mut count = 0;
    let mut group = 0;
    while group < GROUPS.len() {
        count += GROUPS[group].len();
        group += 1;
    }
    count
};

pub fn all() -> impl Iterator<Item = &'static Rule> {
    GROUPS.into_iter().flatten()
}
