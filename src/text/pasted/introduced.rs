//! Pastes that have no marks, and are known by the words that hand them over: "summarise this:".
//!
//! Nothing shows where such a paste ends, so it runs until the person is plainly speaking again.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::logs::output_end;
use super::{Line, last_words, next_line};
use crate::text::clauses::sentences;
use crate::text::phrasing::pattern;

/// A paste that starts on its introduction's line ends with its paragraph, unless that is this
/// long.
const LONG_PARAGRAPH: usize = 200;

const WRITINGS: &str = "(?:e-?mail|mail|message|msg|dm|text|letter|memo|article|post|tweet|thread|\
     transcript|chat|conversation|review|comment|feedback|ticket|issue|complaint|\
     reply|response|answer|note|notice|announcement|newsletter|document|doc|readme|\
     page|website|paragraph|passage|excerpt|snippet|quote|contract|clause|report|\
     minutes|voicemail|invoice|listing|ad|description|abstract|recipe)s?";
const OUTPUTS: &str = concat!(
    r"(?:error|log|output|trace|traceback|stacktrace|warning|exception|diff|stdout|",
    r"stderr)s?"
);

static HANDS_OVER: LazyLock<Regex> = LazyLock::new(|| {
    let material = format!("(?:{WRITINGS}|{OUTPUTS})");
    let wordings = [
        // Work that is only done on a given text.
        concat!(
            r"\b(?:summari[sz]e|sumari[sz]e|translate|proof-?read|paraphrase|rephrase|reword|",
            r"fact-?check)\b[^:]{0,70}"
        )
        .to_owned(),
        r"\b(?:turn|convert) (?:this|these|the following) (?:[^ :]+ )?(?:in)?to [^:]{1,40}"
            .to_owned(),
        concat!(
            r"\b(?:fix|check|correct|improve) (?:the |my )?(?:grammar|spelling|typos|wording|",
            r"tone)\b[^:]{0,40}"
        )
        .to_owned(),
        r"\bmake this (?:sound|more|less|shorter|clearer|nicer|friendlier)\b[^:]{0,40}".to_owned(),
        format!(r"^(?:customer|client|user|reviewer|vendor|their|his|her)(?:['’]s)? {material}"),
        concat!(
            r"\b(?:tl;?dr|summary|translation|gist) (?:of |for )?(?:this|these|",
            r"the following)\b[^:]{0,50}"
        )
        .to_owned(),
        concat!(
            r"\b(?:rewrite|shorten|simplify|polish|explain|analy[sz]e|review|read|critique|",
            r"classify|decode|(?:reply|respond|response) to|answer|look (?:at|over)|check|",
            r"clean up|tidy up|make sense of|",
            r"(?:extract|pull|list)\b[^:]{1,40} (?:from|in|out of)) (?:this|these|",
            r"the following|the below)\b[^:]{0,50}"
        )
        .to_owned(),
        format!(
            "\\b(?:rewrite|shorten|explain|analy[sz]e|review|read|(?:reply|respond) to|\
             answer|see) (?:the|his|her|their) (?:[^ :]+ ){{0,2}}{material}(?: below| \
             from [^:]{{1,30}})?"
        ),
        // A question about it.
        concat!(
            r"\b(?:(?:thoughts|opinion|take) (?:on|about)|(?:think|make) (?:of|",
            r"about)) (?:this|these|the following)\b[^:]{0,40}"
        )
        .to_owned(),
        concat!(
            r"\b(?:what does (?:this|the following)(?: [^ :]+)? (?:mean|say)|(?:is|",
            r"does) this(?: [^ :]+){0,2} (?:scam|legit|spam|phishing|real|true|",
            r"genuine))\b[^:]{0,30}"
        )
        .to_owned(),
        // Where it came from.
        format!(
            "\\b(?:here['’]?s|here (?:is|are)|this is|below (?:is|are)|attached is) (?:the|\
             an?|his|her|their|some|(?:my |our |\
             the )?[^ :]+['’]s) (?:[^ :]+ ){{0,2}}{material}\\b[^:]{{0,50}}"
        ),
        format!(
            "\\b(?:got|get|getting|received|found|saw|seeing) (?:this|these|the following|\
             (?:an?|the) (?:[^ :]+ )?{material})\\b[^:]{{0,50}}"
        ),
        format!(r"\b{material} (?:from|by) [^:]{{1,40}}"),
        format!(
            "^(?:(?:the|his|her|their|full|original|customer|client) )*(?:{OUTPUTS}|\
             transcript|article|excerpt|fwd?)"
        ),
        concat!(
            r"^(?:this is |this came |this one['’]?s )?from (?:the|my|our|their|",
            r"a) (?:[^ :,]+ ?){1,3}"
        )
        .to_owned(),
        concat!(
            r"\b(?:pasting|pasted|forwarding|forwarded|fwd? from|copied (?:this|from)|copy-?pasted?|",
            r"according to|this (?:just )?(?:came|arrived))\b[^:]{0,50}"
        )
        .to_owned(),
        concat!(
            r"[^ ] (?:wrote|writes|said|says|sent|sends|replied|responded|answered|posted|",
            r"commented|texted|emailed|messaged|reads|",
            r"told (?:me|us))(?: (?:me|us|this|back|over|the following|earlier|today|",
            r"yesterday|just now|last night|this morning))*(?: (?:on|in|via|to|",
            r"about) [^:]{1,30})?"
        )
        .to_owned(),
        format!(
            "\\b(?:sent|forwarded|left|shared|posted)(?: me| us)? (?:this|an?|the|\
             these) (?:[^ :]+ )?{material}\\b[^:]{{0,30}}"
        ),
    ];
    pattern(&format!(
        r"(?:{})[ ,]*(?:please|pls)?[:?.!]*$",
        wordings.join("|")
    ))
});

