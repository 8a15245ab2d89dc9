//! Examples for the functions that the table of cases does not cover.

use jiff::ZonedDateTime;

use super::super::{anchor, days_mentioned, expiry, parse_when, without_anchors};
use super::said;

#[test]
fn relative_dates_are_anchored() {
    for anchored in [
        "dentist tomorrow (2027-03-11) at 9",
        "Yesterday (2027-03-09) I ran, and tonight (2027-03-10) I rest",
        "last Friday (2027-03-05), this Friday (2027-03-12) or next Friday (2027-03-19)",
        "I saw Ana on Friday (2027-03-05)",
        "Bring slides to Friday's (2027-03-12) review",
        "results in 3 weeks (2027-03-31)",
        "We met two days ago (2027-03-08).",
        "audit next month (2027-04), prep next week (week of 2027-03-15)",
        "painting this weekend (2027-03-13 to 2027-03-14)",
        "From tomorrow (2027-03-11) on, we use tabs",
        "I graduated last year (2026)",
    ] {
        let plain = without_anchors(anchored);
        assert!(!plain.contains('('), "{plain}");
        assert_eq!(anchor(&plain, &said()), anchored);
    }
}

#[test]
fn other_text_is_left_alone() {
    for text in [
        "We ship on Tuesdays",
        "Yoga every Friday",
        "We meet on Friday",
        "Due Friday, March 12",
        "The launch (2027-03-20) of Dune (2021)",
        "I read USA Today",
        "Run `date -d tomorrow` on notes/today.md",
        "I read it in three days",
    ] {
        assert_eq!(anchor(text, &said()), text);
        assert_eq!(without_anchors(text), text);
    }
}

#[test]
fn an_anchor_holds_when_the_text_is_read_later() {
    let anchored = anchor("dentist next Friday", &said());
    assert_eq!(
        expiry(
            &anchored,
            &said().checked_add(jiff::Span::new().days(6)).unwrap()
        ),
        expiry(&anchored, &said())
    );
}

#[test]
fn days_are_found_in_the_past_and_the_future() {
    for (text, wanted) in [
        ("What happened in May 2023?", "2023-05-01..2023-05-31"),
        ("what did I buy last week", "2027-03-01..2027-03-07"),
        ("on 7 July, 2023", "2023-07-07..2023-07-07"),
        ("on October 13, 2023?", "2023-10-13..2023-10-13"),
        ("Where was she in 2022?", "2022-01-01..2022-12-31"),
        ("Who did we hire in June?", "2026-06-01..2026-06-30"),
        ("the last week of August 2023", "2023-08-25..2023-08-31"),
        (
            "between August 11 and August 15 2023",
            "2023-08-11..2023-08-15",
        ),
        ("in the past 3 days", "2027-03-07..2027-03-10"),
        (
            "yesterday, or else on 2 April",
            "2027-03-09..2027-03-09 2027-04-02..2027-04-02",
        ),
        ("May I have 3/4 of it for two weeks?", ""),
    ] {
        let days = days_mentioned(text, &said());
        let got: Vec<_> = days
            .iter()
            .map(|(first, last)| format!("{first}..{last}"))
            .collect();
        assert_eq!(got.join(" "), wanted, "{text}");
    }
}

#[test]
fn when_takes_an_instant_a_span_or_a_date() {
    for (input, wanted) in [
        ("2027-03-20T10:00:00+01:00", "2027-03-20T09:00:00Z"),
        ("3d", "2027-03-13T09:00:00Z"),
        ("2w", "2027-03-24T09:00:00Z"),
        ("12h", "2027-03-10T21:00:00Z"),
        ("1d12h", "2027-03-11T21:00:00Z"),
        ("3 months", "2027-06-10T08:00:00Z"),
        ("2027-03-20", "2027-03-21T00:00:00Z"),
        (" March 20 ", "2027-03-21T00:00:00Z"),
        ("20/03/2027", "2027-03-21T00:00:00Z"),
        ("friday", "2027-03-13T00:00:00Z"),
        ("tomorrow", "2027-03-12T00:00:00Z"),
        ("end of April", "2027-04-30T23:00:00Z"),
    ] {
        assert_eq!(
            parse_when(input, &said()),
            Some(wanted.parse().unwrap()),
            "{input}"
        );
    }
    for input in [
        "",
        "soon",
        "03/04/2027",
        "3m",
        "3",
        "-3d",
        "2027-02-30",
        "March 20 maybe",
        "2027-03-20T10:00",
    ] {
        assert_eq!(parse_when(input, &said()), None, "{input}");
    }
}

#[test]
fn a_day_ends_at_local_midnight_when_the_clocks_change() {
    for (said, wanted) in [
        ("2027-03-13T09:00[America/New_York]", "2027-03-15T04:00:00Z"),
        ("2027-10-30T23:30[Europe/London]", "2027-11-01T00:00:00Z"),
        // There is no midnight in Santiago on 8 September 2024.
        ("2024-09-06T09:00[America/Santiago]", "2024-09-08T04:00:00Z"),
    ] {
        assert_eq!(
            expiry("dentist tomorrow", &said.parse::<ZonedDateTime>().unwrap()),
            Some(wanted.parse().unwrap())
        );
    }
}
