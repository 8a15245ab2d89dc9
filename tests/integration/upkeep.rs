//! The unit, the doctor and the manual.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;

use crate::support::{Home, count};

#[test]
fn both_units_pass_systemds_own_check() {
    let home = Home::new();
    let odd = home.path("a \"home\" of 100% $USER");
    for (options, expected) in [
        (&[][..], "WantedBy=default.target"),
        (&["--system", "--account", "nobody"], "ProtectSystem=strict"),
    ] {
        let install = [
            &[
                "service",
                "install",
                "--folder",
                "units",
                "--home",
                odd.to_str().unwrap(),
            ],
            options,
        ]
        .concat();
        home.text(&install);
        let unit = home.read("units/dormouse.service");
        assert!(
            [
                expected,
                "Type=notify",
                "WatchdogSec=",
                r#"a \"home\" of 100%% $USER""#
            ]
            .iter()
            .all(|line| unit.contains(line)),
            "{unit}"
        );
        let mut verify = Command::new("systemd-analyze");
        verify
            .args(options.is_empty().then_some("--user"))
            .arg("verify")
            .arg(home.path("units/dormouse.service"));
        let verified = verify
            .env("XDG_RUNTIME_DIR", home.path(""))
            .output()
            .expect("systemd-analyze is installed");
        let complaints = String::from_utf8_lossy(&verified.stderr)
            .replace("Special user nobody configured, this is not safe!", "");
        assert!(
            verified.status.success() && !complaints.contains("gnoring"),
            "{complaints}"
        );
    }
    home.text(&["service", "uninstall", "--folder", "units"]);
    home.write("units/dormouse.service", "[Service]\n");
    assert!(
        home.failure(1, &["service", "install", "--folder", "units"])
            .contains("not written by Dormouse")
    );
}

#[test]
fn the_doctor_finds_each_fault_and_says_how_to_mend_it() {
    let home = Home::new();
    let notes: String = (0..300)
        .map(|number| format!("{{\"role\": \"assistant\", \"text\": \"step {number}\"}}\n"))
        .collect();
    home.json(&["ingest", &home.write("steps.jsonl", notes)]);
    home.json(&["run"]);
    let faults = || {
        let findings: Value =
            serde_json::from_slice(&home.attempt(&["doctor", "--json"]).stdout).unwrap();
        let faults = findings
            .as_array()
            .unwrap()
            .iter()
            .filter(|finding| finding["ok"] == false && finding["mend"].is_string());
        faults
            .map(|finding| finding["check"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        (count(&home.json(&["doctor"])), faults()),
        (8, String::new())
    );
    for file in walkdir::WalkDir::new(home.path("home"))
        .into_iter()
        .flatten()
    {
        assert_eq!(
            file.path().metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{file:?}"
        );
    }

    let index = "home/index/messages-all-MiniLM-L6-v2";
    let mut bytes = std::fs::read(home.path(index)).unwrap();
    bytes[5000] ^= 1;
    home.write(index, bytes);
    std::fs::set_permissions(
        home.path("home/dormouse.duckdb"),
        PermissionsExt::from_mode(0o644),
    )
    .unwrap();
    home.at("2027-03-20");
    assert_eq!(faults(), "schedule index privacy");
    home.write("home/config.toml", "\nreveiw = \"all\"");
    assert!(faults().starts_with("config") && home.failure(1, &["list"]).contains("config.toml:2"));
}

#[test]
fn the_manual_and_the_completions_know_every_command() {
    let home = Home::new();
    let manual = home.text(&["man"]);
    let script = home.text(&["completions", "bash"]);
    assert!(
        manual.contains(".SS \"dormouse identity promote")
            && manual.contains("if\\-version")
            && script.contains("--keep-both")
    );
}
