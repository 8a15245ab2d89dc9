//! Reads absolute dates and times as programs and people spell them, and refuses to guess between
//! two readings.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use regex::{Captures, Regex};

use super::json::Json;

const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];
const UNKNOWN: &str = "is not one that can be read";

/// The abbreviations that mean one offset only, in hours. CST, IST and BST each mean several.
const ZONES: &[(&str, i32)] = &[
    ("", 0),
    ("z", 0),
    ("utc", 0),
    ("gmt", 0),
    ("cet", 1),
    ("cest", 2),
    ("eet", 2),
    ("eest", 3),
    ("jst", 9),
    ("est", -5),
    ("edt", -4),
    ("mst", -7),
    ("mdt", -6),
    ("pst", -8),
    ("pdt", -7),
];

/// The instant that a message's time stands for, or a sentence on what is wrong with it.
pub fn instant(value: &Json, zone: &TimeZone) -> Result<Option<Timestamp>, String> {
    let text = value.str();
    let parsed = match value {
        Json::Bool(_) | Json::List(_) | Json::Object(_) => Err(UNKNOWN),
        _ if text.is_empty() || text == "0" => return Ok(None),
        _ => text
            .parse()
            .ok()
            .or_else(|| epoch(text))
            .map_or_else(|| spelled(text, zone), Ok),
    };
    parsed.map(Some).map_err(|why| {
        format!("the time \"{text:.60}\" {why}; write it as 2027-03-10T09:00:00+01:00")
    })
}

/// Seconds, milliseconds, microseconds or nanoseconds: between 1973 and 2128 their ranges do not
/// meet.
fn epoch(text: &str) -> Option<Timestamp> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let whole = i128::from(whole.parse::<u64>().ok()?);
    let mut units = [1_000_000_000, 1_000_000, 1000, 1].into_iter();
    let unit = units
        .find(|unit| (100_000_000..5_000_000_000).contains(&(whole * unit / 1_000_000_000)))?;
    Timestamp::from_nanosecond(
        whole * unit + i128::from(billionths(fraction)?) * unit / 1_000_000_000,
    )
    .ok()
}

fn billionths(fraction: &str) -> Option<i32> {
    format!("{fraction:0<9.9}").parse().ok()
}

fn spelled(text: &str, zone: &TimeZone) -> Result<Timestamp, &'static str> {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?ix) (?<hour>[0-9]{1,2}):(?<minute>[0-9]{2}) (?::(?<second>[0-9]{2})(?:[.,](?<fraction>[0-9]+))?)?
            \s*(?:(?<half>[ap])\.?m\.?)? \s*(?<zone>[a-z]*) \s*(?:(?<hours>[+-][0-9]{1,2}):?(?<minutes>[0-9]{2})?)?
            (?:\s*\([a-z\ ]+\)|\ utc)?";
        Regex::new(pattern).expect("a valid pattern")
    });
    // jiff would drop an offset here, but ISO 8601 with an offset has been read before.
    if let Some(local) = text.parse().ok().filter(|_| !text.contains('[')) {
        return zone.to_timestamp(local).or(Err(UNKNOWN));
    }
    let clock = CLOCK.captures(text);
    let rest = CLOCK.replace(text, " ");
    let (span, date) = find_date(&rest, None).ok_or(UNKNOWN)?;
    let around = [&rest[..span.start], &rest[span.end..]].join(" ");
    let is_filler =
        |word: &str| is_weekday(word) || ["", "t", "at"].contains(&&*word.to_lowercase());
    if !around.split(|c: char| !c.is_alphanumeric()).all(is_filler) {
        return Err(UNKNOWN);
    }
    let (time, offset) = match &clock {
        Some(clock) => (time_of(clock).ok_or(UNKNOWN)?, offset_of(clock)?),
        None => (Time::MIN, None),
    };
    offset
        .map_or_else(|| zone.clone(), TimeZone::fixed)
        .to_timestamp(date?.to_datetime(time))
        .or(Err(UNKNOWN))
}

fn part<'a>(captures: &Captures<'a>, name: &str) -> &'a str {
    captures.name(name).map_or("", |part| part.as_str())
}

fn time_of(clock: &Captures) -> Option<Time> {
    let [hour, minute, second] =
        ["hour", "minute", "second"].map(|name| part(clock, name).parse().unwrap_or(0));
    let hour = match part(clock, "half") {
        "a" | "A" => hour % 12,
        "p" | "P" => hour % 12 + 12,
        _ => hour,
    };
    Time::new(hour, minute, second, billionths(part(clock, "fraction"))?).ok()
}

