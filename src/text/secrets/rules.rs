//! The places where a credential may stand, each beside an example that it must match.

use super::Rule;
use super::judges::{
    always, assigned, assigned_key, digits, generated, key, phrase, unless_reference, unlike_a_word, word,
};

const PASSWORD_WORDS: &[&str] = &["passw", "passphrase", "passcode", "_pass", "_pw", "pw ", "pw:", "pw="];
const KEY_WORDS: &[&str] = &["secret", "token", "key"];

pub const RULES: [Rule; 17] = [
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
