"""Live sources: how each is asked, and how its answers become sightings."""
