-- What the daemon has asked and how that went. What is due next is worked out from this.

-- When a feed was last asked about a match, and answered. Fixture lists have `match_id` 0.
CREATE TABLE polls (
    match_id INTEGER NOT NULL,
    feed TEXT NOT NULL,
    job TEXT NOT NULL,
    league TEXT NOT NULL,
    at INTEGER NOT NULL,
    lineup_id INTEGER NOT NULL,  -- the newest known when the question was put, or 0
    PRIMARY KEY (match_id, feed, job, league)
) WITHOUT ROWID;

CREATE TABLE answers (
    feed TEXT PRIMARY KEY,
    answered_at INTEGER NOT NULL,
    left_out TEXT,  -- the last item that could not be read
    left_out_at INTEGER
) WITHOUT ROWID;

-- Faults that have not cleared. One that holds up the whole feed has an empty job and league.
CREATE TABLE faults (
    feed TEXT NOT NULL,
    job TEXT NOT NULL,
    league TEXT NOT NULL,
    kind TEXT NOT NULL,
    message TEXT NOT NULL,
    since INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    failed_at INTEGER NOT NULL,
    retry_at INTEGER NOT NULL,
    PRIMARY KEY (feed, job, league)
) WITHOUT ROWID;

-- Outages that the owner has been told of, so that each is announced once and ended once.
CREATE TABLE outages (
    subject TEXT PRIMARY KEY,  -- a feed, or 'network'
    since INTEGER NOT NULL,
    message TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE pulse (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    started_at INTEGER NOT NULL,
    beat_at INTEGER NOT NULL,
    stopped INTEGER NOT NULL,
    feeds TEXT NOT NULL,  -- JSON: the feeds in use, which depend on the daemon's own keys
    troubles TEXT NOT NULL,  -- JSON: a sentence for each job that is failing
    warming_up TEXT NOT NULL  -- JSON: what each account still waits for
);
