//! Credentials in XML, YAML and tables, where the label and the value are often apart.

use super::LABELS;
use crate::text::secrets::judges;
use crate::text::secrets::rule::Rule;

pub const RULES: &[Rule] = &[
    Rule {
        keywords: LABELS,
        cues: &["</"],
        pattern: r#"<label> ["']? (?: \ [\w:-]+="[^"<>\n]*" )* > \s* (?:<!\[CDATA\[)?
            (?<value> [^<\s] (?:[^<\n]*?[^<\s])?? ) (?:\]\]>)? \s* </"#,
        judge: judges::labelled,
        examples: &[
            "<db:Password>«grey heron»</db:Password>",
            r#"<entry key="mail.password">«otter»</entry>"#,
            "<apiKey type=\"live\">\n  <![CDATA[«4be07c19»]]>\n</apiKey>",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: LABELS,
        cues: &["<string>", "<value>"],
        pattern: r#"<label> (?: </(?:key|name) | "[^<>]* ) > \s* <(?:string|value)>
            (?<value> [^<\n]+ ) </"#,
        judge: judges::labelled,
        examples: &[
            "<key>Password</key>\n<string>«otter»</string>",
            "<name>store.password</name><value>«otter»</value>",
        ],
        ..Rule::DEFAULT
    },
    // The name is in one field and the value in the next.
    Rule {
        keywords: LABELS,
        cues: &["value", "default", "content="],
        pattern: r"<label> <quote>? [\s,{]+ (?: (?:type|description|sensitive|id)
            \ *= [^\n>]*? \s+ )*?
            <quote>? (?:(?:parameter)?value|default|content) <quote>? \ * [:=] \ *",
        judge: judges::named_value,
        examples: &[
            "- name: SMTP_PASSWORD\n  value: «otter»",
            r#"<add key="ApiKey" value="«4be07c19»" />"#,
            r#"{"name": "API_TOKEN", "value": "«4be07c19»"}"#,
            "variable \"db_password\" {\n  type = string\n  default = \"«otter»\"\n}",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: LABELS,
        cues: &[r#"value=""#],
        pattern: r#"\b value=" (?<value> [^"\n]+ ) " \s+ (?:name|key|type)=" [\w.-]*?
            <label> "\s*/?>"#,
        judge: judges::labelled,
        examples: &[r#"<input value="«otter»" name="password">"#],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: LABELS,
        cues: &[": >", ": |"],
        pattern: r"<label> (?: \s+ value )? : \ * [|>][+-]? \ *\r?\n <blank>+ (?<value> .+ )",
        judge: judges::block,
        examples: &[
            "password: >-\n  «otter\n  heron»\nuser: sam",
            "- name: API_KEY\n  value: |\n    «4be07c19»",
        ],
        ..Rule::DEFAULT
    },
    // Every entry of a Kubernetes secret is one, whatever its name.
    Rule {
        keywords: "kind: secret",
        within: Some(
            r"kind:\ secret \r?\n (?: [\w\ ].*\n )*? (?:string)?data: \r? ( (?:\n<blank>.*)+ )
            | \n data: \r? ( (?:\n<blank>.*)+ ) \n kind:\ secret \b",
        ),
        pattern: r"\n <blank>+ [\w.-]+ : \ +",
        judge: judges::unless_reference,
        examples: &[
            "kind: Secret\nmetadata:\n  name: shop\ndata:\n  dsn: «b3R0ZXI=»\n  salt: «aGVyb24=»",
            "apiVersion: v1\ndata:\n  dsn: «b3R0ZXI=»\nkind: Secret",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: LABELS,
        cues: &[" |"],
        pattern: r"<label> [*`]* \ * \| \ * `? (?<value> [^\s|`]+ ) `? \ * \|",
        judge: judges::unlike_a_word,
        examples: &["| Password | «Heron77» |"],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: LABELS,
        cues: &["- value:"],
        pattern: r#"-\ value:\ + ["']? (?<value> [^\s"']+ ) ["']? \s+
            name:\ + [\w.-]*? <label>"#,
        judge: judges::labelled,
        examples: &["- value: «otter»\n  name: SMTP_PASSWORD"],
        ..Rule::DEFAULT
    },
];
