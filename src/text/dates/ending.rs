//! Decides whether a note ends, and on which day.
//!
//! Each date is judged in its clause. The note ends with the last date that bounds it, unless some
//! part of it holds for longer: ending too early loses a memory, while ending too late only keeps
//! one.

use jiff::civil::Date;
use jiff::{Timestamp, ZonedDateTime};

use super::calendar::{Days, Unit, add, midnight_after};
use super::clauses::shortly_before;
use super::cues::{BEGINNING, MOVING, STARTING, UNTIL};
use super::expr::{Expr, Part, Which, Yearly};
use super::grammar::is_clock;
use super::habits::{is_habit, is_personal};
use super::reading::{Mention, Reading};
use super::resolve::Tense;
use super::signs::Signs;
use super::words::{self, is_plural};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// "until Friday": it limits even a habit or a rule.
    Limit,
    /// An appointment or a deadline.
    Occasion,
    /// Something holds from this date on.
    Start,
    /// It comes round again.
    Habit,
    /// History, a date that was replaced, or one that is merely mentioned.
    Aside,
}

pub struct Judged<'a> {
    pub reading: &'a Reading,
    signs: Vec<Signs>,
    /// One for each mention.
    pub roles: Vec<Role>,
    today: Date,
}

impl<'a> Judged<'a> {
    pub fn new(reading: &'a Reading, said: &ZonedDateTime) -> Self {
        let clauses = if reading.mentions.is_empty() {
            &[][..]
        } else {
            &reading.clauses
        };
        let signs = clauses
            .iter()
            .map(|clause| Signs::of(&reading.tokens, clause))
            .collect();
        let mut judged = Self {
            reading,
            signs,
            roles: Vec::new(),
            today: said.date(),
        };
        judged.roles = (0..reading.mentions.len())
            .map(|index| judged.role(index))
            .collect();
        for (index, mention) in reading.mentions.iter().enumerate().skip(1) {
            if mention.closes_range && judged.roles[index] == Role::Habit {
                judged.roles[index - 1] = Role::Habit;
            }
        }
        judged
    }

    fn role(&self, index: usize) -> Role {
        let mention = &self.reading.mentions[index];
        let next = self
            .reading
            .mentions
            .get(index + 1)
            .filter(|next| next.clause == mention.clause);
        let signs = self.signs[mention.clause];
        let lead = self.reading.lead(mention);
        if is_habit(self.reading, &self.signs, index) {
            return Role::Habit;
        }
        // "I read it in three days" is how long it took, unless it reports a request.
        let took = mention.tense == Tense::Past
            && self.reading.cursor(mention.tokens.start).is(0, "in")
            && !signs.errand
            && !shortly_before(lead, 10, "told asked said");
        let is_past = took
            || mention.days.last < self.today
            || matches!(mention.expr, Expr::Stretch(..0, _))
            || mention.tense == Tense::Past && mention.days.first <= self.today;
        if is_past
            && !(mention.tense != Tense::Past && lead.is(0, STARTING))
            && !self.is_promise(mention)
        {
            return Role::Aside;
        }
        let replaced =
            lead.is(0, "not was originally than") || lead.is(0, "of") && lead.is(-1, "instead");
        let moved_from = lead.is(0, "from") && shortly_before(lead, 7, MOVING);
        if next.is_some_and(|next| next.closes_range || next.is_new_date)
            || replaced && index > 0
            || moved_from
        {
            return Role::Aside;
        }
        if mention.closes_range || self.is_limit(mention) {
            return Role::Limit;
        }
        let after = self.reading.cursor(mention.tokens.end);
        let starts = lead.is(0, STARTING) && !(lead.is(0, "from") && self.is_hours(mention))
            || lead.is(0, "of") && lead.is(-1, "as")
            || lead.is(0, BEGINNING)
            || after.is(0, "on forward") && after.breaks(1);
        if starts
            || (signs.changes || signs.begins && !signs.timed && !signs.once)
                && !mention.is_new_date
        {
            return Role::Start;
        }
        if self.is_occasion(mention) {
            Role::Occasion
        } else {
            Role::Aside
        }
    }

