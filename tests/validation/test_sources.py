from pathlib import Path

import pytest

from tests.support.reference import figures

NAMES = sorted(path.stem for path in (Path(__file__).parents[1] / "reference").iterdir())


@pytest.mark.parametrize("name", NAMES)
def test_each_set_of_figures_names_its_source_and_how_it_was_checked(name):
    whole = figures(name)
    for table in [whole] if "source" in whole else whole.values():
        assert table["source"]
        assert table["checked"].startswith(("opened", "recalled", "computed"))
