import json
from contextlib import suppress
from pathlib import PurePosixPath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import hingeline
from hingeline.aircraft.planform import reference
from hingeline.aircraft.profile import profile_drag_area, rough_stall_speed
from hingeline.analysis import stability
from hingeline.analysis.report import evaluator_for
from hingeline.common.errors import HingelineError
from hingeline.estimate.options import ModelOptions
from hingeline.loading.avl.description import read_avl
from hingeline.server.choice import ModelCorrections, ModelLimits
from hingeline.server.lobby.isolated_import import import_isolated
from hingeline.server.lobby.uploads import Upload
from hingeline.simulation.batch import Batch
from tests.support import avl
from tests.support.aerofoils import selig
from tests.support.avl import DUPLICATE, FIN, HEADER, PLANE, RIGHT_HALF, TAIL, WING, avl_file, surface


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("avl")


@pytest.fixture(scope="module")
def read(folder):
    return lambda *texts, **options: read_avl(avl_file(folder, *texts), ModelOptions(**options), False)


def notes_of(found):
    return " ".join(found.files.notes)


def test_a_plain_model_is_read_as_written(read):
    plane = read().description
    assert [(each.name, each.role, each.mirrored) for each in plane.surfaces] == [
        ("Wing", "wing", True),
        ("Tail", "tailplane", True),
        ("Fin", "fin", False),
    ]
    wing = plane.surfaces[0]
    assert [(*each.leading_edge_m, each.chord_m, each.twist_deg) for each in wing.sections] == [
        s[:5] for s in RIGHT_HALF
    ]
    assert wing.aerofoil.zero_lift_deg == pytest.approx(-2.077, abs=0.01)
    [aileron] = wing.controls
    assert (aileron.kind, aileron.chord_share, aileron.span) == ("aileron", 0.25, pytest.approx((0.5, 1), abs=0.002))
    stations = plane.fuselage.stations
    assert (stations[0].aft_m, stations[-1].aft_m) == pytest.approx((-0.3, 1.0))
    assert max(station.width_m for station in stations) == pytest.approx(0.1, rel=0.01)
    drag_m2 = plane.fuselage.drag_area_m2 + profile_drag_area(plane, rough_stall_speed(plane), 1.5)
    assert drag_m2 == pytest.approx(0.03 * 0.5, rel=1e-3)


LEFT_HALF = [(x, -y, *rest) for x, y, *rest in RIGHT_HALF[::-1]]
LEFT_HALF = [(*each[:6], *(line.replace("n -1", "n 1") for line in each[6:])) for each in LEFT_HALF]
OUTER = [(x - 1, 2 * (y - 0.5), z, chord, twist - 3, *rest) for x, y, z, chord, twist, *rest in RIGHT_HALF[1:]]
INVERTED = [(*each[:4], -each[4], "AIRFOIL\n", selig(-0.02).partition("\n")[2], *each[6:]) for each in RIGHT_HALF]
SAME_WING = {
    "halves": surface("Wing", RIGHT_HALF) + surface("Left", LEFT_HALF),
    "tip to tip": surface("Wing", LEFT_HALF + RIGHT_HALF[1:]),
    "left duplicated": surface("Wing", LEFT_HALF, DUPLICATE),
    "two panels": surface("Wing", RIGHT_HALF[:2], DUPLICATE)
    + surface("Outer", OUTER, DUPLICATE + "SCALE\n1 0.5 1\nTRANSLATE\n1 0.5 0\nANGLE\n3\n"),
    "from the tip": surface("Wing", INVERTED[::-1], DUPLICATE),
    "typed freely": WING.replace("SECTION", "  Sect ! next").replace("0.25 2", "0.25, 2.0D0").replace("\n", "\r\n\r\n"),
}


@pytest.mark.parametrize("way", SAME_WING)
def test_a_wing_is_the_same_however_it_is_written(read, way):
    usual, wing = read().description.surfaces[0], read(HEADER + SAME_WING[way] + TAIL + FIN).description.surfaces[0]
    assert replace(wing, aerofoil=usual.aerofoil) == usual
    assert wing.aerofoil.camber == pytest.approx(0.02, rel=0.01)


@pytest.mark.parametrize("name", ['"pod.dat" 0 1', "pod.dat  the pod", r"C:\My planes\POD.DAT"])
def test_a_file_is_found_as_people_name_it(read, name):
    assert read(PLANE.replace("pod.dat", name)).description == read().description


def test_a_half_model_has_its_image(read):
    half = PLANE.replace("0 0 0.0", "1 0 0.0").replace(DUPLICATE, "")
    assert read(half).description == read().description


