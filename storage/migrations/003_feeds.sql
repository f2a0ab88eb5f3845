-- What the feeds remember from one run to the next.

-- Kept for a few days, so that a parser's fault can be reproduced. No key is in any column.
CREATE TABLE responses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    feed TEXT NOT NULL,
    url TEXT NOT NULL,
    status INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    size INTEGER NOT NULL,
    fetched_at INTEGER NOT NULL,  -- when this body first came; repeats of it are not stored
    body BLOB NOT NULL  -- zlib
);
CREATE INDEX responses_by_url ON responses (url);
CREATE INDEX responses_by_time ON responses (fetched_at);

CREATE TABLE quotas (
    feed TEXT PRIMARY KEY,
    remaining INTEGER NOT NULL,
    allowance INTEGER NOT NULL,
    resets_at INTEGER NOT NULL
) WITHOUT ROWID;

-- Each file, list of matches or match that `sync` has fetched.
CREATE TABLE synced (
    feed TEXT NOT NULL,
    item TEXT NOT NULL,
    synced_at INTEGER NOT NULL,
    PRIMARY KEY (feed, item)
) WITHOUT ROWID;

-- How far `sync` has come with one source and league, and what stands in its way.
CREATE TABLE backfills (
    feed TEXT NOT NULL,
    league TEXT NOT NULL,
    done INTEGER NOT NULL,
    total INTEGER NOT NULL,
    note TEXT NOT NULL,
    PRIMARY KEY (feed, league)
) WITHOUT ROWID;
