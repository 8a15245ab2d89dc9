//! Decides whether a date that names no one week, month or year is meant for all of them.
//!
//! "On Tuesday" and "in June" read either way. The verb's form and the kind of subject decide, and
//! doubt means a habit.

use super::clauses::{REACH, shortly_before};
use super::cues::{BE, PREMISES, STARTING, UNTIL};
use super::cursor::Cursor;
use super::expr::{Expr, Part, Which, Yearly};
use super::reading::{Mention, Reading};
use super::resolve::Tense;
use super::signs::Signs;
use super::words::is_plural;

/// One date and what stands around it.
struct Setting<'a> {
    mention: &'a Mention,
    signs: Signs,
    clause: Cursor<'a>,
    lead: Cursor<'a>,
    start: Cursor<'a>,
    after: Cursor<'a>,
    /// Something in the note points to one occasion.
    single: bool,
}

/// `all` has the signs of each clause, and `index` picks the mention.
pub fn is_habit(reading: &Reading, all: &[Signs], index: usize) -> bool {
    let mention = &reading.mentions[index];
    let signs = all[mention.clause];
    let lead = reading.lead(mention);
    let start = reading.cursor(mention.tokens.start);
    let after = reading.cursor(mention.tokens.end);
    if lead.is(0, "every each") || lead.is(-1, "every") {
        return true;
    }
    // "£36 for the year" is a rate.
    if lead.is(0, "for") && start.is(0, "the") && start.is(1, "year") {
        return true;
    }
    let unpointed =
        !after.is(-2, "this current coming") && !matches!(mention.expr, Expr::Part(Part::Rest, _));
    let generic = matches!(&mention.expr, Expr::Part(_, whole) if matches!(**whole, Expr::Period(0, _)))
        && unpointed;
    let counted = matches!(mention.expr, Expr::Offset(..)) && start.is(0, "in");
    if !(mention.expr.is_floating() || generic || counted) || mention.tense == Tense::Past {
        return false;
    }
    let opener = index
        .checked_sub(1)
        .filter(|_| mention.closes_range)
        .map(|index| &reading.mentions[index]);
    if opener.is_some_and(|opener| !opener.expr.is_floating()) {
        return false;
    }
    let clause = reading.cursor(reading.clauses[mention.clause].tokens.start);
    let followed_up = all
        .get(mention.clause + 1)
        .is_some_and(|next| next.errand || next.planned);
    let single = signs.once || signs.planned || followed_up;
    let setting = Setting {
        mention,
        signs,
        clause,
        lead,
        start,
        after,
        single,
    };
    let limited = lead.is(0, UNTIL) && opener.is_none();
    let repeats = signs.recurs || signs.usual || signs.lasting;
    let customary = repeats || signs.routine || signs.cyclical || signs.present && !followed_up;
    match mention.expr.core() {
        _ if signs.yearly => true,
        Expr::Yearly(Yearly::Day { .. } | Yearly::Run { .. }, _) => {
            // "it renews on 4 May", "my sobriety date is 9 March".
            let marked = shortly_before(lead, 3, "renews renewal")
                || clause.is(0, "my our") && lead.is(-1, "date day");
            let annual =
                marked && !single && !signs.passing && !shortly_before(lead, 3, "first last court");
            (repeats || annual)
                && !limited
                && opener.is_none()
                && !signs.exception
                && !lead.is(0, STARTING)
        }
        Expr::Length(..) => {
            customary && !signs.recurs || signs.routine || signs.usual || signs.lasting
        }
        _ if limited => signs.usual && !matches!(mention.expr.core(), Expr::Yearly(..)),
        _ if customary || signs.fact => true,
        Expr::Weekday(..) => setting.is_weekly() || opener.is_some() && !signs.passing,
        Expr::DayOfMonth(..) => setting.is_monthly(),
        Expr::Offset(..) => {
            // A step in a procedure, or a promised response time.
            let step = all[..mention.clause]
                .iter()
                .rev()
                .take(3)
                .any(|before| before.present && !before.passing)
                || reading.cursor(0).is(0, "when");
            (step || shortly_before(lead, 4, "must get") && !signs.errand) && !is_personal(start)
        }
        Expr::Period(..) => matches!(
            mention.expr,
            Expr::Part(Part::Day(_) | Part::Weekday(..) | Part::Week(..), _)
        ),
        // "closed from November to March" is a season, unless it is someone's plan.
        _ if opener.is_some() => !(signs.passing && (!signs.copula || is_personal(start))),
        _ => setting.is_seasonal(),
    }
}

pub fn is_personal(start: Cursor) -> bool {
    shortly_before(start, 10, "i me this")
}

impl Setting<'_> {
    fn is_weekly(&self) -> bool {
        let Self {
            signs,
            start,
            after,
            ..
        } = *self;
        let ordinal = start.is(-1, "first second third fourth last");
        let subject = start.breaks(-1) && (0..4).any(|at| after.is(at, "is = begins starts"));
        let defined = start.breaks(-1)
            && after.is(0, "is")
            && after.is(2, "day night")
            && !after.is(3, "of i");
        // "Saturday staff", "no Sunday jobs".
        let attributive = start.is(-1, "a")
            || start.is(-1, "the our my") && !signs.passing
            || start.is(-1, "no more for")
                && (is_plural(after.word(0)) || after.word(0).ends_with("ing"))
                && !after.is(0, "morning evening");
        // "It is on Tuesday" may give a slot in the week, and a slot that is moved stays moved.
        let moved = self.mention.is_new_date
            && !shortly_before(self.lead, 3, "back forward extended adjourned deferred");
        let placed =
            self.lead.is(0, "is 's") || self.lead.is(0, "on") && self.lead.is(-1, "is 's now");
        let slot = (moved || placed && !signs.passing) && !self.has_named_subject();
        ordinal
            || defined
            || attributive
            || signs.fixture && !signs.once
            || (subject && !signs.passing || slot) && !self.single
    }

    /// "The card is due on the 25th" comes round, and "our office is on the 14th" is a floor.
    fn is_monthly(&self) -> bool {
        let placed = self.lead.is(0, "on") && (self.lead.is(-1, BE) || self.lead.is(-1, "'s"));
        let bill = shortly_before(
            self.lead,
            5,
            "bill card premium subscription statement charge fee fees",
        );
        (bill || placed && (shortly_before(self.lead, 5, PREMISES) || self.clause.is(0, "our")))
            && !self.single
    }

    /// A bare month, season or holiday comes round each year, unless it is given as a deadline or
    /// for one event.
    fn is_seasonal(&self) -> bool {
        let Self {
            signs,
            lead,
            mention,
            ..
        } = *self;
        let holiday = matches!(
            mention.expr,
            Expr::Yearly(
                Yearly::Holiday { .. } | Yearly::FromEaster(_),
                Which::Unsaid
            )
        );
        let general = lead.is(0, "in at on during over") || holiday && !lead.is(0, "by for");
        general && !self.single && (holiday || !signs.passing)
    }

    /// "the Hartley walkthrough", "the demo for Hartley": a name picks out one event.
    fn has_named_subject(&self) -> bool {
        let mut subject = (self.clause.at + 1..self.start.at)
            .rev()
            .take(REACH)
            .map(|at| Cursor { at, ..self.start });
        subject.any(|here| here.capital(0) && here.is(-1, "the for"))
    }
}
