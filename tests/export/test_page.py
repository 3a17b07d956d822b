"""What an exported page holds. tests/browser/test_standalone.py flies one."""

import base64
import json
import re
import zipfile
import zlib

import numpy as np
import pytest

from hingeline.common.errors import HingelineError
from hingeline.export.credits import MAX_LICENCE_BYTES, Credit, asset_credits, licence_files
from hingeline.export.page import HEIGHT_STEP_M, encode_heights
from hingeline.simulation.landscape import landscape
from tests.support.commands import run_command


def decoded_heights(encoded, shape):
    zigzag = np.frombuffer(encoded, np.uint8).reshape(4, -1).T.copy().view("<u4").astype(np.int64).reshape(shape)
    return np.where(zigzag % 2, -(zigzag + 1) // 2, zigzag // 2).cumsum(0).cumsum(1) * HEIGHT_STEP_M


def test_rough_heights_are_packed_with_no_loss():
    heights = np.random.default_rng(0).integers(-400 * 32, 9000 * 32, (5, 7)) / 32
    assert (decoded_heights(encode_heights(heights), heights.shape) == heights).all()


def test_credits_are_the_assets_text():
    extras = {"author": "A. Artist", "license": "CC-BY-4.0", "hingeline": {"rig_version": 1}, "title": " "}
    assert asset_credits({"asset": {"copyright": "2020 A", "extras": extras}}) == (
        Credit("Copyright", "2020 A"),
        Credit("Author", "A. Artist"),
        Credit("License", "CC-BY-4.0"),
    )
    assert asset_credits({"asset": {"extras": ["odd"]}}) == ()


def test_only_licence_texts_beside_the_model_or_in_its_zip_are_taken(tmp_path):
    folder = tmp_path / "plane"
    folder.mkdir()
    taken = ["AUTHORS", "COPYING.LESSER", "LICENCE-NOTE.txt", "LICENSE-CC-BY-4.0", "License.md"]
    for name in [*taken, "license.key", "license.json", "License key.txt", "notes.txt", "../LICENSE"]:
        (folder / name).write_bytes("© Zoë".encode("utf-16"))
    (folder / "credits").mkdir()
    (folder / "COPYRIGHT").symlink_to(tmp_path / "LICENSE")
    with zipfile.ZipFile(folder / "plane.zip", "w") as archive:
        archive.writestr("scene/license.txt", "CC0")
    beside = tuple(Credit(name, "© Zoë") for name in taken)
    assert licence_files([folder / "plane.glb", tmp_path / "plane.toml"]) == beside
    assert licence_files([folder / "plane.zip"]) == (Credit("scene/license.txt", "CC0"), *beside)

    (folder / "AUTHORS").write_bytes(b"a" * (MAX_LICENCE_BYTES + 1))
    with pytest.raises(HingelineError, match="'AUTHORS' is over 1,000,000 bytes"):
        licence_files([folder / "plane.glb"])


@pytest.mark.slow
def test_the_trainers_page_is_small_and_replaces_only_an_unedited_page(tmp_path):
    path, copy = tmp_path / "trainer.html", tmp_path / "copy.html"
    assert run_command("export", "trainer", "--to", "web", "-o", path).returncode == 0
    page = path.read_bytes()
    assert len(page) < 4_000_000
    contents = json.loads(re.search(rb'<script id="contents"[^>]*>(.*?)</script>', page)[1])
    assert list(contents["files"]) == [contents["aircraft"]["model"]["url"]]  # it needs no decoder
    heights = landscape().heights
    assert (decoded_heights(zlib.decompress(base64.b64decode(contents["heights"])), heights.shape) == heights).all()

    copy.write_bytes(page.replace(b"\n", b"\r\n"))
    assert run_command("export", "trainer", "--to", "web", "-o", copy).returncode == 0
    path.write_bytes(edited := page.replace(b"<title>", b"<title>My "))
    assert "--force" in run_command("export", "trainer", "--to", "web", "-o", path).stderr
    assert path.read_bytes() == edited
