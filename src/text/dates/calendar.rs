//! Calendar arithmetic. Everything is checked, so a date beyond the calendar is `None` and never a
//! panic.

use jiff::civil::{Date, Weekday};
use jiff::{Span, Timestamp, ZonedDateTime};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Minute,
    Day,
    WorkingDay,
    Week,
    Weekend,
    Month,
    Quarter,
    Year,
}

/// An inclusive range of days.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Days {
    pub first: Date,
    pub last: Date,
}

impl Days {
    pub fn one(day: Date) -> Self {
        Self {
            first: day,
            last: day,
        }
    }

    pub fn between(a: Date, b: Date) -> Self {
        Self {
            first: a.min(b),
            last: a.max(b),
        }
    }

    pub fn months(year: i16, month: i8, count: i32) -> Option<Self> {
        let first = Date::new(year, month, 1).ok()?;
        Some(Self {
            first,
            last: add(first, count - 1, Unit::Month)?.last_of_month(),
        })
    }

    /// The week, month or other period that holds `day`. Weeks start on Monday.
    pub fn around(day: Date, unit: Unit) -> Option<Self> {
        let of_week = |offset: i32| {
            add(
                day,
                offset - i32::from(day.weekday().to_monday_zero_offset()),
                Unit::Day,
            )
        };
        match unit {
            Unit::Minute | Unit::Day | Unit::WorkingDay => Some(Self::one(day)),
            Unit::Week => Some(Self {
                first: of_week(0)?,
                last: of_week(6)?,
            }),
            Unit::Weekend => Some(Self {
                first: of_week(5)?,
                last: of_week(6)?,
            }),
            Unit::Month => Self::months(day.year(), day.month(), 1),
            Unit::Quarter => Self::months(day.year(), (day.month() - 1) / 3 * 3 + 1, 3),
            Unit::Year => Self::months(day.year(), 1, 12),
        }
    }

    pub fn count(self) -> i32 {
        gap(self.first, self.last) + 1
    }
}

pub fn gap(from: Date, to: Date) -> i32 {
    (to.duration_since(from).as_hours() / 24) as i32
}

pub fn add(day: Date, count: i32, unit: Unit) -> Option<Date> {
    let span = match unit {
        Unit::Minute => Span::new().try_days((count + 1439 * count.signum()) / 1440),
        Unit::Day => Span::new().try_days(count),
        Unit::WorkingDay => return add_working_days(day, count),
        Unit::Week | Unit::Weekend => Span::new().try_weeks(count),
        Unit::Month => Span::new().try_months(count),
        Unit::Quarter => Span::new().try_months(count * 3),
        Unit::Year => Span::new().try_years(count),
    };
    day.checked_add(span.ok()?).ok()
}

fn add_working_days(day: Date, count: i32) -> Option<Date> {
    let mut day = add(day, count / 5, Unit::Week)?;
    for _ in 0..(count % 5).abs() {
        day = add(day, count.signum(), Unit::Day)?;
        while matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday) {
            day = add(day, count.signum(), Unit::Day)?;
        }
    }
    Some(day)
}

/// The anonymous Gregorian computus.
pub fn easter(year: i16) -> Option<Date> {
    let golden = year % 19;
    let century = year / 100;
    let rest = year % 100;
    let moon =
        (19 * golden + century - century / 4 - (century - (century + 8) / 25 + 1) / 3 + 15) % 30;
    let sunday = (32 + 2 * (century % 4) + 2 * (rest / 4) - moon - rest % 4) % 7;
    let days = moon + sunday - 7 * ((golden + 11 * moon + 22 * sunday) / 451);
    add(Date::new(year, 3, 22).ok()?, days.into(), Unit::Day)
}

/// The first instant after `day` in the zone of `said`, which is 01:00 where the clocks skip
/// midnight.
pub fn midnight_after(day: Date, said: &ZonedDateTime) -> Option<Timestamp> {
    Some(
        day.tomorrow()
            .ok()?
            .to_zoned_datetime(said.time_zone().clone())
            .ok()?
            .timestamp(),
    )
}

/// Whether summer comes in December.
pub fn is_southern(said: &ZonedDateTime) -> bool {
    const ZONES: &str = "Australia/ Antarctica/ America/Argentina America/Sao_Paulo America/Santiago \
        America/Montevideo America/Asuncion America/Lima America/La_Paz Pacific/Auckland Pacific/Chatham Pacific/Fiji \
        Africa/Johannesburg Africa/Windhoek Africa/Harare Africa/Maputo Africa/Gaborone";
    said.time_zone()
        .iana_name()
        .is_some_and(|name| ZONES.split(' ').any(|zone| name.starts_with(zone)))
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn easter_falls_where_it_should() {
        assert_eq!(
            [2024, 2027, 2038].map(easter),
            [date(2024, 3, 31), date(2027, 3, 28), date(2038, 4, 25)].map(Some)
        );
    }

    #[test]
    fn working_days_skip_weekends() {
        assert_eq!(
            add(date(2027, 3, 10), 8, Unit::WorkingDay),
            Some(date(2027, 3, 22))
        );
    }
}
