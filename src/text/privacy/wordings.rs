//! The wordings of requests for privacy.
//!
//! They are matched against plain text: lower-case words without apostrophes, with a space on both
//! sides of each, and with every punctuation mark turned into one of the words `,`, `.` and `?`.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::phrasing::pattern;

/// Parts that several wordings share. A part may use those after it.
const PARTS: &[(&str, &str)] = &[
    (
        "{DONT}",
        "(?:dont|do not|donot|do nt|never|(?:theres )?no need to|(?:can|could|would|\
             will) you(?: please)? not|(?:please|lets|better) not|(?:try|\
             you) not to|you (?:shouldnt|should not|mustnt|must not|neednt|\
             need not)|(?:you )?(?:dont|do not) (?:need|have) to|(?:rather|\
             prefer)(?: it)?(?: if| that)? you (?:didnt|did not|not|dont)|(?:i )?(?:dont|\
             do not) (?:want|need) you(?: to)?|dont bother|make sure you dont|\
             promise (?:you wont|not to))(?: ever| actually| please)?",
    ),
    (
        "{OBJECT}",
        "(?:(?:any of |all of |all |anything about )?(?:{CHAT}|{SAID}|(?:this|that|the|\
             my)(?: last| next| previous| following)? (?:message|msg|bit|part|info|\
             information|detail|details|question|answer)|(?:this|that)(?: last| \
             next)? (?:one|thing|stuff)|the (?:following|\
             above)|this|that|it|these|those)|(?:anything|a word|\
             a thing)(?: else)?(?: (?:from|in|of|about) {CHAT}| (?:that )?{SPEECH}| here)?)",
    ),
    (
        "{CHAT}",
        "(?:the rest of )?(?:(?:this|our|todays)(?: whole| entire)? (?:conversation|\
             convo|chat|session|thread|discussion)|the (?:conversation|chat))",
    ),
    (
        "{SAID}",
        "(?:what follows|what comes next|(?:what|whatever|everything|anything|\
             the (?:last )?thing) {SPEECH})",
    ),
    (
        "{SPEECH}",
        "(?:i|ive|im|i am|we|were)(?: just| have| about to| going to| gonna)? (?:said|\
             say|saying|told you|tell you|telling you|wrote|typed|type|shared|share|\
             mentioned|sent|pasted|discuss|discussed|talk about)(?: next| earlier| before| \
             above| here| there| today| just now)?",
    ),
    (
        "{REMEMBER}",
        "(?:rem+e?m?e?b+e?r|rember|remmember|memori[sz]e?|retain)(?:ing)?",
    ),
    (
        "{SAVE}",
        "(?:save|saving|store|storing|record|recording|keep|log|note|write|hold on ?to)",
    ),
    (
        "{KEPT}",
        "(?:remembered|memori[sz]ed|retained|saved|stored|recorded|kept)",
    ),
    (
        "{MEMORY}",
        "(?:(?:(?:your|ur|my|the|any) )?(?:long term |permanent )?(?:memory|memories)|\
             (?:your|ur) (?:notes|records|history)|my profile|dormouse)",
    ),
    (
        "{ONWARDS}",
        "(?:from (?:now|here|this point)(?: on out| on| onwards?| forward)?|\
             going forward|for the rest of (?:{THIS}|today)|\
             for (?:now|a (?:bit|while|moment|minute|sec|second))|\
             (?:until|till) (?:i|further)|(?:for|in|during) {THIS})",
    ),
    (
        "{THIS}",
        "(?:this|our|the) (?:conversation|convo|chat|session|thread)",
    ),
    (
        "{FIRMLY}",
        "(?:(?:all|just|only|strictly|totally|completely|kinda|obviously|really|still|\
             now) )*",
    ),
    (
        "{US}",
        "between (?:us(?: two)?|ourselves|you (?:and|n) (?:me|i)|me and you|the two of us)",
    ),
    ("{OFF}", "(?:off (?:the |teh )?record|otr)"),
];

