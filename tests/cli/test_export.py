"""`hingeline export` writes a folder, and replaces nothing of the user's."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support.commands import run_command
from tests.support.toolchains import run_c, run_node

ROOT = Path(__file__).parents[2]


def export(folder, *more, to="js", physics=("--physics", "kinematic")):
    return run_command("export", "trainer", "--to", to, "-o", folder, *physics, *more)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--prefix", "9 lives"), "cannot be a name in code"),
        (("--prefix", "spitfire"), "only for c and csharp"),
        (("--set", "sped=3"), "speed"),
    ],
)
def test_a_bad_option_is_refused_and_nothing_is_written(tmp_path, arguments, words):
    done = export(tmp_path / "out", *arguments)
    assert (done.returncode, words in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_a_file_of_the_users_is_kept_and_nothing_is_written_beside_it(tmp_path):
    (tmp_path / "aircraft.glb").write_bytes(b"mine")
    assert "--force" in export(tmp_path).stderr
    assert "Give the name of a folder" in export(tmp_path / "aircraft.glb").stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]


@pytest.mark.slow
def test_an_export_replaces_an_earlier_one_unless_that_was_edited(tmp_path, monkeypatch):
    folder = tmp_path / "new" / "folder"
    assert export(folder).returncode == 0
    assert sorted(path.name for path in folder.iterdir()) == ["aircraft.d.mts", "aircraft.glb", "aircraft.mjs"]
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another computer"))
    assert export(folder, "--set", "speed=12").returncode == 0
    module = folder / "aircraft.mjs"
    assert run_node(folder, 'import { Simulation as S } from "./aircraft.mjs"; console.log(new S().instruments.airspeed)') == "12\n"  # fmt: skip  # noqa: E501
    assert re.match(r'// "Trainer", exported by Hingeline \S+ from a built-in', module.read_text("utf-8"))
    module.write_text(edited := module.read_text("utf-8").replace("1 / 120", "1 / 60"), "utf-8")
    assert "has been changed" in export(folder).stderr
    assert module.read_text("utf-8") == edited
    assert export(folder, "--force").returncode == 0


@pytest.mark.slow
def test_the_c_example_takes_off(tmp_path):
    assert export(tmp_path, to="c", physics=()).returncode == 0
    printed = run_c(tmp_path, (ROOT / "examples/fly.c").read_text("utf-8"), ["aircraft.c"], ("-O2",))
    assert float(printed.split()[-2]) > 50


@pytest.mark.slow
def test_the_manuals_javascript_runs_and_its_types_check(tmp_path):
    assert export(tmp_path, physics=()).returncode == 0
    text = "\n".join(re.findall(r"```js\n(.*?)```", (ROOT / "docs/games.md").read_text("utf-8"), re.DOTALL))
    assert "aileron" in run_node(tmp_path, text)
    shutil.copy(tmp_path / "main.mjs", tmp_path / "game.mts")
    checker = [str(ROOT / "web/node_modules/.bin/tsc"), "--strict", "--noEmit", "--module", "nodenext", "game.mts"]
    run_node(tmp_path, f'import {{ execFileSync as run }} from "node:child_process"; const [c, ...a] = {checker}; run(c, a, {{ stdio: "inherit" }});')  # fmt: skip  # noqa: E501
