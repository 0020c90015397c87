"""The recording format. One recording is replay, saved game and undo history at once."""
