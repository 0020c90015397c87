"""Names that are typed at this computer get the same checks as guests' names."""

import pytest

from sim.core.players import seat_players
from sim.errors import InputError
from sim.games.conan.definition import SEATING


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("An\u200bn", "Two players"),
        ("\u0410nn", "Two players"),
        ("\u3164", "no name"),
        ("\u200bbot:x", "bot:"),
    ],
)
def test_a_name_that_is_unseen_or_looks_like_another_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        seat_players(["Ann", name], SEATING)


def test_a_name_keeps_only_what_is_seen():
    assert [player.name for player in seat_players(["\u202eAnn  B", "Bo"], SEATING)] == ["Ann B", "Bo"]
