//! The one table of keys, which feeds dispatch, the footer and the help.

use crossterm::event::KeyCode::{
    self, BackTab, Char, Down, End, Enter, Esc, Home, Left, PageDown, PageUp, Right, Up,
};

use super::tabs::Tab::{self, Jobs, Journal, Log, Memories, Review};
use crate::plan::{Verb, Verdict};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Decide(Verdict),
    AcceptFrom,
    More,
    Mark,
    Add,
    Edit,
    EditOutside,
    TogglePin,
    Apply(Verb),
    Share,
    ToIdentity,
    Filters,
    Run { dry_run: bool },
    RunNight,
    TogglePause,
    Undo,
    Search,
    Clear,
    Zoom,
    Step(isize),
    Page(isize),
    Scroll(isize),
    NextTab(isize),
    GoTo(Tab),
    Help,
    Quit,
}

pub struct Binding {
    /// The footer and the help name the first.
    pub keys: &'static [KeyCode],
    pub action: Action,
    /// Empty for every tab.
    pub tabs: &'static [Tab],
    /// The footer's word, or empty to keep it out of the footer.
    pub word: &'static str,
    /// Empty to keep it out of the help.
    pub help: &'static str,
}

const fn key(
    keys: &'static [KeyCode],
    action: Action,
    tabs: &'static [Tab],
    word: &'static str,
    help: &'static str,
) -> Binding {
    Binding {
        keys,
        action,
        tabs,
        word,
        help,
    }
}

const ITEMS: &[Tab] = &[Memories, Journal];

#[rustfmt::skip]
const BINDINGS: &[Binding] = &[
    key(&[Char('a')], Action::Decide(Verdict::Accept), &[Review], "accept", "accept, and move on"),
    key(&[Char('r')], Action::Decide(Verdict::Reject), &[Review], "reject", "reject; it is not proposed again"),
    key(&[Char('e')], Action::Edit, &[Review], "edit", "edit, then accept"),
    key(&[Char('b')], Action::Decide(Verdict::KeepBoth), &[Review], "both", "keep both it and what it would replace"),
    key(&[Char('s')], Action::Step(1), &[Review], "skip", "skip it for now"),
    key(&[Char('m')], Action::More, &[Review], "more", "offer more of the queue"),
    key(&[Char('P')], Action::Apply(Verb::Promote), &[Journal], "promote", "promote the note to long-term memory"),
    key(&[Char('n')], Action::Add, ITEMS, "new", "add a memory, or in the journal a note"),
    key(&[Char('e')], Action::Edit, ITEMS, "edit", "edit"),
    key(&[Char('E')], Action::EditOutside, &[Review, Memories, Journal], "", "edit the text in $EDITOR"),
    key(&[Char('f')], Action::Filters, &[Memories], "filter", "filter by status, kind, scope, agent and age"),
    key(&[Char('p')], Action::TogglePin, ITEMS, "pin", "pin or unpin"),
    key(&[Char('x')], Action::Apply(Verb::Archive), ITEMS, "archive", "archive"),
    key(&[Char('r')], Action::Apply(Verb::Restore), ITEMS, "restore", "restore; on a digest, its originals"),
    key(&[Char('d')], Action::Apply(Verb::Forget), ITEMS, "forget", "forget"),
    key(&[Char('S')], Action::Share, ITEMS, "share", "share a copy with the workspace"),
    key(&[Char('I')], Action::ToIdentity, &[Memories], "", "add it to the identity, with a reason"),
    key(&[Char('r')], Action::Run { dry_run: false }, &[Jobs], "run", "run the job now"),
    key(&[Char('d')], Action::Run { dry_run: true }, &[Jobs], "dry run", "preview what it would change"),
    key(&[Char('p')], Action::TogglePause, &[Jobs], "pause", "pause or resume its schedule"),
    key(&[Char('R')], Action::RunNight, &[Jobs], "night", "run the whole night now"),
    key(&[Char('u')], Action::Undo, &[Log], "undo this", "undo the selected operation"),
    key(&[Char('u')], Action::Undo, &[Review, Memories, Journal, Jobs], "undo", "undo your latest change"),
    key(&[Char(' ')], Action::Mark, &[Review, Memories, Journal], "mark", "mark several, to act on them together"),
    key(&[Char('A')], Action::AcceptFrom, &[Review], "accept all", "accept all above a confidence"),
    key(&[Char('/')], Action::Search, &[], "search", "search the memories"),
    key(&[Esc], Action::Clear, &[], "clear", "clear the marks, the search, then the filters"),
    key(&[Enter], Action::Zoom, &[], "open", "open the details on the whole screen"),
    key(&[Char('j'), Down], Action::Step(1), &[], "", "down"),
    key(&[Char('k'), Up], Action::Step(-1), &[], "", "up"),
    key(&[PageDown], Action::Page(1), &[], "", "a page down"),
    key(&[PageUp], Action::Page(-1), &[], "", "a page up"),
    key(&[Char('g'), Home], Action::Step(isize::MIN), &[], "", "first"),
    key(&[Char('G'), End], Action::Step(isize::MAX), &[], "", "last"),
    key(&[Char('J')], Action::Scroll(3), &[], "", "scroll the details down"),
    key(&[Char('K')], Action::Scroll(-3), &[], "", "scroll the details up"),
    key(&[KeyCode::Tab, Char('l'), Right], Action::NextTab(1), &[], "", "next tab; 1 to 5 choose one"),
    key(&[BackTab, Char('h'), Left], Action::NextTab(-1), &[], "", "previous tab"),
    
    key(&[Char('?')], Action::Help, &[], "", "these keys"),
    key(&[Char('q')], Action::Quit, &[], "", "quit"),
];

pub fn bindings(tab: Tab) -> impl Iterator<Item = &'static Binding> {
    BINDINGS
        .iter()
        .filter(move |binding| binding.tabs.is_empty() || binding.tabs.contains(&tab))
}

pub fn action(tab: Tab, key: KeyCode) -> Option<Action> {
    if let Char(digit @ '1'..='9') = key {
        return Tab::ALL
            .get(digit as usize - '1' as usize)
            .copied()
            .map(Action::GoTo);
    }
    bindings(tab)
        .find(|binding| binding.keys.contains(&key))
        .map(|binding| binding.action)
}

pub fn name(key: KeyCode) -> String {
    match key {
        Char(' ') => "space".into(),
        Char(letter) => letter.into(),
        BackTab => "shift-tab".into(),
        other => other.to_string().to_lowercase(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings_in_a_tab() {
        for tab in Tab::ALL {
            for binding in bindings(tab) {
                assert!(
                    binding
                        .keys
                        .iter()
                        .all(|&key| action(tab, key) == Some(binding.action)),
                    "{:?}",
                    binding.keys
                );
            }
        }
    }
}
