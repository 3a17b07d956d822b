import pytest
from hypothesis import given
from hypothesis import strategies as st

from hingeline import HingelineError
from hingeline.estimate.real_types.names import ModelNames, types_in, types_named
from hingeline.estimate.real_types.table import real_types


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("plane-777", "Boeing 777-200"),
        ("AT75", "ATR 72"),
        ("c172sp", "Cessna 172 Skyhawk"),
        ("SupermarineSpitfireMkIX", "Supermarine Spitfire"),
        ("lowpolyspitfire", "Supermarine Spitfire"),
        ("MiG-21bis (2)", "Mikoyan MiG-21"),
        ("F/A-18E final_v3", "Boeing F/A-18E Super Hornet"),
        ("Bücker Jungmann", "Bucker Bu 131 Jungmann"),
        ("Fokker Dr.I", "Fokker Dr.I"),
    ],
)
def test_names_are_found_as_people_write_them(text, name):
    assert name in [match.real.name for match in types_in(ModelNames((text,)))]


@pytest.mark.parametrize("text", ["plane", "scuba", "F-160", "365f4c91b47842d8b66a5eecbcbdb59d", "飛行機", ""])
def test_other_names_hold_no_type(text):
    assert types_in(ModelNames((text,))) == []


def test_a_nodes_number_is_no_type():
    assert types_in(ModelNames(inner=("Cube.172", "polySurface747", "wing_B2"))) == []


def test_like_takes_every_full_name_and_a_family():
    assert all(types_named(real.name.upper()) == [real] for real in real_types()[::7])
    assert {real.name for real in types_named("boeing 787")} == {"Boeing 787-8", "Boeing 787-9", "Boeing 787-10"}
    assert [real.name for real in types_named("737-800")] == ["Boeing 737-800"]


@pytest.mark.parametrize(("typed", "offered"), [("spitfir", "Spitfire"), ("Cessna 173", "Cessna 17"), ("??", "A320")])
def test_an_unknown_type_gets_suggestions(typed, offered):
    with pytest.raises(HingelineError, match=f"no type that Hingeline knows.*{offered}"):
        types_named(typed)


@given(st.text(max_size=40))
def test_any_text_gives_types_or_a_message(text):
    try:
        assert types_named(text)
    except HingelineError as error:
        assert str(error).startswith("like is ")
