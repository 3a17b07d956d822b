import json
import re
from pathlib import Path

import pytest

from tests.support.commands import run_command

FIGURES = {"stall_speed_m_s", "stall_speed_flaps_m_s", "top_speed_m_s", "best_climb_m_s", "best_glide_ratio"}
NEVER_FITTED = {"takeoff_roll_m", "ceiling_m"}
DERIVATIVES = "CL Cm CL_alpha Cm_alpha CY_beta Cl_beta Cn_beta CY_p Cl_p Cn_p CL_q Cm_q CY_r Cl_r Cn_r"


def report(*arguments):
    return run_command("report", *arguments)


def strict_json(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


@pytest.fixture
def glider(tmp_path):
    """The one in the manual."""
    manual = (Path(__file__).parents[2] / "docs/aircraft-file.md").read_text(encoding="utf-8")
    path = tmp_path / "glider.toml"
    path.write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1], encoding="utf-8")
    return path


def test_the_json_has_every_promised_key_and_comes_with_a_page(tmp_path):
    done = report("trainer", "--json", "-o", tmp_path / "out.html", "--altitude", 1500, "--airspeed", 55)
    assert done.returncode == 0, done.stderr
    found = strict_json(done.stdout)
    numbers = [found["mass_kg"], found["static_margin"], found["geometry"]["span_m"], found["geometry"]["wing_area_m2"]]
    numbers += [found["performance"][key] for key in FIGURES | NEVER_FITTED]
    numbers += [found["derivatives"][key] for key in DERIVATIVES.split()]
    assert all(isinstance(number, float) for number in numbers)
    assert set(found["fitted"]) == FIGURES
    assert (found["condition"]["altitude_m"], found["condition"]["airspeed_m_s"]) == (1500, 55)
    assert {name: set(mode) for name, mode in found["modes"].items()} == {
        **dict.fromkeys(["short_period", "phugoid", "dutch_roll"], frozenset(["frequency_rad_s", "damping"])),
        **dict.fromkeys(["roll", "spiral"], frozenset(["time_constant_s"])),
    }
    text = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert f"mean chord, at alpha {found['condition']['alpha_deg']:.1f}°" in text
    assert "Modes at 1,500 m and 55.0 m/s" in text and f"{found['performance']['ceiling_m']:,.0f} m" in text
    assert [path.name for path in tmp_path.iterdir()] == ["out.html"]


def test_a_glider_has_nulls_for_what_needs_an_engine_or_flaps(glider):
    found = strict_json(report(glider, "--json", "-o", glider.with_suffix(".html")).stdout)
    given = {key for key in FIGURES | NEVER_FITTED if found["performance"][key] is not None}
    assert given == {"stall_speed_m_s", "best_glide_ratio"} and found["fitted"] == []
    text = glider.with_suffix(".html").read_text(encoding="utf-8")
    assert ">Glide polar<" in text and ">Climb<" not in text


def test_the_table_is_the_default(glider):
    assert re.search(r"Best glide +\d+\.\d to 1 +predicted", report(glider).stdout)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-o", "{folder}/glider.toml"], "is an input"),
        (["-o", "{folder}"], "is a folder"),
        (["-o", "{folder}/missing/out.html"], "does not exist"),
        (["-o", "{folder}/out.html", "--altitude", "nan"], "--altitude must be"),
        (["-o", "{folder}/out.html", "--airspeed", "-5"], "--airspeed must be"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(glider, arguments, words):
    before = glider.read_bytes()
    done = report(glider, *(argument.format(folder=glider.parent) for argument in arguments))
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert words in done.stderr
    assert list(glider.parent.iterdir()) == [glider] and glider.read_bytes() == before
