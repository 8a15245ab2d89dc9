//! The `demo` command: sample weeks taken through the real nights, in a home that is then thrown
//! away.

use std::collections::BTreeMap;

use jiff::{Timestamp, ToSpan};
use serde::Serialize;

use super::output::Format;
use super::{Cli, render};
use crate::client::Client;
use crate::engine::Clock;
use crate::error::{Error, Result};
use crate::jobs::Report;
use crate::memory::{IncomingMessage, ProjectRef, Role};
use crate::plan::Verdict;
use crate::service::{Decide, Ingest, ItemView, RunJobs, Waiting, Which};
use crate::settings::Home;
use crate::text::display::counted;

const SCRIPT: &str = include_str!("../../demo/weeks.txt");

#[derive(Default)]
struct SampleDay {
    /// The morning's review: a verdict, and words of the candidates that it is for.
    review: Vec<(Verdict, &'static str)>,
    messages: Vec<IncomingMessage>,
}

#[derive(Default, Serialize)]
struct Outcome {
    nights: Vec<Vec<Report>>,
    waiting: Vec<ItemView>,
}

impl Cli {
    fn hour(&self, days_ago: i64, hour: i8) -> Result<Timestamp> {
        let day = self
            .zone
            .to_datetime(self.clock.now())
            .date()
            .checked_sub(days_ago.days())?;
        Ok(self.zone.to_timestamp(day.at(hour, 0, 0, 0))?)
    }

    fn sample_days(&self) -> Result<BTreeMap<i64, SampleDay>> {
        let mut days = BTreeMap::<i64, SampleDay>::new();
        let mut heading = Vec::new();
        for (number, (mark, rest)) in SCRIPT
            .lines()
            .filter_map(|line| line.split_once(' '))
            .filter(|(mark, _)| *mark != "#")
            .enumerate()
        {
            if mark == "=" {
                heading = rest.split(' ').collect();
                continue;
            }
            let days_ago = heading[0].parse()?;
            let day = days.entry(days_ago).or_default();
            match (mark, rest.strip_prefix("reject ")) {
                ("!", Some(words)) => day.review.push((Verdict::Reject, words)),
                ("!", None) => day.review.push((Verdict::Accept, "")),
                _ => day.messages.push(IncomingMessage {
                    conversation: heading[2].into(),
                    id: format!("m{number}"),
                    role: if mark == ">" {
                        Role::User
                    } else {
                        Role::Assistant
                    },
                    speaker: None,
                    at: Some(
                        self.hour(days_ago, heading[1].parse()?)?
                            + (day.messages.len() as i64).minutes(),
                    ),
                    text: rest.replace("\\n", "\n"),
                    channel: Some("demo".into()),
                    project: heading
                        .get(3)
                        .map(|project| ProjectRef::Name(project.to_string())),
                    title: None,
                }),
            }
        }
        Ok(days)
    }

    fn tell(&self, text: String) -> Result<()> {
        if self.out.format == Format::Text {
            self.out.show(&(), || text)
        } else {
            Ok(())
        }
    }

    pub fn demo(&self) -> Result<()> {
        let scratch = tempfile::Builder::new()
            .prefix("dormouse-demo-")
            .tempdir()?;
        let home = Home::locate(Some(scratch.path()))?;
        let mut outcome = Outcome::default();
        let client_at = |at: Timestamp| {
            Client::new(
                home.clone(),
                self.models.clone(),
                Clock::starting_at(at.min(self.clock.now())),
            )
        };
        self.tell(
            "Three weeks of one person's chats with their agents, and one chat from last year.\n"
                .into(),
        )?;
        for (days_ago, SampleDay { review, messages }) in self.sample_days()?.into_iter().rev() {
            for (verdict, words) in review {
                let client = client_at(self.hour(days_ago, 8)?);
                let waiting = client.call(Waiting { limit: None })?.items;
                let ids = waiting
                    .iter()
                    .filter(|item| item.text.contains(words))
                    .map(|item| item.id)
                    .collect();
                let decided = client.call(Decide {
                    which: Which::These(ids),
                    verdict,
                    edit: None,
                    project: None,
                    if_version: None,
                })?;
                let verb = if verdict == Verdict::Reject {
                    "rejects"
                } else {
                    "accepts"
                };
                self.tell(format!(
                    "In the morning the person {verb} {}.\n",
                    counted(decided.len(), "candidate")
                ))?;
            }
            if messages.is_empty() {
                continue;
            }
            self.tell(format!(
                "\n── The night after {} ──\n",
                self.zone
                    .to_datetime(self.hour(days_ago, 12)?)
                    .strftime("%A %Y-%m-%d")
            ))?;
            let client = client_at(self.hour(days_ago - 1, 3)?);
            client.call(Ingest {
                messages,
                dry_run: false,
                reflected: false,
            })?;
            let reports = client.call(RunJobs {
                names: Vec::new(),
                dry_run: false,
            })?;
            reports
                .iter()
                .find_map(|report| report.error.as_ref())
                .map_or(Ok(()), |error| Err(Error::failed(error)))?;
            let eventful: Vec<_> = reports
                .iter()
                .filter(|report| report.job == "reflect" || !report.changes.is_empty())
                .cloned()
                .collect();
            self.tell(render::reports(&eventful))?;
            outcome.nights.push(reports);
        }
        outcome.waiting = client_at(self.clock.now())
            .call(Waiting { limit: None })?
            .items;
        self.out.show(&outcome, || {
            format!(
                "\nThis morning, {} wait for review.\n",
                counted(outcome.waiting.len(), "proposal")
            )
        })?;
        if self.out.is_interactive() {
            self.tell("Press Enter to review them in the console. The demo's home is deleted when you quit.\n".into())?;
            std::io::stdin().lines().next().transpose()?;
            crate::console::run(home, self.clock, Default::default())?;
        }
        Ok(())
    }
}
