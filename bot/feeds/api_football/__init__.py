"""API-Football v3: fixtures, lineups, ratings, results and odds under one set of ids."""
