"""The menu: its first page, setting a game up, the library of recordings and the players' records."""
