//! Checks a home, and says how to mend what is wrong. Each check goes on whatever the others found.

use std::os::unix::fs::PermissionsExt;

use indicatif::HumanBytes;
use serde::Serialize;

use crate::client::{Client, connect};
use crate::error::{Error, Result};
use crate::files::{export, following};
use crate::models::manifest::{Manifest, READER, RERANKER};
use crate::service::{Check, Examine, Health, List};
use crate::settings::{Home, Settings, files_in};
use crate::text::display::counted;

const LEAST_FREE_BYTES: u64 = 100 << 20;

#[derive(Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub ok: bool,
    pub found: String,
    pub mend: Option<String>,
}

impl Finding {
    fn new((check, outcome): (&'static str, Result<String>)) -> Self {
        match outcome {
            Ok(found) => Self {
                check,
                ok: true,
                found,
                mend: None,
            },
            Err(Error { message, hint, .. }) => Self {
                check,
                ok: false,
                found: message,
                mend: hint,
            },
        }
    }
}

pub fn examine(client: &Client) -> Vec<Finding> {
    let home = &client.home;
    let settings = Settings::load(&client.home);
    let mut outcomes = vec![("config", config(home, &settings))];
    if !client.is_at_home() {
        let listed = client.call(List {
            filter: Default::default(),
            limit: Some(0),
        });
        outcomes.push(("server", listed.map(|_| "it takes the token".into())));
        return outcomes.into_iter().map(Finding::new).collect();
    }
    outcomes.extend(
        settings
            .as_ref()
            .ok()
            .map(|settings| ("models", models(settings))),
    );
    let socket = socket(home);
    if settings.is_ok() && socket.is_ok() {
        outcomes.push((
            "store",
            client
                .call(Examine {})
                .map(|()| "all of it can be read".into()),
        ));
        outcomes.extend(
            client
                .call(Check {})
                .ok()
                .map(|health| ("schedule", schedule(&health))),
        );
    }
    outcomes.extend([
        ("index", index(home)),
        ("socket", socket),
        ("disk", disk(home)),
        ("privacy", privacy(home)),
    ]);
    outcomes.into_iter().map(Finding::new).collect()
}

fn config(home: &Home, settings: &Result<Settings>) -> Result<String> {
    settings.as_ref().map_err(Error::clone)?;
    home.identity(None)?;
    export::targets(home)?;
    match following::list(home)?
        .iter()
        .find(|source| !source.exists())
    {
        Some(gone) => Err(
            Error::failed(format!("the followed {} does not exist", gone.display()))
                .hint(format!("run `dormouse source remove {}`", gone.display())),
        ),
        None => Ok("every file can be read".into()),
    }
}

fn models(settings: &Settings) -> Result<String> {
    let mut missing = Vec::new();
    for model in [
        settings.search_model,
        Manifest::built_in(READER),
        Manifest::built_in(RERANKER),
    ] {
        if !crate::models::is_cached_whole(model)? {
            missing.push(model.name.as_str());
        }
    }
    if !missing.is_empty() && crate::models::is_offline() {
        return Err(Error::failed(format!(
            "HF_HUB_OFFLINE is set, and the cache lacks {}",
            missing.join(", ")
        ))
        .hint(
            "run `dormouse doctor --download` on another machine, and copy its model cache here",
        ));
    }
    Ok(match missing.is_empty() {
        true => "all three match their checksums".into(),
        false => format!(
            "not downloaded yet: {}; `dormouse doctor --download` fetches them",
            missing.join(", ")
        ),
    })
}

fn socket(home: &Home) -> Result<String> {
    Ok(match (connect(home)?, home.socket().exists()) {
        (Some(_), _) => "it answers".into(),
        (None, true) => "left by a daemon that was killed; the next one replaces it".into(),
        (None, false) => "no daemon runs, so each command opens the store itself".into(),
    })
}

fn schedule(health: &Health) -> Result<String> {
    match health.jobs.iter().find(|job| job.trouble().is_some()) {
        Some(job) if job.failing => Err(Error::failed(format!("{}: {}", job.name, job.result()))
            .hint(format!("mend that, then run `dormouse run {}`", job.name))),
        Some(job) => Err(Error::failed(format!("{} is overdue", job.name))
            .hint("run `dormouse service install`, or put `dormouse run` in your crontab")),
        None => Ok(match health.jobs.iter().filter(|job| job.paused).count() {
            0 => "no job is failing or overdue".into(),
            paused => format!("{} paused", counted(paused, "job")),
        }),
    }
}

fn index(home: &Home) -> Result<String> {
    match files_in(&home.index_folder()).find(|file| crate::index::is_damaged(file)) {
        Some(file) => Err(Error::failed(format!("{} is damaged", file.display()))
            .hint("stop the daemon and delete that file; it is rebuilt from the store")),
        None => Ok("its files match their checksums".into()),
    }
}

/// A backup and a purge each write a whole copy of the store.
fn disk(home: &Home) -> Result<String> {
    let folder = home
        .data
        .ancestors()
        .find(|folder| folder.exists())
        .unwrap_or(&home.data);
    let space = rustix::fs::statvfs(folder)?;
    let free = space.f_bavail * space.f_frsize;
    let needed = LEAST_FREE_BYTES + 2 * home.store_file().metadata().map_or(0, |file| file.len());
    if free < needed {
        return Err(
            Error::failed(format!("only {} are free", HumanBytes(free))).hint(format!(
                "make room for {}, which a backup or a purge may need",
                HumanBytes(needed)
            )),
        );
    }
    Ok(format!(
        "{} free, with {}",
        HumanBytes(free),
        counted(home.backups().len(), "backup")
    ))
}

fn privacy(home: &Home) -> Result<String> {
    let secret = [
        home.store_file(),
        home.index_folder(),
        home.socket(),
        crate::client::Access::file(home),
    ];
    let is_open = |path: &std::path::PathBuf| {
        path.metadata()
            .is_ok_and(|file| file.permissions().mode() & 0o077 != 0)
    };
    match secret
        .into_iter()
        .chain(home.copies_of_store())
        .find(is_open)
    {
        Some(path) => Err(
            Error::failed(format!("other users may read {}", path.display()))
                .hint(format!("run `chmod -R go= {}`", path.display())),
        ),
        None => Ok("the store, its index and its backups are yours alone".into()),
    }
}
