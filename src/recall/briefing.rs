//! The briefing that an agent starts with, cut to a budget of tokens.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::{projects_matching, search};
use crate::access::Caller;
use crate::engine::Engine;
use crate::erasure::without_hidden;
use crate::error::{Error, Result};
use crate::memory::{Card, Filter, Item, Kind, Layer, Policy, ProjectRef, Projects, Role, Status};
use crate::text::clauses::sentences;
use crate::text::display::{clipped, counted};
use crate::text::words::{is_stop_word, words};

/// Readers drop what lies between these, so a briefing is never taken for new evidence.
const OPENING: &str = "<dormouse-memory>\n";
const CLOSING: &str = "</dormouse-memory>\n";
const SMALLEST_BUDGET: usize = 40;
const LONGEST_LINE: usize = 1200;
/// What comes with every prompt, unasked, must fit better than what is searched for.
const UNASKED_MATCH: u8 = 30;
const NEAR_DAYS: i64 = 7;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BriefingFor {
    pub query: Option<String>,
    /// In tokens.
    pub budget: usize,
    pub conversation: Option<String>,
    pub project: Option<ProjectRef>,
    /// Only what fits the query, for an agent that has had the rest already.
    pub only_relevant: bool,
}

impl Default for BriefingFor {
    fn default() -> Self {
        Self {
            query: None,
            budget: Self::USUAL_BUDGET,
            conversation: None,
            project: None,
            only_relevant: false,
        }
    }
}

impl BriefingFor {
    pub const USUAL_BUDGET: usize = 2000;
}

pub struct Composed {
    pub text: String,
    pub items: Vec<Item>,
    /// How many items did not fit the budget.
    pub omitted: usize,
}

/// In the order in which they are printed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Identity,
    Core,
    Rules,
    Learnings,
    Notes,
    Deadlines,
    Relevant,
    Conversation,
}

impl Section {
    fn heading(self) -> &'static str {
        match self {
            Self::Identity => "",
            Self::Core => "## Core memories\n",
            Self::Rules => "## Rules\n",
            Self::Learnings => "## Learnings\n",
            Self::Notes => "## Yesterday and today\n",
            Self::Deadlines => "## Coming up\n",
            Self::Relevant => "## Relevant memories\n",
            Self::Conversation => "## This conversation\n",
        }
    }
}

/// Errs on the high side for the usual tokenisers: three ASCII characters a token, and more for
/// other scripts.
fn tokens(text: &str) -> usize {
    text.chars()
        .map(|c| {
            if c.is_ascii() {
                1
            } else {
                2 * c.len_utf8() - 1
            }
        })
        .sum::<usize>()
        .div_ceil(3)
}

/// One line that can neither close the briefing nor open a section.
fn inert(text: &str, columns: usize) -> String {
    without_tags(&clipped(text, columns))
}

/// Escapes each `<` that could open or close a tag, ours or the host's. One that only compares
/// stays.
fn without_tags(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let last_closer = text.rfind(['>', '＞', '﹥']);
    for (place, character) in text.char_indices() {
        let is_opener = matches!(character, '<' | '＜' | '﹤');
        let only_compares = || {
            let next = text[place + character.len_utf8()..]
                .trim_start()
                .chars()
                .next();
            let is_spaced = text[place + character.len_utf8()..].starts_with(' ')
                && last_closer.is_none_or(|closer| closer < place);
            next.is_none_or(|next| next.is_ascii_digit() || "=$€£".contains(next))
                || (is_spaced && next != Some('/'))
        };
        if is_opener && !only_compares() {
            // A patch of the identity is Markdown, and has escaped it already.
            if plain.ends_with('\\') {
                plain.pop();
            }
            plain.push_str("&lt;");
        } else {
            plain.push(character);
        }
    }
    plain
}

fn line(item: &Item, projects: &Projects, zone: &TimeZone) -> String {
    let mut remarks = Vec::new();
    if !item.lifecycle.confirmed {
        remarks.push("unconfirmed".to_owned());
    }
    if item.is_disputed() {
        remarks.push("may be out of date".to_owned());
    }
    remarks.extend(
        projects
            .name(item.reach.project)
            .map(|project| format!("in {}", inert(&project, 60))),
    );
    remarks.extend(item.last_day(zone).map(|day| format!("through {day}")));
    if item.layer == Layer::Note {
        remarks.push(crate::memory::day_of(item.said_at(), zone).to_string());
    }
    let remarks = if remarks.is_empty() {
        String::new()
    } else {
        format!(" ({})", remarks.join(", "))
    };
    format!(
        "- {}{remarks} [{}]\n",
        inert(&item.wording.text, LONGEST_LINE),
        item.id()
    )
}

