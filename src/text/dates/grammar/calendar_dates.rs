//! Days named by the calendar: "Friday, March 20th", "20-22 May", "the 3rd", "Boxing Day".

use jiff::civil::Weekday;

use super::super::cursor::Cursor;
use super::super::expr::{Expr, Which, Yearly};
use super::super::words::{self, is_measure};
use super::numbers::{day, ordinal, short_year, which_year};
use super::numeric;
use super::periods::which;

const THROUGH: &str = "- — to through thru till til until and & or /";

pub fn dated(cursor: &mut Cursor) -> Option<Expr> {
    let weekday = cursor.attempt(|cursor| {
        cursor.eat("this next last");
        cursor.take(words::weekday)
    });
    if weekday.is_some() {
        cursor.eat(",");
    }
    let full = [numeric::date, day_first, month_first]
        .into_iter()
        .find_map(|parser| cursor.attempt(parser));
    if let Some(Expr::Either(a, b)) = &full
        && let Some(weekday) = weekday
        && let [one] = [a, b]
            .into_iter()
            .filter(|reading| falls_on(reading, weekday))
            .collect::<Vec<_>>()[..]
    {
        return Some((**one).clone());
    }
    full.or_else(|| {
        let weekday = weekday?;
        cursor.eat("the");
        // A plain number after a weekday is as often an hour.
        let day = cursor
            .attempt(ordinal)
            .filter(|_| !is_ranked(*cursor))
            .or_else(|| day(cursor).filter(|&day| day > 12))?;
        Some(Expr::DayOfMonth(day, Some(weekday)))
    })
}

fn falls_on(reading: &Expr, weekday: Weekday) -> bool {
    let Expr::Yearly(Yearly::Day { month, day }, Which::Year(year)) = *reading else {
        return false;
    };
    jiff::civil::Date::new(year, month, day).is_ok_and(|date| date.weekday() == weekday)
}

fn day_first(cursor: &mut Cursor) -> Option<Expr> {
    cursor.eat("the");
    let from = day(cursor)?;
    let to = later_day(cursor);
    let hyphenated = cursor.glued(0) && cursor.eat("- / .");
    cursor.eat("of");
    let modal = cursor.is(0, "may")
        && !cursor.capital(0)
        && cursor.is(1, "be have not need also still get take come go");
    let month = cursor.take(words::month).filter(|_| !modal)?;
    let short = cursor.attempt(|cursor| {
        (hyphenated
            && cursor.glued(0)
            && cursor.eat("- /")
            && words::month(cursor.word(2)).is_none())
        .then(|| cursor.take(short_year))?
    });
    let which = short.map_or_else(|| which_year(cursor), Which::Year);
    Some(Expr::Yearly(
        to.map_or(Yearly::Day { month, day: from }, |to| Yearly::Run {
            month,
            from,
            to,
        }),
        which,
    ))
}

fn month_first(cursor: &mut Cursor) -> Option<Expr> {
    let month = cursor.take(words::month)?;
    cursor.eat("the -");
    let from = day(cursor)?;
    // In "March 28 - 2 April" the second number has a month of its own.
    let to = cursor.attempt(|cursor| {
        later_day(cursor)
            .filter(|_| words::month(cursor.word(isize::from(cursor.is(0, "of")))).is_none())
    });
    let what = match to {
        Some(to) => Yearly::Run {
            month: if to < from { month % 12 + 1 } else { month },
            from,
            to,
        },
        None => Yearly::Day { month, day: from },
    };
    Some(Expr::Yearly(what, which_year(cursor)))
}

/// The last of the days that go on from a first: "-22", ", 9 and 16".
fn later_day(cursor: &mut Cursor) -> Option<i8> {
    cursor.attempt(|cursor| {
        for _ in 0..6 {
            if cursor
                .attempt(|cursor| cursor.need(",").and_then(|()| day(cursor)))
                .is_none()
            {
                break;
            }
        }
        // "from the 20th to the 18th" is two dates, and a move.
        let moved =
            (-8..0).any(|offset| cursor.is(offset, "moved brought rescheduled changed pulled"));
        cursor.need(THROUGH).filter(|()| !moved)?;
        cursor.take(words::weekday);
        cursor.eat("the");
        day(cursor)
    })
}

