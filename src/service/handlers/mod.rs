//! A handler for each request, and what they share: the caller's view of one request.

mod conversations;
mod exports;
mod identity;
mod jobs;
mod log;
mod markdown;
mod merging;
mod messages;
mod reading;
mod removing;
mod review;
mod sharing;
mod team;
mod writing;

use super::Service;
use crate::access::Caller;
use crate::engine::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::jobs::Progress;
use crate::memory::{
    Card, Item, ItemId, Message, Notice, Operation, ProjectChanges, ProjectId, ProjectRef,
};
use crate::plan::Draft;
use crate::recall::{Found, is_known_project};
use crate::service::{Call, Hit, ItemView, MessageView};

pub(super) trait Serve: Call {
    fn serve(self, session: &Session) -> Result<Self::Reply>;
}

pub(super) struct Session<'a> {
    pub service: &'a Service,
    pub engine: &'a Engine,
    pub caller: Caller,
    pub token: Option<String>,
    pub request: String,
    pub retry: bool,
    pub progress: &'a dyn Fn(Progress),
}

impl Session<'_> {
    fn operation(&self, action: &str, reason: impl Into<String>) -> Operation {
        let operation = self
            .caller
            .operation(action, reason, self.engine.now().timestamp());
        Operation {
            request: Some(self.request.clone()),
            ..operation
        }
    }

    fn notice(&self, action: &str, reason: impl Into<String>, notice: Notice) -> Operation {
        Operation {
            notice: Some(notice),
            ..self.operation(action, reason)
        }
    }

    /// The operation that an earlier attempt at this request committed.
    fn earlier_attempt(&self) -> Result<Option<Operation>> {
        if !self.retry {
            return Ok(None);
        }
        let done = self
            .engine
            .store()
            .operation_of_request(&self.caller.person, &self.request)?;
        Ok(done.filter(|done| done.agent == self.caller.agent))
    }

    /// Plans and commits one command, and returns the items that `plan` names as they then are.
    fn command(
        &self,
        action: &str,
        reason: &str,
        plan: impl FnOnce(&mut Draft) -> Result<Vec<ItemId>>,
    ) -> Result<Vec<Item>> {
        let writer = self.engine.writer();
        let mut draft = Draft::new(self.engine);
        let ids = match self.earlier_attempt()?.filter(|done| done.action == action) {
            Some(done) => self.items_named_by(&done)?,
            None => plan(&mut draft)?,
        };
        writer.commit(&mut draft, &mut self.operation(action, reason))?;
        draft.load(ids.iter().copied())?;
        ids.into_iter().map(|id| draft.get(id)).collect()
    }

    fn items_named_by(&self, operation: &Operation) -> Result<Vec<ItemId>> {
        let revisions = self.engine.store().revisions_of_operation(operation.id)?;
        let named = revisions
            .iter()
            .filter(|revision| !revision.effect.is_side_effect());
        // The caller may have left the workspace since, and the item been changed by others.
        let reader = Caller {
            public: false,
            ..self.caller.clone()
        }
        .reader();
        let is_theirs =
            |card: &Card| reader.sees(card) && (card.scope.is_shared() || !self.caller.public);
        let ids = named.map(|revision| revision.item.id());
        Ok(ids
            .filter(|&id| self.engine.catalog().card(id).is_some_and(is_theirs))
            .collect())
    }

    /// An item that the caller may not see is one that does not exist.
    fn visible(&self, draft: &mut Draft, id: ItemId) -> Result<Item> {
        if !draft
            .card(id)
            .is_some_and(|card| self.caller.reader().may_open(&card))
        {
            return Err(Error::no_item(id));
        }
        draft.get(id)
    }

    fn writable(&self, draft: &mut Draft, id: ItemId) -> Result<Item> {
        let item = self.visible(draft, id)?;
        self.caller.must_write_in(item.reach.scope)?;
        Ok(item)
    }

    fn view(&self, item: Item) -> ItemView {
        ItemView::new(item, &self.caller.reader(), &self.engine.projects())
    }

    fn views(&self, items: Vec<Item>) -> Vec<ItemView> {
        let reader = self.caller.reader();
        let projects = self.engine.projects();
        items
            .into_iter()
            .map(|item| ItemView::new(item, &reader, &projects))
            .collect()
    }

    fn hits(&self, found: Vec<Found>) -> Vec<Hit> {
        found
            .into_iter()
            .map(|Found { item, percent }| Hit {
                item: self.view(item),
                percent,
            })
            .collect()
    }

    fn message_views(&self, messages: Vec<Message>) -> Vec<MessageView> {
        let projects = self.engine.projects();
        messages
            .into_iter()
            .map(|message| MessageView::new(message, &projects))
            .collect()
    }

    /// The project that the caller has chosen for an item. A name that they typed must not be
    /// ambiguous.
    fn chosen_project(
        &self,
        draft: &mut Draft,
        wanted: Option<&ProjectRef>,
    ) -> Result<Option<ProjectId>> {
        let person = &self.caller.person;
        if let Some(ProjectRef::Name(name)) = wanted {
            let projects = draft.projects.projects.clone();
            let called = projects.called(name.trim(), &|project| {
                is_known_project(self.engine, &self.caller, project)
            })?;
            let mut repositories = called
                .into_iter()
                .filter(|project| !project.repository.is_unknown());
            if let Some(own) = repositories.find(|project| project.person == *person) {
                return Ok(Some(own.id));
            }
        }
        draft.projects.resolve(person, wanted)
    }

    /// The chosen project, stored ahead of work that does not hold the writer throughout.
    fn stored_project(
        &self,
        wanted: Option<&ProjectRef>,
        dry_run: bool,
    ) -> Result<Option<ProjectId>> {
        if wanted.is_none() {
            return Ok(None);
        }
        let writer = self.engine.writer();
        let mut draft = Draft::new(self.engine);
        let id = self.chosen_project(&mut draft, wanted)?;
        if !dry_run {
            writer.save_projects(&draft.projects)?;
        }
        Ok(id)
    }

    /// Lets a folder that is only read from still attach its name, or tell of a new remote. It
    /// never waits.
    fn learn_of(&self, project: Option<&ProjectRef>) -> Result<()> {
        let Some(folder @ ProjectRef::Folder { repository, .. }) = project else {
            return Ok(());
        };
        let Some(writer) = self.engine.writer_if_free() else {
            return Ok(());
        };
        folder.check()?;
        let known = self.engine.projects();
        let records = known.on_seeing(&self.caller.person, folder.name(), repository);
        let mut changes = ProjectChanges::new(known.clone());
        records
            .into_iter()
            .filter(|record| known.get(record.id).is_some())
            .for_each(|record| changes.put(record));
        if !changes.records().is_empty()
            && let Err(error) = writer.save_projects(&changes)
        {
            tracing::warn!(%error, "cannot note a repository");
        }
        Ok(())
    }
}

fn only(mut items: Vec<Item>) -> Result<Item> {
    items.pop().ok_or_else(|| {
        Error::failed("the person has rejected or forgotten this before")
            .hint("it is saved only if they ask for it")
    })
}

fn check_version(item: &Item, expected: Option<u32>) -> Result<()> {
    let version = item.identity.version;
    let Some(expected) = expected.filter(|&expected| expected != version) else {
        return Ok(());
    };
    let message = format!(
        "{} is at version {version}, not {expected}, and now reads: {}",
        item.id(),
        item.wording.text
    );
    Err(Error::new(ErrorKind::Conflict, message)
        .hint(format!("to overwrite it, use --if-version {version}")))
}
