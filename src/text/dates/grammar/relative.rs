//! Days counted from now: "tomorrow", "next Friday", "in three weeks", "for the next ten days".

use super::super::calendar::Unit;
use super::super::cursor::Cursor;
use super::super::expr::{Expr, Part, Which};
use super::super::words;
use super::numbers::{amount, direction};
use super::periods::{period, which};
use super::unshifted;

const TIMES_OF_DAY: &str = "morning afternoon evening arvo eve lunchtime";

pub fn named_day(cursor: &mut Cursor) -> Option<Expr> {
    let days = cursor.take(|word| match word {
        "today" | "tonight" | "tonite" | "2day" | "tdy" => Some(0),
        "tomorrow" | "tmrw" | "tmr" | "tmw" | "tomoz" | "tomo" | "tmrrw" | "tomorow"
        | "tommorow" | "tommorrow" => Some(1),
        "yesterday" | "yday" => Some(-1),
        _ => None,
    });
    let days = days
        .or_else(|| {
            cursor.attempt(|cursor| (cursor.eat("2") && cursor.eat("moro morrow mrw")).then_some(1))
        })
        .or_else(|| {
            cursor.attempt(|cursor| (cursor.eat("this") && cursor.eat(TIMES_OF_DAY)).then_some(0))
        })
        .or_else(|| {
            cursor.attempt(|cursor| {
                (!cursor.is(-1, "the") && cursor.eat("last") && cursor.eat("night")).then_some(-1)
            })
        })?;
    Some(Expr::Offset(days, Unit::Day))
}

pub fn weekday(cursor: &mut Cursor) -> Option<Expr> {
    let week = |cursor: &mut Cursor| {
        period(cursor).filter(|expr| matches!(expr, Expr::Period(_, Unit::Week)))
    };
    let week_before = cursor.attempt(|cursor| {
        let week = week(cursor)?;
        cursor.eat(", on");
        Some(week)
    });
    let which = which(cursor);
    let weekday = cursor.take(words::weekday)?;
    let week_after = || {
        cursor.attempt(|cursor| {
            cursor.eat(TIMES_OF_DAY);
            cursor.eat("of ,");
            week(cursor)
        })
    };
    if let Some(week) = week_before.or_else(week_after) {
        return Some(week.part(Part::Weekday(1, weekday)));
    }
    if cursor
        .attempt(|cursor| cursor.need("after").and_then(|()| cursor.need("next")))
        .is_some()
    {
        return Some(Expr::Shift(
            1,
            Unit::Week,
            Box::new(Expr::Weekday(weekday, Which::Next)),
        ));
    }
    let expr = Expr::Weekday(weekday, which);
    // British "Friday week" is a week after Friday.
    let week_on = which == Which::Unsaid && cursor.breaks(1) && cursor.eat("week");
    Some(if week_on {
        Expr::Shift(1, Unit::Week, Box::new(expr))
    } else {
        expr
    })
}

pub fn counted(cursor: &mut Cursor) -> Option<Expr> {
    [stretch, ahead, length, distance]
        .into_iter()
        .find_map(|parser| cursor.attempt(parser))
}

fn stretch(cursor: &mut Cursor) -> Option<Expr> {
    let article = cursor.eat("the these");
    let sign = cursor.take(|word| match word {
        "coming" => Some(1),
        "past" => Some(-1),
        _ => direction(word).filter(|&sign| sign != 0 && word != "following"),
    })?;
    let (count, unit) = cursor.attempt(amount).or_else(|| {
        // "the next day" counts from some other day.
        let led = article && (cursor.is(-3, "for over in within during") || cursor.is(-1, "past"));
        let count = if words::is_plural(cursor.word(0)) {
            5
        } else {
            1
        };
        cursor
            .take(words::unit)
            .filter(|_| led)
            .map(|(size, unit)| (size * count, unit))
    })?;
    (!cursor.is(0, "of")).then_some(Expr::Stretch(count * i32::from(sign), unit))
}

fn ahead(cursor: &mut Cursor) -> Option<Expr> {
    cursor.need("in")?;
    cursor.eat("about around roughly approx approximately exactly just another ~");
    let (count, unit) = amount(cursor)?;
    cursor.attempt(|cursor| {
        cursor.eat("' 's");
        cursor.need("time")
    });
    // "in 30 days from delivery" is not counted from now.
    let from_elsewhere = cursor.is(0, "from after of") && !cursor.is(1, "now today");
    (!from_elsewhere).then_some(Expr::Offset(count, unit))
}

fn length(cursor: &mut Cursor) -> Option<Expr> {
    cursor.need("for within")?;
    cursor.eat("about around roughly approx just only ~");
    let from_now = cursor.is(0, "another") || cursor.is(1, "more");
    if cursor.is(0, "another") && words::unit(cursor.word(1)).is_none() {
        cursor.at += 1;
    }
    let (count, unit) = amount(cursor)?;
    Some(if from_now {
        Expr::Stretch(count, unit)
    } else {
        Expr::Length(count, unit)
    })
}

fn distance(cursor: &mut Cursor) -> Option<Expr> {
    let from_now = cursor.is(1, "more");
    let (count, unit) = amount(cursor)?;
    if cursor.eat("ago") {
        return Some(Expr::Offset(-count, unit));
    }
    if cursor
        .attempt(|cursor| cursor.need("from").and_then(|()| cursor.need("now")))
        .is_some()
    {
        return Some(Expr::Offset(count, unit));
    }
    from_now.then_some(Expr::Stretch(count, unit))
}

/// "the day after tomorrow", "two weeks from Friday", "a week today".
pub fn shifted(cursor: &mut Cursor) -> Option<Expr> {
    let (count, unit) = cursor.attempt(amount).or_else(|| {
        cursor.eat("the");
        cursor
            .take(words::unit)
            .filter(|_| cursor.is(0, "after before"))
    })?;
    let sign = if cursor.is(0, "before") { -1 } else { 1 };
    let british = (count, unit) == (1, Unit::Week)
        && !cursor.is(-3, "for")
        && !cursor.is(-3, "times once twice days");
    let joined = cursor.eat("from after before")
        || british && (cursor.eat("on") || cursor.is(0, "today tomorrow"));
    let from = joined.then(|| unshifted(cursor))??;
    Some(Expr::Shift(count * sign, unit, Box::new(from)))
}
