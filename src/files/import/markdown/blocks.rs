//! Flattens Markdown into blocks of plain text, each with its line and its depth in lists.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BlockKind {
    Heading(usize),
    Paragraph,
    /// A paragraph that is bold from end to end, as people write small headings.
    Bold,
    /// The first paragraph of a list item, with its number if the list has numbers.
    Item(Option<u64>),
    Row,
    Code,
}

#[derive(Debug)]
pub struct Block {
    pub kind: BlockKind,
    pub line: u32,
    /// How many lists it is in.
    pub depth: usize,
    /// With the line breaks of the source.
    pub text: String,
    pub checked: Option<bool>,
}

pub fn parse(source: &str) -> Vec<Block> {
    let start = front_matter(source);
    let breaks: Vec<_> = source.match_indices('\n').map(|(at, _)| at).collect();
    let mut builder = Builder::default();
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    for (event, range) in Parser::new_ext(&source[start..], options).into_offset_iter() {
        builder.line = breaks.partition_point(|&at| at < start + range.start) as u32 + 1;
        builder.take(event);
    }
    builder.close();
    builder.blocks
}

/// The length of the front matter. The parser's own option would also swallow notes between two
/// later rules.
fn front_matter(source: &str) -> usize {
    let mut lines = source.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((line.trim(), *end))
    });
    let Some((fence @ ("---" | "+++"), _)) = lines.find(|(line, _)| !line.is_empty()) else {
        return 0;
    };
    let has_key = lines
        .next()
        .is_some_and(|(line, _)| line.contains([':', '=']) && !line.starts_with(['-', '*', '#']));
    lines
        .find(|(line, _)| has_key && *line == fence)
        .map_or(0, |(_, end)| end)
}

#[derive(Default)]
struct Builder {
    blocks: Vec<Block>,
    open: Option<Block>,
    line: u32,
    /// The next number of each list that we are in.
    lists: Vec<Option<u64>>,
    links: Vec<String>,
    columns: Vec<String>,
    cells: Vec<String>,
    bold: usize,
    struck: usize,
    has_plain_text: bool,
    in_comment: bool,
}

impl Builder {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                self.begin(BlockKind::Heading(level as usize))
            }
            Event::Start(Tag::CodeBlock(_)) => self.begin(BlockKind::Code),
            Event::Start(Tag::TableHead | Tag::TableRow) => self.begin(BlockKind::Row),
            Event::Start(Tag::List(first)) => {
                self.close();
                self.lists.push(first);
            }
            Event::End(TagEnd::List(_)) => drop(self.lists.pop()),
            Event::Start(Tag::Item) => {
                let number = self
                    .lists
                    .last_mut()
                    .and_then(|next| next.replace((*next)? + 1));
                self.begin(BlockKind::Item(number));
            }
            Event::End(TagEnd::TableCell) => {
                self.cells.extend(
                    self.open
                        .as_mut()
                        .map(|row| std::mem::take(&mut row.text).trim().to_owned()),
                );
            }
            Event::End(TagEnd::TableHead) => self.columns = std::mem::take(&mut self.cells),
            Event::End(TagEnd::TableRow) => {
                let named = self
                    .columns
                    .iter()
                    .zip(self.cells.drain(..))
                    .filter(|(_, cell)| is_filled(cell));
                let named = named.map(|(name, cell)| {
                    if name.is_empty() {
                        cell
                    } else {
                        format!("{name:.80}: {cell}")
                    }
                });
                let row = named.collect::<Vec<_>>().join("; ");
                self.push(&row);
                self.close();
            }
            Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::CodeBlock
                | TagEnd::Item
                | TagEnd::HtmlBlock,
            ) => {
                self.close();
            }
            Event::Start(Tag::Strong) => self.bold += 1,
            Event::End(TagEnd::Strong) => self.bold -= 1,
            // Struck-out words have been taken back.
            Event::Start(Tag::Strikethrough) => self.struck += 1,
            Event::End(TagEnd::Strikethrough) => self.struck -= 1,
            Event::Start(Tag::Link { dest_url, .. }) => self.links.push(format!("{dest_url:.500}")),
            Event::End(TagEnd::Link) => {
                let shown = |url: &String| {
                    self.open
                        .as_ref()
                        .is_some_and(|block| block.text.ends_with(url))
                };
                if let Some(url) = self
                    .links
                    .pop()
                    .filter(|url| !url.starts_with('#') && !shown(url))
                {
                    self.push(&format!(" ({url})"));
                }
            }
            Event::TaskListMarker(checked) => self
                .open
                .iter_mut()
                .for_each(|item| item.checked = Some(checked)),
            Event::Text(text) => self.push(&text),
            Event::Code(code) => self.push(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak => self.push("\n"),
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.push(" "),
            // In notes, `<name>` is more often a placeholder than a tag.
            Event::InlineHtml(tag) if !tag.starts_with("<!--") => self.push(&tag),
            Event::Html(line) => self.html(&line),
            _ => {}
        }
    }

    /// Keeps the words of an HTML block, without tags and comments.
    fn html(&mut self, mut line: &str) {
        while !line.is_empty() {
            if !self.in_comment {
                let (words, rest) = line.split_once('<').unwrap_or((line, ""));
                self.push(words);
                self.in_comment = rest.starts_with("!--");
                line = rest;
            }
            let Some((_, rest)) = line.split_once(if self.in_comment { "-->" } else { ">" }) else {
                break;
            };
            self.in_comment = false;
            line = rest;
        }
    }

    fn begin(&mut self, kind: BlockKind) {
        self.close();
        self.has_plain_text = false;
        self.open = Some(Block {
            kind,
            line: self.line,
            depth: self.lists.len(),
            text: String::new(),
            checked: None,
        });
    }

    fn push(&mut self, text: &str) {
        if self.open.is_none() {
            self.begin(BlockKind::Paragraph);
        }
        self.has_plain_text |= self.bold == 0 && is_filled(text);
        if let Some(block) = self.open.as_mut().filter(|_| self.struck == 0) {
            block.text.push_str(text);
        }
    }

    fn close(&mut self) {
        let Some(mut block) = self.open.take() else {
            return;
        };
        if block.kind == BlockKind::Paragraph && !self.has_plain_text {
            block.kind = BlockKind::Bold;
        }
        block.text = block.text.trim().to_owned();
        // An empty heading or item still ends the one before it.
        if is_filled(&block.text)
            || matches!(block.kind, BlockKind::Heading(_) | BlockKind::Item(_))
        {
            self.blocks.push(block);
        }
    }
}

pub fn is_filled(text: &str) -> bool {
    text.contains(char::is_alphanumeric) || text.contains(['✅', '❌', '✓', '✗'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_goes_and_words_stay() {
        let source = "---\ntitle: x\n---\n<!-- a\nb -->\n**Port** ~~80~~`443`, see [docs](https://a.example)\n\n---\nKept: yes\n\n---";
        let blocks: Vec<_> = parse(source)
            .into_iter()
            .map(|block| (block.line, block.text))
            .collect();
        assert_eq!(
            blocks,
            [
                (6, "Port `443`, see docs (https://a.example)".into()),
                (9, "Kept: yes".into())
            ]
        );
    }
}
