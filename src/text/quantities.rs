//! The amounts, spans and clock times in a text, so that "two weeks" can be told to equal "14
//! days".

const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS: &str =
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth";
const DAY: f64 = 86_400.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Dimension {
    Time,
    Clock,
    Share,
    Mass,
    Length,
    Volume,
    Data,
}

#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    /// The number as written. A clock time counts from twelve, with its minutes as hundredths.
    written: f64,
    /// In its dimension's base unit, where a unit was given.
    measured: Option<(Dimension, f64)>,
}

impl Quantity {
    pub fn equals(&self, other: &Self) -> bool {
        let close = |a: f64, b: f64| (a - b).abs() <= 1e-9 * a.abs();
        match (self.measured, other.measured) {
            (Some((ours, a)), Some((theirs, b))) => ours == theirs && close(a, b),
            (Some((_, a)), None) => close(a, other.written) || close(self.written, other.written),
            (None, Some(_)) => other.equals(self),
            (None, None) => close(self.written, other.written),
        }
    }
}

/// Runs of letters, and numbers with their inner punctuation.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find(|c: char| c.is_alphanumeric() || c == '%') {
        let is_number = rest[start..].starts_with(|c: char| c.is_ascii_digit());
        let belongs = |c: char| {
            if is_number {
                c.is_ascii_digit() || ".,:".contains(c)
            } else {
                c.is_alphabetic()
            }
        };
        let first = rest[start..].chars().next().map_or(1, char::len_utf8);
        let end = rest[start + first..]
            .find(|c| !belongs(c))
            .map_or(rest.len(), |length| start + first + length);
        let before = &rest[..start];
        let has_prefix = is_number && [" -", " ."].iter().any(|prefix| before.ends_with(prefix));
        tokens.push(rest[start - usize::from(has_prefix)..end].trim_end_matches(['.', ',', ':']));
        rest = &rest[end..];
    }
    tokens
}

fn unit(word: &str) -> Option<(Dimension, f64)> {
    use Dimension::*;
    Some(
        match if word.len() > 2 {
            word.trim_end_matches('s')
        } else {
            word
        } {
            "ms" | "millisecond" => (Time, 0.001),
            "s" | "sec" | "second" => (Time, 1.0),
            "min" | "minute" => (Time, 60.0),
            "h" | "hr" | "hour" => (Time, 3600.0),
            "day" | "night" => (Time, DAY),
            "wk" | "week" => (Time, 7.0 * DAY),
            "fortnight" => (Time, 14.0 * DAY),
            "mo" | "month" => (Time, 30.0 * DAY),
            "yr" | "year" => (Time, 360.0 * DAY),
            "decade" => (Time, 3600.0 * DAY),
            "%" | "percent" | "pct" => (Share, 0.01),
            "mg" | "milligram" => (Mass, 0.001),
            "g" | "gram" => (Mass, 1.0),
            "kg" | "kilo" | "kilogram" => (Mass, 1e3),
            "tonne" => (Mass, 1e6),
            "mm" | "millimetre" | "millimeter" => (Length, 0.001),
            "cm" | "centimetre" | "centimeter" => (Length, 0.01),
            "metre" | "meter" => (Length, 1.0),
            "km" | "kilometre" | "kilometer" => (Length, 1e3),
            "ml" => (Volume, 0.001),
            "l" | "litre" | "liter" => (Volume, 1.0),
            "mb" | "meg" | "megabyte" => (Data, 1.0),
            "gb" | "gig" | "gigabyte" => (Data, 1e3),
            "tb" | "terabyte" => (Data, 1e6),
            _ => return None,
        },
    )
}

fn number(word: &str) -> Option<f64> {
    let place = |list: &str| {
        list.split_whitespace()
            .position(|name| name == word)
            .map(|place| place as f64)
    };
    let digits = || {
        word.replace(',', "")
            .parse()
            .ok()
            .filter(|_| word.ends_with(|c: char| c.is_ascii_digit()))
    };
    place(SMALL)
        .or(place(TENS).map(|tens| 20.0 + 10.0 * tens))
        .or(place(ORDINALS).map(|place| place + 1.0))
        .or_else(digits)
}

fn multiplier(word: &str) -> Option<f64> {
    [
        ("dozen", 12.0),
        ("hundred", 100.0),
        ("k", 1e3),
        ("thousand", 1e3),
        ("grand", 1e3),
        ("million", 1e6),
    ]
    .iter()
    .find_map(|&(name, factor)| (name == word).then_some(factor))
}

fn clock(hour: f64, minutes: f64, after: Option<&str>) -> Quantity {
    let written = (hour + 11.0) % 12.0 + 1.0 + minutes / 100.0;
    let is_afternoon = match after {
        Some("am" | "pm") => Some(after == Some("pm")),
        _ => (!(1.0..=12.0).contains(&hour)).then_some(hour > 12.0 && hour < 24.0),
    };
    Quantity {
        written,
        measured: is_afternoon.map(|late| (Dimension::Clock, written + 100.0 * f64::from(late))),
    }
}

