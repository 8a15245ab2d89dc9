//! What the wording of one clause says about how long it holds, apart from its dates.

use super::changes::is_change;
use super::clauses::Clause;
use super::cues::*;
use super::cursor::Cursor;
use super::grammar::is_clock;
use super::tokens::Token;
use super::verbs::{is_errand, is_simple_present, is_under_way};
use super::words::{self, among, is_plural};

#[derive(Clone, Copy, Debug, Default)]
pub struct Signs {
    /// A preference, a standing rule or a birthday: it outlives any date near it.
    pub lasting: bool,
    /// "every Friday", "on Tuesdays".
    pub recurs: bool,
    /// "every year", which even "until" does not bound.
    pub yearly: bool,
    /// "usually", "never".
    pub usual: bool,
    /// "we meet", "invoices are due": a bare weekday or month here is a habit.
    pub routine: bool,
    /// "rent", "the weekly call": so it is here, whatever the verb.
    pub cyclical: bool,
    /// "choir", "pizza night": it has a slot in the week.
    pub fixture: bool,
    /// Any verb in the simple present, which English mostly keeps for habits.
    pub present: bool,
    /// "hearing", "arrives": it happens once.
    pub once: bool,
    /// "ring the vet", "I need to".
    pub errand: bool,
    /// "is coming", "will", "cancelled": said of one occasion, even of a habit.
    pub planned: bool,
    /// "we use", "she lives", "is our".
    pub fact: bool,
    /// "switching to", "takes effect".
    pub changes: bool,
    pub begins: bool,
    /// "away", "is working", "need to": one occasion, or a state that will pass.
    pub passing: bool,
    /// "cancelled", "instead": a break in a routine.
    pub exception: bool,
    pub timed: bool,
    pub copula: bool,
    /// "after", "per", "if": a length here is counted from some other event.
    pub conditional: bool,
}

impl Signs {
    pub fn of(tokens: &[Token], clause: &Clause) -> Self {
        let all = || clause.tokens.clone().map(|at| Cursor { tokens, at });
        let any = |test: fn(Cursor) -> bool| all().any(test);
        let has = |list: &str| all().any(|here| here.is(0, list));
        let anniversary = has(ANNIVERSARIES) && !has(CELEBRATING);
        let errand = any(is_errand);
        let copula = has("is are has have am 'm");
        let once = any(is_occasion)
            || has(HAPPENING)
            || any(|here| here.is(0, "run runs") && here.is(1, "out"));
        let planned = errand || any(is_under_way) || has(UPSETTING);
        Self {
            lasting: anniversary || any(is_lasting),
            recurs: any(recurs),
            yearly: anniversary || any(is_yearly),
            usual: has(USUALLY),
            routine: any(is_routine) && !once || any(is_generic),
            cyclical: (has(REPEATING) || has(CYCLICAL) || any(is_pay)) && !planned,
            fixture: any(is_fixture) && !planned,
            present: all().any(|here| is_simple_present(here, copula || planned)) && !once,
            once,
            errand,
            planned,
            fact: any(is_fact),
            changes: !errand && all().any(|here| is_change(here, once || copula || planned)),
            begins: has(BEGINNING),
            passing: has(PASSING) || has(AHEAD) || errand || any(is_under_way) || any(is_somewhere),
            exception: has("cancelled canceled skip skipping no instead only just off except")
                || has(MOVING),
            timed: any(|here| {
                is_clock(here) || here.is(0, "at @") && here.token(1).is_some_and(Token::is_figure)
            }),
            copula,
            conditional: has(
                "after before per if when once each every any of keep kept retain retained store stored",
            ),
        }
    }
}

fn is_lasting(here: Cursor) -> bool {
    let pair = |first, second| here.is(0, first) && here.is(1, second);
    here.is(0, LASTING) && !here.is(-1, "as")
        || pair("going moving", "forward") && !here.is(2, "to")
        || pair("now then here", "on") && here.is(-1, "from")
        || pair("in", "future")
        || pair("for", "good") && here.breaks(2)
        || pair("further", "notice")
        || pair("no", "longer")
        || pair("new", "rule policy")
        || pair(
            "i we he she they",
            "love loves hate hates like likes dislike dislikes enjoy enjoys",
        )
}

fn recurs(here: Cursor) -> bool {
    let is_time = |word: &str| {
        words::unit(word).is_some()
            || words::weekday(word).is_some()
            || words::month(word).is_some()
            || among(
                word,
                "morning afternoon evening weekday time spring summer autumn fall winter christmas term sprint",
            )
    };
    let word = here.word(0);
    let plural = word
        .strip_suffix('s')
        .is_some_and(|day| day.len() > 5 && words::weekday(day).is_some());
    plural
        || here.is(0, "afternoons nights") && words::weekday(here.word(-1)).is_some()
        || here.is(0, "weekdays weekends weeknights mornings evenings")
            && !here.is(-1, "two three few")
        || here.is(0, "every each alternate") && (1..=3).any(|offset| is_time(here.word(offset)))
        || here.is(0, "once twice times") && here.is(1, "a per") && is_time(here.word(2))
        || here.is(0, "daily weekly monthly quarterly yearly")
            && (here.breaks(1) || here.is(1, "on at by from in"))
}

