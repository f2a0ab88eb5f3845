"""Player ratings, the lineup gap and the Skellam regression."""
