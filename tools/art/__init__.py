"""Builds every model, collider and texture under assets/. Lengths are in mm, with Z up and the table at z=0."""
