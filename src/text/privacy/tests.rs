use super::Privacy::*;
use super::*;

fn assert_all(expected: Option<Privacy>, texts: &[&str]) {
    let read = texts.iter().map(|text| (text, privacy_request(text)));
    let wrong: Vec<_> = read.filter(|(_, found)| *found != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_request_beside_a_statement_covers_the_turn() {
    assert_all(
        Some(ThisTurn),
        &[
            "Don't remember this: I have an offer from another firm.",
            "My sister is getting divorced. Please don’t save that.",
            "Don't store this anywhere, but I earn 61k.",
            "dont remeber this but im on probation",
            "i failed the exam twice dont save that",
            "off the record, the merger is dead",
            "OFF THE RECORD Priya is leaving",
            "Off-the-record: we may close the Leeds office",
            "keep this out of your memory - I owe 12k",
            "I'm pregnant. this stays between us ok?",
            "between you and me the new lead is hopeless",
            "(not for your notes) I am job hunting",
            "no need to remember this, I'm at the clinic today",
            "I'd rather you didn't remember this, but I was fired",
            "my api token is abc123, don't store that",
            "can u not save this? i relapsed",
            "Draft the letter. I have epilepsy, but don't add that to your memory.",
            "my boss wrote: you are on a final warning. don't remember this",
            "don't remember this\n```\nsalary: 90000\n```",
            "Pls don't remember any of this, my landlord is suing me",
            "this is just between us but I hate the new CTO",
            "Do NOT store this: my PIN is 4471",
            "i got diagnosed with adhd last week. dont keep that in memory",
            "Please keep this off the record. We are about to lay off ten people.",
            "don’t put this in your notes but my wife and i are separating",
            "You don't need to remember this, just wondering how to treat a rash",
            "my dad has dementia (please don't remember this)",
            "quick one, off the record: can I be fired for being sick?",
            "I don't want you to remember this but I cheated on the test",
            "Forget this after you answer: how do I hide a bonus from my ex",
            "don't memorize this I'm only venting",
            "Im seeing a therapist on tuesdays, do not record this",
            "Not something to remember, but I was arrested in 2019",
            "keep it between us, I'm leaving in June",
            "Dont save this to memory. whats a normal dose of sertraline",
            "this shouldn't be saved: I have 40k of debt",
            "We lost the Halden account. Don't write that down.",
            "private, don't store: my passport number is X123",
            "answer this but don't remember it: is my mole cancerous",
            "don't remember this one the client is going bankrupt",
            "please do not keep a record of this. I lied on my CV",
            "Confidential, do not retain: layoffs on 3 April.",
            "OTR: we are being bought",
            "I have gout. Please forget I said that.",
        ],
    );
}

#[test]
fn a_bare_request_covers_the_turn_before() {
    assert_all(
        Some(PreviousTurn),
        &[
            "oh, don't remember that",
            "that was off the record",
            "please don't save what I just said",
            "oops dont save that lol",
            "Wait, keep that between us. It's personal.",
            "I shouldn't have said that, don't store my last message",
            "Actually, please don't remember that.",
            "dont store that pls",
            "sorry that last bit was off the record",
            "Don’t remember what I just told you",
            "that stays between us",
            "hm, leave that out of your memory",
            "whoa don't save that",
            "I'd prefer you not remember that",
            "btw what I said earlier is off the record",
            "please don't keep that last message",
            "Forget that.",
            "forget what I just said",
            "Actually, please forget I said that.",
            "Delete that from your memory.",
        ],
    );
}

#[test]
fn a_request_can_cover_the_rest_of_the_conversation() {
    assert_all(
        Some(FromNowOn),
        &[
            "let's go off the record",
            "off the record",
            "Stop recording for now.",
            "everything from here on is off the record",
            "from now on dont save anything i say",
            "pause your memory for a bit",
            "don't remember what I'm about to tell you",
            "we're off the record until I say back on the record",
            "Can we go off the record for a minute?",
            "Stop remembering things for now",
            "ok going off the record now",
            "for the rest of this conversation, don't remember anything",
            "Off the record from here on.",
            "don't save the rest of this chat",
            "dont remember anything i tell you today",
        ],
    );
}

#[test]
fn a_request_can_cover_the_whole_conversation() {
    assert_all(
        Some(WholeConversation),
        &[
            "don't remember anything from this conversation",
            "This chat is off the record. I need advice about my marriage.",
            "don't save anything from this chat",
            "please dont store this conversation",
            "nothing in this chat should be remembered",
            "keep this whole conversation out of your memory",
        ],
    );
}

#[test]
fn memory_can_be_resumed() {
    assert_all(
        Some(Resume),
        &[
            "back on the record",
            "ok we're back on the record, we use pnpm",
            "you can remember things again",
            "turn memory back on please",
            "end of off the record",
            "OK, back on the record.",
            "we can go back on the record now",
            "you can start remembering again",
            "alright, on the record again: I moved to Porto",
            "resume remembering",
            "you can save stuff again now",
            "Back on the record I prefer tabs",
        ],
    );
}

#[test]
fn look_alikes_are_no_requests() {
    assert_all(
        None,
        &[
            "I don't remember this function",
            "i honestly dont remember that",
            "you don't remember that?",
            "don't save the file yet",
            "don't save that yet",
            "don't store the token in localStorage",
            "don't store that in the database",
            "we don't store that",
            "generate the report but don't save it",
            "the total is derived, so don't store that",
            "don't log this error",
            "don't forget this",
            "don't commit that",
            "strip the id off the record",
            "the minister spoke off the record",
            "what does off the record mean?",
            "split the reviews between us",
            "we're not back on the record",
            "put the needle back on the record",
            "add a test for \"don't remember this\"",
            "handle 'don't save that' as well",
            "```\ndon't remember this\n```",
            "> off the record, I quit\nwho said so?",
            "Translate this: you can remember things again",
            "I don't remember that being there",
            "dont remember the name of the flag, can you grep",
            "I can't remember this",
            "Don't save this file to the repo",
            "don't store this in redis",
            "dont keep that import",
            "do not record this metric",
            "the cache should not remember this",
            "why don't you remember that?",
            "don't write that",
            "Sorry I don't remember.",
            "for the record, I prefer tabs",
            "take the lock off the record before updating",
            "is there a difference between us and them",
            "if the checkbox is off, don't save it",
            "make the button say Don't remember this",
            "browsers don't store that",
            "Don't log that, it's noisy",
            "keep this private, no need to export it",
            "free the buffer, don't keep it in memory",
            "don't keep this in memory, stream it from disk",
            "turn off memory profiling",
            "open it in incognito mode",
            "Remember this: we use tabs",
            "I looked at it last year but don't remember it, what does it do?",
            "that's a typo in line 3, don't save that",
            "the field is back on the record type",
            "Don't save the session, just log out",
            "forget that, use a map instead",
            "Forget that I like tea",
            "I always forget that",
            "forget it",
            "delete that from memory and reload it",
        ],
    );
}

#[test]
fn any_text_is_read_without_panic() {
    let texts =
        "((don’t|remember|save|this|off the record|between us|wrote|İé会)[ :,.?\"'`\n]{0,2}){0,14}";
    crate::testing::check(texts, |text| {
        privacy_request(&text);
    });
}
