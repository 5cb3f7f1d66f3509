CREATE TABLE scopes (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);

CREATE TABLE logs (
    id INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    session TEXT NOT NULL,
    -- What the ids of its turns start with.
    handle TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL,
    -- Where reading resumes, as JSON.
    position TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    -- Whether some of its turns were left out because another log has them.
    has_copies INTEGER NOT NULL DEFAULT 0
);

-- A turn has the id of its passage.
CREATE TABLE turns (
    id INTEGER PRIMARY KEY,
    log INTEGER NOT NULL,
    number INTEGER NOT NULL,
    scope INTEGER NOT NULL,
    mark INTEGER NOT NULL UNIQUE,
    said INTEGER NOT NULL,
    ended INTEGER NOT NULL,
    -- Empty if it is not known.
    branch TEXT NOT NULL,
    is_typed INTEGER NOT NULL,
    is_for_agents INTEGER NOT NULL,
    has_mend INTEGER NOT NULL,
    steps TEXT NOT NULL
);
CREATE INDEX turns_by_log ON turns (log, number);
CREATE INDEX typed_turns ON turns (scope, ended, log) WHERE is_typed;
CREATE INDEX typed_turns_by_branch ON turns (scope, branch, ended, log) WHERE is_typed;
CREATE INDEX mending_turns ON turns (scope) WHERE has_mend;

-- What finds a turn exactly: the name of a file that it edited, or the signature of an error.
CREATE TABLE labels (
    scope INTEGER,
    kind INTEGER,
    label TEXT,
    turn INTEGER,
    PRIMARY KEY (scope, kind, label, turn)
) WITHOUT ROWID;

-- How many typed prompts hold each term. The empty term counts them all.
CREATE TABLE prompt_terms (
    scope INTEGER,
    term TEXT,
    prompts INTEGER NOT NULL,
    PRIMARY KEY (scope, term)
) WITHOUT ROWID;

-- When each form of a command last worked, by its hash.
CREATE TABLE worked (
    scope INTEGER,
    form INTEGER,
    said INTEGER NOT NULL,
    PRIMARY KEY (scope, form)
) WITHOUT ROWID;
