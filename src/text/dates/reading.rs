//! One pass over a text: its clauses, and each date with its place on the calendar.

use std::ops::Range;

use jiff::ZonedDateTime;

use super::calendar::{Days, Unit, gap};
use super::clauses::{self, Clause, shortly_before};
use super::cues::{MOVING, UNTIL};
use super::cursor::Cursor;
use super::expr::{Expr, Which, Yearly};
use super::grammar::{self, Found};
use super::resolve::{Tense, Viewpoint};
use super::tokens::{Token, tokenise};

pub struct Reading {
    pub tokens: Vec<Token>,
    pub clauses: Vec<Clause>,
    pub mentions: Vec<Mention>,
}

#[derive(Debug)]
pub struct Mention {
    pub expr: Expr,
    /// Empty for a date that stands alone in brackets.
    pub tokens: Range<usize>,
    pub clause: usize,
    pub tense: Tense,
    pub days: Days,
    /// It ends a range that the mention before it opens.
    pub closes_range: bool,
    /// Something was moved to it.
    pub is_new_date: bool,
}

impl Reading {
    pub fn new(text: &str, said: &ZonedDateTime) -> Self {
        let tokens = tokenise(text);
        let found = grammar::find_all(&tokens);
        let clauses = clauses::split(&tokens, &found);
        let mut reading = Self {
            tokens,
            clauses,
            mentions: Vec::new(),
        };
        let mut anchored = Vec::new();
        for found in found {
            let anchor = found.anchor(&reading.tokens).map(|(label, _)| label.0);
            anchored.extend(anchor.map(|_| found.tokens.end));
            if let Some(mention) = reading.place(found, said) {
                reading.mentions.push(mention);
            }
        }
        reading.apply_brackets(&anchored);
        reading
    }

    pub fn cursor(&self, at: usize) -> Cursor<'_> {
        Cursor {
            tokens: &self.tokens,
            at,
        }
    }

    pub fn lead(&self, mention: &Mention) -> Cursor<'_> {
        clauses::lead(self.cursor(mention.tokens.start))
    }

    fn clause_at(&self, token: usize) -> usize {
        self.clauses
            .partition_point(|clause| clause.tokens.end <= token)
    }

    fn place(&mut self, Found { expr, tokens }: Found, said: &ZonedDateTime) -> Option<Mention> {
        let clause = self.clause_at(tokens.start);
        let lead = clauses::lead(Cursor {
            tokens: &self.tokens,
            at: tokens.start,
        });
        let view = Viewpoint::new(
            said,
            clauses::tense(&self.tokens, &self.clauses[clause], &tokens),
        );
        let mut days = view.resolve(&expr)?;
        let is_new_date =
            lead.is(0, "to until till for") && shortly_before(lead, 9, MOVING) || lead.is(0, "now");
        let mut closes_range = false;
        let sentence = self.clauses[clause].sentence;
        if let Some(previous) = self
            .mentions
            .last_mut()
            .filter(|last| self.clauses[last.clause].sentence == sentence)
        {
            let opener = clauses::lead(Cursor {
                at: previous.tokens.start,
                ..lead
            });
            let joins = lead.is(0, UNTIL)
                || lead.is(0, "to - —")
                || lead.is(0, "and") && opener.is(0, "between");
            closes_range = joins
                && !is_new_date
                && (previous.tokens.end..previous.tokens.end + 4).contains(&lead.at);
            let earlier =
                is_new_date && shortly_before(lead, 9, "forward up earlier brought pulled");
            days = following(view, &expr, previous, earlier, closes_range || is_new_date)
                .unwrap_or(days);
            if closes_range && previous.expr.is_floating() {
                let back = Viewpoint {
                    day: days.last,
                    tense: Tense::Past,
                    ..view
                };
                previous.days = back.resolve(&previous.expr).unwrap_or(previous.days);
            }
        }
        Some(Mention {
            expr,
            tokens,
            clause,
            tense: view.tense,
            days,
            closes_range,
            is_new_date,
        })
    }

    /// An anchor overrules the words before it, as it was written when they were said. Any other
    /// bracket is a date of its own.
    fn apply_brackets(&mut self, anchored: &[usize]) {
        for mention in self
            .mentions
            .iter_mut()
            .filter(|mention| anchored.binary_search(&mention.tokens.end).is_ok())
        {
            mention.days = self.tokens[mention.tokens.end - 1]
                .bracket
                .as_ref()
                .map_or(mention.days, |(label, _)| label.0);
        }
        for (at, token) in self.tokens.iter().enumerate() {
            let Some((label, _)) = token
                .bracket
                .as_ref()
                .filter(|_| anchored.binary_search(&(at + 1)).is_err())
            else {
                continue;
            };
            let Days { first, last } = label.0;
            // "Dune (2031)" is a title.
            if Days::around(first, Unit::Year) != Some(label.0) {
                self.mentions.push(Mention {
                    expr: Expr::Yearly(
                        Yearly::Day {
                            month: last.month(),
                            day: last.day(),
                        },
                        Which::Year(last.year()),
                    ),
                    tokens: at + 1..at + 1,
                    clause: self.clause_at(at),
                    tense: Tense::Unknown,
                    days: label.0,
                    closes_range: false,
                    is_new_date: false,
                });
            }
        }
        self.mentions.sort_by_key(|mention| mention.tokens.start);
    }
}

/// A date that leaves out its week, month or year takes it from the date before: "fly out 3 May,
/// back on the 9th".
fn following(
    view: Viewpoint,
    expr: &Expr,
    previous: &Mention,
    earlier: bool,
    tied: bool,
) -> Option<Days> {
    let from = previous.days.first;
    let ahead = gap(view.day, from);
    // A start that has just passed was read as next year's, or next month's, and says nothing about
    // the end.
    let under_way = match (&previous.expr, expr) {
        (Expr::DayOfMonth(first, _), Expr::DayOfMonth(last, None)) => first < last,
        (previous, _) => previous.is_floating() && ahead > 240,
    };
    if !expr.is_floating() || ahead <= 0 || under_way || view.tense == Tense::Past {
        return None;
    }
    let day = match expr {
        Expr::DayOfMonth(..) if earlier => from.first_of_month().max(view.day),
        Expr::Weekday(..) if earlier => Days::around(from, Unit::Week)?
            .first
            .yesterday()
            .ok()?
            .max(view.day),
        Expr::Weekday(..) if previous.days.count() > 1 => from.yesterday().ok()?,
        Expr::DayOfMonth(..)
            if tied
                || from != previous.days.last
                || !matches!(previous.expr, Expr::DayOfMonth(..)) =>
        {
            from
        }
        Expr::Weekday(..)
            if tied || matches!(previous.expr, Expr::Weekday(..) | Expr::Part(..)) =>
        {
            from
        }
        Expr::Yearly(..) | Expr::Part(..) if tied && !earlier && !previous.expr.is_floating() => {
            from
        }
        _ => return None,
    };
    Viewpoint {
        day,
        tense: Tense::Future,
        ..view
    }
    .resolve(expr)
}
