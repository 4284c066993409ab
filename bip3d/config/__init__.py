"""Settings: their schema, the presets, and how files and overrides are merged."""