    /// "I extended it for the next two weeks" looks ahead, whatever its tense.
    fn is_promise(&self, mention: &Mention) -> bool {
        matches!(
            mention.expr,
            Expr::Stretch(1.., _) | Expr::Part(Part::Rest, _)
        ) && mention.days.last > self.today
    }

    /// "from 3pm on Friday" starts an appointment and no new state.
    fn is_hours(&self, mention: &Mention) -> bool {
        let lead = self.reading.lead(mention);
        is_clock(self.reading.cursor(lead.at + 1)) && !self.signs[mention.clause].fact
    }

    fn is_limit(&self, mention: &Mention) -> bool {
        let signs = self.signs[mention.clause];
        let lead = self.reading.lead(mention);
        let after = self.reading.cursor(mention.tokens.end);
        let period = matches!(
            mention.expr.core(),
            Expr::Period(..) | Expr::Offset(..) | Expr::Weekday(_, Which::This)
        );
        lead.is(0, UNTIL)
            || lead.is(0, "after") && lead.is(-1, UNTIL)
            || lead.is(0, "to") && lead.is(-1, "up")
            || lead.is(0, "including") && lead.is(-1, "and")
            || matches!(mention.expr, Expr::Stretch(..))
            || matches!(mention.expr, Expr::Part(Part::Rest, _)) && lead.is(0, "for")
            || period && (lead.is(0, "for") && !signs.fact || after.is(0, "only"))
            || !mention.expr.is_floating()
                && signs.exception
                && !signs.lasting
                && (signs.recurs || signs.usual)
            || signs.recurs
                && !signs.lasting
                && matches!(mention.expr, Expr::Period(..))
                && !lead.is(0, STARTING)
                && !lead.is(0, "of")
            || matches!(mention.expr, Expr::Length(..))
                && signs.recurs
                && signs.passing
                && !signs.conditional
    }

    /// Whether the clause is about its date, and does not merely mention it.
    fn is_occasion(&self, mention: &Mention) -> bool {
        let signs = self.signs[mention.clause];
        let lead = self.reading.lead(mention);
        let evident =
            signs.passing || signs.timed || mention.is_new_date || lead.is(0, "by before");
        match mention.expr {
            Expr::Length(_, unit) => {
                // Recipes, doses and terms give lengths too, and hold every time.
                let start = self.reading.cursor(mention.tokens.start);
                let prescribed = unit == Unit::Minute
                    || start.is(0, "within")
                    || shortly_before(start, 8, "needs must should");
                signs.passing
                    && !signs.conditional
                    && (!prescribed || is_personal(self.reading.cursor(mention.tokens.start)))
            }
            Expr::Offset(_, Unit::Minute) => {
                signs.passing || !signs.copula && !self.has_present_verb(mention)
            }
            Expr::Yearly(
                Yearly::Season(_) | Yearly::Holiday { .. } | Yearly::FromEaster(_),
                Which::Unsaid,
            ) => evident || lead.is(0, "for") && !signs.copula,
            Expr::Period(0, Unit::Year) => evident && !signs.fact,
            Expr::Period(0, _) if self.reading.cursor(mention.tokens.start).is(0, "this") => {
                !signs.fact
            }
            _ if mention.days.first <= self.today && mention.expr.is_relative() => {
                !signs.fact && (evident || !signs.copula || self.is_predicate(mention))
            }
            _ => !signs.fact || evident || self.is_predicate(mention),
        }
    }

    /// "the inspection is today".
    fn is_predicate(&self, mention: &Mention) -> bool {
        self.reading.lead(mention).is(0, "is are 's")
    }

    /// "the build finishes in ten minutes" tells how long it takes.
    fn has_present_verb(&self, mention: &Mention) -> bool {
        is_plural(self.reading.lead(mention).word(0))
    }

