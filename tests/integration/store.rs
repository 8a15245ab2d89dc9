//! What may enter the store, and what its views give someone who opens a backup.

use serde_json::{Value, json};

use crate::server::Server;
use crate::support::{Home, count, id};

/// A home with an item in most states, and its export as records.
fn varied() -> (Home, Vec<Value>) {
    let home = Home::new();
    home.json(&[
        "remember",
        "The standup is at 9:30",
        "--tag",
        "work",
        "--project",
        "shop",
    ]);
    let kayak = home.json(&["remember", "I own a red kayak until Friday"]);
    home.json(&["edit", id(&kayak), "--text", "I own a blue kayak"]);
    home.json(&["forget", id(&kayak)]);
    home.json(&["recall", "standup"]);
    home.at("2027-03-11").chat_in(
        Some("shop"),
        &["Remember that in this repo the standup is at 10:15"],
    );
    home.night();
    let records = home.json(&["export"]).as_array().unwrap().clone();
    (home, records)
}

fn as_lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

#[test]
fn a_backup_can_be_queried_through_its_views() {
    let (home, _) = varied();
    home.json(&["run", "backup"]);
    let backup = duckdb::Connection::open(home.json(&["backup"])[0].as_str().unwrap()).unwrap();
    let ask = |sql: &str| {
        backup
            .query_row(sql, [], |row| row.get::<_, String>(0))
            .unwrap()
    };
    let first = "SELECT concat_ws('|', id, text, tags[1], project, status, created_at::DATE) FROM current_items WHERE status = 'active'";
    let listed = home.json(&["list"]);
    assert_eq!(
        ask(first),
        format!(
            "{}|The standup is at 9:30|work|shop|active|2027-03-10",
            id(&listed[0])
        )
    );
    let said = "SELECT concat_ws('|', quote, current_evidence.speaker, project, hour(current_messages.said_at))
                FROM current_evidence JOIN current_messages ON place = conversation AND detail = message";
    assert_eq!(
        ask(said),
        "in this repo the standup is at 10:15|person|shop|9"
    );
}

#[test]
fn a_value_out_of_range_is_refused_by_its_line_and_over_http() {
    let (_, mut records) = varied();
    let line = records
        .iter()
        .position(|record| record["dormouse"] == "item")
        .unwrap();
    records[line]["item"]["confidence"] = json!(1e39);
    let home = Home::new();
    let tally = home.json(&["ingest", &home.write("edited.jsonl", as_lines(&records))]);
    assert!(
        tally["skipped"][0]["place"]
            .as_str()
            .unwrap()
            .ends_with(&format!("edited.jsonl:{}", line + 1)),
        "{tally}"
    );
    assert_eq!((&tally["restored"], count(&home.all())), (&json!(2), 1));

    let server = Server::start();
    let viewer = server.user("eli", "--role viewer");
    let record = &records[line];
    let (status, reply) = server.attempt(
        &viewer,
        "merge_items",
        &json!({"items": [{"id": record["item"]["id"], "record": record, "links": []}]}),
    );
    assert!(
        status == 400 && reply.to_string().contains("confidence"),
        "{reply}"
    );
}

#[test]
fn an_imported_count_of_uses_stays_a_count() {
    let (_, mut records) = varied();
    let record = records
        .iter_mut()
        .find(|record| record["dormouse"] == "item")
        .unwrap();
    record["uses"]["times"] = json!(u32::MAX);
    let item = record["item"].clone();
    let home = Home::new();
    for _ in 0..2 {
        home.json(&["ingest", &home.write("edited.jsonl", as_lines(&records))]);
        home.json(&["recall", "standup"]);
    }
    assert_eq!(home.show(&item)["uses"]["times"], u32::MAX);
    assert!(crate::support::rows_with(&home.path("home/dormouse.duckdb"), "used_at") < 10);
}

