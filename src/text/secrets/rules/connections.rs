//! Credentials in URLs, connection strings, HTTP headers and the files that clients read.

use crate::text::secrets::judges;
use crate::text::secrets::rule::Rule;

pub const RULES: &[Rule] = &[
    Rule {
        keywords: "://",
        cues: &["@"],
        pattern: r#"://[^\s:/"'<>\[]* : (?<value> [^\s"'`]+ ) @ [\w\[$<{%/]"#,
        judge: judges::url_password,
        examples: &[
            "postgres://app:«p@ss9word»@db.example/shop",
            "amqp://worker:«k/9+Zt#q@1»@queue:5672/jobs",
            "redis://:«otter»@cache.example/0?owner=sam@example.com",
            "smtp://sam@example.com:«Heron77»@mail.example:587",
        ],
        ..Rule::DEFAULT
    },
    // A token in place of the user.
    Rule {
        keywords: "://",
        cues: &["@"],
        pattern: r"://(?<value> [\w.~%+=-]{16,} ) (?: :[\w-]* )? @",
        judge: judges::random,
        examples: &[
            "git fetch https://«c7e19b04d2a86f35e0b1c49d»@git.example/team/app",
            "https://«Zk4Qm8Rt2Vx6Bn0Lp3Hs»:x-oauth-basic@git.example",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "@tcp(|@unix(",
        pattern: r#"\w: (?<value> [^\s"'`:]+ ) @(?:tcp|unix)\("#,
        judge: judges::unless_reference,
        examples: &["app:«Heron/77»@tcp(db:3306)/shop"],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "jdbc:oracle|sqlplus|expdp|impdp",
        pattern: r"(?: jdbc:oracle:\w+: | \b(?:sqlplus|expdp|impdp)\ +(?:-\w+\ +)* )
            \w+ / (?<value> [^\s@]+ )",
        judge: judges::unless_reference,
        examples: &[
            "jdbc:oracle:thin:shop/«Heron77»@db:1521:main",
            "sqlplus -s shop/«otter»",
        ],
        ..Rule::DEFAULT
    },
    // Between semicolons a password may hold spaces, and in braces anything.
    Rule {
        keywords: "password=|pwd=",
        pattern: r#";\ ? (?:password|pwd)= (?<value> \{[^{}\n]+\} | [^\s;"'=][^\n;"'=]* ) ;"#,
        judge: judges::labelled,
        examples: &[
            "Data Source=db;Password=«grey heron 7»;Encrypt=true",
            "Driver=x;UID=app;PWD=«{a;b=7c}»;",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "authorization",
        pattern: r"authorization <quote>? \]? \ * [:=,] \ * <quote>?
            (?:bearer|basic|token|bot|apikey|key) \ + (?<value> [\w.~+/=:|-]{6,} )",
        judge: judges::labelled,
        examples: &[
            "-H 'Authorization: Basic «c2FtOm¦h1bnRlcg==»'",
            r#"headers["Authorization"] = "Token «4be07c19»""#,
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "bearer ",
        pattern: r"\b (?<name> bearer ) \ + (?<value> [\w.~+/=|-]{7,}[\w=] )",
        judge: judges::unlike_a_word,
        examples: &["send Bearer «9f8e7d6c5b4a» with it"],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "cookie|curl ",
        cues: &["=", "{"],
        within: Some(r"(?: cookies?\b | \ -b\ ) .*"),
        pattern: r#"[\w.-]+ (?: = | ["']:\ ?["'] ) (?<value> [^\s;"'`\\]{6,} )"#,
        judge: judges::cookie,
        examples: &[
            "Cookie: theme=dark; sid=«u7Hq20xk»; _shop=«Zk4Qm8Rt2Vx6Bn0Lp3Hs»; lang=en-GB",
            "Set-Cookie: connect.sid=«s%3Ab81c.Qx7»; Max-Age=864000; Path=/",
            "curl -b 'session=«e41b77c0»' example.com",
        ],
    },
    // A line of .netrc.
    Rule {
        keywords: "machine |default login",
        cues: &["password"],
        pattern: r"\b (?: machine\s+\S+ | default ) \s+ (?: (?:login|account|port)\s+\S+\s+ ){1,3}
            password <blank>+",
        judge: judges::labelled,
        examples: &[
            "machine git.example login sam password «otter»",
            "machine git.example\n  login sam\n  password «otter»",
        ],
        ..Rule::DEFAULT
    },
    // A line of .pgpass.
    Rule {
        keywords: ":543|:643|:*:|pgpass",
        pattern: r#"(?m) (?:^|[\s"'`]) (?: [a-z*][\w.-]* | \d+(?:\.\d+){3} ) : (?:\d{4,5}|\*)
            : (?:[a-z][\w-]*|\*) : (?:[a-z][\w.@-]*|\*) : (?<value> [^\s"'`]+ )"#,
        judge: judges::unless_reference,
        examples: &[
            "db.example:5432:shop:app:«otter»",
            "echo '*:*:*:app:«He:ron7»' >> ~/.pgpass",
        ],
        ..Rule::DEFAULT
    },
];