fn compiled(source: &str) -> Regex {
    let expand = |source: String, (name, part): &(&str, &str)| source.replace(name, part);
    pattern(&PARTS.iter().fold(source.to_owned(), expand))
}

/// What must come after a request. Any other word makes it about something else: "don't remember
/// this function", "don't save that yet".
pub static ENDING: LazyLock<Regex> = LazyLock::new(|| {
    compiled(concat!(
        "^(?:[,.?]|please|pls|plz|but|ok|okay|though|tho|btw|lol|thanks|thx|either|",
        "because|cause|cos|since|",
        "i|im|ive|id|my|we|were|our|he|hes|she|shes|they|theyre|its|it is|just|and|so|",
        "yeah|honestly|",
        "the|what|whats|how|can|do you|is it|dont|{ONWARDS}) "
    ))
});

/// Wordings that can only be about the assistant's memory.
pub static CLEAR: LazyLock<Regex> = LazyLock::new(|| {
    compiled(concat!(
        " (?:{DONT} (?:",
        "(?:{SAVE}|{REMEMBER}|put|add|commit) {OBJECT}(?: down)? (?P<place>(?:to|in|into|",
        "as a) {MEMORY}|about me|for (?:next time|",
        "future (?:chats|conversations|sessions|reference)))|",
        "(?:{SAVE} or )?{REMEMBER}(?: or {SAVE})? {OBJECT}(?: anywhere| at all| later| ",
        "afterwards| for later| long term)?|",
        "{SAVE} (?:(?:any of |anything (?:from|in|of) )?{CHAT}|{SAID}|(?:my|that|",
        "the) (?:last|previous) (?:message|msg))(?: anywhere| down)?|",
        "(?:make|keep|take|create|save) (?:a |any )?(?:note|notes|record|memory|",
        "memories) (?:of|on|about|from) {OBJECT})|",
        "(?:keep|leave) {OBJECT} (?:(?:out of|off) {MEMORY}|{FIRMLY}(?:{US}|{OFF}|",
        "to yourself))|",
        "(?:exclude|omit) {OBJECT} from {MEMORY}|",
        "(?:strike|take) {OBJECT} (?:from|off) the record|",
        "(?:{OBJECT} (?:is|was|are|stays?|remains?|(?:should|must|has to|needs to|",
        "can) (?:stay|be|remain))|thats|its|were|we are|",
        "(?:is|can|could) (?:this|that)(?: stay| be)?|",
        "(?:consider|treat) {OBJECT}(?: as)?|",
        "(?:everything|anything|all|the rest)(?: else| after this| ",
        "below)?(?: {ONWARDS})? (?:is|stays)) ",
        "{FIRMLY}(?:{US}|{OFF}|not for {MEMORY}|not to be {KEPT}|not for (?:remembering|",
        "the record))|",
        "(?:{OBJECT} (?:isnt|wasnt)|{OBJECT} (?:shouldnt|should not|doesnt|does not|",
        "must not) (?:go|belong|end up)) (?:for|in|into) {MEMORY}|",
        "(?:i )?(?:dont|do not) want {OBJECT} (?:(?:to be )?(?:remembered|{KEPT} (?:in|",
        "to) {MEMORY})|(?:in|on) (?:{MEMORY}|the record|record))|",
        "{OBJECT} (?:shouldnt|should not|must not|doesnt need to) be remembered|",
        "(?:tell you|ask you|ask|say|share) (?:something|this|a thing) (?:{OFF}|",
        "in confidence)|telling you this (?:{OFF}|in confidence)|",
        "forget (?:about )?{OBJECT} (?:right )?(?:afterwards?|(?:after|once|when|",
        "as soon as) (?:you|youve|youre|we|were) [a-z]+(?: it)?|after (?:answering|",
        "replying|{THIS}))|",
        "forget (?:that )?i (?:ever |just )?(?:said|told you|mentioned|wrote) (?:that|this|it|anything)|",
        "(?:delete|erase|remove|wipe|scrub|drop) {OBJECT} from (?:(?:your|ur) (?:memory|memories)|dormouse)|",
        "(?:confidential|private|secret) (?:[,.] )?(?:please )?{DONT} (?:{REMEMBER}|save|store|record)|",
        "forget {CHAT}) "
    ))
});

