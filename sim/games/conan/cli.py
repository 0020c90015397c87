"""What Conan adds to the command line: the `odds` command and the `--free` flag."""

from itertools import accumulate
from typing import Annotated

import typer

from sim.cli import options, output
from sim.errors import InputError


def odds(
    dice: Annotated[str, typer.Argument(metavar="DICE", help='Such as "R* R Y"; * brings a free reroll.')],
    armor: Annotated[
        int, typer.Option("--armor", "--armour", min=0, max=100, metavar="N", help="Taken off the successes.")
    ] = 0,
    defence: Annotated[
        str | None, typer.Option("--defense", "--defence", metavar="DICE", help="Guard and armour dice.")
    ] = None,
    scene: Annotated[str, typer.Option("--scene", metavar="SCENE", help="Whose dice.")] = "conan-dragon",
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Give the exact odds of a Conan attack.

    Free rerolls are used to make the mean damage as high as it can be.
    """
    from sim.games.conan.odds import damage, mean, parse
    from sim.games.conan.schema import ConanScene

    attack, guard = parse(dice), () if defence is None else parse(defence)
    loaded = options.scene_from(scene, overrides)
    if not isinstance(loaded, ConanScene):
        raise InputError(f"{scene} is not a Conan scene, so it has no dice. Leave out --scene.")
    chances = damage(loaded.dice.by_letter, attack, armor, guard)
    result = {
        "dice": list(attack),
        "armor": armor,
        "defense": list(guard),
        "damage": {str(count): chance for count, chance in enumerate(chances)},
        "mean": mean(chances),
    }
    or_more = list(accumulate(reversed(chances)))[::-1]
    rows = [(count, f"{chance:7.2%}", f"{or_more[count]:7.2%}") for count, chance in enumerate(chances)]
    against = f"armour {armor}" + f" and {' '.join(guard)}" * bool(guard)
    heading = f"{' '.join(attack)} against {against}: {mean(chances):.2f} damage on average."
    output.report(result, as_json, f"{heading}\n{output.table(('Damage', 'Exactly', 'Or more'), rows)}")


COMMANDS = (odds,)
FLAGS = (
    options.GameFlag(
        "--free",
        "referee",
        help="Conan with no referee.",
        refusal="--free turns Conan's referee off. Use it with conan-dragon, or leave it out.",
        takes=False,
        play_only=True,
    ),
)
