"""A propeller's files, and the rules for its keys."""

import re
from importlib.resources import files

import numpy as np
import pytest

from hingeline import HingelineError
from tests.support.aircraft_files import read_description

ROWS = [(0.1, 0.11, 0.052), (0.3, 0.095, 0.053), (0.5, 0.068, 0.049), (0.7, 0.025, 0.027)]
TRAINER = (files("hingeline.aircraft") / "builtin/trainer.toml").read_text(encoding="utf-8")


def table(form, rows=ROWS):
    return "".join(form.format(j=j, ct=ct, cp=cp, cq=cp / (2 * np.pi)) + "\n" for j, ct, cp in rows)


def apc_block(rpm, rows):
    heading = f"  PROP RPM =  {rpm}\n\n V  J  Pe  Ct  Cp  PWR\n (mph) (Adv Ratio) - - - (Hp)\n"
    return heading + table(" 9.1 {j} 0.5 {ct} {cp} 0.01", rows) + " 30.2 0.9\n\n"


def engine_with(folder, keys, without="", **texts):
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    text = re.sub(f"(?m)^{without} =.*\n", "", TRAINER).replace('kind = "prop"', f'kind = "prop"\n{keys}')
    (folder / "plane.toml").write_text(text, encoding="utf-8")
    return read_description(folder / "plane.toml").engines[0]


@pytest.mark.parametrize(
    "text",
    [
        "J       CT       CP       eta\n" + table("{j}   {ct}   {cp}   0.5"),
        table("{j} {ct} {cp}"),
        "My propeller\n\nC_P;Advance ratio;C_T\n" + table("{cp};{j};{ct}").replace(".", ","),
        "# J, CT, CQ\n" + table("{j}, {ct}, {cq}"),
        "rpm,J,CT,CP\n" + table("2410,{j},{ct},{cp}") + table("5000,{j},0.2,0.1"),
        "10x7 (10x7.dat)\n J=V/nD (advance ratio)\n" + apc_block(1000, np.multiply(ROWS, 0.9)) + apc_block(2000, ROWS),
    ],
    ids=["UIUC", "bare", "spreadsheet", "torque", "rpm column", "APC"],
)
def test_a_table_reads_as_people_have_it(tmp_path, text):
    engine = engine_with(tmp_path, 'coefficients_file = "prop.txt"', prop=text)
    assert engine.coefficients_file is None
    np.testing.assert_allclose(engine.coefficients, ROWS)


def test_a_static_test_joins_the_runs_and_a_blade_reads(tmp_path):
    texts = {"static": "RPM CT CP\n1000 0.1 0.05\n2300 0.12 0.051\n", "run": table("{j} {ct} {cp}")}
    texts["shape"] = "r/R c/R beta\n0.2 0.13 37\n0.6 0.17 21\n1.0 0.04 11\n"
    engine = engine_with(tmp_path, 'coefficients_file = ["static.txt", "run.txt"]\nblade_file = "shape.txt"', **texts)
    assert engine.coefficients == ((0, 0.12, 0.051), *ROWS)
    assert engine.blade == ((0.2, 0.13, 37), (0.6, 0.17, 21), (1.0, 0.04, 11))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("speed thrust power\n1 2 3\n", "no columns headed J, CT and CP"),
        ("J CT CP\n0.1 0.1 0.05\n0.2 0.1\n", "Line 3 lacks a number"),
        ("J CT CP\n0.1 0.1 0.05\n", "It has 1 rows"),
        ("RPM,J,CT,CP\n" + table('"2,400",{j},{ct},{cp}'), "at 2 rpm. Write each rpm in plain digits"),
        (table("{j} {ct} {cq}"), "CP, which is 2 pi CQ"),
        (apc_block(1000, ROWS) + apc_block(2000, ROWS), "Give the engine's max_rpm"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(HingelineError, match=message):
        engine_with(tmp_path, 'coefficients_file = "prop.txt"', "max_rpm", prop=text)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("kv_rpm_v = 600", 'Add motor = "electric"'),
        ('motor = "electric"\nkv_rpm_v = 600', r"Add \[battery\]"),
        ("pitch_m = 70", "an inch is 0.0254"),
        ("tilt_limits_deg = [10, 90]", "around tilt_deg"),
        ("blade = [[2, 1, 30], [3, 1, 20], [5, 0.5, 10]]", "share of the tip's radius"),
        ("blade = [[0.2, 0.1, 0.6], [0.6, 0.1, 0.3], [1, 0.1, 0.2]]", "in degrees"),
        (f"constant_speed = true\ncoefficients = {[list(row) for row in ROWS]}", "A table is for one pitch"),
        ('blade_file = "absent.txt"', "'absent.txt' is missing"),
    ],
)
def test_keys_that_cannot_be_right_are_refused(tmp_path, keys, message):
    with pytest.raises(HingelineError, match=message):
        engine_with(tmp_path, keys)