fn offset_of(clock: &Captures) -> Result<Option<Offset>, &'static str> {
    let name = part(clock, "zone");
    let hours = part(clock, "hours");
    if name.is_empty() && hours.is_empty() {
        return Ok(None);
    }
    let known = ZONES
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name));
    let (_, base) = known.ok_or("has an ambiguous or unknown zone")?;
    let minutes =
        part(clock, "minutes").parse().unwrap_or(0) * if hours.starts_with('-') { -1 } else { 1 };
    Offset::from_seconds((base + hours.parse().unwrap_or(0)) * 3600 + minutes * 60)
        .map(Some)
        .or(Err(UNKNOWN))
}

pub fn is_weekday(word: &str) -> bool {
    let word = word.to_lowercase();
    let names = [
        "monday",
        "tuesday",
        "wednesday",
        "thursday",
        "friday",
        "saturday",
        "sunday",
    ];
    (word.len() >= 3 && names.iter().any(|name| name.starts_with(&word)))
        || (word.chars().count() <= 3 && (word.starts_with("星期") || word.starts_with('周')))
}

/// Where the first date in `text` is, and its value or what is wrong with it. `year` serves one
/// that gives none.
pub fn find_date(
    text: &str,
    year: Option<i16>,
) -> Option<(Range<usize>, Result<Date, &'static str>)> {
    static SPELLINGS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        let month = "(?<m>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?\
            |oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
        [
            r"(?<y>(?:19|20)\d\d) ?[-/._年] ?(?<m>\d\d?) ?[-/._月] ?(?<d>\d\d?)[日号]?",
            r"\b(?<y>(?:19|20)\d\d)(?<m>[01]\d)(?<d>[0-3]\d)\b",
            r"\b(?<d>\d\d?)(?<mark>[-/.])(?<m>\d\d?)[-/.](?<y>(?:19|20)\d\d)\b",
            r"\b(?<d>\d\d?)(?:st|nd|rd|th|\.)?(?: of)?[ -]<month>\b\.?(?:,?[ -]+(?<y>\d{4})\b)?",
            r"\b<month>\.? +(?<d>\d\d?)(?:st|nd|rd|th)?\b(?:,? +(?<y>\d{4})\b)?",
        ]
        .map(|pattern| {
            pattern
                .replace("<month>", month)
                .replace(r"\d", "[0-9]")
                .replace(r"\b", r"(?-u:\b)")
        })
        .map(|pattern| Regex::new(&format!("(?i){pattern}")).expect("a valid pattern"))
    });
    if !text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    SPELLINGS.iter().find_map(|spelling| {
        let found = spelling.captures(text)?;
        let year = part(&found, "y").parse().ok().or(year)?;
        let name = part(&found, "m").to_lowercase();
        let by_name = || {
            MONTHS
                .iter()
                .zip(1..)
                .find(|(month, _)| name.starts_with(**month))
                .map(|(_, number)| number)
        };
        let month = name.parse().ok().or_else(by_name)?;
        let day = part(&found, "d").parse().ok()?;
        // Those who write dates with dots put the day first; with slashes or dashes, either may
        // come first.
        let swapped = matches!(part(&found, "mark"), "/" | "-")
            .then(|| Date::new(year, day, month).ok())
            .flatten();
        let date = match (Date::new(year, month, day).ok(), swapped) {
            (Some(date), Some(other)) if date != other => {
                Err("is ambiguous: the day or the month could come first")
            }
            (date, other) => Ok(date.or(other)?),
        };
        Some((found.get(0)?.range(), date))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Option<Timestamp>, String> {
        instant(
            &Json::Text(text.into()),
            &TimeZone::fixed(Offset::from_seconds(3600).unwrap()),
        )
    }

    #[test]
    fn spellings_of_one_instant() {
        for text in [
            "2027-03-15T13:00:00Z",
            "2027-03-15 14:00",
            "2027-03-15 13:00:00 UTC",
            "2027-03-15 09:30:00.000 -0330",
            "2027/3/15 14:00:00",
            "15.03.2027 14:00",
            "3/15/2027 2:00 PM",
            "15/03/2027, 14:00",
            "Mon, 15 Mar 2027 13:00:00 GMT",
            "Mon Mar 15 13:00:00 UTC 2027",
            "Mon Mar 15 2027 15:00:00 GMT+0200 (Eastern European Time)",
            "March 15th, 2027 at 6:00 am PDT",
            "2027年3月15日 14:00",
            "1805115600",
            "1805115600000.0",
        ] {
            assert_eq!(
                read(text),
                Ok("2027-03-15T13:00:00Z".parse().ok()),
                "{text}"
            );
        }
    }

    #[test]
    fn doubtful_times_are_refused_with_the_cause() {
        for (text, cause) in [
            ("03/04/2027 09:00", "the day or the month"),
            ("2027-03-04 09:00 IST", "zone"),
            ("2027-02-30", UNKNOWN),
            ("46456.5", UNKNOWN),
            ("yesterday", UNKNOWN),
        ] {
            assert!(read(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
