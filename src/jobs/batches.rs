//! Long work as one operation in several atomic batches, planned while others go on writing.

use crate::engine::Engine;
use crate::error::{ErrorKind, Result};
use crate::memory::{Change, Operation};
use crate::plan::Draft;

/// After this many conflicts, a batch is planned with other writers shut out.
const HOPEFUL_TRIES: usize = 2;

pub struct Batches<'a> {
    pub engine: &'a Engine,
    /// In a dry run it is never committed, so later batches and jobs still see the earlier ones.
    pub draft: Draft<'a>,
    pub operation: Operation,
    pub dry_run: bool,
    pub changes: Vec<Change>,
}

impl<'a> Batches<'a> {
    pub fn new(engine: &'a Engine, operation: Operation, dry_run: bool) -> Self {
        Self {
            engine,
            draft: Draft::new(engine),
            operation,
            dry_run,
            changes: Vec::new(),
        }
    }

    /// Plans one batch and commits it. If someone changed the same items meanwhile, it is planned
    /// again.
    pub fn run(&mut self, mut plan: impl FnMut(&mut Draft<'a>) -> Result<()>) -> Result<()> {
        let engine = self.engine;
        for tries in 0.. {
            engine.keep_going()?;
            let early = (tries >= HOPEFUL_TRIES).then(|| engine.writer());
            let planned = plan(&mut self.draft).map(|()| self.draft.new_changes());
            if self.dry_run {
                self.changes.extend(planned?);
                break;
            }
            let writer = early.unwrap_or_else(|| engine.writer());
            let done = planned.and_then(|changes| {
                writer
                    .commit(&mut self.draft, &mut self.operation)
                    .map(|()| changes)
            });
            self.draft.clear();
            match done {
                Err(error) if error.kind == ErrorKind::Conflict && tries < HOPEFUL_TRIES => {}
                done => return done.map(|changes| self.changes.extend(changes)),
            }
        }
        Ok(())
    }
}
