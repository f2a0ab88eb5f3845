-- What the accounts did. Money is in integer minor units.

-- Present only where the numbers are not a live record: 'simulated', 'replay' or 'backtest'.
CREATE TABLE labels (label TEXT PRIMARY KEY) WITHOUT ROWID;

-- One row: the last batch that the engine has acted on.
CREATE TABLE bookmark (batch INTEGER NOT NULL);

-- One track record. Changing an account's rules closes its row and opens another.
CREATE TABLE accounts (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    rules TEXT NOT NULL,  -- JSON, as in config.toml
    opened_at INTEGER NOT NULL,
    closed_at INTEGER,
    control_of INTEGER REFERENCES accounts  -- set on the twin that bets the plain consensus
);

CREATE TABLE bets (
    id INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES accounts,
    match_id INTEGER NOT NULL REFERENCES matches,
    market TEXT NOT NULL,
    selection TEXT NOT NULL,
    line REAL NOT NULL,
    book TEXT NOT NULL,
    odds REAL NOT NULL CHECK (odds > 1),
    stake INTEGER NOT NULL CHECK (stake > 0),
    probability REAL NOT NULL,
    edge REAL NOT NULL,
    placed_at INTEGER NOT NULL,
    price_seen_at INTEGER NOT NULL,
    freshness TEXT NOT NULL,
    reasons TEXT NOT NULL,  -- JSON
    UNIQUE (match_id, account_id, market, selection, line)
);

-- An account's balance is the sum of its entries.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES accounts,
    bet_id INTEGER REFERENCES bets,
    kind TEXT NOT NULL CHECK (kind IN ('deposit', 'stake', 'settlement', 'reversal')),
    amount INTEGER NOT NULL,
    status TEXT,  -- how a settlement found the bet
    at INTEGER NOT NULL,
    balance INTEGER  -- the account's, after this entry
);
CREATE INDEX entries_by_bet ON entries (bet_id);
CREATE INDEX entries_by_account ON entries (account_id);

CREATE TRIGGER bets_stay BEFORE UPDATE ON bets
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER bets_remain BEFORE DELETE ON bets
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER entries_stay BEFORE UPDATE ON entries
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER entries_remain BEFORE DELETE ON entries
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;

-- Each bet against the reference close. Derived, and replaced when a better close arrives.
CREATE TABLE closing_values (
    bet_id INTEGER PRIMARY KEY REFERENCES bets,
    clv REAL,  -- NULL where the fill is itself at the close
    basis TEXT NOT NULL  -- 'average', 'pinnacle', or the provisional 'own'
);

CREATE VIEW standing_bets AS
SELECT bets.*,
       coalesce(last.status, 'open') AS status,
       CASE WHEN last.status IS NOT NULL THEN last.amount - bets.stake END AS profit,
       CASE WHEN last.status IS NOT NULL THEN last.at END AS settled_at,
       closing_values.clv,
       closing_values.basis AS clv_basis
FROM bets
JOIN entries AS last ON last.id = (SELECT max(id) FROM entries WHERE bet_id = bets.id)
LEFT JOIN closing_values ON closing_values.bet_id = bets.id;

-- An account's view of a match: the first and the latest, before and after the lineups.
CREATE TABLE forecasts (
    match_id INTEGER NOT NULL REFERENCES matches,
    account_id INTEGER NOT NULL REFERENCES accounts,
    announced INTEGER NOT NULL,
    latest INTEGER NOT NULL,  -- 0 for the first; 1 for the latest, if it differs
    made_at INTEGER NOT NULL,
    p_home REAL NOT NULL,
    p_draw REAL NOT NULL,
    p_away REAL NOT NULL,
    detail TEXT NOT NULL,  -- JSON
    PRIMARY KEY (match_id, account_id, announced, latest)
) WITHOUT ROWID;

-- Why an account did not bet: each reason once for a match, with when it last applied.
CREATE TABLE passes (
    match_id INTEGER NOT NULL REFERENCES matches,
    account_id INTEGER NOT NULL REFERENCES accounts,
    reason TEXT NOT NULL,
    at INTEGER NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (match_id, account_id, reason)
) WITHOUT ROWID;

-- The outbox. The key makes raising an alert twice harmless.
CREATE TABLE alerts (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    raised_at INTEGER NOT NULL,
    late_after INTEGER,
    routed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX alerts_to_route ON alerts (id) WHERE NOT routed;

-- A target is stored by its name in the config. Its address is a secret.
CREATE TABLE deliveries (
    alert_id INTEGER NOT NULL REFERENCES alerts,
    target TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at INTEGER NOT NULL,
    sent_at INTEGER,
    PRIMARY KEY (target, alert_id)
) WITHOUT ROWID;
CREATE INDEX deliveries_to_send ON deliveries (target, alert_id) WHERE sent_at IS NULL;

-- For finding each day's lessons, and news that comes after its match was taught.
CREATE INDEX results_by_time ON results (seen_at);
CREATE INDEX live_results ON results (seen_at) WHERE NOT assumed;
CREATE INDEX live_lineups ON lineups (seen_at) WHERE NOT assumed;
CREATE INDEX live_box_scores ON box_scores (seen_at) WHERE NOT assumed;
