//! Credentials that their own format gives away, with no label.

use crate::text::secrets::judges;
use crate::text::secrets::rule::Rule;

pub const RULES: &[Rule] = &[
    Rule {
        keywords: "private key",
        pattern: r"(?-i) (?<value> -----BEGIN[A-Z0-9\ ]*PRIVATE\ KEY[A-Z\ ]*-----
            (?: \s+ (?:Proc-Type|DEK-Info|Version|Comment): .* )*
            (?: [^-]*-----END[A-Z0-9\ ]*-----
            | (?: (?:\s|\\[nr])* [A-Za-z0-9+/=]{16,} )* (?: \s*\n[A-Za-z0-9+/=]+(?mR:$) )? )
            | (?:[A-Za-z0-9+/=]{16,}\s+)+ (?:[A-Za-z0-9+/=]+\s+)?
            -----END[A-Z0-9\ ]*PRIVATE\ KEY[A-Z\ ]*----- )",
        judge: judges::always,
        examples: &[
            "«-----BEGIN RSA PRIV¦ATE KEY-----\nMIIEowIBAAKC\n-----END RSA PRIVATE KEY-----»",
            "«-----BEGIN PRIV¦ATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\nAQEF»\n\nWhy does it fail?",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "sk-|k_live_|k_test_|whsec_|ghp_|gho_|ghu_|ghs_|ghr_|_pat_|glpat-|xox|xapp-|\
            hf_|npm_|pypi-|gsk_|xai-|pplx-|_v1_|shpat_|lin_api_|ntn_|sbp_|tskey-|hvs.|\
            ya29.|gocspx-|aiza|sg.|age-secret",
        pattern: r"(?-i) \b (?<value> (?: sk- | [sr]k_(?:live|test)_ | whsec_ | gh[pousr]_
            | github_pat_ | dckr_pat_ | glpat- | xox[a-z]- | xapp- | hf_ | npm_ | pypi- | gsk_
            | xai- | pplx- | do[opr]_v1_ | shpat_ | lin_api_ | ntn_ | sbp_ | tskey- | hvs\.
            | ya29\. | GOCSPX- | AIza | SG\.[\w-]{16,}\. | AGE-SECRET-KEY- ) [\w-]{16,} )",
        judge: judges::generated,
        examples: &["use «gh¦p_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8» for CI"],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "akia|asia|:aa",
        pattern: r"(?-i) (?<value> \bA[KS]IA[A-Z0-9]{16}\b | \d{8,10}:AA[\w-]{30,} )",
        judge: judges::always,
        examples: &["id «AK¦IAQ3EGRZ7XW2LMN4PB»."],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "hooks.slack.com|/api/webhooks/",
        pattern: r"(?: hooks\.slack\.com/[a-z]+ | discord(?:app)?\.com/api/webhooks )
            / (?<value> [\w/-]{20,} )",
        judge: judges::always,
        examples: &["https://hooks.slack.com/services/«T0001/B0002¦/a1B2c3D4e5F6g7H8»"],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "eyj",
        pattern: r"(?-i) \b (?<value> eyJ[\w-]{8,} \.[\w-]{8,} (?:\.[\w-]+)* )",
        judge: judges::always,
        examples: &["cookie «ey¦JhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl»"],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "seed phrase|recovery phrase|mnemonic",
        pattern: r"(?:phrase|mnemonic) <quote>? <is> \s* <quote>?
            (?<value> (?-i: [a-z]{3,8} (?:\ [a-z]{3,8}){11,23} ) ) \b",
        judge: judges::always,
        examples: &["seed phrase: «oak mint lava pond drum fern wolf tide barn kite moss plum»"],
        ..Rule::DEFAULT
    },
];
