//! The commands that take things out: `purge`, `forget --about`, and `conversations`.

use serde_json::json;

use super::args::{ChosenConversations, Conversations, Within};
use super::{Cli, render};
use crate::erasure::Purged;
use crate::error::{Error, Result};
use crate::memory::ItemId;
use crate::service::{
    FindTopic, ForgetConversations, ForgetFound, Forgotten, ListConversations, MessageView, Purge,
    Show, ShowConversation, Topic,
};
use crate::text::display::counted;

fn amount(items: usize, messages: usize) -> String {
    format!(
        "{} and {}",
        counted(items, "item"),
        counted(messages, "message")
    )
}

impl Cli {
    pub fn forget_about(&self, topic: String, yes: bool) -> Result<()> {
        let Topic { hits, messages } = self.client.call(FindTopic { topic })?;
        if hits.is_empty() && messages.is_empty() {
            return self.out.show(&hits, || "Nothing matches.\n".into());
        }
        let matches = || render::hits(&hits, &self.zone) + &render::messages(&messages, &self.zone);
        if !yes && !self.out.is_interactive() {
            self.out.show(&hits, matches)?;
            return Err(
                Error::failed("nothing has been forgotten yet").hint("add --yes to forget these")
            );
        }
        if !yes
            && !self.out.confirm(&format!(
                "{}Forget {}?",
                matches(),
                amount(hits.len(), messages.len())
            ))?
        {
            return Ok(());
        }
        let ids = hits.iter().map(|hit| hit.item.id).collect();
        let forgotten = self.client.call(ForgetFound {
            ids,
            messages: messages.iter().map(MessageView::source).collect(),
        })?;
        self.out
            .show(&forgotten.items, || self.forgotten(&forgotten))
    }

    fn forgotten(
        &self,
        Forgotten {
            items,
            messages,
            remains,
        }: &Forgotten,
    ) -> String {
        if items.is_empty() && *messages == 0 {
            return "Nothing matches.\n".into();
        }
        let mut text = render::items(items, &self.zone);
        text += &format!(
            "{} forgotten. `dormouse undo` takes that back.\n",
            amount(items.len(), *messages)
        );
        if !remains.is_empty() {
            text += &format!(
                "These stay until you forget them too:\n{}",
                render::items(remains, &self.zone)
            );
        }
        text
    }

    pub fn purge_items(&self, ids: Vec<ItemId>, yes: bool) -> Result<()> {
        let Some(purged) = self.purge(
            Purge {
                ids,
                conversations: None,
                dry_run: false,
            },
            yes,
        )?
        else {
            return Ok(());
        };
        let each = |id| json!({ "id": id, "status": "purged", "remains": purged.remains });
        self.out
            .show(&Vec::from_iter(purged.purged.iter().map(each)), || {
                erased(&purged)
            })
    }

    /// Returns `None` if the person says no.
    fn purge(&self, request: Purge, yes: bool) -> Result<Option<Purged>> {
        if !yes {
            let preview = self.client.call(Purge {
                dry_run: true,
                ..request.clone()
            })?;
            let amount = amount(preview.purged.len(), preview.messages);
            if !self.out.is_interactive() {
                return Err(Error::usage(format!(
                    "that would erase {amount}, which cannot be undone"
                ))
                .hint("add --yes to go ahead"));
            }
            let items: Vec<_> = preview
                .purged
                .iter()
                .filter_map(|&id| Some(self.client.call(Show { id }).ok()?.item))
                .collect();
            if !self.out.confirm(&format!(
                "{}Erase {amount} for good?",
                render::items(&items, &self.zone)
            ))? {
                return Ok(None);
            }
        }
        self.client.call(request).map(Some)
    }

    pub fn conversations(&self, command: Option<Conversations>) -> Result<()> {
        match command.unwrap_or(Conversations::List {
            within: Within::default(),
            all: false,
            limit: None,
        }) {
            Conversations::List { within, all, limit } => {
                let listed = self.client.call(ListConversations {
                    selection: within.selection(Vec::new()),
                    all,
                    limit,
                })?;
                let nothing = "There is no such conversation. --all also lists the forgotten ones.";
                self.out.show(&listed, || {
                    render::or_else(render::conversations(&listed, &self.zone), nothing)
                })
            }
            Conversations::Show { id } => {
                let transcript = self.client.call(ShowConversation { id })?;
                self.out
                    .show(&transcript, || render::transcript(&transcript, &self.zone))
            }
            // It can be undone, so it never asks.
            Conversations::Forget {
                chosen: ChosenConversations { ids, within, .. },
            } => {
                let forgotten = self.client.call(ForgetConversations {
                    selection: within.selection(ids),
                    dry_run: false,
                })?;
                self.out.show(&forgotten, || self.forgotten(&forgotten))
            }
            Conversations::Purge {
                chosen: ChosenConversations { ids, within, yes },
            } => {
                let request = Purge {
                    ids: Vec::new(),
                    conversations: Some(within.selection(ids)),
                    dry_run: false,
                };
                let Some(purged) = self.purge(request, yes)? else {
                    return Ok(());
                };
                self.out.show(&purged, || erased(&purged))
            }
        }
    }
}

fn erased(purged: &Purged) -> String {
    if purged.purged.is_empty() && purged.messages == 0 {
        return "Nothing matches, so nothing was erased.\n".into();
    }
    format!(
        "Erased {}.\n{}",
        amount(purged.purged.len(), purged.messages),
        render::remains(&purged.remains)
    )
}
