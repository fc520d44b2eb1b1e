-- Times are milliseconds since 1970, UTC.

-- What was decided.

CREATE TABLE entities (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    status TEXT NOT NULL,
    -- The user has edited it, so it stays even if no rule would make it.
    pinned INTEGER NOT NULL,
    -- It was merged or lost its last prefix. The row stays, so that its id is never given again.
    gone INTEGER NOT NULL,
    merged_into INTEGER,
    home_page TEXT,
    crawled_elsewhere INTEGER NOT NULL,
    created INTEGER NOT NULL,
    modified INTEGER NOT NULL
);

CREATE TABLE prefixes (
    entity INTEGER NOT NULL,
    position INTEGER NOT NULL,
    prefix TEXT NOT NULL,
    by_rule INTEGER NOT NULL,
    PRIMARY KEY (entity, position)
) WITHOUT ROWID;

CREATE TABLE start_pages (
    entity INTEGER NOT NULL,
    position INTEGER NOT NULL,
    url TEXT NOT NULL,
    PRIMARY KEY (entity, position)
) WITHOUT ROWID;

-- A free tag's category is empty.
CREATE TABLE tags (
    entity INTEGER NOT NULL,
    category TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (entity, category, value)
) WITHOUT ROWID;

-- The default rule's prefix is `*`.
CREATE TABLE rules (prefix TEXT PRIMARY KEY, boundary TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    action TEXT NOT NULL,
    summary TEXT NOT NULL,
    -- As JSON: a crawl's options, or the hosts of the start pages that an edit gave, with the user's seal.
    settings TEXT,
    undone INTEGER NOT NULL DEFAULT 0,
    -- For an edit, as JSON, the former values of what it changed.
    undo TEXT
);

-- What was seen.

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY,
    entity INTEGER NOT NULL,
    status TEXT NOT NULL,
    -- It set a DISCOVERED entity IN.
    promoted INTEGER NOT NULL,
    settings TEXT NOT NULL,
    created INTEGER NOT NULL,
    ended INTEGER,
    pages INTEGER NOT NULL DEFAULT 0,
    links INTEGER NOT NULL DEFAULT 0,
    errors INTEGER NOT NULL DEFAULT 0,
    waiting INTEGER NOT NULL DEFAULT 0,
    reason TEXT
);

CREATE TABLE pages (id INTEGER PRIMARY KEY, url TEXT NOT NULL);

-- Every try at a page. Its last successful one counts.
CREATE TABLE visits (
    id INTEGER PRIMARY KEY,
    page INTEGER NOT NULL,
    job INTEGER,
    outcome TEXT NOT NULL,
    status INTEGER,
    rendered INTEGER NOT NULL,
    has_text INTEGER NOT NULL,
    -- The ids of the pages that it links or redirects to, four bytes each, least significant first.
    targets BLOB NOT NULL,
    -- For a page saved by hand, the entry of the history that added it.
    entry INTEGER,
    time INTEGER NOT NULL,
    depth INTEGER,
    error TEXT
);

-- Apart from the visits, which are all read on opening.
CREATE TABLE contents (
    visit INTEGER PRIMARY KEY,
    title TEXT,
    -- One line for each target.
    anchors TEXT NOT NULL,
    text TEXT
);

CREATE TABLE imported_links (
    entry INTEGER NOT NULL,
    source INTEGER NOT NULL,
    target INTEGER NOT NULL,
    weight INTEGER NOT NULL
);
