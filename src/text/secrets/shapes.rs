//! What a string looks like on its own: a word, a reference, a password or a generated key.

use super::label::words_of;

/// Words that talk about a credential, where one could also stand.
const ORDINARY: &str = "a an the in on at of to for from with by as and or but so if is it its my \
    your our his her their that this these those what which where when how not no now still also \
    just only too very really always never either one same different wrong right incorrect \
    invalid valid weak strong long short empty blank missing required optional expired changed \
    reset set stored saved kept sent written hidden unknown known secret secure safe fine ok okay \
    good bad old new due about over under inside behind here there case auto hard easy simple \
    ready gone lost broken shown given something whatever less more please thanks see ask use \
    flag option argument true false null nil none undefined yes text plain plaintext redacted \
    hashed encrypted rejected accepted needed leaked rotated working unchanged password token \
    value 1password 2fa oauth2 argon2 argon2id sha256 base64 pbkdf2 md5 read both we you they \
    must should can will be any each all was are has have then correct present unset enter \
    await email username field input prompt default mandatory necessary enough part available \
    bearer basic placeholder example todo tbd n/a ed25519 hs256 rs256 include omit \
    return continue break options";

const TYPES: &str = "string str bytes bool boolean int integer number varchar char object \
    uint8array uint32 uint64 uint256 bytes32 int32 int64 usize buffer \
    secretstr secretstring securestring";

/// Words in the name of a variable or a placeholder that stands for a credential.
const STAND_INS: &str = "password passwd pass pwd pw passphrase secret secrets token tokens key \
    apikey credential credentials creds api db env config";

const REFERENCE_STARTS: &str = "${ $( {{ #{ %( <% <? ~/ ./ ../ -- yourp process.env \
    os.env env. env: ENV[ self. this. var. &str &' $env: $_ !vault !Ref !Sub arn: vault: /dev/";

pub fn is_listed(list: &str, word: &str) -> bool {
    list.as_bytes()
        .split(|&b| b == b' ')
        .any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

fn has(text: &str, class: fn(&u8) -> bool) -> bool {
    text.as_bytes().iter().any(class)
}

fn is_made_of(text: &str, class: fn(&u8) -> bool, others: &str) -> bool {
    text.bytes()
        .all(|b| class(&b) || others.as_bytes().contains(&b))
}

pub fn is_ordinary(word: &str) -> bool {
    let mut word = word.trim_matches(|c: char| !c.is_alphanumeric());
    if !has(word, u8::is_ascii_digit) {
        word = word.split(['-', '\'', '’']).next().unwrap_or(word);
    }
    word.is_empty() || is_listed(ORDINARY, word) || is_listed(TYPES, word)
}

/// Letters alone, as a word of a sentence has them.
pub fn is_word(text: &str) -> bool {
    text.trim_matches(['!', '(', '*'])
        .chars()
        .all(|c| c.is_alphabetic() || "-/’'".contains(c))
}

/// A variable, path, address or placeholder: it says where a credential is.
pub fn is_reference(text: &str) -> bool {
    REFERENCE_STARTS
        .split(' ')
        .any(|start| text.starts_with(start))
        || is_variable(text)
        || is_placeholder(text)
        || is_path(text)
}

fn is_variable(text: &str) -> bool {
    if let Some(name) = text.trim_start_matches('\\').strip_prefix('$') {
        return is_made_of(name, u8::is_ascii_alphabetic, "_.->")
            || is_made_of(name, u8::is_ascii_uppercase, "_0123456789");
    }
    text.contains('_')
        && is_made_of(text, u8::is_ascii_uppercase, "_%0123456789")
        && words_of(text).iter().any(|word| word.len() > 2)
        && !is_random(text)
}

fn is_placeholder(text: &str) -> bool {
    let is_bracketed = text.strip_prefix(['<', '[', '{']).is_some_and(|inner| {
        let inner = inner.split(['>', ']', '}']).next().unwrap_or(inner);
        is_made_of(inner, u8::is_ascii_alphabetic, " _-.")
    });
    let words = words_of(text);
    let is_description = is_made_of(text, u8::is_ascii_alphabetic, "_-:{}% ")
        && words.iter().any(|word| is_listed(STAND_INS, word))
        && words
            .iter()
            .all(|word| is_listed(STAND_INS, word) || is_ordinary(word));
    is_bracketed
        || is_description
        || words
            .iter()
            .any(|word| is_listed("your redacted placeholder", word))
        || ["%s", "%v", "%q"]
            .iter()
            .any(|format| text.split(':').all(|part| part == *format))
        || text.chars().all(|c| "*xX•.…=>|-_?".contains(c))
        || ["...", "…", "xxxx", "XXXX", "***"]
            .iter()
            .any(|gap| text.contains(gap))
}

fn is_path(text: &str) -> bool {
    let is_plain = is_made_of(text, u8::is_ascii_alphanumeric, "/\\._-:") && !is_random(text);
    let is_file = text.rsplit_once('.').is_some_and(|(_, ending)| {
        let ending = ending.split(':').next().unwrap_or(ending);
        is_listed(
            "pem key json txt yml yaml toml md rs go py js ts tsx sh env p12 pub",
            ending,
        )
    });
    let is_absolute = text.starts_with('/') || text.get(1..3) == Some(":\\");
    text.contains("://") || (is_plain && (is_absolute || is_file))
}

/// A variable, field, call, subscript or generic type, if it stands outside quotes.
pub fn is_code(text: &str) -> bool {
    let (name, arguments) = text.split_at(text.find(['(', '[', '<']).unwrap_or(text.len()));
    let name = name
        .trim_start_matches(['&', '*', '@', ':'])
        .trim_end_matches('!');
    if !is_made_of(name, u8::is_ascii_alphanumeric, "_-.:?") || is_random(name) {
        return false;
    }
    let is_letters = !has(name, u8::is_ascii_digit);
    let is_qualified =
        name.contains("::") || (name.contains('.') && (is_letters || name.contains("._")));
    if arguments.is_empty() {
        let names_credential = words_of(name).iter().any(|word| is_listed(STAND_INS, word));
        let is_variable =
            is_letters && name.starts_with(char::is_lowercase) && !text.contains(['-', '!']);
        return is_qualified || (is_variable && names_credential);
    }
    let is_mixed = has(arguments, u8::is_ascii_digit) && has(arguments, u8::is_ascii_uppercase);
    name.contains(['.', '_', ':'])
        || (is_letters && name.len() > 2 && !is_mixed && !has_random_case(text))
}

/// A date, a version, a colour or a quantity with its unit.
fn is_number(text: &str) -> bool {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || ".,-~+*".contains(c));
    let has_unit = unit.len() < text.len()
        && is_listed(
            "k m s ms h d kb mb gb bit bits byte char chars character digit",
            unit,
        );
    let is_colour = text.len() == 7
        && text
            .strip_prefix('#')
            .is_some_and(|hex| is_made_of(hex, u8::is_ascii_hexdigit, ""));
    has_unit
        || is_colour
        || (text.contains(['.', '-', '/', ',', ':'])
            && is_made_of(text.trim_start_matches('v'), u8::is_ascii_digit, ".-/,:TZ%"))
}

