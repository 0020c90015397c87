"""Records a study's settings, and checks that a command which resumes it has the same."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from sim.errors import StudyError
from sim.frozen import Frozen
from sim.lab.subject import Change, Subject, changes_between, listed, model_digests, switch_of_base
from sim.scene.schema import AnyScene

FORMAT = 2
OWN_BOTS = "own bots"  # the flag that holds a digest of each bot that a program brings


class PlannedScene(Frozen):
    """A scene with every key resolved, the keys that its user set, and a digest of each of its models."""

    scene: AnyScene
    own_keys: tuple[str, ...] = ()
    model_digests: tuple[str, ...] = ()


class Plan(Frozen):
    """All that decides a study's results. More piles or trials do not change it."""

    format: Literal[2] = 2
    command: str
    scenes: tuple[PlannedScene, ...]
    flags: dict[str, Any]  # by the name that each has on the command line, ready for JSON

    @classmethod
    def of(cls, command: str, subjects: Sequence[Subject], **flags: Any) -> Self:
        """Return the plan of a command on some scenes."""
        scenes = tuple(
            PlannedScene(scene=scene, own_keys=own_keys, model_digests=model_digests(scene))
            for scene, _, own_keys in subjects
        )
        return cls(command=command, scenes=scenes, flags=flags)

    def continuing(self, stored: Self, path: Path, warn: Callable[[str], None], upgraded: bool) -> Self:
        """Return this plan on the scenes of a stored one.

        They may differ only if the product was `upgraded` since, and that has changed a built-in scene.

        Raises:
            StudyError: naming what differs, if the user has changed a flag, a key, a model or a bot.
        """
        if stored.command != self.command:
            raise StudyError(f"The study {path} was made by {stored.command}. Name a new file with --study.")
        refused: list[object] = [
            "a bot's code or arguments" if flag == OWN_BOTS else f"--{flag}"
            for flag, value in stored.flags.items()
            if self.flags.get(flag) != value
        ]
        refused += ["--against"] * (len(stored.scenes) != len(self.scenes))
        drifted: list[Change] = []
        for then, now in zip(stored.scenes, self.scenes, strict=False):
            own, inherited = ("game", "name", *then.own_keys, *now.own_keys), []
            for change in changes_between(then.scene, now.scene):
                if change.is_among(own) or change.key.endswith(".model"):
                    refused.append(change)
                else:
                    inherited.append(change)
            if inherited and (switch := switch_of_base(inherited, own)):
                refused.append(switch)
            drifted += inherited
            refused += ["the model files"] * (then.model_digests != now.model_digests)
        refused += [] if upgraded else drifted
        if refused:
            raise StudyError(
                f"The study {path} was made with other settings ({listed(refused)}). "
                "Repeat its command, or name a new file with --study."
            )
        if drifted:
            warn(f"{path} goes on with the scene that it was made with. Since then: {listed(drifted)}.")
        if OWN_BOTS in self.flags.keys() - stored.flags.keys():
            warn(
                f"{path} knew your bots by name alone. It takes them to be unchanged, and checks from now on."
            )
        return stored.replace(flags=self.flags | stored.flags)
