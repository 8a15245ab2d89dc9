//! Tells dates from what is spelled like them: names, titles, fractions, versions and paths.

use super::super::cursor::Cursor;
use super::super::expr::{Expr, Which, Yearly};
use super::super::words::{self, is_measure, is_plural};
use super::is_clock;

/// Words that put a time after them, and seldom anything else.
const TIME_LEADS: &str = "in until till til untill during throughout since through thru before after by due expires \
    expiring expiry exp ends deadline starting beginning effective between";
const SCHEDULING: &str = "scheduled planned booked set slated due moved pushed slipped postponed delayed extended \
    rescheduled deferred shifted bumped back forward closed away off out up paused frozen only valid";
/// What follows a date in the name of a place or a firm: "4 July Street".
const PLACES: &str = "street st road rd lane ln avenue ave drive close court way place square boulevard blvd terrace \
    crescent gardens park hill bridge house ltd inc llc labs group studios";

pub fn can_start(start: Cursor, follows_date: bool) -> bool {
    let Some(token) = start
        .token(0)
        .filter(|token| !token.is_mark() && !token.quoted)
    else {
        return false;
    };
    let joined = start.is(-1, "- /") && !follows_date && start.glued(-1);
    let inside_word = !start.breaks(-1)
        || start.is(-1, "$ £ € # _ @ = \\")
        || start.is(-1, ".") && start.glued(-1);
    let numbered = start.is(
        -1,
        "version v ver room no number page chapter section port build ticket suite unit",
    ) && token.is_figure()
        && words::month(start.word(1)).is_none();
    !(token.glued && (inside_word || joined)
        || numbered
        || start.is(-1, "called named titled entitled"))
}

/// `start` is at the expression's first token and `end` just past its last.
pub fn is_date(expr: &Expr, start: Cursor, end: Cursor, follows_date: bool) -> bool {
    let extension = end.is(0, ".") && end.glued(1) && !end.breaks(1);
    let compound = end.is(0, "- /")
        && end.glued(1)
        && {
            super::expression(&mut Cursor {
                at: end.at + 1,
                ..end
            })
            .is_none()
        }
        && !is_clock(Cursor {
            at: end.at + 1,
            ..end
        });
    if end.glued(0) && (!end.breaks(0) || end.is(0, "_ % =") || extension || compound) {
        return false;
    }
    if end.capital(0) && end.is(0, PLACES) && !start.is(-1, "until till due") {
        return false;
    }
    if start.is(-1, "is :") && start.is(-2, "code pin combination number id version") {
        return false;
    }
    let alone = end.at == start.at + 1;
    let continues = follows_date && start.is(-1, "- to and or through thru until till /");
    match expr {
        Expr::Yearly(Yearly::Months { count: 12, .. }, _) => {
            let led = start.is(-1, TIME_LEADS)
                || start.is(-1, "from for of") && end.breaks(0)
                || continues;
            led && !is_plural(end.word(0)) || start.is(-1, "in since") || is_scheduled(start)
        }
        Expr::Yearly(Yearly::Months { count: 1, .. }, Which::Unsaid) => {
            is_month(start, end, continues)
        }
        Expr::Yearly(
            Yearly::Months { first: 5, count: 1 },
            Which::This | Which::Next | Which::Last,
        ) => end.capital(-1) || end.breaks(0),
        Expr::Yearly(Yearly::Months { .. } | Yearly::Season(_), Which::Unsaid) => {
            let season = matches!(expr, Expr::Yearly(Yearly::Season(_), _));
            let named = season && end.capital(-1) && !start.is(-1, "until till") || end.is(0, "of");
            !named
                && (start.is(-1, TIME_LEADS)
                    || start.is(-1, "for over from of")
                    || is_scheduled(start)
                    || continues)
        }
        Expr::Yearly(
            Yearly::Holiday { .. } | Yearly::FromEaster(_) | Yearly::NthWeekday { .. },
            Which::Unsaid,
        ) => {
            let lead = if start.is(-1, "the") { -2 } else { -1 };
            start.is(lead, TIME_LEADS)
                || start.is(lead, "on for over at from to")
                || end.is(-1, "eve day")
                || continues
        }
        Expr::Weekday(_, Which::Unsaid) if alone => is_weekday(start, end, continues),
        // "USA Today", "The Day After Tomorrow".
        _ if matches!(expr.core(), Expr::Offset(..)) => {
            let in_title = end.capital(-1)
                && end.at >= 2
                && !end.breaks(-2)
                && (end.capital(-2) || end.capital(0));
            !in_title || is_shouted(start)
        }
        _ if alone && start.word(0).matches('/').count() == 1 => {
            is_short_date(start, end, continues)
        }
        _ => true,
    }
}

