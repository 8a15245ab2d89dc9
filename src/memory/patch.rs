//! A memory that was added to an `IDENTITY.md`, as one marked line of it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ItemId;
use crate::text::display::one_line;

const MARK: &str = " <!-- patch ";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    pub number: usize,
    /// Whose identity it is in, if not the organisation's.
    pub agent: Option<String>,
    pub item: ItemId,
    pub text: String,
    pub added: Signature,
    pub reverted: Option<Signature>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub person: String,
    pub at: Timestamp,
    pub reason: String,
    pub operation: u64,
}

impl Patch {
    pub fn is_changed_by(&self, operation: u64) -> bool {
        [&self.added]
            .into_iter()
            .chain(&self.reverted)
            .any(|signature| signature.operation == operation)
    }

    fn mark(&self) -> String {
        format!("{MARK}{} -->", self.number)
    }

    /// The file without the patch's line, however that has been reworded by hand.
    pub fn taken_from(&self, file: &str) -> String {
        file.split_inclusive('\n')
            .filter(|line| !line.trim_end().ends_with(&self.mark()))
            .collect()
    }

    pub fn applied_to(&self, file: &str) -> String {
        let file = self.taken_from(file);
        let gap = if file.is_empty() || file.ends_with('\n') {
            ""
        } else {
            "\n"
        };
        format!(
            "{file}{gap}- {}{}\n",
            one_line(&self.text).replace('<', "\\<"),
            self.mark()
        )
    }

    /// A line as an agent should read it.
    pub fn unmarked(line: &str) -> &str {
        line.trim_end()
            .strip_suffix(" -->")
            .and_then(|line| line.rsplit_once(MARK))
            .map_or(line, |(text, _)| text)
    }
}
