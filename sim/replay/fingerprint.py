"""Names the build, so that a difference between builds is not taken for a fault."""

import ast
import hashlib
import platform
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from sim.engine import Engine
from sim.engine.backend import backend_type
from sim.errors import InputError
from sim.files.writing import written_atomically

_PACKAGE = Path(__file__).parents[1]
_DECIDE_NO_RESULT = {"view", "cli"}
_HAVE_DOCSTRINGS = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


@cache
def build_fingerprint(engine: Engine) -> str:
    """Return the version and build as text. Two runs are promised to agree only where this does."""
    python = ".".join(platform.python_version_tuple()[:2])
    return (
        f"dragon-tabletop {metadata.version('dragon-tabletop')} ({source_digest(_PACKAGE)}), "
        f"{backend_type(engine).describe_build()}, numpy {metadata.version('numpy')}, Python {python}, "
        f"{platform.system()} {platform.machine()}"
    )


def build_fingerprints(engines: Iterable[Engine]) -> str:
    """Return the fingerprint of each different engine among some, as one text."""
    return "; ".join(map(build_fingerprint, dict.fromkeys(engines)))


def source_digest(package: Path) -> str:
    """Return a digest of a package's code, without its views, command line, comments and docstrings."""
    paths = sorted(path.relative_to(package).parts for path in package.rglob("*.py"))
    sources = [package.joinpath(*parts).read_bytes() for parts in filter(_DECIDE_NO_RESULT.isdisjoint, paths)]
    # Parsing takes half a second, so the digest is kept beside the bytecode, with the text that it is of.
    text_digest = hashlib.sha256(b"".join([platform.python_version().encode(), *sources])).hexdigest()
    kept = package / "__pycache__" / "source-digest.txt"
    with suppress(OSError):
        kept_for, _, digest = kept.read_text(encoding="ascii").partition(" ")
        if kept_for == text_digest:
            return digest
    digest = hashlib.sha256("".join(map(_code_of, sources)).encode()).hexdigest()[:8]
    with suppress(InputError), written_atomically(kept, make_folder=True) as draft:
        draft.write_text(f"{text_digest} {digest}", encoding="ascii")
    return digest


def _code_of(source: bytes) -> str:
    """Return a module's syntax tree as text, without its docstrings."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, _HAVE_DOCSTRINGS) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]
    return ast.dump(tree)
