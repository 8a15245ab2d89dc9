//! Recognises a reply that plainly corrects the assistant. English only.
//!
//! Agents see such a correction before a person has reviewed it, so precision comes first: a
//! question, a hedge, a condition, or a person correcting their own slip never counts. What is
//! missed here still reaches review in the ordinary way.

use std::sync::LazyLock;

use regex::Regex;

use super::clauses::sentences;
use super::pasted::typed_stretches;
use super::phrasing::pattern;

/// A longer message does more than correct, and the rest must not gain the same trust.
const LONGEST_MESSAGE: usize = 500;
/// A correction comes first, or after a word of thanks or protest.
const OPENING_SENTENCES: usize = 2;

static CORRECTION: LazyLock<Regex> = LazyLock::new(|| {
    let lead_in = "(?:(?:no+|nope|nah|wrong|ugh|hey|wait|ok|okay|hmm+|again|but|and|actually|\
             please|pls|dude|just)[ ,.!:;–—-]+)*";
    let denial = "(?:no+|nope|nah|not quite)";
    let thing = "(?:[^ ,]+ ){0,4}[^ ,]+";
    let rather_than = "(?:,? not|,? and not| [-–—] not|,? instead of|,? rather than) [^ ]";
    let wordings = [
        // A verdict on what the assistant said or did.
        "(?:thats|that is|that was|youre|you are|your) (?:just |still |all |\
             completely |plain )?(?:wrong|incorrect|mistaken|\
             not (?:right|correct|true))(?:$|[,.!:;]| [-–—]| \
             (?:the|its|it|we|i|my|our|about)\\b)"
            .to_owned(),
        "(?:thats|that is|this is) not (?:what i (?:asked|said|meant|wanted|told)|how we)"
            .to_owned(),
        "you(?:ve| have)? got (?:[^ ]+ ){1,3}(?:wrong|backwards|mixed up)".to_owned(),
        "(?:wrong|incorrect|correction)(?: [a-z]+)?(?:[,.!:]| [-–—]) (?:its|it|we|the|\
             i|my|our|use|she|he|they)\\b"
            .to_owned(),
        // An order that had been given before.
        "(?:i|ive|i have) (?:already |just )?(?:told you (?:before |already |twice |\
             earlier )?(?:not to|to|never|that (?:i|we|you|the|my|our|its)|we|no|\
             dont)|asked you (?:not to|to stop|to never))\\b"
            .to_owned(),
        "(?:(?:i|ive) already (?:said|told you)|i said (?:not|no|never|dont|to use|\
             use)\\b|how many times (?:do|have|must) i|for the (?:last|second|\
             third) time[,:])"
            .to_owned(),
        // A habit to give up.
        "(?:stop|quit) (?:doing|using|adding|asking|putting|writing|making (?:things|\
             stuff|up|changes|assumptions)|calling|saying|suggesting|committing|pushing|\
             creating|changing|apologi[sz]ing|assuming|guessing|telling|explaining|\
             repeating|including|touching|editing|rewriting|summari[sz]ing|mentioning|\
             ending|starting|inventing|ignoring|giving|leaving|removing|deleting)\\b"
            .to_owned(),
        "(?:(?:dont|do not|never) (?:ever )?do that again|you (?:shouldnt|\
             should not) have |you werent supposed to)"
            .to_owned(),
        // The right thing, set against the wrong one.
        format!(
            "(?:we (?:always |only )?(?:use|prefer)|(?:always |\
             you should )?use) {thing}{rather_than}"
        ),
        format!("(?:we )?(?:dont|do not|never) use {thing}(?:[,.;]| [-–—])? (?:we )?use "),
        format!(
            "(?:its|it is|it should be|shes|hes|(?:my|our|her|his|their) {thing} (?:is|\
             are)) {thing}, not [^ ]"
        ),
        format!("not {thing}(?:[,.;]| [-–—]) (?:its|we use|use|i said) "),
        format!(
            "(?:{denial}|actually)[ ,.!:–—-]+(?:its|it|we|were|i|im|my|our|the|she|shes|he|\
             hes|they|thats|use) {thing}(?: {thing})?{rather_than}"
        ),
        format!(
            "{denial}[,.!:]+ (?:its|it is|(?:the|my|\
             our) {thing} is) [£$€]?[0-9][^ ]*(?: [^ ]+)?(?:$|[,.!])"
        ),
        format!("{denial}[,.!:]+ i (?:asked for|said) "),
        "(?:dont|do not) call (?:me|it|her|him) [^ ,]+, (?:its|im|call|my name) ".to_owned(),
        format!(
            "{denial}[,.!:]+ (?:never|always) (?:use|run|push|commit|ask|put|add|write|\
             send|call|edit) "
        ),
        format!("{denial}[ ,.!:–—-]+we (?:use|dont use|do not use|never|always) "),
    ];
    pattern(&format!("^{lead_in}(?:{})", wordings.join("|")))
});

