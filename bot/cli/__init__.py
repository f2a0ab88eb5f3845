"""The command line. Commands are thin, and import heavy modules only when they run."""
