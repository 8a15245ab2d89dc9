//! The words around a date that say what kind of statement holds it. Each list is separated by
//! spaces.

pub const UNTIL: &str = "until till til untill through thru throughout";
pub const STARTING: &str = "from since starting beginning effective commencing after post";
pub const PRONOUNS: &str = "i we you he she they it";
pub const DETERMINERS: &str = "the a an my our your his her their its this these those some";
pub const BE: &str = "is are am 'm 're be being im stays stay remains remain gets get";

/// Words that may stand between a preposition and its date.
pub const FILLERS: &str = "the about around approx approximately roughly least sometime early late , : ~ at noon \
    midday midnight am pm lunchtime morning afternoon evening night close business eod cob";

pub const PAST: &str = "was were had did didn't wasn't weren't went came saw met got gave took made spent paid bought \
    sold sent wrote ran left began broke brought built caught chose drove drank ate fell felt flew forgot found grew \
    heard held kept knew learnt lost rang rode said sang slept spoke stood stole swam taught told thought threw woke \
    wore won laid led lit hung dug drew withdrew sank shot stuck struck tore froze blew bit hid outsold became been \
    born ago";
pub const AHEAD: &str = "will 'll won't shall gonna going due need needs must should please pls plz remind expires \
    expire expiring ends deadline coming want wants planning 'd would";
/// Verbs that open an errand.
pub const TASKS: &str = "call ring phone email text send submit finish file pay buy order book renew cancel collect \
    pick drop bring return follow chase check review confirm sign prepare prep deliver ship meet see visit fix post \
    ask tell get take finalise finalize complete reply respond print pack feed water clean move leave skip hold wait \
    avoid";

/// Verbs that put something in the diary, and so point ahead even in the past tense.
pub const ARRANGING: &str = "scheduled booked planned set slated arranged reserved confirmed pencilled penciled \
    promised agreed expected needed required requested extended paused frozen suspended closed blocked approved paid \
    prepaid";
pub const MOVING: &str = "moved moves moving move pushed slipped slips slipping postponed delayed rescheduled deferred \
    shifted bumped brought pulled changed extended switched rebooked adjourned continued relisted put";
/// Participles that describe a state: "office closed Friday".
pub const STATES: &str = "closed booked scheduled planned expected needed required cancelled canceled blocked paused \
    suspended reserved limited reduced delayed postponed locked restricted wanted";

/// Signs of a passing state or a single occasion.
pub const PASSING: &str = "away off out ooo oof pto wfh leave holiday vacation sick ill closed shut down offline \
    unavailable available busy due late early cancelled canceled paused frozen freeze suspended blocked broken booked \
    covering cover covers visiting travelling traveling trip meeting appointment appt interview deadline only just \
    temporarily instead skip rest course trial sale remote remotely home here back hold full short while";
/// What happens to one occasion and leaves the routine as it was.
pub const UPSETTING: &str =
    "cancelled canceled postponed delayed rescheduled rebooked pushed slipped booked instead";
/// Present-tense verbs of routine, which make a bare weekday or month a habit.
pub const ROUTINES: &str = "work works meet meets open opens close closes deliver delivers run runs teach teaches play \
    plays ship ships deploy deploys release releases go goes do does train trains bake bakes pay pays plant prune \
    harvest happens falls resets renews collects bloom blooms flowers peaks take takes bill invoice send sends shop \
    fast eat get";
/// Verbs of lasting states.
pub const STATIVE: &str = "use uses live lives own owns know knows believe speak speaks weigh weighs costs employ \
    employs support supports runs works means belongs";

pub const LASTING: &str = "prefer prefers preference favourite favorite allergic allergy permanently permanent forever \
    henceforth indefinitely annually always whenever thereafter vegetarian vegan";
pub const USUALLY: &str =
    "usually normally typically generally often regularly sometimes tend tends never policy rule";
pub const REPEATING: &str = "daily weekly fortnightly biweekly monthly quarterly yearly annual nightly recurring \
    regular standing";
pub const ANNIVERSARIES: &str = "birthday birthdays bday anniversary born dob birthdate nameday";
pub const CELEBRATING: &str = "party dinner lunch drinks cake gift present card flowers celebration surprise bash gala \
    sale meal table brunch trip";
/// What comes round monthly or weekly without anyone saying so.
pub const CYCLICAL: &str = "rent payday payroll salary salaries wages mortgage billing bins bin recycling trash \
    garbage rubbish timesheets cutoff cleaner prune sow deliveries debit debited";
/// What usually has a slot in the week, and so keeps its weekday unless the clause says otherwise.
pub const FIXTURES: &str = "standup retro sync huddle scrum practice club class choir yoga pilates gym assembly \
    storytime newsletter window shift rota rounds handover";
/// What happens once. With one of these a bare weekday or month is the next one.
pub const OCCASIONS: &str = "appointment appt interview interviews deadline hearing trial deposition mediation exam \
    exams test viva audit inspection survey viewing visit flight trip wedding funeral party gig concert show recital \
    premiere launch demo pitch presentation conference workshop offsite fair festival auction tender bid bids surgery \
    operation op scan biopsy dentist optician orthodontist vet haircut mot install installation fitting pour shoot \
    tasting drill outage election graduation agm sale offer quote application submission entry entries parcel move \
    reunion";
/// Verbs whose simple present tells of one event: "the shearers arrive on Wednesday".
pub const HAPPENING: &str = "arrive arrives fly flies depart departs sail sails expires ends lapses matures finishes \
    launches returns resumes reopens completes see sees delivered installed fitted";
/// Verbs of a change that outlasts its date.
pub const CHANGING: &str = "becomes become becoming joins joining switch switches switching rise rises rising increase \
    increases increasing renamed rebrand rebrands replaces replacing onwards onward effect force effective turns \
    dropping deprecating discontinuing retires retiring relocates relocating merges merging";
pub const BEGINNING: &str = "start starts starting begin begins beginning commence commences";
/// Where something can be "on the 14th" without that being a day.
pub const PREMISES: &str =
    "office offices desk flat apartment room suite ward lab studio reception canteen floor";