/// "the 20th", but not "the 3rd floor".
pub fn day_of_month(cursor: &mut Cursor) -> Option<Expr> {
    let led = cursor.is(-1, "on by until till til due before through thru from");
    let article = cursor.eat("the");
    let spelled = cursor.token(0)?.is_word();
    let day = ordinal(cursor)?;
    let is_date = if spelled {
        article && led && day > 2
    } else {
        article || led
    };
    (is_date && !is_ranked(*cursor)).then_some(Expr::DayOfMonth(day, None))
}

/// Whether the ordinal just read ranks the word that follows it.
fn is_ranked(cursor: Cursor) -> bool {
    const AFTER_A_DATE: &str = "at and or but so for to in on by with from until till through then because as if when \
        is was will i we you they he she it the please pls instead now not inclusive only after before about re between that";
    let ends = cursor.breaks(0)
        || cursor.is(0, AFTER_A_DATE)
        || cursor.token(0).is_some_and(|token| token.is_figure());
    !ends || is_measure(cursor.word(0))
}

pub fn holiday(cursor: &mut Cursor) -> Option<Expr> {
    const fn fixed(month: i8, day: i8) -> Yearly {
        Yearly::Holiday { month, day }
    }
    const HOLIDAYS: &[(&[&str], Yearly)] = &[
        (&["christmas xmas", "eve"], fixed(12, 24)),
        (&["christmas xmas"], fixed(12, 25)),
        (&["boxing", "day"], fixed(12, 26)),
        (&["new", "year years", "eve"], fixed(12, 31)),
        (&["nye hogmanay"], fixed(12, 31)),
        (&["new", "year years"], fixed(1, 1)),
        (&["valentine valentines", "day"], fixed(2, 14)),
        (&["valentines"], fixed(2, 14)),
        (&["st saint", "patrick patricks", "day"], fixed(3, 17)),
        (&["anzac", "day"], fixed(4, 25)),
        (&["may", "day"], fixed(5, 1)),
        (&["juneteenth"], fixed(6, 19)),
        (&["canada", "day"], fixed(7, 1)),
        (&["independence", "day"], fixed(7, 4)),
        (&["bastille", "day"], fixed(7, 14)),
        (&["halloween"], fixed(10, 31)),
        (&["bonfire", "night"], fixed(11, 5)),
        (&["veterans remembrance armistice", "day"], fixed(11, 11)),
        (&["good", "friday"], Yearly::FromEaster(-2)),
        (&["easter", "sunday"], Yearly::FromEaster(0)),
        (&["easter", "monday"], Yearly::FromEaster(1)),
        (&["easter"], Yearly::FromEaster(1)),
        (
            &["memorial", "day"],
            Yearly::NthWeekday {
                month: 5,
                nth: -1,
                weekday: Weekday::Monday,
            },
        ),
        (
            &["labor", "day"],
            Yearly::NthWeekday {
                month: 9,
                nth: 1,
                weekday: Weekday::Monday,
            },
        ),
        (
            &["thanksgiving"],
            Yearly::NthWeekday {
                month: 11,
                nth: 4,
                weekday: Weekday::Thursday,
            },
        ),
    ];
    let lead = which(cursor);
    let black_friday = cursor.is(0, "black") && cursor.is(1, "friday");
    if black_friday {
        cursor.at += 2;
        let thanksgiving = Expr::Yearly(HOLIDAYS[HOLIDAYS.len() - 1].1, lead);
        return Some(Expr::Shift(
            1,
            super::super::calendar::Unit::Day,
            Box::new(thanksgiving),
        ));
    }
    let what = HOLIDAYS.iter().find_map(|&(name, what)| {
        cursor.attempt(|cursor| {
            for word in name {
                cursor.need(word)?;
                cursor.eat("'s");
            }
            Some(what)
        })
    })?;
    cursor.eat("day");
    Some(Expr::Yearly(
        what,
        if lead == Which::Unsaid {
            which_year(cursor)
        } else {
            lead
        },
    ))
}
