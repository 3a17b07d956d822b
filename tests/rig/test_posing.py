import subprocess
import sys

import numpy as np
from scipy.spatial.transform import Rotation

from hingeline.rig.posing import affine_of, affine_product, joint_pose, rows_of
from tests.support.rigs import complete

WITHOUT_LLVM = """
import sys
sys.modules["llvmlite"] = None
import hingeline
rig = hingeline.Rig(sys.argv[1])
before = rig.node_transforms()
rig.update(roll=1.0)
print(sum((matrix != before[node]).any() for node, matrix in rig.node_transforms().items()) >= 2)
"""


def test_a_turn_is_scipys_and_a_product_is_numpys():
    axis, twist = np.array([1, 2, 2]) / 3, np.zeros((4, 4))
    twist[:3, :3] = np.cross(np.eye(3), axis)
    turned = joint_pose(affine_of(np.eye(4)), affine_of(twist), affine_of(twist @ twist), True, 2.5)
    np.testing.assert_allclose(turned.linear, Rotation.from_rotvec(2.5 * axis).as_matrix(), atol=1e-14)
    a, b = np.random.default_rng(0).normal(size=(2, 4, 4))
    a[3] = b[3] = 0, 0, 0, 1
    np.testing.assert_allclose(rows_of(affine_product(affine_of(a), affine_of(b))), a @ b, atol=1e-14)


def test_a_rig_is_posed_without_the_compiler(tmp_path):
    (tmp_path / "plane.glb").write_bytes(complete().builder.glb())
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_LLVM, tmp_path / "plane.glb"], capture_output=True, check=False
    )
    assert done.stdout.strip() == b"True", done.stderr
