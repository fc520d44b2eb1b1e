ALTER TABLE contents ADD COLUMN zones BLOB;

CREATE INDEX captures_with_no_text ON captures (id) WHERE NOT has_text AND outcome IN ('page', 'not-rendered');

PRAGMA user_version = 3;
