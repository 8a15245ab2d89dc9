//! Credentials in source code and in files of settings.

use super::LABELS;
use crate::text::secrets::judges;
use crate::text::secrets::rule::Rule;

pub const RULES: &[Rule] = &[
    Rule {
        keywords: LABELS,
        cues: &[":", "=", "<-", "："],
        pattern: r"<label> <quote>? [\]*]{0,2} <blank>* (?: :=|=>|\?=|<-|[:=]|： )
            (?:\*\*\ )? <blank>*",
        judge: judges::assigned,
        examples: &[
            "DB_PASSWORD=«otter» ./run",
            "DB_PASSWORD=«topSecretOtter»",
            "host=db user=app password=«otter» sslmode=require",
            "Server=db;Uid=app;Pwd=«Heron77»;Initial Catalog=shop",
            "AccountName=files;AccountKey=«Zk4Qm8+t2Vx6/n0Lp3Hs==»;EndpointSuffix=example",
            "jdbc:mysql://db/shop?user=app&password=«otter»&ssl=true",
            "https://example.com/a?sv=2&sig=«Zk4Qm8Rt2Vx6Bn0Lp3Hs%3D»&se=1",
            r#"ENV["SERVICE_TOKEN"] = "«open-sesame»""#,
            r#"dbPass := "«otter»""#,
            r#"password = "«Very.Secret»""#,
            r"['smtp_password' => '«it\'s 7»']",
            r#"{"client_secret": "«opensesame»"}"#,
            r#"{\"apiKey\":\"«4be07c19»\",\"page\":2}"#,
            r#"password: String::from("«otter»"),"#,
            "**Password:** «hunter2»",
            "password: «swordfish»\nuser: sam",
            "    client-key-data: «TWFkZSB1cCBmb3IgYSB0ZXN0Cg==»",
            "export STRIPE_KEY=«a1b2c3d4e5f6»",
            "TOKEN_STAGING=«Zk4Qm8Rt2Vx6Bn0Lp3Hs»",
        ],
        ..Rule::DEFAULT
    },
    // A type stands between the name and the value.
    Rule {
        keywords: LABELS,
        cues: &[r#"= ""#, r#"=""#, "= '", "='", "= `", r#"(""#, r#"= b""#],
        pattern: r"<label> (?: \??:\ * [\w&'<>\[\]|?.\ ]+? | \[\d*\] |
            \ (?:as\ )?string ) \ * :?= \ *",
        judge: judges::quoted,
        examples: &[
            r#"const API_TOKEN: &'static str = "«4be07c19»";"#,
            r#"password: Optional[str] = "«otter»""#,
            r#"var dbPassword string = "«otter»""#,
            r#"char password[] = "«otter»";"#,
        ],
        ..Rule::DEFAULT
    },
    // A default, or a comparison.
    Rule {
        keywords: LABELS,
        cues: &[
            "??",
            "?:",
            "==",
            "!=",
            r#" or ""#,
            " or '",
            ".equals",
            ".unwrap_or",
            "||",
        ],
        pattern: r"<label> <quote>? [\])]? \ * (?: \|\| | \?\? | \?: | [!=]==? | \bor\b
            | \.(?:equals|unwrap_or)\( ) \ *",
        judge: judges::quoted,
        examples: &[
            r#"process.env.DB_PASSWORD ?? "«otter»""#,
            "if (password === '«otter»') {",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: LABELS,
        cues: &[":-", ":="],
        pattern: r"<label> :[-=] (?<value> [^\s{}]+ ) \}",
        judge: judges::labelled,
        examples: &["${DB_PASSWORD:-«otter»}"],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: LABELS,
        cues: &[r#"(""#, "('"],
        pattern: r"<label> \( \s*",
        judge: judges::argument,
        examples: &[
            r#"source.setPassword("«otter»");"#,
            "client.withApiKey('«4be07c19»')",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: LABELS,
        cues: &[r#"","#, "',"],
        pattern: r"<label> <quote> \s* , \s* (?:default\ ?=\ ?)?",
        judge: judges::second_argument,
        examples: &[
            "define( 'AUTH_PASSWORD', '«otter»' );",
            r#"os.getenv("API_KEY", "«4be07c19»")"#,
            r#"["run", "--password", "«Heron77»"]"#,
        ],
        ..Rule::DEFAULT
    },
    // The argument after a user's name.
    Rule {
        keywords: "auth|credential",
        cues: &[r#"","#, "',"],
        pattern: r#"(?: auth(?:enticat(?:e|ion))? | credentials? ) \ ?=?\ ?
            \( \s* <quote> [^\s"']+ <quote> ,\s*"#,
        judge: judges::quoted,
        examples: &[
            r#"requests.get(url, auth=("sam", "«otter»"))"#,
            r#"new NetworkCredential("sam", "«Heron77»")"#,
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "login(|connect(|connection(|signin(|pdo(",
        cues: &[r#"")"#, "')", r#"","#, "',"],
        pattern: r"(?: login | connect(?:ion)? | signin | pdo )
            \( \s* (?: [^\s,()]+ ,\s* ){1,2}",
        judge: judges::after_user,
        examples: &[
            r#"DriverManager.getConnection(url, "app", "«Heron77»")"#,
            r#"mail.login("sam", "«Heron77»")"#,
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "requirepass|masterauth|env |#define |setx |set -",
        pattern: r"(?m) ^ <blank>* (?: (?:ENV|\#define|setx|set\ -\w+)\ + )?
            (?<name> [A-Z]*_\w+ | requirepass
            | masterauth ) <blank>+",
        judge: judges::last_word,
        examples: &[
            "requirepass «otter»",
            "ENV DB_PASSWORD «otter»",
            r#"#define WIFI_PASS "«grey heron»""#,
        ],
        ..Rule::DEFAULT
    },
];
