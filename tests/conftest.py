import copy
import gc
import hashlib
import os
import pickle
import pkgutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of other authors' models, which lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "models").is_dir():
        pytest.skip(f"needs the models by other authors in {folder}")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _own_port_and_state(tmp_path_factory):
    """Parallel workers must not meet on the default port, nor share the saved token and tickets."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hingeline.server.site.USUAL_PORT", 0)
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _each_mesh_is_measured_once():
    """Hundreds of tests load the same few meshes. Those of `shape/` call these pure functions directly."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("rig.finding.search.find_axes", "estimate.placement.measure", "estimate.description.measure"):
            patch.setattr(f"hingeline.{name}", _remembering(pkgutil.resolve_name(f"hingeline.{name}")))
        yield


def _remembering(function):
    results = {}

    def remembered(*arguments):
        if (key := hashlib.sha256(pickle.dumps(arguments)).digest()) not in results:
            results[key] = function(*arguments)
        return copy.deepcopy(results[key])

    return remembered


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "shared" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    """The imported modules and collected tests last to the end, so the collector need not scan them again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped_in_ci((yield))


def _failed_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI: {report.longrepr}"
    return report
