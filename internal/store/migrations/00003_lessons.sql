-- A lesson that was removed keeps its row, emptied, so that it is not learned again.

-- +goose Up
CREATE TABLE lessons (
    id         TEXT PRIMARY KEY,
    repository TEXT NOT NULL,
    explicit   BOOLEAN NOT NULL,
    removed    BOOLEAN NOT NULL,
    learned    BIGINT NOT NULL,
    lesson     BYTEA NOT NULL
);
CREATE INDEX lessons_by_repository ON lessons (repository, learned);
