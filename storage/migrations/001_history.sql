-- What sources said, and when. Observations are only ever added: a change is a later row.

-- One transaction of observations. Its time is the `stored_at` of every row in it.
CREATE TABLE batches (
    id INTEGER PRIMARY KEY,
    stored_at INTEGER NOT NULL,
    origin TEXT NOT NULL,
    live INTEGER NOT NULL  -- the daemon fetched it, and the engine decided on it at once
);

CREATE TABLE teams (
    id INTEGER PRIMARY KEY,
    country TEXT NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (country, name)
);

-- What each source calls a team. `key` is the source's id for it, or '' if it has none.
CREATE TABLE team_names (
    country TEXT NOT NULL,
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    team_id INTEGER NOT NULL REFERENCES teams,
    PRIMARY KEY (country, source, name, key)
) WITHOUT ROWID;
CREATE INDEX team_names_by_team ON team_names (team_id);

-- Names that might belong to a known team. Their matches wait until that is settled.
CREATE TABLE unresolved_names (
    country TEXT NOT NULL,
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    league TEXT NOT NULL,
    kickoff INTEGER NOT NULL,  -- of the latest match that it blocked
    suggestion TEXT,
    PRIMARY KEY (country, source, name, key)
) WITHOUT ROWID;

-- The sightings from files that wait, as JSON. A feed simply says its own again.
CREATE TABLE held_sightings (
    digest TEXT PRIMARY KEY,
    country TEXT NOT NULL,
    kickoff INTEGER NOT NULL,
    sighting TEXT NOT NULL
);

CREATE TABLE players (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (source, key)
);
CREATE INDEX players_by_name ON players (source, name);

-- The same person in another source. Each link is stored in both directions.
CREATE TABLE player_links (
    player_id INTEGER NOT NULL REFERENCES players,
    source TEXT NOT NULL,
    linked_id INTEGER NOT NULL REFERENCES players,
    batch INTEGER NOT NULL REFERENCES batches,
    PRIMARY KEY (player_id, source)
) WITHOUT ROWID;

-- `kickoff`, `timed` and `status` repeat the latest row of `schedules`, but a result makes the
-- status 'finished'.
CREATE TABLE matches (
    id INTEGER PRIMARY KEY,
    league TEXT NOT NULL,
    home_id INTEGER NOT NULL REFERENCES teams,
    away_id INTEGER NOT NULL REFERENCES teams,
    kickoff INTEGER NOT NULL,
    timed INTEGER NOT NULL,
    status TEXT NOT NULL,
    neutral INTEGER NOT NULL,
    tournament TEXT NOT NULL
);
CREATE INDEX matches_by_league ON matches (league, kickoff);
CREATE INDEX matches_by_pairing ON matches (home_id, away_id, kickoff);
CREATE INDEX matches_by_visitor ON matches (away_id);

-- Each source's own word on a fixture, so that repeating it moves nothing.
CREATE TABLE claims (
    match_id INTEGER NOT NULL REFERENCES matches,
    source TEXT NOT NULL,
    kind INTEGER NOT NULL,  -- storage.identity.fixtures.Kind
    kickoff INTEGER NOT NULL,
    timed INTEGER NOT NULL,
    status TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (match_id, source, kind, kickoff, timed)
) WITHOUT ROWID;

CREATE TABLE match_keys (
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    match_id INTEGER NOT NULL REFERENCES matches,
    PRIMARY KEY (source, key)
) WITHOUT ROWID;
CREATE INDEX match_keys_by_match ON match_keys (match_id);

-- The matches that a batch added to or re-timed, and the earliest `seen_at` that it wrote.
CREATE TABLE changes (
    batch INTEGER NOT NULL REFERENCES batches,
    match_id INTEGER NOT NULL REFERENCES matches,
    seen_at INTEGER NOT NULL,
    PRIMARY KEY (batch, match_id)
) WITHOUT ROWID;

-- Below, `assumed` (for a quote, a `stage` above 0) says that `seen_at` was worked out from the
-- kick-off. It is worked out again when a later file gives a better kick-off.

