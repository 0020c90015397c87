"""Dexterity games: take pieces off a pile with the pincher, by rules that a scene file gives."""
