//! The vocabulary of dates: months, weekdays, numbers and units.

use jiff::civil::Weekday;

use super::calendar::Unit;

/// Whether `word` is in a space-separated list. Lists are plain strings so that nothing is built at
/// start-up.
pub fn among(word: &str, list: &str) -> bool {
    !word.is_empty()
        && list
            .as_bytes()
            .split(|&byte| byte == b' ')
            .any(|entry| entry == word.as_bytes())
}

pub fn month(word: &str) -> Option<i8> {
    Some(match word {
        "january" | "jan" => 1,
        "february" | "feb" | "febuary" => 2,
        "march" | "mar" => 3,
        "april" | "apr" => 4,
        "may" => 5,
        "june" | "jun" => 6,
        "july" | "jul" => 7,
        "august" | "aug" => 8,
        "september" | "sep" | "sept" => 9,
        "october" | "oct" => 10,
        "november" | "nov" => 11,
        "december" | "dec" => 12,
        _ => return None,
    })
}

pub fn weekday(word: &str) -> Option<Weekday> {
    Some(match word {
        "monday" | "mon" => Weekday::Monday,
        "tuesday" | "tue" | "tues" => Weekday::Tuesday,
        "wednesday" | "wed" | "weds" | "wensday" => Weekday::Wednesday,
        "thursday" | "thu" | "thur" | "thurs" => Weekday::Thursday,
        "friday" | "fri" => Weekday::Friday,
        "saturday" | "sat" => Weekday::Saturday,
        "sunday" | "sun" => Weekday::Sunday,
        _ => return None,
    })
}

pub fn is_short_weekday(word: &str) -> bool {
    word.len() < 6 && weekday(word).is_some()
}

/// A unit, and how many of it the word stands for.
pub fn unit(word: &str) -> Option<(i32, Unit)> {
    Some(match word.strip_suffix('s').unwrap_or(word) {
        "minute" | "min" => (1, Unit::Minute),
        "hour" | "hr" | "h" => (60, Unit::Minute),
        "day" | "night" | "d" => (1, Unit::Day),
        "week" | "wk" | "w" => (1, Unit::Week),
        "fortnight" => (2, Unit::Week),
        "weekend" | "wknd" | "wkend" => (1, Unit::Weekend),
        "month" | "mo" | "mth" => (1, Unit::Month),
        "quarter" | "qtr" => (1, Unit::Quarter),
        "year" | "yr" | "y" => (1, Unit::Year),
        _ => return None,
    })
}

/// Up to four digits, which keeps all arithmetic on them far from overflow.
pub fn digits(word: &str) -> Option<i16> {
    (word.len() <= 4 && word.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| word.parse().ok())?
}

pub fn cardinal(word: &str) -> Option<i16> {
    let small = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen \
        seventeen eighteen nineteen";
    place(word, small).or_else(|| {
        Some(
            10 + 10
                * place(
                    word,
                    "twenty thirty forty fifty sixty seventy eighty ninety",
                )?,
        )
    })
}

pub fn ordinal(word: &str) -> Option<i16> {
    let small = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth \
        fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth";
    if word == "thirtieth" {
        Some(30)
    } else {
        place(word, small)
    }
}

fn place(word: &str, list: &str) -> Option<i16> {
    (1..)
        .zip(list.as_bytes().split(|&byte| byte == b' '))
        .find(|(_, entry)| *entry == word.as_bytes())
        .map(|(n, _)| n)
}

/// Whether a number before this word is an amount, and so neither a day nor a year.
pub fn is_measure(word: &str) -> bool {
    const MEASURES: &str = "% percent times dollars euros pounds quid bucks usd eur gbp k kg g mg lb lbs oz ml l mm cm \
        m km miles inch inches ft feet cup cups tsp tbsp teaspoon tablespoon px ms mb gb kb rpm units items people \
        users words lines rows copies points pages characters tokens requests seconds stars steps calories";
    among(word, MEASURES) || word.ends_with('s') && unit(word).is_some()
}

pub fn is_plural(word: &str) -> bool {
    word.len() > 3
        && word.ends_with('s')
        && !["ss", "us", "is"]
            .iter()
            .any(|ending| word.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_words() {
        assert_eq!(
            ["one", "nineteen", "twenty", "ninety"].map(cardinal),
            [1, 19, 20, 90].map(Some)
        );
        assert_eq!(
            ["first", "twentieth", "thirtieth"].map(ordinal),
            [1, 20, 30].map(Some)
        );
        assert_eq!(["", "+1", "12345", "٣"].map(digits), [None; 4]);
    }
}
