-- Format 2. docs/store.md describes the views at the end, which are the part that stays the same.
--
-- Times are in UTC, and an empty list is NULL. DuckDB's foreign keys and enum types are avoided: the former break
-- updates of referenced rows, and changing a column to the latter can leave a crashed file unopenable.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- Items

-- Items are never updated in place: an item is its latest revision. Its other parts are in the tables below, under
-- the key of the revision that wrote them.
CREATE TABLE revisions (
    key BIGINT PRIMARY KEY,
    wording BIGINT NOT NULL,
    evidence BIGINT NOT NULL,
    has_links BOOLEAN NOT NULL,
    has_proposal BOOLEAN NOT NULL,
    operation BIGINT NOT NULL,
    written_at TIMESTAMP NOT NULL,
    previous BIGINT,
    effect TEXT NOT NULL,
    -- False where it undoes the item's creation.
    present BOOLEAN NOT NULL,
    -- identity
    item BIGINT NOT NULL,
    uid BIGINT NOT NULL,
    version BIGINT NOT NULL,
    layer TEXT NOT NULL,
    kind TEXT NOT NULL,
    -- lifecycle
    status TEXT NOT NULL,
    cause TEXT,
    reason TEXT NOT NULL,
    confirmed BOOLEAN NOT NULL,
    pinned BOOLEAN NOT NULL,
    expires_at TIMESTAMP,
    returns_at TIMESTAMP,
    overtaken BOOLEAN NOT NULL,
    made_core BOOLEAN NOT NULL,
    nominated BOOLEAN NOT NULL,
    -- reach
    scope TEXT NOT NULL,
    person TEXT NOT NULL,
    workspace TEXT NOT NULL,
    agent TEXT,
    department TEXT,
    project BIGINT,
    standing BOOLEAN NOT NULL,
    -- assessment
    importance TINYINT NOT NULL,
    confidence FLOAT NOT NULL,
    explicit BOOLEAN NOT NULL,
    plain_correction BOOLEAN NOT NULL,
    signals TEXT[],
    created_at TIMESTAMP NOT NULL,
    updated_at TIMESTAMP NOT NULL
);

CREATE TABLE wordings (
    key BIGINT PRIMARY KEY,
    item BIGINT NOT NULL,
    -- NULL where it is derived from the text.
    title TEXT,
    text TEXT NOT NULL,
    tags TEXT[],
    worded_by TEXT NOT NULL
);

CREATE TABLE evidence (
    key BIGINT NOT NULL,
    item BIGINT NOT NULL,
    position INTEGER NOT NULL,
    said_at TIMESTAMP NOT NULL,
    -- origin     place                    detail
    -- message    its conversation         its id
    -- line       its file                 its number
    -- command    the agent, if any        the request's id
    -- withheld   the teammate who knows
    origin TEXT NOT NULL,
    place TEXT,
    detail TEXT,
    -- person, other, agent or unknown. NULL for a message that is only context.
    speaker TEXT,
    speaker_name TEXT,
    quote TEXT
);
CREATE INDEX evidence_by_key ON evidence (key);

-- The target is an item, except for `alias`, where it is a uid, and `about`, where it is a subject.
CREATE TABLE links (
    key BIGINT NOT NULL,
    item BIGINT NOT NULL,
    position INTEGER NOT NULL,
    relation TEXT NOT NULL,
    target BIGINT NOT NULL
);

CREATE TABLE proposals (
    key BIGINT PRIMARY KEY,
    item BIGINT NOT NULL,
    action TEXT NOT NULL,
    reason TEXT NOT NULL,
    -- What a change would set.
    has_edit BOOLEAN NOT NULL,
    title TEXT,
    text TEXT,
    sets_tags BOOLEAN NOT NULL,
    tags TEXT[],
    kind TEXT,
    importance TINYINT,
    expires TEXT
);

-- When an item's fields last changed, as of a revision, where a merge brought that from another home.
CREATE TABLE stamps (
    revision BIGINT NOT NULL,
    item BIGINT NOT NULL,
    fields TEXT[],
    changed_at TIMESTAMP[],
    refusals BIGINT NOT NULL,
    earlier_texts BIGINT[]
);

