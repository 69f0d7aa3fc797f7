-- A review that was stored before this has a verdict only if it was incomplete.

-- +goose Up
ALTER TABLE reviews ADD COLUMN verdict TEXT NOT NULL DEFAULT '';
UPDATE reviews SET verdict = 'incomplete' WHERE NOT complete;
