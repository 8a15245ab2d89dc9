//! Finds the statements and requests in a person's messages. Rules handle what is said in so many
//! words, and the model the rest.

use std::ops::Range;

use super::spans::{Span, heed_standing_words, spans};
use crate::engine::Engine;
use crate::error::Result;
use crate::memory::{Kind, Layer, Message, NewItem, Reach, Role, Scope, checked_text, day_of};
use crate::models::{Judged, Utterance};
use crate::text::clauses::sentences;
use crate::text::phrasing::{
    is_status_line, leans_back, names, only_agrees, proposal_in, says_project, trimmed,
};
use crate::text::requests::{SharedWith, Wish, closes_role_play, opens_role_play, requests};
use crate::text::words::{looks_english, terms};
use crate::text::{dates, privacy, secrets};

/// In a longer stretch, what lies between the first and last paragraphs is taken for pasted.
const LONGEST_TYPED: usize = 2000;
/// A request in the middle of a message may be part of something pasted, so the model must not
/// scorn it.
const BURIED_REQUEST_ABOVE: f32 = 0.1;
const BORROWS: &str = "completed from an earlier message";
const EXPLICIT_CONFIDENCE: f32 = 0.98;
const HIGHEST_INFERRED_CONFIDENCE: f32 = 0.9;

/// A message with those before it in its conversation, nearest last.
pub struct Moment<'a> {
    pub said: &'a Message,
    pub earlier: Vec<&'a Message>,
}

pub enum Finding {
    Statement(NewItem),
    /// The item only describes what is to be forgotten.
    Forget(NewItem),
}

impl Finding {
    pub fn item(&self) -> &NewItem {
        let (Self::Statement(item) | Self::Forget(item)) = self;
        item
    }
}

impl<'a> Moment<'a> {
    fn reply_to(&self) -> Option<&'a Message> {
        self.earlier
            .last()
            .copied()
            .filter(|last| last.role == Role::Assistant)
    }

    /// The same speaker's earlier messages, nearest first.
    fn own_earlier(&self) -> impl Iterator<Item = &'a Message> {
        self.earlier
            .iter()
            .rev()
            .copied()
            .filter(|one| one.role == Role::User && one.speaker == self.said.speaker)
    }

    fn is_role_play(&self) -> bool {
        let recent = |one: &&Message| self.said.at.duration_since(one.at).as_hours() < 2;
        let mut turns = [self.said]
            .into_iter()
            .chain(self.own_earlier().take_while(recent));
        let turn = |one: &Message| {
            if closes_role_play(&one.text) {
                Some(false)
            } else {
                opens_role_play(&one.text).then_some(true)
            }
        };
        turns.find_map(turn).unwrap_or(false)
    }
}

/// The parts of a message that its sender may have typed.
fn typed(text: &str) -> Vec<&str> {
    let ends = |stretch: Range<usize>| {
        let stretch = text[stretch].trim();
        if stretch.len() <= LONGEST_TYPED {
            return vec![stretch];
        }
        let cut = |separator| {
            stretch
                .split_once(separator)
                .zip(stretch.rsplit_once(separator))
        };
        let ends = cut("\n\n")
            .or_else(|| cut("\n"))
            .map_or(vec![stretch], |((first, _), (_, last))| vec![first, last]);
        ends.into_iter()
            .filter(|end| end.len() <= 4 * LONGEST_TYPED)
            .collect()
    };
    crate::text::pasted::typed_stretches(text)
        .into_iter()
        .flat_map(ends)
        .filter(|stretch| !stretch.is_empty())
        .collect()
}