CREATE TABLE projects (
    id BIGINT NOT NULL,
    -- Rises in the order in which they were first seen.
    position INTEGER NOT NULL,
    person TEXT NOT NULL,
    name TEXT NOT NULL,
    other_names TEXT[],
    remotes TEXT[],
    first_commits TEXT[],
    clones TEXT[]
);

-- The people, clients, systems and other names that items are about.
CREATE TABLE subjects (id BIGINT NOT NULL, person TEXT NOT NULL, name TEXT NOT NULL, other_names TEXT[]);

-- Conversations

CREATE TABLE conversations (
    id BIGINT NOT NULL,
    person TEXT NOT NULL,
    name TEXT NOT NULL,
    title TEXT,
    agent TEXT,
    channel TEXT,
    project BIGINT,
    started_at TIMESTAMP NOT NULL,
    ended_at TIMESTAMP NOT NULL
);

CREATE TABLE messages (
    key BIGINT PRIMARY KEY,
    person TEXT NOT NULL,
    workspace TEXT NOT NULL,
    agent TEXT,
    conversation TEXT NOT NULL,
    message TEXT NOT NULL,
    role TEXT NOT NULL,
    speaker TEXT,
    said_at TIMESTAMP NOT NULL,
    -- False if `said_at` is only when it arrived.
    is_dated BOOLEAN NOT NULL,
    text TEXT NOT NULL,
    channel TEXT,
    project BIGINT,
    conversation_id BIGINT NOT NULL
);

-- The conversations that are off the record at present.
CREATE TABLE withholdings (conversation_id BIGINT NOT NULL, since TIMESTAMP NOT NULL, is_open_ended BOOLEAN NOT NULL);

-- What has been taken in, and what is kept out

-- The hash of each message that has been taken in, so that none is taken twice.
CREATE TABLE seen (fingerprint HUGEINT PRIMARY KEY);

-- The item that each statement of a Markdown file became, if any, by the statement's hash.
CREATE TABLE file_lines (file BIGINT NOT NULL, line BIGINT NOT NULL, item BIGINT);

-- Reflection's progress. A mark counts unless its operation is undone.
CREATE TABLE reflected (message BIGINT NOT NULL, operation BIGINT NOT NULL);

-- Only ever added to. `Tombstone` explains the columns.
CREATE TABLE tombstones (
    key BIGINT NOT NULL,
    operation BIGINT,
    id BIGINT NOT NULL,
    person TEXT,
    refusal TEXT NOT NULL,
    laid_at TIMESTAMP NOT NULL,
    scope TEXT,
    project BIGINT,
    repository BIGINT,
    item BIGINT,
    phrase_hashes BIGINT[],
    phrase_shapes BIGINT[],
    covers_quotes BOOLEAN NOT NULL,
    messages BIGINT[],
    spared BIGINT[],
    patches TIMESTAMP[]
);

-- The log

CREATE TABLE operations (
    id BIGINT PRIMARY KEY,
    done_at TIMESTAMP NOT NULL,
    person TEXT,
    agent TEXT,
    action TEXT NOT NULL,
    reason TEXT NOT NULL,
    changes BIGINT NOT NULL,
    undoes BIGINT,
    undone_by BIGINT,
    request TEXT,
    -- Who is shown it, if it changed no item.
    notice TEXT
);

CREATE TABLE runs (
    id BIGINT PRIMARY KEY,
    job TEXT NOT NULL,
    started_at TIMESTAMP NOT NULL,
    seconds DOUBLE,
    summary TEXT NOT NULL,
    error TEXT,
    changed BIGINT NOT NULL,
    operation BIGINT,
    -- A job runs for each person apart.
    person TEXT NOT NULL
);

-- Use

-- `day` is the local one, as yyyymmdd, and NULL where the item was only part of a briefing.
CREATE TABLE uses (item BIGINT NOT NULL, used_at TIMESTAMP NOT NULL, day INTEGER);