#[test]
fn a_backup_whose_items_cannot_be_read_does_not_pass() {
    let (home, _) = varied();
    home.json(&["run", "backup"]);
    home.json(&["note", "Called the bank"]);
    let daemon = home.daemon();
    drop(daemon);
    let store = duckdb::Connection::open(home.path("home/dormouse.duckdb")).unwrap();
    store
        .execute_batch("UPDATE revisions SET confidence = 'inf' WHERE item = 1")
        .unwrap();
    drop(store);
    assert!(home.failure(1, &["run", "backup"]).contains("confidence"));
    assert_eq!(count(&home.json(&["backup"])), 1);
}

/// The JSON pointers of all the values within one.
fn places(value: &Value, path: &str) -> Vec<String> {
    let inner: Vec<_> = match value {
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(name, value)| places(value, &format!("{path}/{name}")))
            .collect(),
        Value::Array(values) => values
            .iter()
            .enumerate()
            .flat_map(|(place, value)| places(value, &format!("{path}/{place}")))
            .collect(),
        _ => Vec::new(),
    };
    [inner, vec![path.to_owned()]].concat()
}

#[test]
fn no_damage_to_an_export_leaves_a_store_that_cannot_be_used() {
    let (_, records) = varied();
    let ids: Vec<_> = records
        .iter()
        .map(|record| record["item"]["id"].clone())
        .filter(Value::is_string)
        .collect();
    let odd = [
        json!([
            null,
            true,
            -1,
            0,
            11,
            255,
            1e39,
            -0.5,
            u32::MAX,
            u64::MAX,
            "",
            " ",
            "\u{0}",
            "'); DROP TABLE revisions; --"
        ]),
        json!([
            "9999-12-30T00:00:00Z",
            "-009000-01-01T00:00:00Z",
            "8999-01-01T00:00:00.123456789Z",
            "7fffffffffffffff"
        ]),
        json!([
            "pending",
            "active",
            "archived",
            "superseded",
            "digest",
            "expired",
            "change",
            "replace",
            "workspace",
            "purged"
        ]),
        json!([[], {}, ids, ids[0], ids[1], "zzzzz", "x".repeat(30_000), {"action": "change", "reason": "", "edit": {"importance": 99}}]),
    ];
    let odd: Vec<_> = odd
        .iter()
        .flat_map(|values| values.as_array().unwrap())
        .collect();
    let mut random =
        fastrand::Rng::with_seed(std::env::var("SEED").map_or(5, |seed| seed.parse().unwrap()));
    let mut file = String::new();
    for round in 0..120 {
        let mut damaged = records.clone();
        // Half are other homes' items, and half merge with those that came before.
        for (place, record) in damaged
            .iter_mut()
            .enumerate()
            .filter(|(_, record)| round % 2 == 0 && record["parts"].is_object())
        {
            record["parts"]["uid"] = json!(format!("{round}0{place}"));
            record["item"]["text"] = json!(format!("Statement {round} of {place}"));
        }
        for _ in 0..3 {
            let record = &mut damaged[random.usize(1..records.len())];
            let place = random.choice(places(record, "")).unwrap();
            *record.pointer_mut(&place).unwrap() = (*random.choice(&odd).unwrap()).clone();
        }
        file += &as_lines(&damaged);
    }

    let home = Home::new();
    let tally = home
        .at("2027-03-12")
        .json(&["ingest", &home.write("damaged.jsonl", file)]);
    assert!(
        tally["restored"].as_u64().unwrap() > 60 && tally["unreadable"].as_u64().unwrap() > 60,
        "{tally}"
    );
    for command in [
        "list --all",
        "review list",
        "context standup",
        "journal",
        "conversations",
        "run",
        "review accept --all",
        "doctor",
    ] {
        home.text(&command.split(' ').collect::<Vec<_>>());
    }
    home.at("2029-01-01").json(&["run"]);
    let items = home.all();
    home.json(&["backup", "restore"]);
    assert_eq!(home.all(), items);
    assert_eq!(
        Home::new().json(&["ingest", &home.export("again.jsonl")])["unreadable"],
        0
    );
}