static DOUBT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:maybe|perhaps|probably|might|i (?:think|guess|believe|wonder|suppose)|",
        r"not sure|if|unless|",
        r"my (?:bad|mistake|fault)|i was wrong|i meant to|i mistyped|oops|",
        r"(?:youre|you are|you were) right|kidding|jk|",
        r"never ?mind|(?:its|thats) (?:fine|ok|okay|good|great)|to yourself|",
        r"not (?:gonna|going|yet|now|really|urgent|bad|much|at all|too|so|very|even|",
        r"a (?:problem|big|rush|sprint|worry)|that|you|your)|",
        r"(?:is|are|was|its|im|do|does|did|will|have|am|should|can|could|would|still|",
        r"just) not|",
        r"for now|this time|today|just this once|for this one)\b"
    ))
});

static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"`[^`]*`|"[^"]*"|“[^“”]*”"#));

/// Whether a person's message, given in reply to the assistant, plainly corrects it.
pub fn is_unmistakable_correction(message: &str) -> bool {
    let stretches = typed_stretches(message).into_iter();
    let typed: Vec<_> = stretches.map(|bytes| message[bytes].trim()).collect();
    let typed = typed.join("\n");
    if typed.len() > LONGEST_MESSAGE {
        return false;
    }
    let text = QUOTED.replace_all(&typed, "_").replace(['\'', '’'], "");
    let sentences = sentences(&text);
    sentences.iter().take(OPENING_SENTENCES).any(|sentence| {
        // A wording may run over a full stop: "No. We use pnpm."
        let Some(found) = CORRECTION.find(&text[sentence.start..]) else {
            return false;
        };
        let found_end = sentence.start + found.end();
        let last = sentences
            .iter()
            .find(|last| last.end >= found_end)
            .unwrap_or(sentence);
        let is_rhetorical = found.as_str().to_lowercase().contains("how many times");
        let is_question = text[..last.end].ends_with('?') && !is_rhetorical;
        // A verdict may itself be a negation: "that is not right".
        let judged = text[..last.end]
            .to_lowercase()
            .replace("that is not", "")
            .replace("this is not", "")
            .replace("do not", "dont");
        !is_question && !DOUBT.is_match(&judged)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_corrections_are_found() {
        for text in [
            "no, we use pnpm, not npm",
            "no we use pnpm not npm",
            "No, we're on Postgres 16, not 14",
            "No. We never deploy on Fridays.",
            "That’s wrong, the retainer is 900",
            "that is not what I asked for",
            "I told you not to touch the lockfile",
            "how many times do I have to say no emojis?",
            "ugh, stop adding comments everywhere",
            "use uv instead of pip",
            "dont use yarn, use bun",
            "actually it's Thursday, not Tuesday",
            "Thanks. Her name is Inês, not Agnes.",
            "you got the date wrong, it's the 14th",
            "> I'll run npm install\nuse `pnpm`, not `npm`",
            "No, it's Postgres, not MySQL",
            "nope, we use vitest",
            "Wrong. The deadline is March 3.",
            "that's not right, Dana is the PM",
            "i said no semicolons",
            "Stop using em dashes",
            "please use ruff rather than flake8",
            "I already told you we're on Node 22",
            "no no, the office is in Leeds not York",
            "You're wrong about the port, it's 8081",
            "It's spelled Katrin, not Catherine",
            "we don't use docker here, we use podman",
            "thats incorrect the fee is 40",
            "Don't call me Robert, it's Bob",
            "no, I asked for metric units",
            "actually we deploy on Tuesdays, not Mondays",
        ] {
            assert!(is_unmistakable_correction(text), "{text}");
        }
    }

    #[test]
    fn look_alikes_are_no_corrections() {
        for text in [
            "no",
            "no thanks",
            "I told you that story already",
            "my week is busy, not gonna lie",
            "no, it's fine, not urgent",
            "no, I have not tried it",
            "no, the build is not green",
            "stop the server",
            "should we use uv instead of pip?",
            "maybe use uv instead of pip",
            "use the cache instead of the network for now",
            "if that's wrong, tell me",
            "oops my bad. it's Thursday, not Tuesday",
            "actually, that looks great",
            "what's wrong with this test",
            "my boss wrote: no, we use pnpm, not npm",
            "\"stop adding comments\" is the title",
            "no problem, thanks",
            "No, go ahead",
            "nope, all good",
            "no idea, not my area",
            "I told you about my trip, right?",
            "stop",
            "that's right",
            "is that wrong?",
            "actually I love it",
            "it's raining, not much to do",
            "My code is wrong, not sure why",
            "I said to my boss that I'd quit",
            "no, I don't have kids",
            "use whichever you like",
            "Stop making me laugh!",
            "I use a bike instead of a car",
            "no we can do it tomorrow, not a rush",
            "It's a marathon, not a sprint",
            "no, never been there",
            "No, it's 5 minutes away so I'll walk",
            "wrong file, my bad",
            "I asked you to review it, any progress",
        ] {
            assert!(!is_unmistakable_correction(text), "{text}");
        }
    }

    #[test]
    fn any_text_is_read_without_panic() {
        let texts = "((no|we use|not|that’s wrong|stop doing|İé会)[ ,.?\"`\n]{0,2}){0,12}";
        crate::testing::check(texts, |text| {
            is_unmistakable_correction(&text);
        });
    }
}
