"""The settings of config.toml, one module to a section."""
