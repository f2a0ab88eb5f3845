-- Duels and shots from event files, as counts by position. Only `refit interactions` reads them.

-- An event file need not say which match it is of, so these stand apart from `matches`.
CREATE TABLE event_files (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    events INTEGER NOT NULL,
    UNIQUE (source, key)
);

CREATE TABLE encounters (
    file_id INTEGER NOT NULL REFERENCES event_files ON DELETE CASCADE,
    kind TEXT NOT NULL,  -- 'duel' or 'shot'
    attacking TEXT NOT NULL,  -- the two formations
    defending TEXT NOT NULL,
    attacker TEXT NOT NULL,  -- his position; '' for a shot
    involved TEXT NOT NULL,  -- the defender's position, or the shooter's
    on_pitch TEXT NOT NULL,  -- the outfield positions of that player's side
    times INTEGER NOT NULL
);
CREATE INDEX encounters_by_file ON encounters (file_id);
