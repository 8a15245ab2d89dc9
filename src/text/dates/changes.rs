//! Recognises a change that outlasts its date, by its verb or by the shape of the clause.

use super::cues::{BE, BEGINNING, CHANGING, DETERMINERS, ROUTINES};
use super::cursor::Cursor;
use super::grammar::{expression, is_clock};
use super::verbs::is_third_person;
use super::words::is_plural;

/// Verbs whose object is the same afterwards. Any other verb with an object may have changed it for
/// good.
const HANDLING: &str = "gets takes wants expects visits collects brings picks hosts presents attends covers does \
    hears meets reviews inspects checks signs sits runs delivers gives sends";
const PARTICLES: &str = "on in at by to for from of with and or until till through thru before after between up down \
    out off back over away around due live next this";

/// `is_event` says that the clause has other signs of one occasion, which outweigh the weaker
/// shapes.
pub fn is_change(here: Cursor, is_event: bool) -> bool {
    let is_date = |offset| {
        expression(&mut Cursor {
            at: here.at + offset,
            ..here
        })
        .is_some()
    };
    let destination = here.is(1, "to into")
        && !is_clock(Cursor {
            at: here.at + 2,
            ..here
        })
        && !here.is(2, "room");
    let stops = here.is(0, "stop stops stopping cease ceases quit quits") || here.is(0, BEGINNING);
    here.is(0, CHANGING) && !here.is(-1, DETERMINERS) && !here.is(1, "us me off") && (!here.is(1, "in") || is_date(2))
        || here.is(0, "move moves moving migrate migrates migrating change changes changing drops transfers converts")
            && destination
            && !is_date(2)
        || here.is(0, "take takes taking") && here.is(1, "over charge")
        || here.is(0, "go goes going")
            && here.is(1, "up")
            && !here.is(2, "the")
            && !(here.is(2, "to") && here.capital(3))
        || here.is(0, "be is") && here.is(1, "our my the") && here.is(2, "new")
        || here.is(0, "step steps stepping") && here.is(1, "down up")
        || here.is(0, "phase phases phasing phased") && here.is(1, "out in")
        || here.is(0, "promoted appointed retired abolished discontinued merged") && here.is(-1, BE)
        || stops && here.word(1).ends_with("ing")
        || is_new_value(here)
        || !is_event && is_new_state(here)
}

/// Whatever the verb, "to £45" and "by 5%" give a figure that holds from then on.
fn is_new_value(here: Cursor) -> bool {
    here.is(0, "to by be") && !here.is(-1, "up") && (here.is(1, "£ $ €") || here.is(2, "% percent"))
}

/// "the new rota applies", "Ana succeeds Bo as chair", "Bo hands the firm to Ana".
fn is_new_state(here: Cursor) -> bool {
    let verb = is_plural(here.word(0)) && !here.breaks(-1) && !here.is(-1, DETERMINERS);
    let follows = |list| {
        (1..5)
            .take_while(|&at| !here.breaks(at))
            .any(|at| here.is(at, list))
    };
    let new_subject = (-4..-1).any(|at| here.is(at, "new"));
    let dated = expression(&mut Cursor {
        at: here.at + 1,
        ..here
    })
    .is_some();
    let object =
        here.token(1).is_some_and(|next| next.is_word()) && !here.is(1, PARTICLES) && !dated;
    let transitive =
        is_third_person(here) && object && !here.is(0, HANDLING) && !here.is(1, ROUTINES);
    transitive
        || verb && (new_subject && !here.is(0, "comes goes") || follows("as") || here.is(1, "into"))
}
