"""A reader for each format of model file. Each works within bounds, and returns the same `Triangles`."""
