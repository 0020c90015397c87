import shutil

from tools.compare_commits import ROOT, RUNS, compare


def test_a_changed_result_is_told_from_a_changed_comment(tmp_path):
    for folder in ("sim", "scenes", "assets"):
        shutil.copytree(ROOT / folder, tmp_path / "copy" / folder)
    runs, source = {"blocks": RUNS["toy blocks"]}, tmp_path / "copy" / "sim" / "engine" / "layout.py"
    source.write_bytes(source.read_bytes() + b"# A comment.\n")
    assert dict(compare(ROOT, tmp_path / "copy", runs)) == {"blocks": True}
    source.write_bytes(source.read_bytes().replace(b"= 9810", b"= 9811"))
    assert dict(compare(ROOT, tmp_path / "copy", runs)) == {"blocks": False}
