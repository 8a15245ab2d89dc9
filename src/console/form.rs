//! The form that adds or edits an item.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use jiff::tz::TimeZone;
use ratatui::style::Style;
use ratatui_textarea::{CursorMove, TextArea, WrapMode};

use super::app::{App, Mode};
use super::backend::Lane;
use crate::client::Client;
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{Edit, Layer};
use crate::plan::Verdict;
use crate::service::{Amend, Decide, ItemView, Remember, Show, Which};
use crate::text::display::{harmless, one_line};

/// Each field's name, and what it shows while empty.
pub const FIELDS: [(&str, &str); 7] = [
    ("text", ""),
    ("title", "from the text"),
    ("tags", "separated by commas"),
    ("kind", "fact, preference, decision, policy, …"),
    ("importance", "1 to 10"),
    ("last day", "2027-03-20, March 20, 2w or never"),
    ("project", "everywhere, or a repository's name or folder"),
];
const PROJECT: usize = 6;

#[derive(Clone)]
pub enum Purpose {
    Add(Layer),
    Edit(ItemView),
    EditAndAccept(ItemView),
}

pub enum Outcome {
    Stay,
    Save,
    Cancel,
}

pub struct Form {
    pub purpose: Purpose,
    pub fields: [TextArea<'static>; FIELDS.len()],
    first_values: [String; FIELDS.len()],
    pub focus: usize,
    pub problem: Option<String>,
    /// What someone else saved while this was open.
    pub theirs: Option<ItemView>,
    pub wants_editor: bool,
    is_saving: bool,
    may_discard: bool,
}

pub fn field(text: &str) -> TextArea<'static> {
    let mut area = TextArea::from(harmless(text).split('\n'));
    area.set_cursor_line_style(Style::new());
    area.move_cursor(CursorMove::Bottom);
    area.move_cursor(CursorMove::End);
    area
}

/// Returns whether the text changed.
pub fn type_into(area: &mut TextArea, key: KeyEvent, is_multiline: bool) -> bool {
    let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
    match key.code {
        KeyCode::Char('u') if has_control => area.delete_line_by_head(),
        KeyCode::Char('j' | 'm') if has_control => is_multiline && area.insert_str("\n"),
        _ => area.input(key),
    }
}

fn values(item: &ItemView, zone: &TimeZone) -> [String; FIELDS.len()] {
    let last_day = ItemView {
        pinned: false,
        ..item.clone()
    }
    .last_day(zone)
    .map(|day| day.to_string());
    let title = item.own_title().unwrap_or_default().into();
    [
        item.text.clone(),
        title,
        item.tags.join(", "),
        item.kind.to_string(),
        item.importance.to_string(),
        last_day.unwrap_or_default(),
        item.project.clone().unwrap_or_default(),
    ]
}

impl Form {
    pub fn new(purpose: Purpose, zone: &TimeZone) -> Box<Self> {
        let values = match &purpose {
            Purpose::Add(_) => Default::default(),
            Purpose::Edit(item) | Purpose::EditAndAccept(item) => values(item, zone),
        };
        let mut fields = values.each_ref().map(|value| field(value));
        fields
            .iter_mut()
            .zip(FIELDS)
            .for_each(|(field, (_, placeholder))| field.set_placeholder_text(placeholder));
        fields[0].set_wrap_mode(WrapMode::WordOrGlyph);
        let first_values = fields.each_ref().map(|field| field.lines().join("\n"));
        Box::new(Self {
            purpose,
            fields,
            first_values,
            focus: 0,
            problem: None,
            theirs: None,
            wants_editor: false,
            is_saving: false,
            may_discard: false,
        })
    }

    pub fn text(&self) -> String {
        self.fields[0].lines().join("\n")
    }

    pub fn set_text(&mut self, text: &str) {
        self.fields[0].select_all();
        self.fields[0].insert_str(harmless(text));
    }

    pub fn paste(&mut self, text: &str) {
        self.fields[self.focus].insert_str(if self.focus == 0 {
            harmless(text)
        } else {
            one_line(text)
        });
    }

