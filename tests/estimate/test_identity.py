"""Recognising a type, scale models, doubted sizes and the options for engines, through `load` and `import_model`."""

import numpy as np
import pytest

from hingeline import HingelineError, import_model, load
from hingeline.aircraft.description import Handbook
from hingeline.aircraft.engines import Jet, Propeller
from hingeline.aircraft.planform import reference
from hingeline.analysis import performance
from hingeline.analysis.report import evaluator_for
from tests.support import airframes as made
from tests.support.bare_models import AXES, saved
from tests.support.imports import tables_of, text_of

TOURER = made.monoplane(made.tricycle())


def loaded(path, soup=TOURER, node="mesh", **options):
    path.parent.mkdir(exist_ok=True)
    return load(saved(path, **{node: soup}), **AXES, fit=False, **options)


def engine_count(description):
    return sum(1 + engine.mirrored for engine in description.engines)


def span_of(aircraft):
    return reference(aircraft.description).span_m


@pytest.mark.parametrize(
    ("file", "node"), [("my-A320_v2.glb", "mesh"), ("a320/source/plane.glb", "mesh"), ("plane.glb", "AirbusA320")]
)
def test_a_named_airliner_gets_its_types_size_mass_and_engines(tmp_path, file, node):
    (tmp_path / "a320").mkdir()
    aircraft = loaded(tmp_path / file, made.airliner() / 7, node)
    [engine] = aircraft.description.engines
    assert (aircraft.like, aircraft.description.mass.mass_kg) == ("Airbus A320", 78_000)
    assert (engine.mirrored, engine.thrust_n) == (True, 120_000)
    assert span_of(aircraft) == pytest.approx(34.1, rel=0.02)
    assert "was rescaled to 34.1 m" in " ".join(aircraft.notes)


@pytest.mark.parametrize("name", ["b747", "spitfire", "f16", "dc3", "ask21", "fokker_dr1"])
def test_a_name_that_the_shape_denies_is_not_believed(tmp_path, name):
    aircraft = loaded(tmp_path / f"{name}.glb")
    assert (aircraft.like, round(span_of(aircraft))) == ("", 10)
    assert "the shape does not agree" in aircraft.notes[0]


def test_like_names_a_type_or_none(tmp_path):
    assert loaded(tmp_path / "pa28.glb").like == "Piper PA-28 Cherokee"
    plain = loaded(tmp_path / "pa28.glb", like="None")
    assert (plain.like, plain.description.handbook) == ("", Handbook())
    insisted = loaded(tmp_path / "pa28.glb", like="dc-3")
    assert (insisted.like, engine_count(insisted.description)) == ("Douglas DC-3", 2)
    assert "not much like one" in insisted.notes[0]


@pytest.mark.parametrize("options", [{"span": 1.5}, {"mass": 1.5}])
def test_a_span_or_mass_far_from_the_types_makes_a_scale_model(tmp_path, options):
    aircraft = loaded(tmp_path / "pa28.glb", **options)
    description = aircraft.description
    assert "scale model" in " ".join(aircraft.notes)
    assert 1.1 < span_of(aircraft) < 1.8
    assert 1 < description.mass.mass_kg < 3
    assert (description.engines[0].motor, description.handbook) == ("electric", Handbook())


def test_a_model_named_as_radio_controlled_keeps_its_size(tmp_path):
    aircraft = loaded(tmp_path / "RC_pa28.glb", 0.15 * TOURER)
    assert (span_of(aircraft), aircraft.other_span_m) == pytest.approx((1.5, 10.67), rel=0.01)


def test_the_types_speeds_follow_a_given_mass_and_power(tmp_path):
    own, changed = (loaded(tmp_path / "pa28.glb", **each).description for each in ({}, {"mass": 900, "power": 150}))
    stall_share, top_share = (900 / own.mass.mass_kg) ** 0.5, (150 / own.engines[0].power_kw) ** (1 / 3)
    assert changed.handbook.stall_speed_m_s == pytest.approx(stall_share * own.handbook.stall_speed_m_s, abs=0.1)
    assert changed.handbook.top_speed_m_s == pytest.approx(top_share * own.handbook.top_speed_m_s, abs=0.1)


@pytest.mark.slow
def test_a_top_speed_is_met_at_its_own_altitude(tmp_path):
    evaluator = evaluator_for(load(saved(tmp_path / "a.glb", plane=made.monoplane()), **AXES, like="P-51"))
    assert performance.top_speed(evaluator, 7600) == pytest.approx(703 / 3.6, rel=0.04)
    assert performance.top_speed(evaluator) < 0.9 * 703 / 3.6
    assert performance.stall_speed(evaluator) == pytest.approx(87 * 0.5144, rel=0.05)


def test_a_5_m_airliner_is_doubted(tmp_path):
    small = made.airliner() * 5 / 34
    aircraft = loaded(tmp_path / "plane.glb", small)
    assert aircraft.category == "jet transport"
    assert 25 < span_of(aircraft) < 65
    assert aircraft.other_span_m == pytest.approx(5, rel=0.02)
    assert loaded(tmp_path / "plane.glb", small, span=5).other_span_m is None


