//! Masks credentials, so that they are never stored, indexed or repeated to an agent.
//!
//! A pattern finds a place where a credential may stand, and a judge decides whether one does. Patterns are
//! compiled only when one of their keywords occurs, so that a short command pays for none of them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use regex::Regex;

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

const PASSWORD_WORDS: &[&str] = &["passw", "passphrase", "passcode", "_pass", "_pw", "pw ", "pw:", "pw="];
const KEY_WORDS: &[&str] = &["secret", "token", "key"];

const RULES: [Rule; 17] = [
    Rule {
        keywords: &["private key"],
        pattern: r"(?x) -----BEGIN[A-Z0-9\ ]*PRIVATE\ KEY[A-Z\ ]*----- (?:\s+(?:Proc-Type|DEK-Info|Version|Comment):.*)*
            (?: [^-]*-----END[A-Z0-9\ ]*----- | (?:(?:\s|\\[nr])*[A-Za-z0-9+/=]{16,})* (?:\s*\n[A-Za-z0-9+/=]+(?mR:$))? )
            | (?:[A-Za-z0-9+/=]{16,}\s+)+ (?:[A-Za-z0-9+/=]+\s+)? -----END[A-Z0-9\ ]*PRIVATE\ KEY[A-Z\ ]*-----",
        judge: always,
        example: [
            "",
            "-----BEGIN RSA PRIV",
            "ATE KEY-----\nMIIEowIBAAKCAQEA7bq\nx4==\n-----END RSA PRIVATE KEY-----",
            "",
        ],
    },
    Rule {
        keywords: &[
            "sk-",
            "k_live_",
            "k_test_",
            "whsec_",
            "ghp_",
            "gho_",
            "ghu_",
            "ghs_",
            "ghr_",
            "_pat_",
            "glpat-",
            "xox",
            "xapp-",
            "hf_",
            "npm_",
            "pypi-",
            "gsk_",
            "xai-",
            "pplx-",
            "_v1_",
            "shpat_",
            "lin_api_",
            "ntn_",
            "sbp_",
            "tskey-",
            "hvs.",
            "ya29.",
            "gocspx-",
            "aiza",
            "sg.",
            "age-secret",
        ],
        pattern: r"(?x) \b (?: sk- | [sr]k_(?:live|test)_ | whsec_ | gh[pousr]_ | github_pat_ | dckr_pat_ | glpat-
            | xox[a-z]- | xapp- | hf_ | npm_ | pypi- | gsk_ | xai- | pplx- | do[opr]_v1_ | shpat_ | lin_api_ | ntn_ | sbp_
            | tskey- | hvs\. | ya29\. | GOCSPX- | AIza | SG\.[A-Za-z0-9_-]{16,}\. | AGE-SECRET-KEY- ) [A-Za-z0-9_-]{16,}",
        judge: generated,
        example: ["use ", "gh", "p_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8", " for CI"],
    },
    Rule {
        keywords: &["akia", "asia", ":aa"],
        pattern: r"\bA[KS]IA[A-Z0-9]{16}\b|[0-9]{8,10}:AA[A-Za-z0-9_-]{30,}",
        judge: always,
        example: ["id ", "AK", "IAQ3EGRZ7XW2LMN4PB", "."],
    },
    Rule {
        keywords: &["hooks.slack.com", "/api/webhooks/"],
        pattern: r"(?:hooks\.slack\.com/[a-z]+|discord(?:app)?\.com/api/webhooks)/([A-Za-z0-9/_-]{20,})",
        judge: always,
        example: ["https://hooks.slack.com/services/", "T0001/B0002", "/a1B2c3D4e5F6g7H8", ""],
    },
    Rule {
        keywords: &["eyj"],
        pattern: r"\beyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}(?:\.[A-Za-z0-9_-]+)?",
        judge: always,
        example: ["cookie ", "ey", "JhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl", ""],
    },
    Rule {
        keywords: &["authorization"],
        pattern: r#"(?i)authorization["']?[:=] *["']?(?:bearer|basic|token|bot) +([a-z0-9._~+/=-]{6,})"#,
        judge: assigned,
        example: ["-H 'Authorization: Basic ", "c2FtOm", "h1bnRlcg==", "'"],
    },
    Rule {
        keywords: &["bearer "],
        pattern: r"(?i)\bbearer +([a-z0-9._~+/=-]{8,})",
        judge: key,
        example: ["send Bearer ", "9f8e7d", "6c5b4a", " with it"],
    },
    Rule {
        keywords: &["://"],
        pattern: r"://[^\s:/@]*:([^\s/]+)@",
        judge: unless_reference,
        example: ["postgres://app:", "p@ss", "word", "@db.example/shop"],
    },
    Rule {
        keywords: &["curl ", "mysql", "sshpass ", "docker login ", "redis-cli "],
        pattern: r#"(?x) \bcurl\ (?:\S+\ +){0,12}?(?:-u|--user)[\ =]?["']?[^\s:]+:([^\s"']+)
            | (?: \bmysql[a-z]*\ (?:\S+\ +){0,12}?-p | \bsshpass\ -p\ ? | \bdocker\ login\ (?:\S+\ +){0,12}?-p\ +
                | \bredis-cli\ (?:\S+\ +){0,12}?-a\ + ) <value>"#,
        judge: unless_reference,
        example: ["mysql -u root -p", "hun", "ter", " shop"],
    },
    Rule {
        keywords: &["--"],
        pattern: r"(?i)--[a-z-]*(?:<password>|\bpass|<key>|secret|token) +<value>",
        judge: word,
        example: ["login --password ", "hun", "ter", " --verbose"],
    },
    Rule {
        keywords: PASSWORD_WORDS,
        pattern: r#"(?i)<password>(?:=|["'] *[:=]>? *| += +)<value>"#,
        judge: assigned,
        example: ["DB_PASSWORD=", "hun", "ter", " ./run"],
    },
    Rule {
        keywords: KEY_WORDS,
        pattern: r#"(?i)(?:(?:<key>|secret|token)(?:=|["'] *[:=]>? *)|(?:<key>|[a-z][_-](?:secret|token))(?:: +| += +))<value>"#,
        judge: assigned_key,
        example: [r#"{"client_secret": ""#, "open", "sesame", r#""}"#],
    },
    Rule {
        keywords: PASSWORD_WORDS,
        pattern: r"(?i)<password><for><is><value>",
        judge: phrase,
        example: ["the wifi password for guests is '", "blue ", "horse", "'"],
    },
    Rule {
        keywords: &["passw", "passphrase", "passcode", "密码"],
        pattern: r"(?i)<password>(?:<for> to| -)? +<value>|密码[是为：: ]+([!-~]+)",
        judge: unlike_a_word,
        example: ["I changed the password to ", "hun", "ter2", "."],
    },
    Rule {
        keywords: KEY_WORDS,
        pattern: r"(?i)(?:<key>|secret|token)(?:<for><is>| +)<value>|(?-i:_KEY) ?[=:] *<value>",
        judge: key,
        example: ["the API key for staging is ", "9f8e7d", "6c5b4a", ", keep it safe"],
    },
    Rule {
        keywords: &["pin ", "pin:", "pin=", "pin*", "cvv", "cvc"],
        pattern: r"(?i)(?:\b|_)(?:pin(?: code| number)?|cv[vc])(?:<for><is>| +)<value>",
        judge: digits,
        example: ["my card's PIN ", "48", "21", "."],
    },
    Rule {
        keywords: &["door code", "gate code", "alarm code", "access code", "safe code", "security code"],
        pattern: r"(?i)\b(?:door|gate|alarm|access|safe|security) code(?:<for><is>| +)<value>",
        judge: digits,
        example: ["the door code is ", "48", "21#", ""],
    },
];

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
struct Value<'a> {
    text: &'a str,
    quoted: bool,
    /// The text that follows it.
    rest: &'a str,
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

