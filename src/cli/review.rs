//! The `review` command.

use super::args::{Chosen, Review};
use super::output::Format;
use super::{Cli, ids, render};
use crate::error::Result;
use crate::memory::{Edit, ItemId};
use crate::plan::Verdict;
use crate::service::{Decide, Shown, Waiting, Which};

impl Cli {
    pub fn review(&self, command: Option<Review>) -> Result<()> {
        let which = |chosen: Chosen| {
            if chosen.all {
                Ok(Which::All)
            } else {
                ids(&chosen.ids).map(Which::These)
            }
        };
        let (which, verdict, edit) = match command {
            None => return self.waiting(false),
            Some(Review::List { all }) => return self.waiting(all),
            Some(Review::Accept {
                chosen,
                keep_both: true,
            }) => (which(chosen)?, Verdict::KeepBoth, None),
            Some(Review::Accept { chosen, .. }) => (which(chosen)?, Verdict::Accept, None),
            Some(Review::Reject(chosen)) => (which(chosen)?, Verdict::Reject, None),
            Some(Review::Edit { id: item, text }) => (
                Which::These(vec![ItemId::typed(&item)?]),
                Verdict::Accept,
                Some(Edit {
                    text: Some(text),
                    ..Edit::default()
                }),
            ),
        };
        let items = self.client.call(Decide {
            which,
            verdict,
            edit,
            project: None,
            if_version: None,
        })?;
        self.out.show(&items, || {
            render::done(
                if verdict == Verdict::Reject {
                    "rejected"
                } else {
                    "accepted"
                },
                &items,
                &self.zone,
            )
        })
    }

    /// A program gets the whole queue. A person gets the day's share, which then counts as shown.
    fn waiting(&self, all: bool) -> Result<()> {
        let mut queue = self.client.call(Waiting { limit: None })?;
        if self.out.format == Format::Text && !all {
            queue.items.truncate(queue.batch);
            self.client.call(Shown {
                ids: queue.items.iter().map(|item| item.id).collect(),
            })?;
        }
        self.out
            .show(&queue.items, || render::queue(&queue, &self.zone))
    }
}
