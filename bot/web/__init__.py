"""The dashboard: read-only, rendered on the server, and loading nothing from the internet."""
