//! The tools' arguments. Their doc comments are what the agent reads.

use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
pub struct Remember {
    /// One statement that stands alone, in the person's own words where possible.
    pub text: String,
    /// True only if the person asked for this to be remembered. Otherwise it waits for their
    /// review.
    #[serde(default)]
    pub asked: bool,
    /// preference, fact, correction, decision, procedure, policy or reminder.
    pub kind: Option<String>,
    /// The repository's name, if this holds only there.
    pub project: Option<String>,
    /// Leave out, unless the person asked to share it: workspace or organization.
    pub scope: Option<String>,
    /// Its last day, such as 2027-03-20, if the text does not say.
    pub expires: Option<String>,
    pub title: Option<String>,
    pub tags: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Note {
    /// What happened, in one or two sentences.
    pub text: String,
    /// The repository's name, if it is about one.
    pub project: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Recall {
    /// A question or a few words.
    pub query: String,
    /// 10 unless given.
    pub limit: Option<usize>,
    /// Search what was said in past conversations instead of the memories.
    #[serde(default)]
    pub history: bool,
    /// Leave out what is about other repositories than this one.
    pub project: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Context {
    /// What the conversation is about, to add the memories that fit.
    pub query: Option<String>,
    /// The most tokens to return; 2000 unless given.
    pub budget: Option<usize>,
    /// The id under which this conversation was recorded, to add its summary.
    pub conversation: Option<String>,
    /// The repository at hand, if it is not the working directory's.
    pub project: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct List {
    /// note or long_term.
    pub layer: Option<String>,
    /// preference, fact, correction, decision, procedure, policy, reminder or event.
    pub kind: Option<String>,
    pub project: Option<String>,
    /// Only what was said within this span, such as 3d or 1w.
    pub since: Option<String>,
    /// 50 unless given.
    pub limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Update {
    pub id: String,
    /// The whole new text.
    pub text: Option<String>,
    /// Its new last day, or "never".
    pub expires: Option<String>,
    /// True only if the person asked for this change. Otherwise it waits for their review.
    #[serde(default)]
    pub asked: bool,
    /// The version that you read. The change is refused if someone has edited it since.
    pub version: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Forget {
    pub id: String,
    /// True only if the person asked to forget it. Otherwise it waits for their review.
    #[serde(default)]
    pub asked: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Record {
    /// An id that stays the same throughout this conversation.
    pub conversation: String,
    /// The turns that have not been recorded yet, in order.
    pub messages: Vec<Turn>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Turn {
    /// user or assistant.
    pub role: String,
    /// The exact words.
    #[serde(alias = "content")]
    pub text: String,
    /// Who spoke, if it was not the person whom you work for.
    pub speaker: Option<String>,
    /// The message's own id, if it has one.
    pub id: Option<String>,
    /// When it was said, in RFC 3339, if that was not just now.
    pub at: Option<String>,
}
