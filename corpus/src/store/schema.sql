-- A corpus of format 3. Times are milliseconds since 1970, UTC.

-- One row.
CREATE TABLE state (
    -- Goes up with each transaction, so that another program can tell what to read again.
    revision INTEGER NOT NULL,
    -- The revision that last wrote the index.
    index_revision INTEGER NOT NULL,
    -- Tells the release and the table of sites that made the index. If it is not ours, the index is made again.
    index_version TEXT NOT NULL,
    -- The last capture that the index has taken in.
    indexed_capture INTEGER NOT NULL
);

-- The latest revisions, each with a random number. It tells a file that went on from one that a backup has replaced.
CREATE TABLE revisions (revision INTEGER PRIMARY KEY, token INTEGER NOT NULL);

-- What was decided.

CREATE TABLE entities (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    status TEXT NOT NULL,
    -- The user has edited it, so it stays even if no rule would make it.
    pinned INTEGER NOT NULL,
    -- It was merged, or lost its last prefix or page. The row stays, so that its id never passes to another.
    gone INTEGER NOT NULL,
    merged_into INTEGER,
    home_page TEXT,
    crawled_elsewhere INTEGER NOT NULL,
    created INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    -- If a rule made it and it is gone, the prefix that it had.
    retired_prefix TEXT,
    -- From 0, with no gaps. The index knows entities by this.
    slot INTEGER NOT NULL,
    -- The revision that last changed it, its prefixes, its start pages or its tags.
    revision INTEGER NOT NULL
);

CREATE INDEX entities_by_revision ON entities (revision);

CREATE TABLE IF NOT EXISTS prefixes (
    entity INTEGER NOT NULL,
    position INTEGER NOT NULL,
    prefix TEXT NOT NULL,
    by_rule INTEGER NOT NULL,
    PRIMARY KEY (entity, position)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS start_pages (
    entity INTEGER NOT NULL,
    position INTEGER NOT NULL,
    url TEXT NOT NULL,
    PRIMARY KEY (entity, position)
) WITHOUT ROWID;

-- A free tag's category is empty.
CREATE TABLE IF NOT EXISTS tags (
    entity INTEGER NOT NULL,
    category TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (entity, category, value)
) WITHOUT ROWID;

-- The default rule's prefix is `*`.
CREATE TABLE IF NOT EXISTS rules (prefix TEXT PRIMARY KEY, boundary TEXT NOT NULL) WITHOUT ROWID;

-- If another tool changes a boundary, the index is made again. Our own transactions end by writing its version.
CREATE TRIGGER prefix_added AFTER INSERT ON prefixes BEGIN UPDATE state SET index_version = ''; END;
CREATE TRIGGER prefix_changed AFTER UPDATE ON prefixes BEGIN UPDATE state SET index_version = ''; END;
CREATE TRIGGER prefix_removed AFTER DELETE ON prefixes BEGIN UPDATE state SET index_version = ''; END;
CREATE TRIGGER rule_added AFTER INSERT ON rules BEGIN UPDATE state SET index_version = ''; END;
CREATE TRIGGER rule_changed AFTER UPDATE ON rules BEGIN UPDATE state SET index_version = ''; END;
CREATE TRIGGER rule_removed AFTER DELETE ON rules BEGIN UPDATE state SET index_version = ''; END;

CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    action TEXT NOT NULL,
    summary TEXT NOT NULL,
    -- The step that last put it in force: itself, or a redo.
    done_by INTEGER NOT NULL,
    -- For an edit that was undone, the step that did so; or 0 if that was for good, in format 1.
    undone_by INTEGER,
    -- As JSON: a crawl's options, or the hosts of the start pages that an edit gave, with the user's seal.
    settings TEXT,
    -- For an edit, as JSON, the values that would undo it; or once it is undone, those that would redo it.
    patch TEXT
);

-- What was seen. Rows of pages and captures are only ever added. Undoing their job or their step hides them.

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY,
    -- The step of the history that started it, and the one that last ran it, which may be a retry.
    step INTEGER NOT NULL,
    run_by INTEGER NOT NULL,
    entity INTEGER NOT NULL,
    status TEXT NOT NULL,
    -- The step that undid it; or 0 if that was for good, in format 1.
    undone_by INTEGER,
    -- The step that hid stored pages which it went through. Until a redo or a retry, it counts as interrupted.
    reopened_by INTEGER,
    -- It set a DISCOVERED entity IN.
    promoted INTEGER NOT NULL,
    created INTEGER NOT NULL,
    ended INTEGER,
    pages INTEGER NOT NULL DEFAULT 0,
    links INTEGER NOT NULL DEFAULT 0,
    errors INTEGER NOT NULL DEFAULT 0,
    waiting INTEGER NOT NULL DEFAULT 0,
    reason TEXT,
    settings TEXT NOT NULL
);

-- Every URL that was tried or linked to.
CREATE TABLE IF NOT EXISTS pages (id INTEGER PRIMARY KEY, url TEXT NOT NULL);

-- Pages that are known with no capture of them or link to them, such as where a check was redirected.
CREATE TABLE noted_pages (page INTEGER PRIMARY KEY);

-- Pages that format 1 read under a URL with a session id, each with the page that it is now.
CREATE TABLE respelt_pages (page INTEGER PRIMARY KEY, heir INTEGER NOT NULL);

-- Every answer for a page. The latest informative one counts.
CREATE TABLE captures (
    id INTEGER PRIMARY KEY,
    page INTEGER NOT NULL,
    time INTEGER NOT NULL,
    -- `live`, `saved`, `archive`, `warc` or `wat`.
    source TEXT NOT NULL,
    -- The job that fetched it, or else the step of the history that added it.
    job INTEGER,
    step INTEGER,
    outcome TEXT NOT NULL,
    status INTEGER,
    -- The page that it redirects to.
    redirect INTEGER,
    -- It may be cut short.
    partial INTEGER NOT NULL,
    rendered INTEGER NOT NULL,
    link_count INTEGER NOT NULL,
    has_text INTEGER NOT NULL,
    has_html INTEGER NOT NULL,
    depth INTEGER,
    media_type TEXT,
    error TEXT
);

CREATE INDEX captures_with_no_text ON captures (id) WHERE NOT has_text AND outcome IN ('page', 'not-rendered');

CREATE TABLE links (
    capture INTEGER PRIMARY KEY,
    -- The ids of the pages that it links to, four bytes each, least significant first.
    targets BLOB NOT NULL,
    -- A byte for each link: 1 in the page's navigation, and 0 in its content. Format 1 and WAT files do not tell.
    places BLOB
);

-- The blobs here and in `bodies` are UTF-8, compressed with Zstandard.
CREATE TABLE contents (
    capture INTEGER PRIMARY KEY,
    title TEXT,
    -- One line for each link.
    anchors BLOB NOT NULL,
    text BLOB,
    -- A byte for each line of the text: 0 in the main text, 1 in other content, and 2 in the navigation. Older formats
    -- did not tell.
    zones BLOB
);

CREATE TABLE bodies (capture INTEGER PRIMARY KEY, html BLOB NOT NULL);

CREATE TABLE imported_links (
    step INTEGER NOT NULL,
    source INTEGER NOT NULL,
    target INTEGER NOT NULL,
    weight INTEGER NOT NULL
);

-- The index. It follows from all the above, and any release may change it. That of words is in words.sql.

CREATE TABLE index_columns (id INTEGER PRIMARY KEY, numbers BLOB NOT NULL);

CREATE TABLE index_citations (slot INTEGER PRIMARY KEY, pages BLOB NOT NULL);
