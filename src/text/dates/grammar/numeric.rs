//! Dates in figures: 2027-03-20, 20/3, 3/20/27, 20.03.2027.

use jiff::civil::Date;

use super::super::cursor::Cursor;
use super::super::expr::{Expr, Which, Yearly};
use super::super::words::digits;
use super::numbers::short_year;

pub fn date(cursor: &mut Cursor) -> Option<Expr> {
    let figure = cursor.token(0).filter(|token| token.is_figure())?;
    let mut parts: Vec<&str> = figure.text.split(['/', '.']).take(4).collect();
    cursor.at += 1;
    let hyphenated = parts.len() == 1;
    while hyphenated && parts.len() < 4 && cursor.is(0, "-") && cursor.glued(0) && cursor.glued(1) {
        parts.push(cursor.word(1));
        cursor.at += 2;
    }
    let dotted = figure.text.contains('.');
    match parts[..] {
        [year, month, day] if year.len() == 4 => {
            // The time in an RFC 3339 stamp is no part of the day.
            if cursor.glued(0) && cursor.is(0, "t") && cursor.glued(1) {
                cursor.at += 2;
                cursor.eat("z");
            }
            reading(month, day, Which::Year(digits(year)?))
        }
        [a, b, year] => {
            // 1.2.27 is a version.
            let short = short_year(year).filter(|_| !dotted || a.len() == 2 && b.len() == 2);
            let year = short.or(digits(year).filter(|year| (1600..2200).contains(year)))?;
            either(a, b, Which::Year(year), dotted)
        }
        [year, month] | [month, year] if year.len() == 4 && month.len() == 2 && !dotted => {
            let first = digits(month).filter(|month| (1..=12).contains(month))? as i8;
            let year = digits(year).filter(|year| (1900..2200).contains(year))?;
            Some(Expr::Yearly(
                Yearly::Months { first, count: 1 },
                Which::Year(year),
            ))
        }
        [day, month] if dotted => {
            let closed = cursor.glued(0) && cursor.is(0, ".") && !cursor.is(-2, "by from to for");
            let led = cursor.is(-2, "on due") && month.len() == 2
                || cursor.is(-2, "until till") && digits(day)? > 23;
            (led || closed && month.len() == 2 && cursor.is(-2, "until till"))
                .then(|| reading(month, day, Which::Unsaid))?
        }
        [a, b] if !hyphenated && (a, b) != ("24", "7") => either(a, b, Which::Unsaid, false),
        _ => None,
    }
}

/// Those who write dates with dots put the day first.
fn either(a: &str, b: &str, which: Which, day_first: bool) -> Option<Expr> {
    match (reading(b, a, which), reading(a, b, which)) {
        (Some(one), Some(other)) if one != other && !day_first => {
            Some(Expr::Either(Box::new(one), Box::new(other)))
        }
        (one, other) => one.or(other),
    }
}

fn reading(month: &str, day: &str, which: Which) -> Option<Expr> {
    let small = |part: &str| {
        digits(part)
            .filter(|_| part.len() <= 2)
            .map(|number| number as i8)
    };
    let month = small(month)?;
    let day = small(day)?;
    let a_leap_year = 2000;
    Date::new(a_leap_year, month, day)
        .ok()
        .map(|_| Expr::Yearly(Yearly::Day { month, day }, which))
}
