"""Scene files: their schema, loading and overrides, and the layout that each describes."""
