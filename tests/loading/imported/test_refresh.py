import re
import sys

import pytest

from hingeline import HingelineError, import_model, load
from hingeline.aircraft.file import description_from_tables
from hingeline.aircraft.planform import reference
from tests.support import airframes as made
from tests.support.bare_models import saved
from tests.support.imports import (
    assert_same,
    block,
    control_names,
    edit,
    imported,
    mark_of,
    monoplane_toml,
    set_value,
    tables_of,
    text_of,
)


@pytest.fixture
def toml(tmp_path):
    return monoplane_toml(tmp_path)


def written(toml):
    """What the file holds, with nothing estimated."""
    return description_from_tables(
        {key: value for key, value in tables_of(toml).items() if key not in ("model", "record")}
    )


def refreshed(toml, **options):
    import_model(toml, refresh=True, **options)
    return written(toml)


def lengthen_the_wing(toml):
    saved(toml.with_suffix(".glb"), plane=made.monoplane(made.tricycle(), length=6.5))


def test_an_untouched_file_is_written_again_as_it_was(toml):
    before = toml.read_bytes()
    import_model(toml.with_suffix(".glb"), toml, refresh=True)
    assert toml.read_bytes() == before


def test_it_follows_a_changed_model_but_for_what_was_given(tmp_path):
    toml = imported(tmp_path, mass=800)
    before = written(toml)
    lengthen_the_wing(toml)
    assert load(toml).description == before
    assert reference(refreshed(toml)).span_m == pytest.approx(13, rel=0.02)
    assert_same(load(toml), load(toml.with_suffix(".glb"), mass=800))


def test_an_edit_under_its_old_mark_is_given_until_the_mark_is_changed_back(toml):
    before = written(toml)
    set_value(toml, "mass_kg", 700)
    for _ in range(2):
        assert refreshed(toml) == load(toml.with_suffix(".glb"), mass=700).description
        assert mark_of(toml, "mass_kg") == "given"
    edit(toml, "^(mass_kg.*)given", r"\1estimated")
    assert refreshed(toml) == before


def test_the_mark_alone_pins_a_value(toml):
    before = written(toml)
    edit(toml, "^(mass_kg.*)estimated", r"\1Given by the maker")
    lengthen_the_wing(toml)
    assert (
        refreshed(toml).mass.mass_kg == before.mass.mass_kg != load(toml.with_suffix(".glb")).description.mass.mass_kg
    )
    assert "# given  # Given by the maker" in text_of(toml)


def test_edits_outlast_the_loss_of_the_comments_or_of_the_record(toml):
    set_value(toml, "power_kw", 99)
    refreshed(toml)
    edit(toml, "#.*", count=0)
    lengthen_the_wing(toml)
    after = refreshed(toml)
    assert (after.engines[0].power_kw, reference(after).span_m) == pytest.approx((99, 13), rel=0.02)
    edit(toml, r"^\[record\](?s:.*)")
    saved(toml.with_suffix(".glb"), plane=made.monoplane())
    assert refreshed(toml) == after


def test_added_and_removed_items_stay_so(toml):
    edit(toml, block("[[surfaces.controls]]", "flap"), '[[surfaces.controls]]\nname = "dump"\nkind = "spoiler"\n')
    edit(toml, block("[[engines]]"), "engines = []\n")
    lengthen_the_wing(toml)
    for _ in range(2):
        after = refreshed(toml)
        assert (control_names(after), after.engines) == ({"aileron", "dump", "elevator", "rudder"}, ())


def test_one_key_of_a_section_is_kept_and_so_is_a_section_that_was_added(toml):
    edit(toml, r"twist_deg = [-.\d]+", "twist_deg = 3.25")
    edit(toml, r"(^stations = \[\n)", r"\1{ aft_m = -5, up_m = 0, width_m = 0, height_m = 0 },\n")
    stations = load(toml).description.fuselage.stations
    lengthen_the_wing(toml)
    for _ in range(2):
        after = refreshed(toml)
        assert after.surfaces[0].sections[0].twist_deg == 3.25
        assert reference(after).span_m == pytest.approx(13, rel=0.02)
        assert after.fuselage.stations == stations
    assert "# measured; twist_deg given" in text_of(toml)