@pytest.mark.parametrize("count", [0, 1, 2, 3, 4, 12])
def test_engines_and_their_power_can_be_given(tmp_path, count):
    description = loaded(tmp_path / "a.glb", engines=count, power=50 if count else None).description
    assert engine_count(description) == count
    assert all(isinstance(engine, Propeller) and engine.power_kw == 50 for engine in description.engines)
    assert len({engine.position_m for engine in description.engines}) == len(description.engines)


def test_thrust_makes_a_jet_and_more_engines_share_the_same_power(tmp_path):
    [jet] = loaded(tmp_path / "a.glb", thrust=4000, engines=1).description.engines
    assert isinstance(jet, Jet)
    assert jet.thrust_n == 4000
    one, two = (loaded(tmp_path / "a.glb", engines=count).description.engines[0].power_kw for count in (1, 2))
    assert one == pytest.approx(2 * two, rel=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"power": 10, "thrust": 10}, "Leave out power= or thrust="),
        ({"engine": "jet", "power": 10}, "Leave out engine= or power="),
        ({"engine": "none", "engines": 2}, "Leave out engine= or engines="),
        ({"engines": 2.5}, "whole number from 0 to 12"),
        ({"power": np.nan}, "number of kilowatts"),
        ({"like": "spitfir"}, "Did you mean 'Supermarine Spitfire'"),
    ],
)
def test_bad_options_are_refused_before_the_model_is_read(options, message):
    with pytest.raises(HingelineError, match=message):
        load("absent.glb", **options)


def imported(tmp_path, soup=TOURER, **options):
    return import_model(saved(tmp_path / "pa28.glb", plane=soup), **AXES, **options).path


def edited(toml, old, new):
    assert old in text_of(toml)
    toml.write_text(text_of(toml).replace(old, new), encoding="utf-8")
    return load(toml, fit=False)


def test_an_imported_file_keeps_its_type_and_a_given_power(tmp_path):
    toml = imported(tmp_path, power=130, engines=2)
    assert tables_of(toml)["model"]["like"] == "Piper PA-28 Cherokee"
    assert load(toml, fit=False).description == loaded(tmp_path / "pa28.glb", power=130, engines=2).description
    before = tables_of(toml)["engines"]
    import_model(toml, refresh=True)
    assert tables_of(toml)["engines"] == before
    import_model(toml, refresh=True, power=90)
    [engine] = load(toml, fit=False).description.engines
    assert (engine.mirrored, engine.power_kw) == (True, 90)


def test_the_fit_to_a_type_never_undoes_the_users_values(tmp_path):
    toml = imported(tmp_path)
    handbook = edited(toml, f"max_lift = {tables_of(toml)['surfaces'][0]['aerofoil']['max_lift']}", "max_lift = 1.1")
    assert handbook.description.handbook.stall_speed_m_s is None
    assert handbook.description.handbook.top_speed_m_s
    own = edited(toml, "\n[record]", "\n[handbook]\nbest_climb_m_s = 3\n[record]")
    assert own.description.handbook == Handbook(best_climb_m_s=3)


def test_a_file_from_before_types_were_known_flies_as_it_is_written(tmp_path):
    toml = imported(tmp_path, made.monoplane(), like="PC-12")
    lines = text_of(toml).splitlines()
    toml.write_text(
        "\n".join(line for line in lines if not line.startswith(("like", "motor", "blades", "critical"))), "utf-8"
    )
    aircraft = load(toml, fit=False)
    [engine] = aircraft.description.engines
    assert (aircraft.like, aircraft.description.handbook) == ("", Handbook())
    assert (engine.motor, engine.blades, engine.power_kw, engine.critical_altitude_m) == ("piston", 2, 895, None)


def test_only_an_engine_that_the_mesh_shows_is_marked_as_measured(tmp_path):
    def engine_text(name, soup, **options):
        toml = import_model(saved(tmp_path / f"{name}.glb", plane=soup), **AXES, **options).path
        return text_of(toml).partition("[[engines]]")[2].partition("[[wheels]]")[0]

    assert "# measured" in engine_text("blades", made.monoplane(made.propeller((0, 0, 0), 1.9)))
    assert "# measured" not in engine_text("pods", made.airliner(), engine="prop")


def test_a_stubby_cartoon_with_jets_under_a_swept_wing_is_an_airliner(tmp_path):
    wing = made.wing(root=(2.2, 0, -0.2), length=3.2, chord=2.9, taper=0.35, sweep=40)
    soup = np.concatenate([made.fuselage(), wing, made.tailplane(), made.fin()])
    aircraft = loaded(
        tmp_path / "plane.glb", 1.8 * np.concatenate([soup, made.paired(made.duct((2.9, 1.8, -0.7), 1.2, 0.55))])
    )
    assert aircraft.category == "jet transport"


def test_a_single_engine_that_is_not_drawn_pushes_between_twin_booms(tmp_path):
    booms, fins = made.pod((2.2, 1.6, -0.3), 5.8, 0.3), made.fin(root=(6.7, 1.6, -0.3))
    tail = made.tailplane(root=(6.9, 0, -0.3), taper=1.0, length=1.6)
    soup = np.concatenate(
        [made.pod((0, 0, -0.3), 3.8, 1.0), made.wing(), tail, made.paired(np.concatenate([booms, fins]))]
    )
    [engine] = loaded(tmp_path / "plane.glb", soup, engines=1).description.engines
    assert engine.position_m[0] >= 3.4
