//! The numbers inside dates: days, years, amounts of time and clock times.

use super::super::calendar::Unit;
use super::super::cursor::Cursor;
use super::super::expr::Which;
use super::super::words::{self, cardinal, digits, is_measure};

/// "20th", "twentieth", "twenty-first".
pub fn ordinal(cursor: &mut Cursor) -> Option<i8> {
    let number = cursor.attempt(|cursor| {
        if let Some(number) = cursor.take(digits) {
            return cursor.need("st nd rd th").map(|()| number);
        }
        let tens =
            cursor.take(|word| words::among(word, "twenty thirty").then(|| cardinal(word))?);
        if tens.is_some() {
            cursor.eat("-");
        }
        Some(tens.unwrap_or(0) + cursor.take(words::ordinal)?)
    })?;
    (1..=31).contains(&number).then_some(number as i8)
}

/// A day of the month, with or without its suffix.
pub fn day(cursor: &mut Cursor) -> Option<i8> {
    cursor.attempt(ordinal).or_else(|| {
        cursor.attempt(|cursor| {
            let number = (cursor.word(0).len() <= 2 && !is_clock(*cursor))
                .then(|| cursor.take(digits))??;
            ((1..=31).contains(&number) && !is_measure(cursor.word(0))).then_some(number as i8)
        })
    })
}

pub fn full_year(cursor: &mut Cursor) -> Option<i16> {
    cursor.attempt(|cursor| {
        let year = cursor
            .take(digits)
            .filter(|year| (1600..2200).contains(year))?;
        (!is_measure(cursor.word(0))).then_some(year)
    })
}

/// The year after a month or a day, if there is one: ", 2027", "'27", "of next year".
pub fn which_year(cursor: &mut Cursor) -> Which {
    let year = cursor.attempt(|cursor| {
        if cursor.eat("'") {
            return cursor.take(short_year).map(Which::Year);
        }
        cursor.eat(", of - /");
        full_year(cursor).map(Which::Year).or_else(|| {
            let ahead = cursor.take(direction)?;
            cursor
                .need("year")
                .map(|()| Which::YearsAhead(ahead.into()))
        })
    });
    year.unwrap_or(Which::Unsaid)
}

pub fn short_year(word: &str) -> Option<i16> {
    digits(word)
        .filter(|_| word.len() == 2)
        .map(|year| year + if year < 60 { 2000 } else { 1900 })
}

pub fn direction(word: &str) -> Option<i8> {
    match word {
        "this" | "current" => Some(0),
        "next" | "nxt" | "following" => Some(1),
        "last" | "previous" => Some(-1),
        _ => None,
    }
}

/// "3 weeks", "a couple of days", "two to three months". A vague amount counts as its upper end.
pub fn amount(cursor: &mut Cursor) -> Option<(i32, Unit)> {
    let mut count = count(cursor)?;
    if let Some(upper) =
        cursor.attempt(|cursor| cursor.need("- to or").and_then(|()| self::count(cursor)))
    {
        count = count.max(upper);
    }
    count += i32::from(cursor.attempt(and_a_half).is_some());
    cursor.eat("more further full whole calendar");
    let working = cursor.eat("working business work");
    let (size, unit) = cursor.take(words::unit)?;
    let or_more = cursor.attempt(|cursor| cursor.need("or").and_then(|()| cursor.need("two so")));
    count += i32::from(or_more.or_else(|| cursor.attempt(and_a_half)).is_some());
    Some((
        count * size,
        if working && unit == Unit::Day {
            Unit::WorkingDay
        } else {
            unit
        },
    ))
}

fn and_a_half(cursor: &mut Cursor) -> Option<()> {
    ["and", "a", "half"]
        .into_iter()
        .try_for_each(|word| cursor.need(word))
}

fn count(cursor: &mut Cursor) -> Option<i32> {
    let article = cursor.eat("a an another");
    if cursor.eat("couple") {
        cursor.eat("of");
        return Some(3);
    }
    if cursor.eat("few several") {
        return Some(5);
    }
    let Some(number) = cursor.take(|word| digits(word).or_else(|| cardinal(word))) else {
        return article.then_some(1);
    };
    let ones = cursor.attempt(|cursor| {
        cursor.eat("-");
        cursor
            .take(cardinal)
            .filter(|&ones| number >= 20 && ones < 10)
    });
    Some((number + ones.unwrap_or(0)).into())
}

/// Whether a time of day starts here: "9:30", "3pm", "noon".
pub fn is_clock(cursor: Cursor) -> bool {
    let figure = cursor.token(0).is_some_and(|token| token.is_figure());
    let dotted = cursor.is(1, "a p") && cursor.is(2, ".");
    figure && (cursor.word(0).contains(':') || cursor.is(1, "am pm o") || dotted)
        || cursor.is(0, "noon midday midnight")
}