/// Wordings that count only as a whole message.
pub static RETRACTION: LazyLock<Regex> =
    LazyLock::new(|| compiled(" forget (?:about )?(?:{SAID}|that|this|my last message) "));

/// Makes a request cover what was said before it too. To a programmer, a session may be anything.
pub static WHOLE: LazyLock<Regex> = LazyLock::new(|| {
    compiled(" (?:conversation|convo|chat|discussion|(?:whole|entire) (?:session|thread)) ")
});

/// Wordings that might as well be about a file or a value: "don't save that".
pub static AMBIGUOUS: LazyLock<Regex> = LazyLock::new(|| {
    compiled(concat!(
        " (?:{DONT} (?P<verb>{SAVE})(?: or {SAVE})? (?P<object>{OBJECT})(?P<down> ",
        "down)?(?P<anywhere> anywhere| at all)?|",
        "(?:i )?(?:dont|do not) want {OBJECT} (?:to be )?{KEPT}(?: anywhere)?|",
        "(?:this|that) (?:shouldnt|should not|must not) be {KEPT}(?: anywhere)?) "
    ))
});

/// Wordings that count only at the start of a clause, unlike "he spoke off the record".
pub static OPENER: LazyLock<Regex> = LazyLock::new(|| {
    compiled(concat!(
        " (?:{FIRMLY}(?:speaking )?(?:{OFF}(?: question| here)?|{US}|",
        "in (?:strict )?confidence)|",
        "not for (?:{MEMORY}|the record|remembering)|not to be {KEPT}|",
        "not something (?:for you )?to remember|",
        "(?:dont|do not) (?:remember|memori[sz]e|save|store)(?P<colon> ,)) "
    ))
});

/// Wordings that turn memory off until further notice. They too must start a clause.
pub static SWITCH_OFF: LazyLock<Regex> = LazyLock::new(|| {
    compiled(concat!(
        " (?:(?:(?:lets|let us|(?:can|could|shall) (?:we|i)|(?:i|we) (?:want|need) to|",
        "i wanna|id like to|time to|im|i am|were|we are) )?",
        "(?:go|going|talk|speak|stay|continue|switch to) {FIRMLY}(?:{OFF}|",
        "incognito)(?: mode)?(?: now| here)?|",
        "(?:(?:can|could) you )?(?:stop (?:remembering|memori[sz]ing|taking notes|",
        "(?:saving|making) memories)(?: things| stuff| {OBJECT})?|",
        "stop (?:recording|saving|storing|logging) (?:{CHAT}|{SAID})|",
        "stop recording (?:me|{ONWARDS})|",
        "(?:pause|disable|turn off|switch off) (?:your memory|memory)|",
        "(?:turn|switch) (?:your )?memory off)(?: now)?|",
        "memory off|incognito mode on|",
        "(?:remember|save|store) nothing (?:from|of|in) {CHAT}|",
        "nothing (?:{SPEECH}|(?:from|in) {CHAT}|{ONWARDS})(?: {ONWARDS})? (?:should be|",
        "is to be|gets|must be) {KEPT}) "
    ))
});

