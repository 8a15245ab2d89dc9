//! Places an expression on the calendar. Where English allows two readings, the later one is taken.

use jiff::civil::{Date, Weekday};
use jiff::{SignedDuration, ZonedDateTime};

use super::calendar::{Days, Unit, add, easter, gap, is_southern};
use super::expr::{Expr, Part, Which, Yearly};

/// With no tense to go by, a date that passed fewer days ago than this is not next year's.
const RECENT_DAYS: i32 = 45;
/// Nobody writes a bare "4/2" for a day this far into next year when its other reading is near.
const FAR_DAYS: i32 = 270;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tense {
    Past,
    Unknown,
    Future,
}

#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    pub said: &'a ZonedDateTime,
    /// The day to count from: the day it was said, or the other end of a range.
    pub day: Date,
    pub tense: Tense,
}

impl<'a> Viewpoint<'a> {
    pub fn new(said: &'a ZonedDateTime, tense: Tense) -> Self {
        Self {
            said,
            day: said.date(),
            tense,
        }
    }

    pub fn resolve(self, expr: &Expr) -> Option<Days> {
        match *expr {
            Expr::Yearly(what, which) => self.yearly(which, |year| self.in_year(what, year)),
            Expr::Either(ref a, ref b) => self.either(a, b),
            Expr::DayOfMonth(day, weekday) => self.day_of_month(day, weekday).map(Days::one),
            Expr::Weekday(weekday, which) => self.weekday(weekday, which).map(Days::one),
            Expr::Offset(count, unit) => self.offset(count, unit).map(Days::one),
            Expr::Period(count, unit) => {
                let back = count == 0 && unit == Unit::Weekend && self.tense == Tense::Past;
                let days = Days::around(add(self.day, count, unit)?, unit)?;
                if back && days.first > self.day {
                    self.resolve(&Expr::Period(-1, unit))
                } else {
                    Some(days)
                }
            }
            Expr::Stretch(count, unit) | Expr::Length(count, unit) => {
                Some(Days::between(self.day, self.offset(count, unit)?))
            }
            Expr::Part(part, ref whole) => match **whole {
                // The year is chosen by the part: "early March", said on the 25th, is not this
                // March.
                Expr::Yearly(what, which) => {
                    self.yearly(which, |year| self.part(part, self.in_year(what, year)?))
                }
                _ => self.part(part, self.resolve(whole)?),
            },
            Expr::Shift(count, unit, ref from) => {
                let Days { first, last } = self.resolve(from)?;
                Some(Days::between(
                    add(first, count, unit)?,
                    add(last, count, unit)?,
                ))
            }
        }
    }

    fn offset(self, count: i32, unit: Unit) -> Option<Date> {
        match unit {
            Unit::Minute => Some(
                self.said
                    .checked_add(SignedDuration::from_mins(count.into()))
                    .ok()?
                    .date(),
            ),
            Unit::Weekend => Some(Days::around(add(self.day, count, unit)?, unit)?.last),
            _ => add(self.day, count, unit),
        }
    }

    fn yearly(self, which: Which, in_year: impl Fn(i16) -> Option<Days>) -> Option<Days> {
        let day = self.day;
        let year = self.day.year();
        // Eight years reach the next 29 February, even across a century.
        let mut ahead = (year - 1..=year + 8).filter_map(&in_year);
        let mut behind = (year - 8..=year).rev().filter_map(&in_year);
        match (which, self.tense) {
            (Which::Year(year), _) => in_year(year),
            (Which::YearsAhead(count), _) => in_year(year + count),
            (Which::Next, _) => ahead.find(|days| days.first > day),
            (Which::Last, _) => behind.find(|days| days.last < day),
            (_, Tense::Past) => behind.find(|days| days.first <= day),
            (_, Tense::Future) => ahead.find(|days| days.last >= day),
            (_, Tense::Unknown) => ahead.find(|days| gap(days.last, day) < RECENT_DAYS),
        }
    }

