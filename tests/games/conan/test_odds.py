"""Exact odds, against a search of every throw and every order of rerolls."""

from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pytest
from helpers import assert_refused, tabletop, tabletop_json

from sim.errors import InputError
from sim.games.conan import cli as command
from sim.games.conan import odds

FACES = {"R": (0, 1, 1, 2, 2, 3), "O": (0, 0, 1, 1, 2, 2), "Y": (0, 0, 0, 1, 1, 2)}


def brute_force(text, payoff):
    """The best mean payoff, in fractions and with none of the shortcuts of `odds`."""
    dice = text.split()

    @cache
    def best(shown, rerolled):
        options = [Fraction(payoff(sum(shown)))]
        for index, die in enumerate(dice):
            used = sum(dice[other][0] == die[0] for other in rerolled)
            if index not in rerolled and used < dice.count(f"{die[0]}*"):
                after = ((*shown[:index], face, *shown[index + 1 :]) for face in FACES[die[0]])
                options.append(sum(best(faces, rerolled | {index}) for faces in after) / 6)
        return max(options)

    throws = list(product(*(FACES[die[0]] for die in dice)))
    return sum(best(throw, frozenset()) for throw in throws) / len(throws)


def test_plain_dice_match_a_count_of_every_throw():
    throws = [max(0, r + o + y - 1 - g) for r, o, y, g in product(*(FACES[colour] for colour in "ROYO"))]
    expected = [throws.count(damage) / len(throws) for damage in range(7)]
    assert odds.damage(FACES, ("R", "O", "Y"), 1, ("O",)) == pytest.approx(expected)


@pytest.mark.parametrize("text", ["R*", "R* R Y", "O* O* O Y*", "R* O* Y*", "R* R* R* R*", "Y* Y R"])
@pytest.mark.parametrize("armour", [0, 2, 5])
def test_free_rerolls_give_the_highest_mean_damage(text, armour):
    chances = odds.damage(FACES, odds.parse(text), armour)
    assert sum(chances) == pytest.approx(1)
    assert odds.mean(chances) == pytest.approx(brute_force(text, lambda total: max(0, total - armour)))


@pytest.mark.parametrize(("text", "needed"), [("O* O", 2), ("R* O* Y", 5), ("Y* Y* Y*", 4), ("Y*", 3)])
def test_free_rerolls_give_the_best_chance_at_a_test(text, needed):
    best = brute_force(text, lambda total: total >= needed)
    assert odds.at_least(FACES, odds.parse(text), needed) == pytest.approx(best)


def test_both_sides_reroll_to_best_effect():
    def taken(total):
        return -brute_force("Y* Y* O", lambda guard: -max(0, total - 1 - guard))

    chances = odds.damage(FACES, ("R*", "O*"), defence=("Y*", "Y*", "O"), penalty=1)
    assert odds.mean(chances) == pytest.approx(brute_force("R* O*", taken))


def test_a_good_face_is_rerolled_when_only_a_better_one_will_do():
    assert odds.damage(FACES, ("R*",), 2) == pytest.approx((25 / 36, 11 / 36))
    assert odds.damage(FACES, ("R*",), 0) == pytest.approx((1 / 12, 1 / 6, 1 / 2, 1 / 4))


def test_the_largest_pool_is_worked_out():
    # With no armour, each die under its mean is rerolled: a red one then makes 23/12.
    assert odds.mean(odds.damage(FACES, odds.parse("R* " * 12 + "O " * 8))) == pytest.approx(23 + 8)


def test_the_largest_defence_is_worked_out_against_every_power():
    defence = odds.parse("R* " * 4 + "O* " * 4 + "Y* " * 4 + "R R R O O O Y Y")
    stopped = [power - odds.mean(odds.wounds(FACES, power, defence)) for power in range(50)]
    assert stopped[:3] == pytest.approx([0, 1, 2])
    assert np.diff(stopped).min() > -1e-9
    assert stopped[-1] == pytest.approx(odds.mean(odds.successes(FACES, defence)))


def test_dice_may_be_written_loosely():
    assert odds.parse(" r*r, y ") == ("R*", "R", "Y")


@pytest.mark.parametrize("text", ["", " ", "B", "R**", "*", "2R", "R " * 21, "R* " * 13])
def test_other_text_is_refused(text):
    with pytest.raises(InputError):
        odds.parse(text)


def test_the_command():
    result = tabletop_json("odds", "R*", "--armor", 2)
    assert result["damage"] == pytest.approx({"0": 25 / 36, "1": 11 / 36})


def test_the_command_takes_defence_dice_and_corrected_faces(capsys):
    command.odds("R", defence="Y", overrides=["dice.red=[1,1,1,1,1,1]"])
    assert "0.50 damage on average" in capsys.readouterr().out


def test_the_command_refuses_bad_input():
    assert_refused(tabletop("odds", "R G"), "R, O or Y")
    with pytest.raises(InputError, match="not a Conan scene"):
        command.odds("R", scene="easy")
