-- Times are microseconds since 1970 in UTC. DuckDB's foreign keys and enum types are avoided: the former break
-- updates of referenced rows, and changing a column to the latter can leave a crashed file unopenable.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE messages (
    key BIGINT PRIMARY KEY,
    person TEXT NOT NULL,
    workspace TEXT NOT NULL,
    agent TEXT,
    conversation TEXT NOT NULL,
    message TEXT NOT NULL,
    role TEXT NOT NULL,
    speaker TEXT,
    said_at BIGINT NOT NULL,
    text TEXT NOT NULL,
    channel TEXT,
    project TEXT
);

-- The hash of each message that has been taken in, so that none is taken twice.
CREATE TABLE seen (fingerprint HUGEINT PRIMARY KEY);

-- The hashes of what was purged, which keep it from coming back.
CREATE TABLE tombstones (hash BIGINT NOT NULL, laid_at BIGINT NOT NULL);

-- The item that each statement of a Markdown file became, by the statement's hash. Item 0 means none.
CREATE TABLE file_lines (file BIGINT NOT NULL, line BIGINT NOT NULL, item BIGINT NOT NULL);

-- Reflection's progress. A mark counts unless its operation is undone.
CREATE TABLE reflected (message BIGINT NOT NULL, operation BIGINT NOT NULL);

CREATE TABLE operations (
    id BIGINT PRIMARY KEY,
    done_at BIGINT NOT NULL,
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

-- Items are never updated in place: an item is its latest revision. `state` is the item as JSON, less its words.
CREATE TABLE revisions (
    key BIGINT PRIMARY KEY,
    item BIGINT NOT NULL,
    operation BIGINT NOT NULL,
    previous BIGINT NOT NULL,
    wording BIGINT NOT NULL,
    what TEXT NOT NULL,
    present BOOLEAN NOT NULL,
    state TEXT NOT NULL
);

-- An item's words, once for each time they changed, under the key of the revision that changed them.
CREATE TABLE wordings (key BIGINT PRIMARY KEY, item BIGINT NOT NULL, title TEXT, text TEXT NOT NULL, tags TEXT NOT NULL);

-- Keyed by the hash of a model's name and a passage.
CREATE TABLE vectors (key BIGINT PRIMARY KEY, model TEXT NOT NULL, vector BLOB NOT NULL);

CREATE TABLE uses (item BIGINT NOT NULL, used_at BIGINT NOT NULL, day INTEGER);

-- When the reviewer was shown a candidate.
CREATE TABLE shown (item BIGINT NOT NULL, shown_at BIGINT NOT NULL);

CREATE TABLE runs (
    id BIGINT PRIMARY KEY,
    job TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    seconds DOUBLE,
    summary TEXT NOT NULL,
    error TEXT,
    changed BIGINT NOT NULL,
    operation BIGINT,
    -- A job runs for each person apart.
    person TEXT NOT NULL
);