/// Wordings that turn memory on again. They too must start a clause.
pub static RESUME: LazyLock<Regex> = LazyLock::new(|| {
    compiled(concat!(
        " (?:(?:(?:were|we are|im|i am|this is|lets|(?:we|you) can|",
        "can we) )?(?:now )?(?:(?:go|going|get) )?",
        "(?:back on (?:the )?record|on the record (?:again|now)|no longer {OFF}|",
        "not {OFF} any ?more|done (?:being |with )?{OFF})|",
        "(?:end(?: of)?(?: the)? {OFF}(?: part| bit)?|{OFF}(?: part| ",
        "bit)?(?: is)? (?:over|done|ends))|",
        "(?:(?:you (?:can|may)|feel free to|(?:its )?(?:ok|fine) to) )?(?:now )?",
        "(?:(?:start )?(?:{REMEMBER}|(?:take|taking) notes)(?: things| stuff| everything| ",
        "{SAID}| {CHAT})? again|",
        "(?:start )?{SAVE} (?:things|stuff|memories|{SAID}|{CHAT}) again|",
        "(?:resume|start|go back to) (?:remembering|taking notes)(?: things| stuff)?|",
        "(?:resume|unpause|re ?enable|turn on|turn back on) (?:your )?memory|",
        "(?:(?:turn|switch) )?(?:your )?memory (?:back on|on again))|",
        "you can (?:start (?:recording|saving) again|remember(?: things| ",
        "stuff)? from (?:now|here) on)|memory on|incognito(?: mode)? off)(?: again| now| ",
        "here)* "
    ))
});

/// Makes a request cover the rest of the conversation.
pub static LASTING: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        " (?:{CHAT}|{ONWARDS}|the rest|anything (?:else|(?:i|we) (?:say|tell|type|\
             share|discuss|talk))|everything (?:else|after|i say)|(?:were|\
             we are) {FIRMLY}off) ",
    )
});

/// Makes a request about something that is yet to be said.
pub static AHEAD: LazyLock<Regex> = LazyLock::new(|| {
    compiled(" (?:about to|going to|gonna|next|following|follows|something|anything [,.?]) ")
});

/// What may stand beside a request in a message that has nothing of its own to hide.
pub static FILLER: LazyLock<Regex> = LazyLock::new(|| {
    compiled(concat!(
        r"\b(?:i (?:probably )?(?:shouldnt|should not) have (?:said|told you|shared|",
        r"mentioned|sent)|on second thoughts?|by the way|",
        "to be clear|one more thing|thank you|never mind|hang on|hold on|too much|i mean|",
        "if you dont mind|",
        "oh+|oo+ps|whoa|woah|yikes|damn|shit|crap|eek|er+m?|nvm|whoops|ah+|hm+|uh+|um+|",
        "ugh|hey|wait|actually|also|and|but|so|ok|okay|yeah|no|well|sorry|please|pls|plz|",
        "btw|",
        "thanks|thx|lol|haha|though|tho|just|really|obviously|fyi|can|could|would|will|",
        "you|we|i|id|lets|either|right|",
        r"its|it|that|thats|this|is|was|a bit|kinda|too|very|private|personal|sensitive|",
        r"confidential|embarrassing|tmi|forget|scratch)\b"
    ))
});

/// A sign that "don't save that" is about the work: an order, or something that programs save.
pub static WORK: LazyLock<Regex> = LazyLock::new(|| {
    compiled(concat!(
        "(?:^|[,.?]| you| please| just| and) (?:generate|create|write|draft|make|build|",
        "run|print|show|compute|calculate|fetch|read|",
        "load|parse|render|open|edit|try|use|pass|return|get|derive|hash|convert|",
        "download|preview|change|update) |",
        " (?:files?|drafts?|outputs?|results?|tokens?|values?|variables?|fields?|",
        "columns?|rows?|tables?|cache|cached|buffer|",
        "database|db|config|script|function|query|response|payload|headers?|cookies?|",
        "state|disk|edits?|changes?|version|",
        "image|screenshot|derived|computed|temporary|data|struct|array|string|object|",
        "stream|code|api|server|client side|typo|line|browsers?|ram|heap) "
    ))
});

/// A sign that the person is telling something about themselves.
pub static PERSONAL: LazyLock<Regex> = LazyLock::new(|| {
    compiled(" (?:my (?:[a-z]+ ){1,3}(?:is|are|was|has)|private|personal|confidential) ")
});