-- What exports have added to the counts.
CREATE TABLE imported_uses (item BIGINT NOT NULL, times BIGINT NOT NULL, days BIGINT NOT NULL, last_at TIMESTAMP);

-- When the reviewer was shown a candidate.
CREATE TABLE shown (item BIGINT NOT NULL, shown_at TIMESTAMP NOT NULL);

-- Keyed by the hash of a model's name and a passage.
CREATE TABLE vectors (key BIGINT PRIMARY KEY, model TEXT NOT NULL, vector BLOB NOT NULL);

-- The team. These tables are empty for someone who has never changed it.

CREATE TABLE users (
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    department TEXT,
    -- The current one first.
    workspaces TEXT[],
    has_had_access BOOLEAN NOT NULL,
    removed BOOLEAN NOT NULL
);

CREATE TABLE workspaces (name TEXT NOT NULL);

CREATE TABLE agents (
    name TEXT NOT NULL,
    person TEXT NOT NULL,
    workspace TEXT NOT NULL,
    department TEXT,
    scope TEXT,
    public BOOLEAN NOT NULL
);

CREATE TABLE tokens (
    id TEXT NOT NULL,
    hash TEXT NOT NULL,
    person TEXT NOT NULL,
    agent TEXT,
    created_by TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL,
    invitation BOOLEAN NOT NULL
);

-- The memories that were added to an IDENTITY.md.
CREATE TABLE patches (
    number BIGINT NOT NULL,
    agent TEXT,
    item BIGINT NOT NULL,
    text TEXT NOT NULL,
    added_by TEXT NOT NULL,
    added_at TIMESTAMP NOT NULL,
    added_reason TEXT NOT NULL,
    added_operation BIGINT NOT NULL,
    reverted_by TEXT,
    reverted_at TIMESTAMP,
    reverted_reason TEXT,
    reverted_operation BIGINT
);

-- Views, for people who open a backup

CREATE VIEW latest_revisions AS
WITH latest AS (
    -- The same scramble as `ItemId`'s.
    SELECT *, item * 20737779 % 33554432 AS scrambled, '0123456789abcdefghjkmnpqrstvwxyz' AS digits
    FROM revisions
    WHERE key IN (SELECT max(key) FROM revisions GROUP BY item) AND present
)
SELECT
    digits[1 + (scrambled >> 20)] || digits[1 + (scrambled >> 15) % 32] || digits[1 + (scrambled >> 10) % 32]
        || digits[1 + (scrambled >> 5) % 32] || digits[1 + scrambled % 32] AS id,
    * EXCLUDE (scrambled, digits)
FROM latest;

CREATE VIEW current_items AS
SELECT
    latest.id, printf('%016x', latest.uid) AS uid, latest.version, wordings.title, wordings.text,
    coalesce(wordings.tags, []) AS tags, wordings.worded_by, latest.layer, latest.kind, latest.status, latest.cause,
    latest.reason, proposals.action AS proposal, latest.scope, latest.person, latest.workspace, latest.agent,
    projects.name AS project, projects.remotes[-1] AS remote, latest.standing, latest.pinned, latest.importance,
    latest.confidence, latest.expires_at, latest.created_at, latest.updated_at
FROM latest_revisions AS latest
JOIN wordings ON wordings.key = latest.wording
LEFT JOIN proposals ON proposals.key = latest.key
LEFT JOIN projects ON projects.id = latest.project;

CREATE VIEW current_evidence AS
SELECT
    latest.id AS item, evidence.quote, coalesce(evidence.speaker_name, evidence.speaker) AS speaker, evidence.origin,
    evidence.place, evidence.detail, evidence.said_at
FROM latest_revisions AS latest
JOIN evidence ON evidence.key = latest.evidence
WHERE evidence.speaker IS NOT NULL;

CREATE VIEW current_messages AS
SELECT
    messages.person, messages.conversation, conversations.title, messages.message, messages.role, messages.speaker,
    messages.said_at, messages.text, messages.channel, projects.name AS project
FROM messages
JOIN conversations ON conversations.id = messages.conversation_id
LEFT JOIN projects ON projects.id = messages.project;
