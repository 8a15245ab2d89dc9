//! Reads the argument of `--expires`.

use jiff::{Span, Timestamp, ZonedDateTime};

use super::calendar::{Unit, add, midnight_after};
use super::cursor::Cursor;
use super::expr::Expr;
use super::grammar;
use super::resolve::{Tense, Viewpoint};
use super::tokens::tokenise;

/// An RFC 3339 instant, a span from now ("3d", "2 weeks"), or one date, which means the end of that
/// local day.
///
/// `None` if the input is unreadable, or ambiguous like "03/04/2027" and "3m".
pub fn parse_when(input: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let input = input.trim();
    input
        .parse()
        .ok()
        .or_else(|| after_span(input, now))
        .or_else(|| end_of_date(input, now))
}

fn after_span(input: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let tokens = tokenise(input);
    let mut cursor = Cursor {
        tokens: &tokens,
        at: 0,
    };
    cursor.eat("in +");
    let mut end = now.clone();
    loop {
        let (count, unit) = grammar::amount(&mut cursor)?;
        end = match unit {
            Unit::Minute => end.checked_add(Span::new().try_minutes(count).ok()?).ok()?,
            _ => end
                .with()
                .date(add(end.date(), count, unit)?)
                .build()
                .ok()?,
        };
        if cursor.at == tokens.len() {
            return Some(end.timestamp());
        }
    }
}

fn end_of_date(input: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let tokens = tokenise(input);
    let mut cursor = Cursor {
        tokens: &tokens,
        at: 0,
    };
    let expr = grammar::expression(&mut cursor)?;
    // A time without an offset is not rounded to its day in silence.
    if cursor.at != tokens.len() || input.contains([':', '(']) || matches!(expr, Expr::Either(..)) {
        return None;
    }
    midnight_after(Viewpoint::new(now, Tense::Future).resolve(&expr)?.last, now)
}
