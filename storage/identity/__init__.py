"""One team, match and player across all sources, however each of them spells it."""
