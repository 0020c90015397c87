"""Draws what is printed on the board, sheets, tiles, cards, tokens and dice."""
