-- What became of the comments on each merged pull request, as an outcome.Pull in JSON.

-- +goose Up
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