pub fn read(engine: &Engine, moments: &[Moment], keep_above: f32) -> Result<Vec<Finding>> {
    let is_open = |moment: &&Moment| !moment.is_role_play() && !is_status_line(&moment.said.text);
    let stretches = moments.iter().filter(is_open).flat_map(|moment| {
        typed(&moment.said.text)
            .into_iter()
            .map(move |text| (moment, text))
    });
    let stretches: Vec<_> = stretches.collect();
    let utterance = |&(moment, text): &(&Moment, _)| Utterance {
        text,
        is_reply: moment.reply_to().is_some(),
    };
    let judged = engine
        .models
        .judge(&stretches.iter().map(utterance).collect::<Vec<_>>())?;
    let mut findings = Vec::<Finding>::new();
    for ((moment, text), mut clauses) in stretches.into_iter().zip(judged) {
        heed_standing_words(text, &mut clauses);
        for finding in (Stretch {
            engine,
            moment,
            text,
            clauses,
        })
        .findings(keep_above)?
        {
            // "Save that" takes the place of a statement that may have been found by itself.
            let is_its_echo = |earlier: &Finding| {
                earlier.item().evidence[0].source == finding.item().evidence[0].source
                    && earlier.item().wording.text == finding.item().wording.text
            };
            findings
                .retain(|earlier| !is_its_echo(earlier) || matches!(finding, Finding::Forget(_)));
            findings.push(finding);
        }
    }
    Ok(findings)
}

struct Stretch<'a> {
    engine: &'a Engine,
    moment: &'a Moment<'a>,
    text: &'a str,
    clauses: Vec<Judged>,
}

