"""What holds the packages apart, beyond the contracts that import-linter checks."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

import sim
from sim.core.definition import lay_out
from sim.replay.fingerprint import source_digest
from sim.scene.load import load_scene

PACKAGE = Path(sim.__file__).parent


def test_no_shared_module_but_the_registry_names_a_game():
    naming = re.compile(r"""sim\.games|["'](dreaming-dragon|dexterity|conan|sandbox)["']""")
    found = {
        path.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*.py")
        if path.relative_to(PACKAGE).parts[0] != "games" and naming.search(path.read_text(encoding="utf-8"))
    }
    assert found == {"registry.py"}


@pytest.mark.parametrize(
    ("source", "counts"),
    [
        ("engine/bullet/solver.py", True),
        ("games/dexterity/metrics.py", True),
        ("games/conan/table/floor_plan.py", True),
        ("session/session.py", True),
        ("lab/measure/statistics.py", True),
        ("view/app.py", False),
        ("games/conan/view/controls.py", False),
    ],
)
def test_the_fingerprint_follows_all_code_that_decides_a_result(tmp_path, source, counts):
    copy = shutil.copytree(PACKAGE, tmp_path / "view" / "sim", ignore=shutil.ignore_patterns("__pycache__"))
    (copy / source).write_bytes((copy / source).read_bytes() + b"CHANGED = True\n")
    assert (source_digest(copy) != source_digest(PACKAGE)) == counts


def test_the_fingerprint_ignores_comments_docstrings_and_layout(tmp_path):
    def digest(source):
        (tmp_path / "module.py").write_bytes(source)
        return source_digest(tmp_path)

    plain = digest(b"def f(x):\n    return x + 1\n")
    assert (
        digest(b'"""A module."""\r\ndef f(x):\r\n    """Add."""\r\n    return (x + 1)  # One.\r\n') == plain
    )
    assert digest(b"def f(x):\n    return x + 2\n") != plain


def test_no_folder_has_over_20_files():
    root = Path(__file__).parents[1]
    files = [*PACKAGE.rglob("*.py"), *root.glob("tools/**/*"), *root.glob("tests/**/*")]
    counts = Counter(path.parent for path in files if path.is_file() and path.parent.name != "__pycache__")
    assert {folder: count for folder, count in counts.items() if count > 20} == {}


def test_a_changed_copy_forgets_what_was_worked_out_for_the_original():
    layout = lay_out(load_scene(overrides=["lizards.count=2", "eggs.count=0"]))
    assert "lizard-02" in layout.rows
    assert "lizard-02" not in layout.replace(pieces=layout.pieces[:-1]).rows
