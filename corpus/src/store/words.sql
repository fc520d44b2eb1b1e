-- The index of words. It follows from `contents`, and any release may change it.

DROP TABLE IF EXISTS index_words;
DROP TABLE IF EXISTS index_texts;
DROP TABLE IF EXISTS index_words_version;

-- A row for each capture with text, which holds plain words. Menus and footers are left out.
CREATE VIRTUAL TABLE index_words USING fts5(title, main, aside, endings, content='', tokenize='ascii');
-- Fewer and larger merges make a crawl faster.
INSERT INTO index_words (index_words, rank) VALUES ('automerge', 16);
INSERT INTO index_words (index_words, rank) VALUES ('crisismerge', 32);

CREATE TABLE index_texts (
    capture INTEGER PRIMARY KEY,
    title TEXT,
    -- The number of words of content.
    length INTEGER NOT NULL,
    -- Its URL is that of a list of posts.
    listing INTEGER NOT NULL,
    -- Twelve bytes for each block of content, by which repeats are found.
    blocks BLOB NOT NULL
);

CREATE TABLE index_words_version (version INTEGER NOT NULL);
