import json
import math
import pickle
import re

import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline.aircraft.aerofoil import Aerofoil, section_coefficients
from hingeline.common.errors import HingelineError
from tests.support import imports
from tests.support.aerofoils import selig, wing_file, xfoil_polar
from tests.support.aircraft_files import read_description


@pytest.fixture
def read(tmp_path):
    return lambda *given, **files: read_description(wing_file(tmp_path, *given, **files)).surfaces[0].aerofoil


SPREADSHEET = "Re;200000\n\nAlpha (deg);Cl;Cd;Cdp;Cm\n" + xfoil_polar().split("-\n")[1].replace(" ", ";").replace(
    ".", ","
)
NO_CDP = re.sub(r"(?m)^((?:[-\d,]+;){3})[^;]+", r"\1", SPREADSHEET)


@pytest.mark.parametrize(
    "text",
    [xfoil_polar(), xfoil_polar().replace("\n ", "\n").replace(" ", ",").replace(",e,", "e"), SPREADSHEET, NO_CDP],
)
def test_a_polar_gives_back_the_law_that_made_it(read, text):
    section = section_coefficients(read('"p.txt"', p_txt=text), 2e5)
    assert section == pytest.approx((6, math.radians(-3), -0.07, -0.5, 1.2, 0, 0, 0.01, 0.4, 2), rel=0.04, abs=0.004)


def test_a_spreadsheets_bracketed_numbers_are_negative(read):
    bracketed = re.sub(r"-([\d,]+)", r"(\1)", SPREADSHEET)
    assert "-" not in bracketed
    assert read('"p.txt"', p_txt=bracketed) == read('"p.txt"', p_txt=SPREADSHEET)


@pytest.mark.parametrize("typed", ["200k", "0.2M", "0,2 million", "200 000", "200,000", "200000 M = 0"])
def test_a_reynolds_number_is_read_as_people_type_it(read, typed):
    assert read('"p.txt"', p_txt=xfoil_polar().replace("0.200 e 6", typed)).drag_by_reynolds == ((2e5, 1),)


def test_a_polars_mach_number_is_taken_out(read):
    assert read('"p.txt"', p_txt=xfoil_polar(mach=0.6)).lift_slope == pytest.approx(0.8 * 6, rel=1e-3)


def test_several_polars_are_joined_by_power_laws(read):
    aerofoil = read(
        '["b.txt", "s.dat", "a.txt"]',
        a_txt=xfoil_polar(0.1, 1.0, 0.02),
        b_txt=xfoil_polar(0.4, 1.44, 0.005),
        s_dat=selig(),
    )
    sections = [section_coefficients(aerofoil, reynolds) for reynolds in (1e5, 2e5, 4e5)]
    assert [section.max_lift for section in sections] == pytest.approx([1.0, 1.2, 1.44], rel=0.015)
    assert [section.min_drag for section in sections] == pytest.approx([0.02, 0.01, 0.005], rel=0.015)
    assert aerofoil.thickness == pytest.approx(0.1, rel=0.01)


def test_a_polar_that_stops_short_of_the_stall_says_so(tmp_path):
    aircraft = hingeline.load(wing_file(tmp_path, '"p.txt"', p_txt=xfoil_polar(last_deg=4)))
    assert aircraft.description.surfaces[0].aerofoil.max_lift == Aerofoil().max_lift
    assert any("No polar reaches the stall" in note for note in aircraft.notes)


def test_written_numbers_win_and_hold_at_any_reynolds_number_unless_one_is_given(read):
    named, written = read('"NACA 2412"'), read('{ source = "NACA 2412", max_lift = 1.1 }')
    assert [section_coefficients(written, reynolds).max_lift for reynolds in (1e5, 1e7)] == [1.1, 1.1]
    assert section_coefficients(written, 1e5).min_drag == section_coefficients(named, 1e5).min_drag
    low, at, high = (
        section_coefficients(read("{ max_lift = 1.1, reynolds = 3e5 }"), r).max_lift for r in (1e5, 3e5, 1e7)
    )
    assert low < at == pytest.approx(1.1)
    assert high > at


FAULTS = [
    ('"NACA 241"', {}, "no NACA name that is known"),
    ('"Clark Y"', {}, "no NACA name and no file"),
    ('"gone.dat"', {}, r"surfaces\['wing'\].aerofoil: 'gone.dat' is missing"),
    ('["0012", "2412"]', {}, "two shapes"),
    ('["p.txt", "p.txt"]', {"p_txt": xfoil_polar()}, "Reynolds number of its own"),
    ('"p.txt"', {"p_txt": xfoil_polar(drag=0)}, "inviscid"),
    ('"p.txt"', {"p_txt": xfoil_polar().replace("0.200 e 6", "200.000")}, "Reynolds number reads as 200"),
    ('"p.txt"', {"p_txt": xfoil_polar().replace("CDp", "CDi")}, "whole wing"),
    ('"p.txt"', {"p_txt": xfoil_polar() * 2}, "second polar"),
    ('"p.txt"', {"p_txt": xfoil_polar()[:-45]}, "lacks a number"),
    ('"p.dat"', {"p_dat": "0 " * 600_000}, "over 1,000,000 bytes"),
    ('{ source = "NACA 2412", camber = 0.04 }', {}, "camber: It cannot change the lift"),
    ("{ stall_deg = [12, -8] }", {}, "stall_deg: Give an angle below"),
    ("{ stall_deg = [-8, 8], max_lift = 1.5 }", {}, "short of max_lift"),
]


