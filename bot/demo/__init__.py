"""The real daemon on a fast clock, against a loopback server that plays the feeds."""
