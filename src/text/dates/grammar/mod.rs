//! Finds the date expressions in a run of tokens. It knows syntax only: not the day, and not what a
//! note means.
//!
//! No parser recurses or looks more than a few tokens ahead, so the time is linear in the text.

mod calendar_dates;
mod lookalikes;
mod numbers;
mod numeric;
mod periods;
mod relative;

use std::ops::Range;

pub use numbers::{amount, is_clock};

use super::cursor::Cursor;
use super::expr::Expr;
use super::label::Label;
use super::tokens::Token;

#[derive(Debug)]
pub struct Found {
    pub expr: Expr,
    pub tokens: Range<usize>,
}

impl Found {
    /// The anchor that follows a relative date, and its bytes.
    pub fn anchor<'a>(&self, tokens: &'a [Token]) -> Option<&'a (Label, Range<usize>)> {
        tokens[self.tokens.end - 1]
            .bracket
            .as_ref()
            .filter(|_| self.expr.is_relative())
    }
}

pub fn find_all(tokens: &[Token]) -> Vec<Found> {
    let mut found: Vec<Found> = Vec::new();
    let mut cursor = Cursor { tokens, at: 0 };
    while cursor.at < tokens.len() {
        let start = cursor;
        let follows_date = found
            .last()
            .is_some_and(|last| last.tokens.end + 1 == start.at);
        let expr = cursor.attempt(|cursor| {
            let expr = lookalikes::can_start(start, follows_date).then(|| expression(cursor))??;
            lookalikes::is_date(&expr, start, *cursor, follows_date).then_some(expr)
        });
        match expr {
            Some(expr) => {
                cursor.eat("'s");
                found.push(Found {
                    expr,
                    tokens: start.at..cursor.at,
                });
            }
            None => cursor.at += 1,
        }
    }
    found
}

pub fn expression(cursor: &mut Cursor) -> Option<Expr> {
    cursor
        .attempt(relative::shifted)
        .or_else(|| unshifted(cursor))
}

fn unshifted(cursor: &mut Cursor) -> Option<Expr> {
    cursor.attempt(periods::part_of).or_else(|| atom(cursor))
}

fn atom(cursor: &mut Cursor) -> Option<Expr> {
    let parsers = [
        calendar_dates::holiday,
        calendar_dates::dated,
        relative::weekday,
        relative::named_day,
        relative::counted,
        periods::period,
        periods::named,
        calendar_dates::day_of_month,
    ];
    parsers
        .into_iter()
        .find_map(|parser| cursor.attempt(parser))
}
