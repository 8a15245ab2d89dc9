//! Numbered patches to `IDENTITY.md`. The store keeps their history, and the file may also be
//! edited by hand.

use similar::TextDiff;

use super::{Serve, Session};
use crate::access::checked_name;
use crate::engine::Writer;
use crate::erasure::erase_patch;
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{Notice, PURGED, Patch, Signature, Status, checked_label};
use crate::plan::Draft;
use crate::service::{GetIdentity, IdentityState, PatchDiff, PatchIdentity, RevertPatch};
use crate::settings::{Home, read_text, write_atomically};

fn numbered(patches: &mut [Patch], number: usize) -> Result<&mut Patch> {
    patches
        .iter_mut()
        .find(|patch| patch.number == number)
        .ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("there is no patch {number}"))
                .hint("`dormouse identity history` lists them")
        })
}

impl Session<'_> {
    fn signature(&self, reason: &str) -> Result<Signature> {
        let reason = checked_label(reason)?;
        if reason.is_empty() {
            return Err(Error::usage("a change to the identity needs a reason")
                .hint("say why, for the log"));
        }
        let person = self.caller.person.clone();
        let at = self.engine.now().timestamp();
        Ok(Signature {
            person,
            at,
            reason,
            operation: self.engine.latest().operation + 1,
        })
    }

    fn patch_of_earlier_attempt(&self) -> Result<Option<Patch>> {
        let Some(done) = self.earlier_attempt()? else {
            return Ok(None);
        };
        Ok(self
            .engine
            .store()
            .patches()?
            .into_iter()
            .find(|patch| patch.is_changed_by(done.id)))
    }

    /// Writes the file and the log, or neither.
    fn save(&self, writer: &Writer, patches: &[Patch], patch: &Patch) -> Result<()> {
        let path = self.engine.home.identity_file(patch.agent.as_deref());
        let before = read_text(&path)?;
        let (action, after, Signature { reason, .. }) = match &patch.reverted {
            Some(signature) => ("identity revert", patch.taken_from(&before), signature),
            None => ("identity promote", patch.applied_to(&before), &patch.added),
        };
        if let Some(folder) = path.parent() {
            Home::create(folder)?;
        }
        write_atomically(&path, after)?;
        let operation = self.notice(
            action,
            format!("patch {}: {reason}", patch.number),
            Notice::Everyone,
        );
        writer
            .set_patches(patches, operation)
            .inspect_err(|_| drop(write_atomically(&path, before)))
    }
}

impl Serve for GetIdentity {
    fn serve(self, Session { engine, .. }: &Session) -> Result<IdentityState> {
        Ok(IdentityState {
            text: engine.home.identity(self.agent.as_deref())?,
            patches: engine.store().patches()?,
        })
    }
}

impl Serve for PatchDiff {
    fn serve(self, Session { engine, .. }: &Session) -> Result<String> {
        let patch = numbered(&mut engine.store().patches()?, self.number)?.clone();
        let file = read_text(&engine.home.identity_file(patch.agent.as_deref()))?;
        let without = patch.taken_from(&file);
        let with = if without == file {
            patch.applied_to(&file)
        } else {
            file
        };
        let names =
            ["without", "with"].map(|how| format!("IDENTITY.md {how} patch {}", patch.number));
        Ok(TextDiff::from_lines(&without, &with)
            .unified_diff()
            .header(&names[0], &names[1])
            .to_string())
    }
}

impl Serve for PatchIdentity {
    fn serve(self, session: &Session) -> Result<Patch> {
        let writer = session.engine.writer();
        if let Some(done) = session.patch_of_earlier_attempt()? {
            return Ok(done);
        }
        let item = session.visible(&mut Draft::new(session.engine), self.id)?;
        if item.lifecycle.status != Status::Active {
            return Err(
                Error::failed(format!("{} is {}", item.id(), item.lifecycle.status))
                    .hint("accept or restore it first"),
            );
        }
        let agent = self.agent.as_deref().map(checked_name).transpose()?;
        let mut patches = session.engine.store().patches()?;
        let is_same = |patch: &&Patch| {
            patch.reverted.is_none() && patch.agent == agent && patch.text == item.wording.text
        };
        if let Some(Patch { number, .. }) = patches.iter().find(is_same) {
            return Err(Error::failed(format!("patch {number} says that already"))
                .hint(format!("`dormouse identity revert {number}` takes it out")));
        }
        let number = patches.len() + 1;
        let added = session.signature(&self.reason)?;
        let patch = Patch {
            number,
            agent,
            item: item.id(),
            text: item.wording.text,
            added,
            reverted: None,
        };
        patches.push(patch.clone());
        session.save(&writer, &patches, &patch).map(|()| patch)
    }
}

impl Serve for RevertPatch {
    fn serve(self, session: &Session) -> Result<Patch> {
        let _no_job = session.service.runner.wait_for_turn();
        let writer = session.engine.writer();
        let mut patches = session.engine.store().patches()?;
        let patch = numbered(&mut patches, self.number)?;
        // Its memory was purged, and only the patch keeps the words. An earlier revert may have
        // stopped before them.
        let must_erase =
            session.engine.catalog().latest(patch.item).is_none() && patch.text != PURGED;
        let is_new = patch.reverted.is_none();
        if is_new {
            patch.reverted = Some(session.signature(&self.reason)?);
        } else if !must_erase && session.patch_of_earlier_attempt()?.is_none() {
            return Err(
                Error::failed(format!("patch {} is reverted already", self.number))
                    .hint("promote its memory again to bring it back"),
            );
        }
        let patch = patch.clone();
        if is_new {
            session.save(&writer, &patches, &patch)?;
        }
        if must_erase {
            erase_patch(&writer, &patch)?;
        }
        Ok(patch)
    }
}
