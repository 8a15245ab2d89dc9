//! Replies as text for people.

mod conversations;
mod items;
mod jobs;
mod team;

use unicode_width::UnicodeWidthStr;

pub use self::conversations::*;
pub use self::items::*;
pub use self::jobs::*;
pub use self::team::*;

pub fn or_else(text: String, nothing: &str) -> String {
    if text.is_empty() {
        format!("{nothing}\n")
    } else {
        text
    }
}

/// Rows with their columns lined up. The last column is left ragged.
fn table<const COLUMNS: usize>(rows: impl IntoIterator<Item = [String; COLUMNS]>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
        rows.iter()
            .map(|row| row[column].width())
            .max()
            .unwrap_or(0)
    });
    let mut text = String::new();
    for row in &rows {
        for (cell, width) in row.iter().zip(widths).take(COLUMNS - 1) {
            text += cell;
            text.extend(std::iter::repeat_n(' ', width - cell.width() + 2));
        }
        text += &row[COLUMNS - 1];
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    text
}