    pub fn key(&mut self, key: KeyEvent) -> Outcome {
        if self.is_saving {
            return Outcome::Stay;
        }
        let may_discard = std::mem::take(&mut self.may_discard);
        self.problem = None;
        match key.code {
            KeyCode::Esc
                if may_discard || (0..FIELDS.len()).all(|place| self.changed(place).is_none()) =>
            {
                return Outcome::Cancel;
            }
            KeyCode::Esc => {
                (self.may_discard, self.problem) = (
                    true,
                    Some("Press esc again to discard your changes.".into()),
                )
            }
            KeyCode::Enter if key.modifiers.contains(KeyModifiers::ALT) && self.focus == 0 => {
                self.fields[0].insert_newline()
            }
            KeyCode::Enter => return Outcome::Save,
            KeyCode::Char('o') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                self.wants_editor = true
            }
            KeyCode::Tab => self.focus = (self.focus + 1) % FIELDS.len(),
            KeyCode::BackTab => self.focus = (self.focus + FIELDS.len() - 1) % FIELDS.len(),
            KeyCode::Down if self.focus > 0 => self.focus = (self.focus + 1).min(FIELDS.len() - 1),
            KeyCode::Up if self.focus > 0 => self.focus -= 1,
            KeyCode::Down => {
                let before = self.fields[0].cursor();
                self.fields[0].move_cursor(CursorMove::Down);
                self.focus = usize::from(self.fields[0].cursor() == before);
            }
            _ => drop(type_into(
                &mut self.fields[self.focus],
                key,
                self.focus == 0,
            )),
        }
        Outcome::Stay
    }

    fn changed(&self, place: usize) -> Option<String> {
        Some(self.fields[place].lines().join("\n"))
            .filter(|value| *value != self.first_values[place])
    }

    /// Only the fields that were changed, so that someone else's change to another one stands.
    fn edit(&self) -> Result<Edit> {
        let changed = |place| self.changed(place);
        let filled = |place| {
            changed(place)
                .map(|value| value.trim().to_owned())
                .filter(|value| !value.is_empty())
        };
        Ok(Edit {
            text: changed(0),
            title: changed(1),
            tags: changed(2).map(|tags| tags.split(',').map(String::from).collect()),
            kind: filled(3)
                .map(|kind| {
                    kind.parse()
                        .map_err(|hint| Error::usage("that is not a kind").hint(hint))
                })
                .transpose()?,
            importance: filled(4).map(|number| number.parse().unwrap_or(0)),
            expires: changed(5).map(|_| filled(5).unwrap_or_else(|| "never".into())),
        })
    }
}

enum Saved {
    Done(ItemView),
    Conflict(ItemView),
}

fn save(
    client: &Client,
    purpose: Purpose,
    edit: Edit,
    project: Option<String>,
    zone: &TimeZone,
) -> Result<Saved> {
    let project = project.map(crate::files::repository::typed);
    let (mut base, accepts) = match purpose {
        Purpose::Add(layer) => {
            let details = Edit { text: None, ..edit };
            let text = edit.text.clone().unwrap_or_default();
            return client
                .call(Remember {
                    text,
                    layer,
                    details,
                    scope: None,
                    agent: None,
                    project,
                    pin: false,
                    asked: true,
                })
                .map(Saved::Done);
        }
        Purpose::Edit(item) => (item, false),
        Purpose::EditAndAccept(item) => (item, true),
    };
    loop {
        let id = base.id;
        let edit = edit.clone();
        let if_version = Some(base.version);
        let project = project.clone();
        let saved = if accepts {
            let decision = Decide {
                which: Which::These(vec![id]),
                verdict: Verdict::Accept,
                edit: Some(edit),
                project,
                if_version,
            };
            client
                .call(decision)
                .and_then(|mut items| items.pop().ok_or_else(|| Error::no_item(id)))
        } else {
            client.call(Amend {
                id,
                edit,
                project,
                if_version,
                asked: true,
            })
        };
        match saved {
            Err(error) if error.kind == ErrorKind::Conflict => {
                // A night that added a source is no conflict for the person.
                let theirs = client.call(Show { id })?.item;
                if values(&theirs, zone) != values(&base, zone) || theirs.version == base.version {
                    return Ok(Saved::Conflict(theirs));
                }
                base = theirs;
            }
            other => return other.map(Saved::Done),
        }
    }
}

impl App {
    /// The form stays open until the service has said yes, so that nothing typed is lost.
    pub fn save_form(&mut self) {
        let Mode::Form(form) = &mut self.mode else {
            return;
        };
        let edit = match form.edit() {
            Ok(edit) => edit,
            Err(error) => return form.problem = Some(error.to_string()),
        };
        let purpose = form.purpose.clone();
        let zone = self.zone.clone();
        let project = form.changed(PROJECT);
        form.is_saving = true;
        self.backend.ask(
            Lane::Writes,
            move |client| save(client, purpose, edit, project, &zone),
            |app, saved| {
                let Mode::Form(form) = &mut app.mode else {
                    return;
                };
                form.is_saving = false;
                match saved {
                    Ok(Saved::Done(item)) => {
                        app.wanted = matches!(form.purpose, Purpose::Add(_)).then_some(item.id);
                        app.open(Mode::Browse);
                        app.say(format!("Saved {}. u undoes it.", item.id));
                        app.reload();
                    }
                    Ok(Saved::Conflict(theirs)) => {
                        if let Purpose::Edit(base) | Purpose::EditAndAccept(base) =
                            &mut form.purpose
                        {
                            *base = theirs.clone();
                        }
                        form.theirs = Some(theirs);
                    }
                    Err(error) => form.problem = Some(error.to_string()),
                }
            },
        );
    }
}
