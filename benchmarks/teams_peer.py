"""penaltyblog's Dixon-Coles, refitted each Monday on five years, as a process of its own.

benchmarks/teams.py runs it: python -m benchmarks.teams_peer MATCHES.csv FIRST LAST
"""

import json
import sys
from typing import Any

import numpy as np
import pandas as pd
import penaltyblog

DECAY = 0.0018


def fitted(kind: Any, matches: pd.DataFrame) -> Any:
    weights = np.exp(-DECAY * (matches.date.max() - matches.date).dt.days.to_numpy())
    names = ("home_goals", "away_goals", "home", "away")
    model = kind(*(matches[name].to_numpy(copy=True) for name in names), weights)
    model.fit()
    return model


def main(path: str, first: str, last: str) -> None:
    matches = pd.read_csv(path, parse_dates=["date"])
    scored, scores = matches[matches.date.between(first, last)], []
    for _, week in scored.groupby(scored.date.dt.to_period("W")):
        monday = week.date.dt.to_period("W").iloc[0].start_time
        past = matches[matches.date.between(monday - pd.DateOffset(years=5), monday, "left")]
        model = fitted(penaltyblog.models.DixonColesGoalModel, past)
        known = week[week.home.isin(model.teams) & week.away.isin(model.teams)]
        results = np.sign(known.away_goals - known.home_goals) + 1
        for home, away, result in zip(known.home, known.away, results, strict=True):
            error = model.predict(home, away).home_draw_away - np.eye(3)[result]
            scores.append((error.cumsum()[:2] ** 2).mean())
    print(json.dumps({"priced": len(scores), "rps": np.mean(scores)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
