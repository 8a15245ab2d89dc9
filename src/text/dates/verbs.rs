//! Tells the form of a verb from the words beside it, so that verbs in no list are still
//! understood.

use super::cues::*;
use super::cursor::Cursor;
use super::words::{self, is_plural};

const AUXILIARIES: &str = "am is are owe gotta have has 've can can't cannot could may might and to on in at off out away back";

/// "ring the vet", "I have to", "remind me".
pub fn is_errand(here: Cursor) -> bool {
    let opens = here.breaks(-1) && !here.is(-1, "-") || here.is(-1, "to");
    here.is(0, TASKS)
        && opens
        && !here.is(1, "is are gets has")
        && !(here.is(1, "-") && here.glued(1))
        || here.is(0, "please pls plz remind reminder ping forget")
        || here.is(0, "need must should have 've got")
            && here.is(-1, "i")
            && (here.is(1, "to got") || here.is(0, "must"))
        || here.is(0, "need") && here.breaks(-1)
        || here.is(0, "gotta")
}

/// "is coming", "will", "no swimming".
pub fn is_under_way(here: Cursor) -> bool {
    let opens =
        here.breaks(-1) && !here.is(1, "day night") && !(1..4).any(|at| here.is(at, "is has"));
    here.word(0).len() > 4
        && here.word(0).ends_with("ing")
        && (opens || here.is(-1, BE) || here.is(-1, "'s not"))
        || here.is(0, "will 'll won't shall gonna needs")
        || here.is(0, "no don't dont") && here.breaks(-1)
        || here.is(0, "have has got") && here.is(1, "to")
        || here.is(0, "'m am 're") && here.is(1, "in at on")
}

/// "we lamb", "the choir rehearses", "the lift is serviced". If the clause `has_verb`, an -s word
/// is a plural.
pub fn is_simple_present(here: Cursor, has_verb: bool) -> bool {
    let word = here.word(0);
    if here.breaks(0)
        || [AUXILIARIES, AHEAD, PAST, STATES, MOVING, ARRANGING]
            .iter()
            .any(|list| here.is(0, list))
    {
        return false;
    }
    let subject = if here.is(-1, "only also all now") {
        -2
    } else {
        -1
    };
    if word.ends_with("ed") || here.is(0, "done held taught") {
        return here.is(subject, "is are get gets");
    }
    here.is(subject, "i we they") && !here.is(0, "just only also all now still")
        || !has_verb && is_third_person(here) && !here.is(0, "comes leaves goes")
}

/// A word in -s is taken for a verb if an object follows it, or a subject such as "the choir"
/// stands before it.
pub fn is_third_person(here: Cursor) -> bool {
    let after_noun = !here.breaks(-1)
        && !here.is(-1, DETERMINERS)
        && !here.is(-1, "'s for of with and to on in at");
    let subject = (-4..-1).any(|at| here.is(at, DETERMINERS) && here.breaks(at - 1));
    is_plural(here.word(0))
        && !here.capital(0)
        && !here.is(0, DETERMINERS)
        && words::weekday(here.word(0)).is_none()
        && words::unit(here.word(0)).is_none()
        && after_noun
        && (subject || here.is(1, "the a an our my its his her their"))
}
