"""The bots, and the look-ahead that the expert and the hints share."""
