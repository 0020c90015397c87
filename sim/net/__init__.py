"""Play over a network: the host who seats guests and relays the simulation, and the guest who joins."""
