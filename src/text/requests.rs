//! Recognises what a person asks of memory in so many words. English only.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::clauses::{clauses, sentences};
use super::phrasing::{pattern, trimmed};
use super::words::{terms, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SharedWith {
    Department,
    Workspace,
    Organization,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    Remember(Option<SharedWith>),
    Forget,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub wish: Wish,
    /// The words of the request and of what it is about.
    pub bytes: Range<usize>,
    /// What it is about. `None` points back, as in "save that".
    pub subject: Option<Range<usize>>,
}

const POLITE: &str = r"^(?:(?:and|also|oh|ok|okay|so|but|btw|just|now|please|pls|plz|do|always|kindly|hey|(?:can|could|would|will) (?:you|u)|i (?:want|need|would like|'d like) you to|you (?:should|must|can)) +)*";
const AUDIENCE: &str = r"(?:for|with|to|in|as) (?:the |our |my |an? )?(?:whole |entire )?(?:(?P<workspace>workspace|team)|(?P<department>department)|(?P<organization>org|organi[sz]ation|company|everyone))\b(?:[- ]wide)?(?: (?:policy|rule|memory|fact|standard))?";

static REMEMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        concat!(
            r"{POLITE}(?:(?P<recall>remember|memori[sz]e|(?:don['’]?t|do not|never) forget|(?:keep|bear) in mind|",
            r"(?:make|take) a note(?: of)?|note to self)|(?P<save>save|store|record|note|add|share|put|make|keep))\b",
            r"(?P<pointer> (?:this|that|it)\b(?: one| down)?)?",
            r"(?P<memory> (?:to|in|into|as) (?:your |my |a )?(?:long[- ]term )?memory\b)?",
            r"(?P<audience> {AUDIENCE})?(?: for (?:next time|later|(?:the )?future(?: reference)?))?(?: please| pls)?",
            r"(?P<stop> *[:,.!–—]+| +-+ | *$)?\s*(?:that +)?"
        ),
        POLITE = POLITE,
        AUDIENCE = AUDIENCE
    ))
});
static SHARED_AFTERWARDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"[,.;]? *(?:and )?(?:please )?(?:save|store|remember|share) (?:this|that|it) {AUDIENCE}[.!]?$"
    ))
});
static FORGET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"{POLITE}(?:forget|stop remembering)\b(?: (?:what|everything) i (?:just )?(?:said|told you))?(?: (?:that|about|it)\b)*[:,]? *"
    ))
});
static ROLE_PLAY_OPENS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:let['’]?s|lets|can we|could we|want to|wanna|time to|we['’]ll) (?:do (?:a|an|some) (?:quick |little )?)?",
        r"(?:role-? ?play|pretend|play pretend|mock (?:call|interview|negotiation|session|trial|meeting|exam))|",
        r"\brole-? ?play (?:with me|as|a|an|time)\b|^role-? ?play\b|\bpretend (?:that )?(?:i['’]?m|i am|we['’]?re|we are)\b|",
        r"\b(?:i['’]ll|i will|we['’]ll|i['’]m going to|let me) (?:play|act as|pretend to be) (?:the|a|an|your|my)\b|",
        r"\byou (?:be|play) (?:the|a|an|my)\b.{1,80}\b(?:i|we)['’]ll\b"
    ))
});
static ROLE_PLAY_CLOSES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:end (?:of )?(?:the )?(?:scene|game|role-? ?play|exercise|practice)|(?:game|scene|role-? ?play)(?:['’]s| is)? over|",
        r"out of character|ooc|break(?:ing)? character|stop (?:the )?(?:game|role-? ?play(?:ing)?|pretending|there|here)|",
        r"back to (?:reality|real life|work|being me|normal)|in real life|for real|real talk|seriously though|as myself|",
        r"me again|that['’]s enough|enough (?:of that|practi[cs]\w*)|and scene|how(?:['’]d| did) i do|drop the act)\b"
    ))
});

fn audience(found: &regex::Captures) -> Option<SharedWith> {
    [
        ("department", SharedWith::Department),
        ("workspace", SharedWith::Workspace),
        ("organization", SharedWith::Organization),
    ]
    .into_iter()
    .find_map(|(group, audience)| found.name(group).map(|_| audience))
}

