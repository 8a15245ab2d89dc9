//! Tells from a name such as `DB_PASSWORD`, `apiKey` or `max_tokens` what its value may be.

use super::MASK;
use super::shapes::is_listed;
use super::value::tail;

const PASSWORD_ENDINGS: &str = "password passwd passphrase passcode passwort kennwort senha \
    contrasena contraseña storepass keypass requirepass masterauth sshpass dbpass dbpwd 密码 \
    パスワード 비밀번호 пароль";

/// Words that make a password of `pass`, which is otherwise a verb or a compiler's stage.
const PASSWORD_OWNERS: &str = "db database user admin root smtp mail email ftp ssh redis mysql pg \
    postgres proxy wifi auth login ldap key store default vpn";

/// Words that make a credential of `key` or `token`, which otherwise belong to maps and parsers.
const KEY_KINDS: &str = "api access secret private auth license licence encryption master account \
    signing client shared subscription app application consumer service admin bot refresh bearer \
    session deploy oauth personal security webhook preshared recovery functions";

/// Words that make a `key` or a `token` harmless.
const HARMLESS_KINDS: &str = "public pub publishable primary foreign cache sort partition \
    idempotency object row page next continuation host max";

/// Endings that do not change what a name stands for.
const QUALIFIERS: &str = "prod production dev staging test live local old new value val data base \
    b hex str string text plain raw confirm confirmation v";

/// Endings of names that describe a credential without holding it.
const DESCRIPTIONS: &str = "id ids name names path file dir url uri endpoint hash sha digest type \
    length len count ref arn header field prefix fingerprint version policy label env var at";

/// What a name says of its value. The less it says, the more the value's look must.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Label {
    /// Any word may be a password.
    Password,
    /// A key may be any word but a short one.
    Key,
    /// Often something else (`token`, `pass`), so the value must not look like a word.
    Ambiguous,
    /// Mostly something else (`key`, `auth`), so the value must look random.
    Weak,
}

impl Label {
    /// Reads the name at the end of `text`.
    pub fn ending(text: &str) -> Option<Self> {
        let text = tail(text, 64);
        if text.ends_with(MASK.trim_end_matches(']')) {
            return None;
        }
        let before = text.trim_end_matches(|c: char| c.is_alphanumeric() || "_-.".contains(c));
        let name = &text[before.len()..];
        if matches!(name, "PASS" | "OLDPWD") {
            return None;
        }
        let mut words = words_of(name);
        while words.last().is_some_and(|word| is_listed(QUALIFIERS, word)) {
            words.pop();
        }
        let last = words.pop()?.to_lowercase();
        let is_constant = !words.is_empty() && !name.contains(char::is_lowercase);
        // In a sentence the kind is a word of its own, as in "API key".
        let word_before = || {
            before
                .strip_suffix(' ')?
                .rsplit(|c: char| !c.is_alphabetic())
                .next()
        };
        let kind = words
            .last()
            .copied()
            .or_else(word_before)
            .unwrap_or_default();
        Self::of_word(&last, kind, is_constant).or_else(|| Self::of_earlier_words(&words, &last))
    }

    fn of_word(word: &str, kind: &str, is_constant: bool) -> Option<Self> {
        if PASSWORD_ENDINGS
            .split(' ')
            .any(|ending| word.ends_with(ending))
        {
            return Some(Self::Password);
        }
        let is_key = is_listed(KEY_KINDS, kind);
        match word {
            "pw" | "pwd" | "psk" | "passe" => Some(Self::Password),
            "pass" if is_constant || is_listed(PASSWORD_OWNERS, kind) => Some(Self::Password),
            "key" | "token" if is_listed(HARMLESS_KINDS, kind) => None,
            "secret" | "token" if is_constant || is_key => Some(Self::Key),
            "secret" if is_listed("jwt cookie hmac totp", kind) => Some(Self::Key),
            "key" if is_key => Some(Self::Key),
            "key" | "auth" if is_constant => Some(Self::Ambiguous),
            "pass" | "passwords" | "secret" | "token" | "credential" | "credentials" | "creds"
            | "bearer" | "密钥" => Some(Self::Ambiguous),
            "key" | "keys" | "secrets" | "auth" | "authorization" | "sig" | "sessionid"
            | "jsessionid" | "phpsessid" => Some(Self::Weak),
            _ => {
                let joined = ["key", "token", "secret"]
                    .iter()
                    .find_map(|end| word.strip_suffix(end))?;
                Some(if is_key || is_listed(KEY_KINDS, joined) {
                    Self::Key
                } else {
                    Self::Weak
                })
            }
        }
    }

    /// For names such as `TOKEN_GITHUB`, which end in what the credential is for.
    fn of_earlier_words(words: &[&str], last: &str) -> Option<Self> {
        let has = |list| words.iter().any(|word| is_listed(list, word));
        if is_listed(DESCRIPTIONS, last) {
            None
        } else if has("password passwd") {
            Some(Self::Ambiguous)
        } else if has("secret secrets token key apikey") {
            Some(Self::Weak)
        } else {
            None
        }
    }
}

/// The words of a name in snake, kebab or camel case.
pub fn words_of(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in name
        .split(|c: char| !c.is_alphabetic())
        .filter(|part| !part.is_empty())
    {
        let mut start = 0;
        for (at, pair) in part.as_bytes().windows(2).enumerate() {
            if pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase() {
                words.push(&part[start..=at]);
                start = at + 1;
            }
        }
        words.push(&part[start..]);
    }
    words
}