-- Imported history has `status` 'scheduled' here, ahead of the match: its result finishes it.
CREATE TABLE schedules (
    match_id INTEGER NOT NULL REFERENCES matches,
    batch INTEGER NOT NULL REFERENCES batches,
    seen_at INTEGER NOT NULL,
    assumed INTEGER NOT NULL,
    source TEXT NOT NULL,
    kickoff INTEGER NOT NULL,
    timed INTEGER NOT NULL,
    status TEXT NOT NULL,
    PRIMARY KEY (match_id, batch, seen_at)
) WITHOUT ROWID;

-- The row of the latest batch stands. It carries over the statistics of those before it.
CREATE TABLE results (
    match_id INTEGER NOT NULL REFERENCES matches,
    batch INTEGER NOT NULL REFERENCES batches,
    seen_at INTEGER NOT NULL,
    assumed INTEGER NOT NULL,
    source TEXT NOT NULL,
    home_goals INTEGER,  -- after 90 minutes; NULL if extra time hides it
    away_goals INTEGER,
    home_final INTEGER NOT NULL,
    away_final INTEGER NOT NULL,
    home_shots INTEGER,
    away_shots INTEGER,
    home_shots_on_target INTEGER,
    away_shots_on_target INTEGER,
    home_corners INTEGER,
    away_corners INTEGER,
    home_xg REAL,
    away_xg REAL,
    shootout_winner TEXT,
    PRIMARY KEY (match_id, batch)
) WITHOUT ROWID;

-- Odds are in the order of the market's selections.
CREATE TABLE quotes (
    match_id INTEGER NOT NULL REFERENCES matches,
    market TEXT NOT NULL,
    book TEXT NOT NULL,
    line REAL NOT NULL,
    seen_at INTEGER NOT NULL,
    batch INTEGER NOT NULL REFERENCES batches,
    stage INTEGER NOT NULL,
    priced_at INTEGER,  -- NULL if a live price has no timestamp, and in imported history
    odds_1 REAL,
    odds_2 REAL,
    odds_3 REAL,
    depth TEXT,  -- JSON, three numbers or nulls
    midpoint TEXT,  -- the same
    PRIMARY KEY (match_id, market, book, line, seen_at, batch)
) WITHOUT ROWID;

CREATE TABLE lineups (
    id INTEGER PRIMARY KEY,
    match_id INTEGER NOT NULL REFERENCES matches,
    batch INTEGER NOT NULL REFERENCES batches,
    seen_at INTEGER NOT NULL,
    assumed INTEGER NOT NULL,
    source TEXT NOT NULL,
    home_formation TEXT NOT NULL,
    away_formation TEXT NOT NULL,
    bench_complete INTEGER NOT NULL
);
CREATE INDEX lineups_by_match ON lineups (match_id, source);

CREATE TABLE picks (
    lineup_id INTEGER NOT NULL REFERENCES lineups,
    side INTEGER NOT NULL,  -- 0 home, 1 away
    place INTEGER NOT NULL,  -- 0 to 10 start; the bench is 11 to 25
    player_id INTEGER NOT NULL REFERENCES players,
    position TEXT NOT NULL,
    PRIMARY KEY (lineup_id, side, place)
) WITHOUT ROWID;

CREATE TABLE box_scores (
    id INTEGER PRIMARY KEY,
    match_id INTEGER NOT NULL REFERENCES matches,
    batch INTEGER NOT NULL REFERENCES batches,
    seen_at INTEGER NOT NULL,
    assumed INTEGER NOT NULL,
    source TEXT NOT NULL
);
CREATE INDEX box_scores_by_match ON box_scores (match_id, source);

CREATE TABLE performances (
    box_score_id INTEGER NOT NULL REFERENCES box_scores,
    player_id INTEGER NOT NULL REFERENCES players,
    minutes REAL,
    rating REAL,
    goals REAL,
    assists REAL,
    shots REAL,
    shots_on_target REAL,
    fouls_committed REAL,
    fouls_suffered REAL,
    offsides REAL,
    saves REAL,
    yellow REAL,
    red REAL,
    key_passes REAL,
    xg REAL,
    xa REAL,
    xg_chain REAL,
    PRIMARY KEY (box_score_id, player_id)
) WITHOUT ROWID;

-- The files in the watched folder that have been tried, by size and time of change.
CREATE TABLE inbox_files (path TEXT PRIMARY KEY, version TEXT NOT NULL) WITHOUT ROWID;
