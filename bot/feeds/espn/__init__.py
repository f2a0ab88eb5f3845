"""ESPN: fixtures, lineups, box scores, results and one bookmaker, with no key."""
