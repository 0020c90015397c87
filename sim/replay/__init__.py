"""Sessions and their recordings. One recording is replay, saved game and undo history at once."""
