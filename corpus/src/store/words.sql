-- The index of words. It follows from `contents`, and any release may change it.

DROP TABLE IF EXISTS index_words;
DROP TABLE IF EXISTS index_texts;
DROP TABLE IF EXISTS index_words_version;

-- A row for each capture with text, which holds plain words. Menus and footers are left out.
--
-- It is FTS4 because its `matchinfo` tells how often a page has a phrase, so that pages can be ranked among those that
-- count on some date. FTS5 ranks among all captures, hidden ones too, and takes five times as long over a common word.
CREATE VIRTUAL TABLE index_words USING fts4(title, main, aside, endings, content="", matchinfo=fts3);
-- Merges are done a little at a time, so that none holds up a crawl.
INSERT INTO index_words (index_words) VALUES ('automerge=16');

CREATE TABLE index_texts (
    capture INTEGER PRIMARY KEY,
    title TEXT,
    -- The number of words of content.
    length INTEGER NOT NULL,
    -- Twelve bytes for each block of content, by which repeats are found.
    blocks BLOB NOT NULL
);

CREATE TABLE index_words_version (version INTEGER NOT NULL);
