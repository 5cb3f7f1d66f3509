-- `start` and `end` are byte offsets in the text of the file's record.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL,
    place INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    length INTEGER NOT NULL,
    role INTEGER NOT NULL,
    said INTEGER NOT NULL,
    expires INTEGER,
    scope INTEGER NOT NULL
);
CREATE INDEX passages_by_file ON passages (file, place);

-- Sums over the passages, so that a query reads only those that match.
CREATE TABLE totals (
    scope INTEGER,
    role INTEGER,
    passages INTEGER NOT NULL,
    length INTEGER NOT NULL,
    PRIMARY KEY (scope, role)
) WITHOUT ROWID;
CREATE TABLE session_lengths (
    scope INTEGER,
    file INTEGER,
    length INTEGER NOT NULL,
    PRIMARY KEY (scope, file)
) WITHOUT ROWID;

-- Terms come split already, each behind a prefix for its scope and role.
CREATE VIRTUAL TABLE terms USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'ascii');
INSERT INTO terms (terms, rank) VALUES ('hashsize', 16000000);
CREATE VIRTUAL TABLE postings USING fts5vocab (terms, instance);
