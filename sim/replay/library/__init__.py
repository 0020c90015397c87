"""The recordings in the user's data folder: what each holds, and what they say of each player."""
