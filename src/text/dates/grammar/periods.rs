//! Stretches of the calendar and their parts: "next month", "Q3", "mid-May", "the end of the year".

use super::super::calendar::Unit;
use super::super::cursor::Cursor;
use super::super::expr::{Expr, Part, Which, Yearly};
use super::super::words::{self, digits};
use super::atom;
use super::numbers::{direction, full_year, ordinal, which_year};

pub fn which(cursor: &mut Cursor) -> Which {
    // "the last Friday" and "our next Monday" are not counted from now.
    let definite = cursor.is(-1, "the my our his her their your");
    let sign = if definite {
        None
    } else {
        cursor.take(direction)
    };
    match sign {
        Some(0) if cursor.eat("past") => Which::Last,
        _ if cursor.eat("coming upcoming") => Which::This,
        Some(0) => Which::This,
        Some(1) => Which::Next,
        Some(_) => Which::Last,
        None => Which::Unsaid,
    }
}

fn calendar_unit(word: &str) -> Option<Unit> {
    let (size, unit) = words::unit(word).filter(|_| word.len() > 1 && !word.ends_with('s'))?;
    (size == 1 && !matches!(unit, Unit::Minute | Unit::Day)).then_some(unit)
}

/// "this week", "next quarter", "the week after next", "EOM".
pub fn period(cursor: &mut Cursor) -> Option<Expr> {
    let shorthand = cursor.take(|word| match word {
        "eod" | "cob" | "eob" | "eop" => Some(Unit::Day),
        "eow" => Some(Unit::Week),
        "eom" => Some(Unit::Month),
        "eoq" => Some(Unit::Quarter),
        "eoy" => Some(Unit::Year),
        _ => None,
    });
    if let Some(unit) = shorthand {
        return Some(Expr::Period(0, unit).part(Part::End));
    }
    if let Some(sign) = match which(cursor) {
        Which::This => Some(0),
        Which::Next => Some(1),
        Which::Last => Some(-1),
        _ => None,
    } {
        return cursor
            .take(calendar_unit)
            .map(|unit| Expr::Period(sign, unit));
    }
    let all = cursor.eat("all");
    let led = cursor.is(-1, "for over until till by before through at on");
    let article = cursor.eat("the");
    let unit = cursor.take(calendar_unit)?;
    if cursor.is(0, "after") && cursor.is(1, "next")
        || cursor.is(0, "before") && cursor.is(1, "last")
    {
        cursor.at += 2;
        return Some(Expr::Period(
            if cursor.is(-1, "next") { 2 } else { -2 },
            unit,
        ));
    }
    if cursor
        .attempt(|cursor| (cursor.eat("-") | cursor.eat("'s"), cursor.need("end")).1)
        .is_some()
    {
        return Some(Expr::Period(0, unit).part(Part::End));
    }
    let present = all && unit != Unit::Year
        || article && led && (unit == Unit::Weekend || cursor.is(-3, "for"));
    (present && !cursor.is(0, "of")).then_some(Expr::Period(0, unit).part(Part::Rest))
}

/// A month, quarter, half, season or year by name.
pub fn named(cursor: &mut Cursor) -> Option<Expr> {
    if let Some(year) = full_year(cursor) {
        let what = cursor.attempt(numbered).unwrap_or(Yearly::Months {
            first: 1,
            count: 12,
        });
        return Some(Expr::Yearly(what, Which::Year(year)));
    }
    let lead = which(cursor);
    let what = cursor
        .take(words::month)
        .map(|first| Yearly::Months { first, count: 1 })
        .or_else(|| {
            cursor.eat("the");
            cursor.attempt(numbered).or_else(|| cursor.take(season))
        })?;
    Some(Expr::Yearly(
        what,
        if lead == Which::Unsaid {
            which_year(cursor)
        } else {
            lead
        },
    ))
}

fn season(word: &str) -> Option<Yearly> {
    Some(Yearly::Season(match word {
        "spring" => 3,
        "summer" => 6,
        "autumn" | "fall" => 9,
        "winter" => 12,
        _ => return None,
    }))
}

fn numbered(cursor: &mut Cursor) -> Option<Yearly> {
    let (number, count) = if cursor.eat("q h") {
        let count = if cursor.is(-1, "q") { 3 } else { 6 };
        (
            cursor.take(digits).filter(|&number| number <= 4)? as i8,
            count,
        )
    } else {
        (
            ordinal(cursor).filter(|&number| number <= 4)?,
            cursor.need("quarter").map(|()| 3)?,
        )
    };
    let first = (number - 1) * count + 1;
    (1..=12)
        .contains(&first)
        .then_some(Yearly::Months { first, count })
}

/// "the end of March", "early next week", "the first Monday in May", "the 5th of next month".
pub fn part_of(cursor: &mut Cursor) -> Option<Expr> {
    cursor.eat("the");
    let part = cursor
        .attempt(counted_part)
        .or_else(|| cursor.attempt(week_of))
        .or_else(|| {
            let part = cursor.take(|word| match word {
                "start" | "beginning" | "early" => Some(Part::Start),
                "mid" | "middle" => Some(Part::Middle),
                "late" => Some(Part::Late),
                "end" | "close" | "eo" => Some(Part::End),
                "rest" | "remainder" => Some(Part::Rest),
                _ => None,
            })?;
            // "starts March" and "close Friday" have verbs, not parts.
            let adjective = cursor.is(-1, "early mid late eo")
                || cursor.is(-1, "end") && cursor.is(-2, "by until till due");
            (cursor.eat("of -") || adjective).then_some(part)
        })?;
    let whole = atom(cursor).or_else(|| {
        cursor.eat("the");
        let unit = cursor
            .take(calendar_unit)
            .or_else(|| cursor.need("day business play").map(|()| Unit::Day))?;
        Some(Expr::Period(0, unit))
    })?;
    let is_day = matches!(
        whole,
        Expr::Yearly(Yearly::Day { .. } | Yearly::Run { .. }, _) | Expr::Weekday(..)
    );
    let is_month = matches!(whole, Expr::Yearly(Yearly::Months { .. }, _));
    match part {
        Part::Day(_) if is_month => None,
        Part::Around(_) => Some(whole.part(part)),
        _ => (!is_day).then(|| whole.part(part)),
    }
}

fn counted_part(cursor: &mut Cursor) -> Option<Part> {
    let nth = cursor
        .attempt(ordinal)
        .or_else(|| cursor.need("last final").map(|()| -1))?;
    let part = if let Some(weekday) = cursor.take(words::weekday) {
        Part::Weekday(nth, weekday)
    } else if cursor.eat("week") {
        Part::Week(nth, Unit::Week)
    } else if cursor.eat("weekend") {
        Part::Week(nth, Unit::Weekend)
    } else if cursor.eat("day") && nth < 0 {
        Part::End
    } else {
        return cursor
            .need("of")
            .filter(|()| nth > 0)
            .map(|()| Part::Day(nth));
    };
    cursor.need("of in").filter(|()| nth <= 5).map(|()| part)
}

fn week_of(cursor: &mut Cursor) -> Option<Part> {
    let shorthand = cursor.attempt(|cursor| {
        ["w", "/", "c"]
            .into_iter()
            .try_for_each(|word| cursor.need(word))
    });
    if shorthand.is_some() {
        return Some(Part::Around(Unit::Week));
    }
    let unit = cursor
        .take(calendar_unit)
        .filter(|unit| matches!(unit, Unit::Week | Unit::Weekend))?;
    cursor
        .need("of commencing beginning starting")
        .map(|()| Part::Around(unit))
}
