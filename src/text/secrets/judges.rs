//! Decides how much of what a pattern found is a credential.

/// Words that talk about a credential, where one could also stand.
const ORDINARY: &str = "a an the in on at of to for from with by as and or but so if is it its my your our his her their \
    that this these those what which where when how not no now still also just only too very really always never either \
    one same different wrong right incorrect invalid valid weak strong long short empty blank missing required optional \
    expired changed reset set stored saved kept sent written hidden unknown known secret secure safe fine ok okay good bad \
    old new due about over under inside behind here there case auto hard easy simple ready gone lost broken shown given \
    something whatever less more please thanks see ask use flag option argument true false null nil none undefined yes \
    string str text plain plaintext redacted hashed encrypted rejected accepted needed leaked rotated working unchanged \
    password token value 1password 2fa oauth2 argon2 argon2id sha256 base64 pbkdf2 md5 read both";

/// What a pattern found, for a judge.
pub struct Value<'a> {
    pub text: &'a str,
    pub quoted: bool,
    /// The text that follows it.
    pub rest: &'a str,
}

impl Value<'_> {
    fn whole_if(&self, secret: bool) -> usize {
        if secret && !is_reference(self.text) { self.text.len() } else { 0 }
    }

    fn has(&self, class: fn(&char) -> bool) -> bool {
        self.text.chars().any(|c| class(&c))
    }

    /// Letters alone, as a word of a sentence has them.
    fn is_word(&self) -> bool {
        let mut letters = self.text.trim_end_matches('!').chars();
        letters.next().is_none_or(|c| c.is_alphabetic() || c == '(' || c == '-')
            && letters.all(|c| c.is_alphabetic() || "-/’".contains(c))
    }
}

fn is_ordinary(word: &str) -> bool {
    let word = word.trim_matches(|c: char| !c.is_alphanumeric());
    let head = if word.contains(|c: char| c.is_ascii_digit()) { word } else { word.split('-').next().unwrap_or(word) };
    head.is_empty() || ORDINARY.split(' ').any(|ordinary| ordinary.eq_ignore_ascii_case(head))
}

/// A variable, path, address, placeholder or piece of code: it says where a credential is, not what.
fn is_reference(text: &str) -> bool {
    let is_name = |name: &str, class: fn(&u8) -> bool| name.bytes().all(|b| class(&b) || b == b'_');
    let starts = [
        "${",
        "$(",
        "{{",
        "<",
        "~/",
        "./",
        "../",
        "--",
        "your",
        "YOUR",
        "process.env",
        "os.env",
        "env.",
        "self.",
        "&str",
    ];
    starts.iter().any(|start| text.starts_with(start))
        || text.strip_prefix('$').is_some_and(|name| {
            is_name(name, u8::is_ascii_lowercase) || is_name(name, |b| b.is_ascii_uppercase() || b.is_ascii_digit())
        })
        || (text.contains('_') && is_name(text.trim_matches('%'), u8::is_ascii_uppercase))
        || (text.starts_with('/') && text[1..].contains('/') && text.split('/').all(|part| part.len() < 20))
        || text.contains("://")
        || text.split_once('(').is_some_and(|(name, _)| is_name(name, |b| b.is_ascii_lowercase() || b".:".contains(b)))
        || text.chars().all(|c| "*x•.…=>|".contains(c))
}

pub fn always(value: &Value) -> usize {
    value.text.len()
}

pub fn unless_reference(value: &Value) -> usize {
    value.whole_if(true)
}

/// Unlike `npm_config_registry_url`, which only starts like a vendor's key.
pub fn generated(value: &Value) -> usize {
    let long_run = value.text.split(['-', '_', '.']).any(|run| run.len() >= 16);
    let mixed = value.has(char::is_ascii_digit) && value.has(char::is_ascii_uppercase);
    if long_run || mixed { value.text.len() } else { 0 }
}

pub fn assigned(value: &Value) -> usize {
    value.whole_if(value.quoted || !is_ordinary(value.text))
}

/// A short number is a count of a model's tokens.
pub fn assigned_key(value: &Value) -> usize {
    if value.text.len() < 8 && value.text.parse::<u32>().is_ok() { 0 } else { word(value) }
}

/// One word of a sentence: "stored" in "is stored in Vault" is told from a password by its ending.
pub fn word(value: &Value) -> usize {
    let goes_on = value.rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    let describes = goes_on && ["ed", "ing", "ly", "ble"].iter().any(|ending| value.text.ends_with(ending));
    let prose = (describes && value.is_word()) || value.text.len() < 4;
    if prose && !value.quoted { 0 } else { assigned(value) }
}

/// As `word`, but a plain word takes the plain words after it along: a passphrase has several.
pub fn phrase(value: &Value) -> usize {
    let mut length = word(value);
    if length > 0 && !value.quoted && value.is_word() && value.rest.starts_with(' ') {
        let mut rest = value.rest;
        for _ in 0..7 {
            let Some(next) = rest.strip_prefix(' ') else { break };
            let end = next.find(|c: char| !c.is_alphanumeric()).unwrap_or(next.len());
            if is_ordinary(&next[..end]) {
                break;
            }
            length += 1 + end;
            rest = &next[end..];
        }
    }
    length
}

/// With no "is" before it, only its look tells a password from the next word.
pub fn unlike_a_word(value: &Value) -> usize {
    let address = value.text.contains('@') && value.text.contains('.');
    let looks = value.has(char::is_ascii_digit) && value.text.len() >= 6 && !address && !is_number(value.text);
    if looks || value.quoted { assigned(value) } else { 0 }
}

/// A date or a version.
fn is_number(text: &str) -> bool {
    text.contains(['.', '-', '/'])
        && text.trim_start_matches('v').chars().all(|c| c.is_ascii_digit() || ".-/".contains(c))
}

pub fn key(value: &Value) -> usize {
    let mixed = value.has(char::is_ascii_digit) && value.has(char::is_ascii_alphabetic) && !is_number(value.text);
    let long_run = value.text.split(|c: char| !c.is_ascii_alphanumeric()).map(str::len).max().unwrap_or(0);
    value.whole_if(value.text.is_ascii() && !value.text.contains(' ') && (long_run >= 24 || (mixed && long_run >= 8)))
}

pub fn digits(value: &Value) -> usize {
    let code = value.text.trim_matches(['#', '*', '!']);
    value.whole_if((3..=8).contains(&code.len()) && code.bytes().all(|b| b.is_ascii_digit()))
}
