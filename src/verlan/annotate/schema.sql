-- A Verlan treebank project, format 2 (PRAGMA user_version; PRAGMA application_id spells "Vrln").
-- Times are UTC, in ISO 8601. Characters are counted in code points. Spans include their start, not their end.

CREATE TABLE settings (
    -- language: a code or a folder.  model: a code or a folder.  annotators: 1 or 2 for each post.
    -- engine: that of the model which pre-annotates; '' or no row for its best.
    -- top: the phrase over every sentence, or ''.  salt: the key of pseudonyms, in hexadecimal.
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE labels (
    kind TEXT NOT NULL CHECK (kind IN ('tag', 'phrase', 'function')),
    name TEXT NOT NULL,
    UNIQUE (kind, name)
);

CREATE TABLE annotators (
    id INTEGER PRIMARY KEY CHECK (id > 0),
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    adjudicator INTEGER NOT NULL,
    secret_hash TEXT UNIQUE  -- SHA-256 of the secret in their link; NULL once it is revoked
);

CREATE TABLE posts (
    id INTEGER PRIMARY KEY,
    subcorpus TEXT NOT NULL,
    name TEXT NOT NULL,      -- its id in the imported file, or its number there
    text TEXT NOT NULL,      -- never altered after import
    confidence REAL,         -- the model's, for the least sure sentence of the pre-annotation
    start INTEGER NOT NULL,  -- the revision that annotators start from
    -- The last two columns follow from `versions`, and are kept here for the queue's indexes.
    -- open: it lacks an annotator.  taken: its annotators are at work.  disputed: it awaits adjudication.
    state TEXT NOT NULL CHECK (state IN ('open', 'taken', 'disputed', 'final')),
    final INTEGER            -- the revision to export, when the state is 'final'
);
CREATE INDEX posts_in_order ON posts (state, id);
CREATE INDEX posts_by_confidence ON posts (state, confidence, id);
CREATE INDEX posts_by_name ON posts (subcorpus, name);

CREATE TABLE sources (
    -- Only for posts that came annotated.
    post INTEGER PRIMARY KEY REFERENCES posts,
    format TEXT NOT NULL,
    record TEXT  -- as it was read, with what the editor has no place for; if pseudonymised, only brackets
);

CREATE TABLE revisions (
    -- Every state of every annotation. An edit, an undo and a redo each add a row, and none is ever changed.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    post INTEGER NOT NULL REFERENCES posts,
    owner INTEGER,                         -- as in `versions`; NULL for a pre-annotation or an import
    author INTEGER REFERENCES annotators,  -- NULL likewise
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    action TEXT NOT NULL,                  -- in words, for people
    undo INTEGER,                          -- the revision whose content an undo restores
    redo INTEGER,
    validated INTEGER NOT NULL,            -- as in `content`
    lengths TEXT NOT NULL,                 -- JSON: the number of tokens of each sentence
    -- A JSON object. Words are numbered from 0 through the whole post.
    --   runs:      [[tokens, standard spelling, words, change], ...], which cover the post in order
    --     tokens:  [[start, end, kind], ...], in characters
    --     words:   [[text, tag with any function, pin, lemma or null], ...]
    --     change:  [kind, confidence], or null if the run is spelled as typed
    --   phrases:   [[label with any function, start, end, pin], ...], in words, parents first
    --   breaks:    the first word of each sentence but the first
    --   rejected:  [[category, start, end], ...]: phrases that a re-parse must not bring back
    --   attached:  [[category or '' for words, start, end], ...]: what a re-parse must leave under its parent;
    --              absent from revisions saved in format 1
    --   validated: 0, 1 (words and tags), 2 (trees too) or 3 (functions too: finished)
    --   settled:   in an adjudication, the numbers of the differences that are decided
    -- A pin is 0 (the model's guess), 1 (the category is decided) or 2 (the function is too).
    content TEXT NOT NULL,
    request TEXT  -- the browser's name for the edit, so that one sent twice is saved once
);
CREATE INDEX revisions_by_post ON revisions (post, owner);

CREATE TABLE versions (
    -- Who has taken which post, and where they are. Two blind versions are frozen once both are finished.
    post INTEGER NOT NULL REFERENCES posts,
    owner INTEGER NOT NULL,  -- an annotator, or 0 for the adjudicated version
    revision INTEGER NOT NULL REFERENCES revisions,
    validated INTEGER NOT NULL,  -- that of the revision
    PRIMARY KEY (post, owner)
) WITHOUT ROWID;
CREATE INDEX versions_by_owner ON versions (owner, validated, post);
CREATE INDEX versions_by_revision ON versions (revision);

CREATE TABLE comments (
    id INTEGER PRIMARY KEY,
    post INTEGER NOT NULL REFERENCES posts,
    author INTEGER NOT NULL REFERENCES annotators,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    text TEXT NOT NULL,
    recipient INTEGER REFERENCES annotators,  -- whom an adjudicator answers; they see it while still blind
    request TEXT                              -- as in `revisions`
);
CREATE INDEX comments_by_post ON comments (post);

CREATE TABLE flags (
    post INTEGER NOT NULL REFERENCES posts,
    author INTEGER NOT NULL REFERENCES annotators,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    PRIMARY KEY (post, author)
) WITHOUT ROWID;

CREATE TABLE readings (
    -- An adjudicator has looked at an annotator's question on a post, and so can no longer annotate it blind.
    post INTEGER NOT NULL REFERENCES posts,
    reader INTEGER NOT NULL REFERENCES annotators,
    owner INTEGER NOT NULL REFERENCES annotators,  -- whose version they are shown, and whom they answer
    PRIMARY KEY (post, reader)
) WITHOUT ROWID;