def test_masses_in_any_unit_add_up_by_the_parallel_axis_theorem(read):
    text = "Lunit = 2 feet\nMunit = 16 oz\n* 2\n+ 0 0.1\n1 0.5 0.25 0.1 ! one\n1 -0.5 -0.25 -0.1 0.2 0.2 0.2\n"
    plane, pound, unit = read(PLANE, text).description, 0.45359237, 0.6096
    assert reference(plane).span_m == pytest.approx(2 * unit)
    assert (plane.mass.mass_kg, *plane.mass.centre_m) == pytest.approx((4 * pound, 0.1 * unit, 0, 0), rel=1e-4)
    inertia = np.array([*plane.mass.inertia_kg_m2, *plane.mass.products_kg_m2]) / (pound * unit**2)
    assert inertia == pytest.approx([0.49, 1.24, 1.45, -0.5, 0.2, -0.1], rel=1e-4)


def test_gains_set_throws_and_two_uses_make_one_surface(read):
    both = "CONTROL\nd1 -1 0.7 0 0 0 -1\nCONTROL\nd2 3 0.7 0 0 0 1\n"
    wing = surface("Wing", [(0, 0, 0, 0.3, 0, both), (0.4, 1, 0, 0.2, 0, both)], DUPLICATE)
    plane = read(HEADER + wing).description
    assert ([control.kind for control in plane.surfaces[0].controls], plane.pitch_share) == (["elevon"], 0.75)
    rising = [(0, y, 0, 0.3, 0, f"CONTROL\nAil {gain} 0.7 0 0 0 -2\n") for y, gain in ((0, 0), (0.5, 1), (1, 1))]
    controls = read(HEADER + surface("Wing", rising, DUPLICATE) + TAIL).description.surfaces[0].controls
    assert [control.limits_deg for control in controls] == [(-12.5, 6.25), (-25, 12.5)]


@pytest.mark.parametrize("name", ["trailing_flap", "flap_controller"])
def test_a_flap_is_not_taken_for_an_aileron_by_letters_within_its_name(read, name):
    plane = read(PLANE.replace(avl.AILERON, f"CONTROL\n{name} 1 0.75 0 0 0 1\n")).description
    assert [control.kind for control in plane.surfaces[0].controls] == ["flap"]


def test_a_v_tail_and_winglets_get_their_roles(read):
    vee = [(0.9, y, 0.8 * y, 0.15, 0, avl.ELEVATOR, avl.RUDDER) for y in (0, 0.3)]
    winglet = surface("Wing", [*RIGHT_HALF, (0.1, 1.01, 0.2, 0.1, 0)], DUPLICATE)
    surfaces = read(HEADER + winglet + surface("V", vee, DUPLICATE)).description.surfaces
    assert [(each.role, each.mirrored) for each in surfaces] == [("wing", True), ("fin", True), ("tailplane", True)]
    assert [control.kind for control in surfaces[2].controls] == ["ruddervator"]


def test_what_is_missing_is_estimated_and_what_is_ignored_is_listed(read):
    ground = surface("Ground", [(0, -9, -1, 9, 0), (0, 9, -1, 9, 0)], "NOALBE\nNOLOAD\n")
    found = read(PLANE.replace("NACA\n2412", "AFILE\ngone.dat\nDESIGN\ntwist 1") + ground, "")
    for words in ("'gone.dat' is missing", "In metres, the span is 2 m", "Guessed a mass", "Xref", "DESIGN, Ground"):
        assert words in notes_of(found)
    assert 0.5 < found.description.mass.mass_kg < 6
    plane = read(PLANE, "", span=4.0, mass=12.0, engine="none").description
    assert (reference(plane).span_m, plane.mass.mass_kg, plane.engines) == (4, 12, ())


FAULTS = [
    ("", avl.MASS, "ends before its title"),
    (HEADER, avl.MASS, "no wing"),
    (PLANE.replace("0.5 0 0.25 2", "0.5 0 O.25 2"), avl.MASS, "line 18: AVL expects Xle Yle Zle Chord Ainc"),
    (PLANE.replace("SECTION\n", "", 1), avl.MASS, "expects a keyword"),
    (PLANE.replace("2412", "24121212"), avl.MASS, "no NACA name"),
    (HEADER + surface("Wing", RIGHT_HALF[:1]), avl.MASS, "fewer than two"),
    (HEADER + 200 * WING, avl.MASS, "limits are"),
    (PLANE, "Lunit = 1 cubit", r"plane.mass: line 1: The unit 'cubit'"),
    (PLANE, "Lunit = 1000 m", "span is 2e.03 m"),
    (PLANE, "2.0 0.1", "Give a mass, x, y and z"),
    (PLANE, avl.MASS + "O.5 0.1 0 0", "line 5: 'O.5 0.1 0 0' is not understood"),
]


