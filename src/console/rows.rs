//! A tab's list, whose selection and marks stay on their rows when it is loaded again.

use std::collections::BTreeSet;

use crate::jobs::JobStatus;
use crate::memory::{ItemId, Operation, Run};
use crate::service::ItemView;

pub enum Content {
    Heading(String),
    /// With its match, if it was searched for.
    Item(Box<ItemView>, Option<u8>),
    Job(JobStatus),
    Run(Run),
    Operation(Operation),
}

pub struct Row {
    /// Identifies the row from one load to the next.
    pub key: String,
    pub content: Content,
}

impl Row {
    pub fn heading(text: impl Into<String>) -> Self {
        Self {
            key: String::new(),
            content: Content::Heading(text.into()),
        }
    }

    /// An item can stand under several headings.
    pub fn of_item(item: ItemView, under: &str, percent: Option<u8>) -> Self {
        Self {
            key: format!("{} {under}", item.id),
            content: Content::Item(Box::new(item), percent),
        }
    }

    pub fn item(&self) -> Option<&ItemView> {
        if let Content::Item(item, _) = &self.content {
            Some(item)
        } else {
            None
        }
    }

    pub fn operation(&self) -> Option<u64> {
        match &self.content {
            Content::Run(run) => run.operation,
            Content::Operation(operation) => Some(operation.id),
            _ => None,
        }
    }

    fn is_selectable(&self) -> bool {
        !self.key.is_empty()
    }
}

#[derive(Default)]
pub struct Rows {
    pub all: Vec<Row>,
    pub is_loaded: bool,
    /// The rows answer an earlier query, so the next ones start from the top.
    pub is_stale: bool,
    pub cursor: usize,
    /// The first row on the screen.
    pub top: usize,
    pub marks: BTreeSet<ItemId>,
    /// How many there are, loaded or not.
    pub total: usize,
}

impl Rows {
    pub fn selected(&self) -> Option<&Row> {
        self.all.get(self.cursor).filter(|row| row.is_selectable())
    }

    pub fn item(&self) -> Option<&ItemView> {
        self.selected()?.item()
    }

    pub fn items(&self) -> impl Iterator<Item = &ItemView> {
        self.all.iter().filter_map(Row::item)
    }

    /// The marked items, or else the selected one.
    pub fn chosen(&self) -> Vec<ItemId> {
        if self.marks.is_empty() {
            self.item().map(|item| item.id).into_iter().collect()
        } else {
            self.marks.iter().copied().collect()
        }
    }

    /// If the selected row has gone, the next one that is still there is selected.
    pub fn replace(&mut self, rows: Vec<Row>) {
        let old = std::mem::replace(&mut self.all, rows);
        let places: std::collections::HashMap<_, _> = self
            .all
            .iter()
            .enumerate()
            .map(|(place, row)| (&row.key, place))
            .collect();
        let (before, from) = old.split_at(self.cursor.min(old.len()));
        let survivors = from
            .iter()
            .chain(before.iter().rev())
            .filter(|row| row.is_selectable());
        let cursor = survivors
            .filter_map(|row| places.get(&row.key))
            .next()
            .copied()
            .unwrap_or(0);
        self.top = if self.top == 0 {
            0
        } else {
            (self.top + cursor).saturating_sub(self.cursor)
        };
        self.select(cursor);
        let present: BTreeSet<_> = self.items().map(|item| item.id).collect();
        self.marks.retain(|id| present.contains(id));
        self.is_loaded = true;
    }

    /// Takes rows away at once, before the service has confirmed it.
    pub fn remove(&mut self, ids: &[ItemId]) {
        let is_gone = |row: &Row| row.item().is_some_and(|item| ids.contains(&item.id));
        let cursor = self
            .all
            .iter()
            .take(self.cursor)
            .filter(|row| !is_gone(row))
            .count();
        self.all.retain(|row| !is_gone(row));
        self.marks.retain(|id| !ids.contains(id));
        self.select(cursor);
    }

    /// Selects the row, or the nearest that can be selected.
    pub fn select(&mut self, place: usize) {
        let place = place.min(self.all.len());
        self.cursor = (place..self.all.len())
            .chain((0..place).rev())
            .find(|&place| self.all[place].is_selectable())
            .unwrap_or(0);
    }

    pub fn step(&mut self, by: isize) {
        let place = self.cursor.saturating_add_signed(by);
        let above = (0..=place.min(self.cursor))
            .rev()
            .find(|&place| by < 0 && self.all.get(place).is_some_and(Row::is_selectable));
        self.select(above.unwrap_or(place));
    }

    /// Scrolls as little as keeps the selection, and a heading right above it, within `height`
    /// rows.
    pub fn scroll_into(&mut self, height: usize) {
        let has_heading =
            self.cursor > 0 && height > 1 && !self.all[self.cursor - 1].is_selectable();
        let highest =
            (self.cursor - usize::from(has_heading)).min(self.all.len().saturating_sub(height));
        self.top = self
            .top
            .min(highest)
            .max((self.cursor + 1).saturating_sub(height.max(1)));
    }
}

#[cfg(test)]
mod tests {
    use proptest::sample::subsequence;

    use super::*;

    #[test]
    fn loading_again_never_moves_the_selection_off_a_row_that_is_still_there() {
        let keys = || subsequence(("abcdefgh").chars().collect::<Vec<_>>(), 1..8);
        let rows = |keys: &[char]| {
            keys.iter()
                .map(|key| Row {
                    key: key.to_string(),
                    ..Row::heading("")
                })
                .collect()
        };
        crate::testing::check((keys(), keys(), 0..8usize), |(before, after, place)| {
            let mut list = Rows::default();
            list.replace(rows(&before));
            list.select(place);
            let selected = before[list.cursor];
            list.replace(rows(&after));
            list.scroll_into(3);
            assert!(after[list.cursor] == selected || !after.contains(&selected));
            assert!((list.top..list.top + 3).contains(&list.cursor));
        });
    }
}
