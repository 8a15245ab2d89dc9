//! Cuts blocks into entries, and follows the headings, parent bullets and dates that each stands
//! under.

use jiff::civil::Date;

use super::blocks::{Block, BlockKind, is_filled};
use super::context::{self, Label};
use super::status::has_clock;
use crate::files::import::time;

/// The ranks of labels, below the six of headings. A bullet's is `BULLET` plus its depth.
const BOLD: usize = 7;
const LEAD_IN: usize = 8;
const BULLET: usize = 8;

pub struct UnfinishedEntry {
    pub line: u32,
    /// "Heading: ", or empty.
    pub prefix: String,
    pub text: String,
    pub day: Option<Date>,
    /// It, or a label above it, gives a time of day.
    pub timed: bool,
}

/// The entries, and the faults by line.
pub fn cut(blocks: &[Block], day: Option<Date>) -> (Vec<UnfinishedEntry>, Vec<(u32, String)>) {
    let mut cutter = Cutter {
        file_day: day,
        year: day.map(Date::year),
        ..Cutter::default()
    };
    let mut rest = blocks;
    while !rest.is_empty() {
        rest = &rest[cutter.take(rest)..];
    }
    (cutter.drafts, cutter.faults)
}

struct Scope {
    rank: usize,
    label: Label,
    day: Option<Date>,
    timed: bool,
}

#[derive(Default)]
struct Cutter {
    file_day: Option<Date>,
    /// Of the latest date, for headings that give none.
    year: Option<i16>,
    scopes: Vec<Scope>,
    drafts: Vec<UnfinishedEntry>,
    faults: Vec<(u32, String)>,
}

impl Cutter {
    /// Deals with the first block, and returns how many it used.
    fn take(&mut self, blocks: &[Block]) -> usize {
        let block = &blocks[0];
        let next = blocks.get(1);
        let is_parent = next.is_some_and(|next| next.depth > block.depth);
        let is_title =
            block.kind == BlockKind::Bold && block.depth == 0 && context::is_label(&block.text);
        let rank = match block.kind {
            BlockKind::Heading(level) => level,
            BlockKind::Item(_) => BULLET + block.depth,
            _ if is_title
                && next.is_some_and(|next| {
                    !matches!(next.kind, BlockKind::Heading(_) | BlockKind::Bold)
                }) =>
            {
                BOLD
            }
            BlockKind::Paragraph | BlockKind::Bold if block.depth == 0 => LEAD_IN,
            _ => BULLET + block.depth + 1,
        };
        while self.scopes.pop_if(|scope| scope.rank >= rank).is_some() {}

        match block.kind {
            _ if rank <= BOLD => self.enter(rank, block.line, &block.text),
            BlockKind::Item(Some(_))
                if !self
                    .scopes
                    .last()
                    .is_some_and(|scope| scope.label.lists_facts()) =>
            {
                return self.steps(blocks);
            }
            BlockKind::Code | BlockKind::Row => self.add(block.line, block.text.clone()),
            _ => {
                let mut statements = statements(block);
                let Some((line, mut text)) = statements.pop() else {
                    return 1;
                };
                statements
                    .into_iter()
                    .for_each(|(line, text)| self.add(line, text));
                if let Some(code) =
                    next.filter(|next| next.kind == BlockKind::Code && next.depth == block.depth)
                {
                    self.add(line, format!("{text}\n{}", code.text));
                    return 2;
                }
                let leads_in = text.ends_with([':', '：'])
                    && next.is_some_and(|next| next.kind == BlockKind::Row);
                let only_labels =
                    (is_parent || leads_in) && block.checked.is_none() && context::is_label(&text);
                let label = (only_labels || (is_parent && block.depth > 0)).then(|| text.clone());
                if !only_labels {
                    text.push_str(checkbox(block));
                    self.add(line, text);
                }
                label.inspect(|label| self.enter(rank, line, label));
            }
        }
        1
    }

    /// A numbered list is a procedure, whose steps mean little apart.
    fn steps(&mut self, blocks: &[Block]) -> usize {
        let depth = blocks[0].depth;
        let belongs = |block: &&Block| {
            block.depth > depth || (block.depth == depth && block.kind != BlockKind::Item(None))
        };
        let lines = blocks.iter().take_while(belongs).map(|block| {
            let indent = "   ".repeat((block.depth - depth).min(8));
            let text = if block.kind == BlockKind::Code {
                block.text.clone()
            } else {
                unwrapped(&block.text)
            };
            match block.kind {
                BlockKind::Item(Some(number)) => {
                    format!("{indent}{number}. {text}{}", checkbox(block))
                }
                BlockKind::Item(None) => format!("{indent}- {text}{}", checkbox(block)),
                _ => format!("{indent}   {text}"),
            }
        });
        let lines: Vec<_> = lines.collect();
        if blocks[..lines.len()]
            .iter()
            .any(|block| is_filled(&block.text))
        {
            self.add(blocks[0].line, lines.join("\n"));
        }
        lines.len()
    }

    fn enter(&mut self, rank: usize, line: u32, text: &str) {
        let mut label = text.to_owned();
        let mut day = self.day();
        let found = time::find_date(text, self.year).filter(|(span, _)| {
            // In a daily file, or in a bullet, a date among other words is only being talked about.
            let strict = self.file_day.is_some() || rank > BOLD;
            context::dates_a_section(&text[..span.start], &text[span.end..], strict)
        });
        if let Some((span, date)) = found {
            match date {
                Ok(date) => (day, self.year) = (Some(date), Some(date.year())),
                Err(_) if self.file_day.is_some() => day = self.file_day,
                Err(why) => {
                    day = None;
                    let date = &text[span.clone()];
                    self.faults.push((
                        line,
                        format!("the date \"{date}\" {why}; write it as 2027-03-10"),
                    ));
                }
            }
            label.replace_range(span, "");
        }
        self.scopes.push(Scope {
            rank,
            label: Label::new(&label),
            day,
            timed: has_clock(text),
        });
    }

    fn day(&self) -> Option<Date> {
        self.scopes.last().map_or(self.file_day, |scope| scope.day)
    }

    fn add(&mut self, line: u32, text: String) {
        if is_filled(&text) && !context::is_placeholder(&text) {
            let near = &self.scopes[self.scopes.len().saturating_sub(8)..];
            let prefix = context::prefix(near.iter().map(|scope| &scope.label), &text);
            let timed = has_clock(&text) || near.iter().any(|scope| scope.timed);
            self.drafts.push(UnfinishedEntry {
                line,
                prefix,
                text,
                day: self.day(),
                timed,
            });
        }
    }
}

fn checkbox(block: &Block) -> &'static str {
    block
        .checked
        .map_or("", |done| if done { " (done)" } else { " (to do)" })
}

/// A paragraph is one statement, unless each of its lines is plainly one.
fn statements(block: &Block) -> Vec<(u32, String)> {
    let is_whole = |line: &str| {
        let labelled = line
            .split_once([':', '：'])
            .is_some_and(|(label, _)| label.split_whitespace().count() <= 3);
        labelled || (line.trim_end().ends_with(['.', '!', '。']) && !context::refers_back(line))
    };
    if block.depth == 0 && block.text.lines().all(is_whole) && !block.text.contains(":\n") {
        (block.line..)
            .zip(block.text.lines().map(unwrapped))
            .collect()
    } else {
        vec![(block.line, unwrapped(&block.text))]
    }
}

fn unwrapped(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}