/// The quantity that the words start with, and how many of them it takes.
fn leading(words: &[&str]) -> Option<(Quantity, usize)> {
    let word = |place: usize| words.get(place).copied();
    let span = |days: f64| {
        Some((
            Quantity {
                written: f64::NAN,
                measured: Some((Dimension::Time, days * DAY)),
            },
            1,
        ))
    };
    let (mut written, mut taken) = match *words {
        ["noon" | "midday", ..] => return Some((clock(12.0, 0.0, Some("pm")), 1)),
        ["midnight", ..] => return Some((clock(0.0, 0.0, None), 1)),
        ["minus", ..] => {
            let (Quantity { written, .. }, taken) = leading(&words[1..words.len().min(4)])?;
            return Some((
                Quantity {
                    written: -written,
                    measured: None,
                },
                taken + 1,
            ))
            .filter(|_| !written.is_nan());
        }
        [
            part @ ("half" | "quarter" | "ten" | "twenty"),
            side @ ("past" | "to"),
            hour,
            ..,
        ] if number(hour).is_some_and(|hour| hour <= 12.0) => {
            let minutes = number(part).unwrap_or(if part == "half" { 30.0 } else { 15.0 });
            let (hour, minutes) = if side == "to" {
                (number(hour)? - 1.0, 60.0 - minutes)
            } else {
                (number(hour)?, minutes)
            };
            return Some((clock(hour, minutes, word(3)), 3));
        }
        ["hourly", ..] => return span(1.0 / 24.0),
        ["daily" | "nightly", ..] => return span(1.0),
        ["weekly", ..] => return span(7.0),
        ["fortnightly", ..] => return span(14.0),
        ["monthly", ..] => return span(30.0),
        ["quarterly", ..] | ["every" | "each" | "per", "quarter", ..] => return span(90.0),
        ["yearly" | "annual" | "annually", ..] => return span(360.0),
        ["three", "quarters", "of", "a" | "an", ..] => (0.75, 4),
        ["three", "quarters", ..] => (0.75, 2),
        ["half", "a" | "an", ..] => (0.5, 2),
        ["half", ..] => (0.5, 1),
        ["a", "quarter", next, ..] if !matches!(next, "past" | "to") => (0.25, 2),
        ["a", "third", ..] => (0.33, 2),
        ["a", "fifth", ..] => (0.2, 2),
        ["a", "tenth", ..] => (0.1, 2),
        ["twice" | "couple" | "pair", ..] => (2.0, 1),
        ["every", "other", ..] => (2.0, 2),
        ["a" | "an" | "every" | "each" | "per", next, ..]
            if unit(next).is_some() || multiplier(next).is_some() =>
        {
            (1.0, 1)
        }
        [first, ..] => match first.split_once(':') {
            Some((hour, minutes)) => {
                return Some((
                    clock(hour.parse().ok()?, minutes.get(..2)?.parse().ok()?, word(1)),
                    1,
                ));
            }
            None => (number(first)?, 1),
        },
        [] => return None,
    };
    if matches!(word(1), Some("am" | "pm")) {
        return Some((
            clock(written.trunc(), (written.fract() * 100.0).round(), word(1)),
            1,
        ));
    }
    let is_spelled =
        |place: usize| word(place).is_some_and(|word| word.starts_with(char::is_alphabetic));
    while let Some(next) = word(taken) {
        let is_round = |of: f64| {
            written >= 2.0 * of && written % of == 0.0 && is_spelled(taken - 1) && is_spelled(taken)
        };
        match (multiplier(next), number(next), &words[taken..]) {
            (Some(factor), ..) => written *= factor,
            (_, Some(ones), _) if ones < 10.0 && is_round(10.0) => written += ones,
            (.., ["and", "a", "half", ..]) => (written, taken) = (written + 0.5, taken + 2),
            _ => break,
        }
        taken += 1;
    }
    let measured = word(taken)
        .and_then(unit)
        .map(|(dimension, size)| (dimension, written * size));
    Some((
        Quantity { written, measured },
        taken + usize::from(measured.is_some()),
    ))
}

pub fn quantities(text: &str) -> Vec<Quantity> {
    let text = text.to_lowercase();
    let words = tokens(&text);
    let mut found = Vec::new();
    let mut place = 0;
    while place < words.len() {
        let next = leading(&words[place..]);
        place += next.map_or(1, |(_, taken)| taken);
        found.extend(next.map(|(quantity, _)| quantity));
        // "1.2.3" is no number, and still a value that must not be exchanged unnoticed.
        let parts = words
            .get(place - 1)
            .filter(|word| next.is_none() && word.contains('.'))
            .into_iter()
            .flat_map(|word| word.split('.'));
        found.extend(parts.zip(1..).filter_map(|(part, rank)| {
            Some(Quantity {
                written: number(part)? + 0.001 * f64::from(rank),
                measured: None,
            })
        }));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn equal(a: &str, b: &str) -> bool {
        let ([a], [b]) = (&quantities(a)[..], &quantities(b)[..]) else {
            panic!("not one quantity each: {a} / {b}")
        };
        a.equals(b)
    }

    #[test]
    fn spellings_of_one_quantity_are_equal() {
        let pairs = "21 days=three weeks|90 minutes=1.5 hours|annual=12 months|a fifth=20%|0.05=5%|£2k=2,000|twenty five=25|\
            3pm=15:00|quarter to five=4:45|noon=12:00|half a kilo=500g|two dozen=24|7.40=7.4|the 3rd=the third";
        for (a, b) in pairs.split('|').filter_map(|pair| pair.split_once('=')) {
            assert!(equal(a, b), "{a} / {b}");
        }
    }

    #[test]
    fn look_alikes_are_not() {
        for (a, b) in [
            ("2 weeks", "2 days"),
            ("7am", "7pm"),
            ("at -18", "at 18"),
            ("5 mg", "5 g"),
            ("weekly", "monthly"),
        ] {
            assert!(!equal(a, b), "{a} / {b}");
        }
    }

    #[test]
    fn every_quantity_equals_itself() {
        crate::testing::check(
            "((half|a|past|ten|k|pm|day|é|[0-9]{1,3})[ .,:%-]{0,2}){0,10}",
            |text| {
                assert!(
                    quantities(&text)
                        .iter()
                        .all(|quantity| quantity.equals(quantity)),
                    "{text}"
                );
            },
        );
    }
}
