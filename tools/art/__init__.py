"""Builds the models, colliders and textures under assets/. Lengths are in mm, with Z up from the table."""
