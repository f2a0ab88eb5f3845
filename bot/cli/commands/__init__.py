"""One module to a command or group. Each exports `commands`, which the app finds by itself."""
