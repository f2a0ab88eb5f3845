"""Polymarket: prices that could really be traded, with the money behind them."""
