import re
import runpy
from pathlib import Path

import pytest


@pytest.mark.slow
def test_the_quadplane_hovers_and_then_flies_on_its_wing_for_less_power(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/quadplane.py"), run_name="__main__")
    hover, cruise = ([float(x) for x in re.findall(r"[\d.]+", line)] for line in capsys.readouterr().out.splitlines())
    assert (hover[0], cruise[0]) == pytest.approx((20, 20), abs=0.5)
    assert hover[1] < 1.5 < 16 < cruise[1]
    ideal_w = (5 * 9.81) ** 1.5 / (2 * 1.225 * 4 * 0.114) ** 0.5  # momentum theory, for four discs
    assert 0.4 < ideal_w / (hover[2] * hover[3]) < 0.65
    assert cruise[3] < 0.5 * hover[3]