fn is_yearly(here: Cursor) -> bool {
    let season =
        here.is(1, "year spring summer autumn fall winter") || words::month(here.word(1)).is_some();
    here.is(0, "annually yearly")
        || here.is(0, "taxes returns dues")
            && here.is(1, "are")
            && !here.is(-1, DETERMINERS)
            && !here.is(-2, DETERMINERS)
        || here.is(0, "day eve")
            && here.capital(0)
            && (here.capital(-1) || here.is(-1, "'s"))
            && here.is(1, "is falls")
        || here.is(0, REPEATING) && is_plural(here.word(1)) && here.is(2, "are fall")
        || here.is(0, "every each") && season
        || here.is(0, "end") && here.is(-1, "year") && here.is(1, "is falls")
        || here.is(0, "fiscal financial tax academic school leave holiday")
            && here.is(1, "year")
            && here.is(2, "ends starts runs begins is end")
}

fn is_routine(here: Cursor) -> bool {
    let word = here.word(0);
    let subject = here.is(-1, "i we they you")
        || word.ends_with('s') && !here.is(-1, DETERMINERS) && !here.breaks(-1);

    among(word, ROUTINES) && subject && !(word == "goes" && here.is(1, "to") && here.is(-2, "the"))
        || word == "can" && (here.is(1, ROUTINES) || here.is(1, "only hold"))
        || here.is(0, "days") && (here.is(-1, DETERMINERS) || here.is(-2, "my our his her their"))
        || here.is(0, "day night") && here.is(1, "is") && !here.is(-1, "last first moving")
        || here.is(0, "hours season")
            && !here.token(-1).is_some_and(Token::is_figure)
            && here.is(1, "are is runs :")
        || here.is(0, "day")
            && (here.is(1, "off")
                || here.is(-1, "the") && here.is(-2, "is") && here.is(1, "to for"))
        || here.is(0, "happen")
        || here.is(0, "good valid")
            && here.is(1, "for")
            && (here.is(-1, "are") || here.is(-2, "are"))
        || here.is(0, "except") && here.is(1, "on")
}

/// A plural subject without an article speaks of all such things: "invoices are due". So does "it
/// doesn't sail".
fn is_generic(here: Cursor) -> bool {
    let verb =
        here.is(1, "are must should expire last come get need can have") || here.is(1, ROUTINES);
    let specific = here.is(-1, DETERMINERS)
        || here.is(-1, "'s")
        || here.token(-1).is_some_and(Token::is_figure);
    let progressive = here.is(1, "are") && here.word(2).ends_with("ing");
    let particular =
        here.is(0, "results parents kids guests tickets builders") || here.is(0, OCCASIONS);
    is_plural(here.word(0)) && verb && !(specific || progressive || particular)
        || here.is(0, "doesn't don't")
            && !here.breaks(-1)
            && !here.is(-1, "so and but please pls")
            && !here.is(1, "start open arrive need")
}

/// "the surgery", but neither "she does surgery" nor "surgery day".
fn is_occasion(here: Cursor) -> bool {
    here.is(0, OCCASIONS)
        && !here.is(-1, ROUTINES)
        && !here.is(-1, PRONOUNS)
        && !here.is(1, "day night hours")
}

fn is_somewhere(here: Cursor) -> bool {
    here.is(0, "is") && here.is(1, "in at") && words::month(here.word(2)).is_none()
}

fn is_pay(here: Cursor) -> bool {
    here.is(0, "paid") && here.is(-1, "get gets is are 'm 're")
}

fn is_fact(here: Cursor) -> bool {
    let stative = here.is(0, STATIVE)
        && (here.is(-1, "i we they now") || here.word(0).ends_with('s') && !here.breaks(-1));
    stative && !here.is(0, "runs works")
        || here.is(0, "works work") && here.is(1, "at for as") && !here.is(-1, "to the")
        || here.is(0, "is") && (here.is(1, "our my") || here.is(-1, "name address number email"))
        || here.is(0, "decided chose adopted learned learnt realised realized")
            && !here.is(-1, "be")
}

/// "choir", "team meeting", "pizza night", "my wfh day".
fn is_fixture(here: Cursor) -> bool {
    let named = !here.breaks(-1)
        && !here.is(
            -1,
            "a the that all one last first next moving opening open same per",
        )
        && !here.token(-1).is_some_and(Token::is_figure)
        && words::weekday(here.word(-1)).is_none();
    here.is(0, FIXTURES) && !here.is(1, OCCASIONS)
        || here.is(0, "meeting") && here.is(-1, "team staff lab department")
        || here.is(0, "day night hour") && named && !here.is(1, "of")
        || here.is(0, "day")
            && (here.is(-1, "my our 's") || here.is(-1, "the") && here.is(-2, "is"))
        || here.is(0, "1:1")
}
