-- What is known of national teams besides their matches. Teams go by name here, and dates are ISO,
-- so that each file can be imported before or after the results that it belongs with.

CREATE TABLE rankings (
    nation TEXT NOT NULL,
    published TEXT NOT NULL,
    rank INTEGER NOT NULL,
    confederation TEXT NOT NULL,  -- empty if the file does not say
    PRIMARY KEY (nation, published)
) WITHOUT ROWID;

CREATE TABLE former_names (
    former TEXT NOT NULL,
    first_day TEXT NOT NULL,
    last_day TEXT NOT NULL,
    nation TEXT NOT NULL,
    PRIMARY KEY (former, first_day)
) WITHOUT ROWID;

-- FIFA's rankings kept the old name for the team that became Serbia.
INSERT INTO former_names VALUES ('Yugoslavia', '1994-01-01', '2003-02-03', 'Serbia');

CREATE TABLE shootouts (
    day TEXT NOT NULL,
    home TEXT NOT NULL,
    away TEXT NOT NULL,
    winner TEXT NOT NULL,
    PRIMARY KEY (day, home, away)
) WITHOUT ROWID;

CREATE TABLE goal_minutes (
    day TEXT NOT NULL,
    home TEXT NOT NULL,
    away TEXT NOT NULL,
    minutes TEXT NOT NULL,  -- JSON: a list for each side, with null for one that is not known
    PRIMARY KEY (day, home, away)
) WITHOUT ROWID;

CREATE TABLE pots (
    year INTEGER NOT NULL,
    nation TEXT NOT NULL,
    pot INTEGER NOT NULL,
    PRIMARY KEY (year, nation)
) WITHOUT ROWID;

-- When the thirds of the groups in `qualified` go through, `opponent` meets that of `third`.
CREATE TABLE third_places (
    qualified TEXT NOT NULL,  -- such as EFGHIJKL
    opponent TEXT NOT NULL,  -- such as 1A
    third TEXT NOT NULL,
    PRIMARY KEY (qualified, opponent)
) WITHOUT ROWID;
