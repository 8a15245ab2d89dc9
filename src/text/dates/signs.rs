//! What the wording of one clause says about how long it holds, apart from its dates.

use super::{
    clauses::Clause,
    cues::*,
    cursor::Cursor,
    grammar::is_clock,
    tokens::Token,
    words::{self, among, is_plural},
};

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
    /// "we meet", "invoices are due", "the weekly call": a bare weekday or month here is a habit.
    pub routine: bool,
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
        Self {
            lasting: anniversary || any(is_lasting),
            recurs: any(recurs),
            yearly: anniversary || any(is_yearly),
            usual: has(USUALLY),
            routine: has(REPEATING) || has(CYCLICAL) && !has(TASKS) || any(is_routine),
            fact: any(is_fact),
            changes: any(changes),
            begins: has(BEGINNING),
            passing: has(PASSING) || any(is_under_way),
            exception: has("cancelled canceled skip skipping no instead only just off except") || has(MOVING),
            timed: any(|here| is_clock(here) || here.is(0, "at @") && here.token(1).is_some_and(Token::is_figure)),
            copula: has("is are has have am 'm"),
            conditional: has("after before per if when once each every any of keep kept retain retained store stored"),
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
        || pair("i we he she they", "love loves hate hates like likes dislike dislikes enjoy enjoys")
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
    let plural = word.strip_suffix('s').is_some_and(|day| day.len() > 5 && words::weekday(day).is_some());
    plural
        || here.is(0, "afternoons nights") && words::weekday(here.word(-1)).is_some()
        || here.is(0, "weekdays weekends weeknights mornings evenings") && !here.is(-1, "two three few")
        || here.is(0, "every each alternate") && (1..=3).any(|offset| is_time(here.word(offset)))
        || here.is(0, "once twice times") && here.is(1, "a per") && is_time(here.word(2))
        || here.is(0, "daily weekly monthly quarterly yearly") && (here.breaks(1) || here.is(1, "on at by from in"))
}

fn is_yearly(here: Cursor) -> bool {
    let season = here.is(1, "year spring summer autumn fall winter") || words::month(here.word(1)).is_some();
    here.is(0, "annually yearly")
        || here.is(0, "taxes returns dues")
            && here.is(1, "are")
            && !here.is(-1, DETERMINERS)
            && !here.is(-2, DETERMINERS)
        || here.is(0, "day eve") && here.capital(0) && here.capital(-1) && here.is(1, "is falls")
        || here.is(0, REPEATING) && is_plural(here.word(1)) && here.is(2, "are fall")
        || here.is(0, "every each") && season
        || here.is(0, "fiscal financial tax academic school leave holiday")
            && here.is(1, "year")
            && here.is(2, "ends starts runs begins is end")
}

fn is_routine(here: Cursor) -> bool {
    let word = here.word(0);
    let subject = here.is(-1, "i we they you") || word.ends_with('s') && !here.is(-1, DETERMINERS) && !here.breaks(-1);
    let specific = here.is(-1, DETERMINERS) || here.is(-1, "'s") || here.token(-1).is_some_and(Token::is_figure);
    let verb = here.is(1, "are must should expire last arrive come get need can have") || here.is(1, ROUTINES);
    among(word, ROUTINES) && subject && !(word == "goes" && here.is(1, "to") && here.is(-2, "the"))
        || word == "can" && here.is(1, ROUTINES)
        || is_plural(word) && verb && !specific && !here.is(0, "results parents kids guests tickets builders")
        || here.is(0, "days") && (here.is(-1, DETERMINERS) || here.is(-2, "my our his her their"))
        || here.is(0, "day night") && here.is(1, "is") && !here.is(-1, "last first moving")
        || here.is(0, "hours season") && !here.token(-1).is_some_and(Token::is_figure) && here.is(1, "are is runs :")
        || here.is(0, "day") && here.is(1, "off") && here.is(2, "is")
}

fn is_fact(here: Cursor) -> bool {
    let stative =
        here.is(0, STATIVE) && (here.is(-1, "i we they now") || here.word(0).ends_with('s') && !here.breaks(-1));
    stative && !here.is(0, "runs works")
        || here.is(0, "works work") && here.is(1, "at for as") && !here.is(-1, "to the")
        || here.is(0, "is") && (here.is(1, "our my") || here.is(-1, "name address number email"))
        || here.is(0, "decided chose adopted learned learnt realised realized") && !here.is(-1, "be")
}

fn changes(here: Cursor) -> bool {
    let destination = here.is(1, "to") && {
        let mut after = Cursor { at: here.at + 2, ..here };
        !is_clock(after) && !after.is(0, "room") && super::grammar::expression(&mut after).is_none()
    };
    here.is(0, CHANGING) && !here.is(-1, DETERMINERS) && !here.is(1, "us me the a off by in")
        || here.is(0, "move moves moving migrate migrating relocating change changes changing drops") && destination
        || here.is(0, "take takes taking") && here.is(1, "over")
        || here.is(0, "go goes going") && here.is(1, "up")
        || here.is(0, "be is") && here.is(1, "our my the") && here.is(2, "new")
}

fn is_under_way(here: Cursor) -> bool {
    let opens = here.breaks(-1) || here.is(-1, "to");
    here.word(0).len() > 4
        && here.word(0).ends_with("ing")
        && (here.breaks(-1) || here.is(-1, BE) || here.is(-1, "'s not"))
        || here.is(0, AHEAD)
        || here.is(0, TASKS) && opens
        || here.is(0, "no don't dont") && here.breaks(-1)
        || here.is(0, "have has got") && here.is(1, "to")
        || here.is(0, "'m am 're is") && here.is(1, "in at on")
}
