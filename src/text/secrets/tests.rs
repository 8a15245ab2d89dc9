use std::borrow::Cow;

use proptest::collection::vec;
use proptest::sample::select;

use super::{MASK, PASSES, keywords, mask, replace, rules};
use crate::testing::check;

fn unmarked(example: &str) -> String {
    example.replace(['«', '»', '¦'], "")
}

fn masked(example: &str) -> String {
    let parts: Vec<&str> = example.split(['«', '»']).step_by(2).collect();
    parts.join(MASK)
}

fn assert_masks(example: &str) {
    let expected = masked(example);
    assert_eq!(mask(&unmarked(example)), expected);
    assert_eq!(mask(&expected), expected);
}

#[test]
fn each_rule_finds_and_masks_its_examples() {
    for (index, rule) in rules::all().enumerate() {
        assert!(!rule.examples.is_empty(), "{}", rule.pattern);
        let compiled = rule.compile();
        for example in rule.examples {
            let text = unmarked(example);
            let lower = text.to_ascii_lowercase();
            assert!(
                keywords::by_rule(&lower)[index] && rule.has_cue(&lower),
                "{text}"
            );
            assert_eq!(replace(&text, compiled.find(&text)), masked(example));
            assert_masks(example);
        }
    }
}

#[test]
fn masks_a_random_string_near_a_word_for_a_credential() {
    assert_masks("I rotated the token this morning, so use «Zk4Qm8Rt2Vx6Bn0Lp3Hs» from now on");
    assert_masks("«c7e19b04d2a86f35e0b1c49d7a3f58e2» should work, it's the new key");
}

#[test]
fn masks_all_of_a_long_value() {
    assert_masks(&format!(
        "client-key-data: «{}»\nuser: sam",
        "Zk4Qm8+t2Vx6/n0L".repeat(200)
    ));
    assert_masks(&format!(
        "password = \"«{}»\";",
        "Zk4Qm8#t2Vx6.n0L".repeat(200)
    ));
}

#[test]
fn masks_more_values_than_there_are_passes() {
    assert_masks(&"password=«otter»&token=«abc123»;".repeat(PASSES * 4));
    assert_masks(&format!(
        "Cookie: {}",
        "a=«Zk4Qm8Rt2Vx6Bn0Lp3Hs»; ".repeat(PASSES * 4)
    ));
}

#[test]
fn leaves_ordinary_text_alone() {
    for text in [
        "I use a password manager",
        "the password is stored in Vault",
        "The password is in 1Password, and the password is case-sensitive.",
        "The password is 12 characters long. Send the password to Alice.",
        "token limit is 4096, max_tokens=4096, token: 4096, token: the next one",
        "The secret is patience. The key is consistency.",
        "the token fix is in commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "key: 123e4567-e89b-12d3-a456-426614174000",
        "auth failed, requestId: 'Zk4Qm8Rt2Vx6Bn0Lp3Hs'",
        "my key is ssh-ed25519 AAAAC3Zk4Qm8Rt2Vx6Bn0Lp3Hs",
        "the key comes from parseEd25519KeyFromFile",
        "PASSWORD=$DB_PASSWORD TOKEN=${GH_TOKEN} api_key=os.environ[\"KEY\"] PWD=/home/sam",
        "the API key is in ~/.config/app/key.txt; private_key: /etc/ssl/site.pem",
        "API_KEY=<your key> SECRET_KEY=your-key-here password: ********",
        "pin serde to 1.0.230, pin 3.12 too",
        "postgres://app:$PASSWORD@db:5432/shop and http://localhost:8080/a@b",
        "Use the --password flag, or Bearer authentication",
        "npm_config_registry_url and task-management-system-design",
        "fn login(password: String, access_token: &str, api_key: Option<SecretString>)",
        "connect(password=settings.db_password, token=access_token)",
        "fields = [\"password\", \"nickname\"]; getSecret(\"billing\")",
        "{\"password\": \"Enter your password\"}",
        "password:\n  type: string",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: shop",
        "Rows are identified by position.",
        "the login is slow / flaky; login: src/auth2/form.ts:120",
        "docker run mongo -p 27017:27017; mysql -u root -p shop",
        "Cookie: theme=dark; lang=en-GB",
        "let token = input.parse::<Token![enum]>()?; signing_key: Vec<u8>, secret = pair[:32]",
        "password.encode(\"latin1\"); Token: '#d8dee9'",
        "--- PASS: TestLogin2 (0.01s)",
    ] {
        assert!(matches!(mask(text), Cow::Borrowed(_)), "{}", mask(text));
    }
}

#[test]
fn a_plain_sentence_compiles_no_pattern() {
    let hits = keywords::by_rule("remind me to water the plants on friday");
    assert!(!hits.contains(&true));
}

#[test]
fn masking_twice_changes_nothing() {
    let examples: Vec<String> = rules::all()
        .flat_map(|rule| rule.examples)
        .map(|example| unmarked(example))
        .collect();
    let mut pieces: Vec<String> = examples
        .iter()
        .flat_map(|example| example.split_inclusive([' ', '=', ':', '"', '>', '@']))
        .map(str::to_owned)
        .collect();
    pieces.extend([MASK, "é", "“", "\n", "\\"].map(str::to_owned));
    pieces.extend(examples);
    check(vec(select(pieces), 0..24), |pieces| {
        let text = pieces.concat();
        let once = mask(&text);
        assert_eq!(mask(&once), once);
        // The last resort would hide a rule that never settles.
        assert!(!matches!(once, Cow::Borrowed(MASK)) || text == MASK);
    });
}
