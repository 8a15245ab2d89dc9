//! Adds the absolute date after a relative one, and takes it away again.

use std::borrow::Cow;

use jiff::ZonedDateTime;

use super::calendar::Unit;
use super::ending::{Judged, Role};
use super::expr::{Expr, Which};
use super::grammar::find_all;
use super::label::Label;
use super::reading::{Mention, Reading};
use super::resolve::Tense;
use super::tokens::tokenise;

/// The text with the absolute date in brackets after each relative one: "dentist tomorrow
/// (2027-03-11) at 9".
pub fn anchor(text: &str, said: &ZonedDateTime) -> String {
    let reading = Reading::new(text, said);
    let judged = Judged::new(&reading, said);
    let mut anchored = String::with_capacity(text.len());
    let mut copied = 0;
    for (mention, &role) in reading.mentions.iter().zip(&judged.roles) {
        let last = &reading.tokens[mention.tokens.end - 1];
        if role != Role::Habit
            && last.bracket.is_none()
            && names_one_time(mention, said)
            && let Some(label) = Label::new(mention.days)
        {
            anchored.push_str(&text[copied..last.end]);
            anchored.push_str(&label.to_string());
            copied = last.end;
        }
    }
    anchored + &text[copied..]
}

/// A wrong date in a memory is worse than none.
fn names_one_time(mention: &Mention, said: &ZonedDateTime) -> bool {
    match mention.expr {
        Expr::Weekday(weekday, Which::Unsaid) => weekday != said.weekday() || mention.closes_range,
        Expr::Offset(_, Unit::Minute) | Expr::Stretch(_, Unit::Minute) => false,
        // "I read it in three days" is how long it took.
        Expr::Offset(2.., _) | Expr::Offset(1, Unit::Week | Unit::Month | Unit::Year) => {
            mention.tense != Tense::Past
        }
        _ => mention.expr.is_relative(),
    }
}

/// The text without what [`anchor`] added. A bracketed date after anything but a relative date
/// stays.
pub fn without_anchors(text: &str) -> Cow<'_, str> {
    if !text.contains(" (") {
        return Cow::Borrowed(text);
    }
    let tokens = tokenise(text);
    let mut plain = String::new();
    let mut copied = 0;
    for (_, bytes) in find_all(&tokens)
        .iter()
        .filter_map(|found| found.anchor(&tokens))
    {
        plain.push_str(&text[copied..bytes.start]);
        copied = bytes.end;
    }
    if copied == 0 {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(plain + &text[copied..])
    }
}
