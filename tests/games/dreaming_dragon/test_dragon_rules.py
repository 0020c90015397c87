import pytest
from hypothesis import given
from hypothesis import strategies as st

from sim.core.players import seat_players
from sim.errors import InputError
from sim.games.dexterity import rules, wording
from sim.games.dexterity.rules import Attempt, Ending
from sim.games.dreaming_dragon.definition import SEATING
from sim.games.dreaming_dragon.pile import rulebook
from sim.games.dreaming_dragon.state import checkpoint_of, state_of

LIZARDS, EGGS = (tuple(f"{kind}-{n}" for n in range(count)) for kind, count in (("lizard", 29), ("egg", 15)))
BOOK = rulebook(LIZARDS, EGGS)


def new_game(names="Ann,Bo", lizards=29):
    return rules.start(rulebook(LIZARDS[:lizards], EGGS), seat_players(names.split(","), SEATING))


def attempt(removed=0, eggs=0, boxed=0, ending=Ending.REMOVAL):
    return Attempt(ending=ending, removed=LIZARDS[:removed], fallen=EGGS[:eggs] + LIZARDS[:boxed])


def played(state, *attempts):
    """The state after some attempts, each of which is stored and read back as in a game."""
    for each in attempts:
        state = state_of(checkpoint_of(state.turns + 1, rules.apply(BOOK, state, each), {}))
    return state


def test_the_rulebooks_scoring_example():
    end = played(new_game("One,Two,Three,Four"), attempt(7, 2), attempt(8, 1), attempt(5, 0), attempt(9, 3))
    assert end.over
    assert [seat.score for seat in end.seats] == [5, 7, 5, 6]
    assert wording.verdict(end) == "Two wins!"
    assert wording.arithmetic(BOOK, end.seats[1]) == "8 lizards − 1 egg = 7"


def test_scores_stop_at_zero_but_eggs_are_remembered():
    state = played(new_game("Ann"), attempt(1, 3))
    assert state.seats[0].score == 0
    assert "never below 0" in wording.arithmetic(BOOK, state.seats[0])
    assert played(state, attempt(3)).seats[0].score == 1


def test_hooked_lizards_count_and_fallen_ones_go_to_the_box():
    state = played(new_game(), attempt(removed=3, boxed=2))
    assert (state.seats[0].score, state.hooked_attempts, state.boxed) == (3, 1, 2)
    assert (state.targets_left, state.mover, state.winners) == (24, 1, ())


def test_tied_players_share_the_win_and_eggs_left_count_for_nobody():
    end = played(new_game(lizards=2), attempt(1), attempt(1))
    assert wording.verdict(end) == "Ann and Bo share the win!"
    assert end.others_left == 15
    with pytest.raises(ValueError, match="over"):
        rules.apply(BOOK, end, attempt(1))


def test_three_idle_rounds_end_the_game_and_any_change_starts_the_count_again():
    idle = [attempt(ending=Ending.MISSED)] * 5
    nearly = played(new_game(), *idle, attempt(eggs=1), *idle)
    assert not nearly.over
    end = played(nearly, idle[0])
    assert end.over
    assert end.boxed == 29
    assert "box" in wording.why_over(BOOK, end)


@given(st.integers(1, 4), st.lists(st.tuples(*[st.integers(0, 3)] * 3), max_size=60))
def test_pieces_are_conserved(players, deeds):
    state = new_game(",".join("ABCD"[:players]))
    for removed, eggs, boxed in deeds:
        if state.over:
            break
        removed = min(removed, state.targets_left)
        state = played(
            state, attempt(removed, min(eggs, state.others_left), min(boxed, state.targets_left - removed))
        )
        assert sum(len(seat.taken) for seat in state.seats) + state.boxed + state.targets_left == 29
        assert sum(len(seat.dropped) for seat in state.seats) + state.others_left == 15


@pytest.mark.parametrize(
    ("outcome", "words"),
    [
        (attempt(1), "Ann took a lizard."),
        (attempt(2, 1, 1), "Ann took 2 lizards, dropped an egg and knocked a lizard off, into the box."),
        (attempt(ending=Ending.LET_GO), "Ann let go of the lizard, which ends the turn."),
        (attempt(ending=Ending.SLIPPED), "The lizard slipped out of Ann’s pincher."),
        (attempt(ending=Ending.MISSED), "Ann closed the pincher three times and gripped no lizard."),
    ],
)
def test_every_outcome_has_plain_words(outcome, words):
    assert wording.outcome(BOOK, "Ann", outcome) == words


def test_bots_of_one_kind_get_different_names():
    players = seat_players([" Zoë ", "bot:careful", "BOT:Careful"], SEATING)
    assert [(each.name, each.bot) for each in players] == [
        ("Zoë", None),
        ("Careful bot 2", "careful"),
        ("Careful bot 3", "careful"),
    ]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("A,B,C,D,E", "not 5"),
        ("A,,B", "no name"),
        ("Ann,ann", "Two players"),
        ("bot:wise", "bot:careful"),
        ("A\x01b", "control"),
        ("x" * 25, "too long"),
    ],
)
def test_bad_players_are_refused(names, cause):
    with pytest.raises(InputError, match=cause):
        seat_players(names.split(","), SEATING)
