//! What holds for any text and any time.

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::super::{anchor, days_mentioned, expiry, parse_when, without_anchors};

const PIECES: &str = "until from to by on in for the next last this every of end mid and at was moved starting not \
    March May Sept. feb Friday Mon. sat today tomorrow tonight ago week weeks month year days hours weekend Q3 Easter \
    Christmas winter 1 3 20th 29 31 0 9999 2027 3/4 03/04/2027 2027-03-20 9:30 5pm a few 's ' \" , . ; - / ( ) \n \
    (2027-03-11) (2027-04) (9999) (9999-12-31) dentist away é İ 日 ’ 🦀 ٣";

/// Random strings alone would never reach the grammar.
fn texts() -> impl Strategy<Value = String> {
    let piece = (
        select(PIECES.split(' ').collect::<Vec<_>>()),
        select(&[" ", " ", " ", " ", ""][..]),
    );
    let phrase = prop::collection::vec(piece, 0..14).prop_map(|pieces| {
        pieces
            .into_iter()
            .flat_map(|(word, gap)| [word, gap])
            .collect::<String>()
    });
    prop_oneof![9 => phrase, 1 => any::<String>()]
}

fn times() -> impl Strategy<Value = ZonedDateTime> {
    let min = Timestamp::MIN.as_second();
    let max = Timestamp::MAX.as_second();
    let year = 366 * 86_400;
    let seconds = prop_oneof![6 => 0..4_000_000_000i64, 1 => min..=max, 1 => min..min + year, 1 => max - year..=max];
    (
        seconds,
        select(&["UTC", "America/Santiago", "Pacific/Apia", "Europe/London"][..]),
    )
        .prop_map(|(second, zone)| {
            Timestamp::from_second(second)
                .unwrap()
                .to_zoned_datetime(TimeZone::get(zone).unwrap())
        })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn nothing_ends_before_it_is_said(text in texts(), said in times()) {
        prop_assert!(expiry(&text, &said).is_none_or(|end| end > said.timestamp()));
        prop_assert!(days_mentioned(&text, &said).iter().all(|(first, last)| first <= last));
        parse_when(&text, &said);
    }

    #[test]
    fn anchoring_is_idempotent_and_reversible(text in texts(), said in times()) {
        let anchored = anchor(&text, &said);
        prop_assert_eq!(&anchor(&anchored, &said), &anchored);
        prop_assert_eq!(expiry(&anchored, &said), expiry(&text, &said));
        prop_assert_eq!(without_anchors(&anchored), without_anchors(&text));
    }
}
