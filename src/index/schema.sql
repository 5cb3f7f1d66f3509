CREATE TABLE scopes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    -- The sum of its files' stamps. While that holds, no file needs a look.
    stamp INTEGER NOT NULL
);

CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    scope INTEGER NOT NULL,
    path TEXT NOT NULL,
    stamp INTEGER NOT NULL,
    -- Of a file that cannot be read.
    modified INTEGER,
    -- From here to `chars`: what lists are filtered and ordered by. All are null for a file that cannot be read.
    -- 255 for a capture.
    kind INTEGER,
    status INTEGER,
    created INTEGER,
    updated INTEGER,
    expires INTEGER,
    pinned INTEGER,
    importance INTEGER,
    is_finding INTEGER,
    prohibits INTEGER,
    sessions INTEGER,
    chars INTEGER,
    memory_id TEXT,
    -- Whether its `may_replace` names any memory.
    may_replace INTEGER,
    -- Why it cannot be read, or else the record as JSON.
    fault TEXT,
    record TEXT
);
CREATE INDEX files_by_scope ON files (scope, path, stamp);
CREATE INDEX files_by_id ON files (scope, memory_id);
CREATE INDEX cards ON files (scope, status, kind, created, updated, expires, pinned, importance, is_finding, prohibits, sessions, chars);
CREATE INDEX clashing_files ON files (scope) WHERE may_replace;
CREATE INDEX broken_files ON files (scope) WHERE fault IS NOT NULL;

-- A memory's text and labels in lower case, for matching a word that is still being typed.
CREATE TABLE words (file INTEGER PRIMARY KEY, words TEXT NOT NULL);