/// Has the digits or symbols that tell a password from the next word of a sentence.
pub fn looks_like_password(text: &str) -> bool {
    let is_address = text.split_once('@').is_some_and(|(_, host)| {
        host.rsplit_once('.')
            .is_some_and(|(_, domain)| domain.len() > 1 && is_word(domain))
    });
    let has_symbol = text
        .trim_matches(['*', '!'])
        .contains(['!', '@', '#', '$', '%', '^', '&', '*']);
    text.len() >= 6
        && has(text, u8::is_ascii_alphabetic)
        && (has(text, u8::is_ascii_digit) || has_symbol || has_random_case(text))
        && !text.contains(char::is_whitespace)
        && !is_address
        && !is_number(text)
        && !is_ordinary(text)
}

/// Generated by a machine, unlike a long name such as `parseEd25519KeyFromFile`.
pub fn is_random(text: &str) -> bool {
    if text.len() < 16 || !is_made_of(text, u8::is_ascii_alphanumeric, "+/=_-.%~:|") {
        return false;
    }
    let is_generated_part = |part: &str| {
        let changes = part
            .as_bytes()
            .windows(2)
            .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
        part.len() >= 16 && changes.count() >= 5
    };
    text.split(|c: char| !c.is_ascii_alphanumeric())
        .any(is_generated_part)
        || has_random_case(text)
}

/// In a name most letters are in runs of one case. In random text the case keeps changing.
fn has_random_case(text: &str) -> bool {
    let in_runs = |class: fn(&u8) -> bool, shortest: usize| -> usize {
        let runs = text.as_bytes().split(|b| !class(b));
        runs.map(<[u8]>::len)
            .filter(|&length| length >= shortest)
            .sum()
    };
    let in_words = in_runs(u8::is_ascii_lowercase, 3) + in_runs(u8::is_ascii_uppercase, 6);
    let letters = in_runs(u8::is_ascii_alphabetic, 1);
    let capitals = in_runs(u8::is_ascii_uppercase, 1);
    let separators = text.bytes().filter(|b| !b.is_ascii_alphanumeric()).count();
    letters >= 10
        && separators * 7 < text.len()
        && (letters..letters * 4).contains(&(capitals * 5))
        && in_words * 2 < letters
}

/// Such as `NAME=value`, unlike base64 with its padding.
pub fn is_assignment(text: &str) -> bool {
    let pair = text.trim_end_matches('=').split_once('=');
    pair.is_some_and(|(name, _)| {
        is_made_of(name, u8::is_ascii_alphabetic, "_-.") && !has_random_case(name)
    })
}

pub fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && is_made_of(text, u8::is_ascii_hexdigit, "-")
}

/// As long as a git object's name or a SHA-256 digest.
pub fn is_hash(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && is_made_of(text, u8::is_ascii_hexdigit, "")
}