    fn in_year(self, what: Yearly, year: i16) -> Option<Days> {
        let date = |month, day| Date::new(year, month, day).ok();
        match what {
            Yearly::Day { month, day } | Yearly::Holiday { month, day } => {
                date(month, day).map(Days::one)
            }
            Yearly::Run { month, from, to } => {
                let start = add(date(month, 1)?, -i32::from(from > to), Unit::Month)?;
                Some(Days::between(
                    start.with().day(from).build().ok()?,
                    date(month, to)?,
                ))
            }
            Yearly::Months { first, count } => Days::months(year, first, count.into()),
            Yearly::Season(month) => {
                // From the meteorological start to the astronomical end, as people mean either.
                let month = if is_southern(self.said) {
                    (month + 5) % 12 + 1
                } else {
                    month
                };
                let days = Days::months(year, month, 3)?;
                Some(Days {
                    last: add(days.last, 21, Unit::Day)?,
                    ..days
                })
            }
            Yearly::NthWeekday {
                month,
                nth,
                weekday,
            } => date(month, 1)?
                .nth_weekday_of_month(nth, weekday)
                .ok()
                .map(Days::one),
            Yearly::FromEaster(days) => add(easter(year)?, days.into(), Unit::Day).map(Days::one),
        }
    }

    fn either(self, a: &Expr, b: &Expr) -> Option<Days> {
        let a = self.resolve(a)?;
        let b = self.resolve(b)?;
        let (early, late) = if a.last <= b.last { (a, b) } else { (b, a) };
        let far =
            |days: Days| days.last.year() > self.day.year() && gap(self.day, days.last) > FAR_DAYS;
        Some(if far(late) && !far(early) && early.last >= self.day {
            early
        } else {
            late
        })
    }

    fn day_of_month(self, day: i8, weekday: Option<Weekday>) -> Option<Date> {
        let step = if self.tense == Tense::Past { -1 } else { 1 };
        let mut days = (0..4)
            .filter_map(|months| {
                add(self.day.first_of_month(), months * step, Unit::Month)?
                    .with()
                    .day(day)
                    .build()
                    .ok()
            })
            .filter(|&date| gap(self.day, date) * step >= 0);
        days.clone()
            .find(|date| Some(date.weekday()) == weekday)
            .or_else(|| days.next())
    }

    fn weekday(self, weekday: Weekday, which: Which) -> Option<Date> {
        match (which, self.tense) {
            (Which::Next, _) => {
                let day = Days::around(self.day, Unit::Week)?
                    .last
                    .nth_weekday(1, weekday)
                    .ok()?;
                // Nobody calls tomorrow "next Monday".
                add(day, i32::from(gap(self.day, day) == 1), Unit::Week)
            }
            (Which::This, _) if self.day.weekday() == weekday => Some(self.day),
            (Which::Last, _) | (_, Tense::Past) => self.day.nth_weekday(-1, weekday).ok(),
            _ => self.day.nth_weekday(1, weekday).ok(),
        }
    }

    fn part(self, part: Part, whole: Days) -> Option<Days> {
        let Days { first, last } = whole;
        let nth_day = |index: i32| add(first, index, Unit::Day);
        let third = whole.count() / 3;
        let nth_weekday = |nth: i8, weekday| {
            let outside = if nth > 0 {
                first.yesterday()
            } else {
                last.tomorrow()
            };
            outside.ok()?.nth_weekday(nth.into(), weekday).ok()
        };
        Some(match part {
            Part::Start => Days::between(first, nth_day(third)?),
            Part::Middle => Days::between(
                nth_day(third)?,
                nth_day((2 * third - 1).max(third + third.min(2)))?,
            ),
            Part::Late => Days::between(nth_day(2 * third)?, last),
            Part::End => Days::one(last),
            Part::Rest => Days::between(self.day.clamp(first, last), last),
            Part::Day(day) => Days::one(first.with().day(day).build().ok()?),
            Part::Weekday(nth, weekday) => Days::one(nth_weekday(nth, weekday)?),
            Part::Week(nth, Unit::Weekend) => {
                Days::around(nth_weekday(nth, Weekday::Saturday)?, Unit::Weekend)?
            }
            Part::Week(nth, _) if nth < 0 => Days::between(add(last, -6, Unit::Day)?, last),
            Part::Week(nth, _) => {
                let start = nth_day(7 * (i32::from(nth) - 1))?;
                Days::between(start, add(start, 6, Unit::Day)?)
            }
            Part::Around(Unit::Week) => Days::between(
                first,
                Days::around(first.tomorrow().ok()?, Unit::Week)?.last,
            ),
            Part::Around(unit) => Days::around(first, unit)?,
        })
    }
}
