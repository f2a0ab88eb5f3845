"""How good forecasts and bets turned out to be."""