impl Stretch<'_> {
    fn findings(mut self, keep_above: f32) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        let is_own = self.moment.said.speaker.is_none();
        for request in requests(self.text) {
            let opens_message = trimmed(&self.text[..request.bytes.start]).is_empty();
            let (mut item, used) = match request
                .subject
                .clone()
                .or_else(|| self.sentence_before(request.bytes.start))
            {
                Some(bytes) => {
                    let span = Span::over(&self.clauses, bytes.clone());
                    let is_doubtful = !opens_message
                        && span.keep < BURIED_REQUEST_ABOVE
                        && request.wish == Wish::Remember(None);
                    if is_doubtful {
                        continue;
                    }
                    (
                        self.statement(span, true),
                        bytes.start.min(request.bytes.start)..request.bytes.end,
                    )
                }
                None => (self.message_before(keep_above)?, request.bytes.clone()),
            };
            let overlaps = |one: &&mut Judged| {
                one.clause.bytes.start < used.end && used.start < one.clause.bytes.end
            };
            self.clauses
                .iter_mut()
                .filter(overlaps)
                .for_each(|one| one.keep = 0.0);
            match (request.wish, &mut item) {
                (Wish::Forget, _) => findings.extend(item.filter(|_| is_own).map(Finding::Forget)),
                (Wish::Remember(audience), Some(shared)) if is_own => {
                    let author = self
                        .engine
                        .team()
                        .author(&shared.reach.person, &shared.reach.workspace);
                    // Words that were borrowed from an earlier message were not offered for
                    // sharing.
                    let is_offered = !shared
                        .assessment
                        .signals
                        .iter()
                        .any(|signal| signal == BORROWS);
                    let scope = audience
                        .map(scope)
                        .filter(|&scope| is_offered && author.may_write_in(scope));
                    let project = shared.reach.project;
                    shared.reach = Reach {
                        project,
                        ..author.reach(scope.unwrap_or(Scope::Personal))
                    };
                    shared.kind = if says_policy(&self.text[request.bytes]) {
                        Kind::Policy
                    } else {
                        shared.kind
                    };
                    findings.extend(item.map(Finding::Statement));
                }
                _ => findings.extend(item.map(Finding::Statement)),
            }
        }
        let is_readable = |span: &Span| {
            let said = &self.text[span.bytes.clone()];
            // A statement with a question tacked on has a pause in it.
            let is_question = said.ends_with('?') && !trimmed(said).contains([',', '.', ';', ':']);
            !is_question
                && looks_english(said)
                && !said.contains(secrets::MASK)
                && !said.contains(privacy::MARK)
                && !self.quotes_dormouse(&span.bytes)
                && !self.introduces_paste(&span.bytes)
        };
        let inferred = spans(self.text, &self.clauses, keep_above)
            .into_iter()
            .filter(is_readable);
        findings.extend(
            inferred
                .filter_map(|span| self.statement(span, false))
                .map(Finding::Statement),
        );
        Ok(findings)
    }

    /// "Here is what it printed:" says nothing without the paste that was cut from after it.
    fn introduces_paste(&self, bytes: &Range<usize>) -> bool {
        self.text[bytes.end..].trim().is_empty() && self.text.trim_end().ends_with(':')
    }

    /// Dormouse's lists put an item's id first, and its briefings put it last, in brackets.
    fn quotes_dormouse(&self, bytes: &Range<usize>) -> bool {
        let line = self.text[self.text[..bytes.start]
            .rfind('\n')
            .map_or(0, |end| end + 1)..]
            .lines()
            .next()
            .unwrap_or_default()
            .trim();
        let ids = [
            line.split_once("  ").map(|(first, _)| first),
            line.strip_suffix(']')
                .and_then(|line| line.rsplit('[').next()),
        ];
        ids.into_iter()
            .flatten()
            .filter_map(|id| id.parse().ok())
            .any(|id| self.engine.catalog().card(id).is_some())
    }

    /// What "remember that" points back to within the message.
    fn sentence_before(&self, start: usize) -> Option<Range<usize>> {
        let before = sentences(&self.text[..start]).pop()?;
        (terms(trimmed(&self.text[before.clone()])).len() > 1).then_some(before)
    }

    /// What "save that" points back to in the speaker's previous message: its statement, or else
    /// all of it.
    fn message_before(&self, keep_above: f32) -> Result<Option<NewItem>> {
        let Some(said) = self.moment.own_earlier().next() else {
            return Ok(None);
        };
        let earlier = self
            .moment
            .earlier
            .iter()
            .copied()
            .take_while(|one| one.key != said.key)
            .collect();
        let (moment, Some(text)) = (Moment { said, earlier }, typed(&said.text).pop()) else {
            return Ok(None);
        };
        let utterance = Utterance {
            text,
            is_reply: moment.reply_to().is_some(),
        };
        let clauses = self.engine.models.judge(&[utterance])?.remove(0);
        let asked = requests(text)
            .pop()
            .and_then(|request| request.subject)
            .map(|bytes| Span::over(&clauses, bytes));
        let whole = || {
            (!text.ends_with('?') && terms(text).len() > 1)
                .then(|| Span::over(&clauses, 0..text.len()))
        };
        let span = asked
            .or_else(|| spans(text, &clauses, keep_above).pop())
            .or_else(whole);
        let stretch = Stretch {
            engine: self.engine,
            moment: &moment,
            text,
            clauses,
        };
        let mut item = span.and_then(|span| stretch.statement(span, true));
        item.iter_mut()
            .for_each(|item| item.context.push(self.moment.said.source()));
        Ok(item)
    }

    fn statement(&self, span: Span, is_requested: bool) -> Option<NewItem> {
        let said = self.moment.said;
        let now = self.engine.now();
        let reply_to = self.moment.reply_to();
        let &(kind, kind_share) = span
            .kinds
            .iter()
            .find(|(kind, _)| !(is_requested && *kind == Kind::Event))?;
        let explicit = is_requested && said.speaker.is_none();
        if kind == Kind::Event && said.speaker.is_some() {
            return None;
        }
        let words = trimmed(&self.text[span.bytes.clone()]);
        let quote = if is_requested {
            words.trim_end_matches('?')
        } else {
            words
        };
        let (words, explained_by) = self.standing_alone(quote, &span)?;
        let when = said.at.to_zoned_datetime(now.time_zone().clone());
        let anchored = dates::anchor(&words, &when);
        let text = said
            .speaker
            .as_ref()
            .map_or(anchored.clone(), |speaker| format!("{speaker}: {anchored}"));

        let reach = Reach::personal(&said.person, &said.workspace);
        let layer = if kind == Kind::Event {
            Layer::Note
        } else {
            Layer::LongTerm
        };
        let mut item = NewItem::new(
            reach,
            checked_text(&text).ok()?,
            layer,
            kind,
            now.timestamp(),
        );
        item.evidence.push(said.quoted(quote));
        item.context.extend(
            explained_by
                .or(reply_to.filter(|_| matches!(kind, Kind::Correction | Kind::Decision)))
                .map(Message::source),
        );
        item.assessment.explicit = explicit;
        item.assessment.plain_correction =
            reply_to.is_some() && self.is_plain_correction(&span.bytes);
        item.lifecycle.expires_at =
            dates::expiry(&words, &when).filter(|_| layer == Layer::LongTerm);
        item.assessment.confidence = if explicit {
            EXPLICIT_CONFIDENCE
        } else {
            (span.keep * HIGHEST_INFERRED_CONFIDENCE * 100.0).round() / 100.0
        };
        // A team's practice that was stated in one repository need not hold in the next.
        let is_practice = matches!(
            kind,
            Kind::Correction | Kind::Decision | Kind::Procedure | Kind::Policy
        );
        let is_local =
            says_project(&words).unwrap_or(span.project > if is_practice { 0.1 } else { 0.3 });
        item.reach.project = said
            .project
            .filter(|_| is_local && layer == Layer::LongTerm);
        let day = day_of(said.at, now.time_zone());
        item.lifecycle.reason = match (&said.speaker, explicit, kind) {
            (Some(speaker), ..) => format!("{speaker} said it on {day}"),
            (_, true, _) => format!("you asked on {day} to remember it"),
            (_, _, Kind::Correction) if reply_to.is_some() => {
                format!("you corrected the assistant on {day}")
            }
            _ => format!("you said it on {day}"),
        };
        if is_requested {
            item.assessment.signals.push("an explicit request".into());
        }
        item.assessment
            .signals
            .extend(explained_by.map(|_| BORROWS.into()));
        item.assessment
            .signals
            .push(format!("worth keeping: {:.0}%", span.keep * 100.0));
        item.assessment
            .signals
            .push(format!("{kind}: {:.0}%", kind_share * 100.0));
        item.assessment.signals.extend(
            said.project
                .as_ref()
                .map(|_| format!("about this project only: {:.0}%", span.project * 100.0)),
        );
        Some(item)
    }

    /// A correction vouches for the sentences that open its message, and for nothing after them.
    fn is_plain_correction(&self, bytes: &Range<usize>) -> bool {
        const LONGEST_LEAD_IN: usize = 4;
        let opening = sentences(self.text)
            .into_iter()
            .find(|sentence| sentence.end > bytes.start)
            .unwrap_or_default();
        self.text[..opening.start].split_whitespace().count() <= LONGEST_LEAD_IN
            && self.moment.said.text.trim_start().starts_with(self.text)
            && crate::text::corrections::is_unmistakable_correction(&self.moment.said.text)
    }

    /// The words with whatever they lean on from an earlier message, and that message.
    fn standing_alone(&self, words: &str, span: &Span) -> Option<(String, Option<&Message>)> {
        if only_agrees(words) {
            let reply = self.moment.reply_to()?;
            return Some((
                format!("{words}: “{}”", proposal_in(&reply.text)?),
                Some(reply),
            ));
        }
        if leans_back(words)
            && trimmed(&self.text[..span.bytes.start])
                .split_whitespace()
                .count()
                < 3
            && !words.to_lowercase().starts_with("it")
        {
            for earlier in self.moment.own_earlier().take(2) {
                let mut sentences = sentences(&earlier.text)
                    .into_iter()
                    .rev()
                    .map(|sentence| &earlier.text[sentence]);
                if let Some(named) =
                    sentences.find(|sentence| sentence.len() < 200 && !names(sentence).is_empty())
                {
                    return Some((format!("{} … {words}", trimmed(named)), Some(earlier)));
                }
            }
        }
        Some((words.to_owned(), None))
    }
}

fn says_policy(request: &str) -> bool {
    crate::text::words::words(request).any(|word| matches!(word.as_str(), "policy" | "rule"))
}

fn scope(audience: SharedWith) -> Scope {
    match audience {
        SharedWith::Department => Scope::Department,
        SharedWith::Workspace => Scope::Workspace,
        SharedWith::Organization => Scope::Organization,
    }
}
