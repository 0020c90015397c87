"""Decodes Draco's compressed meshes, in a process of its own.

The decoder trusts the sizes that a mesh claims and cannot be interrupted, so a damaged one could take all the
memory, hang or crash.
"""

import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from time import monotonic

from sim.engine.geometry import Array
from sim.processes import Channel, Child
from sim.scene.meshes.formats.triangles import FAR_TOO_MUCH, MAX_TRIANGLES, ModelError

TIME_LIMIT_S = 60

_MOST_BYTES = 2**31

DracoMesh = tuple[Array, dict[int, Array]]  # its triangles, and the values of each attribute by its id


def decode_draco(compressed: Iterable[memoryview]) -> Iterator[DracoMesh]:
    """Yield each mesh, decoded.

    Raises:
        ModelError: if one is damaged, or they hold too much together.
    """
    deadline, triangles = monotonic() + TIME_LIMIT_S, 0
    with closing(Child(__name__, "serve", stderr=subprocess.DEVNULL)) as child:
        for data in compressed:
            try:
                mesh: DracoMesh | None = child.ask(bytes(data), deadline - monotonic())
            except (EOFError, TimeoutError):
                raise ModelError("has Draco data that cannot be decoded. Export it again.") from None
            if mesh is None or (triangles := triangles + len(mesh[0])) > MAX_TRIANGLES:
                raise ModelError(FAR_TOO_MUCH)
            yield mesh


def serve(parent: Channel) -> None:
    """Decode each mesh that the parent sends, or answer None if it is too large. This runs in the child."""
    import DracoPy

    if sys.platform == "linux":
        import resource

        # What numpy has reserved already grows with the number of cores.
        reserved = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (reserved + _MOST_BYTES,) * 2)
    while True:
        mesh = DracoPy.decode(parent.receive())
        attributes = {each["unique_id"]: each["data"] for each in mesh.attributes}
        fits = len(mesh.faces) <= MAX_TRIANGLES and len(mesh.points) <= 3 * MAX_TRIANGLES
        parent.send((mesh.faces, attributes) if fits else None)