def test_flags_and_the_model_table_steer_a_refresh(toml):
    model = toml.with_suffix(".glb")
    edit(toml, r"^\[model\]", "[model]\nspan_m = 8")
    assert refreshed(toml) == load(model, span=8).description
    refreshed(toml, engine="none", span=15)
    assert_same(load(toml), load(model, span=15, engine="none"))
    assert [mark_of(toml, key) for key in ("span_m", "engine", "engines")] == ["given", "given", "estimated"]


def test_the_handbook_and_the_users_comments_are_kept_in_place(toml):
    edit(toml, r"\A", "# Mine, at the top\n")
    edit(toml, "^(mass_kg.*)", r'# Weighed "in May"\n\1: two aboard')
    edit(toml, r"^(\[\[engines\]\])", r"# From the logbook\n\1  # a Lycoming")
    edit(toml, r"^(    \{ leading_edge_m.*)", r"    # the root {\n\1  # checked")
    edit(toml, r'^(name = "main_wheel".*)', r"\1  # new tyres")
    edit(toml, r"\Z", "[Handbook]\nstall_speed_m_s = 25  # page 5\n# The end\n")
    refreshed(toml)
    once = text_of(toml)
    assert once.startswith("# Mine, at the top\n")
    for kept in (
        '# Weighed "in May"\nmass_kg',
        "# estimated  # two aboard\n",
        "    # the root {\n    { leading_edge_m",
    ):
        assert kept in once
    for kept in (
        "# From the logbook\n[[engines]]  # a Lycoming\n",
        "  # checked\n",
        "# given  # page 5\n",
        "# The end\n",
    ):
        assert kept in once
    assert refreshed(toml).handbook.stall_speed_m_s == 25
    assert text_of(toml) == once

    refreshed(toml, engine="none")
    assert "engines" in tables_of(toml)
    assert all(comment in text_of(toml) for comment in ("# From the logbook", "# a Lycoming", "# new tyres"))


def test_nothing_is_overwritten_unasked_or_by_a_failure(toml):
    model, other = toml.with_suffix(".glb"), toml.with_name("other.toml")
    other.write_text('name = "By hand"', encoding="utf-8")
    edit(toml, "^chord_share = .*", "chord_share = 7")
    before = {file: file.read_bytes() for file in toml.parent.iterdir()}
    for arguments, refresh, message in [
        ((model, toml), False, "exists already. Add refresh=True"),
        ((toml,), False, "is a description already"),
        ((model, model), True, "ends in .toml"),
        ((model, model.with_suffix(".rig.toml")), False, "not in .rig.toml"),
        ((model, other), True, "has no .model."),
        ((toml, other), True, "exists already. Choose another"),
        ((toml,), True, "chord_share: Give a number"),
        (("trainer", toml.with_name("new.toml")), False, "There is no model 'trainer'"),
        ((model, toml.parent / "absent" / "new.toml"), False, "does not exist"),
    ]:
        with pytest.raises(HingelineError, match=message):
            import_model(*arguments, refresh=refresh)
    assert {file: file.read_bytes() for file in toml.parent.iterdir()} == before


def test_a_mesh_with_no_wing_has_no_description(tmp_path):
    with pytest.raises(HingelineError, match=r"plane\.glb is no aeroplane"):
        imported(tmp_path, made.fuselage())
    assert not (tmp_path / "plane.toml").exists()


def saved_in(toml, encoding, name, comment):
    """As an editor that is set to this encoding would save it."""
    text = text_of(toml).replace("²", "2")
    text = re.sub(r'(?m)^name = "plane".*', lambda _: f'# {comment}\nname = "{name}"  # {comment}', text)
    toml.write_bytes(text.replace("\n", "\r\n").encode(encoding))


