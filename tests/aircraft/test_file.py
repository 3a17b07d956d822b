import codecs
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from hingeline.aircraft.file import builtin_description, builtin_names, check_description
from hingeline.common.errors import HingelineError
from hingeline.common.toml import MAX_FILE_BYTES
from tests.support.aircraft_files import read_description

SAMPLE = Path(__file__).parents[1] / "samples" / "aircraft-v1.toml"
TEXT = SAMPLE.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("aircraft") / "mine.toml"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_description(path)

    return read


def test_the_version_1_sample_reads():
    aircraft = read_description(SAMPLE)
    assert (aircraft.name, aircraft.mass.mass_kg, aircraft.mass.products_kg_m2) == ("Café racer", 620, (0, 25, 0))
    assert aircraft.surfaces[0].sections[1].leading_edge_m == (1.8, 4.2, -0.05)
    assert aircraft.surfaces[0].controls[1].parts == ("AileronL", "AileronR")
    assert (aircraft.engines[0].power_kw, aircraft.engines[1].reheat_thrust_n) == (75, 600)
    assert aircraft.appearance.canopy.top_m == 0.78


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        codecs.BOM_UTF16_LE + TEXT.replace("\n", "\r\n").encode("utf-16-le"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.encode("cp1252"),
        TEXT.replace(" ", "\N{NO-BREAK SPACE}"),
        TEXT.replace("mass_kg", "Mass_KG").replace("[[surfaces]]", "[[Surfaces]]").replace("kind =", "KIND ="),
        TEXT.replace('"prop"', '"Prop"').replace('role = "fin"', 'role = "FIN"').replace("chord_m", "chord-m"),
        TEXT.replace("colour", "color").replace("centre_m", "center_m").replace("aerofoil", "airfoil"),
        TEXT.replace("anticlockwise", "counterclockwise"),
    ],
    ids=["bom", "crlf", "cr", "utf-16le", "utf-16be", "cp1252", "nbsp", "keys", "words", "us keys", "us words"],
)
def test_files_read_however_they_were_saved(read, content):
    assert read(content) == read_description(SAMPLE)


FAULTS = [
    ("version = 1", "version = 2\nrotors = 4", "version: This is format 2, .* Upgrade Hingeline"),
    ("version = 1", 'version = "one"', "version: .* Write version = 1"),
    ("mass_kg", "mas_kg", "mass: There is no key 'mas_kg'. Did you mean 'mass_kg'"),
    ("chord_m = 0.95", "chord = 0.95", r"surfaces\['wing'\].sections\[2\]: .* 'chord_m'\? Each key carries its unit"),
    ("power_kw", "power_hp", r"engines\['engine'\]: .* 'power_kw'\? Each key carries its unit"),
    ("mass_kg = 620", "", "mass: The key 'mass_kg' is missing"),
    ("mass_kg = 620", "mass_kg = 620\nMASS_KG = 1", "mass: The key 'MASS_KG' is given twice"),
    ("620", "nan", "mass.mass_kg: Give a finite number"),
    ("[2.05,", "[-inf,", r"mass.centre_m\[1\]: Give a finite number"),
    ("620", "9" * 400, "mass.mass_kg: Give a finite number"),
    ("620", "-620", "mass.mass_kg: Give a number that is above 0, not -620"),
    ("620", '"620 kg"', "mass.mass_kg: Give a number, without quotes or a unit"),
    ("620", r'"C:\Users\plane.glb"', "not valid TOML: .*forward slashes"),
    ("620", r'"models\plane.glb"', "not valid TOML: .*forward slashes"),
    ("620", "620,5", "not valid TOML: .*line 6"),
    ("0.14, camber", "14, camber", "aerofoil.thickness: .* at most 0.5, not 14"),
    ("[2.05, 0, 0.0]", "[2.05, 0]", "mass.centre_m: Give a list of 3"),
    ("brakes = true", 'brakes = "yes"', r"wheels\['main_wheel'\].brakes: Give true or false"),
    ("blades = 3", "blades = 2.5", "blades: Give a whole number"),
    ('kind = "rudder"', 'kind = "ruder"', r"controls\['rudder'\].kind: .* Did you mean 'rudder'"),
    ('kind = "jet"', 'kind = "rocket"', "kind: .* Choose from: prop, jet"),
    ('kind = "jet"', "", r"engines\['booster'\]: The key 'kind' is missing"),
    ("[700, 900, 1500]", "[700, 900, 15000]", "mass.inertia_kg_m2: No body has this inertia"),
    ("[0, 25, 0]", "[0, 600, 0]", "mass.products_kg_m2: No body"),
    ("[0.13, 0.55]", "[0.55, 0.13]", r"controls\['flap'\].span: .* smaller share first"),
    ("[0, 35]", "[35, 0]", r"limits_deg: .* Write \[0, 35\]"),
    ("[1.8, 4.2, -0.05]", "[1.8, 0, -0.35]", r"sections\[2\].leading_edge_m: This section has no span"),
    ("[1.8, 4.2, -0.05]", "[1.8, -4.2, 0]", r"sections\[2\].leading_edge_m: A mirrored surface cannot cross"),
    ("[1.65, 0, -0.35]", "[1.65, 5, -0.35]", "sections: .* from root to tip"),
    ("chord_m = 0.6 },", "chord_m = 0.6 }, { leading_edge_m = [5, 1, 0.15], chord_m = 1 }", "doubles back"),
    ("    { leading_edge_m = [5.35, 1.4, 0.15], chord_m = 0.6 },", "", "sections: Give at least 2, not 1"),
    ("mirrored = false\n", "", r"surfaces\['fin'\]: .* Set mirrored = false"),
    ('name = "tab"', 'name = "flap"', r"'flap' is already the name of surfaces\['wing'\].controls\['flap'\]"),
    ('"Café racer"', '""', "name: The name is empty"),
    ('name = "fin"', 'name = "wing"', "'wing' is already the name"),
    ('name = "booster"', 'name = " "', "The name is empty"),
    ('"AileronR"]', '"b", "c"]', "parts: Give the left and the right"),
    ("aft_m = 2.8", "aft_m = 1.0", r"fuselage.stations\[3\].aft_m: .* nose to tail"),
    ("idle_rpm = 600", "idle_rpm = 6000", "idle_rpm: 6000 is not below max_rpm"),
    ("reheat_thrust_n = 600", "reheat_thrust_n = 200", "reheat_thrust_n: It is below thrust_n"),
    ("[2.4, 1.0,", "[2.4, 0,", "contact_m: A mirrored item is given right of the centreline"),
    ("-1.15]", "1.15]", "wheels: Every contact_m is above the centre of mass"),
    ('"#14532d"', '"green"', 'appearance.stripe_colour: Give a colour like "#'),
    ("[1.4, 3.6]", "[3.6, 1.4]", "appearance.canopy.aft_m: "),
    ("[3.4, 0.22]]]", "[3.4, 0.22], [3.8, 0.3]]]", r"appearance.windows\[1\]: The outline is not convex"),
    ("[5.5, 0.8, 0.15]", "[5.4, 0, -0.02]", r"appearance.struts\[1\]: It ends where it starts"),
    ("sag_m = 0.06", "hinge_m = [2.4, 1, -1.1]", r"wheels\['main_wheel'\].hinge_m: It is not above the axle"),
    ("sag_m = 0.06", "stowed_m = [2.4, 0, 0]", "stowed_m: This wheel does not retract"),
    ("[1.4, 3.6]", "[0.1, 3.6], cockpit = true", "canopy.cockpit: A cockpit is sunk into the fuselage"),
    ("stripes = true", 'airbrakes = [{ name = "b", aft_m = [4, 3], right_m = [0, 1] }]', "aft_m: It runs from 4 to 3"),
    ("stripes = true", 'airbrakes = [{ name = "flap", aft_m = [3, 4], right_m = [0, 1] }]', "'flap' is already"),
    ("620", "[" * 5000, "too deeply nested"),
]


