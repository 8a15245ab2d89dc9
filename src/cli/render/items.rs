//! Items, searches and the review queue as text.

use jiff::tz::TimeZone;

use super::table;
use crate::memory::{Action, Layer, Status, day_of, minute_of};
use crate::recall::Quote;
use crate::service::{Day, Detail, Hit, ItemView, Learning, MessageView, Queue};
use crate::text::display::{clipped, counted, one_line};

const LONGEST_LINE: usize = 300;

/// The text on one line, with whatever sets the item apart.
fn summary(item: &ItemView, zone: &TimeZone) -> String {
    let title = item
        .own_title()
        .map(|title| format!("{}: ", one_line(title)))
        .unwrap_or_default();
    let remarks = item.remarks(zone);
    let remarks = if remarks.is_empty() {
        String::new()
    } else {
        format!("  ({})", one_line(&remarks.join(", ")))
    };
    format!("{title}{}{remarks}", clipped(&item.text, LONGEST_LINE))
}

pub fn items<'a>(items: impl IntoIterator<Item = &'a ItemView>, zone: &TimeZone) -> String {
    table(items.into_iter().map(|item| {
        [
            item.id.to_string(),
            item.label().into(),
            summary(item, zone),
        ]
    }))
}

pub fn hits(hits: &[Hit], zone: &TimeZone) -> String {
    table(hits.iter().map(|Hit { item, percent }| {
        [
            item.id.to_string(),
            format!("{percent:>3}%"),
            item.label().into(),
            summary(item, zone),
        ]
    }))
}

pub fn quotes(quotes: &[Quote], zone: &TimeZone) -> String {
    table(quotes.iter().map(|quote| {
        let said = format!(
            "{}: {}",
            clipped(&quote.speaker, 30),
            clipped(&quote.text, LONGEST_LINE)
        );
        [
            format!("{:>3}%", quote.percent),
            day_of(quote.at, zone).to_string(),
            clipped(&quote.conversation, 16),
            said,
        ]
    }))
}

pub fn saved(item: &ItemView, zone: &TimeZone) -> String {
    let lead = match item.layer {
        _ if item.sources.len() > 1 => format!("Known already, and now {}", item.reason),
        Layer::Note => "Noted".into(),
        Layer::LongTerm => "Remembered".into(),
    };
    let dispute = item.disputes().iter().map(|older| {
        format!("It seems to replace {older}. `dormouse review accept {0}` retires that; `dormouse review reject {0}` keeps both.\n", item.id)
    });
    [format!("{lead}:\n"), items([item], zone)]
        .into_iter()
        .chain(dispute)
        .collect()
}

pub fn done(what: &str, changed: &[ItemView], zone: &TimeZone) -> String {
    if changed.is_empty() {
        return "Nothing waits for review.\n".into();
    }
    format!(
        "{}{} {what}. `dormouse undo` takes that back.\n",
        items(changed, zone),
        counted(changed.len(), "item")
    )
}

pub fn queue(queue: &Queue, zone: &TimeZone) -> String {
    if queue.total == 0 {
        return "Nothing waits for review.\n".into();
    }
    let rows = queue.items.iter().flat_map(|item| {
        let (action, reason) = item
            .proposal
            .as_ref()
            .map_or((Action::Add, ""), |proposal| {
                (proposal.action, &proposal.reason)
            });
        let shown = ItemView {
            status: Status::Active,
            ..item.clone()
        };
        let edit = item
            .proposed_text()
            .map(|text| format!(", to: {}", clipped(text, LONGEST_LINE)))
            .unwrap_or_default();
        let why = format!(
            "{}, {:.0}% sure: {}{edit}",
            item.kind,
            item.confidence * 100.0,
            one_line(reason)
        );
        [
            [
                item.id.to_string(),
                action.to_string(),
                summary(&shown, zone),
            ],
            [String::new(), String::new(), why],
        ]
    });
    let rest = queue.total - queue.items.len();
    let rest = if rest == 0 {
        String::new()
    } else {
        format!("{rest} more wait: `dormouse review list --all`.\n")
    };
    format!(
        "{}\n{rest}Decide with `dormouse review accept ID` or `reject ID`, or in `dormouse console`.\n",
        table(rows)
    )
}

pub fn journal(days: &[Day], zone: &TimeZone) -> String {
    let day = |Day { day, notes }: &Day| {
        format!(
            "{}\n{}",
            day.strftime("%A %Y-%m-%d"),
            table(
                notes
                    .iter()
                    .map(|note| [note.id.to_string(), summary(note, zone)])
            )
        )
    };
    days.iter().map(day).collect::<Vec<_>>().join("\n")
}

pub fn learnings(learnings: &[Learning], zone: &TimeZone) -> String {
    table(learnings.iter().flat_map(|Learning { item, corrected }| {
        let after = corrected.iter().map(|said| {
            [
                String::new(),
                String::new(),
                format!("after: {}", clipped(&said.text, 120)),
            ]
        });
        [[
            item.id.to_string(),
            day_of(item.said_at, zone).to_string(),
            summary(item, zone),
        ]]
        .into_iter()
        .chain(after)
    }))
}

pub fn detail(detail: &Detail, zone: &TimeZone) -> String {
    let item = &detail.item;
    let facts = detail
        .facts(zone)
        .into_iter()
        .map(|(name, value)| [format!("  {name}"), one_line(&value)]);
    let mut text = format!(
        "{}  {}\n\n{}\n\n{}",
        item.id,
        item.own_title().unwrap_or(item.label()),
        item.text,
        table(facts)
    );
    let mut section = |heading: &str, body: String| {
        if !body.is_empty() {
            text += &format!("\n{heading}\n");
            text.extend(body.lines().map(|line| format!("  {line}\n")));
        }
    };
    section(
        if item.disputes().is_empty() {
            "Replaces"
        } else {
            "Would replace"
        },
        items(&detail.predecessors, zone),
    );
    section(
        "Sources",
        table(detail.evidence.iter().map(|one| {
            [
                minute_of(one.source.at, zone),
                one_line(&one.in_words(&item.text)),
            ]
        })),
    );
    for excerpt in &detail.excerpts {
        let line = |said: &MessageView| {
            let mark = if item.sources.contains(&said.source()) {
                ">"
            } else {
                " "
            };
            [
                format!("{mark} {}", clipped(said.voice(), 30)),
                clipped(&said.text, LONGEST_LINE),
            ]
        };
        section(
            &format!("In {}", one_line(&excerpt[0].conversation)),
            table(excerpt.iter().map(line)),
        );
    }
    let steps = detail.history.iter().map(|step| {
        [
            minute_of(step.operation.at, zone),
            step.in_words(&item.text),
        ]
    });
    section("History", table(steps));
    text
}