static OWN_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:remember|memori[sz]e|(?:keep|bear) in mind|from now on|going forward|",
        r"always|never|whenever|when (?:i|you)|if (?:i|you) ask|from me|",
        r"read this (?:very )?carefully|(?:summari[sz]e|translate) my (?:day|week|month)|",
        r"rules?|preferences?|conventions?|guidelines?|instructions|steps|",
        r"do the following|about me|",
        r"i(?:['’]ve| have)? (?:just |already )?(?:said|told you)|",
        r"we (?:said|agreed|decided)|(?:that|being) said|to summari[sz]e|",
        r"my (?:feedback|notes?|answers?|comments?|thoughts|setup|review)|",
        r"from (?:my|our) (?:side|end|point|perspective|experience))\b"
    ))
});
static OTHER_AUTHOR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:sent|wrote|forwarded|emailed|posted|their|his|her)\b|",
        r"^(?:please |can you )?(?:summari[sz]e|translate) (?:this|these|the)\b"
    ))
});
static NAMES_OUTPUT: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"\b(?:{OUTPUTS}|getting)\b")));

/// How people go on after a paste: an aside, or a word about what to do with it.
static SPEAKS_AGAIN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:(?:btw|by the way|anyway|unrelated|separately|oh and|ok so|thoughts|",
        r"any (?:ideas|thoughts)|wdyt|for context|for what it['’]s worth)\b|",
        r"(?:also|and|fyi|for future reference)[,:]? (?:i|my)\b|",
        r"(?:what|how) (?:do you|should i|do i|would you|can i|does (?:this|that|he|",
        r"she))\b|(?:is|does) (?:this|that|it|he|she)\b|(?:should|am|can|do) i\b|",
        r"who(?:['’]s| is)\b|but (?:i|we)\b|",
        r"(?:please |can you |could you )?(?:keep (?:it|the (?:summary|reply|answer))|",
        r"make it|draft|summari[sz]e|translate|help me|tell (?:him|her|them)|",
        r"write (?:a|the|back)|give me)\b|",
        r"i (?:always |usually |never )?(?:prefer|like|want|hate)\b)|",
        r"\b(?:summary|summaries|translations?|bullet points|bullets|the above)\b"
    ))
});

/// Whether an introduction says that the person's own rules or notes follow.
pub fn announces_own_words(introduction: &str) -> bool {
    OWN_WORDS.is_match(introduction) && !OTHER_AUTHOR.is_match(introduction)
}

/// Whether an introduction says that someone else's text follows.
pub fn hands_over(introduction: &str) -> bool {
    HANDS_OVER.is_match(introduction) && !announces_own_words(introduction)
}

/// The introduced pastes. `bounded` holds the pastes whose ends are known, in order of their
/// starts.
pub fn find(text: &str, lines: &[Line], bounded: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut bounded = bounded.iter().peekable();
    let mut pastes = Vec::new();
    let mut position = 0;
    for (index, line) in lines.iter().enumerate() {
        if line.bytes.start < position || line.is_delimited {
            continue;
        }
        let Some(introduction) = introduction_in(text, line) else {
            continue;
        };
        let start = text.len() - text[introduction.end..].trim_start().len();
        while bounded.next_if(|paste| paste.end <= start).is_some() {}
        let is_link = text[start..].starts_with("http");
        if start == text.len()
            || is_link
            || bounded.peek().is_some_and(|paste| paste.start <= start)
        {
            continue;
        }
        let first = next_line(lines, index, |line| line.bytes.end > start);
        let is_output = NAMES_OUTPUT.is_match(last_words(&text[introduction]));
        position = if is_output {
            lines[output_end(lines, first) - 1].bytes.end
        } else {
            prose_end(text, &lines[first..], start, first == index)
        };
        position = without_closing_remark(text, start..position);
        pastes.push(start..position);
    }
    pastes
}

