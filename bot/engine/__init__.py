"""Observations in; forecasts, bets and settlements out."""
