"""Measures the hints in a process of its own, so that the pincher stays quick meanwhile."""

import os
import signal
from contextlib import suppress
from multiprocessing.connection import Connection

from sim.games.dreaming_dragon.game import DreamingDragon
from sim.live.messages import Question


def scout(orders: Connection, reports: Connection, question: Question) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the window's to answer
    if hasattr(os, "nice"):
        os.nice(2)  # the game itself comes first
    game = DreamingDragon(question.layout, question.seed)
    with suppress(ConnectionError), game.begin(question.checkpoint).world as world:
        for risk in game.rehearsals(question.checkpoint).risks(world):
            reports.send(risk)
