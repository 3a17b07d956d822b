"""The manual's examples run as they are printed, its links lead somewhere, and its API reference is up to date."""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import hingeline
from docs.tools import api_reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These need a server, a mesh, PyTorch or CuPy, so the tests of those run them.
RUN_ELSEWHERE = ("multiplayer.md", "mixing.md", "tutorial-learning.md", "gpu.md")


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def run_python(blocks):
    Path("page.py").write_text("\n".join(blocks), encoding="utf-8")
    return runpy.run_path("page.py", run_name="__main__")


def run_command(*arguments):
    done = subprocess.run([sys.executable, "-m", "hingeline", *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.slow] * (page.name == "gradients.md"))
        for page in PAGES
        if page.name not in RUN_ELSEWHERE and code_blocks(page, "python")
    ],
    ids=lambda page: page.name,
)
def test_a_pages_python_runs(page):
    run_python(code_blocks(page, "python"))


def test_the_learning_tutorials_baselines_score_as_it_says(capsys):
    run_python(code_blocks("docs/tutorial-learning.md", "python")[:1])
    scores = {name: float(score) for name, score in map(str.split, capsys.readouterr().out.splitlines())}
    assert scores["random"] < 0.1
    assert scores["autopilot"] == pytest.approx(0.9, abs=0.05)


@pytest.mark.slow
def test_the_model_tutorial_ends_with_a_fitted_aircraft_that_flies():
    def run_block(block):
        """All but the commands that serve a page until they are stopped."""
        commands = [line.split()[1:] for line in block.splitlines()]
        return "".join(run_command(*command) for command in commands if command[0] not in ("view", "fly"))

    inspecting, importing, checking, flying = code_blocks("docs/tutorial-model.md", "sh")
    power, handbook = code_blocks("docs/tutorial-model.md", "toml")
    run_command("rig", "trainer", "-o", "plane.glb")
    assert "aileron" in run_block(inspecting)
    run_block(importing)
    description = Path("plane.toml")
    edited = re.sub(r"power_kw = [\d.]+", power.strip(), description.read_text(encoding="utf-8"))
    description.write_text(f"{edited}\n{handbook}", encoding="utf-8")
    run_block(checking)
    assert re.search(r"power_kw = 119\S* +# given", description.read_text(encoding="utf-8"))
    report = json.loads(run_command("report", "plane.toml", "--json"))
    assert len(report["fitted"]) == 3
    for key in report["fitted"]:
        assert report["performance"][key] == pytest.approx(report["handbook"][key], rel=0.02)
    run_block(flying)
    header, *_, last = Path("flight.csv").read_text(encoding="utf-8").splitlines()
    assert float(last.split(",")[header.split(",").index("altitude_m")]) == pytest.approx(300, abs=10)


def test_the_members_that_jsbsims_properties_map_to_exist():
    sim = hingeline.Simulation(hingeline.load("trainer"))
    rows = re.findall(r"(?m)^\| `\w+/.*\| (`(\w+)\..*) \|$", (ROOT / "docs/jsbsim.md").read_text(encoding="utf-8"))
    assert rows
    for cell, holder in rows:
        for member in re.findall(r"\.(\w+)", cell):
            assert hasattr(getattr(sim, holder), member), member


def test_the_api_reference_is_up_to_date():
    written = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert written == api_reference.page(), "Run: python docs/tools/api_reference.py"


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_between_pages_leads_somewhere():
    for page in (*PAGES, ROOT / "CHANGELOG.md", ROOT / "web/README.md"):
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {name}"
            assert not anchor or anchor in anchors_of(target), f"{page.name} links to {name}#{anchor}"
