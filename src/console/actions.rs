//! What each action does, and when it cannot be done.

use super::app::{App, Mode, Notice};
use super::backend::{Event, Lane};
use super::filters::Filters;
use super::form::{Form, Purpose, field};
use super::keys::Action;
use super::rows::Content;
use crate::client::Client;
use crate::console::tabs::Tab;
use crate::error::Result;
use crate::files::night;
use crate::jobs::{JobStatus, Progress, Report};
use crate::memory::{self, ItemId, Layer, Scope, Status};
use crate::plan::{Verb, Verdict};
use crate::service::{Apply, Decide, ItemView, PatchIdentity, Pause, Share, Undo, Which};
use crate::text::display::{clipped, counted};

fn reported(what: &str, items: &[ItemView]) -> String {
    let subject = if let [only] = items {
        format!("“{}”", clipped(&only.text, 44))
    } else {
        counted(items.len(), "item")
    };
    format!("{subject} {what}. u undoes it.")
}

impl App {
    pub fn job(&self) -> Option<&JobStatus> {
        if let Content::Job(job) = &self.rows().selected()?.content {
            Some(job)
        } else {
            None
        }
    }

    /// Why an action would do nothing now.
    pub fn obstacle(&self, action: Action) -> Option<&'static str> {
        let rows = self.rows();
        let item = self.rows().item();
        let needs = |is_so: bool, otherwise| (!is_so).then_some(otherwise);
        let needs_item = |is_so: fn(&ItemView) -> bool, otherwise| match item {
            Some(item) => needs(!rows.marks.is_empty() || is_so(item), otherwise),
            None => Some("Nothing is selected."),
        };
        match action {
            Action::Decide(Verdict::KeepBoth) => needs_item(
                |item| item.proposes(memory::Action::Replace),
                "This one replaces nothing.",
            ),
            Action::Decide(_)
            | Action::AcceptFrom
            | Action::Mark
            | Action::Edit
            | Action::EditOutside => needs_item(|_| true, ""),
            Action::Share if !self.has_team() => Some("There is nobody to share with."),
            Action::ToIdentity
                if self
                    .health
                    .as_ref()
                    .and_then(|health| health.you.as_ref())
                    .is_some_and(|you| !you.role.manages()) =>
            {
                Some("Only an owner or an admin may change the identity.")
            }
            Action::Share
            | Action::ToIdentity
            | Action::TogglePin
            | Action::Apply(Verb::Archive) => {
                needs_item(|item| item.status == Status::Active, "It is not active.")
            }
            Action::Apply(Verb::Restore) => needs_item(
                |item| !item.status.is_live() || !item.folds.is_empty(),
                "It has not been put away.",
            ),
            Action::Apply(Verb::Promote) => needs_item(
                |item| item.layer == Layer::Note,
                "It is in long-term memory already.",
            ),
            Action::Apply(_) => needs_item(
                |item| item.status != Status::Forgotten,
                "It is forgotten already.",
            ),
            Action::More => needs(rows.total > rows.all.len(), "No more are waiting."),
            Action::Run { .. } | Action::RunNight if self.running.is_some() => {
                Some("A job is running already.")
            }
            Action::Run { .. } | Action::TogglePause => {
                needs(self.job().is_some(), "Select a job first.")
            }
            Action::Undo if self.tab == Tab::Log => {
                needs(rows.selected().is_some(), "Nothing is selected.")
            }
            Action::Zoom | Action::Step(_) => {
                needs(rows.selected().is_some(), "The list is empty.")
            }
            Action::Clear => {
                let is_narrowed = self.tab == Tab::Memories
                    && (!self.query().is_empty() || self.filters != Filters::default());
                needs(
                    is_narrowed || !rows.marks.is_empty(),
                    "There is nothing to clear. q quits.",
                )
            }
            _ => None,
        }
    }

    pub fn act(&mut self, action: Action) {
        if let Some(obstacle) = self.obstacle(action) {
            return self.notice = self
                .rows()
                .is_loaded
                .then(|| Notice::Problem(obstacle.into()));
        }
        let item = self.rows().item().cloned();
        match action {
            Action::Decide(verdict) => self.decide(self.rows().chosen(), verdict),
            Action::AcceptFrom => self.open(Mode::Threshold(85)),
            Action::More => {
                self.shares += 1;
                self.load(false);
            }
            Action::Mark => {
                let rows = self.rows_mut();
                if let Some(item) = item.filter(|item| !rows.marks.remove(&item.id)) {
                    rows.marks.insert(item.id);
                }
                self.act(Action::Step(1));
            }
            Action::Add => {
                let layer = if self.tab == Tab::Journal {
                    Layer::Note
                } else {
                    Layer::LongTerm
                };
                self.open(Mode::Form(Form::new(Purpose::Add(layer), &self.zone)));
            }
            Action::Edit | Action::EditOutside => {
                let Some(item) = item else { return };
                let mut form = Form::new(
                    if self.tab == Tab::Review {
                        Purpose::EditAndAccept(item)
                    } else {
                        Purpose::Edit(item)
                    },
                    &self.zone,
                );
                form.wants_editor = action == Action::EditOutside;
                self.open(Mode::Form(form));
            }
            Action::TogglePin => self.act_on_items(if item.is_some_and(|item| item.pinned) {
                Verb::Unpin
            } else {
                Verb::Pin
            }),
            Action::Apply(verb) => self.act_on_items(verb),
            Action::Share => {
                let ids = self.rows().chosen();
                self.rows_mut().marks.clear();
                self.write(move |client| {
                    let share = |id| {
                        client.call(Share {
                            id,
                            scope: Scope::Workspace,
                            agent: None,
                        })
                    };
                    Ok((
                        reported(
                            "shared with the workspace",
                            &ids.into_iter().map(share).collect::<Result<Vec<_>>>()?,
                        ),
                        None,
                    ))
                });
            }
            Action::ToIdentity => item
                .into_iter()
                .for_each(|item| self.open(Mode::Reason(item.id, Box::new(field(""))))),
            Action::Filters => self.open(Mode::Filters(0)),
            Action::Run { dry_run } => self.run(
                self.job().map(|job| job.name.clone()).into_iter().collect(),
                dry_run,
            ),
            Action::RunNight => self.run(Vec::new(), false),
            Action::TogglePause => {
                let Some(pause) = self.job().map(|job| Pause {
                    name: job.name.clone(),
                    paused: !job.paused,
                }) else {
                    return;
                };
                let done = format!(
                    "{} is {}.",
                    pause.name,
                    if pause.paused {
                        "paused"
                    } else {
                        "on its schedule again"
                    }
                );
                self.write(|client| client.call(pause).map(|()| (done, None)));
            }
            Action::Undo => self.undo(),
            Action::Search => {
                self.act(Action::GoTo(Tab::Memories));
                self.open(Mode::Search);
            }
            Action::Clear => self.clear(),
            Action::Zoom => self.open(Mode::Zoom),
            Action::Step(by) => {
                self.rows_mut().step(by);
                self.scroll = 0;
                self.load_ahead();
            }
            Action::Page(by) => self.act(Action::Step(by * self.areas.list.height.max(1) as isize)),
            Action::Scroll(by) => self.scroll = self.scroll.saturating_add_signed(by),
            Action::NextTab(by) => self.act(Action::GoTo(
                Tab::ALL[(self.tab as isize + by).rem_euclid(Tab::COUNT as isize) as usize],
            )),
            Action::GoTo(tab) => {
                self.tab = tab;
                self.open(Mode::Browse);
                // Whoever opens the log is looking for what has just happened.
                self.load(tab == Tab::Log);
            }
            Action::Help => self.open(Mode::Help),
            Action::Quit => self.is_done = true,
        }
    }

    /// `work` returns what to tell the person, and the item to select afterwards.
    fn write(
        &mut self,
        work: impl FnOnce(&Client) -> Result<(String, Option<ItemId>)> + Send + 'static,
    ) {
        self.writes_under_way += 1;
        self.backend.ask(Lane::Writes, work, |app, outcome| {
            app.writes_under_way -= 1;
            match outcome {
                Ok((notice, wanted)) => {
                    app.say(notice);
                    app.wanted = wanted;
                }
                Err(error) => app.complain(&error),
            }
            app.reload();
        });
    }

    fn decide(&mut self, ids: Vec<ItemId>, verdict: Verdict) {
        let rows = self.rows_mut();
        rows.remove(&ids);
        rows.total = rows.total.saturating_sub(ids.len());
        self.scroll = 0;
        let what = match verdict {
            Verdict::Accept => "accepted",
            Verdict::KeepBoth => "kept, and the other too",
            Verdict::Reject => "rejected",
        };
        let decision = Decide {
            which: Which::These(ids),
            verdict,
            edit: None,
            project: None,
            if_version: None,
        };
        self.write(move |client| Ok((reported(what, &client.call(decision)?), None)));
    }

    /// Of the candidates on the screen only: nobody says yes to what they were not shown.
    pub fn confident(&self, percent: u8) -> Vec<ItemId> {
        self.rows()
            .items()
            .filter(|item| (item.confidence * 100.0).round() >= f32::from(percent))
            .map(|item| item.id)
            .collect()
    }

    pub fn accept_from(&mut self, percent: u8) {
        self.open(Mode::Browse);
        let ids = self.confident(percent);
        if !ids.is_empty() {
            self.decide(ids, Verdict::Accept);
        }
    }

    pub fn add_to_identity(&mut self, id: ItemId, reason: String) {
        self.open(Mode::Browse);
        self.write(move |client| {
            let number = client
                .call(PatchIdentity {
                    id,
                    reason,
                    agent: None,
                })?
                .number;
            Ok((
                format!(
                    "Added as patch {number}. `dormouse identity revert {number}` takes it out."
                ),
                None,
            ))
        });
    }

    fn act_on_items(&mut self, verb: Verb) {
        let ids = self.rows().chosen();
        self.rows_mut().marks.clear();
        self.write(move |client| {
            Ok((
                reported(
                    verb.effect().name(),
                    &client.call(Apply {
                        verb,
                        ids,
                        asked: true,
                    })?,
                ),
                None,
            ))
        });
    }

    fn undo(&mut self) {
        let operation = self
            .rows()
            .selected()
            .and_then(|row| row.operation())
            .filter(|_| self.tab == Tab::Log);
        self.write(move |client| {
            let undone = client.call(Undo { operation })?;
            let notice = format!(
                "Undid {} ({}).",
                undone.undid.action,
                counted(undone.changes.len(), "item")
            );
            Ok((notice, undone.changes.last().map(|change| change.id)))
        });
    }

    fn run(&mut self, names: Vec<String>, dry_run: bool) {
        self.running = Some(Progress {
            job: names.first().cloned().unwrap_or_default(),
            done: 0,
            total: 0,
        });
        let events = self.backend.events.clone();
        let work = move |client: &Client| {
            let watch =
                |progress| drop(events.send(Event::update(|app| app.running = Some(progress))));
            night::run(client, names, dry_run, &watch)
                .and_then(|night| night.problem.map_or(Ok(night.reports), Err))
        };
        self.backend.ask(
            Lane::Jobs,
            work,
            move |app, reports: Result<Vec<Report>>| {
                app.running = None;
                match reports {
                    Ok(reports) if dry_run && matches!(app.mode, Mode::Browse) => {
                        app.open(Mode::DryRun(reports))
                    }
                    Ok(reports) => {
                        let eventful = reports
                            .iter()
                            .filter(|report| reports.len() == 1 || !report.changes.is_empty());
                        let said: Vec<_> = eventful
                            .map(|report| format!("{}: {}", report.job, report.summary))
                            .collect();
                        app.say(if said.is_empty() {
                            "The night changed nothing.".into()
                        } else {
                            said.join("; ")
                        });
                        if let Some((job, error)) = reports
                            .iter()
                            .find_map(|report| Some((&report.job, report.error.as_ref()?)))
                        {
                            app.notice = Some(Notice::Problem(format!("{job} failed: {error}")));
                        }
                    }
                    Err(error) => app.complain(&error),
                }
                app.reload();
            },
        );
    }
}
