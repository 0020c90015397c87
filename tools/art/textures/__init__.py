"""The table top, and the room's light in the forms that each renderer needs."""
