//! Masks credentials, so that they are never stored, indexed or repeated to an agent.
//!
//! A pattern finds a place where a credential may stand, and a judge decides whether one does. Patterns are
//! compiled only when one of their keywords occurs, so that a short command pays for none of them.

mod judges;
mod rules;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use regex::Regex;

use self::judges::Value;
use self::rules::RULES;

/// What stands in place of a credential.
pub const MASK: &str = "[secret]";

/// A mask can uncover a neighbour (`a=1&password=2`), so masking repeats; the bound keeps it linear.
const PASSES: usize = 8;

/// Replaces every credential in `text` by [`MASK`].
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..PASSES {
        let mut found = find(&text);
        if found.is_empty() {
            break;
        }
        found.sort_by_key(|range| range.start);
        let (mut masked, mut end) = (String::new(), 0);
        for range in found {
            if range.start >= end {
                masked.extend([&text[end..range.start], MASK]);
            }
            end = end.max(range.end);
        }
        text = Cow::Owned(masked + &text[end..]);
    }
    text
}

fn find(text: &str) -> Vec<Range<usize>> {
    static COMPILED: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];
    let lower = text.to_ascii_lowercase();
    let mut found = Vec::new();
    for (rule, regex) in RULES.iter().zip(&COMPILED) {
        if !rule.keywords.iter().any(|keyword| lower.contains(keyword)) {
            continue;
        }
        for captures in regex.get_or_init(|| rule.compile()).captures_iter(text) {
            let Some(group) = captures.iter().flatten().last() else { continue };
            let (start, text_of_value, quoted) = unwrap(group.as_str());
            let start = group.start() + start;
            let value = Value { text: text_of_value, quoted, rest: &text[start + text_of_value.len()..] };
            let length = if value.text.starts_with(MASK.trim_end_matches(']')) { 0 } else { (rule.judge)(&value) };
            found.extend((length > 0).then_some(start..start + length));
        }
    }
    found
}

/// The offset and text of a value without its quotes or the punctuation after it, and whether it had quotes.
fn unwrap(value: &str) -> (usize, &str, bool) {
    if let Some(inner) = value.strip_prefix(['"', '\'', '`', '“', '‘']) {
        let closed = inner.strip_suffix(['"', '\'', '`', '”', '’']);
        return (value.len() - inner.len(), closed.unwrap_or(inner), closed.is_some());
    }
    let next_pair = value.find(['&', ';']).filter(|&at| value[at..].contains('='));
    (0, value[..next_pair.unwrap_or(value.len())].trim_end_matches(['.', ',', ';', ':', ')', '}', ']', '?']), false)
}

struct Rule {
    /// In lower case; every match holds one of them.
    keywords: &'static [&'static str],
    /// Its last group that took part is the value. See `compile` for the names in angle brackets.
    pattern: &'static str,
    /// How many bytes to mask, from the start of the value.
    judge: fn(&Value) -> usize,
    /// Text before, the credential in two halves (which scanners do not flag), and text after.
    #[cfg_attr(not(test), expect(dead_code))]
    example: [&'static str; 4],
}

impl Rule {
    fn compile(&self) -> Regex {
        let pattern = self
            .pattern
            .replace("<value>", r#"("[^"\n]+"|'[^'\n]+'|`[^`\n]+`|“[^“”\n]+”|‘[^‘’\n]+’|["']?[^\s"'`，。]+)"#)
            .replace("<password>", "(?:pass(?:word|wd|phrase|code)|(?:\\b|_)pw|[a-z]_(?:pass|pwd))")
            .replace("<key>", "(?:(?:api|access|secret|private|auth|license|encryption|master)[ _-]?key(?:_base)?)")
            .replace("<for>", r"(?: (?:for|to|of|on|at|in)(?: [^\s,;:=]+){1,5}?)?")
            .replace("<is>", r"(?:(?: is| was|'s|’s)(?: now| still| just| set to)?:? +|\** ?[:=]\** *)")
            .replace(r"\b", r"(?-u:\b)");
        Regex::new(&pattern).expect("the tests compile every pattern")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn each_rule_matches_and_masks_its_example() {
        for rule in &RULES {
            let text = rule.example.concat();
            assert!(rule.compile().is_match(&text), "{text}");
            assert!(rule.keywords.iter().any(|keyword| text.to_lowercase().contains(keyword)), "{text}");
            assert_eq!(mask(&text), [rule.example[0], MASK, rule.example[3]].concat());
        }
    }

    #[test]
    fn masks_the_part_in_guillemets() {
        let marked = Regex::new("«[^»]*»").unwrap();
        for case in [
            "my password is «hunter2»",
            "My password is «sunshine» and the user is bob.",
            "The passphrase is «correct horse battery staple».",
            "**Password:** «hunter2»",
            "password: «swordfish»\nuser: sam",
            "log in as admin with password «Tr0ub4dor&3»",
            "api key: «abcdefgh»",
            "token: «a1b2c3d4e5f6»",
            "export STRIPE_KEY=«a1b2c3d4e5f6»",
            "AWS_SECRET_ACCESS_KEY = «wJalr/K7MDENG/bPxRfi»",
            "https://example.com/?token=«abc123»&page=2&password=«hunter»",
            "run --api-key=«abc123» --token «xyz789»",
            "curl -s -u sam:«hunter» https://example.com",
            "The PIN for the office alarm is «4821».",
            "我的密码是«hunter2»，别忘了",
            concat!("«-----BEGIN PRIV", "ATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\nAQEF»\n\nWhy does it fail?"),
        ] {
            let expected = marked.replace_all(case, MASK);
            assert_eq!(mask(&case.replace(['«', '»'], "")), expected);
            assert_eq!(mask(&expected), expected);
        }
    }

    #[test]
    fn leaves_ordinary_text_alone() {
        for text in [
            "I use a password manager",
            "the password is stored in Vault",
            "The password is in 1Password, and the password is case-sensitive.",
            "The password is 12 characters long. Send the password to Alice.",
            "token limit is 4096, max_tokens=4096, token: 4096",
            "The secret is patience. The key is consistency.",
            "commit 3f786850e387550fdab836ed7e6dc881de23001b, id 123e4567-e89b-12d3-a456-426614174000",
            "PASSWORD=$DB_PASSWORD TOKEN=${GH_TOKEN} api_key=os.environ[\"KEY\"] PWD=/home/sam",
            "the API key is in ~/.config/app/key.txt; private_key: /etc/ssl/site.pem",
            "pin serde to 1.0.230, pin 3.12 too",
            "postgres://app:$PASSWORD@db:5432/shop and http://localhost:8080/a@b",
            "Use the --password flag, or Bearer authentication",
            "npm_config_registry_url and task-management-system-design",
            "fn login(password: String, access_token: &str)",
        ] {
            assert!(matches!(mask(text), Cow::Borrowed(_)), "{}", mask(text));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn masking_twice_changes_nothing(
            text in "(password|token|api key|PIN|--secret| is | for |[=:&'\"“ \n@é.]|://|4821|hunter2|horse|a1b2c3d4e5){0,16}",
        ) {
            let once = mask(&text);
            prop_assert_eq!(mask(&once), once.as_ref());
        }
    }
}
