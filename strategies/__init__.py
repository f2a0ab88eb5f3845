"""The maths: no I/O, no clock, no database."""
