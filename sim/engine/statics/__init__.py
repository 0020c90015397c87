"""Limit analysis: whether any contact forces can hold a stack, and up to what tilt. It takes no time step.

What callers must name is here, where they can import it without waiting for SciPy.
"""

from typing import Literal

How = Literal["slid", "tipped", "rolled"]  # These are the ways in which a piece can give way.
PRESENT_TENSE = {"slid": "slides", "tipped": "tips", "rolled": "rolls"}


class CannotJudgeError(Exception):
    """Statics can say nothing sure of these pieces. The message is a sentence that says why."""
