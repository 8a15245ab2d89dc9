//! A run as a person asks for it: the followed sources, then the jobs, then the kept Markdown.

use super::feed::Tally;
use super::{export, following};
use crate::client::Client;
use crate::error::{Error, Result};
use crate::jobs::{Progress, Report};
use crate::service::RunJobs;

pub struct Night {
    pub followed: Option<Tally>,
    pub reports: Vec<Report>,
    /// Trouble with a source or an export, which is no reason to skip the jobs.
    pub problem: Option<Error>,
}

pub fn run(
    client: &Client,
    names: Vec<String>,
    dry_run: bool,
    progress: &dyn Fn(Progress),
) -> Result<Night> {
    client.hosting(|| {
        let followed = if dry_run {
            Ok(None)
        } else {
            following::catch_up(client)
        };
        let reports = client.call_as(None, RunJobs { names, dry_run }, progress)?;
        let exported = if dry_run {
            Ok(())
        } else {
            export::refresh(client)
        };
        let problem = followed.as_ref().err().cloned().or(exported.err());
        Ok(Night {
            followed: followed.ok().flatten(),
            reports,
            problem,
        })
    })
}