@pytest.mark.parametrize(("right", "wrong", "message"), FAULTS, ids=[fault[2][:40] for fault in FAULTS])
def test_a_fault_is_named_with_its_place_in_one_line(read, right, wrong, message):
    with pytest.raises(HingelineError, match=f"mine.toml: .*{message}") as caught:
        read(TEXT.replace(right, wrong))
    assert "\n" not in str(caught.value)


def test_what_is_no_aircraft_file_is_refused(read, tmp_path):
    for content, message in [
        (b"", "'name' is missing"),
        (b"glTF\2\0", "not a text"),
        (b"#" * (MAX_FILE_BYTES + 1), "limit"),
    ]:
        with pytest.raises(HingelineError, match=message):
            read(content)
    with pytest.raises(HingelineError, match="is a folder"):
        read_description(tmp_path)
    with pytest.raises(HingelineError, match="Cannot read"):
        read_description(tmp_path / "absent.toml")


@settings(max_examples=150)
@given(st.sampled_from([i for i, letter in enumerate(TEXT) if letter == "="]), st.data())
def test_any_value_in_any_place_reads_or_is_refused_plainly(read, equals, data):
    value = data.draw(st.sampled_from(["0", "-1", "[]", "[[]]", "{}", '""', "true", "1e308", "2020-01-01", "[1, 2]"]))
    end = equals + min(TEXT[equals:].index(mark) for mark in (",", "\n") if mark in TEXT[equals:])
    with suppress(HingelineError):
        check_description(aircraft := read(f"{TEXT[:equals]}= {value}{TEXT[end:]}"))
        assert aircraft.mass.mass_kg > 0


def test_builtins_are_found_by_name():
    assert "trainer" in builtin_names()
    assert all(builtin_description(name.upper()).surfaces for name in builtin_names())
    with pytest.raises(HingelineError, match="Did you mean 'trainer'"):
        builtin_description("traner")


def test_a_description_built_in_code_is_held_to_the_same_rules():
    aircraft = read_description(SAMPLE)
    check_description(
        replace(aircraft, mass=replace(aircraft.mass, mass_kg=np.float32(600), centre_m=np.array([2.0, 0, 0])))
    )
    with pytest.raises(HingelineError, match=r"'Café racer': mass\.mass_kg: Give a finite number"):
        check_description(replace(aircraft, mass=replace(aircraft.mass, mass_kg=np.nan)))
    with pytest.raises(HingelineError, match=r"surfaces\['wing'\]\.role: 'Wing' .* Write 'wing'"):
        check_description(replace(aircraft, surfaces=(replace(aircraft.surfaces[0], role="Wing"),)))


def test_the_manuals_example_reads(read):
    page = (Path(__file__).parents[2] / "docs" / "aircraft-file.md").read_text(encoding="utf-8")
    assert read(page.split("```toml")[1].split("```")[0]).name == "Glider"
