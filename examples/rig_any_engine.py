"""Move a model's parts from your own game loop, with no simulation."""

from scipy.spatial.transform import Rotation

import hingeline

model = hingeline.load("trainer").model
assert model is not None
rig = hingeline.Rig(model.glb)  # or your own: hingeline.Rig("plane.glb")

# A drive of your own: add a little rudder to every roll.
rig.drives.add(lambda part, inputs: part.deflect(inputs.yaw + 0.3 * inputs.roll), kinds="rudder")

rig.update()
for _frame in range(60):
    rig.update(1 / 60, roll=1, pitch=0.3, flaps=1, spin=250)

# An engine that has its own hinges needs only the values.
for part in rig.parts:
    print(f"{part.name}: {rig.values[part.name]:.1f} {part.unit}")

# Any other sets each node's transform, relative to its parent.
for node, matrix in rig.node_transforms().items():
    position, quaternion = matrix[:3, 3], Rotation.from_matrix(matrix[:3, :3]).as_quat()
    print(f"{rig.node_names[node]}: position {position.round(3)}, quaternion {quaternion.round(3)}")
