"""The words that the maths, the storage and the service share."""
