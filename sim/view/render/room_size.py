"""The size of the room, which its painted walls are made for. Needs no Panda3D."""

HALF_WIDTH_MM = 2600  # it is square, with the table in the middle
HEIGHT_MM = 2600
TABLE_HEIGHT_MM = 750
