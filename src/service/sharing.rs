//! Makes the shared copy of an item. The original keeps its scope, its sources and its history.

use super::{Serve, Session, Share};
use crate::error::{Error, Result};
use crate::memory::{Item, Source, Status};
use crate::plan::{Draft, Standing};

impl Serve for Share {
    fn serve(self, session: &Session) -> Result<Item> {
        let Session { engine, caller, .. } = session;
        let (original, now) = (session.visible(&mut Draft::new(engine), self.id)?, engine.now().timestamp());
        let id = original.id;
        if !self.scope.is_shared() {
            return Err(Error::usage(format!("the scope {} is private", self.scope))
                .hint("share with workspace, department or organization"));
        }
        session.must_write_in(self.scope)?;
        if original.status != Status::Active || !original.folds.is_empty() {
            return Err(
                Error::failed(format!("{id} is not an active note or memory")).hint("accept or restore it first")
            );
        }
        let Item { title, text, tags, layer, kind, project, speaker, importance, expires_at, .. } = original;
        let new = Item::new(caller, text, layer, kind, now);
        let mut copy = Item { title, tags, project, speaker, importance, expires_at, shared_from: Some(id), ..new };
        session.place(&mut copy, self.scope, self.agent)?;
        (copy.explicit, copy.reason) = (true, format!("shared by {}", caller.person));
        copy.sources.push(Source::command(caller, true, &session.request, now));
        let vector = Draft::new(engine).vectors([copy.text.as_str()])?[0];
        let reason = format!("with the {}", self.scope);
        let shared = session.command("share", &reason, |draft| {
            Ok(Vec::from_iter(draft.take_in(copy, &vector, Standing::Ordered)?))
        })?;
        super::writing::only(shared)
    }
}
