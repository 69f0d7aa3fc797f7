-- What became of the comments on each merged pull request, as an outcome.Pull in JSON.

-- +goose Up
CREATE TABLE outcomes (
    pull       TEXT PRIMARY KEY,
    repository TEXT NOT NULL,
    merged     BIGINT NOT NULL,
    outcome    BYTEA NOT NULL
);
CREATE INDEX outcomes_by_repository ON outcomes (repository, merged);