@pytest.mark.parametrize(("aerofoil", "files", "cause"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_fault_is_refused_with_its_cause(read, aerofoil, files, cause):
    with pytest.raises(HingelineError, match=cause):
        read(aerofoil, **files)


def test_a_file_outside_the_folder_needs_permission(tmp_path):
    (tmp_path / "s.dat").write_text(selig())
    (tmp_path / "plane").mkdir()
    path = wing_file(tmp_path / "plane", '"../s.dat"')
    with pytest.raises(HingelineError, match="outside this file's folder"):
        hingeline.load(path)
    assert hingeline.load(path, allow_outside=True).sources == (path, tmp_path / "s.dat")


def test_a_loaded_aircraft_needs_its_files_no_more_and_follows_their_changes(tmp_path):
    path = wing_file(tmp_path, r"'C:\Users\me\S.DAT'", s_dat=selig(0.02))
    before = hingeline.load(path)
    (tmp_path / "s.dat").write_text(selig(0.04))
    after = hingeline.load(path)
    (tmp_path / "s.dat").unlink()
    copies = [hingeline.load(pickle.loads(pickle.dumps(each)).description) for each in (before, after)]
    assert [each.description.surfaces[0].aerofoil.camber for each in copies] == pytest.approx([0.02, 0.04], rel=0.01)


def test_a_description_built_in_code_takes_only_numbers():
    description = hingeline.load("trainer", fit=False).description
    wing = replace(description.surfaces[0], aerofoil=Aerofoil(source=("2412",)))
    with pytest.raises(HingelineError, match="source is read only from"):
        hingeline.load(replace(description, surfaces=(wing,)))


@pytest.mark.slow
def test_an_imported_description_keeps_its_names_through_a_refresh(tmp_path):
    path = imports.monoplane_toml(tmp_path)
    (tmp_path / "s.dat").write_text(selig())
    imports.edit(path, r"^aerofoil.thickness", 'aerofoil.source = "s.dat"\naerofoil.thickness')
    imports.edit(path, r"(twist_deg = \S+) }", r'\1, aerofoil = "NACA 0015" }')
    for _ in range(2):
        hingeline.import_model(path, refresh=True)
        written = imports.tables_of(path)["surfaces"][0]
        assert (written["aerofoil"], written["sections"][0]["aerofoil"]) == (
            {"source": ["s.dat"]},
            {"source": ["NACA 0015"]},
        )
    aircraft = hingeline.load(path)
    assert aircraft.description.surfaces[0].aerofoil.camber == pytest.approx(0.04, rel=0.01)
    assert tmp_path / "s.dat" in aircraft.sources


@pytest.fixture
def published(shared, read):
    folder = shared / "reference" / "aerofoils"
    return lambda name: read('"f.dat"', f_dat=(folder / name).read_text()) if "." in name else read(f'"{name}"')


def test_every_published_file_reads_and_naca_2412_matches_xfoil(shared, published):
    files = json.loads((shared / "reference" / "aerofoils" / "sources.json").read_text())["files"]
    read = {name: published(name) for name in files}
    shape, polar = read["naca2412_selig.dat"], read["xfoil_naca2412_re1e6.txt"]
    assert (polar.zero_lift_deg, polar.cm0) == (pytest.approx(-2.25, abs=0.02), pytest.approx(-0.054, abs=0.002))
    assert (shape.zero_lift_deg, shape.cm0) == (pytest.approx(-2.25, abs=0.2), pytest.approx(-0.054, abs=0.006))
    assert read["clarky_lednicer.dat"].zero_lift_deg == pytest.approx(read["clarky_selig.dat"].zero_lift_deg, abs=0.01)
    assert read["e330_two_surfaces_no_counts.dat"].cm0 > 0.03


def test_sections_from_their_shapes_match_the_wind_tunnel(shared, published):
    runs = json.loads((shared / "reference" / "aerofoils" / "wind_tunnel.json").read_text())["aerofoils"]
    for name, source in (("MH45", "mh45_selig.dat"), ("SD7037", "sd7037_selig.dat"), ("NACA 6409", "6409")):
        for run in (run for model in runs if model.startswith(name) for run in runs[model]):
            section, cl = section_coefficients(published(source), run["Re"]), np.array(run["cl"])
            linear = section.lift_slope * np.sin(np.radians(run["alpha_deg"]) - section.zero_lift_angle)
            cd = section.min_drag * (1 + section.drag_rise * (cl - section.min_drag_lift) ** 2)
            assert np.mean((np.minimum(linear, section.max_lift) - cl) ** 2) ** 0.5 < 0.125
            assert section.max_lift == pytest.approx(cl.max(), abs=0.15)
            errors = (cd / run["cd"] - 1)[(cl > 0) & (cl < 0.9 * cl.max())]
            assert np.mean(errors**2) ** 0.5 < (0.12 if run["Re"] > 2e5 else 0.31)
