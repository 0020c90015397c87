"""Scene files: the keys that all games share, loading, overrides and saving."""
