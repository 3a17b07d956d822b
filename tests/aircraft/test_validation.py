import re
import tomllib
from importlib.resources import files
from pathlib import Path

import pytest

import hingeline
from hingeline.aircraft.file import builtin_description, builtin_names, description_from_tables
from hingeline.aircraft.nearby_files import NearbyFiles
from hingeline.aircraft.validation import unit_warnings
from tests.support.layouts import BIPLANE, V_TAIL_GLIDER
from tests.support.toys import builtin, scaled


@pytest.mark.parametrize(
    ("name", "key", "value", "note"),
    [
        ("trainer", "mass_kg", "1.111", "mass.mass_kg, 1.111, is far too small .* kilograms"),
        ("trainer", "mass_kg", "1111000", "mass.mass_kg, 1,111,000, is far too large"),
        ("trainer", "inertia_kg_m2", "[1.3, 1.8, 2.7]", "mass.inertia_kg_m2 is far too small"),
        ("trainer", "power_kw", "119000", "power_kw, 119,000 in all, is far too large .* kW"),
        ("jet", "thrust_n", "56", "thrust_n, 56 in all, is far too small .* newtons"),
        ("jet", "reheat_thrust_n", "89e6", "reheat_thrust_n, .* is far too large"),
    ],
)
def test_a_value_in_the_wrong_unit_gets_one_note(tmp_path, name, key, value, note):
    text = (files("hingeline.aircraft") / "builtin" / f"{name}.toml").read_text(encoding="utf-8")
    (tmp_path / "mine.toml").write_text(re.sub(rf"(?m)^{key} = .*", f"{key} = {value}", text), encoding="utf-8")
    (found,) = (each for each in hingeline.load(tmp_path / "mine.toml", fit=False).notes if "far too" in each)
    assert re.match(note, found)


@pytest.mark.parametrize(
    ("right", "wrong", "note"),
    [
        ("capacity_ah = 5.0", "capacity_ah = 5000", "battery.capacity_ah .* not mAh"),
        ("resistance_ohm = 0.06", "resistance_ohm = 60", r"engines\['nose'\].resistance_ohm .* milliohms"),
        ("resistance_ohm = 0.015", "resistance_ohm = 15", "battery.resistance_ohm .* milliohms"),
        ("diameter_m = 0.28", "diameter_m = 11", r"engines\['nose'\].diameter_m .* inch"),
        ("rate_deg_s = 300.0", "rate_deg_s = 0.12", "servo.rate_deg_s .* for 60°"),
    ],
)
def test_a_datasheets_own_unit_gets_one_note(right, wrong, note):
    sample = Path(__file__).parents[1] / "samples" / "aircraft-v1-electric.toml"
    tables = tomllib.loads(sample.read_text(encoding="utf-8").replace(right, wrong))
    (found,) = unit_warnings(description_from_tables(tables, NearbyFiles(sample, False)))
    assert re.match(note, found)


def test_real_proportions_get_none_at_any_size():
    resized = [scaled(builtin("trainer"), mass_kg).description for mass_kg in (0.25, 4e5)]
    for description in (*map(builtin_description, builtin_names()), V_TAIL_GLIDER, BIPLANE, *resized):
        assert unit_warnings(description) == ()
