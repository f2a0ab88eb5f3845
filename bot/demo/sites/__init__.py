"""The world in each source's wire format, with only the fields that the feeds read."""
