"""Every test in this folder runs once on each back end, and reaches it only through `World`."""

import pytest

from sim.engine import backend


@pytest.fixture(autouse=True, params=backend.ENGINES)
def engine(request, monkeypatch):
    monkeypatch.setattr(backend, "DEFAULT_ENGINE", request.param)
    return request.param
