"""The joints of a stack, as the report draws and lists them."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import sandbox
from lab_helpers import stability

from sim.core.joints import GRADES
from sim.lab.report.contents import write_report


@pytest.mark.parametrize(("axis", "bearing"), [(0, 0), (1, 90)])
def test_the_report_shows_where_a_joint_bears_from_the_side_on_which_it_tips(tmp_path, axis, bearing):
    place = [45 * (axis == 0), 45 * (axis == 1), 30]
    base = {"name": "base", "box_mm": [100, 100, 20], "position_mm": [0, 0, 10]}
    plank = {"name": "<plank>", "box_mm": [100, 100, 20], "position_mm": place}
    scene = sandbox(base, plank, friction=1).replace(placement_error_mm=0)
    write_report(stability(scene, piles=1, metrics=["static_tilt_deg"], workers=1), tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<plank>" not in page
    assert f"From the side, with {bearing}° to the right" in page
    assert f"holds a tilt of at most 26.6° towards {bearing}°" in page

    # The joint runs from -5 to 50 mm, and the plank's weight acts at 45, which is 82% of the way out.
    drawing = ElementTree.fromstring(re.search(r'<svg[^>]*"The joints of the stack".*?</svg>', page)[0])
    joint, force = (each for each in drawing.findall("g") if each.findtext("title").startswith("<plank> on"))
    assert joint[-1].get("stroke") == GRADES[2].colour
    across = np.array(joint[-1].get("d").strip("MZ").split(), dtype=float)[::2]
    share = (float(force.find("circle").get("cx")) - across.min()) / np.ptp(across)
    assert share == pytest.approx(50 / 55, abs=0.005)
    rows = [re.findall(r"<td[^>]*>(.*?)</td>", row) for row in re.findall(r"<tr>.*?</tr>", page)]
    upper, lower = (row for row in rows if row and row[0] in ("&lt;plank&gt; on base", "base on table"))
    assert (upper[1:3], upper[4:]) == (["82%", "0%"], [f"{place[0]}, {place[1]}, 20", "yes"])
    assert lower[-1] == "no"
