-- +goose Up
ALTER TABLE work ADD COLUMN intent TEXT NOT NULL DEFAULT '';
ALTER TABLE work ADD COLUMN starts BIGINT NOT NULL DEFAULT 0;
ALTER TABLE work ADD COLUMN reason TEXT NOT NULL DEFAULT '';
ALTER TABLE work ADD COLUMN progress TEXT NOT NULL DEFAULT '{}';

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
ALTER TABLE reports ADD COLUMN diff BYTEA;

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
