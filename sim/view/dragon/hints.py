"""Tints the lizards by what came of trying for each in a copy of the world."""

from sim.games.dreaming_dragon.rehearsal import Risk
from sim.live.link import Link
from sim.live.messages import Question
from sim.scene.resolve import LIZARD

_SAFE, _STUCK, _COSTLY, _UNKNOWN = "#35e06b", "#4f86e8", "#e8281e", "#6f6a68"
_LEGEND = "{} came away safely, {} dropped an egg, {} stuck."
_NAMES = {False: ("Green", "red", "blue"), True: ("Blue", "orange", "white")}  # by the palette


class Hints:
    def __init__(self, question: Question) -> None:
        self._link = Link(question)
        self._measuring = True
        self.tints = dict.fromkeys(question.layout.names(LIZARD), _UNKNOWN)

    def destroy(self) -> None:
        self._link.close()

    def legend(self, colour_blind: bool) -> str:
        colours = _LEGEND.format(*_NAMES[colour_blind])
        return f"{colours} {'Still trying…' if self._measuring else 'Grey is buried.'}"

    def update(self) -> None:
        for report in self._link.reports():
            if isinstance(report, Risk):
                self.tints[report.lizard] = (
                    _COSTLY if report.eggs_lost else _SAFE if report.lizards_won else _STUCK
                )
            else:  # the scout has finished, and hung up
                self._measuring = False