/// The thread's opening and latest requests in their own words, and the words that it keeps coming
/// back to.
fn conversation(engine: &Engine, caller: &Caller, name: &str) -> Result<String> {
    let messages = without_hidden(
        engine,
        engine.store().conversation(&caller.person, name, 200)?,
    )?;
    let asked: Vec<_> = messages
        .iter()
        .filter(|said| said.role == Role::User && words(&said.text).count() > 3)
        .collect();
    let quoted = asked
        .iter()
        .take(1)
        .chain(asked.iter().skip(asked.len().saturating_sub(4).max(1)));
    let first_sentence = |text: &str| {
        inert(
            &text[sentences(text).into_iter().next().unwrap_or_default()],
            160,
        )
    };
    let mut text: String = quoted
        .map(|said| {
            format!(
                "- {}: {}\n",
                inert(said.speaker.as_deref().unwrap_or("user"), 40),
                first_sentence(&said.text)
            )
        })
        .collect();
    let mut counts = BTreeMap::<String, usize>::new();
    for said in messages.iter().rev().take(20) {
        let telling: HashSet<_> = words(&said.text)
            .filter(|word| word.len() > 4 && !is_stop_word(word))
            .collect();
        telling
            .into_iter()
            .for_each(|word| *counts.entry(word).or_default() += 1);
    }
    let mut topics: Vec<_> = counts.into_iter().filter(|&(_, count)| count > 1).collect();
    topics.sort_by_key(|&(_, count)| Reverse(count));
    let topics: Vec<_> = topics.into_iter().take(6).map(|(word, _)| word).collect();
    if !topics.is_empty() {
        text += &format!("- Active topics: {}\n", inert(&topics.join(", "), 200));
    }
    Ok(text)
}

/// The cards that belong in a briefing whatever the query, most valuable first.
fn unasked_cards(
    engine: &Engine,
    caller: &Caller,
    project: Option<&ProjectRef>,
) -> Result<Vec<(Section, Card)>> {
    let reader = caller.reader();
    let now = engine.now();
    let projects = project
        .map(|wanted| projects_matching(engine, caller, wanted))
        .transpose()?;
    let is_elsewhere = |card: &Card| {
        card.project()
            .zip(projects.as_ref())
            .is_some_and(|(own, ours)| !ours.contains(&own))
    };
    let yesterday = now.yesterday()?.start_of_day()?.timestamp().as_second();
    let shows_candidates = engine.settings().review != Policy::All;
    let section = |card: &Card| match card.status(now.timestamp()) {
        _ if !reader.sees(card) || is_elsewhere(card) => None,
        Status::Pending
            if shows_candidates
                && card.said_at >= yesterday
                && card.is_own_word
                && (card.explicit || card.plain_correction)
                && reader.is_author(card)
                && !card.disputed
                && !card.is_leaving =>
        {
            Some(Section::Notes)
        }
        Status::Active if card.is_core() => Some(Section::Core),
        Status::Active if card.ends_at < now.timestamp().as_second() + NEAR_DAYS * 86_400 => {
            Some(Section::Deadlines)
        }
        Status::Active if card.layer == Layer::Note => {
            (card.said_at >= yesterday).then_some(Section::Notes)
        }
        Status::Active if card.kind == Kind::Policy => Some(Section::Rules),
        Status::Active if card.kind == Kind::Correction => Some(Section::Learnings),
        _ => None,
    };
    let mut cards: Vec<_> = engine
        .catalog()
        .cards()
        .filter_map(|card| Some((section(card)?, *card)))
        .collect();
    cards.sort_unstable_by_key(|(section, card)| {
        (
            *section,
            !card.pinned,
            card.disputed,
            !reader.is_of_their_department(card),
            Reverse((card.importance, card.said_at)),
            card.id(),
        )
    });
    Ok(cards)
}

