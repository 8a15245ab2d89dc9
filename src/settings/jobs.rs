//! The job files: each job's schedule and thresholds.

use std::collections::BTreeMap;
use std::path::Path;

use croner::Cron;
use serde::Deserialize;

use super::{files_in, overlaid, parsed, read_text};
use crate::error::{Error, Result};

#[derive(Clone)]
pub struct Job {
    /// The file's name, which is the task's unless the user added the file.
    pub name: String,
    pub schedule: Option<Cron>,
    pub task: Task,
}

impl Job {
    /// The one job that is not done for each person.
    pub fn is_backup(&self) -> bool {
        matches!(self.task, Task::Backup(_))
    }
}

/// Declares each task's thresholds beside its built-in file, in the order of a night.
macro_rules! tasks {
    ($($task:ident $name:literal { $($field:ident: $type:ty),+ })+) => {
        $(
            #[derive(Clone, Deserialize)]
            #[serde(deny_unknown_fields)]
            pub struct $task {
                #[serde(rename = "job")]
                _job: String,
                schedule: String,
                $(pub $field: $type),+
            }
        )+

        #[derive(Clone)]
        pub enum Task {
            $($task($task)),+
        }

        impl Task {
            const NAMES: &[&str] = &[$($name),+];

            pub fn name(&self) -> &'static str {
                match self { $(Self::$task(_) => $name),+ }
            }

            /// The task and its schedule.
            fn read(name: &str, path: &Path, text: &str) -> Result<(Self, String)> {
                match name {
                    $($name => {
                        let file: $task = overlaid(path, text, include_str!(concat!("../../jobs/", $name, ".toml")))?;
                        Ok((Self::$task(file.clone()), file.schedule))
                    })+
                    _ => Err(Error::failed(format!("{}: `{name}` is not a job", path.display()))
                        .hint(format!("set `job` to one of: {}", Self::NAMES.join(", ")))),
                }
            }
        }
    };
}

tasks! {
    Reflect "reflect" { quiet_minutes: u32, keep_above: f32 }
    Promote "promote" { days_said: u32, days_recalled: u32, days_named: u32, name_window_days: u32, times_for_core: u32 }
    Expire "expire" { lapse_days: u32, keep_conversations_days: u32 }
    Compress "compress" { unused_days: u32, related_above: f32, digest_length: usize }
    Backup "backup" { copies: usize, days: usize, weeks: usize, months: usize }
}

fn schedule(path: &Path, text: &str) -> Result<Option<Cron>> {
    if text.trim().eq_ignore_ascii_case("off") {
        return Ok(None);
    }
    let wrong = |cause: &dyn std::fmt::Display| {
        Error::failed(format!(
            "{}: the schedule `{text}` is wrong: {cause}",
            path.display()
        ))
        .hint("write minute, hour, day, month and weekday, as in \"0 3 * * *\"")
    };
    if !text.starts_with('@') && text.split_whitespace().count() != 5 {
        return Err(wrong(&"it does not have five fields"));
    }
    text.parse().map(Some).map_err(|cause| wrong(&cause))
}

pub fn load(folder: &Path) -> Result<Vec<Job>> {
    let mut files: BTreeMap<_, _> = Task::NAMES
        .iter()
        .map(|name| (name.to_string(), folder.join(name).with_extension("toml")))
        .collect();
    for path in files_in(folder) {
        let name = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        if path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
            && !name.starts_with('.')
        {
            files.insert(name, path);
        }
    }
    let job = |(name, path): (String, std::path::PathBuf)| {
        let text = read_text(&path)?;
        let given: toml::Table = parsed(&path, &text)?;
        let task = given
            .get("job")
            .and_then(toml::Value::as_str)
            .unwrap_or(&name)
            .to_lowercase();
        let (task, when) = Task::read(&task, &path, &text)?;
        Ok(Job {
            name,
            schedule: schedule(&path, &when)?,
            task,
        })
    };
    let mut jobs = files.into_iter().map(job).collect::<Result<Vec<_>>>()?;
    jobs.sort_by_key(|job| Task::NAMES.iter().position(|name| *name == job.task.name()));
    Ok(jobs)
}
