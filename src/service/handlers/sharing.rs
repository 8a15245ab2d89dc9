//! Makes the shared copy of an item. The original keeps its scope, its evidence and its history.

use super::{Serve, Session};
use crate::error::{Error, Result};
use crate::memory::{NewItem, Reach, Speaker, Status};
use crate::plan::{Admission, Draft};
use crate::service::{ItemView, Share};

impl Serve for Share {
    fn serve(self, session: &Session) -> Result<ItemView> {
        let Session { engine, caller, .. } = session;
        let original = session.visible(&mut Draft::new(*engine), self.id)?;
        if !self.scope.is_shared() {
            return Err(Error::usage(format!("the scope {} is private", self.scope))
                .hint("share with workspace, department or organization"));
        }
        let reach = engine
            .team()
            .reach_for(caller, self.scope, self.agent.as_deref())?;
        if original.lifecycle.status != Status::Active || !original.links.folds.is_empty() {
            return Err(
                Error::failed(format!("{} is not an active note or memory", self.id))
                    .hint("accept or restore it first"),
            );
        }

        let now = engine.now().timestamp();
        let reach = Reach {
            project: original.reach.project,
            standing: original.reach.standing,
            ..reach
        };
        let mut copy = NewItem::new(reach, String::new(), original.layer, original.kind, now);
        let mut evidence = caller.evidence(&original.wording.text, true, &session.request, now);
        if let Some(name) = original.speaker() {
            evidence.speaker = Speaker::Other(name.into());
        }
        copy.evidence.push(evidence);
        copy.wording = original.wording;
        copy.links.shared_from = Some(self.id);
        copy.lifecycle.expires_at = original.lifecycle.expires_at;
        copy.lifecycle.reason = format!("shared by {}", caller.person);
        copy.assessment.importance = original.assessment.importance;
        copy.assessment.explicit = true;

        let vector = engine.vectors([copy.wording.text.as_str()])?[0];
        let shared = session.command("share", &format!("with the {}", self.scope), |draft| {
            Ok(Vec::from_iter(draft.take_in(
                copy,
                &vector,
                Admission::Ordered,
            )?))
        })?;
        Ok(session.view(super::only(shared)?))
    }
}
