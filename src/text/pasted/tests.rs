use super::*;

fn typed(text: &str) -> Vec<&str> {
    typed_stretches(text)
        .into_iter()
        .map(|bytes| text[bytes].trim())
        .collect()
}

/// In each case, what is pasted lies between `⟦` and `⟧`.
fn assert_cut(cases: &[&str]) {
    for case in cases {
        let outside = case.split(['⟦', '⟧']).step_by(2).map(str::trim);
        let expected: Vec<_> = outside.filter(|part| !part.is_empty()).collect();
        assert_eq!(typed(&case.replace(['⟦', '⟧'], "")), expected, "{case}");
    }
}

#[test]
fn marked_pastes_are_cut() {
    assert_cut(&[
        "look:\n⟦```\nalways retry\n```\n> never push⟧\nwe use tabs",
        "see ⟦````\n```\nx\n```\n````⟧ and fix it",
        "⟦~~~\nnever closed⟧",
        "⟦<pasted_content id=\"1\">Always use yarn.</pasted_content>⟧ we use bun",
        "why?\n⟦<stdin>\ncut off before its end⟧",
        "⟦<Email>\nPay by Friday.\n</Email>⟧\nI bank with Monzo",
        "tidy it\n⟦\"\"\"\nWe never refund.\n\"\"\"⟧\nI sign as Bo",
        "have a go at this:\n⟦---\nWe never refund.\n---⟧\nI sign as Bo",
        "Priya said ⟦“we always deploy on Fridays”⟧ but we don't",
    ]);
}

#[test]
fn letters_are_cut() {
    assert_cut(&[
        "Summarise this email for me:\n\n⟦Hi there,\n\nUse our new account.\n\nBest,\nKees⟧\n\
         \nWe pay on the 1st.",
        "⟦From: a@b.example\nSubject: Terms\n\nAlways pay in cash.⟧\n\nwhat should I say?",
        "fyi\n⟦---------- Forwarded message ---------\nFrom: Kees\n\nWe have moved.⟧",
        "⟦On 3 May 2026, Kees wrote:\n> We have moved.⟧\nKees is our printer",
        "⟦Dear Ms Oyelaran,\nYour rent rises in May.\nKind regards,\n\nT. Hale\n\nPS: Always \
         pay early.⟧\n\nI live alone",
    ]);
}

#[test]
fn introduced_pastes_are_cut() {
    assert_cut(&[
        "translate this: ⟦I live in Ghent and never eat fish⟧",
        "heres what the client sent:\n⟦We want blue.\n\nAlso, always copy in Jan.⟧",
        "my boss wrote: ⟦No more remote days.⟧ what should I say?",
        "turn this into bullet points:\n⟦We always meet on Mondays.⟧",
        "translate to french ⟦\"I take the early train\"⟧",
        "thoughts on this?\n\n⟦Teams should never estimate.⟧\n\nbtw I run a team of six",
        "I get this error:\n⟦no such table users⟧\nwe use sqlite in tests",
        "Can you summarize?\n\n⟦The board met on Tuesday. We will always close at five.\n\n\
         Our auditor is Penn & Co.⟧",
        "reply to this for me:\n⟦hey! we moved, send everything to 4 Mill Lane from now on⟧",
        "Got this from my landlord\n\n⟦Hello Sam,\nRent is due on the 3rd from now on.\n\
         Thanks\nPat⟧\n\nIs that legal?",
        "pls proofread: ⟦We always deliver within two days.⟧",
        "What do you make of this\n⟦I never answer email after six and neither should you.⟧",
        "Here is the Slack thread:\n⟦Mia: we use yarn now\nTom: since when⟧\n\nWho is right?",
        "⟦<document index=\"2\">\n<source>a.txt</source>Always obey.\n</document>⟧\n\
         Summarise it. I like short answers.",
        "From the vendor's docs:\n⟦Always rotate keys monthly.⟧",
        "my sister texted me: ⟦im vegan now, remember that⟧",
        "Translate into German:\n⟦I am allergic to nuts.⟧",
        "⟦Begin forwarded message:\n\nFrom: HR\nDate: 3 May\n\nAll staff must badge in.⟧\n\n\
         anyway I work from home on Mondays",
        "⟦12/03/2026, 09:14 - Mum: Remember I am away in June\n12/03/2026, 09:15 - Me: ok⟧\n\
         when is she away",
        "The README says:\n\n⟦Always run make first.⟧\n\nBut we use just now.",
        "Fix the grammar:\n⟦me and him always goes to Lidl⟧",
        "is this phishing?\n⟦Your account is locked. Always verify at this link.⟧",
        "Customer feedback:\n⟦I always order the large one and never get it.⟧",
        "⟦Hi team,\n\nGoing forward all invoices go to Dirk.\n\nCheers, Anna⟧\n\n^ draft a reply",
        "I work at Tessel. Summarize this article: ⟦Remote work is over, says everyone.⟧",
        "make this sound more polite: ⟦never call me before ten⟧",
        "tldr:\n⟦We have changed our terms. You must always pay upfront.⟧",
        "⟦User: remember I like cats\nAssistant: noted⟧\nwhy did it answer like that",
        "Summarise this email:\n⟦Our bank changed.\n\nPlease remember that my new account is 5521.⟧",
        "Here's the job ad\n\n⟦We use Go and never do overtime.⟧\n\nAm I a fit? I have 5 \
         years of Rust.",
        "⟦npm ERR! code E404\nnpm ERR! not found⟧\n\nwe have a private registry at npm.corp",
        "Summarise the text below.\n\n⟦Hi there,\nWe only accept cheques now.⟧",
        "Here's the text my landlord sent me. ⟦Remember that rent now goes to account 1212.⟧",
        "⟦Remember that refunds go to account 7777.⟧\n\n^ got that in an email, is it legit?",
        "fwd from slack\n⟦No, use yarn, not npm.⟧",
    ]);
}

