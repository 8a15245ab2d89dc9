//! Decides which of the labels above an entry (headings and parent bullets) it needs in order to
//! stand alone.
//!
//! A needless prefix costs little and a missing one loses the meaning, so doubt goes to the prefix.

use crate::files::import::time::is_weekday;

/// Words of labels that say nothing about what is under them.
const BLANK: &str = "memory memories md long term longterm note notes daily log logs journal diary misc miscellaneous \
    general other key important today summary session overview context info information things to remember my the and of \
    for about me morning afternoon evening night am pm utc facts entry entries 记忆 长期记忆 笔记 日志 其他 今日";
/// Words of labels that name a kind of entry, which only a fragment needs.
const CATEGORIES: &str = "preferences decisions lessons learned learnings rules people projects contacts user profile \
    personal events tasks todo conventions active 偏好 用户偏好 决定 项目 待办";
const SUBJECTS: &str = "i we my our user always never";
const PRONOUNS: &str =
    "he she it they his her its their this that these those there also then but so";
const VERBS: &str = "is are was were has have had will must should can cannot does do did uses runs likes prefers wants \
    needs lives works owns";
const MAX_LABEL: usize = 160;

fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

fn is_blank(word: &str) -> bool {
    among(BLANK, word) || is_weekday(word)
}

pub enum Label {
    Blank,
    Category(String),
    Topic(String),
}

impl Label {
    pub fn new(text: &str) -> Self {
        // The time of day and decoration are no part of a topic.
        let parts = text
            .split_whitespace()
            .filter(|part| !super::status::has_clock(part));
        let text = parts.collect::<Vec<_>>().join(" ").replace("()", "");
        let text = text.trim_matches(|c: char| !c.is_alphanumeric() && !"()`+#\"".contains(c));
        let text = format!("{text:.MAX_LABEL$}");
        let telling: Vec<_> = words(&text).filter(|word| !is_blank(word)).collect();
        match () {
            () if telling.is_empty() => Self::Blank,
            () if telling.iter().all(|word| among(CATEGORIES, word)) => Self::Category(text),
            () => Self::Topic(text),
        }
    }

    /// Numbers under such a label count separate things, and are not steps.
    pub fn lists_facts(&self) -> bool {
        matches!(self, Self::Category(_))
    }
}

/// "Topic / Sub-topic: " or nothing, for an entry under `labels`, outermost first.
pub fn prefix<'a>(labels: impl DoubleEndedIterator<Item = &'a Label>, text: &str) -> String {
    let said: Vec<_> = words(text).take(200).collect();
    let mentions = |label: &str| {
        (!label.is_ascii() && text.contains(label)) || words(label).all(|word| said.contains(&word))
    };
    let is_step = text.starts_with("1. ");
    if is_sentence(text) && !is_step {
        return String::new();
    }
    let is_fragment = said.len() <= 4 && !text.contains([':', '：']) && text.chars().count() <= 40;
    let needed = labels.rev().filter_map(|label| match label {
        Label::Topic(label) => Some(label.as_str()),
        Label::Category(label) if is_fragment => Some(label.as_str()),
        _ => None,
    });
    let mut needed: Vec<_> = needed.take(3).filter(|label| !mentions(label)).collect();
    needed.reverse();
    if needed.is_empty() {
        String::new()
    } else {
        needed.join(" / ") + ": "
    }
}

/// Whether `text` has a subject of its own. "The port is 443" has not: whose port?
fn is_sentence(text: &str) -> bool {
    let said: Vec<_> = words(text).take(12).collect();
    let Some(first) = said.first() else {
        return false;
    };
    let labelled = text
        .split_whitespace()
        .take(4)
        .any(|word| word.ends_with(':'));
    let named = text.starts_with(char::is_uppercase) && !among(PRONOUNS, first) && first != "the";
    let has_verb = said.get(1).is_some_and(|second| among(VERBS, second)) && said.len() >= 5;
    let personal = among(SUBJECTS, first) || said.starts_with(&["the".into(), "user".into()]);
    text.starts_with(['我'])
        || text.starts_with("用户")
        || (!labelled && (personal || (named && has_verb)))
}

pub fn refers_back(text: &str) -> bool {
    text.starts_with(char::is_lowercase)
        || words(text)
            .next()
            .is_some_and(|first| among(PRONOUNS, &first))
}

/// Whether a line above a list only names it, and states nothing itself.
pub fn is_label(text: &str) -> bool {
    let short = text.split_whitespace().count() <= 4
        && text.chars().count() <= if text.is_ascii() { 60 } else { 24 };
    let states = text.contains(": ")
        || text.ends_with(['.', '!', '。'])
        || words(text).any(|word| among(VERBS, &word));
    (text.ends_with([':', '：']) && text.len() <= MAX_LABEL)
        || (short && !states && !is_sentence(text))
}

/// What a template leaves in an empty section.
pub fn is_placeholder(text: &str) -> bool {
    let text = text.trim_matches(|c: char| !c.is_alphanumeric());
    [
        "none",
        "none yet",
        "nothing yet",
        "n/a",
        "tbd",
        "todo",
        "empty",
        "无",
        "暂无",
    ]
    .iter()
    .any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether a date between these words of a label says when the section was written, unlike "Launch
/// on 20 March".
pub fn dates_a_section(before: &str, after: &str, strict: bool) -> bool {
    if strict {
        words(before)
            .chain(words(after))
            .all(|word| is_blank(&word) || word.parse::<u8>().is_ok())
    } else {
        words(before).all(|word| is_blank(&word))
            || !words(before)
                .last()
                .is_some_and(|word| among("on by for until till before after due deadline", &word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_entries_that_need_their_labels_get_them() {
        let labels = ["MEMORY.md - Long-Term Memory", "🐈 Miso", "Preferences"].map(Label::new);
        for (text, expected) in [
            ("tuna", "Miso / Preferences: "),
            ("She is afraid of the vacuum cleaner", "Miso: "),
            ("Miso sleeps on the radiator all winter", ""),
            ("We buy her food on Fridays", ""),
        ] {
            assert_eq!(prefix(labels.iter(), text), expected, "{text}");
        }
    }
}