@pytest.mark.parametrize(("text", "mass", "cause"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_fault_is_refused_with_its_cause(read, text, mass, cause):
    with pytest.raises(HingelineError, match=cause):
        read(text, mass)


WORDS = PLANE.replace("\n", " \n ").split(" ")


@pytest.mark.slow
@given(st.integers(0, len(WORDS) - 1), st.sampled_from(["", "0", "-1", "1e9", "1e-9", "\n", "SECTION"]), st.booleans())
def test_any_changed_word_is_read_or_refused(read, index, word, has_mass):
    with suppress(HingelineError):
        plane = read(" ".join([*WORDS[:index], word, *WORDS[index + 1 :]]), avl.MASS * has_mass).description
        assert plane.mass.mass_kg > 0


@pytest.mark.slow
def test_it_loads_and_imports_as_a_description_that_stands_alone(tmp_path):
    aircraft = hingeline.load(path := avl_file(tmp_path))
    assert {source.name for source in aircraft.sources} == {"plane.avl", "plane.mass", "pod.dat"}
    written = hingeline.import_model(path)
    with pytest.raises(HingelineError, match="exists already"):
        hingeline.import_model(path)
    for source in aircraft.sources:
        source.unlink()
    assert hingeline.load(written.path).description == aircraft.description


@pytest.mark.slow
def test_its_files_go_to_a_shared_server_in_a_folder_or_loose(tmp_path):
    (folder := tmp_path / "Aircraft" / "mine").mkdir(parents=True)
    aircraft = hingeline.load(avl_file(folder, PLANE.replace("pod.dat", "../mine/pod.dat")))
    for root, prefix in ((folder.parent, "mine"), (folder, "")):
        upload = Upload(
            root, tuple(PurePosixPath(prefix, source.name) for source in aircraft.sources), 0, ModelLimits()
        )
        assert import_isolated(upload, ModelCorrections(), ModelLimits(), print).description == aircraft.description


def derivatives_of(aircraft, case, metres_per_unit):
    """At AVL's angle of attack, on its reference sizes and by its names. Controls are per degree, and unsigned."""
    evaluator, alpha = evaluator_for(aircraft), np.radians(case["variables"].get("Alpha", 0.0))
    condition = evaluator, Batch(evaluator.compiled, 1), 0.0, 20.0, alpha
    ours = stability.derivatives(*condition) | stability.control_derivatives(*condition, aircraft.parts)
    sizes = np.array([case["reference_data"][key] for key in ("Sref", "Bref", "Cref")])
    area, span, chord = reference(aircraft.description) / (sizes * metres_per_unit ** np.array([2, 1, 1]))
    factors = {"CLa": ("CL_alpha", 1), "Cma": ("Cm_alpha", chord), "Clp": ("Cl_p", span**2), "Cmq": ("Cm_q", chord**2)}
    factors |= {"Clb": ("Cl_beta", span), "Cnb": ("Cn_beta", span), "Cnr": ("Cn_r", span**2)}
    found = {key: ours[name] * area * factor for key, (name, factor) in factors.items()}
    controls = {"Cmdelevator": ("Cm_de", chord), "Cldaileron": ("Cl_da", span), "Cndrudder": ("Cn_dr", span)}
    return found | {key: np.radians(abs(ours.get(name, 0)) * area * size) for key, (name, size) in controls.items()}


@pytest.mark.parametrize(
    ("case", "unit"), [("supra_alpha0", 0.0254), ("supra_trimmed_CL1", 0.0254), ("aircraft_alpha0", 1.0)]
)
def test_the_derivatives_are_avls(shared, case, unit):
    folder = shared / "reference" / "avl"
    aircraft = hingeline.load(folder / "geom_files" / f"{case.partition('_')[0]}.avl")
    case = json.loads((folder / "avl_output.json").read_text())["cases"][case]
    ours = derivatives_of(aircraft, case, unit)
    theirs = {key[:2] + key[2:].lower(): value for key, value in case["stability_derivatives"].items()}
    assert aircraft.description.mass.centre_m == pytest.approx(
        np.multiply(case["reference_data"]["XYZref"], unit), abs=1e-5
    )
    assert ours["Cma"] / ours["CLa"] == pytest.approx(theirs["Cma"] / theirs["CLa"], abs=0.05)
    for key in ("CLa", "Clp", "Cmq"):
        assert ours[key] == pytest.approx(theirs[key], rel=0.05), key
    for key in ("Clb", "Cnb", "Cnr"):
        assert ours[key] == pytest.approx(theirs[key], rel=0.15, abs=0.01 * (abs(theirs[key]) < 0.01)), key
    for key in ("Cmdelevator", "Cldaileron", "Cndrudder"):
        assert ours[key] == pytest.approx(abs(theirs.get(key, 0)), rel=0.15), key


@pytest.mark.parametrize(
    ("name", "span_m"), [("bubble_dancer/bd", 2.96), ("b737/b737", 34.4), ("geom_files/aircraft", 4)]
)
def test_the_other_published_models_load_and_trim(shared, name, span_m):
    aircraft = hingeline.load(shared / "reference" / "avl" / f"{name}.avl")
    assert reference(aircraft.description).span_m == pytest.approx(span_m, rel=0.01)
    sim = hingeline.Simulation(aircraft)
    sim.reset(altitude=1000)
    before = sim.state.velocity_ned.copy()
    sim.step(240)
    assert sim.state.velocity_ned == pytest.approx(before, abs=0.1)