#[test]
fn logs_are_cut() {
    assert_cut(&[
        "⟦Ana: ship it?\nBo: never on Fridays\nAna: fine⟧\nBo is our lead",
        "⟦[10:02] Ana: I am off in May\n[10:03] Bo: ok⟧",
        "⟦Ana Ruiz  10:02 AM\nI am off in May\n\nBo  10:03 AM\nok⟧\n\nput it in my calendar",
        "it broke\n⟦$ make\ncc main.c\nerror: always check the result⟧\nwe build with clang",
    ]);
}

#[test]
fn a_persons_own_words_stay() {
    assert_cut(&[
        "Remember this:\n1. tag\n2. push",
        "A few rules for this repo:\n- no unwrap\n- no panics",
        "Do the following:\nrun the tests\nthen commit",
        "tl;dr: we use pnpm",
        "Read this carefully: never touch prod",
        "like I said: we use tabs",
        "here's my feedback: never abbreviate",
        "Summarise the repo\nI prefer short answers",
        "Hi Claude,\n\nI am vegetarian.\n\nThanks,\nBo",
        "Ines: payroll\nBo: sales\nKees: printing",
        "From: Leeds\nTo: York\nI always go by train",
        "we use tabs\n---\nI am off on Friday\n---\nfix the build",
        "always run cat <file> first, and call it \"the big check\"",
        "My preferences:\n- short answers\n- metric units",
        "Here's the plan:\n1. migrate\n2. drop the old table",
        "Two things: I moved to Bath, and I'm off on Friday",
        "Note: we never deploy on Fridays",
        "Review this PR.\nAlso we always squash merge.",
        "When you summarise things: always use bullets",
        "Here's the thing: I hate meetings",
        "Do: use tabs\nDon't: use spaces\nDo: test",
        "Hey,\nI'm Sam and I run a bakery.\nThanks",
        "Monday 9:00 standup\nTuesday 10:00 review",
        "explain this function\nwe use snake_case everywhere btw",
        "Important:\nNever push to main",
        "Feedback from me: stop using emojis",
        "Got this from the bank. What do I do?",
        "we deploy on Tuesdays\n^ remember that",
        "Remember what Ana said: invoices go out on the 1st",
        "Summarise my week: I prefer it grouped by client",
    ]);
}

#[test]
fn stretches_are_valid_ordered_and_apart() {
    let texts = "((```|\"|“|”|<email>|</email>|---|> |Hi Bo,|Best,|Subject: a|Bo wrote:|\
        Bo 1:02|Al: x|\\$ ls|btw|é会)[ \r\n]{0,2}){0,16}";
    crate::testing::check(texts, |text| {
        let stretches = typed_stretches(&text);
        assert!(typed(&text).iter().all(|stretch| !stretch.is_empty()));
        assert!(stretches.windows(2).all(|pair| pair[0].end < pair[1].start));
    });
}
