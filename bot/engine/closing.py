"""Closing-line value: what each bet was worth at the reference close."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from bot.engine.snapshots import Slots, reference_close
from storage import journal, ledger
from storage.database import Database
from storage.history.horizon import Horizon
from storage.history.matches import standing
from strategies.forecast import Forecasts
from strategies.market.control import implied
from strategies.markets import chances
from strategies.vocabulary.observations import Market
from strategies.vocabulary.times import CLOSING_LEAD


def mark_to_close(db: Database, ids: Sequence[int], horizon: Horizon, now: int) -> None:
    """Value the bets on those of these matches that have kicked off."""
    bets = ledger.bets_on(db, ids)
    backed = list({bet.match_id for bet in bets})
    matches = [match for match in standing(db, backed, horizon) if match.kickoff <= now]
    if not matches:
        return
    row_of = {match.id: row for row, match in enumerate(matches)}
    kickoff = np.array([match.kickoff for match in matches])
    close, basis = reference_close(Slots(db, horizon, np.array(list(row_of)), kickoff))
    groups = defaultdict(list)
    for bet in bets:
        if bet.match_id in row_of and basis[row_of[bet.match_id]]:
            groups[bet.market, bet.selection].append(bet)
    # The line may have moved since the bet, so two-way markets are valued on a distribution.
    if all(market == Market.MATCH_ODDS for market, _ in groups):
        fair = Forecasts.of(len(close), outcome=close.outcome)
    else:
        fair = implied(close)
    for (market, selection), group in groups.items():
        rows = np.array([row_of[bet.match_id] for bet in group])
        view = chances(fair, market, selection, [bet.line for bet in group], rows)
        value = view.edge([bet.odds for bet in group])
        # A fill at the close has no later price to be judged by.
        last_look = np.minimum(close.at[rows], kickoff[rows] - CLOSING_LEAD)
        value[np.array([bet.price_seen_at for bet in group]) >= last_look] = np.nan
        journal.note_closing_values(
            db,
            (
                (bet.id, None if np.isnan(clv) else round(clv, 6), basis[row])
                for bet, clv, row in zip(group, value.tolist(), rows, strict=True)
            ),
        )
