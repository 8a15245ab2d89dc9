//! What goes wrong around Dormouse. Each fault gets an error that names it, and loses nothing.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, Signal, prlimit};

use crate::support::{Home, Running, count, signal, texts, wait_until};

fn home_with_a_memory() -> Home {
    let home = Home::new();
    home.json(&["remember", "I live in Leeds"]);
    home
}

#[track_caller]
fn refusal(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(1) && said.contains("\nhint: "),
        "{said}"
    );
    said
}

#[track_caller]
fn assert_whole(home: &Home) {
    assert_eq!(texts(&home.all()), ["I live in Leeds"]);
}

#[test]
fn a_daemon_outlasts_a_disk_that_takes_no_more() {
    let home = home_with_a_memory();
    let daemon = home.daemon();
    let limit = |bytes| {
        prlimit(
            Pid::from_raw(daemon.0.id() as i32),
            Resource::Fsize,
            Rlimit {
                current: bytes,
                maximum: None,
            },
        )
        .unwrap()
    };
    let item = home.json(&["note", "Paid the plumber"]);
    limit(Some(1));
    for command in [
        &["note", "Called the bank"][..],
        &["run", "backup"],
        &["purge", item["id"].as_str().unwrap(), "--yes"],
    ] {
        assert!(
            refusal(&mut home.command(command)).contains("space"),
            "{command:?}"
        );
    }
    assert_eq!(count(&home.json(&["recall", "plumber"])), 1);
    // Room for the log, and none for a checkpoint or a copy.
    limit(Some(200_000));
    assert!(
        refusal(&mut home.command(&["purge", item["id"].as_str().unwrap(), "--yes"]))
            .contains("its bytes remain")
    );
    limit(None);
    assert_whole(&home);
    assert!(home.failure(1, &["doctor"]).contains("1 problem"));
    drop(daemon);
    assert_whole(&home);
    assert_eq!(
        crate::support::files_with(&home.path("home"), "plumber"),
        [""; 0]
    );
}

#[test]
fn a_read_only_home_is_refused() {
    let home = home_with_a_memory();
    let set_modes = |file, folder| {
        for entry in walkdir::WalkDir::new(home.path("home"))
            .into_iter()
            .flatten()
        {
            let mode = if entry.file_type().is_dir() {
                folder
            } else {
                file
            };
            std::fs::set_permissions(entry.path(), PermissionsExt::from_mode(mode)).unwrap();
        }
    };
    set_modes(0o400, 0o500);
    let mut command = home.command(&["note", "Called the bank"]);
    // Root ignores modes unless it gives that right up. For anyone else the call fails, and is not
    // needed.
    let obey_modes = || {
        let _ = rustix::thread::remove_capability_from_bounding_set(
            rustix::thread::CapabilitySet::DAC_OVERRIDE,
        );
        Ok(())
    };
    // SAFETY: it is one system call.
    assert!(refusal(unsafe { command.pre_exec(obey_modes) }).contains("the home must be writable"));
    set_modes(0o600, 0o700);
    assert_whole(&home);
}

#[test]
fn a_damaged_or_newer_store_is_refused_and_left_as_it_is() {
    let home = home_with_a_memory();
    home.json(&["run", "backup"]);
    let path = home.path("home/dormouse.duckdb");
    let good = std::fs::read(home.path("home/dormouse.duckdb")).unwrap();
    duckdb::Connection::open(&path)
        .unwrap()
        .execute_batch("UPDATE settings SET value = '99' WHERE name = 'format'")
        .unwrap();
    let mut flipped = good.clone();
    flipped
        .iter_mut()
        .skip(20_000)
        .step_by(4099)
        .for_each(|byte| *byte ^= 1);
    let newer = std::fs::read(&path).unwrap();
    for (bytes, next) in [
        (newer, "upgrade Dormouse"),
        (flipped, "backup restore"),
        (good[..good.len() / 3].into(), "backup restore"),
        (vec![], "backup restore"),
    ] {
        std::fs::write(&path, &bytes).unwrap();
        for command in [&["list"][..], &["remember", "I live in York"]] {
            assert!(refusal(&mut home.command(command)).contains(next), "{next}");
        }
        assert!(
            String::from_utf8(home.attempt(&["doctor"]).stdout)
                .unwrap()
                .contains(next)
                && std::fs::read(&path).unwrap() == bytes
        );
    }
    home.json(&["backup", "restore"]);
    assert_whole(&home);
}

