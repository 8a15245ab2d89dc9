//! Credentials in command lines and SQL statements.

use super::LABELS;
use crate::text::secrets::judges;
use crate::text::secrets::rule::Rule;

pub const RULES: &[Rule] = &[
    Rule {
        keywords: "curl |http |https |xh |lftp |smbclient ",
        cues: &[" -"],
        pattern: r#"\b (?:curl|https?|xh|lftp|smbclient) \ + <arguments>
            (?: -[a-z]*u | -a | --(?:proxy-)?user | --auth ) [\ =]? ["']? [^\s:%,]+ [:%,]
            (?<value> [^\s"'`]+ )"#,
        judge: judges::unless_reference,
        examples: &[
            "curl -s -u sam:«otter» https://example.com",
            "curl example.com \\\n  --user \"sam:«Heron#77»\"",
            "smbclient //nas/docs -U sam%«otter»",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "mysql|mariadb|7z |7za ",
        cues: &[" -p"],
        pattern: r"\b (?: mysql[a-z]* | mariadb[a-z-]* | 7za? ) \ + <arguments> (?-i:-p)",
        judge: judges::unless_reference,
        examples: &[
            "mysql -u root -p«otter» shop",
            "mysqldump -h db -p'«grey heron»' shop",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "sshpass | login |mongo|redis-cli |sqlcmd |bcp |zip |mosquitto_|ipmitool |\
            ldap",
        cues: &[" -p", " -a ", " -w"],
        pattern: r"\b (?: sshpass \ + -p
            | (?: (?:docker|podman|az|oc|cf|registry)\ login | mongo[a-z]* ) \ + <arguments> -p\x20
            | redis-cli \ + <arguments> -a\x20
            | (?: sqlcmd | bcp | (?:un)?zip | mosquitto_[a-z]+ | ipmitool ) \ + <arguments> (?-i:-P)
            | ldap[a-z]+ \ + <arguments> (?-i:-w) ) \ *",
        judge: judges::unless_port,
        examples: &[
            "sshpass -p «otter» ssh sam@build",
            "docker login -u sam -p «otter» registry.example",
            "redis-cli -h cache -a «otter» ping",
            r#"sqlcmd -S db -U sa -P "«Heron77»""#,
            "ldapsearch -x -w «otter» -b dc=example",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: LABELS,
        cues: &[" -", "--"],
        pattern: r"(?: ^ | [\s`] ) --? [a-z-]*? <label> \ +",
        judge: judges::flag,
        examples: &[
            "login --password «otter» --verbose",
            "deploy --api-key «abc123» --token «xyz789»",
            "keytool -list -storepass «changeit»",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "pass:",
        pattern: r"-(?:pass|passin|passout|password) \ + pass:",
        judge: judges::unless_reference,
        examples: &["openssl rsa -passin pass:«otter» -in site.pem"],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "chpasswd",
        pattern: r#"echo \ + ["']? [\w.-]+ : (?<value> [^\s"']+ ) ["']? \ * \| \ *
            (?:sudo\ )? chpasswd"#,
        judge: judges::unless_reference,
        examples: &["echo 'sam:«otter»' | sudo chpasswd"],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "sudo -s|-stdin|--with-token",
        pattern: r#"(?:echo|printf) \ + (?:-n\ +)? ["']? (?<value> [^\s"']+ ) ["']? \ * \| \ *
            (?: sudo\ (?-i:-S) | <arguments> --(?:password-stdin|stdin|with-token) )"#,
        judge: judges::unless_reference,
        examples: &[
            r#"echo "«otter»" | docker login -u sam --password-stdin"#,
            "echo «otter» | sudo -S true",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "htpasswd |rabbitmqctl |net user |securestring |mysqladmin |secret set ",
        pattern: r"\b (?: htpasswd \ -[a-z]*b[a-z]* \ \S+ \ \S+
            | rabbitmqctl \ (?:add_user|change_password) \ \S+ | net\ user \ \S+
            | ConvertTo-SecureString (?:\ -String)? | mysqladmin \ + <arguments> password
            | secret\ set \ + <arguments> (?:-b|--body|--value) ) \ +",
        judge: judges::word,
        examples: &[
            "htpasswd -bc users sam «otter»",
            "rabbitmqctl add_user app «otter»",
            "ConvertTo-SecureString '«otter»' -AsPlainText",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "identified ",
        pattern: r"\b identified \s+ (?: with\s+\S+\s+ )? (?:by|as) \s+ (?:password\s+)?",
        judge: judges::sql,
        examples: &[
            "ALTER USER 'app'@'%' IDENTIFIED WITH caching_sha2_password BY '«otter»';",
            "create user shop identified by «Heron77»;",
            "CREATE USER shop IDENTIFIED BY «otter»;",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "password",
        cues: &["'"],
        pattern: r"\b (?: (?:with|encrypted|login) \s+ password | set\ password\ for\ \S+
            \ *= ) \s*",
        judge: judges::quoted,
        examples: &[
            "CREATE ROLE app LOGIN PASSWORD '«otter_9»';",
            "SET PASSWORD FOR 'app'@'%' = '«otter»';",
        ],
        ..Rule::DEFAULT
    },
    Rule {
        keywords: "vault login |redis-cli ",
        pattern: r"\b (?: vault\ login | redis-cli \ + <arguments> auth ) \ +",
        judge: judges::unlike_a_word,
        examples: &[
            "vault login «4be07c19d2»",
            "redis-cli -h cache auth «Heron77»",
        ],
        ..Rule::DEFAULT
    },
];