/// The requests to remember or forget in a message, at most one a sentence.
pub fn requests(text: &str) -> Vec<Request> {
    let sentences = sentences(text);
    let mut found = Vec::<Request>::new();
    for clause in clauses(text) {
        let start = clause.bytes.start;
        let sentence = &sentences[clause.sentence];
        let quoted = text[sentence.start..start].matches(['"', '“', '”']).count() % 2 == 1;
        if quoted || found.last().is_some_and(|last| start < last.bytes.end) {
            continue;
        }
        found.extend(
            remember(text, start..sentence.end).or_else(|| forget(text, start..sentence.end)),
        );
    }
    found
}

fn subject(text: &str, bytes: Range<usize>) -> Option<Range<usize>> {
    // One word is a way of addressing someone, or a courtesy.
    (words(trimmed(&text[bytes.clone()])).count() > 1).then_some(bytes)
}

fn remember(text: &str, rest: Range<usize>) -> Option<Request> {
    let sentence = &text[rest.clone()];
    let found = REMEMBER.captures(sentence)?;
    let (request, after) = sentence.split_at(found[0].len());
    let shared = audience(&found);
    let stop = found.name("stop").map(|stop| stop.as_str());
    // "Remember that in the team meeting…" names no audience.
    // Nor does "remember that in my team, …".
    let sets_scene = |audience: &str| {
        found.name("recall").is_some()
            && stop.is_some_and(|stop| stop.contains(','))
            && words(audience).next().is_some_and(|word| word != "for")
    };
    let runs_on = found.name("audience").filter(|audience| {
        (stop.is_none() && !request[audience.end()..].contains("that"))
            || sets_scene(audience.as_str())
    });
    let shared = shared.filter(|_| runs_on.is_none());
    let (request, after) = runs_on.map_or((request, after), |audience| {
        sentence.split_at(audience.start())
    });
    let names_memory = found.name("memory").is_some()
        || (shared.is_some()
            && stop.is_some()
            && !words(request).any(|word| matches!(&*word, "put" | "keep" | "share")));
    let is_polite_question =
        words(request).any(|word| matches!(&*word, "you" | "u")) && request.contains("that");
    let reminisces = words(after)
        .next()
        .is_some_and(|word| matches!(&*word, "when" | "how" | "what" | "where" | "who"))
        && !request.contains("that")
        && stop.is_none();
    // "Remember to rerun it" is an order as often as a reminder, so the model judges it.
    let is_errand = after.starts_with("to ");
    let is_question = sentence.trim_end().ends_with('?') && !is_polite_question;
    if (found.name("recall").is_none() && !names_memory) || reminisces || is_errand || is_question {
        return None;
    }
    let mut start = rest.start + request.len();
    let mut end = rest.end;
    // In "remember this repo uses tabs", the pointer is part of what is to be remembered.
    if let Some(pointer) = found
        .name("pointer")
        .filter(|pointer| pointer.end() == request.trim_end().len())
        && stop.is_none()
        && (after.starts_with(['\'', '’']) || !pointer.as_str().to_lowercase().ends_with("that"))
    {
        start = rest.start + pointer.start();
    }
    let introduces_list = text[..end].ends_with(':') || text[start..end].contains(": 1");
    if introduces_list {
        let below = text[end..].trim_start();
        end = text.len() - below.len() + below.find("\n\n").unwrap_or(below.len());
    }
    let trailing = SHARED_AFTERWARDS.captures(&text[start..end]);
    let subject_end = end - trailing.as_ref().map_or(0, |trailing| trailing[0].len());
    let wish = Wish::Remember(shared.or(trailing.as_ref().and_then(audience)));
    let points_back = found.name("pointer").is_some()
        && stop.is_some_and(|stop| stop.contains(','))
        && after.len() < 16;
    let subject = subject(text, start..subject_end).filter(|_| !points_back);
    Some(Request {
        wish,
        bytes: rest.start..end,
        subject,
    })
}