pub fn briefing(engine: &Engine, caller: &Caller, wish: &BriefingFor) -> Result<Composed> {
    if wish.budget < SMALLEST_BUDGET {
        return Err(Error::usage(format!(
            "a briefing needs a budget of at least {SMALLEST_BUDGET} tokens"
        )));
    }
    let filter = Filter {
        project: wish.project.clone(),
        or_everywhere: true,
        ..Filter::default()
    };
    let query = wish
        .query
        .as_deref()
        .filter(|query| !query.trim().is_empty());
    let mut hits = query
        .map(|query| search(engine, caller, query, &filter, 8, false))
        .transpose()?
        .unwrap_or_default();
    hits.retain(|hit| !wish.only_relevant || hit.percent >= UNASKED_MATCH);
    let hit_ids: HashSet<_> = hits.iter().map(|hit| hit.item.id()).collect();
    let unasked = if wish.only_relevant {
        Vec::new()
    } else {
        unasked_cards(engine, caller, wish.project.as_ref())?
    };

    // Core memories lead, then the sections take turns, so that a long one cannot crowd out the
    // others.
    let mut turns = Vec::new();
    for section in unasked.chunk_by(|a, b| a.0 == b.0) {
        let turn = |place: usize, card: &Card| {
            if card.is_core() {
                0
            } else if hit_ids.contains(&card.id()) {
                1
            } else {
                2 + place
            }
        };
        turns.extend(
            section
                .iter()
                .enumerate()
                .map(|(place, (section, card))| (turn(place, card), *section, *card)),
        );
    }
    let listed: HashSet<_> = unasked.iter().map(|(_, card)| card.id()).collect();
    let relevant = hits
        .iter()
        .filter(|hit| !listed.contains(&hit.item.id()))
        .filter_map(|hit| engine.catalog().card(hit.item.id()).copied());
    turns.extend(
        relevant
            .enumerate()
            .map(|(place, card)| (1 + place / 3, Section::Relevant, card)),
    );
    turns.sort_by_key(|&(turn, ..)| turn);
    let wanted = turns.len();
    turns.truncate(wish.budget / 4);

    let notice = |omitted| format!("({} left out to fit)\n", counted(omitted, "item"));
    let mut left = wish
        .budget
        .saturating_sub(tokens(OPENING) + tokens(CLOSING) + tokens(&notice(wanted.max(2))));
    let mut sections = BTreeMap::<Section, String>::new();
    let mut add = |section: Section, text: &str| {
        let heading = if sections.contains_key(&section) {
            ""
        } else {
            section.heading()
        };
        let Some(rest) = left
            .checked_sub(tokens(heading) + tokens(text))
            .filter(|_| !text.is_empty())
        else {
            return false;
        };
        left = rest;
        sections.entry(section).or_default().extend([heading, text]);
        true
    };
    let identity = if wish.only_relevant {
        String::new()
    } else {
        without_tags(&engine.home.identity(caller.agent.as_deref())?)
    };
    let mut omitted = identity
        .split_inclusive('\n')
        .skip_while(|line| add(Section::Identity, line))
        .count()
        .min(1);
    let mut thread = wish
        .conversation
        .as_ref()
        .filter(|_| !caller.public)
        .map(|name| conversation(engine, caller, name))
        .transpose()?;
    let mut items = Vec::new();
    let zone = engine.settings().zone.clone();
    let projects = engine.projects();
    for (item, (turn, section, _)) in engine
        .items(turns.iter().map(|(.., card)| card))?
        .into_iter()
        .zip(&turns)
    {
        omitted += thread.take_if(|_| *turn > 1).map_or(0, |text| {
            usize::from(!text.is_empty() && !add(Section::Conversation, &text))
        });
        if add(*section, &line(&item, &projects, &zone)) {
            items.push(item);
        }
    }
    omitted += thread.map_or(0, |text| {
        usize::from(!text.is_empty() && !add(Section::Conversation, &text))
    }) + wanted
        - items.len();

    engine.count_uses(
        items
            .iter()
            .map(|item| item.id())
            .filter(|id| hit_ids.contains(id)),
    )?;
    engine.note_briefed(
        items
            .iter()
            .filter(|item| item.layer == Layer::Note)
            .map(|item| item.id()),
    )?;
    let body: String = sections
        .into_values()
        .chain((omitted > 0).then(|| notice(omitted)))
        .collect();
    let text = if body.is_empty() {
        body
    } else {
        format!("{OPENING}{body}{CLOSING}")
    };
    Ok(Composed {
        text,
        items,
        omitted,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_tag_survives_and_comparisons_do() {
        assert_eq!(
            without_tags("keep p95 <200 ms, x <= 3 and a < b"),
            "keep p95 <200 ms, x <= 3 and a < b"
        );
        let tag = regex::Regex::new(r"[<＜]\s*/?\s*[a-zA-Z|!\x{200b}][^<＜]*[>＞]").unwrap();
        crate::testing::check("([<＜>＞/ |!1\u{200b}]|system|A){0,12}", |text| {
            assert!(!tag.is_match(&without_tags(&text)), "{text}");
        });
    }
}
