//! Finds long random strings near a word for a credential, whatever the syntax between them.

use std::ops::Range;

use super::MASK;
use super::label::words_of;
use super::shapes::{is_hash, is_listed, is_random, is_reference};
use super::value::{head, tail};

const SHORTEST: usize = 20;

/// How far to look for a word, counted in words so that a mask brings no other string closer.
const WORDS_BEFORE: usize = 10;
const WORDS_AFTER: usize = 6;

/// Bounds the work where words are very long.
const BYTES_AROUND: usize = 300;

const CREDENTIALS: &str = "password passwords passwd passphrase secret secrets token key keys \
    apikey credential credentials creds bearer pat cookie auth authenticate";

/// Words that explain a random string as something public.
const IDENTIFIERS: &str = "id ids sid uuid commit commits sha hash digest checksum fingerprint \
    integrity public pub publishable ssh-rsa rev revision etag cache request trace certificate \
    authority idempotency cursor page nonce address";

pub fn find(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let is_part = |b: &&u8| b.is_ascii_alphanumeric() || b"+/_-".contains(b);
    let mut found = Vec::new();
    let mut start = 0;
    // Testing a candidate from its far end skips most of an ordinary text.
    while let Some(window) = bytes.get(start..start + SHORTEST) {
        if let Some(gap) = window.iter().rposition(|b| !is_part(&b)) {
            start += gap + 1;
            continue;
        }
        let mut end = start + bytes[start..].iter().take_while(is_part).count();
        end += bytes[end..]
            .iter()
            .take(2)
            .take_while(|&&b| b == b'=')
            .count();
        if is_credential(&text[..start], &text[start..end], &text[end..]) {
            found.push(start..end);
        }
        start = end;
    }
    found
}

fn is_credential(before: &str, candidate: &str, after: &str) -> bool {
    if !is_random(candidate) || is_reference(candidate) || is_in_path(before, candidate, after) {
        return false;
    }
    let before = tail(before, BYTES_AROUND).replace(MASK, "*");
    let after = head(after, BYTES_AROUND).replace(MASK, "*");
    let before = || before.split_whitespace().rev();
    let after = || after.lines().take(1).flat_map(str::split_whitespace);
    let is_public_key =
        candidate.starts_with("AAAA") && before().take(1).any(|word| word.contains("ssh-"));
    if is_public_key || mentions(before().take(2), IDENTIFIERS) {
        return false;
    }
    if is_hash(candidate) {
        return mentions(before().take(2), CREDENTIALS)
            && !mentions(before().take(WORDS_BEFORE), IDENTIFIERS);
    }
    mentions(before().take(WORDS_BEFORE), CREDENTIALS)
        || mentions(after().take(WORDS_AFTER), CREDENTIALS)
}

/// Part of a path or an address, where random names are common and harmless.
fn is_in_path(before: &str, candidate: &str, after: &str) -> bool {
    let is_file = after
        .strip_prefix('.')
        .is_some_and(|rest| rest.starts_with(char::is_lowercase));
    let is_folder =
        |part: &str| part.len() > 3 && part.bytes().all(|b| b.is_ascii_lowercase() || b == b'-');
    let is_digest = ["sha1-", "sha256-", "sha384-", "sha512-"]
        .iter()
        .any(|name| candidate.starts_with(name));
    is_file
        || is_digest
        || (candidate.contains('/')
            && (before.ends_with(['.', '~']) || candidate.split('/').any(is_folder)))
}

fn mentions<'a>(words: impl Iterator<Item = &'a str>, list: &str) -> bool {
    words.flat_map(words_of).any(|word| is_listed(list, word))
}