@pytest.mark.parametrize(
    ("encoding", "name", "comment"),
    [
        ("shift_jis", "Zero", "あの翼は長い、表を見る。全幅"),
        ("cp1251", "Yak", "Крыло длиннее, № 5"),
        ("cp1252", "Möwe", "Flügel: 12\xa0m², 5 €"),
        ("gbk", "J-10", "机翼很长"),
    ],
)
def test_a_file_in_a_code_page_keeps_its_bytes(toml, encoding, name, comment):
    saved_in(toml, encoding, name, comment)
    lengthen_the_wing(toml)
    for _ in range(2):
        import_model(toml, refresh=True)
        text = toml.read_bytes().decode(encoding)
        assert (text.count(f"# {comment}\n"), text.count(f'name = "{name}"')) == (2, 1)
        assert text.replace(comment, "").replace(name, "").isascii()
    assert reference(load(toml).description).span_m == pytest.approx(13, rel=0.02)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_unicode_is_written_back_as_utf_8(toml, encoding):
    saved_in(toml, encoding, "飛行機", "Крыло,\xa0для ВПП")
    assert refreshed(toml).name == "飛行機"
    assert text_of(toml).count("# Крыло,\xa0для ВПП\n") == 2


def test_a_name_in_a_code_page_keeps_its_bytes_and_gets_a_note(toml):
    saved_in(toml, "shift_jis", "主翼", "")
    assert "not UTF-8" in import_model(toml, refresh=True).notes[-1]
    assert 'name = "主翼"'.encode("shift_jis") in toml.read_bytes()
    assert "not UTF-8" in load(toml).notes[0]


@pytest.mark.parametrize("name", ["あ", "飛行機"])
def test_a_value_that_would_lose_a_byte_is_refused(toml, name):
    saved_in(toml, "shift_jis", name, "")
    before = toml.read_bytes()
    with pytest.raises(HingelineError, match="Save it as UTF-8"):
        import_model(toml, refresh=True)
    assert toml.read_bytes() == before


@pytest.mark.parametrize("refresh", [True, False])
def test_a_save_made_meanwhile_is_kept(toml, refresh):
    edited = toml.read_bytes() + b"# saved meanwhile\n"
    if not refresh:
        toml.unlink()

    def save(stage):
        if stage.startswith("Measuring"):
            toml.write_bytes(edited)

    with pytest.raises(HingelineError, match="left as it was saved"):
        import_model(toml.with_suffix(".glb"), toml, refresh=refresh, progress=save)
    assert toml.read_bytes() == edited
    assert sorted(file.name for file in toml.parent.iterdir()) == ["plane.glb", "plane.toml"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_a_private_file_stays_private(toml):
    toml.chmod(0o600)
    import_model(toml, refresh=True, mass=900)
    assert toml.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("skipped", [b"", b"\x81\x8d\x8f\x90\x9d"], ids=["as Latin-1", "as Windows-1252"])
def test_every_byte_of_a_comment_is_kept_wherever_it_stands(toml, skipped):
    """So any code page is. In Shift-JIS a character can end in the byte of a backslash, a brace or a no-break space."""
    ends = [bytes([byte]) for byte in (*b"\\{}[", *range(0x80, 0x100)) if byte not in skipped]
    comments = [b"# \x95" + end for end in ends]
    content = text_of(toml).encode("ascii", "ignore").replace(b"[mass]\n", b"\n".join([*comments, b"[mass]\n"]))
    beside = b"# \x95\\ \x83{ \x82\x85 \x82\xa0"
    content, count = re.subn(rb"(?m)^(mass_kg = |    { aft_m = ).*", lambda line: line[0] + b"  " + beside, content)
    toml.write_bytes(content)
    import_model(toml, refresh=True)
    lines = toml.read_bytes().split(b"\n")
    assert [line for line in lines if line in comments] == comments
    assert sum(line.endswith(beside) for line in lines) == count > 2


def test_servos_skids_and_a_launch_can_be_added_and_outlast_a_refresh(toml):
    added = '\n[servo]\nlag_s = 0.05\n\n[launch]\nkind = "catapult"\n'
    added += '\n[[skids]]\nname = "tail"\ncontact_m = [7, 0, -0.5]\n'
    toml.write_text(text_of(toml) + added, encoding="utf-8")
    for description in (load(toml).description, refreshed(toml)):
        assert (description.servo.lag_s, description.launch.kind) == (0.05, "catapult")
        assert [skid.contact_m for skid in description.skids] == [(7, 0, -0.5)]
