import runpy
from pathlib import Path


def test_the_typescript_types_are_those_of_the_messages():
    script = runpy.run_path(str(Path(__file__).parents[2] / "web" / "generate_types.py"))
    committed = script["OUTPUT"].read_text(encoding="utf-8")
    assert committed == script["typescript"](), "The messages have changed. Run: python web/generate_types.py"
