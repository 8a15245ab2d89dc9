//! Digests: a few of their own sentences that stand for archived items.

use super::Draft;
use crate::error::Result;
use crate::memory::{Caller, Card, Cause, Item, ItemId, Kind, Status};
use crate::text::clauses::digest_line;
use crate::text::display::counted;

/// Makes `digest` stand for the originals, quoting the first of them that fit in `length`.
fn fill(digest: &mut Item, originals: &[Item], length: usize) {
    let (mut lines, mut used) = (Vec::new(), 0);
    digest.sources.clear();
    for original in originals {
        let line = digest_line(&original.text);
        used += line.chars().count() + 1;
        if lines.is_empty() || used <= length + 1 {
            lines.push(line);
            digest.sources.extend(original.sources.first().cloned());
        }
    }
    digest.set_text(lines.join("\n"));
    digest.folds = originals.iter().map(|original| original.id).collect();
    digest.reason = format!("stands for {}", counted(originals.len(), "unused item"));
}

impl Draft<'_> {
    /// Plans a digest of items from one shelf, which the caller then archives behind it.
    pub fn digest(&mut self, originals: &[Item], length: usize) -> Result<ItemId> {
        let first = &originals[0];
        let Item { scope, project, agent, department, .. } = first.clone();
        let author = Caller::outsider(&first.person, &first.workspace);
        let new = Item::new(&author, String::new(), first.layer, Kind::Digest, self.instant());
        let mut digest = Item { scope, project, agent, department, ..new };
        digest.set_status(Status::Active, "");
        fill(&mut digest, originals, length);
        self.put(digest, "digest")
    }

    /// Drops from a digest the words of originals that were restored, replaced or forgotten.
    pub(super) fn refold(&mut self, original: &Card, id: ItemId) -> Result<()> {
        let Some(mut digest) = self.linked(original, id)? else { return Ok(()) };
        self.load(digest.folds.iter().copied())?;
        let originals =
            digest.folds.iter().filter_map(|&id| self.linked(original, id).transpose()).collect::<Result<Vec<_>>>()?;
        let is_refused = originals.iter().any(|original| original.status.is_refused());
        let left: Vec<_> = originals.into_iter().filter(|original| original.digest == Some(id)).collect();
        if !left.is_empty() {
            let length = digest.text.chars().count();
            fill(&mut digest, &left, length);
        } else if is_refused {
            digest.set_status(Status::Forgotten, "the last item behind it was forgotten");
            digest.sources.clear();
        } else {
            digest.archive(Cause::ByHand, "no item is behind it any more");
        }
        self.put(digest, "digest updated").map(drop)
    }
}