    pub fn expiry(&self, said: &ZonedDateTime) -> Option<Timestamp> {
        let mentions = || {
            self.reading
                .mentions
                .iter()
                .zip(self.roles.iter().copied())
                .enumerate()
        };
        let ends = mentions().filter(|(_, (_, role))| matches!(role, Role::Limit | Role::Occasion));
        let (last_day, last) = ends
            .filter_map(|(index, (mention, _))| Some((self.last_day(index)?, mention)))
            .max_by_key(|end| end.0)?;
        let limited = self.roles.contains(&Role::Limit);
        let measured = matches!(last.expr, Expr::Length(..));
        let outlives = mentions().any(|(_, (mention, role))| match role {
            Role::Start => !measured && (!limited || mention.days.first > last_day),
            Role::Habit => {
                !limited && mention.clause != last.clause && !self.signs[last.clause].exception
            }
            _ => false,
        });
        if outlives || self.has_lasting_clause() || self.has_open_end() {
            return None;
        }
        // What runs into the small hours still matters after midnight.
        let clause = self.reading.clauses[last.clause].tokens.clone();
        let has = |list| clause.clone().any(|at| self.reading.cursor(at).is(0, list));
        let overnight = has("overnight") || has("tonight night") && has("am");
        let grace = jiff::SignedDuration::from_hours(if overnight { 10 } else { 0 });
        midnight_after(last_day, said)?
            .checked_add(grace)
            .ok()
            .filter(|&end| end > said.timestamp())
    }

    fn last_day(&self, index: usize) -> Option<Date> {
        let mention = &self.reading.mentions[index];
        let Days { first, last } = mention.days;
        if let Expr::Length(count, unit) = mention.expr {
            // "for two weeks from 3 May" is counted from the date beside it.
            let beside = self.reading.mentions[index.saturating_sub(1)..]
                .iter()
                .take(3);
            let starts = beside
                .filter(|other| !matches!(other.expr, Expr::Length(..)) && !other.closes_range);
            return starts
                .filter_map(|start| add(start.days.last, count, unit))
                .chain([last])
                .max();
        }
        let lead = self.reading.lead(mention);
        let whole = matches!(
            mention.expr,
            Expr::Yearly(Yearly::Months { .. } | Yearly::Season(_), _)
                | Expr::Period(_, Unit::Month | Unit::Quarter | Unit::Year)
        );
        // A card that is valid until May works in May.
        let inclusive = shortly_before(
            lead,
            6,
            "valid good runs run lasts lease contract licence license warranty",
        );
        if !whole || !lead.is(0, "until till til untill before") || inclusive || first <= self.today
        {
            return Some(last);
        }
        if matches!(mention.expr, Expr::Yearly(Yearly::Season(_), _)) {
            add(first, 20, Unit::Day)
        } else {
            first.yesterday().ok()
        }
    }

    /// Whether some clause would still be true, and worth knowing, after the last date.
    fn has_lasting_clause(&self) -> bool {
        let mut strongest = vec![None; self.signs.len()];
        let mut any_exception = false;
        for (mention, &role) in self.reading.mentions.iter().zip(&self.roles) {
            if matches!(role, Role::Limit | Role::Occasion)
                && strongest[mention.clause] != Some(Role::Limit)
            {
                strongest[mention.clause] = Some(role);
                any_exception |= role == Role::Limit || self.signs[mention.clause].exception;
            }
        }
        self.signs
            .iter()
            .zip(strongest)
            .any(|(signs, role)| match role {
                Some(Role::Limit) => false,
                Some(_) => signs.lasting || signs.recurs || signs.usual,
                None => {
                    signs.lasting
                        || signs.fact
                        || signs.yearly
                        || (signs.recurs || signs.usual) && !any_exception
                }
            })
    }

    /// "until the part arrives", "until at least May", "until May, and £60 after that".
    fn has_open_end(&self) -> bool {
        let mut dated = vec![false; self.reading.tokens.len()];
        for mention in &self.reading.mentions {
            dated[mention.tokens.start.saturating_sub(6)..mention.tokens.end].fill(true);
        }
        (0..dated.len()).any(|at| {
            let here = self.reading.cursor(at);
            let next = self.reading.cursor(at + 1);
            let timed = is_clock(next)
                || words::digits(next.word(0)).is_some()
                || next.is(0, "then late lunch close");
            let reverts = || {
                (1..10)
                    .any(|offset| here.is(offset, "back normal usual resume resumes again reverts"))
            };
            here.is(0, "until till til")
                && (!dated[at] && !timed || next.is(0, "at") && next.is(1, "least"))
                || (here.is(0, "after") && next.is(0, "that which") || here.is(0, "afterwards"))
                    && !reverts()
                || here.is(0, "earliest") && here.is(-2, "at")
        })
    }
}