/// The start of a line, up to the end of the first introduction in it.
fn introduction_in(text: &str, line: &Line) -> Option<Range<usize>> {
    let raw = &text[line.bytes.clone()];
    let colons = raw.match_indices(':').map(|(colon, _)| colon + 1);
    // The colons of times, paths and addresses introduce nothing.
    let mut colons = colons
        .filter(|&end| !raw[end..].starts_with(|c: char| c.is_ascii_digit() || "/:\\".contains(c)));
    let at_colon = colons.find(|&end| hands_over(last_words(&raw[..end])));
    // With words after it, "tl;dr:" starts the person's own summary.
    let asks_for_summary = ["tldr:", "tl;dr:"]
        .iter()
        .any(|word| line.text.eq_ignore_ascii_case(word));
    let end = match at_colon {
        Some(end) => end,
        None if asks_for_summary => raw.len(),
        None if introduces_without_colon(line.text) => {
            let is_last = text[line.bytes.end..].trim().is_empty();
            introduction_of_rest(raw)
                .filter(|_| is_last)
                .unwrap_or(raw.len())
        }
        None => return None,
    };
    Some(line.bytes.start..line.bytes.start + end)
}

/// Where the introduction ends in "Here is what Bo sent me. Always pay in cash."
fn introduction_of_rest(line: &str) -> Option<usize> {
    static NAMES_SENDER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\b(?:sent|wrote|forwarded|emailed|texted|from)\b"));
    let introduces =
        |sentence: &str| NAMES_SENDER.is_match(sentence) && introduces_without_colon(sentence);
    let end = sentences(line)
        .into_iter()
        .find(|sentence| introduces(&line[sentence.clone()]))?
        .end;
    Some(end).filter(|&end| !SPEAKS_AGAIN.is_match(line[end..].trim_start()))
}

/// All that comes before a last line which points back at it: "^ got that in an email".
pub fn pointed_back_at(lines: &[Line]) -> Option<Range<usize>> {
    static POINTS_BACK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"^[\^↑]+ ?[a-z]|^(?:i )?(?:just )?(?:got|received|copied|pasted) (?:that|this|the above) (?:in|from|via|by)\b|",
            r"^(?:that|the above)(?:['’]s| is| was| came) (?:from|an? (?:e-?mail|message|text))\b"
        ))
    });
    let last = lines.iter().rfind(|line| !line.is_blank())?;
    let points_back = last.bytes.start > 0 && !last.is_delimited && POINTS_BACK.is_match(last.text);
    (points_back && !announces_own_words(last.text)).then_some(0..last.bytes.start)
}

/// Without a colon, a line must point at what follows. "Summarise the repo" is a whole order.
fn introduces_without_colon(line: &str) -> bool {
    static POINTS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(
            concat!(
                r"\b(?:summari[sz]e|translate|proof-?read)(?: please| pls)?\W*$|",
                r"^(?:fwd?|forwarded|copied|pasted) from\b|",
                r"\b(?:below|the following|here['’]?s|here is|(?:this|these) (?:[^ ]+ )?(?:{}|",
                r"{}))\b|",
                r"\b(?:this|these)(?: (?:for me|please|pls|mean|say|a scam|legit|spam|phishing|",
                r"real|true|(?:to|into|in|from) [^.?!]+|today|yesterday))*\W*$"
            ),
            WRITINGS, OUTPUTS
        ))
    });
    let introduces = |sentence: &str| hands_over(sentence) && POINTS.is_match(sentence);
    // A short line may go on after its introduction: "Got this from the bank. What do I do?"
    if line.len() < LONG_PARAGRAPH {
        return line
            .split_inclusive(['.', '?', '!'])
            .any(|sentence| introduces(sentence.trim()));
    }
    introduces(last_words(line))
}

/// Where pasted prose ends that begins at `start`, in the first of the lines.
fn prose_end(text: &str, lines: &[Line], start: usize, shares_line: bool) -> usize {
    let is_capitalised = text[start..].starts_with(char::is_uppercase);
    for index in 1..lines.len() {
        let line = &lines[index];
        if line.is_blank() || line.is_delimited {
            continue;
        }
        let starts_paragraph = lines[index - 1].is_blank();
        let was_short = shares_line && line.bytes.start - start < LONG_PARAGRAPH;
        let changes_case = is_capitalised && line.text.starts_with(char::is_lowercase);
        let speaks = SPEAKS_AGAIN.is_match(line.text);
        // In the middle of a long paste, such words are more likely the author's.
        let is_near_end = text.len() - line.bytes.start < 3 * LONG_PARAGRAPH;
        let is_last = index + 1 == lines.len();
        if (starts_paragraph && (was_short || (is_near_end && (speaks || changes_case))))
            || (is_last && speaks)
        {
            return line.bytes.start;
        }
    }
    text.len()
}

/// Where the paste of a letter without a sign-off ends.
pub fn unsigned_end(text: &str, lines: &[Line]) -> usize {
    prose_end(text, lines, lines[0].bytes.start, false)
}

/// Gives back the person's remark on a one-line paste: "… what should I say?"
fn without_closing_remark(text: &str, paste: Range<usize>) -> usize {
    let pasted = &text[paste.clone()];
    if pasted.trim_end().contains('\n') {
        return paste.end;
    }
    let mut later = sentences(pasted).into_iter().skip(1);
    let remark = later.find(|sentence| SPEAKS_AGAIN.is_match(&pasted[sentence.clone()]));
    remark.map_or(paste.end, |remark| paste.start + remark.start)
}
