"""How the window and the report grade a joint by how near it is to opening or slipping."""

from typing import NamedTuple


class Grade(NamedTuple):
    """A range of nearness, and how its joints are drawn. The width tells grades apart without colour."""

    caption: str
    colour: str
    width_pixels: float


# Blue, yellow and vermilion stay distinct with each common kind of colour blindness.
GRADES = (
    Grade("under 50%", "#56b4e9", 1.5),
    Grade("50–80%", "#f0e442", 3),
    Grade("over 80%", "#f4511e", 4.5),
)


def grade_of(opening: float, slipping: float) -> Grade:
    """Return the grade of a joint, given how near it is to opening and to slipping, from 0 to 1."""
    nearness = max(opening, slipping)
    return GRADES[(nearness >= 0.5) + (nearness > 0.8)]
