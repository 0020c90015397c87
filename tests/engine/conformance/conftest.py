"""Every test in this folder runs once on each back end, and reaches it only through `World`."""

import pytest

from sim.engine import backend


@pytest.fixture(autouse=True, params=list(backend.ENGINES))
def engine(request, monkeypatch):
    monkeypatch.setitem(backend.ENGINES, "pybullet", backend.ENGINES[request.param])  # the default's name
    return request.param
