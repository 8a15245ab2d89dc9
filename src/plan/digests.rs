//! Digests: a few of their own sentences that stand for archived items.

use super::Draft;
use crate::error::Result;
use crate::memory::{Cause, Effect, Evidence, Item, ItemId, Kind, NewItem, Reach, Shelf, Status};
use crate::text::clauses::digest_line;
use crate::text::display::counted;

/// The text of a digest that nothing is behind, so that it keeps no words that may be forgotten
/// later.
const EMPTY: &str = "(empty)";

/// Makes `digest` stand for the originals, quoting the first of them that fit in `length`.
fn fill<I>(digest: &mut Item<I>, originals: &[Item], length: usize) {
    let mut lines = Vec::new();
    let mut used = 0;
    digest.evidence.clear();
    for original in originals {
        let line = digest_line(&original.wording.text);
        used += line.chars().count() + 1;
        if lines.is_empty() || used <= length + 1 {
            lines.push(line);
            // The original keeps the quote, so that one purge reaches it.
            digest
                .evidence
                .extend(original.evidence.first().map(|first| Evidence {
                    quote: None,
                    ..first.clone()
                }));
        }
    }
    digest.wording.text = lines.join("\n");
    digest.links.folds = originals.iter().map(Item::id).collect();
    digest.lifecycle.reason = format!("stands for {}", counted(originals.len(), "unused item"));
}

impl Draft<'_> {
    /// Plans a digest of items from one shelf and project, which the caller then archives behind
    /// it.
    pub fn digest(&mut self, originals: &[Item], length: usize) -> Result<ItemId> {
        let first = &originals[0];
        let reach = Reach {
            standing: false,
            ..first.reach.clone()
        };
        let mut digest = NewItem::new(
            reach,
            String::new(),
            first.layer,
            Kind::Digest,
            self.instant(),
        );
        digest.set_status(Status::Active, "");
        fill(&mut digest, originals, length);
        self.put(self.identify(digest)?, Effect::Digest)
    }

    /// Drops from a digest the words of originals that were restored, replaced, forgotten or
    /// purged.
    pub(super) fn refold(&mut self, shelf: Shelf, id: ItemId) -> Result<()> {
        let Some(mut digest) = self.linked(shelf, id)? else {
            return Ok(());
        };
        self.load(digest.links.folds.iter().copied())?;
        let mut originals = Vec::new();
        for &original in &digest.links.folds {
            originals.extend(self.linked(shelf, original)?);
        }
        let is_any_refused = originals
            .iter()
            .any(|original| original.lifecycle.status.is_refused());
        originals.retain(|original| original.links.digest == Some(id));
        if !originals.is_empty() {
            let length = digest.wording.text.chars().count();
            fill(&mut digest, &originals, length);
        } else {
            digest.wording.text = EMPTY.into();
            digest.evidence.clear();
            match digest.lifecycle.status {
                Status::Active if is_any_refused => {
                    digest.set_status(Status::Forgotten, "the last item behind it was forgotten")
                }
                Status::Active => digest.archive(Cause::ByHand, "no item is behind it any more"),
                _ => {}
            }
        }
        self.put(digest, Effect::DigestUpdated).map(drop)
    }
}
