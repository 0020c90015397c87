"""The flags that Dreaming Dragon adds to the command line."""

from sim.cli.options import GameFlag

FLAGS = (
    GameFlag(
        "--eggs",
        "eggs.count",
        help="Play with this many eggs.",
        refusal="{source} has no eggs. Leave out --eggs.",
        takes=range(16),
    ),
    GameFlag(
        "--place-eggs",
        "eggs.by_hand",
        help="Set the eggs on the pile yourselves.",
        refusal="{name} has no eggs. Leave out --place-eggs.",
        takes=True,
        play_only=True,
    ),
)