fn forget(text: &str, rest: Range<usize>) -> Option<Request> {
    let request = FORGET.find(&text[rest.clone()])?;
    // What follows a comma is the next order or statement.
    let after = rest.start + request.end();
    let rest = rest.start
        ..text[after..rest.end]
            .find([',', ';'])
            .map_or(rest.end, |length| after + length);
    let about = after..rest.end;
    // "Forget it" and "forget that, try again" mean "never mind".
    if request.as_str().trim_end().ends_with(',') {
        return None;
    }
    let subject = Some(about).filter(|about| !terms(&text[about.clone()]).is_empty());
    let points_back = words(request.as_str()).any(|word| matches!(&*word, "said" | "told"));
    (subject.is_some() || points_back).then_some(Request {
        wish: Wish::Forget,
        bytes: rest,
        subject,
    })
}

pub fn opens_role_play(text: &str) -> bool {
    ROLE_PLAY_OPENS.is_match(text)
}

pub fn closes_role_play(text: &str) -> bool {
    ROLE_PLAY_CLOSES.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::SharedWith::*;
    use super::Wish::*;
    use super::*;

    fn read(text: &str) -> Vec<(Wish, Option<&str>)> {
        requests(text)
            .into_iter()
            .map(|found| (found.wish, found.subject.map(|bytes| trimmed(&text[bytes]))))
            .collect()
    }

    #[test]
    fn requests_are_found_with_their_subject() {
        for (text, wish, subject) in [
            (
                "Remember that we ship on Tuesdays.",
                Remember(None),
                Some("we ship on Tuesdays"),
            ),
            (
                "fix it. oh and pls remember, Ines does payroll",
                Remember(None),
                Some("Ines does payroll"),
            ),
            (
                "Can you remember that I hate cilantro?",
                Remember(None),
                Some("I hate cilantro?"),
            ),
            (
                "remember it's Ines who signs",
                Remember(None),
                Some("it's Ines who signs"),
            ),
            (
                "Remember this repo uses tabs",
                Remember(None),
                Some("this repo uses tabs"),
            ),
            (
                "Save this for the workspace: we use Go",
                Remember(Some(Workspace)),
                Some("we use Go"),
            ),
            (
                "remember as an org-wide policy: no Friday deploys",
                Remember(Some(Organization)),
                Some("no Friday deploys"),
            ),
            (
                "save that for the workspace",
                Remember(Some(Workspace)),
                None,
            ),
            (
                "Remember that in the team meeting Bo speaks last",
                Remember(None),
                Some("in the team meeting Bo speaks last"),
            ),
            (
                "Remember that in my team, Bo is slow",
                Remember(None),
                Some("in my team, Bo is slow"),
            ),
            (
                "remember for the team that we use Go",
                Remember(Some(Workspace)),
                Some("we use Go"),
            ),
            ("We use Go, remember that", Remember(None), None),
            (
                "Remember this:\n1. tag\n2. push\n\nnow go",
                Remember(None),
                Some("1. tag\n2. push"),
            ),
            (
                "forget that I live in Leeds",
                Forget,
                Some("I live in Leeds"),
            ),
            (
                "forget the old plan, we use Go from now on",
                Forget,
                Some("the old plan"),
            ),
            ("please forget what I just said", Forget, None),
        ] {
            assert_eq!(read(text), [(wish, subject)], "{text}");
        }
    }

    #[test]
    fn look_alikes_are_no_requests() {
        for text in [
            "remember when we tried that",
            "do you remember that bug?",
            "I can't remember that name",
            "save this file",
            "share this with the team",
            "save that for the team meeting on Monday",
            "it says \"stay safe, remember that bears bite\"",
            "forget it",
            "forget that, try again",
        ] {
            assert_eq!(read(text), [], "{text}");
        }
    }

    #[test]
    fn any_text_is_read_without_panic() {
        crate::testing::check(
            "((remember|forget|save|that|this|for the team|1\\.|会é)[ :,.?\n]{0,2}){0,12}",
            |text| {
                assert!(
                    requests(&text)
                        .iter()
                        .all(|found| text.get(found.bytes.clone()).is_some())
                );
                read(&text);
            },
        );
    }
}
