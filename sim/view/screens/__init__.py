"""The menu, the game and the replay viewer. The window shows one at a time."""