/// In a text in capitals, a capital marks no title.
fn is_shouted(start: Cursor) -> bool {
    (-3..=3)
        .filter_map(|offset| start.token(offset))
        .all(|token| token.capital || !token.is_word())
        && start.at <= 3
        && !start.is(-1, "usa the")
}

fn is_scheduled(start: Cursor) -> bool {
    start.is(-1, "for to into") && start.is(-2, SCHEDULING)
}

fn is_month(start: Cursor, end: Cursor, continues: bool) -> bool {
    let opens_range = end.is(0, "- to through thru until") && words::month(end.word(1)).is_some();
    let led = start.is(-1, TIME_LEADS)
        || start.is(-1, "from of all")
        || is_scheduled(start)
        || continues
        || opens_range;
    if !start.is(0, "april may june august jan mar jun") {
        return led || start.is(-1, "for");
    }
    let surname = end.capital(0) && !end.is(0, "i") && !start.is(-1, "in until till");
    let acts = !start.is(-1, "in during")
        && (end.is(0, "is has can will gets says signs")
            || end.word(0).ends_with("ed")
            || is_plural(end.word(0)) && {
                end.breaks(1) || end.is(1, "the it back off from us me a")
            });
    let agent = start.is(-1, "by")
        && start.word(-2).ends_with("ed")
        && !start.is(
            -2,
            "finished completed needed required expected delivered submitted renewed fixed filed",
        )
        || start.is(-1, "by") && start.is(-2, "run written led made taught seen")
        || start.is(-1, "through") && start.is(-2, "go goes going")
        || start.is(-1, "after") && start.is(-2, "look looks looking named");
    led && !(surname || acts || agent || end.is(0, "'s"))
}

fn is_weekday(start: Cursor, end: Cursor, continues: bool) -> bool {
    let after = if end.is(0, "at @") { 1 } else { 0 };
    let timed = end.token(after).is_some_and(|token| token.is_figure())
        || end.is(0, "am pm morning afternoon evening night");
    let led = start.is(-1, TIME_LEADS) && !start.is(-1, "in")
        || start.is(-1, "on from")
        || is_scheduled(start);
    let opens_range =
        end.is(0, "- to through thru and & /") && words::weekday(end.word(1)).is_some();
    if start.is(0, "sat sun wed mon") {
        let closes = end.breaks(0) && !start.is(-1, "the a of") && !start.is(0, "sun");
        return led
            || timed && !start.is(-1, "i we he she they the")
            || continues
            || opens_range
            || closes;
    }
    let title = end.capital(0) && end.capital(1) && !end.is(0, "i") && !led
        || start.is(-1, "cyber ruby casual");
    !title
}

/// "3/4" is a date only in the company that dates keep.
fn is_short_date(start: Cursor, end: Cursor, continues: bool) -> bool {
    let figure = start.word(0);
    let measured =
        is_measure(end.word(0)) || end.is(0, "of \" full done complete turn scale ratio");
    let fraction = words::among(figure, "1/2 1/3 2/3 1/4 3/4 1/5 1/8 3/8 5/8 7/8 1/10");
    let padded = figure.split('/').any(|part| part.starts_with('0'));
    let timed = is_clock(Cursor {
        at: end.at + usize::from(end.is(0, "at @ ,")),
        ..end
    }) || end.is(0, "at @") && !fraction;
    let led = start.is(
        -1,
        "until till til thru through due before expires exp deadline starting ends",
    ) || start.is(-1, "on") && (!fraction || end.breaks(0))
        || (start.is(-1, "by from after") || is_scheduled(start)) && !fraction;
    let scored = (-3..0).any(|at| {
        start.is(
            at,
            "score scored scores rated rating ratio pain pitch vision size split gave got",
        )
    });
    let opens_range = end.is(0, "- to") && end.word(1).contains('/') && !fraction;
    // A mark is seldom out of anything but five, ten or twenty, and a tool size is in sixteenths.
    let mark = ["/5", "/8", "/10", "/12", "/16", "/20"]
        .iter()
        .any(|ending| figure.ends_with(ending));
    let stands_out = !fraction
        && (!mark && (end.breaks(0) || start.breaks(-1)) || end.breaks(0) && start.is(-1, "for"));
    !measured && (led || !scored && (padded || timed || continues || opens_range || stands_out))
}
