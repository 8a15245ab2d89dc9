//! What a date expression says, before it is placed on the calendar.

use jiff::civil::Weekday;

use super::calendar::Unit;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// Something that comes round each year: "20 March", "Q3", "next Easter", "May 2023".
    Yearly(Yearly, Which),
    /// Two readings of one numeric date: "03/04".
    Either(Box<Expr>, Box<Expr>),
    /// "the 20th", "Friday 12".
    DayOfMonth(i8, Option<Weekday>),
    Weekday(Weekday, Which),
    /// So far from now: "tomorrow", "in 3 weeks", "a year ago".
    Offset(i32, Unit),
    /// A calendar period, counted from this one: "this week", "next month".
    Period(i32, Unit),
    /// A stretch that starts or ends now: "the next two weeks", "the past 3 days".
    Stretch(i32, Unit),
    /// A length with no stated start: "for two weeks".
    Length(i32, Unit),
    Part(Part, Box<Expr>),
    /// "a week from Friday", "the day before Christmas".
    Shift(i32, Unit, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Yearly {
    Day {
        month: i8,
        day: i8,
    },
    /// "20-22 March". If `from` is the greater, it lies in the month before.
    Run {
        month: i8,
        from: i8,
        to: i8,
    },
    Months {
        first: i8,
        count: i8,
    },
    /// By its first month in the north.
    Season(i8),
    Holiday {
        month: i8,
        day: i8,
    },
    NthWeekday {
        month: i8,
        nth: i8,
        weekday: Weekday,
    },
    FromEaster(i8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Which {
    Unsaid,
    This,
    Next,
    Last,
    Year(i16),
    YearsAhead(i16),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Start,
    Middle,
    Late,
    End,
    Rest,
    Day(i8),
    /// Negative counts from the end.
    Weekday(i8, Weekday),
    Week(i8, Unit),
    /// "the week of March 15".
    Around(Unit),
}

impl Expr {
    pub fn part(self, part: Part) -> Self {
        Self::Part(part, Box::new(self))
    }

    /// The expression that any parts and shifts are counted from.
    pub fn core(&self) -> &Self {
        match self {
            Self::Part(_, inner) | Self::Shift(_, _, inner) | Self::Either(inner, _) => {
                inner.core()
            }
            _ => self,
        }
    }

    /// Whether a later reader needs to know when it was said.
    pub fn is_relative(&self) -> bool {
        !matches!(
            self.core(),
            Self::Yearly(_, Which::Unsaid | Which::Year(_)) | Self::Length(..)
        )
    }

    /// Whether only the tense tells if it lies ahead or behind.
    pub fn is_floating(&self) -> bool {
        matches!(
            self.core(),
            Self::Yearly(_, Which::Unsaid)
                | Self::Weekday(_, Which::Unsaid)
                | Self::DayOfMonth(..)
                | Self::Length(..)
        )
    }
}
