"""Files about national teams."""
