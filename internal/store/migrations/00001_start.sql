-- One text serves SQLite and PostgreSQL. Times are Unix milliseconds.
-- A pull request is named as in "gitea/org/app#7", and a repository as in "gitea/org/app".

-- +goose Up
CREATE TABLE work (
    name          TEXT PRIMARY KEY,
    family        TEXT NOT NULL,
    state         TEXT NOT NULL,
    urgent        BOOLEAN NOT NULL,
    job           BIGINT NOT NULL,
    since         BIGINT NOT NULL,
    nudges        BIGINT NOT NULL,
    lease         BIGINT NOT NULL,
    failures      BIGINT NOT NULL,
    failing_since BIGINT NOT NULL,
    crashes       BIGINT NOT NULL,
    intent        TEXT NOT NULL,
    starts        BIGINT NOT NULL,
    reason        TEXT NOT NULL,
    progress      TEXT NOT NULL
);
CREATE INDEX work_by_state ON work (state, family, since);

CREATE TABLE repositories (
    name  TEXT PRIMARY KEY,
    tests BIGINT NOT NULL
);

CREATE TABLE pulls (
    name    TEXT PRIMARY KEY,
    head    TEXT NOT NULL,
    base    TEXT NOT NULL,
    deep    BOOLEAN NOT NULL,
    shadow  BOOLEAN NOT NULL,
    outcome TEXT NOT NULL,
    pending TEXT NOT NULL,
    tries   BIGINT NOT NULL,
    updated BIGINT NOT NULL,
    touched BIGINT NOT NULL,
    threads TEXT NOT NULL
);

CREATE TABLE requests (
    pull     TEXT NOT NULL,
    id       TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    sender   TEXT NOT NULL,
    done     BOOLEAN NOT NULL,
    touched  BIGINT NOT NULL,
    PRIMARY KEY (pull, id)
);

CREATE TABLE reports (
    pull    TEXT NOT NULL,
    head    TEXT NOT NULL,
    path    TEXT NOT NULL,
    url     TEXT NOT NULL,
    shadow  BOOLEAN NOT NULL,
    summary TEXT NOT NULL,
    size    BIGINT NOT NULL,
    touched BIGINT NOT NULL,
    report  BYTEA NOT NULL,
    diff    BYTEA NOT NULL,
    PRIMARY KEY (pull, head, path)
);
CREATE INDEX reports_by_age ON reports (touched, size);

-- A list or a plot reads this table alone, and so none of the reports' bulk.
CREATE TABLE reviews (
    pull     TEXT NOT NULL,
    head     TEXT NOT NULL,
    path     TEXT NOT NULL,
    title    TEXT NOT NULL,
    shadow   BOOLEAN NOT NULL,
    complete BOOLEAN NOT NULL,
    findings BIGINT NOT NULL,
    calls    BIGINT NOT NULL,
    seconds  DOUBLE PRECISION NOT NULL,
    touched  BIGINT NOT NULL,
    PRIMARY KEY (pull, head, path)
);
CREATE INDEX reviews_by_age ON reviews (touched);

CREATE TABLE answers (
    name    TEXT PRIMARY KEY,
    size    BIGINT NOT NULL,
    touched BIGINT NOT NULL,
    answer  BYTEA NOT NULL
);
CREATE INDEX answers_by_age ON answers (touched, size);

CREATE TABLE chores (
    name TEXT PRIMARY KEY,
    done BIGINT NOT NULL
);

CREATE TABLE failures (
    pull    TEXT PRIMARY KEY,
    url     TEXT NOT NULL,
    title   TEXT NOT NULL,
    outcome TEXT NOT NULL,
    reason  TEXT NOT NULL,
    touched BIGINT NOT NULL
);

CREATE TABLE sessions (
    id      TEXT PRIMARY KEY,
    expires BIGINT NOT NULL
);

-- What became of the comments on each merged pull request, as an outcome.Pull in JSON.
CREATE TABLE outcomes (
    pull       TEXT PRIMARY KEY,
    repository TEXT NOT NULL,
    merged     BIGINT NOT NULL,
    outcome    BYTEA NOT NULL
);
CREATE INDEX outcomes_by_repository ON outcomes (repository, merged);

-- The merges that have been dealt with, also those with no review and so no outcome.
CREATE TABLE merges (
    pull TEXT PRIMARY KEY
);

-- A lesson that was removed keeps its row, emptied, so that it is not learned again.
CREATE TABLE lessons (
    id         TEXT PRIMARY KEY,
    repository TEXT NOT NULL,
    explicit   BOOLEAN NOT NULL,
    removed    BOOLEAN NOT NULL,
    learned    BIGINT NOT NULL,
    lesson     BYTEA NOT NULL
);
CREATE INDEX lessons_by_repository ON lessons (repository, learned);
