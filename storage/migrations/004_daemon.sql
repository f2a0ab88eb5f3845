-- What the daemon has asked and how that went. What is due next is worked out from this.

-- When a feed last answered for a job. A job for a whole league has `match_id` 0.
CREATE TABLE polls (
    feed TEXT NOT NULL,
    job TEXT NOT NULL,
    league TEXT NOT NULL,
    match_id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (feed, job, league, match_id)
) WITHOUT ROWID;

-- The columns from `down_since` on describe the present outage, if there is one.
CREATE TABLE feed_states (
    feed TEXT PRIMARY KEY,
    answered_at INTEGER,
    down_since INTEGER,
    failures INTEGER NOT NULL DEFAULT 0,
    failed_at INTEGER,
    retry_at INTEGER,
    unreachable INTEGER NOT NULL DEFAULT 0,  -- no connection could be made
    fault TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;

-- Outages that the owner has been told of, so that each is announced once and ended once.
CREATE TABLE outages (
    subject TEXT PRIMARY KEY,  -- a feed, or 'network'
    since INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE pulse (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    started_at INTEGER NOT NULL,
    beat_at INTEGER NOT NULL,
    stopped INTEGER NOT NULL,
    faults TEXT NOT NULL,  -- JSON: a sentence for each job that is failing
    warming_up TEXT NOT NULL  -- JSON: what each account still waits for
);
