"""Sticks: take turns to lift a stick off a heap. It is the example in docs/adding-a-game.md."""