#[test]
fn a_daemon_of_another_version_is_named() {
    let home = home_with_a_memory();
    let listener = std::os::unix::net::UnixListener::bind(home.path("home/dormouse.sock")).unwrap();
    let other = std::thread::spawn(move || {
        writeln!(listener.accept().unwrap().0, "\"dormouse 0.0.1\"").unwrap()
    });
    assert!(
        refusal(&mut home.command(&["note", "Called the bank"]))
            .contains("the daemon is dormouse 0.0.1")
    );
    other.join().unwrap();
    assert_whole(&home);
}

#[test]
fn a_missing_unreachable_or_damaged_model_is_named_and_the_messages_wait() {
    let home = home_with_a_memory();
    home.chat(&["Our bookkeeper is Ines Carvalho"]);
    let mirror = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", mirror.local_addr().unwrap());
    let without_models = |arguments: &[&str], offline| {
        let mut command = home.command(arguments);
        command
            .env("HF_HUB_CACHE", home.path("models"))
            .env("HF_HUB_OFFLINE", offline)
            .env("HF_ENDPOINT", &address)
            .env("NO_PROXY", "*");
        String::from_utf8(command.output().unwrap().stderr).unwrap()
    };
    assert!(
        without_models(&["doctor"], "1").contains("found 1 problem")
            && without_models(&["doctor"], "0").is_empty()
    );
    assert!(without_models(&["run", "reflect"], "1").contains("or copy the model to"));
    assert_eq!(without_models(&["list"], "1"), "");

    let liar = std::thread::spawn(move || {
        let mut stream = mirror.accept().unwrap().0;
        std::io::BufRead::lines(std::io::BufReader::new(&stream))
            .find(|line| line.as_ref().unwrap().is_empty());
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{{}}").unwrap();
    });
    assert!(
        without_models(&["recall", "Leeds"], "0").contains("does not match its pinned checksum")
    );
    liar.join().unwrap();
    let unreachable = without_models(&["recall", "Leeds"], "0");
    let folder = unreachable
        .split_once("check the network and try again, or copy the model to ")
        .unwrap()
        .1
        .trim();
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        std::fs::write(std::path::Path::new(folder).join(name), "{}").unwrap();
    }
    assert!(without_models(&["recall", "Leeds"], "1").contains("is damaged\nhint: delete it"));
    assert_eq!(count(&home.night()), 2);
}

#[test]
fn a_stop_during_a_job_is_clean_and_the_job_goes_on_later() {
    let home = Home::new();
    let lines: Vec<_> = (0..600)
        .map(|number| format!("Could you look at why test {number} fails on the build machine?"))
        .collect();
    home.write("home/jobs/reflect.toml", "quiet_minutes = 0");
    home.chat(
        &[
            lines.iter().map(String::as_str).collect(),
            vec!["Our bookkeeper is Ines Carvalho"],
        ]
        .concat(),
    );
    let notify = std::os::unix::net::UnixDatagram::bind(home.path("notify")).unwrap();
    notify
        .set_read_timeout(Some(Duration::from_secs(60)))
        .unwrap();
    let mut command = home.at("2027-03-11T04:00:00Z").command(&["daemon"]);
    command
        .env("NOTIFY_SOCKET", home.path("notify"))
        .env("DORMOUSE_LOG_FORMAT", "json");
    let mut daemon = Running(
        command
            .stderr(std::fs::File::create(home.path("log")).unwrap())
            .spawn()
            .unwrap(),
    );
    let told = || {
        let mut bytes = [0; 100];
        notify
            .recv(&mut bytes)
            .map(|length| String::from_utf8_lossy(&bytes[..length]).trim().to_owned())
            .unwrap()
    };
    assert_eq!(told(), "READY=1");
    wait_until("reflect runs", || {
        !home.json(&["jobs"])[0]["running"].is_null()
    });
    signal(daemon.0.id(), Signal::TERM);
    assert!(daemon.0.wait().unwrap().success() && told() == "STOPPING=1");
    assert!(
        home.read("log")
            .lines()
            .all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok())
    );
    assert_eq!(texts(&home.night()), ["Our bookkeeper is Ines Carvalho"]);
}
