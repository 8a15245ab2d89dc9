//! The log of operations, and undo.

use super::{Changes, Log, Serve, Session, Undo, Undone};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{Card, Change, Operation};
use crate::plan::Draft;

impl Session<'_> {
    fn logged(&self, id: u64) -> Result<Operation> {
        let unknown =
            || Error::new(ErrorKind::NotFound, format!("there is no operation {id}")).hint("`dormouse log` lists them");
        self.engine.store.operations_by_id(&[id.min(i64::MAX as u64)])?.pop().ok_or_else(unknown)
    }
}

impl Serve for Log {
    fn serve(self, session: &Session) -> Result<Vec<Operation>> {
        session.engine.store.operations(self.limit)
    }
}

impl Serve for Changes {
    fn serve(self, session: &Session) -> Result<Vec<Change>> {
        let (operation, reader) = (session.logged(self.operation)?, session.caller.reader());
        let revisions = session.engine.store.revisions_of_operation(operation.id)?;
        let visible = revisions.iter().filter(|revision| reader.sees(&Card::of(&revision.item, 0, 0)));
        Ok(visible.map(|revision| Change::new(&revision.what, &revision.item)).collect())
    }
}

impl Serve for Undo {
    fn serve(self, session: &Session) -> Result<Undone> {
        let engine = session.engine;
        let writer = engine.writer();
        let (undo, undid) = match session.earlier_attempt()? {
            Some(done) => (done.id, done.undoes.unwrap_or_default()),
            None => {
                let nothing =
                    || Error::failed("you have nothing to undo").hint("`dormouse log` lists everyone's operations");
                let target = match self.operation {
                    Some(id) => session.logged(id)?,
                    None => engine.store.latest_undoable(&session.caller)?.ok_or_else(nothing)?,
                };
                if target.changes == 0 {
                    return Err(Error::failed(format!("operation {} changed no item", target.id)));
                }
                if session.service.runner.is_running(&target.action) {
                    return Err(
                        Error::failed(format!("{} is running", target.action)).hint("undo it once it has finished")
                    );
                }
                let mut draft = Draft::new(engine);
                draft.reverse(&target)?;
                let mut undo = session.operation("undo", format!("of operation {} ({})", target.id, target.action));
                undo.undoes = Some(target.id);
                draft.commit(&writer, &mut undo)?;
                (undo.id, target.id)
            }
        };
        Ok(Undone {
            operation: undo,
            undid: session.logged(undid)?,
            changes: Changes { operation: undo }.serve(session)?,
        })
    }
}
