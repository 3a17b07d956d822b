import pytest

from hingeline.common.errors import HingelineError
from tests.support.exports import rewritten
from tests.support.rigs import FLAP, Model, complete, part


def test_parts_found_by_name_have_a_group_and_say_what_is_positive():
    rig = complete().rig()
    assert [(part(rig, name).group, part(rig, name).positive) for name in ("Aileron_L", "Rudder")] == [
        ("ailerons", "trailing_edge_down"),
        ("rudders", "trailing_edge_right"),
    ]
    rig.drives.add(group="flaps", flaps=0.5)
    assert (rig.update()["Flap_L"], rig.values["Slat_L"]) == (pytest.approx(20), 0)


def test_the_authors_own_words_are_read_back_while_they_are_true(tmp_path):
    model = Model()
    model.rigged("Elevator", positive="Trailing Edge Up")
    model.rigged("Canopy", FLAP, positive="slides open")
    assert [each.positive for each in rewritten(model.rig()).parts] == ["Trailing Edge Up", "slides open"]
    (tmp_path / "a.rig.toml").write_text('[[parts]]\nname = "Elevator"\nreverse = true', encoding="utf-8")
    assert model.rig(overrides=tmp_path / "a.rig.toml").parts[0].positive == "trailing_edge_down"


def test_rates_are_set_by_extras_overrides_or_keyword_and_are_exported(tmp_path):
    model = complete()
    model.rigged("Airbrake", rate=7)
    (tmp_path / "a.rig.toml").write_text('[[parts]]\nname = "Rudder"\nrate = 3', encoding="utf-8")
    rig = rewritten(model.rig(overrides=tmp_path / "a.rig.toml", rates={"flap": 4, "Flap_L": 2}))
    rig.update()
    values = rig.update(0.5, flaps=1, yaw=1, airbrake=1)
    assert [values[name] for name in ("Airbrake", "Rudder", "Flap_R", "Flap_L")] == pytest.approx([3.5, 1.5, 2, 1])
    for rates, message in (({"flop": 1}, "Did you mean 'flap'"), ({"flap": 0}, "more than 0")):
        with pytest.raises(HingelineError, match=message):
            model.rig(rates=rates)
