//! Credentials in sentences.

use super::SPOKEN_LABELS;
use crate::text::secrets::judges;
use crate::text::secrets::rule::Rule;

pub const RULES: &[Rule] = &[
    Rule {
        keywords: SPOKEN_LABELS,
        pattern: r"<label> <for> <is> \**",
        judge: judges::stated,
        examples: &[
            "the wifi password for guests is '«blue horse»'",
            "My password is «sunshine» and the user is bob.",
            "The passphrase is «correct horse battery staple».",
            "the API key for staging is «9f8e7d6c5b4a», keep it safe",
            "Das Passwort ist «Reiher77»",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: SPOKEN_LABELS,
        pattern: r"<label> (?: <for> \ (?:to|as) | \ (?:-|–|—|->|→) | \ (?:has\ been\ |was\ )?
            (?:changed|reset|set)\ to )? <blank>+",
        judge: judges::unlike_a_word,
        examples: &[
            "I changed the password to «hunter2».",
            "log in as admin with password «Tr0ub4dor&3»",
            "aws configure set aws_secret_access_key «wJalr/K7MDENG/bPxRfi»",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "密码|密钥|パスワード|비밀번호",
        pattern: r"<label> (?:是|为|は|는|：|:|\ )+ (?<value> [!-~]+ )",
        judge: judges::unlike_a_word,
        examples: &["我的密码是«hunter2»，别忘了"],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: SPOKEN_LABELS,
        cues: &["\n"],
        pattern: r"<label> <for> (?: (?:\ is|\ below|\ follows)? <quote>? \** \ ?[:=]
            \** | \ is )? <blank>*
            \r?\n \s* (?: ```\w* \s+ | [->]\ )?",
        judge: judges::own_line,
        examples: &[
            "The admin password for the router:\n«Heron#77»\nThanks",
            "My API key is:\n\n```\n«4be07c19d2»\n```",
            "password:\n  «otters»",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: SPOKEN_LABELS,
        cues: &[
            " as ", " is the", " is my", " is our", " is your", " for the",
        ],
        pattern: r#"(?:^|\s) ["'`]? (?<value> [^\s"'`]{6,} ) ["'`]? \ (?:as|is|for)
            \ (?:the|my|your|our|a|an)
            \ (?:[\w-]+\ ){0,2}? <label>"#,
        judge: judges::unlike_a_word,
        examples: &[
            "Try «Heron#77» as the database password.",
            "`«4be07c19d2»` is my API key",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "login|logon|log in|sign in|signin|cred|account|user",
        cues: &["/", ":", ", ", " and "],
        pattern: r#"\b (?: logins? | logon | (?:log|sign)\ ?in | creds | credentials? | account
            | user(?:name)? \ ?(?:/|:|and|&)\ ? pass(?:word)? )
            <for> (?: <is> | \ (?:with|as|using)\x20 | \ -\x20 | \x20 ) \s*
            ["'`]? [\w.@+\\-]+ ["'`]? (?: \ ?/\ ? | : | \ [:|]\x20 | ,\x20 | \ and\x20 )"#,
        judge: judges::paired,
        examples: &[
            "The wiki login is sam / «Heron#77»",
            "creds: deploy:«Heron77»",
            "credentials for staging are sam@example.com/«Heron77», I think",
            "sign in with admin / «otter»",
            "username/password: sam / «otter»",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "pin |pin:|pin=|pin*|cvv|cvc",
        pattern: r"(?:\b|_) (?: pin(?:\ code|\ number)? | cv[vc] ) (?: <for><is> | \ + )",
        judge: judges::digits,
        examples: &[
            "my card's PIN «4821».",
            "The PIN for the office alarm is «4821».",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "door code|gate code|alarm code|access code|safe code|security code",
        pattern: r"\b (?:door|gate|alarm|access|safe|security) \ code (?: <for><is> | \ + )",
        judge: judges::digits,
        examples: &["the door code is «4821#»"],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "password|passphrase",
        cues: &["type ", "enter "],
        pattern: r#"\b (?:type|enter) \ ["'`]? (?<value> [^\s"'`]+ ) ["'`]?
            \ (?:when|at|if|in|into) \ (?:[a-z]+\ ){0,5}? pass(?:word|phrase)"#,
        judge: judges::unlike_a_word,
        examples: &["Enter «Heron#77» at the password prompt."],
        ..Rule::DEFAULT
    },
];