fn always(value: &Value) -> usize {
    value.text.len()
}

fn unless_reference(value: &Value) -> usize {
    value.whole_if(true)
}

/// Unlike `npm_config_registry_url`, which only starts like a vendor's key.
fn generated(value: &Value) -> usize {
    let long_run = value.text.split(['-', '_', '.']).any(|run| run.len() >= 16);
    let mixed = value.has(char::is_ascii_digit) && value.has(char::is_ascii_uppercase);
    if long_run || mixed { value.text.len() } else { 0 }
}

fn assigned(value: &Value) -> usize {
    value.whole_if(value.quoted || !is_ordinary(value.text))
}

/// A short number is a count of a model's tokens.
fn assigned_key(value: &Value) -> usize {
    if value.text.len() < 8 && value.text.parse::<u32>().is_ok() { 0 } else { word(value) }
}

/// One word of a sentence: "stored" in "is stored in Vault" is told from a password by its ending.
fn word(value: &Value) -> usize {
    let goes_on = value.rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    let describes = goes_on && ["ed", "ing", "ly", "ble"].iter().any(|ending| value.text.ends_with(ending));
    let prose = (describes && value.is_word()) || value.text.len() < 4;
    if prose && !value.quoted { 0 } else { assigned(value) }
}

/// As `word`, but a plain word takes the plain words after it along: a passphrase has several.
fn phrase(value: &Value) -> usize {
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
fn unlike_a_word(value: &Value) -> usize {
    let address = value.text.contains('@') && value.text.contains('.');
    let looks = value.has(char::is_ascii_digit) && value.text.len() >= 6 && !address && !is_number(value.text);
    if looks || value.quoted { assigned(value) } else { 0 }
}

/// A date or a version.
fn is_number(text: &str) -> bool {
    text.contains(['.', '-', '/'])
        && text.trim_start_matches('v').chars().all(|c| c.is_ascii_digit() || ".-/".contains(c))
}

fn key(value: &Value) -> usize {
    let mixed = value.has(char::is_ascii_digit) && value.has(char::is_ascii_alphabetic) && !is_number(value.text);
    let long_run = value.text.split(|c: char| !c.is_ascii_alphanumeric()).map(str::len).max().unwrap_or(0);
    value.whole_if(value.text.is_ascii() && !value.text.contains(' ') && (long_run >= 24 || (mixed && long_run >= 8)))
}

fn digits(value: &Value) -> usize {
    let code = value.text.trim_matches(['#', '*', '!']);
    value.whole_if((3..=8).contains(&code.len()) && code.bytes().all(|b| b.is_ascii_digit()))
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
